#include "family/inference/uncertainty.h"

#include <math.h>

#include "num/matrix.h"

/* A row drifts unless its terms' parts cancel to this share. */
#define LEAST_DRIFT 1e-6

bool uncertainty_load(Uncertainty *uncertainty, const Design *design, const Names *components,
                      const Table *table, Arena *arena, Error *error)
{
    const Names *terms = &design->names;
    const size_t n = uncertainty->width = terms->count;
    if (!spread_load(&uncertainty->spread, design, table, arena, error))
        return false;
    if (table_has(table, "term_drift")) {
        uncertainty->drift = ARENA_NEW(arena, double, n);
        if (!table_get_array(table, "term_drift", (Axes){NULL, terms, .sparse = true}, uncertainty->drift,
                             error))
            return false;
    }
    if (!table_has(table, "errors"))
        return true;
    if (!memory_admits((double)components->count * (double)n * (double)n, error))
        return false;
    uncertainty->covariances = ARENA_NEW(arena, double, components->count *n *n);
    return table_get_array(table, "term_covariance", (Axes){components, terms, terms, MATRIX_SYMMETRIC, true},
                           uncertainty->covariances, error);
}

static bool drifts(const double *drift, const DesignRow *row)
{
    double size = 0;
    for (size_t i = 0; i < row->count; i++)
        size += fabs(drift[design_row_column(row, i)] * row->values[i]);
    return fabs(design_row_dot(row, drift)) > LEAST_DRIFT * size;
}

double uncertainty_variance(const Uncertainty *uncertainty, size_t component, const DesignRow *row,
                            double classical)
{
    const size_t n = uncertainty->width;
    if (uncertainty->drift && drifts(uncertainty->drift, row))
        return NAN;
    if (!uncertainty->covariances)
        return classical;
    const double *covariance = uncertainty->covariances + component * n * n;
    double variance = 0;
    for (size_t i = 0; i < row->count; i++)
        variance += row->values[i] * design_row_dot(row, covariance + design_row_column(row, i) * n);
    return fmax(variance, 0);
}
