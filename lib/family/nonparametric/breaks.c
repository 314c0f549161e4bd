#include "family/nonparametric/breaks.h"

#include <float.h>
#include <math.h>

enum { SHORT_DIGITS = 13, LAST_EXACT_POWER = 22 };

Breaks breaks_over(Interval range, size_t count)
{
    const double size = fmax(fabs(range.low), fabs(range.high));
    const double places = fmin(fmax(SHORT_DIGITS - ceil(log10(size)), 0), LAST_EXACT_POWER);
    const double slack = fmin(4 * DBL_EPSILON * size, 1e-4 * (range.high - range.low));
    return (Breaks){range, count, pow(10, places), slack};
}

/* An edge that is a short decimal but for rounding becomes that decimal, as the data's 0.3 would be read. */
double breaks_edge(const Breaks *breaks, double share)
{
    if (share == 0 || share == 1)
        return share == 0 ? breaks->range.low : breaks->range.high;
    const double edge = breaks->range.low + share * (breaks->range.high - breaks->range.low);
    const double decimal = rint(edge * breaks->decimal) / breaks->decimal;
    return fabs(decimal - edge) <= breaks->slack ? decimal + 0.0 : edge;
}

size_t breaks_sturges(double rows) { return (size_t)fmin(fmax(ceil(log2(rows) + 1), 1), MOST_STURGES_BINS); }

/* Of 1, 2, 5 and 10, the one that R's pretty() takes for a width from 1 to 10. */
static double pretty_factor(double width)
{
    if (width > 7)
        return 10;
    if (width > 2.8)
        return 5;
    return width > 1.4 ? 2 : 1;
}

static double times_power_of_ten(double x, double exponent)
{
    return exponent < 0 ? x / pow(10, -exponent) : x * pow(10, exponent);
}

Breaks breaks_pretty(Interval data, size_t count)
{
    const double width = (data.high - data.low) / (double)count, exponent = floor(log10(width));
    const double factor = pretty_factor(times_power_of_ten(width, -exponent));
    const double unit = times_power_of_ten(factor, exponent);
    double first = rint(data.low / unit), last = rint(data.high / unit);
    if (times_power_of_ten(first * factor, exponent) > data.low)
        first--;
    if (times_power_of_ten(last * factor, exponent) < data.high)
        last++;
    const Interval range = {times_power_of_ten(first * factor, exponent) + 0.0,
                            times_power_of_ten(last * factor, exponent) + 0.0};
    const bool covers = range.low <= data.low && range.high >= data.high && isfinite(range.high - range.low);
    if (!covers || fabs(first) > 1e14) /* doubles have no room there for round numbers */
        return breaks_over(data, count);
    return breaks_over(range, (size_t)(last - first));
}

typedef struct {
    size_t edge, count;
} Fraction;

/*
 * Sturges' rule needs N, which one pass knows only at its end. So rows are counted between all the edges that
 * it might choose, which are the fractions with denominators up to MOST_STURGES_BINS. Descending the
 * Stern-Brocot tree finds the two of those that x lies between.
 */
static double locate_among_fractions(const Breaks *breaks, double x)
{
    Fraction below = {0, 1}, above = {1, 1};
    while (below.count + above.count <= MOST_STURGES_BINS) {
        const Fraction mediant = {below.edge + above.edge, below.count + above.count};
        if (x <= breaks_edge(breaks, breaks_share(mediant.edge, mediant.count)))
            above = mediant;
        else
            below = mediant;
    }
    return breaks_share(above.edge, above.count);
}

double breaks_locate(const Breaks *breaks, double x)
{
    const size_t count = breaks->count;
    if (!count)
        return locate_among_fractions(breaks, x);
    const double share = (x - breaks->range.low) / (breaks->range.high - breaks->range.low);
    size_t edge = (size_t)(share * (double)count);
    edge += edge < count;
    while (edge > 1 && x <= breaks_edge(breaks, breaks_share(edge - 1, count)))
        edge--;
    while (edge < count && x > breaks_edge(breaks, breaks_share(edge, count)))
        edge++;
    return breaks_share(edge, count);
}
