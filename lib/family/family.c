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
    {"stat_", PARAMETER_STATISTIC, 1, .prefix = true},
    {"unnamed", PARAMETER_INTERNAL, 1},
    {NULL},
};
/* clang-format on */

bool estimator_check(const Estimator *estimator, const Options *options, Error *error)
{
    if (!options_check(options, estimator->options, error))
        return false;
    return estimator->check ? estimator->check(options, error) : true;
}

PassKind estimator_passes(const Estimator *estimator, const Job *job)
{
    if (estimator->passes)
        return estimator->passes(job);
    return estimator->add ? PASS_PARALLEL : PASS_STORED;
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
    names_free(&model->outputs.names);
    free(model->outputs.labels);
    arena_free(&model->arena);
    *model = (Model){0};
}

Distribution model_marginal(const Model *model, const MarginalQuery *query)
{
    assert(model->variables && query->variable < model->variables->count);
    assert(query->unknown < larger(model->unknown_count, 1));
    return model->family->marginal(model, query);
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
