#include "family/inference/uncertainty.h"

#include <math.h>

#include "solve/sandwich/sandwich.h"

/* A row drifts unless its terms' parts cancel to this share. */
#define LEAST_DRIFT 1e-6

bool uncertainty_load(Uncertainty *uncertainty, const Design *design, const Names *components,
                      const Table *table, Arena *arena, Error *error)
{
    const Names *terms = &design->names;
    const size_t n = terms->count;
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
    const size_t rank = uncertainty->spread.rank;
    if (!memory_admits((double)components->count * (double)rank * (double)rank, error))
        return false;
    SCOPED(names_free) Names rows = {0};
    names_add_numbers(&rows, rank);
    uncertainty->cores = ARENA_NEW(arena, double, components->count *rank *rank);
    return table_get_array(table, "term_sandwich", (Axes){components, &rows, &rows, MATRIX_SYMMETRIC, true},
                           uncertainty->cores, error);
}

static bool drifts(const double *drift, const DesignRow *row)
{
    double size = 0;
    for (size_t i = 0; i < row->count; i++)
        size += fabs(drift[design_row_column(row, i)] * row->values[i]);
    return fabs(design_row_dot(row, drift)) > LEAST_DRIFT * size;
}

double uncertainty_variance(const Uncertainty *uncertainty, size_t component, const DesignRow *row,
                            double classical, const double *image)
{
    const size_t rank = uncertainty->spread.rank;
    if (uncertainty->drift && drifts(uncertainty->drift, row))
        return NAN;
    return uncertainty->cores ? sandwich_variance(uncertainty->cores + component * rank * rank, rank, image)
                              : classical;
}
