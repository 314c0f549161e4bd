#include "family/family.h"

#include <assert.h>
#include <math.h>

#include "option/rules.h"

/* What families of every kind write. */
/* clang-format off */
const Parameter common_parameters[] = {
    {"log_likelihood", PARAMETER_FIGURE, 1},
    {"parameters", PARAMETER_FIGURE, 1},
    {"aic", PARAMETER_FIGURE, 1},
    {"bic", PARAMETER_FIGURE, 1},
    {"log_evidence", PARAMETER_FIGURE, 1},
    {"iterations", PARAMETER_FIGURE, 1},
    {"converged", PARAMETER_FIGURE, 1},
    {"lagging", PARAMETER_FIGURE, 1},
    {"stat_", PARAMETER_STATISTIC, 1, .prefix = true},
    {"unnamed", PARAMETER_INTERNAL, 1},
    {NULL},
};
/* clang-format on */

bool estimator_forgets(const Estimator *estimator, const Options *options)
{
    return estimator->scale && stepping_options(options)->step.given;
}

static bool check_forgetting(const Options *options, Error *error)
{
    if (stepping_options(options)->step.value > 1)
        return fail_usage(error, "--step is the share that a new row gets; give a number up to 1");
    if (options_given(options, OPTION(fitting, cv)))
        return fail_usage(error, "--step depends on the order of the rows, which --cv breaks; use --online");
    return true;
}

bool estimator_check(const Estimator *estimator, const Options *options, Error *error)
{
    if (!options_check(options, estimator->options, error))
        return false;
    if (options_marginalize(options) && estimator->gaps == GAPS_REFUSED)
        return fail_usage(error,
                          "--missing marginalize does not apply to this %s %s, which needs whole rows; drop "
                          "the others, or fill them with --impute first",
                          estimator->name, estimator->adopt ? "posterior" : "fit");
    if (estimator_forgets(estimator, options) && !check_forgetting(options, error))
        return false;
    return estimator->check ? estimator->check(options, error) : true;
}

Estimator estimator_adapted(const Estimator *estimator, const Options *options)
{
    Estimator adapted = *estimator;
    if (adapted.adapt)
        adapted.adapt(&adapted, options);
    return adapted;
}

PassKind estimator_passes(const Estimator *estimator, const Job *job)
{
    if (estimator->passes)
        return estimator->passes(job);
    if (estimator->stepwise || !estimator->add)
        return PASS_STORED;
    return estimator_forgets(estimator, job->options) ? PASS_SEQUENTIAL : PASS_PARALLEL;
}

const char *estimator_unmergeable(const Estimator *estimator, const Options *options)
{
    if (estimator_forgets(estimator, options))
        return "--step depends on the order of the rows";
    if (estimator->stepwise && !iteration_options(options)->init)
        return "this fit has no sufficient statistics; it merges a step at a time, from --init MODEL "
               "--partial";
    return estimator->unmergeable ? estimator->unmergeable(options) : NULL;
}

void outputs_add(Outputs *outputs, const char *prefix, const char *name, const Names *labels)
{
    SCOPED(buffer_free) Buffer joined = {0};
    buffer_add(&joined, text_of(prefix));
    buffer_add(&joined, text_of(name));
    const size_t column = names_append(&outputs->names, buffer_text(&joined));
    outputs->labels = reserve(outputs->labels, &outputs->capacity, column + 1, sizeof(const Names *));
    outputs->labels[column] = labels;
}

void outputs_add_about(Outputs *outputs, const char *name, const Names *subjects, size_t subject,
                       const Names *labels)
{
    SCOPED(buffer_free) Buffer prefix = {0};
    buffer_printf(&prefix, subjects->count > 1 ? "%s_" : "%s", name);
    outputs_add(outputs, buffer_string(&prefix), subjects->count > 1 ? names_at(subjects, subject) : "",
                labels);
}

void outputs_free(Outputs *outputs)
{
    names_free(&outputs->names);
    free(outputs->labels);
}

void outputs_add_each(Outputs *outputs, const char *prefix, const Names *names)
{
    for (size_t i = 0; i < names->count; i++)
        outputs_add(outputs, prefix, names_at(names, i), NULL);
}

void model_add_unknown(Model *model, const char *name)
{
    assert(model->unknown_count < MOST_UNKNOWNS);
    model->unknowns[model->unknown_count++] = name;
}

void model_free(Model *model)
{
    schema_free(&model->inputs);
    outputs_free(&model->outputs);
    arena_free(&model->arena);
    *model = (Model){0};
}

Distribution model_marginal(const Model *model, const MarginalQuery *query)
{
    assert(model->variables && query->variable < model->variables->count);
    assert(query->unknown < larger(model->unknown_count, 1));
    return model->family->marginal(model, query);
}

/* It is precision_x_x, precision_x or x. */
size_t model_column_of(const Model *model, const MarginalQuery *query)
{
    const char *variable = names_at(model->variables, query->variable);
    const char *unknown = model->unknown_count ? model->unknowns[query->unknown] : "";
    SCOPED(names_free) Names spellings = {0};
    names_add_format(&spellings, "%s_%s_%s", unknown, variable, variable);
    names_add_format(&spellings, "%s_%s", unknown, variable);
    names_add(&spellings, variable);
    size_t column = NOT_FOUND;
    for (size_t i = 0; column == NOT_FOUND && i < spellings.count; i++)
        column = names_find_text(&model->outputs.names, names_text(&spellings, i));
    assert(column != NOT_FOUND);
    return column;
}

bool table_get_probabilities(const Table *table, const char *parameter, Axes axes, size_t count,
                             double *values, Error *error)
{
    if (!table_get_array(table, parameter, axes, values, error))
        return false;
    double sum = 0;
    for (size_t k = 0; k < count; k++) {
        if (values[k] < 0)
            return fail(error, "\"%s\" is negative (%g); probabilities lie between 0 and 1", parameter,
                        values[k]);
        sum += values[k];
    }
    if (!(fabs(sum - 1) <= ROUNDING_SLACK))
        return fail(error, "\"%s\" sums to %g; probabilities must sum to 1", parameter, sum);
    for (size_t k = 0; k < count; k++)
        values[k] /= sum;
    return true;
}

void warn_left_out(const Reporter *reporter, const Names *constant, const Names *dependent)
{
    SCOPED(buffer_free) Buffer listed = {0};
    if (constant->count)
        report_warning(reporter, "left out as constant: %s", names_listed(constant, &listed));
    if (dependent->count)
        report_warning(reporter, "left out as linearly dependent on the others: %s",
                       names_listed(dependent, &listed));
}
