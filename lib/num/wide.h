/* Double-double arithmetic (Dekker 1971): a number as the unevaluated sum of two doubles, good to 31 digits.
 */
#pragma once

#include <math.h>

typedef struct {
    double high, low;
} Wide;

static inline Wide wide(double x) { return (Wide){x, 0}; }

/* Exact. */
static inline Wide wide_sum_of(double a, double b)
{
    const double sum = a + b, from_b = sum - a;
    return (Wide){sum, (a - (sum - from_b)) + (b - from_b)};
}

/* For |high| ≥ |low|. */
static inline Wide wide_normalised(double high, double low)
{
    const double sum = high + low;
    return (Wide){sum, low - (sum - high)};
}

static inline Wide wide_add(Wide a, Wide b)
{
    const Wide sum = wide_sum_of(a.high, b.high);
    return wide_sum_of(sum.high, sum.low + (a.low + b.low));
}

static inline Wide wide_negated(Wide a) { return (Wide){-a.high, -a.low}; }
static inline Wide wide_subtract(Wide a, Wide b) { return wide_add(a, wide_negated(b)); }

static inline Wide wide_multiply(Wide a, Wide b)
{
    const double product = a.high * b.high;
    return wide_normalised(product, fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high));
}

/* sum + a·b */
static inline Wide wide_add_product(Wide sum, Wide a, Wide b) { return wide_add(sum, wide_multiply(a, b)); }

static inline Wide wide_divide(Wide a, Wide b)
{
    const double quotient = a.high / b.high;
    return wide_normalised(quotient, wide_add_product(a, wide(-quotient), b).high / b.high);
}

static inline Wide wide_sqrt(Wide a)
{
    const double root = sqrt(a.high);
    return root > 0 ? wide_normalised(root, wide_add_product(a, wide(-root), wide(root)).high / (2 * root))
                    : wide(root);
}
