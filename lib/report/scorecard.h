/* The sums behind prml-score's figures, for each group. Their size does not depend on the number of rows. */
#pragma once

#include "table/table.h"

typedef struct {
    long double mean, scatter; /* of the target, by Welford's update */
    long double squares, magnitudes;
} Residuals;

typedef struct {
    long double weight;
    long double logs;     /* Σ w ln p: of the true class, or of the density */
    Residuals *residuals; /* by target */
} GroupScore;

typedef struct {
    uint32_t group, truth, predicted;
} Outcome;

typedef enum { SCORE_DENSITY, SCORE_REGRESSION, SCORE_CLASSES } ScoreKind;

/* An all-zero Scorecard is empty. */
typedef struct {
    ScoreKind kind;
    bool has_probabilities;
    Names targets, classes, keys;
    GroupScore *groups;
    Names outcomes; /* the bytes of each Outcome that has occurred */
    double *counts; /* by outcome */
    size_t groups_capacity, counts_capacity;
} Scorecard;

/* Finds or adds a group. */
bool scorecard_group(Scorecard *card, Text key, size_t *group, Error *error);
/* `pairs` holds each target and its prediction. The group's weight already counts this row. */
void scorecard_add_residuals(Scorecard *card, size_t group, const double *pairs, double weight);
void scorecard_add_outcome(Scorecard *card, Outcome outcome, double weight);
/* Calls `take` with each group's figures, in the order of the keys. */
bool scorecard_report(const Scorecard *card, bool (*take)(void *context, Text key, const Table *, Error *),
                      void *context, Error *error);
void scorecard_free(Scorecard *card);

/* Whether a table that was read as a model is a scorecard's figures. */
static inline bool scorecard_is_table(const Table *table) { return table_is(table, "scores"); }
