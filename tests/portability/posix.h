/* Put before each file, this hides all of musl but POSIX.1-2008, and then declares what else may be used. */
#undef _GNU_SOURCE
#define _XOPEN_SOURCE 700

#include <stdarg.h>
#include <stddef.h>
#include <time.h>

/* POSIX.1-2024 added these. */
void *memmem(const void *text, size_t length, const void *wanted, size_t wanted_length);
int mkostemp(char *name, int flags);
void qsort_r(void *items, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
             void *context);
time_t timegm(struct tm *parts);
int vasprintf(char **text, const char *format, va_list arguments);

/* The BSDs have this too, as they have getopt_long and TIOCGWINSZ. POSIX's lgamma is not safe in threads. */
double lgamma_r(double x, int *sign);
