#include "family/nonparametric/kernel_sums.h"

#include <float.h>
#include <math.h>

#include "num/normal.h"
#include "num/special.h"

/* The points outside a window add less than this share of what the nearest point adds. */
#define TOLERANCE 1e-13
/* So many bandwidths off, -z²/2 is all that a double can hold of a log density. */
#define REMOTE 1e12

KernelSums kernel_sums_of(const Points *points, double bandwidth, Arena *arena)
{
    const size_t count = points->count, room = count + PANEL_ALIGNMENT;
    double *memory = ARENA_NEW(arena, double, 5 * room);
    const KernelSums sums = {count,
                             bandwidth,
                             1 / bandwidth,
                             -LOG_TWO_PI / 2 - log(bandwidth),
                             .numbers = memory,
                             .remainders = memory + room,
                             .shares = memory + 2 * room,
                             .below = memory + 3 * room,
                             .above = memory + 4 * room};
    const double total = points_total_weight(points);
    for (size_t i = 0; i < count; i++) {
        sums.numbers[i] = points->numbers[i];
        sums.remainders[i] = points->remainders ? points->remainders[i] : 0;
        sums.shares[i] = fmax(points->weights[i] / total, DBL_MIN);
        sums.below[i + 1] = sums.below[i] + sums.shares[i];
    }
    for (size_t i = count; i-- > 0;)
        sums.above[i] = sums.above[i + 1] + sums.shares[i];
    for (size_t i = count; i < room; i++)
        sums.numbers[i] = INFINITY;
    return sums;
}

/* How many bandwidths a point lies above a place. The vector sums take the same steps. */
static double offset_of(const KernelSums *sums, size_t point, KernelPlace place)
{
    return (sums->numbers[point] - place.origin + sums->remainders[point]) * sums->scale - place.bandwidths;
}

/* The first point from `first` to `end` whose offset passes a limit, or `end`. */
static size_t first_past(const KernelSums *sums, size_t first, size_t end, KernelPlace place, double limit)
{
    while (first < end) {
        const size_t middle = (first + end) / 2;
        if (offset_of(sums, middle, place) > limit)
            end = middle;
        else
            first = middle + 1;
    }
    return first;
}

/* The shares sum to 1, so all the points beyond z add less than exp(-z²/2). */
static KernelWindow window_at(const KernelSums *sums, KernelPlace place)
{
    size_t nearest = first_past(sums, 0, sums->count - 1, place, 0);
    if (nearest > 0 && -offset_of(sums, nearest - 1, place) < fabs(offset_of(sums, nearest, place)))
        nearest--;
    const double z = fabs(offset_of(sums, nearest, place));
    const double reach = sqrt(z * z - 2 * (log(TOLERANCE) + log(sums->shares[nearest])));
    return (KernelWindow){place, first_past(sums, 0, nearest, place, -reach),
                          first_past(sums, nearest + 1, sums->count, place, reach), z};
}

double kernel_sums_log_density(const KernelSums *sums, double x)
{
    const KernelWindow window = window_at(sums, (KernelPlace){x});
    const double exponent = -window.nearest / 2 * window.nearest;
    if (window.nearest > REMOTE)
        return fmax(exponent, -DBL_MAX);
    return sums->log_peak + exponent + log(DISPATCH(kernel_window_sum)(sums, &window));
}

KernelTails kernel_sums_tails(const KernelSums *sums, KernelPlace place)
{
    const KernelWindow window = window_at(sums, place);
    KernelTails tails = {sums->below[window.first], sums->above[window.end]};
    for (size_t i = window.first; i < window.end; i++) {
        const double z = offset_of(sums, i, place);
        const double lesser = sums->shares[i] * gaussian_probability(fabs(z), 0, 1, TAIL_UPPER);
        tails.lower += z > 0 ? lesser : sums->shares[i] - lesser;
        tails.upper += z > 0 ? sums->shares[i] - lesser : lesser;
    }
    return tails;
}

/* φ(z - t) = φ(z) Σ Heₖ(z) tᵏ/k! */
void kernel_sums_series(const KernelSums *sums, KernelPlace place, double series[KERNEL_SERIES_TERMS])
{
    const KernelWindow window = window_at(sums, place);
    DISPATCH(kernel_window_hermite)(sums, &window, series);
    double divisor = sqrt(2 * M_PI);
    for (size_t k = 0; k < KERNEL_SERIES_TERMS; k++) {
        series[k] /= divisor;
        divisor *= (double)(k + 1);
    }
}
