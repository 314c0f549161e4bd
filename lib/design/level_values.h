/* Numbers that a model has for the levels of its absorbed factors: rows by component, factor and level. */
#pragma once

#include "design/formula.h"
#include "table/table.h"

typedef struct {
    Names levels;
    double *values; /* by level and component; one without a row is 0 */
    size_t capacity;
} FactorValues;

/* An all-zero LevelValues is empty. */
typedef struct {
    const AbsorbedFactor *factors;
    size_t count, components;
    FactorValues *at;
} LevelValues;

/*
 * Adds one parameter's rows to the values. Without `components` a level has one value. A row may leave out
 * the name of a lone component.
 */
bool level_values_load(LevelValues *values, const Formula *formula, const Names *components,
                       const Table *table, const char *parameter, Error *error);
void level_values_free(LevelValues *values);

/* Sets `level` to the row's, or to NOT_FOUND. Fails where an expression does. */
bool level_values_find(const LevelValues *values, size_t factor, const Cells *cells, size_t *level,
                       Error *error);

static inline double *level_values_at(const LevelValues *values, size_t factor, size_t level)
{
    return values->at[factor].values + level * values->components;
}
