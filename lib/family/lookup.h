#pragma once

#include "table/table.h"

/* The value of the first entry with these cells, or NaN. NULL, or an empty cell in the table, matches any. */
double table_lookup(const Table *table, const char *parameter, const char *component, const char *row,
                    const char *column);
