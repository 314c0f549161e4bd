/*
 * A belief about a Gaussian's precision Λ and mean μ, in which Λ is Wishart(dof, scale) and μ is N(mean,
 * (strength·Λ)⁻¹). Five families spell it. In one variable the shape is dof/2 and the rate is 1/(2·scale). A
 * known mean has infinite strength.
 */
#pragma once

#include "family/family.h"

typedef struct {
    const char *family;
    bool known_mean;
    bool of_variance; /* the unknown is given as the variance, not as the precision */
    const char *rate; /* in one variable, the name of half the inverse scale; NULL where there is a matrix */
} Spelling;

/* NULL if the family is none of the five. */
const Spelling *normal_wishart_spelling(const char *family);

typedef struct {
    const Spelling *spelling;
    size_t width;
    double strength, dof;
    bool flat;                              /* the inverse scale is 0 */
    double *mean;                           /* owns the rest */
    double *scale, *factor, *inverse_scale; /* whole matrices; the factor is the scale's */
} NormalWishart;

/* Flat, with strength and dof 0. */
NormalWishart normal_wishart_new(const Spelling *spelling, size_t width);
void normal_wishart_free(NormalWishart *belief);

/* The parameter whose rows name a table's variables. */
const char *normal_wishart_key(const Spelling *spelling, const Table *table);
/* Reads all but a known mean. It takes the improper limits too. */
bool normal_wishart_read(NormalWishart *belief, const Table *table, const Names *rows, Error *error);
void normal_wishart_put(const NormalWishart *belief, const Names *variables, Table *out);
bool normal_wishart_is_proper(const NormalWishart *belief);
/* Sets the scale from the Cholesky factor of the inverse scale. False if it overflows. */
bool normal_wishart_invert(NormalWishart *belief, const double *inverse_factor);

/* The marginal of one variable's mean, which must be unknown. */
Distribution normal_wishart_mean(const NormalWishart *belief, size_t variable);
/* The marginal of one variable's precision or variance, and which of the two that is. */
Distribution normal_wishart_spread(const NormalWishart *belief, size_t variable);
const char *normal_wishart_spread_name(const Spelling *spelling);
