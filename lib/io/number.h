/* Numbers to and from text, correctly rounded. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The room that number_format needs, which is more than it keeps. */
enum { NUMBER_ROOM = 48 };

/* NaN unless all of the text is a decimal number; infinite for "inf" and on overflow. */
double number_parse(const char *text, size_t length, char decimal_mark);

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
