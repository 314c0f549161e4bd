/*
 * An axis that holds all of a heavy-tailed sample makes one spike of it. So a body is marked out by fences,
 * some interquartile ranges beyond the quartiles. If the whole is much longer than the body, the axis shows
 * only the body or, where positive data is a spike even so, it turns logarithmic.
 */
#include "report/plot/window.h"

#include "family/nonparametric/knn.h"

/* The fences, in interquartile ranges. They hold 94% of a Cauchy distribution, and 99.9% of an exponential.
 */
#define FENCE 5
/* The whole is shown if it is at most so many bodies long. */
#define TOLERATED 2
/* Of the upper quartile to the lower. A lognormal distribution reaches it at σ = 1.5. */
#define SKEWED_RATIO 7.5

static double length_of(Extent extent) { return extent.high - extent.low; }

/* Where half of the values are equal the quartiles say nothing of the rest, so then all is body. */
static Extent fenced(Extent quartiles, Extent whole, bool discrete)
{
    const double reach = FENCE * fmax(length_of(quartiles), discrete ? 2 : 0);
    if (!(reach > 0))
        return whole;
    return (Extent){fmax(quartiles.low - reach, whole.low), fmin(quartiles.high + reach, whole.high)};
}

static void take_both_ends(Extent *extent, Extent other)
{
    extent_take(extent, other.low);
    extent_take(extent, other.high);
}

/* A part whose quartiles lie over `widest` apart has been stretched by the tails, and adds only its median.
 */
static void take_parts(Window *window, const Marginal *marginal, double widest, bool discrete)
{
    for (size_t k = 0; k < marginal_part_count(marginal); k++) {
        const Distribution part = marginal_part(marginal, k).distribution;
        const Extent quartiles = {distribution_quantile(&part, 0.25, TAIL_LOWER),
                                  distribution_quantile(&part, 0.75, TAIL_LOWER)};
        if (length_of(quartiles) > widest)
            extent_take(&window->body, distribution_quantile(&part, 0.5, TAIL_LOWER));
        else
            take_both_ends(&window->body, fenced(quartiles, marginal->extent, discrete));
    }
}

void window_take(Window *window, Axis *axis, const Marginal *marginal, double *values, size_t count)
{
    double widest = INFINITY;
    take_both_ends(&window->of_models, marginal->extent);
    for (size_t i = 0; i < count; i++)
        axis_take(axis, values[i]);
    if (count) {
        sort_numbers(values, count);
        const Extent whole = {values[0], values[count - 1]};
        const Extent quartiles = {sorted_quantile(values, count, 0.25), sorted_quantile(values, count, 0.75)};
        const Extent body = fenced(quartiles, whole, axis->whole);
        take_both_ends(&window->of_data, whole);
        take_both_ends(&window->body, body);
        window->skewed |= quartiles.high > SKEWED_RATIO * quartiles.low;
        if (length_of(whole) > TOLERATED * length_of(body))
            widest = length_of(body) / FENCE;
    }
    if (!knn_is_curve(&marginal->distribution))
        take_parts(window, marginal, widest, axis->whole);
}

/* A logarithmic axis cannot reach a model's 0, so it starts with the data if there is any. */
static void take_models(const Window *window, Axis *axis)
{
    if (extent_is_empty(window->of_data))
        axis_take_extent(axis, window->of_models);
    axis_take(axis, window->of_models.low);
    axis_take(axis, window->of_models.high);
}

bool window_frame(const Window *window, Axis *axis)
{
    take_models(window, axis);
    bool cropped = !axis->fixed && !axis->log && length_of(window->body) > 0 &&
                   length_of(axis->range) > TOLERATED * length_of(window->body);
    if (cropped && window->skewed && window->of_data.low > 0 && !axis->whole) {
        cropped = false;
        axis->log = true;
        axis->range = window->of_data;
        take_models(window, axis);
    }
    if (cropped)
        axis->range = axis->whole ? (Extent){floor(window->body.low), ceil(window->body.high)} : window->body;
    if (axis->whole && !axis->fixed)
        axis->range = (Extent){fmax(axis->range.low, axis->log) - 0.5, axis->range.high + 0.5};
    axis_pad(axis, 0);
    return cropped;
}
