/*
 * Robust errors as rows of a model. For intervals, its term_sandwich rows have the core, by row of
 * term_spread.
 */
#include "family/coefficient_tests.h"
#include "family/inference/robust.h"
#include "solve/sandwich/sandwich.h"

/* The usual advice for clustered errors is to have some dozens. */
enum { FEWEST_SOUND_CLUSTERS = 30 };

/* clang-format off */
const Parameter robust_parameters[] = {
    {"errors", PARAMETER_HEADING, 2},
    {"clusters", PARAMETER_FIGURE, 2},
    {"test_dof", PARAMETER_FIGURE, 2},
    {"stat_scores", PARAMETER_STATISTIC, 2},
    {NULL},
};
/* clang-format on */

static bool is_of(const Table *table, size_t entry, const char *component)
{
    return strcmp(table_field(table, entry, FIELD_COMPONENT), component) == 0;
}

/* A separated term stays without an error. */
static void put_errors(const Design *design, const char *component, const Sandwich *sandwich, double unit,
                       Table *model)
{
    FOR_ENTRIES (i, model, "std_error") {
        const size_t column = names_find(&design->names, table_field(model, i, FIELD_ROW));
        if (is_of(model, i, component) && column != NOT_FOUND && !isnan(model->entries[i].value))
            model->entries[i].value = unit * sandwich->errors[column];
    }
}

static void put_core(const char *component, Sandwich *sandwich, double unit, Table *model)
{
    const double deviation = noise_deviation(model, component), ratio = deviation > 0 ? unit / deviation : 1;
    SCOPED(names_free) Names own = {0}, rows = {0};
    names_add(&own, component);
    names_add_numbers(&rows, sandwich->rank);
    for (size_t at = 0; at < sandwich->rank * sandwich->rank; at++)
        sandwich->core[at] = isnan(sandwich->core[at]) ? 0 : sandwich->core[at] * ratio * ratio;
    table_put_array(model, "term_sandwich", (Axes){&own, &rows, &rows, MATRIX_SYMMETRIC, true},
                    sandwich->core);
}

static void put_kind(const ScoreSums *sums, const Sandwich *sandwich, const Reporter *reporter, Table *model)
{
    static const char *const names[] = {
        [ERRORS_HC0] = "hc0", [ERRORS_HC1] = "hc1", [ERRORS_HC3] = "hc3", [ERRORS_CLUSTERED] = "clustered"};
    table_put_text(model, "errors", names[sums->kind]);
    for (size_t way = 0; way < sums->ways.count; way++) {
        table_put(model, "clusters", NULL, names_at(&sums->ways, way), NULL, sandwich->clusters[way]);
        if (sandwich->clusters[way] < FEWEST_SOUND_CLUSTERS)
            report_warning(reporter,
                           "\"%.60s\" has only %.0f clusters; with so few, clustered errors and p-values "
                           "tend to be too small",
                           names_at(&sums->ways, way), sandwich->clusters[way]);
    }
    if (sums->ways.count && !isinf(coefficient_tests_dof(model)))
        table_put_value(model, "test_dof", sandwich->fewest_clusters - 1);
    if (sums->fitted_rows > 0)
        report_warning(reporter,
                       "hc3 passes over %.0f row%s of leverage 1, so the errors of the terms that fit such a "
                       "row exactly are too small",
                       sums->fitted_rows, sums->fitted_rows == 1 ? "" : "s");
}

/* By absorbed factor. The caller frees the result. */
static double *level_counts(const Formula *formula, const Table *model)
{
    double *counts = NEW(double, formula->absorbed.count);
    FOR_ENTRIES (i, model, "levels")
        for (size_t f = 0; f < formula->absorbed.count; f++)
            if (strcmp(table_field(model, i, FIELD_ROW), formula->absorbed.at[f].name) == 0)
                counts[f] = model->entries[i].value;
    return counts;
}

bool robust_sums_put(const RobustSums *robust, const Job *job, Table *model, Error *error)
{
    const Design *design = &robust->model.design;
    const Names *components = &robust->model.components;
    SCOPED(arena_free) Arena arena = {0};
    OWNED double *levels = level_counts(design->formula, model);
    Spread bread = {0};
    if (!spread_load(&bread, design, model, &arena, error))
        return false;
    double terms = 0;
    FOR_ENTRIES (i, model, "std_error")
        terms += is_of(model, i, names_at(components, 0));
    for (size_t k = 0; k < components->count; k++) {
        SCOPED(sandwich_free) Sandwich sandwich = {0};
        if (!sandwich_make(&sandwich, &robust->sums[k], &bread, terms, levels, error))
            return false;
        if (k == 0)
            put_kind(robust->sums, &sandwich, job->reporter, model);
        if (sandwich.mended)
            report_warning(job->reporter, "the two-way covariance had negative eigenvalues, which are set to "
                                          "0; the errors are less sure for that");
        put_errors(design, names_at(components, k), &sandwich, robust->units[k], model);
        put_core(names_at(components, k), &sandwich, robust->units[k], model);
    }
    return true;
}
