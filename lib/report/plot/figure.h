/* A picture as numbers and text, apart from how it is rendered. */
#pragma once

#include <math.h>

#include "base/names.h"

/* Empty until it has taken a value. */
typedef struct {
    double low, high;
} Extent;

#define NO_EXTENT ((Extent){INFINITY, -INFINITY})

void extent_take(Extent *extent, double value); /* ignores what is not finite */
/* With `share` of its length added at each end; never empty or a single point. */
Extent extent_padded(Extent extent, double share);
static inline double extent_at(Extent extent, double share)
{
    return extent.low + share * (extent.high - extent.low);
}

/* In the order of drawing. Each names the numbers of one of its items. */
typedef enum {
    LAYER_REGIONS,   /* a class; the items are a REGION_COLUMNS × REGION_ROWS grid, from the lower left */
    LAYER_CELLS,     /* x, y, a count, its shade from 0 to 1 */
    LAYER_BAND,      /* x, lower, upper */
    LAYER_HISTOGRAM, /* x, height, width */
    LAYER_BARS,      /* the same, solid */
    LAYER_POINTS,    /* x, y */
    LAYER_LINE,      /* x, y; NaN lifts the pen */
    LAYER_INTERVALS, /* x, y, lower x, upper x */
    LAYER_KINDS
} LayerKind;

enum { REGION_COLUMNS = 200, REGION_ROWS = 150, MOST_PANELS = 12, MOST_NUMBERED_CLASSES = 20 };

/* Series `index` of `count`. A count of 0 is black, or grey for data. */
typedef struct {
    size_t index, count;
} Ink;

#define NEUTRAL ((Ink){0, 0})

typedef struct {
    LayerKind kind;
    Ink ink;
    const char *title;  /* in the legend, unless empty */
    bool always_listed; /* there even if it has no items */
    double *values;
    size_t count, capacity; /* of values */
} Layer;

typedef struct {
    const char *label;
    Extent range;
    Names ticks; /* if it is an axis of names, which stand at 0, 1, ... */
    bool whole;  /* ticks belong at whole numbers */
    bool reversed;
} Axis;

typedef struct {
    const char *title;
    Axis x, y;
    Layer **layers;
    size_t count, capacity;
} Panel;

/* An all-zero Figure is empty. */
typedef struct {
    Names keys; /* by panel */
    Panel panels[MOST_PANELS];
    bool overflowed; /* a panel was refused */
    const char *note;
    Arena arena; /* owns the layers and texts */
} Figure;

/* A text that lasts as long as the figure. */
const char *figure_text(Figure *figure, const char *format, ...) PRINTF_LIKE(2, 3);
/* Finds or adds the panel with this key. NULL if the figure is full. */
Panel *figure_panel(Figure *figure, const char *key);
Layer *figure_layer(Figure *figure, Panel *panel, LayerKind kind, Ink ink, const char *title);
void figure_free(Figure *figure);

size_t layer_item_size(LayerKind kind);
void layer_add(Layer *layer, const double *item);
void layer_add_point(Layer *layer, double x, double y);
/* Widens the y axis to hold every layer, and pads it; it starts at 0 if `from_zero`. */
void panel_fit_height(Panel *panel, bool from_zero);

/* In the order of -T's choices. */
typedef enum { TERMINAL_SVG, TERMINAL_PNG, TERMINAL_TEXT, TERMINAL_GNUPLOT } Terminal;

/* The gnuplot script that draws the figure. Text is `columns` wide. */
void figure_script(const Figure *figure, Terminal terminal, size_t columns, Buffer *out);
/* Runs gnuplot on a script, and appends what it writes. */
bool gnuplot_run(Text script, Buffer *picture, Error *error);

/* Gives an axis of names a unit of room for each. */
static inline void axis_fit_names(Axis *axis)
{
    axis->range = (Extent){-0.5, (double)axis->ticks.count - 0.5};
}
