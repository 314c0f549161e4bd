/* What the writers of a gnuplot script share. */
#pragma once

#include "report/plot/canvas.h"

typedef struct {
    const Canvas *canvas;
    Buffer *out;
} Script;

static inline bool script_is_text(const Script *script) { return script->canvas->terminal == TERMINAL_TEXT; }

/* quoting.c: users' text enters a script through these alone. */

/* A tick's label is also a format, in which % must be doubled. */
void script_string(const Script *script, const char *text, bool is_format);
/* A whole line, with a string in its middle. */
void script_setting(const Script *script, const char *before, const char *text, const char *after);

/* layers.c */

/* The colours of regions and cells. */
void script_palette(const Script *script, const Figure *figure);
/* A panel's blocks of data, and the command that draws them. */
void script_data(const Script *script, const Panel *panel);
void script_plot(const Script *script, const Panel *panel);

/* ticks.c */

/* The range, scale, label and ticks of the axis 'x' or 'y'. */
void script_axis(const Script *script, char name, const Axis *axis);
