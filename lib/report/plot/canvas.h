/* How a figure is rendered: its format and size, and the room that those leave each panel. */
#pragma once

#include "report/plot/options.h"

typedef struct {
    Terminal terminal;
    size_t width, height; /* in pixels, points or characters; 0 until it is chosen */
    size_t columns;       /* the width of text that has no other */
    size_t across, down;  /* panels */
} Canvas;

/* Takes the format from -T, from the extension of -o, or from where the output goes; and any --size. */
bool canvas_choose(Canvas *canvas, const Options *options, int descriptor, Error *error);
/* Arranges the panels. Without --size, the picture grows until the names on its axes fit. */
void canvas_fit(Canvas *canvas, const Figure *figure, const Reporter *reporter);

/* The characters that fit along a panel. */
size_t canvas_room(const Canvas *canvas);
/* The axis, 'x' or 'y', has room for one name in so many. */
size_t canvas_name_step(const Canvas *canvas, char name, const Axis *axis);

/* The gnuplot script that draws the figure. */
void figure_script(const Figure *figure, const Canvas *canvas, Buffer *out);
/* Runs gnuplot on a script, and appends what it writes. */
bool gnuplot_run(Text script, Buffer *picture, Error *error);
