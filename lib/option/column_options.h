/* The options that say which columns to use, and as what. */
#pragma once

#include "option/types.h"

typedef struct {
    Names columns, exclude, target, weights, group, exposure;
    char *success;
    ColumnOrCount trials;
} ColumnOptions;

DECLARE_OPTIONS(column, ColumnOptions);
