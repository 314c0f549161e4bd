/* The weighted points that kernel and knn models hold. */
#pragma once

#include "base/store.h"
#include "table/table.h"

/* There is at least one, and every weight is above 0. */
typedef struct {
    size_t count, width;
    double *numbers; /* by point and variable */
    double *weights;
    double *remainders; /* with one variable: what rounding left out of each number; or NULL */
} Points;

void points_free(Points *points);
double points_total_weight(const Points *points);

/* Puts them in dictionary order, and joins those at one place. */
void points_sort(Points *points);
/* The distinct rows, sorted. Call points_free even if this fails. */
bool points_gather(Points *points, const Store *rows, size_t width, Error *error);
/* The values of one variable, sorted. */
Points points_column(const Points *points, size_t variable);

void points_put(const Points *points, const Names *variables, Table *out);
/* They come back sorted. Call points_free even if this fails. */
bool points_load(Points *points, const Table *table, const Names *variables, Error *error);
/* The same without their weights, and in the model's order. `numbers` gets their names. */
bool points_load_places(Points *points, Names *numbers, const Table *table, const Names *variables,
                        Error *error);
