#include "family/inference/diagnostics.h"

#include "design/model_frame.h"
#include "family/coefficient_tests.h"
#include "family/distribution/variables.h"
#include "family/terms.h"
#include "solve/sandwich/score_sums.h"

static const char *const bound_names[] = {"mean_lower", "mean_upper"};
static const char *const fit_names[] = {"observed", "residual", "leverage", "std_residual", "cook"};

/* Returns the first. `labels` are those of each target's first column. */
static size_t add_columns(Outputs *outputs, const char *const *kinds, size_t count, const Names *targets,
                          const Names *labels)
{
    const size_t first = outputs->names.count;
    for (size_t at = 0; at < targets->count * count; at++)
        outputs_add_about(outputs, kinds[at % count], targets, at / count, at % count ? NULL : labels);
    return first;
}

size_t diagnostics_name_bounds(Outputs *outputs, const Names *targets)
{
    return add_columns(outputs, bound_names, COUNT_OF(bound_names), targets, NULL);
}

/* The whole formula has the terms' inputs first, so the query's cells are in its order. */
bool diagnostics_read_targets(Diagnostics *diagnostics, Model *model, const Names *targets, Error *error)
{
    if (!model_has_formula(model)) {
        schema_add_names(&model->inputs, targets, ROLE_TARGET,
                         diagnostics->classes ? COLUMN_LABEL : COLUMN_NUMBER);
        return true;
    }
    const Formula *whole = model_whole_formula(model, diagnostics->classes ? TARGETS_LABEL : TARGETS_NUMERIC,
                                               &model->arena, error);
    if (!whole) {
        error->status = STATUS_FAILED;
        return false;
    }
    for (size_t t = 0; !diagnostics->classes && t < larger(targets->count, whole->targets.count); t++)
        if (t >= smaller(targets->count, whole->targets.count) ||
            strcmp(whole->targets.at[t].name, names_at(targets, t)) != 0)
            return fail(error, "the model's coefficients are not of its formula's targets; correct it");
    diagnostics->whole = whole;
    model_frame_inputs(whole, &model->inputs);
    return true;
}

const char *precision_column(Model *model, const Table *table)
{
    const char *column = variables_fitted_column(table, role_traits(ROLE_PRECISION)->name);
    return column ? arena_text(&model->arena, text_of(column)) : NULL;
}

bool diagnostics_load(Diagnostics *diagnostics, Model *model, const Table *table, const Options *options,
                      const Names *targets, const Names *classes, Error *error)
{
    const PredictionOptions *asked = prediction_options(options);
    *diagnostics = (Diagnostics){asked->confidence.given, asked->residuals, .classes = classes};
    if (diagnostics->confidence) {
        diagnostics->quantile = coefficient_tests_quantile(table, asked->confidence.value);
        diagnostics->bounds = diagnostics_name_bounds(&model->outputs, targets);
    }
    if (!diagnostics->residuals)
        return true;
    diagnostics->rank = table_value(table, table_has(table, "rank") ? "rank" : "parameters");
    diagnostics->fits = add_columns(&model->outputs, fit_names, COUNT_OF(fit_names), targets, classes);
    model->outputs.series[OUTPUT_RESIDUAL] =
        (OutputSeries){diagnostics->fits + 1, COUNT_OF(fit_names), targets->count};
    model->outputs.series[OUTPUT_STANDARD_RESIDUAL] =
        (OutputSeries){diagnostics->fits + 3, COUNT_OF(fit_names), targets->count};
    model->precision = precision_column(model, table);
    return diagnostics_read_targets(diagnostics, model, targets, error);
}

static bool lacks_cell(const Node *node, const Cells *cells)
{
    if (node->kind == NODE_NAME)
        return node->is_text ? !cells->labels[node->input].length : isnan(cells->numbers[node->input]);
    for (const Node *child = node->first; child; child = child->next)
        if (lacks_cell(child, cells))
            return true;
    return false;
}

static bool observe_class(const Diagnostics *diagnostics, const Model *model, const Query *query,
                          double *observed)
{
    const Cells cells = {query->numbers, query->labels};
    const Factor *factor = diagnostics->whole ? diagnostics->whole->label : NULL;
    char room[NUMBER_ROOM];
    Text label = factor ? text_of("") : query->labels[schema_factors(&model->inputs)->count];
    if (factor && !lacks_cell(factor->node, &cells) &&
        !factor_level(factor, &cells, room, &label, query->error))
        return false;
    const size_t class = names_find_text(diagnostics->classes, label);
    if (label.length && class == NOT_FOUND)
        return fail(query->error,
                    "\"%.*s\" is none of the model's classes, so it has no residual; correct it, or leave "
                    "out --residuals",
                    SHOWN(label));
    *observed = label.length ? (double)class : NAN;
    return true;
}

bool diagnostics_observe(const Diagnostics *diagnostics, const Model *model, const Query *query,
                         size_t target, double *observed)
{
    if (diagnostics->classes)
        return observe_class(diagnostics, model, query, observed);
    if (!diagnostics->whole) {
        *observed = query->targets[target];
        return true;
    }
    const Cells cells = {query->numbers, query->labels};
    const Variable *variable = &diagnostics->whole->targets.at[target];
    const bool missing = lacks_cell(variable->node, &cells);
    *observed = missing ? NAN : expression_value(variable->node, &cells);
    return missing || isfinite(*observed) ||
           expression_refuse(variable->node, variable->name, &cells, query->error);
}

void diagnostics_put_bounds(const Diagnostics *diagnostics, size_t target, double lower, double upper,
                            double *out)
{
    out += diagnostics->bounds + target * COUNT_OF(bound_names);
    out[0] = lower;
    out[1] = upper;
}

/* As R's rstandard and cooks.distance have them. */
void diagnostics_put_residuals(const Diagnostics *diagnostics, size_t target, RowResiduals row, double *out)
{
    const double left = row.leverage < 1 - NO_FREEDOM ? 1 - row.leverage : NAN;
    const double cells[] = {row.observed, row.residual, row.leverage, row.deviance / sqrt(left),
                            pow(row.pearson / left, 2) * row.leverage / diagnostics->rank};
    _Static_assert(COUNT_OF(cells) == COUNT_OF(fit_names), "a cell for each column");
    for (size_t j = 0; j < COUNT_OF(cells); j++)
        out[diagnostics->fits + target * COUNT_OF(cells) + j] = isfinite(cells[j]) ? cells[j] : NAN;
}
