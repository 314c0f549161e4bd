/* The marginals of a model that a figure has room for, each with its names and its place on an axis. */
#pragma once

#include "report/plot/scene.h"

/* The probabilities that one panel compares. */
enum { MOST_COMPARED = 100 };

typedef struct {
    Distribution distribution;
    const char *variable;
    const char *unknown; /* what it is the distribution of, in the picture of a posterior */
    Extent extent;       /* where nearly all of it lies */
} Marginal;

/* An all-zero Marginals is empty. Those of one variable are adjacent. */
typedef struct {
    Marginal *at;
    size_t count, capacity;
    size_t variable_count; /* of the whole model */
    Arena arena;
} Marginals;

/* The variables that have a curve or bars, or NULL. A knn model has the estimate for each variable alone. */
const Names *marginal_variables(const Model *model);
/* The model must have such variables, and outlive these. */
void marginals_find(Marginals *marginals, const Model *model);
void marginals_free(Marginals *marginals);

/* Whether its values are probabilities. */
bool marginal_is_of_chance(const Marginal *marginal);
/* A mixture's parts. Any other distribution is its own only part, of weight 1. */
size_t marginal_part_count(const Marginal *marginal);
MixturePart marginal_part(const Marginal *marginal, size_t k);
