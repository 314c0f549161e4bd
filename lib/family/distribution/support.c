#include "family/distribution/support.h"

#include <math.h>

#include "family/distribution/trials.h"
#include "num/densities.h"

bool support_is_count(double x) { return x >= 0 && x <= 0x1p53 && x == (double)(int64_t)x; }

static bool is_outcome(double x) { return x == 0 || x == 1; }
static bool is_nonnegative(double x) { return x >= 0; }
static bool is_positive(double x) { return x > 0; }
static bool is_within_unit(double x) { return x >= 0 && x <= 1; }
static bool is_inside_unit(double x) { return x > 0 && x < 1; }

static inline bool all_allowed(bool (*allowed)(double), const Schema *schema, ColumnRole role,
                               const double *numbers, size_t *column)
{
    const size_t first = schema_place(schema, role, COLUMN_NUMBER);
    const size_t end = first + schema_numbers(schema, role)->count;
    for (size_t j = first; j < end; j++) {
        if (!allowed(numbers[j]) && !isnan(numbers[j])) {
            *column = j;
            return false;
        }
    }
    return true;
}

static inline const char *unless_all(bool (*allowed)(double), const Schema *schema, const double *numbers,
                                     size_t *column, const char *cause)
{
    const bool fine = all_allowed(allowed, schema, ROLE_VARIABLE, numbers, column) &&
                      all_allowed(allowed, schema, ROLE_TRIALS, numbers, column);
    return fine ? NULL : cause;
}

#define REJECTION(name, allowed, cause)                                                                   \
    const char *name(const Options *options, const Schema *schema, const double *numbers, size_t *column) \
    {                                                                                                     \
        (void)options;                                                                                    \
        return unless_all(allowed, schema, numbers, column, cause);                                       \
    }

REJECTION(support_reject_non_outcome, is_outcome,
          "is not 0/1, true/false or yes/no; name the outcome that counts with --success, or choose columns "
          "with -x")
REJECTION(support_reject_non_count, support_is_count,
          "is not a count, a whole number from 0 to 2^53; correct it, or choose columns with -x")
REJECTION(support_reject_negative, is_nonnegative,
          "is negative, outside the distribution's support; correct it")
REJECTION(support_reject_non_positive, is_positive,
          "is not above 0, as the distribution's support is; correct it, or choose columns with -x")
REJECTION(support_reject_outside_unit, is_within_unit,
          "is outside the distribution's support, 0 to 1; correct it")
REJECTION(support_reject_not_inside_unit, is_inside_unit,
          "is not strictly between 0 and 1, as the distribution's support is; correct it, or choose columns "
          "with -x")

const char *support_reject_non_successes(const Options *options, const Schema *schema, const double *numbers,
                                         size_t *column)
{
    const char *cause = support_reject_non_count(options, schema, numbers, column);
    if (cause || (!schema_has(schema, ROLE_TRIALS) && !column_options(options)->trials.count))
        return cause;
    const double trials = trials_in_row(options, schema, numbers);
    for (size_t j = 0; j < schema_variables(schema)->count; j++) {
        if (numbers[j] > trials) {
            *column = j;
            return "is more than the trials; correct it, or check --trials";
        }
    }
    return NULL;
}

const char *support_reject_non_events(const Options *options, const Schema *schema, const double *numbers,
                                      size_t *column)
{
    const char *cause = support_reject_non_count(options, schema, numbers, column);
    const double exposure = schema_number_or_one(schema, ROLE_EXPOSURE, numbers);
    if (cause || exposure > 0)
        return cause;
    *column = schema_place(schema, ROLE_EXPOSURE, COLUMN_NUMBER);
    for (size_t j = 0; exposure == 0 && j < schema_variables(schema)->count; j++)
        if (numbers[j] > 0)
            return "is no exposure, and yet the row has events; correct it";
    return exposure < 0 ? "is a negative exposure; correct it" : NULL;
}

static const char *unless_whole(const Schema *schema, const double *numbers, size_t *column)
{
    const size_t count = schema_variables(schema)->count;
    if (!count || fabs(sum_of(numbers, count) - 1) <= ROUNDING_SLACK)
        return NULL;
    *column = count - 1;
    return "ends a row of shares that do not sum to 1; divide them by their sum, or choose columns with -x";
}

const char *support_reject_off_simplex(const Options *options, const Schema *schema, const double *numbers,
                                       size_t *column)
{
    const char *cause = support_reject_outside_unit(options, schema, numbers, column);
    return cause ? cause : unless_whole(schema, numbers, column);
}

const char *support_reject_not_inside_simplex(const Options *options, const Schema *schema,
                                              const double *numbers, size_t *column)
{
    const char *cause = support_reject_non_positive(options, schema, numbers, column);
    return cause ? cause : unless_whole(schema, numbers, column);
}
