/* The sums behind prml-score's figures, for each group. Their size does not depend on the number of rows. */
#pragma once

#include "table/table.h"

typedef struct {
    long double mean, scatter; /* of the target, by Welford's update */
    long double squares, magnitudes;
} Residuals;

typedef struct {
    long double weight; /* of the rows with a predicted value or class */
    long double rejected, unpredicted;
    long double logs;     /* Σ w ln p: of the true class, or of the density */
    long double squares;  /* Σ w Σₖ (pₖ - tₖ)², for the Brier score */
    bool unnormalised;    /* some row's probabilities do not sum to 1 */
    Residuals *residuals; /* by target */
} GroupScore;

/* A rejected row has probabilities, though it has no class. */
static inline long double group_predicted(const GroupScore *score) { return score->weight + score->rejected; }

typedef struct {
    uint32_t group, truth, predicted;
} Outcome;

typedef enum { SCORE_DENSITY, SCORE_REGRESSION, SCORE_CLASSES } ScoreKind;

/* An all-zero Scorecard is empty. */
typedef struct {
    ScoreKind kind;
    bool has_probabilities;
    Names targets, classes, keys;
    Names truths, decisions; /* the classes that have been true, and those that have been predicted */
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
void scorecard_free(Scorecard *card);

/* The outcomes, group by group. */
typedef struct {
    uint32_t *outcomes;
    size_t *starts; /* by group, and then the end */
} OutcomeIndex;

OutcomeIndex scorecard_index(const Scorecard *card);
void outcome_index_free(OutcomeIndex *index);

/* `n`, and the means over a group's rows. */
void scorecard_put_means(const Scorecard *card, const OutcomeIndex *index, size_t group, Table *out);
/* The weights of the rows without a prediction, and the figures of each class. */
void scorecard_put_counts(const Scorecard *card, const OutcomeIndex *index, size_t group, Table *out);

/* Whether a table that was read as a model is a scorecard's figures. */
static inline bool scorecard_is_table(const Table *table) { return table_is(table, "scores"); }
