/* What the fits that keep means and scatters (see num/moments.h) ask of their columns. */
#pragma once

#include "base/rows.h"
#include "num/moments.h"

/* The rows, as moments_add takes them. */
static inline Selection rows_selection(const Rows *rows)
{
    return (Selection){rows->numbers, rows->stride, rows->count, NULL, rows->weights};
}

/* Refuses sums that have overflowed, naming the column. */
bool scatter_is_finite(Shape shape, const double *scatter, const Names *variables, Error *error);

/* A column's scale may be multiplied by this without underflowing. */
#define SCATTER_LEAST_SHARE 1e-10

/* The variance that a column's floors and distances are relative to: its own or, if it is constant, 1. */
double scatter_scale(double mean, double variance);
