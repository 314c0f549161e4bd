/* Choosing a penalty by ten-fold cross-validation: the grid, the curve along it, and their rows in a model.
 */
#pragma once

#include "solve/penalty_options.h"
#include "table/table.h"

enum { CV_FOLDS = 10 };

/* An all-zero PenaltyPath is empty. */
typedef struct {
    size_t count, reached; /* the grid's values, and those that were fitted */
    double *values;        /* falling */
    double *errors, *std_errors;
    size_t size;
    double *coefficients; /* by value: `size` of them */
    size_t chosen;
} PenaltyPath;

/* What one term would do alone, at the fit without any. */
typedef struct {
    double pull;      /* the size of the slope of the error in its raw weight */
    double curvature; /* the second derivative, with a free intercept taken out */
    double unit;      /* in the penalty */
} LoneTerm;

/* Makes a grid that runs from where the penalty Σ|w|^power outweighs every term to where it is felt by none.
 */
void penalty_path_span(PenaltyPath *path, const LoneTerm *terms, size_t count, double power);
/* Makes a grid of `count` values at even ratios. */
void penalty_path_space(PenaltyPath *path, double top, double bottom, size_t count);
void penalty_path_free(PenaltyPath *path);

/* The fits at one value. It comes zeroed. */
typedef struct {
    double errors[CV_FOLDS];  /* summed over each held-out fold: squared errors, or deviances */
    double weights[CV_FOLDS]; /* of those rows; a fold may have none */
    double *coefficients;     /* raw, of the fit to all rows, by component and column */
    bool last;                /* smaller values would add nothing */
} PathPoint;

typedef bool PathStep(void *context, double value, PathPoint *point, Error *error);

/*
 * Calls `step` down the grid, for fits of `size` coefficients, and chooses a value as `cv` or `cv1se` asks.
 * It warns if the best is at an end.
 */
bool penalty_path_follow(PenaltyPath *path, size_t size, PathStep *step, void *context,
                         const PenaltyOptions *options, const Reporter *reporter, Error *error);
static inline double penalty_path_choice(const PenaltyPath *path) { return path->values[path->chosen]; }
/* Writes the cv_error, cv_std_error and path rows; nothing for an empty path. */
void penalty_path_put(const PenaltyPath *path, const Names *components, const Names *terms, Table *out);
