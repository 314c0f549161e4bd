/* The widest vector of doubles that this build of a *.simd.c file has. */
#pragma once

#include <string.h>

#include "base/isa.h"

#if defined(__AVX512F__)
#define LANES 8
#elif defined(__AVX2__)
#define LANES 4
#else
#define LANES 2
#endif

#ifdef __FMA__
#include <immintrin.h>
#endif

typedef double Vector __attribute__((vector_size(LANES * sizeof(double))));

#define UNROLLED _Pragma("GCC unroll 16")
/* A loop whose count is known when it is compiled, so that the arrays that it indexes live in registers. */
#define UNROLL(i, count) UNROLLED for (size_t i = 0; (i) < (count); (i)++)

ALWAYS_INLINE Vector vector_load(const double *from)
{
    Vector v;
    memcpy(&v, from, sizeof v);
    return v;
}

ALWAYS_INLINE void vector_store(double *to, Vector v) { memcpy(to, &v, sizeof v); }
ALWAYS_INLINE Vector vector_of(double x) { return x - (Vector){0}; }

/* a·b + c, in one rounding where the processor can. */
ALWAYS_INLINE Vector vector_fma(Vector a, Vector b, Vector c)
{
#if LANES == 8
    return _mm512_fmadd_pd(a, b, c);
#elif LANES == 4
    return _mm256_fmadd_pd(a, b, c);
#else
    return a * b + c;
#endif
}

ALWAYS_INLINE double vector_sum(Vector v)
{
#if LANES == 8
    return _mm512_reduce_add_pd(v);
#elif LANES == 4
    return (v[0] + v[2]) + (v[1] + v[3]);
#else
    return v[0] + v[1];
#endif
}
