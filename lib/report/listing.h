/* CSV with a row for each of something, which starts with the keys of its group. */
#pragma once

#include <math.h>

#include "driver/task.h"

typedef struct {
    Task *task;
    size_t key_count, row_start;
    Buffer text;
} Listing;

/* Starts with the header. A key that has the name of one of the `columns` gets another, with a warning. */
Listing listing_begin(Task *task, const Names *key_names, const Names *columns);
/* The same for names with spaces between. */
Listing listing_begin_listed(Task *task, const Names *key_names, const char *columns);
void listing_begin_row(Listing *listing, Text key);
void listing_put_text(Listing *listing, const char *text);
/* NaN is an empty cell, and --digits leaves whole numbers whole. */
void listing_put_numbers(Listing *listing, const double *values, size_t count);
bool listing_end_row(Listing *listing, Error *error);
bool listing_finish(Listing *listing, Error *error);
void listing_free(Listing *listing);

/* Counts and degrees of freedom are such numbers, and are never rounded. */
static inline bool is_whole_number(double value) { return value == floor(value) && fabs(value) < 1e15; }
