/*
 * The densities of all the classes in one table. A density's rows have the class as their component, and
 * CLASS #NAME where they had a component of their own. Its figures are named class_*.
 */
#pragma once

#include "family/component/part.h"

/* An all-zero ClassTables is empty. */
typedef struct {
    size_t count;
    Table *tables;
} ClassTables;

ClassTables class_tables_new(size_t count);
void class_tables_free(ClassTables *classes);

/* Puts them after what `out` has. */
bool class_tables_join(const ClassTables *classes, const Names *labels, Table *out, Error *error);
/* The reverse. Each also gets the rows that are for all, and those that say how to read data. */
bool class_tables_split(ClassTables *classes, const Names *labels, const char *family, const Table *model,
                        Error *error);
