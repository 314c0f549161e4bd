/* A table of numbers for a person: named rows and columns, aligned on the decimal point. */
#pragma once

#include "base/names.h"
#include "io/number.h"

enum { LINE_WIDTH = 100 };

typedef struct {
    char text[NUMBER_ROOM];
    size_t whole, rest; /* the characters before the decimal point, and from it on */
} Numeral;

/* `digits` are significant ones; whole numbers keep all theirs, and NaN shows as NA. */
Numeral numeral_of(double value, int digits);

typedef struct {
    size_t row, column;
    double value;
    int digits;
} Cell;

/* An all-zero Tabulation is empty. Rows and columns keep the order in which they first came. */
typedef struct {
    Names rows, columns;
    Cell *cells;
    size_t count, capacity;
    bool square;    /* the rows and columns have the same names */
    bool symmetric; /* a cell also stands for its mirror image */
} Tabulation;

void tabulation_put(Tabulation *table, const char *row, const char *column, double value, int digits);
/* A wide table goes on below, as R's do. Unless it is to be `whole`, a long one is cut short, and says so. */
void tabulation_write(const Tabulation *table, bool whole, Buffer *out);
void tabulation_free(Tabulation *table);
