/* A panel's layers in a gnuplot script: their data, colours and styles. */
#include "io/number.h"
#include "report/plot/script.h"

enum { MOST_LEGEND_ENTRIES = 16, FEW_SERIES = 7 };

/* Okabe and Ito's colours, which colour-blind readers can tell apart, and then darker ones for many series.
 */
static const unsigned palette[] = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x8C8400,
                                   0x332288, 0x882255, 0x444444, 0x66C200, 0xAA22CC, 0x7A4A12, 0xEE2244};

static size_t palette_size(Ink ink) { return ink.count > FEW_SERIES ? COUNT_OF(palette) : FEW_SERIES; }

static unsigned blend(unsigned from, unsigned to, double share)
{
    unsigned colour = 0;
    for (unsigned shift = 0; shift < 24; shift += 8)
        colour |= (unsigned)lround((1 - share) * (from >> shift & 255) + share * (to >> shift & 255))
                  << shift;
    return colour;
}

/* Past the palette, dashes and marks tell series apart. */
static unsigned colour_of(const Layer *layer)
{
    const Ink ink = layer->ink;
    if (layer->stroke == STROKE_FAINT)
        return ink.count ? blend(palette[ink.index % palette_size(ink)], 0xFFFFFF, 0.4) : 0xA8A8A8;
    if (!ink.count)
        return layer->kind == LAYER_LINE ? 0x000000 : 0x707070;
    return palette[ink.index % palette_size(ink)];
}

static bool is_drawn(const Script *script, const Layer *layer)
{
    return (layer->count || layer->always_listed) &&
           !(script_is_text(script) && layer->kind == LAYER_REGIONS);
}

/* The regions' palette ends with white, for where there is no class. */
static double palette_place(Ink ink, double class)
{
    const double size = (double)palette_size(ink);
    return isnan(class) ? size : fmod(class, size);
}

/*
 * A logarithmic axis has no place for 0. A band or an interval that reaches it runs off the panel instead,
 * and any other item is left out, by a blank line.
 */
static double placed(const Panel *panel, const Layer *layer, const double *item, size_t j)
{
    if (layer->kind == LAYER_REGIONS)
        return palette_place(layer->ink, item[j]);
    const bool is_end = (layer->kind == LAYER_BAND && j > 0) || (layer->kind == LAYER_INTERVALS && j > 1);
    const Axis *axis = j == 0 || (is_end && layer->kind == LAYER_INTERVALS) ? &panel->x : &panel->y;
    if (!axis->log || item[j] > 0 || (j > 1 && !is_end))
        return item[j];
    return is_end ? axis->range.low / 2 : NAN;
}

static void write_data(const Panel *panel, size_t index, Buffer *out)
{
    const Layer *layer = panel->layers[index];
    const size_t size = layer->kind == LAYER_REGIONS ? REGION_COLUMNS : layer_item_size(layer->kind);
    buffer_printf(out, "$layer%zu << END\n", index);
    for (size_t first = 0; first < layer->count; first += size) {
        const size_t start = out->length;
        bool finite = true;
        for (size_t j = 0; finite && j < size; j++) {
            const double value = placed(panel, layer, layer->values + first, j);
            finite = isfinite(value);
            out->length = (size_t)(number_format(buffer_room(out, NUMBER_ROOM), value, 15) - out->bytes);
            buffer_add_byte(out, ' ');
        }
        out->length = finite ? out->length - 1 : start;
        buffer_add_byte(out, '\n');
    }
    buffer_printf(out, "END\n");
}

void script_data(const Script *script, const Panel *panel)
{
    for (size_t i = 0; i < panel->count; i++)
        if (is_drawn(script, panel->layers[i]))
            write_data(panel, i, script->out);
}

static void write_text_style(const Layer *layer, Buffer *out)
{
    static const char marks[] = "ox+sv^=cnuz";
    const size_t index = layer->ink.index;
    if (layer->kind == LAYER_CELLS)
        buffer_printf(out, "using 1:2:(sprintf(\"%%.10g\", $3)) with labels");
    else if (layer->kind == LAYER_POINTS)
        buffer_printf(out, "with points pointtype \"%c\"", marks[index % (sizeof marks - 1)]);
    else if (layer->kind == LAYER_BAND)
        buffer_printf(
            out, "using 1:2 with points pointtype \".\" notitle, \"\" using 1:3 with points pointtype \".\"");
    else if (layer->kind == LAYER_LINE)
        buffer_printf(out, "with lines linetype %zu", layer->ink.count ? index % 6 + 2 : 1);
    else if (layer->kind == LAYER_INTERVALS)
        buffer_printf(out, "using 1:2:3:4 with xerrorbars linetype %zu", index + 1);
    else
        buffer_printf(out, "using 1:2:3 with boxes linetype %zu", layer->kind == LAYER_BARS ? index + 1 : 0);
}

static void write_style(const Panel *panel, const Layer *layer, Buffer *out)
{
    static const int marks[] = {7, 9, 5, 13, 11, 15, 6, 8, 4, 12, 1};
    const Extent x = panel->x.range, y = panel->y.range;
    const size_t index = layer->ink.index;
    switch (layer->kind) {
    case LAYER_REGIONS:
        if (panel_has_log_axis(panel)) { /* an image needs even axes, so it has a pair of its own */
            buffer_printf(out, "matrix axes x2y2 with image");
            return;
        }
        buffer_printf(out,
                      "matrix using (%.17e + ($1 + 0.5) * %.17e):(%.17e + ($2 + 0.5) * %.17e):3 with image",
                      x.low, (x.high - x.low) / REGION_COLUMNS, y.low, (y.high - y.low) / REGION_ROWS);
        return;
    case LAYER_CELLS:
        buffer_printf(
            out,
            "using 1:2:(0.5):(0.5):(shade($4)) with boxxyerror fillstyle solid noborder linecolor rgb "
            "variable notitle, \"\" using 1:2:(%s ? sprintf(\"%%.10g\", $3) : \"\") with labels",
            panel->x.ticks.count <= MOST_NUMBERED_CLASSES ? "1" : "0");
        return;
    case LAYER_BAND:
        buffer_printf(out, "using 1:2:3 with filledcurves fillstyle transparent solid 0.2 noborder");
        break;
    case LAYER_HISTOGRAM:
        buffer_printf(out, "using 1:2:3 with boxes fillstyle transparent solid 0.25 noborder");
        break;
    case LAYER_BARS:
        buffer_printf(out, "using 1:2:3 with boxes fillstyle solid 1 noborder");
        break;
    case LAYER_POINTS:
        buffer_printf(out, "with points pointtype %d pointsize %s", marks[index % COUNT_OF(marks)],
                      layer->stroke == STROKE_FAINT ? "0.3" : "0.7");
        break;
    case LAYER_INTERVALS:
        buffer_printf(out, "using 1:2:3:4 with xerrorbars pointtype 7 pointsize 0.7 linewidth 1.5");
        break;
    default:
        buffer_printf(out, "with lines linewidth %s dashtype %zu",
                      layer->stroke != STROKE_PLAIN || layer->ink.count > FEW_SERIES ? "1.2" : "1.8",
                      index / palette_size(layer->ink) % 5 + 1);
    }
    buffer_printf(out, " linecolor rgb \"#%06X\"", colour_of(layer));
}

/* A long legend keeps every so many of its entries, and says so. */
void script_plot(const Script *script, const Panel *panel)
{
    size_t titles = 0, seen = 0;
    for (size_t i = 0; i < panel->count; i++)
        titles += is_drawn(script, panel->layers[i]) && *panel->layers[i]->title;
    const size_t step = larger(1, (titles + MOST_LEGEND_ENTRIES - 1) / MOST_LEGEND_ENTRIES);
    if (step > 1)
        buffer_printf(script->out, "set key title \"the legend names 1 in %zu\"\n", step);
    buffer_printf(script->out, "plot NaN notitle");
    for (LayerKind kind = 0; kind < LAYER_KINDS; kind++) {
        for (size_t i = 0; i < panel->count; i++) {
            const Layer *layer = panel->layers[i];
            if (layer->kind != kind || !is_drawn(script, layer))
                continue;
            buffer_printf(script->out, layer->count ? ", \\\n    $layer%zu " : ", \\\n    keyentry ", i);
            if (script_is_text(script))
                write_text_style(layer, script->out);
            else
                write_style(panel, layer, script->out);
            if (*layer->title)
                seen++;
            const bool titled = *layer->title && (titles - seen) % step == 0;
            buffer_printf(script->out, titled ? " title " : " notitle");
            if (titled) {
                script_string(script, layer->title, false);
                buffer_printf(script->out, " noenhanced");
            }
        }
    }
    buffer_printf(script->out, step > 1 ? "\nset key title \"\"\n" : "\n");
}

/* That of the regions, which is the same in every panel. */
static size_t colours_of_regions(const Figure *figure)
{
    const Panel *panel = figure->panels;
    for (size_t i = 0; i < panel->count; i++)
        if (panel->layers[i]->kind == LAYER_REGIONS)
            return palette_size(panel->layers[i]->ink);
    return FEW_SERIES;
}

void script_palette(const Script *script, const Figure *figure)
{
    const size_t colours = colours_of_regions(figure);
    buffer_printf(script->out,
                  "shade(s) = int(255 - 169 * s) * 65536 + int(255 - 75 * s) * 256 + int(255 - 22 * s)\n"
                  "unset colorbox\nset cbrange [0:%zu]\nset palette defined (",
                  colours);
    for (size_t i = 0; i < colours; i++)
        buffer_printf(script->out, "%zu \"#%06X\", ", i, blend(palette[i], 0xFFFFFF, 0.86));
    buffer_printf(script->out, "%zu \"white\")\n", colours);
}
