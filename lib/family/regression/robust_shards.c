#include "family/regression/robust_shards.h"

#include "family/inference/robust.h"
#include "family/registry.h"
#include "family/regression/effects.h"

/*
 * The shards are the model's rows if their number and their residuals' squares are its own to these shares.
 */
#define SAME_ROWS 1e-9
#define SAME_SQUARES 1e-5
/* Residuals that are a smaller share of the target's variance than this are mostly rounding. */
#define LEAST_UNEXPLAINED 1e-15

#define RECIPE "first fit the shards with --partial and without robust errors, and merge them"

static void destroy(void *summary)
{
    robust_sums_free(summary);
    free(summary);
}

static bool load_given(RobustSums *robust, const Job *job, Error *error)
{
    const Table *given = job->given;
    if (!given || !table_is(given, "linear") || !table_has(given, "residual_dof") ||
        !(table_has(given, "term_spread") || table_has(given, "levels")))
        return fail(error, "robust errors need the plain least squares fit as --init; " RECIPE);
    if (!robust_sums_init(robust, given, error))
        return false;
    SCOPED(buffer_free) Buffer listed = {0};
    if (!names_equal(&robust->model.components, schema_targets(job->schema)))
        return fail(error, "the --init model has the targets %s; give the same, in that order",
                    names_listed(&robust->model.components, &listed));
    if (robust->model.design.formula->absorbed.count != job->formula->absorbed.count)
        return fail(error, "the --init model has other absorbed effects; " RECIPE);
    return true;
}

static void *start(const Job *job, Error *error)
{
    RobustSums *robust = NEW(RobustSums, 1);
    if (load_given(robust, job, error))
        return robust;
    destroy(robust);
    return NULL;
}

static bool add_absorbed(RobustSums *robust, const Job *job, const Store *rows, Error *error)
{
    Glm *model = &robust->model;
    SCOPED(effects_free) Effects effects = {0};
    SCOPED(absorption_free) Absorption absorption = {0};
    if (!table_has_level_means(job->given))
        return fail(error,
                    "past 10,000 levels only a merged model has the means that robust errors need; " RECIPE);
    if (!effects_load(&effects, &model->design, &model->components, job->given, model->weights, error) ||
        !effects_load_means(&effects, &model->design, job->given, error))
        return false;
    effects_absorb(&effects, &model->design, model->weights,
                   rows->levels + schema_place(job->schema, ROLE_ABSORBED, COLUMN_LABEL), &absorption);
    if (!robust_sums_add(robust, job, job->given, rows, &absorption, error))
        return false;
    if (isnan(robust->sums->squares))
        return fail(error, "the data has a level of %.60s that the --init model lacks; " RECIPE,
                    job->formula->absorbed.at->name);
    return true;
}

static void save(const Job *job, const void *summary, Table *out) { robust_sums_save(summary, job, out); }

static bool sum_shard(const Job *job, const Store *rows, Table *out, Error *error)
{
    SCOPED(robust_sums_free) RobustSums robust = {0};
    if (!load_given(&robust, job, error) ||
        !(job->formula->absorbed.count ? add_absorbed(&robust, job, rows, error)
                                       : robust_sums_add(&robust, job, job->given, rows, NULL, error)))
        return false;
    save(job, &robust, out);
    return true;
}

static bool restore(const Job *job, void *summary, const Table *table, Error *error)
{
    return robust_sums_restore(summary, job, table, error);
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    return robust_sums_merge(summary, other, error);
}

/* In units of the residual variance, the squares sum to the degrees of freedom. */
static bool check_same_rows(const RobustSums *robust, const Table *given, Error *error)
{
    const double rows = table_value(given, "n"), dof = table_value(given, "residual_dof");
    if (!(fabs(robust->sums->rows - rows) <= SAME_ROWS * rows))
        return fail(error,
                    "the shards have %.15g rows, and their --init model was fitted to %.15g; merge all the "
                    "shards of its rows, or else " RECIPE,
                    robust->sums->rows, rows);
    size_t k = 0;
    FOR_ENTRIES (i, given, "r_squared") {
        const bool testable =
            k < robust->model.components.count && dof > 0 && 1 - given->entries[i].value > LEAST_UNEXPLAINED;
        if (testable && !(fabs(robust->sums[k].squares - dof) <= SAME_SQUARES * dof))
            return fail(error, "the shards' rows or weights are not those of their --init model; " RECIPE);
        k++;
    }
    return true;
}

static bool is_kept(const char *name)
{
    const Parameter *parameter = family_parameter(name);
    return parameter && !word_listed("p_value clusters test_dof term_sandwich", name) &&
           (parameter->role == PARAMETER_ESTIMATE || parameter->role == PARAMETER_FIGURE ||
            parameter->role == PARAMETER_INTERNAL);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Table *given = job->given;
    if (!check_same_rows(summary, given, error))
        return false;
    table_set_family(out, "linear");
    for (size_t first = 0; first < given->count; first = table_run_end(given, first))
        if (is_kept(table_field(given, first, FIELD_PARAMETER)))
            for (size_t i = first, end = table_run_end(given, first); i < end; i++)
                table_put_entry(out, NULL, given, i);
    return robust_sums_put(summary, job, out, error);
}

void robust_shards_adapt(Estimator *estimator)
{
    estimator->init_has_terms = true;
    estimator->start = start;
    estimator->add = NULL;
    estimator->merge = merge;
    estimator->destroy = destroy;
    estimator->solve = solve;
    estimator->save = save;
    estimator->restore = restore;
    estimator->iterate = sum_shard;
}
