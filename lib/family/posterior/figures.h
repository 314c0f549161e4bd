/* What a posterior says of each unknown. NaN is a figure that is undefined. */
#pragma once

#include "family/family.h"

typedef struct {
    double estimate, mode, sd, lower, upper;
} Figures;

/* The probability beyond each end of the interval. */
double interval_tail(const Options *options);

Figures beta_figures(double a, double b, double tail);
Figures gamma_figures(double shape, double rate, double tail);
Figures inverse_gamma_figures(double shape, double scale, double tail);
/* Infinite dof is the Gaussian. */
Figures student_figures(double centre, double scale, double dof, double tail);

/* Sets the family, and puts the `likelihood` row. */
void posterior_begin(Table *out, const char *family, const char *likelihood);
void figures_put(Table *out, const char *unknown, const char *row, const char *column, Figures figures);
