/* One of K labels (PRML 2.2). Maximum likelihood gives their shares; ηₖ = ln pₖ/p_K. */
#include "family/distribution/categories.h"
#include "family/distribution/parameters.h"
#include "family/gaps.h"

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const LabelColumns *ours = summary;
    double log_likelihood = 0;
    size_t parameters = 0;
    table_set_family(out, "categorical");
    for (size_t j = 0; j < ours->count; j++) {
        SCOPED(names_free) Names labels = {0};
        OWNED double *counts = categories_sorted(&ours->columns[j], &labels, job->reporter);
        if (!labels.count)
            return gaps_refuse_column(names_at(schema_factors(job->schema), j), error);
        parameters_put_shares(out, &labels, categories_column_cell(job, j), counts);
        log_likelihood += categories_log_likelihood(counts, labels.count);
        parameters += labels.count - 1;
    }
    parameters_put_maximum(out, log_likelihood, parameters);
    return true;
}

const Estimator categorical_estimator = {
    .command = COMMAND_FIT,
    .name = "categorical",
    .summary = "the share of each label in one column",
    .example = "prml-fit categorical -x Species iris.csv",
    .options = OPTION(stepping, step),
    .pseudo_count = 1,
    CATEGORIES_SUMMARY,
    .smooth = categories_smooth,
    .solve = solve,
};

static bool load_columns(Model *model, const Table *table, const Names *columns, Use use, Error *error)
{
    ParameterVectors *weights = ARENA_NEW(&model->arena, ParameterVectors, columns->count);
    for (size_t j = 0; j < columns->count; j++) {
        SCOPED(table_free) Table own = {0};
        categories_select(table, "p", names_at(columns, j), &own);
        const ParameterVectors *p = parameters_load_probabilities(model, &own, error);
        if (!p)
            return fail_within(error, "column \"%.60s\": ", names_at(columns, j));
        weights[j] = *p;
        categories_add_column(model, names_at(columns, j), &weights[j], use);
    }
    model->state = weights;
    return true;
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    SCOPED(names_free) Names columns = {0};
    table_names(table, "p", FIELD_COLUMN, &columns);
    model->view = VIEW_SHARES;
    if (columns.count)
        return load_columns(model, table, &columns, use, error);
    ParameterVectors *p = parameters_load_probabilities(model, table, error);
    if (!p)
        return false;
    categories_use(model, table, p, use);
    return true;
}

const Family categorical_family = {
    .name = "categorical",
    .kind = FAMILY_DENSITY,
    .vectors = "p",
    .accepts_gaps = true,
    .load = load,
    .predict = categories_predict,
    .draw = categories_draw,
    .put_natural = parameters_put_natural_of_shares,
};
