/*
 * A belief about a Gaussian's precision Λ and mean μ: Λ ~ Wishart(dof, scale) and μ ~ N(mean, (strength ·
 * Λ)⁻¹). Five families spell it. In one variable, shape = dof/2 and rate = 1/(2 scale); a known mean has
 * infinite strength.
 */
#pragma once

#include "family/family.h"

typedef struct {
    const char *family;
    bool known_mean;
    const char *rate; /* in one variable, the name of half the inverse scale; NULL where there is a matrix */
} Spelling;

/* NULL if the family is none of the five. */
const Spelling *spelling_of(const char *family);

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
