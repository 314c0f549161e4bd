/* How well each class's probabilities, or its discriminants, put its own rows first: `auc` and `roc`. */
#pragma once

#include "report/roc.h"
#include "report/score_columns.h"
#include "table/model_file.h"

/* An all-zero Ranking ranks nothing. */
typedef struct {
    Names classes; /* those that have columns, in order */
    size_t first;  /* the classes from this one on have curves: of two, the second speaks for both */
    bool by_discriminants;
    size_t *numbers;        /* by class: its place among a row's numbers, in the file that is being read */
    const char *other_file; /* the first whose columns are for other classes, which ends the ranking */
    bool binary;            /* after ranking_finish: the true classes and the columns make two classes */
    Roc roc;
} Ranking;

/* Call it for each file, once its columns are planned. */
void ranking_begin_file(Ranking *ranking, const ScoreColumns *columns, const char *file, size_t budget);
/* `own` is the true class's place among the numbers, or NOT_FOUND. */
void ranking_add(Ranking *ranking, size_t group, const double *numbers, size_t own, double weight);
/* Whether the columns are for the classes that occur, and are not some of the data's own. */
bool ranking_applies(const Ranking *ranking, const Scorecard *card);
/* Sorts the rows, and warns of each area that is undefined. */
bool ranking_finish(Ranking *ranking, const Scorecard *card, bool keep_points, const Reporter *reporter,
                    Error *error);
void ranking_put_areas(const Ranking *ranking, size_t group, Table *out);
bool ranking_write_curves(const Ranking *ranking, size_t group, Text key, ModelWriter *writer, Error *error);
void ranking_free(Ranking *ranking);
