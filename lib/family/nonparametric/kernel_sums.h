/* Sums of Gaussian kernels over the sorted points of one variable. Only the points that matter are summed. */
#pragma once

#include "base/isa.h"
#include "family/nonparametric/points.h"

enum { KERNEL_SERIES_TERMS = 12 };

typedef struct {
    size_t count;
    double bandwidth, scale; /* which is its reciprocal */
    double log_peak;         /* of one kernel */
    /* By point. A vector may be read past their ends, where the shares are 0. */
    double *numbers, *remainders, *shares;
    double *below, *above; /* the shares of the points before each, and of those from it on */
} KernelSums;

/* So many bandwidths above a double, which can be finer than any double there. */
typedef struct {
    double origin, bandwidths;
} KernelPlace;

/* Each is computed for itself. */
typedef struct {
    double lower, upper;
} KernelTails;

KernelSums kernel_sums_of(const Points *points, double bandwidth, Arena *arena);
/* It is never below -DBL_MAX. */
double kernel_sums_log_density(const KernelSums *sums, double x);
KernelTails kernel_sums_tails(const KernelSums *sums, KernelPlace place);
/* The Taylor series about a place near some point, of the density of (x - place) / bandwidth. */
void kernel_sums_series(const KernelSums *sums, KernelPlace place, double series[KERNEL_SERIES_TERMS]);

/* The points whose kernels count at a place. */
typedef struct {
    KernelPlace place;
    size_t first, end;
    double nearest; /* the least distance of any, in bandwidths */
} KernelWindow;

/* With z the distance in bandwidths: Σ share · exp((nearest² - z²)/2), and Σ share · exp(-z²/2) Heₖ(z). */
DECLARE_KERNEL(double, kernel_window_sum, const KernelSums *sums, const KernelWindow *window);
DECLARE_KERNEL(void, kernel_window_hermite, const KernelSums *sums, const KernelWindow *window,
               double hermite[KERNEL_SERIES_TERMS]);
