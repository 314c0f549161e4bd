/* Numbers to and from text, correctly rounded. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The room that number_format needs, which is more than it keeps. */
enum { NUMBER_ROOM = 48 };

/* NaN unless all of the text is a decimal number; infinite for "inf" and on overflow. */
double number_parse(const char *text, size_t length, char decimal_mark);

/* Numbers whose digits have been read: ±digits / 10^places. A sign is all ones for minus. */
typedef struct {
    uint64_t digits[8], places[8], signs[8];
} Decimals;

/* Rounds the first `count` to doubles. Returns a bit for each that needs number_parse after all. */
unsigned number_round(const Decimals *decimals, size_t count, double *values);

/*
 * Writes `digits` significant digits, or with 0 the fewest that read back exactly; nothing for NaN.
 * Exponents appear below 1e-4 and from 1e16. Returns the end of the text.
 */
char *number_format(char *out, double value, int digits);
/* The same for several, each with a delimiter after it and room of its own. */
char *numbers_format(char *out, const double *values, size_t count, int digits, char delimiter);

#ifdef __cplusplus
}
#endif
