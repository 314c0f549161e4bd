/*
 * The sum of the products of rows of scores with themselves. Like a Gram it is double-double, since the bread
 * takes from it the square of the design's condition number.
 */
#pragma once

#include "design/expansion.h"
#include "num/wide_matrix.h"

/* An all-zero Meat is empty. */
typedef struct {
    size_t width;
    Wide *sums;     /* packed */
    double *memory; /* a panel of rows that wait to be summed together, and one of zeros */
    size_t waiting;
} Meat;

Meat meat_new(size_t width);
void meat_free(Meat *meat);
void meat_add(Meat *meat, const DesignRow *row);
/* Brings the sums up to date. */
void meat_flush(Meat *meat);
/* Adds a multiple of another, which is up to date. */
void meat_merge(Meat *meat, double multiple, const Meat *other);
