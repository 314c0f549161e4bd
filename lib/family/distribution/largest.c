/*
 * With the cdfs Fᵢ and the densities fᵢ, the largest has the cdf H = ΠFᵢ, and variate i is the largest with
 * the chance ∫ H fᵢ/Fᵢ. The one of the highest mean, t, falls short of the largest by ∫ Fₜ (1 - H/Fₜ) on
 * average, and any other by as much more as its mean is lower. So no small figure is a difference of large
 * ones.
 *
 * The integrals are taken over panels, which are halved until the halves agree with the whole and until the
 * chances in a panel sum to the rise of H across it, which a narrow peak between the points would not.
 */
#include "family/distribution/largest.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "base/sortable.h"
#include "num/densities.h"
#include "num/matrix.h"
#include "num/quadrature.h"

/* What the range leaves out of any variate's tail, and the error that a panel may have. */
#define NEGLIGIBLE_TAIL 1e-30
#define RELATIVE_ERROR 1e-10
#define SMALL_PART 1e-3
#define ABSOLUTE_ERROR 1e-22
/* The range ends here, so that its length is finite. */
#define FARTHEST 1e150
#define BELOW_ONE (1 - DBL_EPSILON / 2)
/* Near a pole at 0, each cdf is a power of x up to here, and its density may overflow. */
#define NEAR_ZERO 1e-250
/* The share by which t grows in each step towards a pole at 1. */
#define POLE_STEP 0.002
/* Panels so few doubles wide are not halved. */
enum { FEWEST_DOUBLES = 256 };

typedef struct {
    const Distribution *all;
    size_t count, top;
    double spread; /* of the top one, which is the unit of its shortfall */
    double *logs;  /* scratch, by variate */
    double *sums;  /* the chances, and then the top one's shortfall */
} Contest;

static double log_cdf(const Distribution *distribution, double x)
{
    const double above = distribution_probability(distribution, x, TAIL_UPPER);
    return above < 0.5 ? log1p(-above) : log(distribution_probability(distribution, x, TAIL_LOWER));
}

/* Sets each ln Fᵢ, and returns their sum without the top one's. */
static double others_at(const Contest *contest, double x)
{
    double sum = 0;
    for (size_t i = 0; i < contest->count; i++) {
        contest->logs[i] = log_cdf(&contest->all[i], x);
        sum += i == contest->top ? 0 : contest->logs[i];
    }
    return sum;
}

static double log_cdf_of_largest(const Contest *contest, double x)
{
    const double others = others_at(contest, x);
    return others + contest->logs[contest->top];
}

/* The caller frees the integrals. */
static double *integrate(const Contest *contest, Interval panel)
{
    double *sums = NEW(double, contest->count + 1);
    for (size_t at = 0; at < QUADRATURE_POINTS; at++) {
        const QuadraturePoint point = quadrature_point(at, panel.low, panel.high - panel.low);
        const double others = others_at(contest, point.x), top = contest->logs[contest->top];
        sums[contest->count] -= point.weight / contest->spread * exp(top) * expm1(others);
        for (size_t i = 0; others + top > -INFINITY && i < contest->count; i++) {
            const double log_density = distribution_log_density(&contest->all[i], point.x);
            const double term = point.weight * exp(others + top - contest->logs[i] + log_density);
            sums[i] += isfinite(term) ? term : 0;
        }
    }
    return sums;
}

/* Across many powers of two it halves the number of doubles, which closes in on a pole at 0 in a few steps.
 */
static double middle_of(Interval panel)
{
    if (panel.low < 0 && panel.high > 0)
        return 0;
    const uint64_t low = sortable_key(panel.low), high = sortable_key(panel.high);
    return sortable_value(low + (high - low) / 2);
}

/* Shares a rise of H as the `gains` in each ln Fᵢ are, which is right if those keep their ratios. */
static void share_by_gains(const Contest *contest, const double *gains, double rise)
{
    const double total = sum_of(gains, contest->count);
    if (total > 0)
        add_scaled(contest->sums, rise / total, gains, contest->count);
}

/* The same with the gains across a panel, for where the doubles are too coarse to do better. */
static void share_rise(const Contest *contest, Interval panel, double rise)
{
    OWNED double *gains = NEW(double, contest->count);
    for (size_t i = 0; i < contest->count; i++) {
        const double gain = log_cdf(&contest->all[i], panel.high) - log_cdf(&contest->all[i], panel.low);
        gains[i] = gain > 0 ? fmin(gain, -log(NEGLIGIBLE_TAIL)) : 0;
    }
    share_by_gains(contest, gains, rise);
}

/*
 * The same between the last double below 1 and a pole at 1. There each upper tail is a power of 1 - x, so it
 * falls exponentially in t = -ln(1 - x), at the rate that the last two doubles show.
 */
static void share_pole_at_one(const Contest *contest)
{
    const size_t count = contest->count;
    OWNED double *tails = NEW(double, count), *rates = NEW(double, count), *gains = NEW(double, count);
    double log_height = log_cdf_of_largest(contest, BELOW_ONE), fastest = DBL_MIN;
    for (size_t i = 0; i < count; i++) {
        const double before = distribution_probability(&contest->all[i], 1 - DBL_EPSILON, TAIL_UPPER);
        tails[i] = distribution_probability(&contest->all[i], BELOW_ONE, TAIL_UPPER);
        rates[i] = tails[i] > 0 ? fmax(log2(before / tails[i]), 0) : 0;
        fastest = fmax(fastest, rates[i]);
    }
    for (double t = 0; log_height < -RELATIVE_ERROR && t < FARTHEST;) {
        t += POLE_STEP * (t + POLE_STEP / fastest);
        for (size_t i = 0; i < count; i++) {
            const double now = log1p(-tails[i] * exp(-rates[i] * t));
            gains[i] = fmin(now - contest->logs[i], -log(NEGLIGIBLE_TAIL));
            contest->logs[i] = now;
        }
        const double reached = sum_of(contest->logs, count);
        share_by_gains(contest, gains, exp(reached) - exp(log_height));
        log_height = reached;
    }
}

/*
 * Whether the sums of a panel's halves can stand. The points are rounded to doubles, so a panel that holds
 * few of those is allowed more error, and so is one that adds little to what there is.
 */
static bool is_settled(const Contest *contest, const double *whole, const double *halves, double doubles)
{
    const double share = RELATIVE_ERROR + 1 / doubles;
    bool settled = true;
    for (size_t i = 0; i <= contest->count; i++)
        settled &= fabs(whole[i] - halves[i]) <=
                   share * (halves[i] + SMALL_PART * contest->sums[i]) + ABSOLUTE_ERROR;
    return settled;
}

/* `whole` has the panel's integrals, and `ends` has ln H at its ends. */
static void add_panel(const Contest *contest, Interval panel, Interval ends, const double *whole)
{
    const size_t count = contest->count;
    const double height = exp(ends.high), rise = height > 0 ? -height * expm1(ends.low - ends.high) : 0;
    const double doubles = (double)(sortable_key(panel.high) - sortable_key(panel.low));
    if (doubles < FEWEST_DOUBLES) {
        share_rise(contest, panel, rise);
        contest->sums[count] += whole[count];
        return;
    }
    const double middle = middle_of(panel);
    OWNED double *left = integrate(contest, (Interval){panel.low, middle});
    OWNED double *right = integrate(contest, (Interval){middle, panel.high});
    OWNED double *halves = duplicate(left, count + 1, sizeof *left);
    add_scaled(halves, 1, right, count + 1);
    const double slack = (RELATIVE_ERROR + 1 / doubles) * rise + RELATIVE_ERROR * height * fmin(-ends.low, 1);
    if (is_settled(contest, whole, halves, doubles) &&
        fabs(sum_of(halves, count) - rise) <= slack + ABSOLUTE_ERROR) {
        add_scaled(contest->sums, 1, halves, count + 1);
        return;
    }
    const double at_middle = log_cdf_of_largest(contest, middle);
    add_panel(contest, (Interval){panel.low, middle}, (Interval){ends.low, at_middle}, left);
    add_panel(contest, (Interval){middle, panel.high}, (Interval){at_middle, ends.high}, right);
}

static void add_range(const Contest *contest, Interval range)
{
    if (!(range.low < range.high))
        return;
    OWNED double *whole = integrate(contest, range);
    const double at_low = log_cdf_of_largest(contest, range.low);
    add_panel(contest, range, (Interval){at_low, log_cdf_of_largest(contest, range.high)}, whole);
}

/* Below the top one's least value it is never the largest, nor is any other. */
static void add_all(const Contest *contest)
{
    static const double levels[] = {NEGLIGIBLE_TAIL, 1e-12, 1e-4, 0.1, 0.5, 0.9, 1 - 1e-4, 1 - 1e-12};
    const Distribution *top = &contest->all[contest->top];
    double cuts[COUNT_OF(levels) + 1] = {0}, *last = &cuts[COUNT_OF(levels)];
    const Support support = distribution_support(top);
    const Interval range = {support.low == 0 ? NEAR_ZERO : -FARTHEST,
                            support.high == 1 ? BELOW_ONE : FARTHEST};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        cuts[i] = fmin(fmax(distribution_quantile(top, levels[i], TAIL_LOWER), range.low), range.high);
    *last = last[-1];
    for (size_t i = 0; i < contest->count; i++)
        *last = fmin(fmax(*last, distribution_quantile(&contest->all[i], NEGLIGIBLE_TAIL, TAIL_UPPER)),
                     range.high);
    /* A pole can hold more than the doubles resolve, at either end. */
    share_rise(contest, (Interval){cuts[0] == NEAR_ZERO ? DBL_MIN : -INFINITY, cuts[0]},
               exp(log_cdf_of_largest(contest, cuts[0])));
    if (*last == BELOW_ONE)
        share_pole_at_one(contest);
    else
        share_rise(contest, (Interval){*last, INFINITY}, -expm1(log_cdf_of_largest(contest, *last)));
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        add_range(contest, (Interval){cuts[i], cuts[i + 1]});
}

void distributions_compare(const Distribution *distributions, size_t count, double *chances,
                           double *shortfalls)
{
    OWNED double *means = NEW(double, count), *logs = NEW(double, count), *sums = NEW(double, count + 1);
    Contest contest = {distributions, count, .logs = logs, .sums = sums};
    bool has_means = true;
    for (size_t i = 0; i < count; i++) {
        means[i] = distribution_summary(&distributions[i]).mean;
        has_means &= isfinite(means[i]) != 0;
        if (means[i] > means[contest.top])
            contest.top = i;
    }
    const Distribution *top = &distributions[contest.top];
    contest.spread =
        fmax(distribution_quantile(top, 0.1, TAIL_UPPER) - distribution_quantile(top, 0.1, TAIL_LOWER),
             1 / FARTHEST);
    add_all(&contest);
    const double total = sum_of(sums, count);
    for (size_t i = 0; i < count; i++) {
        chances[i] = sums[i] / total;
        shortfalls[i] = has_means ? sums[count] * contest.spread + (means[contest.top] - means[i]) : NAN;
    }
}
