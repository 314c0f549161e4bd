/* Powers and logarithms of two, a vector at a time, to about one unit in the last place. */
#pragma once

#include <math.h>
#include <stdint.h>

#include "base/memory.h"
#include "num/vector.h"

typedef int64_t Mask __attribute__((vector_size(sizeof(Vector))));
typedef uint64_t Bits __attribute__((vector_size(sizeof(Vector))));

/* Adding this rounds a number to an integer, and leaves that in the low bits. */
#define ROUNDER 0x1.8p52
enum { MANTISSA_BITS = 52 };

ALWAYS_INLINE Vector vector_select(Mask where, Vector there, Vector elsewhere)
{
    return (Vector)((where & (Mask)there) | (~where & (Mask)elsewhere));
}

ALWAYS_INLINE Vector vector_max(Vector a, Vector b)
{
#if LANES == 8
    return _mm512_max_pd(a, b);
#elif LANES == 4
    return _mm256_max_pd(a, b);
#else
    return vector_select(a > b, a, b);
#endif
}

/* 2ˣ for x ≤ 0, and 0 where x is at most `least`, itself above -1022. With x = n + f it is 2ⁿ exp(f ln 2). */
ALWAYS_INLINE Vector vector_exp2(Vector x, double least)
{
    static const double taylor[] = {/* (ln 2)ⁱ / i!, from i = 12 down */
                                    2.5678435993488206e-11,
                                    4.4455382718708116e-10,
                                    7.054911620801123e-09,
                                    1.01780860092397e-07,
                                    1.321548679014431e-06,
                                    1.5252733804059841e-05,
                                    0.0001540353039338161,
                                    0.0013333558146428443,
                                    0.009618129107628477,
                                    0.05550410866482158,
                                    0.24022650695910072,
                                    0.6931471805599453,
                                    1.0};
    const Vector rounded = x + ROUNDER, fraction = x - (rounded - ROUNDER);
    Vector power = vector_of(taylor[0]);
    UNROLL (i, COUNT_OF(taylor) - 1)
        power = vector_fma(power, fraction, vector_of(taylor[i + 1]));
    return (Vector)(((Bits)power + ((Bits)rounded << MANTISSA_BITS)) & (Bits)(x > least));
}

/* For x ≥ 1. With x = 2ⁿm and m within √2 of 1, ln m = 2 atanh((m - 1)/(m + 1)). */
ALWAYS_INLINE Vector vector_log2(Vector x)
{
    enum { TERMS = 10 };
    const Bits exponent = ((Bits)x - (Bits)vector_of(M_SQRT1_2)) >> MANTISSA_BITS;
    const Vector mantissa = (Vector)((Bits)x - (exponent << MANTISSA_BITS));
    const Vector s = (mantissa - 1) / (mantissa + 1), square = s * s;
    Vector series = {0};
    UNROLL (i, TERMS)
        series = vector_fma(series, square, vector_of(2 * M_LOG2E / (double)(2 * (TERMS - i) - 1)));
    return vector_fma(series, s, (Vector)((Bits)vector_of(ROUNDER) + exponent) - ROUNDER);
}
