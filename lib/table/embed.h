/* One model within another, as a posterior holds its prior. */
#pragma once

#include "table/table.h"

/*
 * Appends another model's rows with a prefix on their parameters. It leaves out that model's statistics, the
 * models within it, and the rows that describe its run.
 */
void table_embed(Table *out, const char *prefix, const Table *inner, ParameterLookup *declared);
/* The reverse; false if there is none. */
bool table_extract(const Table *table, const char *prefix, Table *inner);
/* The first parameter in which two tables differ, whatever their order, or NULL. */
const char *tables_differ(const Table *a, const Table *b);
/* Appends all of another table's entries, with a prefix on their parameters. table_extract reverses this too.
 */
void table_put_prefixed(Table *out, const char *prefix, const Table *inner);
