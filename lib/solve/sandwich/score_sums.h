/*
 * A row's score is the slope of its log likelihood in the weights: its terms φ times a residual u. Robust
 * errors come from the scatter of the scores, which is summed here for one target, in the design's frame.
 */
#pragma once

#include "base/schema.h"
#include "solve/irls/likelihood.h"
#include "solve/sandwich/cluster_sums.h"
#include "solve/sandwich/meat.h"
#include "solve/spread.h"

/* A row with less than this left of its leverage is fitted exactly, and its residual tells nothing. */
#define NO_FREEDOM 1e-10

typedef enum { ERRORS_CLASSICAL, ERRORS_HC0, ERRORS_HC1, ERRORS_HC3, ERRORS_CLUSTERED } ErrorKind;

/* All but the last, as an option's choices. */
#define ERROR_KIND_NAMES "classical|hc0|hc1|hc3"

enum { MOST_CLUSTER_WAYS = 2 };

/*
 * The rows are divided by each cluster column, and by the two together. They are also divided by each
 * absorbed factor together with each column, without scores, to tell whether the factor is nested in the
 * clusters.
 */
enum { PARTITION_BOTH_WAYS = MOST_CLUSTER_WAYS, FIRST_NESTING_PARTITION };

static inline size_t nesting_partition(size_t factor, size_t way)
{
    return FIRST_NESTING_PARTITION + factor * MOST_CLUSTER_WAYS + way;
}

typedef struct {
    bool used;
    size_t first, second; /* the label columns of its keys; the second may be NOT_FOUND */
    ClusterSums sums;
    Names keys; /* in a merge, where there are no rows: the first of a ClusterKey is among these */
} Partition;

/* An all-zero ScoreSums is empty. */
typedef struct {
    ErrorKind kind;
    const Design *design;
    double rows;         /* with their copies */
    double squares;      /* Σ u²/weight, which for least squares is the residuals' sum of squares */
    double fitted_rows;  /* those of leverage 1, which hc3 passes over */
    Meat meat;           /* without clusters: Σ u²φφᵀ */
    Names ways;          /* the cluster columns */
    const Names *levels; /* by label column, of the rows; NULL in a merge */
    Partition *partitions;
    size_t partition_count;
} ScoreSums;

/* What gives the rows their scores. */
typedef struct {
    const ModelMatrix *matrix; /* its first columns are the design's */
    const Schema *schema;
    Likelihood likelihood;
    const double *weights;
    double unit;                 /* of the residuals, which keeps their squares in range */
    const Spread *spread;        /* for hc3 */
    const double *level_weights; /* likewise: by level of a lone absorbed factor; or NULL */
} ScoreSource;

/* score_sums.c */

/*
 * With the kind, the design and the ways in place. `schema` is NULL in a merge, and `rows` then gives a
 * guess.
 */
bool score_sums_begin(ScoreSums *sums, const Schema *schema, const Store *rows, Error *error);
void score_sums_free(ScoreSums *sums);
/* Passes over the source's rows. */
bool score_sums_add(ScoreSums *sums, const ScoreSource *source, Error *error);

/* score_table.c. The target's number tells its rows from those of other targets. */

bool score_sums_save(const ScoreSums *sums, size_t target, Table *out, Error *error);
bool score_sums_restore(ScoreSums *sums, size_t target, const Table *table, Error *error);
/* Both were restored. */
bool score_sums_merge(ScoreSums *sums, const ScoreSums *other, Error *error);
