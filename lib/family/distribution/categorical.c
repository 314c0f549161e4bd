/* One of K labels (PRML 2.2). Maximum likelihood gives their shares; ηₖ = ln pₖ/p_K. */
#include "family/distribution/categories.h"
#include "family/distribution/parameters.h"

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    (void)error;
    SCOPED(names_free) Names labels = {0};
    OWNED double *counts = categories_sorted(summary, &labels, job->reporter);
    table_set_family(out, "categorical");
    parameters_put_shares(out, &labels, counts);
    parameters_put_maximum(out, categories_log_likelihood(counts, labels.count), labels.count - 1);
    return true;
}

const Estimator categorical_estimator = {
    .command = COMMAND_FIT,
    .name = "categorical",
    .summary = "the share of each label in one column",
    .example = "prml-fit categorical -x Species iris.csv",
    CATEGORIES_SUMMARY,
    .solve = solve,
};

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    ParameterVectors *p = parameters_load_probabilities(model, table, error);
    if (!p)
        return false;
    categories_use(model, table, p, use);
    model->view = VIEW_SHARES;
    return true;
}

const Family categorical_family = {
    .name = "categorical",
    .kind = FAMILY_DENSITY,
    .vectors = "p",
    .load = load,
    .predict = categories_predict,
    .draw = categories_draw,
};
