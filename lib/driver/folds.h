/* Assigning rows to the folds of --cv. */
#pragma once

#include "family/family.h"

/* Where no number of folds is given. */
typedef enum {
    FOLDS_BY_COLUMN,
    FOLDS_BY_ROW,
    FOLDS_SINGLED, /* the rows that are singled out have a fold each, and the others share fold 0 */
} FoldKind;

enum { MOST_SINGLED_ROWS = 100 };

typedef struct {
    size_t count; /* or 0 */
    FoldKind kind;
    size_t rows;                                                    /* that have been assigned */
    size_t singled[MOST_SINGLED_ROWS], singled_count, singled_next; /* by their number among those, rising */
    Generator generator;
    Names names;                          /* of the folds that have a row */
    Names strata;                         /* each a group's index and a class */
    struct FoldPermutation *permutations; /* by stratum */
    size_t capacity;
    Buffer scratch;
} Folds;

void folds_init(Folds *folds, size_t count, uint64_t seed);
/* The fold of the next row, as an index into `names`. */
bool folds_assign(Folds *folds, const Schema *schema, const Rows *rows, size_t row, uint32_t group,
                  size_t *fold, Error *error);
/* The same rows will then be given the same folds. */
void folds_rewind(Folds *folds);
void folds_free(Folds *folds);
