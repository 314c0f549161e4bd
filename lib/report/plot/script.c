/*
 * A figure as a gnuplot script. gnuplot runs backquotes and expands @macros before it parses a line, so
 * users' text reaches it only inside strings, with every such character as an octal escape.
 */
#include <ctype.h>

#include "base/labels.h"
#include "io/number.h"
#include "report/plot/figure.h"

enum { MOST_LEGEND_ENTRIES = 16, MOST_TICKS = 40, MOST_TEXT_BYTES = 160, PALETTE_SIZE = 7 };

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const unsigned palette[PALETTE_SIZE] = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7,
                                               0xE69F00, 0x56B4E9, 0x8C8400};

typedef struct {
    Terminal terminal;
    Buffer *out;
} Script;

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
    if (!ink.count)
        return layer->kind == LAYER_LINE ? 0x000000 : 0x707070;
    return palette[ink.index % PALETTE_SIZE];
}

/* What XML cannot hold as gnuplot writes it: it passes "&#x" through, and never escapes ">". */
static const char *svg_spelling(const char *start, const char *at)
{
    if (strncmp(at, "&#x", 3) == 0)
        return "&#x26;";
    return *at == '>' && at > start && at[-1] == ']' ? "&#x3e;" : NULL;
}

static bool is_noncharacter(const char *at)
{
    return strncmp(at, "\xEF\xBF\xBE", 3) == 0 || strncmp(at, "\xEF\xBF\xBF", 3) == 0;
}

/* A tick's label is also a format, in which % must be doubled. */
static void write_string(const Script *script, const char *text, bool is_format)
{
    SCOPED(buffer_free) Buffer shown = {0};
    size_t length = strnlen(text, MOST_TEXT_BYTES);
    while (length && text[length] && (text[length] & 0xC0) == 0x80)
        length--;
    label_display((Text){text, length}, &shown);
    buffer_printf(&shown, "%s", text[length] ? "..." : "");
    buffer_add_byte(script->out, '"');
    bool escaped = false; /* gnuplot may take a fourth digit into an escape */
    for (const char *start = buffer_string(&shown), *at = start; *at; at++) {
        const char *spelling = script->terminal == TERMINAL_SVG ? svg_spelling(start, at) : NULL;
        const bool follows_escape = escaped;
        escaped = false;
        if (spelling) {
            buffer_printf(script->out, "%s", spelling);
        } else if (is_noncharacter(at)) {
            buffer_printf(script->out, "\xEF\xBF\xBD");
            at += 2;
        } else if (strchr("\"'`\\@$#;{}!", *at) || (follows_escape && isdigit((unsigned char)*at))) {
            buffer_printf(script->out, "\\%03o", (unsigned)*at);
            escaped = true;
        } else {
            buffer_printf(script->out, "%c%s", *at, is_format && *at == '%' ? "%" : "");
        }
    }
    buffer_add_byte(script->out, '"');
}

static void write_setting(const Script *script, const char *before, const char *text, const char *after)
{
    buffer_printf(script->out, "%s ", before);
    write_string(script, text, false);
    buffer_printf(script->out, "%s\n", after);
}

static bool is_drawn(const Script *script, const Layer *layer)
{
    return (layer->count || layer->always_listed) &&
           !(script->terminal == TERMINAL_TEXT && layer->kind == LAYER_REGIONS);
}

/* The regions' palette ends with white, for where there is no class. */
static double palette_place(double class) { return isnan(class) ? PALETTE_SIZE : fmod(class, PALETTE_SIZE); }

static void write_data(const Layer *layer, size_t index, Buffer *out)
{
    const bool grid = layer->kind == LAYER_REGIONS;
    const size_t size = grid ? REGION_COLUMNS : layer_item_size(layer->kind);
    buffer_printf(out, "$layer%zu << END\n", index);
    for (size_t first = 0; first < layer->count; first += size) {
        const double *item = layer->values + first;
        bool finite = true;
        for (size_t j = 0; !grid && j < size; j++)
            finite = finite && isfinite(item[j]);
        for (size_t j = 0; finite && j < size; j++) {
            const double value = grid ? palette_place(item[j]) : item[j];
            out->length = (size_t)(number_format(buffer_room(out, NUMBER_ROOM), value, 15) - out->bytes);
            buffer_add_byte(out, ' ');
        }
        if (finite) /* the last space */
            out->length--;
        buffer_add_byte(out, '\n');
    }
    buffer_printf(out, "END\n");
}

static void write_ticks(const Script *script, char name, const Axis *axis, size_t room)
{
    const size_t count = axis->ticks.count, step = (count + MOST_TICKS - 1) / MOST_TICKS;
    size_t longest = 0;
    buffer_printf(script->out, "set %ctics (", name);
    for (size_t i = 0; i < count; i += step) {
        longest = larger(longest, names_text(&axis->ticks, i).length);
        write_string(script, names_at(&axis->ticks, i), true);
        buffer_printf(script->out, " %zu%s", i, i + step < count ? ", " : ")");
    }
    const bool slanted =
        name == 'x' && script->terminal != TERMINAL_TEXT && (longest + 1) * count / step > room;
    buffer_printf(script->out, " %s\n", slanted ? "rotate by 45 right" : "norotate autojustify");
}

/* The least of 1, 2 and 5 times a power of ten that is at least as long as wanted. */
static double round_step(double wanted)
{
    const double unit = pow(10, floor(log10(wanted))), ratio = wanted / unit;
    if (ratio > 5)
        return 10 * unit;
    if (ratio > 2)
        return 5 * unit;
    return ratio > 1 ? 2 * unit : unit;
}

/* `room` is the number of characters that fit along the panel. */
static void write_axis(const Script *script, char name, const Axis *axis, size_t room)
{
    const Extent range = extent_padded(axis->range, 0);
    const double length = range.high - range.low, size = fmax(fabs(range.low), fabs(range.high));
    buffer_printf(script->out, "set %crange [%.17e:%.17e]\n", name, axis->reversed ? range.high : range.low,
                  axis->reversed ? range.low : range.high);
    if (name == 'y' && script->terminal == TERMINAL_TEXT) /* which cannot write upwards */
        write_setting(script, "set label 1", axis->label, " at graph 0, graph 1 offset 0, 1");
    else
        write_setting(script, name == 'x' ? "set xlabel" : "set ylabel", axis->label, " noenhanced");
    if (axis->ticks.count) {
        write_ticks(script, name, axis, room);
        return;
    }
    /* There are as many ticks as the labels leave room for, with digits enough to tell them apart. */
    const double digits = fmax(6, ceil(log10(size / length)) + 2);
    const double wanted = length / (name == 'x' ? fmin(9, fmax(2, (double)room / (digits + 3))) : 8);
    const double step = round_step(wanted);
    buffer_printf(script->out, "set %ctics %.1e norotate autojustify format \"%%.%.0fg\"\n", name,
                  axis->whole ? fmax(step, 1) : step, digits);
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
        buffer_printf(out, "with points pointtype %d pointsize 0.7", marks[index % COUNT_OF(marks)]);
        break;
    case LAYER_INTERVALS:
        buffer_printf(out, "using 1:2:3:4 with xerrorbars pointtype 7 pointsize 0.7 linewidth 1.5");
        break;
    default:
        buffer_printf(out, "with lines linewidth %s dashtype %zu",
                      layer->ink.count > PALETTE_SIZE ? "1.2" : "1.8", index / PALETTE_SIZE % 5 + 1);
    }
    buffer_printf(out, " linecolor rgb \"#%06X\"", colour_of(layer));
}

/* A long legend keeps every so many of its entries. */
static void write_plot(const Script *script, const Panel *panel)
{
    size_t titles = 0, seen = 0;
    for (size_t i = 0; i < panel->count; i++)
        titles += is_drawn(script, panel->layers[i]) && *panel->layers[i]->title;
    const size_t step = larger(1, (titles + MOST_LEGEND_ENTRIES - 1) / MOST_LEGEND_ENTRIES);
    buffer_printf(script->out, "plot NaN notitle");
    for (LayerKind kind = 0; kind < LAYER_KINDS; kind++) {
        for (size_t i = 0; i < panel->count; i++) {
            const Layer *layer = panel->layers[i];
            if (layer->kind != kind || !is_drawn(script, layer))
                continue;
            buffer_printf(script->out, layer->count ? ", \\\n    $layer%zu " : ", \\\n    keyentry ", i);
            if (script->terminal == TERMINAL_TEXT)
                write_text_style(layer, script->out);
            else
                write_style(panel, layer, script->out);
            if (*layer->title)
                seen++;
            const bool titled = *layer->title && (titles - seen) % step == 0;
            buffer_printf(script->out, titled ? " title " : " notitle");
            if (titled) {
                write_string(script, layer->title, false);
                buffer_printf(script->out, " noenhanced");
            }
        }
    }
    buffer_add_byte(script->out, '\n');
}

static void write_panel(const Script *script, const Panel *panel, size_t room)
{
    for (size_t i = 0; i < panel->count; i++)
        if (is_drawn(script, panel->layers[i]))
            write_data(panel->layers[i], i, script->out);
    write_setting(script, "set title", panel->title,
                  script->terminal == TERMINAL_TEXT ? " offset 0, 1" : " noenhanced");
    write_axis(script, 'x', &panel->x, room);
    write_axis(script, 'y', &panel->y, room);
    write_plot(script, panel);
}

static void write_terminal(const Script *script, size_t across, size_t down, size_t columns)
{
    const size_t width = across == 1 ? 720 : 480 * across, height = across * down == 1 ? 540 : 400 * down;
    buffer_printf(script->out, "set encoding utf8\n");
    if (script->terminal == TERMINAL_TEXT) {
        buffer_printf(script->out,
                      "set terminal dumb nofeed noenhanced size %zu,%zu\nset tics nomirror scale 0\n"
                      "set tmargin 4\nset key below Left reverse samplen 1\n",
                      columns, 28 * down);
        return;
    }
    /* A script keeps the terminal that its user has chosen. */
    buffer_printf(script->out,
                  "%sset terminal %s noenhanced size %zu,%zu font \"sans,%d\" background \"white\"\n",
                  script->terminal == TERMINAL_GNUPLOT ? "if (GPVAL_TERM eq \"unknown\") " : "",
                  script->terminal == TERMINAL_PNG ? "pngcairo" : "svg", width, height,
                  script->terminal == TERMINAL_PNG ? 11 : 14);
    buffer_printf(script->out,
                  "set tics out nomirror scale 0.5 noenhanced\nset border front linecolor rgb \"#505050\"\n"
                  "set key below Left reverse samplen 1.5 width 1 height 1\n"
                  "shade(s) = int(255 - 169 * s) * 65536 + int(255 - 75 * s) * 256 + int(255 - 22 * s)\n"
                  "unset colorbox\nset cbrange [0:%d]\nset palette defined (",
                  PALETTE_SIZE);
    for (size_t i = 0; i < PALETTE_SIZE; i++)
        buffer_printf(script->out, "%zu \"#%06X\", ", i, blend(palette[i], 0xFFFFFF, 0.86));
    buffer_printf(script->out, "%d \"white\")\n", PALETTE_SIZE);
}

static size_t panels_across(Terminal terminal, size_t count)
{
    if (terminal == TERMINAL_TEXT || count < 2)
        return 1;
    return count == 2 || count == 4 ? 2 : 3;
}

void figure_script(const Figure *figure, Terminal terminal, size_t columns, Buffer *out)
{
    const Script script = {terminal, out};
    const size_t count = figure->keys.count;
    const size_t across = panels_across(terminal, count);
    const size_t down = (count + across - 1) / across;
    const bool several = count > 1 || figure->note;
    write_terminal(&script, across, down, columns);
    if (several) {
        buffer_printf(out, "set multiplot layout %zu,%zu", down, across);
        if (figure->note)
            write_setting(&script, " title", figure->note, " noenhanced");
        buffer_add_byte(out, '\n');
    }
    const size_t drawn_room = across == 1 ? 70 : 44;
    const size_t room = terminal == TERMINAL_TEXT ? columns - 12 : drawn_room;
    for (size_t i = 0; i < count; i++)
        write_panel(&script, &figure->panels[i], room);
    if (several)
        buffer_printf(out, "unset multiplot\n");
}
