/* Finding columns by name, position and range. */
#pragma once

#include "base/names.h"
#include "io/layout.h"

/* An all-zero Indexes is empty. */
typedef struct {
    size_t *at;
    size_t count, capacity;
} Indexes;

void indexes_add(Indexes *indexes, size_t index);
void indexes_add_all(Indexes *indexes, const Indexes *from);
bool indexes_have(const Indexes *indexes, size_t index);
void indexes_free(Indexes *indexes);

/* The exact match; failing that the only match in another letter case, with a warning; else NOT_FOUND. */
size_t name_match(const Names *names, Text name, const Reporter *reporter);
/*
 * Appends the indexes that a LIST's items stand for, each once. If an item matches nothing, it returns false
 * and sets `*unknown` to that item's place in the list.
 */
bool list_resolve(const Names *names, const Names *list, Indexes *out, size_t *unknown,
                  const Reporter *reporter);

/* list_resolve on a file's columns. */
bool columns_select(const Layout *layout, const Names *list, Indexes *out, const Reporter *reporter,
                    Error *error);
/* The error for a name that no column has. */
bool column_unknown(const Layout *layout, Text name, const char *remedy, Error *error);
/* Refuses a column that is used twice, or whose name occurs twice. */
bool columns_check_unique(const Layout *layout, const Indexes *used, Error *error);
/* Appends the columns' names; one that has none is called by its position. */
void columns_name(const Layout *layout, const Indexes *columns, Names *names);
