/*
 * The entries of a model's groups, put away until they are wanted. Most groups have the same rows but for
 * their values, so each list of names is kept once, and the values go to a temporary file.
 */
#pragma once

#include "table/table.h"

/* An all-zero Shelf is empty. */
typedef struct {
    Names patterns; /* each is the bytes of the fields of a run of entries */
    struct ShelvedGroup *groups;
    size_t count, capacity;
    Buffer newest;        /* the runs that are not in the file */
    size_t written;       /* the bytes of those that are */
    bool has_file, stays; /* `stays`: no more can be written */
    int descriptor;
    Buffer pattern; /* scratch */
} Shelf;

/* Adds a run of a group's entries. A group may have any number of runs. */
void shelf_add(Shelf *shelf, size_t group, const Entry *entries, size_t count);
/* Appends a group's entries, in their order. It is thread-safe. */
bool shelf_get(const Shelf *shelf, size_t group, Table *table, Error *error);
/* Groups with the same number here have the same rows, but for their values. */
uint64_t shelf_outline(const Shelf *shelf, size_t group);
void shelf_free(Shelf *shelf);
