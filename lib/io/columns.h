/* Finding the columns of a file. */
#pragma once

#include "io/layout.h"
#include "io/list.h"

/* list_resolve on a file's columns. A pattern passes over row indexes, unless it matches nothing else. */
bool columns_select(const Layout *layout, const Names *list, Indexes *out, const Reporter *reporter,
                    Error *error);
/* For an option that takes one column, whose list stood for `count` of them. */
bool column_check_single(const char *option, const Names *list, size_t count, const Reporter *reporter,
                         Error *error);
/* The error for a name that no column has. */
bool column_unknown(const Layout *layout, Text name, const char *remedy, Error *error);
/* Refuses a column that is used twice, or whose name occurs twice. */
bool columns_check_unique(const Layout *layout, const Indexes *used, Error *error);
/* Appends the columns' names; one that has none is called by its position. */
void columns_name(const Layout *layout, const Indexes *columns, Names *names);
