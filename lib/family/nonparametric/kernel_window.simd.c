/* The last vector of a window may take in a few more points, which only add what they should. */
#include "family/nonparametric/kernel_sums.h"
#include "num/vector_math.h"

#define LEAST_EXPONENT (-1000)
/* A kernel is 0 here, and its polynomials are still finite. */
#define FARTHEST 64

ALWAYS_INLINE Vector offsets_of(const KernelSums *sums, size_t first, KernelPlace place)
{
    const Vector gaps = vector_load(sums->numbers + first) - place.origin;
    return (gaps + vector_load(sums->remainders + first)) * sums->scale - place.bandwidths;
}

double KERNEL(kernel_window_sum)(const KernelSums *sums, const KernelWindow *window)
{
    Vector sum = {0};
    for (size_t i = window->first; i < window->end; i += LANES) {
        const Vector z = offsets_of(sums, i, window->place);
        const Vector exponent = (window->nearest - z) * (window->nearest + z) * (M_LOG2E / 2);
        sum = vector_fma(vector_exp2(exponent, LEAST_EXPONENT), vector_load(sums->shares + i), sum);
    }
    return vector_sum(sum);
}

/* Heₖ₊₁ = z Heₖ - k Heₖ₋₁ */
void KERNEL(kernel_window_hermite)(const KernelSums *sums, const KernelWindow *window,
                                   double hermite[KERNEL_SERIES_TERMS])
{
    Vector totals[KERNEL_SERIES_TERMS] = {0};
    for (size_t i = window->first; i < window->end; i += LANES) {
        const Vector z = -vector_max(-offsets_of(sums, i, window->place), vector_of(-FARTHEST));
        Vector term = vector_exp2(z * z * (-M_LOG2E / 2), LEAST_EXPONENT) * vector_load(sums->shares + i);
        Vector previous = {0};
        UNROLL (k, KERNEL_SERIES_TERMS) {
            const Vector next = vector_fma(z, term, previous * -(double)k);
            totals[k] += term;
            previous = term;
            term = next;
        }
    }
    UNROLL (k, KERNEL_SERIES_TERMS)
        hermite[k] = vector_sum(totals[k]);
}
