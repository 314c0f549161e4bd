/* The labels of --permute. */
#pragma once

#include "base/rows.h"
#include "base/schema.h"

/* An all-zero Shuffler is empty. */
typedef struct {
    Names classes;
    Names strata; /* each the bytes of a group's index, and then the fold if a column gives that */
    /* By complete row. One of weight 0 is in no stratum, and so keeps its label. */
    uint32_t *labels, *places;
    size_t count, labels_capacity, places_capacity;
    size_t next; /* in a pass, which ends where it began */
    Buffer name;
    uint32_t *block_labels;
    size_t block_capacity;
    Names *block_levels;
} Shuffler;

/* Takes each complete row, in order. */
bool shuffler_note(Shuffler *shuffler, const Schema *schema, const Rows *rows, size_t row, uint32_t group,
                   Error *error);
/* Between passes. */
void shuffler_shuffle(Shuffler *shuffler, size_t groups, uint64_t seed, size_t round);
/* Gives the next rows their labels, which last until the next call. */
void shuffler_relabel(Shuffler *shuffler, const Schema *schema, const bool *incomplete, Rows *rows);
void shuffler_free(Shuffler *shuffler);
