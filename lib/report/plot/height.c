/* The range of a panel's y axis, from what has been drawn in it. */
#include "report/plot/figure.h"

/* The share of the axis that is added at each end. */
#define MARGIN 0.06
/* A curve may take this share of the data's range beyond each end of it. */
#define LEEWAY 0.5
/* A curve may rise to so many times the tallest bar. */
#define HEADROOM 3
/* The tails of a density fall without end, so a logarithmic axis stops at this share of the peak. */
#define FAINTEST 1e-8

/* A band has two heights, and any other item one. */
static size_t last_height(const Layer *layer) { return layer->kind == LAYER_BAND ? 2 : 1; }

static void take_layer(const Panel *panel, const Layer *layer, Axis *y)
{
    if (layer->kind == LAYER_REGIONS)
        return;
    FOR_ITEMS (item, layer) {
        if (panel->x.fixed && !axis_shows(&panel->x, item[0]))
            continue;
        axis_take(y, item[1]);
        axis_take(y, item[last_height(layer)]);
    }
}

static void take_layers(Panel *panel)
{
    for (size_t i = 0; i < panel->count; i++)
        take_layer(panel, panel->layers[i], &panel->y);
}

/* Of the histogram, above 0. */
static Extent heights_of_bars(const Panel *panel)
{
    Axis bars = {.range = NO_EXTENT, .log = true};
    for (size_t i = 0; i < panel->count; i++)
        if (panel->layers[i]->kind == LAYER_HISTOGRAM)
            take_layer(panel, panel->layers[i], &bars);
    return bars.range;
}

void panel_keep_bars_tall(Panel *panel)
{
    const Extent bars = heights_of_bars(panel);
    if (!panel->y.fixed && !extent_is_empty(bars))
        panel->y.range.high = fmin(panel->y.range.high, HEADROOM * bars.high);
}

/* Bars of data show however far the model lies below them. */
static void raise_floor(Panel *panel)
{
    const Extent bars = heights_of_bars(panel);
    Extent *range = &panel->y.range;
    const double floor = extent_is_empty(bars) ? FAINTEST * range->high : bars.low / 100;
    range->low = fmax(range->low, floor);
}

void panel_fit_height(Panel *panel, bool from_zero)
{
    Axis *y = &panel->y;
    if (y->fixed)
        return;
    take_layers(panel);
    if (from_zero && y->log)
        raise_floor(panel);
    if (from_zero)
        axis_take(y, 0);
    axis_pad(y, MARGIN);
    if (from_zero && !y->log)
        y->range.low = 0;
}

/* Takes the central `share` of one of a layer's heights: with 0, its median. */
static void take_middle(const Layer *layer, size_t height, double share, Axis *y)
{
    OWNED double *values = NEW(double, layer->count);
    size_t count = 0;
    FOR_ITEMS (item, layer)
        if (axis_admits(y, item[height]))
            values[count++] = item[height];
    sort_numbers(values, count);
    for (int side = -1; count && side <= 1; side += 2)
        axis_take(y, sorted_quantile(values, count, 0.5 + side * share / 2));
}

/*
 * The core is the points and the median of each curve, so that no curve is wholly lost. A lone curve has more
 * say: its band counts too and, over a range that the user chose, half of its own length.
 */
static Axis find_core(const Panel *panel)
{
    const bool lone = panel_count_layers(panel, LAYER_LINE) == 1;
    Axis core = {.range = NO_EXTENT, .log = panel->y.log};
    for (size_t i = 0; i < panel->count; i++) {
        const Layer *layer = panel->layers[i];
        if (layer->kind == LAYER_POINTS)
            take_layer(panel, layer, &core);
        else if (layer->kind == LAYER_LINE)
            take_middle(layer, 1, lone && panel->x.fixed ? 0.5 : 0, &core);
        for (size_t height = 1; lone && layer->kind == LAYER_BAND && height <= 2; height++)
            take_middle(layer, height, 0, &core);
    }
    return core;
}

void panel_fit_height_to_points(Panel *panel)
{
    Axis *y = &panel->y;
    take_layers(panel);
    Axis core = find_core(panel);
    if (!y->fixed && panel_count_layers(panel, LAYER_POINTS) && core.range.low < core.range.high) {
        axis_pad(&core, LEEWAY);
        y->range = (Extent){fmax(y->range.low, core.range.low), fmin(y->range.high, core.range.high)};
    }
    axis_pad(y, MARGIN);
}
