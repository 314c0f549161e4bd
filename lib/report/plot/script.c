/* A figure as a gnuplot script: its terminal, its titles and its panels. */
#include "report/plot/script.h"

enum { POINTS_PER_INCH = 72 };

static void write_captions(const Script *script, const Panel *panel)
{
    for (const Caption *caption = panel->captions; caption < panel->captions + panel->caption_count;
         caption++) {
        buffer_printf(script->out, "set label ");
        script_string(script, caption->text, false);
        buffer_printf(script->out, " at %.17e, %.17e center front noenhanced\n", caption->x, caption->y);
    }
}

/* Writes those that are not NULL or empty as one string of several lines. Returns how many there are. */
static size_t write_lines(const Script *script, const char *const *lines, size_t count)
{
    size_t written = 0;
    for (size_t i = 0; i < count; i++) {
        if (!lines[i] || !*lines[i])
            continue;
        buffer_printf(script->out, written++ ? " . \"\\n\" . " : "");
        script_string(script, lines[i], false);
    }
    buffer_printf(script->out, written ? "" : "\"\"");
    return written;
}

static void write_title(const Script *script, const Panel *panel)
{
    const char *const lines[1 + MOST_REMARKS] = {panel->title, panel->remarks[0], panel->remarks[1]};
    buffer_printf(script->out, "set title ");
    const size_t count = write_lines(script, lines, COUNT_OF(lines));
    buffer_printf(script->out, script_is_text(script) ? " offset 0, 1\n" : " noenhanced\n");
    if (script_is_text(script) && count > 1)
        buffer_printf(script->out, "set tmargin %zu\n", 3 + count);
}

/* Unless it is told to, gnuplot leaves out a stroke that crosses the panel with both its ends outside. */
static bool has_cut_lines(const Panel *panel)
{
    for (size_t i = 0; i < panel->count; i++) {
        if (panel->layers[i]->kind != LAYER_LINE)
            continue;
        FOR_ITEMS (item, panel->layers[i])
            if (isfinite(item[1]) && !axis_shows(&panel->y, item[1]))
                return true;
    }
    return panel->x.fixed;
}

static void write_panel(const Script *script, const Panel *panel)
{
    script_data(script, panel);
    write_title(script, panel);
    script_axis(script, 'x', &panel->x);
    script_axis(script, 'y', &panel->y);
    if (panel_has_log_axis(panel))
        buffer_printf(script->out, "set x2range [-0.5:%d.5]\nset y2range [-0.5:%d.5]\n", REGION_COLUMNS - 1,
                      REGION_ROWS - 1);
    if (has_cut_lines(panel))
        buffer_printf(script->out, "set clip two\n");
    if (panel->bare)
        buffer_printf(script->out, "unset border\nunset tics\n%s",
                      script_is_text(script) ? "" : "set size ratio -1\n");
    if (panel->caption_count)
        write_captions(script, panel);
    script_plot(script, panel);
    if (panel_has_log_axis(panel))
        buffer_printf(script->out, "unset logscale\n");
    if (panel->caption_count)
        buffer_printf(script->out, "unset label\n");
}

/* A script keeps the terminal that its user has chosen. */
static void write_device(const Canvas *canvas, Buffer *out)
{
    if (canvas->terminal == TERMINAL_GNUPLOT)
        buffer_printf(out, "if (GPVAL_TERM eq \"unknown\") ");
    if (canvas->terminal == TERMINAL_PDF)
        buffer_printf(out,
                      "set terminal pdfcairo noenhanced size %.6fin,%.6fin font \"sans,20\" linewidth 1.5",
                      ((double)canvas->width + 0.01) / POINTS_PER_INCH,
                      ((double)canvas->height + 0.01) / POINTS_PER_INCH);
    else if (canvas->terminal == TERMINAL_PNG)
        buffer_printf(out, "set terminal pngcairo noenhanced size %zu,%zu font \"sans,11\"", canvas->width,
                      canvas->height);
    else
        buffer_printf(out, "set terminal svg noenhanced size %zu,%zu font \"sans,14\"", canvas->width,
                      canvas->height);
    buffer_printf(out, " background \"white\"\n");
}

static void write_terminal(const Script *script, const Figure *figure)
{
    buffer_printf(script->out, "set encoding utf8\n");
    if (script_is_text(script)) {
        buffer_printf(script->out,
                      "set terminal dumb nofeed noenhanced size %zu,%zu\nset tics nomirror scale 0\n"
                      "set tmargin 4\nset key below Left reverse samplen 1\n",
                      script->canvas->width, script->canvas->height);
        return;
    }
    write_device(script->canvas, script->out);
    buffer_printf(script->out,
                  "set tics out nomirror scale 0.5 noenhanced\nset border front linecolor rgb \"#505050\"\n"
                  "set key below Left reverse samplen 1.5 width 1 height 1\n");
    script_palette(script, figure);
}

/* The user's title stands above the figure's own note. */
static void write_heading(const Script *script, const Figure *figure)
{
    if (!figure->title && !figure->note)
        return;
    buffer_printf(script->out, " title ");
    write_lines(script, (const char *[]){figure->title, figure->note}, 2);
    buffer_printf(script->out, " noenhanced");
}

void figure_script(const Figure *figure, const Canvas *canvas, Buffer *out)
{
    const Script script = {canvas, out};
    const bool several = figure->keys.count > 1 || figure->title || figure->note;
    write_terminal(&script, figure);
    if (several) {
        buffer_printf(out, "set multiplot layout %zu,%zu", canvas->down, canvas->across);
        write_heading(&script, figure);
        buffer_add_byte(out, '\n');
    }
    for (size_t i = 0; i < figure->keys.count; i++)
        write_panel(&script, &figure->panels[i]);
    if (several)
        buffer_printf(out, "unset multiplot\n");
}
