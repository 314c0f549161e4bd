/*
 * The covariance of many weights that few rows have informed. In units of the prior's deviations D it is I,
 * but for the space of the rows, whose orthonormal axes are the rows of Q. So it is D(I - QᵀQ + QᵀSᵀSQ)D for
 * a small triangle S. A flat intercept is the targets' mean less the other weights times their terms' means.
 */
#pragma once

#include "design/expansion.h"
#include "table/table.h"

typedef struct {
    size_t width, rank;
    double *deviations;    /* D, by raw column; 0 for an intercept that is flat or absent */
    double *means;         /* by raw column; 0 without a flat intercept, and for the intercept itself */
    double mean_deviation; /* of the fit at those means; 0 without a flat intercept */
    double *axes;          /* Q: rank × width */
    double *within;        /* S: rank × rank */
} LowRankSpread;

void low_rank_spread_put(const LowRankSpread *spread, const Names *terms, Table *out);
bool table_has_low_rank_spread(const Table *table);
/* Its arrays live in the arena. */
bool low_rank_spread_load(LowRankSpread *spread, const Names *terms, const Table *table, Arena *arena,
                          Error *error);

/* The variance of wᵀφ for a raw row. `scratch` has `width` doubles. */
double low_rank_spread_variance(const LowRankSpread *spread, const DesignRow *row, double *scratch);
/* The standard deviation of each weight. */
void low_rank_spread_deviations(const LowRankSpread *spread, double *deviations);
/* Adds a draw to the weights, from `width` standard normal numbers. */
void low_rank_spread_perturb(const LowRankSpread *spread, const double *normals, double *weights);
