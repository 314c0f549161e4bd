#include "report/plot/options.h"

#include "family/use_options.h"

/* clang-format off */
static const Option plot_rows[] = {
    {"kind", 0, "model|residuals|qq|path|curves|joint|roc|by-group", &option_choice, "what to draw (model)",
     OPTION_AT(plot, kind)},
    {"terminal", 'T', "svg|png|pdf|text|gnuplot", &option_choice, "the format of the picture",
     OPTION_AT(plot, terminal)},
    {"no-data", 0, NULL, &option_flag, "draw the model alone",
     OPTION_AT(plot, no_data)},
    {"title", 0, "TEXT", &option_text, "write this above the picture",
     OPTION_AT(plot, title)},
    {"xlabel", 0, "TEXT", &option_text, "name the horizontal axis",
     OPTION_AT(plot, xlabel)},
    {"ylabel", 0, "TEXT", &option_text, "name the vertical axis",
     OPTION_AT(plot, ylabel)},
    {"xrange", 0, "LO,HI", &option_range, "what the horizontal axis spans",
     OPTION_AT(plot, xrange)},
    {"yrange", 0, "LO,HI", &option_range, "what the vertical axis spans",
     OPTION_AT(plot, yrange)},
    {"log", 0, "x|y|xy", &option_choice, "the axes that are logarithmic",
     OPTION_AT(plot, log)},
    {"size", 0, "W,H", &option_numbers, "in pixels; points for pdf, characters for text",
     OPTION_AT(plot, size)},
};
/* clang-format on */

const OptionGroup plot_option_group = {OPTION_TABLE(plot, plot_rows), SECTION_MODE};

static bool choose_axis(Axis *axis, char name, const Numbers *range, bool log, Error *error)
{
    *axis = (Axis){"", NO_EXTENT, .log = log, .fixed = range->count > 0};
    for (size_t i = 0; i < range->count; i++)
        extent_take(&axis->range, range->values[i]);
    if (!axis->fixed)
        return true;
    const Extent drawable = extent_padded(axis->range, 0);
    if (drawable.low != range->values[0] || drawable.high != range->values[1])
        return fail_usage(error, "--%crange is too wide or too narrow to draw; choose other ends", name);
    if (log && axis->range.low <= 0)
        return fail_usage(error, "--%crange must lie above 0 on a logarithmic axis", name);
    return true;
}

bool plot_options_begin(const Options *options, Figure *figure, Error *error)
{
    const PlotOptions *asked = plot_options(options);
    const bool log = options_given(options, OPTION(plot, log));
    figure->title = asked->title;
    return choose_axis(&figure->x, 'x', &asked->xrange, log && asked->log != LOG_Y, error) &&
           choose_axis(&figure->y, 'y', &asked->yrange, log && asked->log != LOG_X, error);
}

static bool finish_axis(const Panel *panel, Axis *axis, char name, const char *label, Error *error)
{
    if (label)
        axis->label = label;
    const char *obstacle = axis->ticks.count ? "an axis of names" : NULL;
    if (panel->bare)
        obstacle = "a simplex, which has no axes";
    if (obstacle && axis->fixed)
        return fail_usage(error, "--%crange does not apply to %s", name, obstacle);
    if (obstacle && axis->log)
        return fail_usage(error, "--log %c does not apply to %s", name, obstacle);
    if (axis->barren)
        return fail(error, "nothing lies above 0 for --log %c to show; leave it out", name);
    return true;
}

/* The points that a logarithmic axis has no place for. */
static size_t count_unplaced(const Panel *panel)
{
    size_t count = 0;
    for (size_t i = 0; i < panel->count; i++) {
        const Layer *layer = panel->layers[i];
        if (layer->kind != LAYER_POINTS && layer->kind != LAYER_INTERVALS)
            continue;
        FOR_ITEMS (item, layer)
            count += (panel->x.log && item[0] <= 0) || (panel->y.log && item[1] <= 0);
    }
    return count;
}

bool plot_options_finish(const Options *options, Figure *figure, const Reporter *reporter, Error *error)
{
    const PlotOptions *asked = plot_options(options);
    size_t unplaced = 0, bands = 0;
    FOR_PANELS (panel, figure) {
        if (!finish_axis(panel, &panel->x, 'x', asked->xlabel, error) ||
            !finish_axis(panel, &panel->y, 'y', asked->ylabel, error))
            return false;
        unplaced += count_unplaced(panel);
        bands += panel_count_layers(panel, LAYER_BAND);
    }
    if (!bands && prediction_options(options)->interval.given)
        report_warning(reporter, "--interval has no effect with a picture that has no band");
    if (unplaced)
        report_warning(reporter, "points at or below 0, which a logarithmic axis leaves out: %zu", unplaced);
    return true;
}
