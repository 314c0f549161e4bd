/* A picture as numbers and text, apart from how it is rendered. */
#pragma once

#include "report/plot/axis.h"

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

enum {
    REGION_COLUMNS = 200,
    REGION_ROWS = 150,
    MOST_PANELS = 12,
    MOST_NUMBERED_CLASSES = 20,
    MOST_REMARKS = 2
};

/* Series `index` of `count`. A count of 0 is black, or grey for data. */
typedef struct {
    size_t index, count;
} Ink;

#define NEUTRAL ((Ink){0, 0})

/* Of lines and points. What only forms a background is faint. */
typedef enum { STROKE_PLAIN, STROKE_THIN, STROKE_FAINT } Stroke;

typedef struct {
    LayerKind kind;
    Ink ink;
    const char *title;  /* in the legend, unless empty */
    bool always_listed; /* there even if it has no items */
    Stroke stroke;
    double *values;
    size_t count, capacity; /* of values */
} Layer;

/* A text that stands at a place in a panel. */
typedef struct {
    const char *text;
    double x, y;
} Caption;

typedef struct {
    const char *title;
    const char *remarks[MOST_REMARKS]; /* the lines below the title */
    size_t remark_count;
    Axis x, y;
    bool bare; /* its axes are not drawn, and their units are equally long */
    const Caption *captions;
    size_t caption_count;
    Layer **layers;
    size_t count, capacity;
} Panel;

/* An all-zero Figure is empty. */
typedef struct {
    Names keys; /* by panel */
    Panel panels[MOST_PANELS];
    Axis x, y;       /* what each panel starts with */
    bool overflowed; /* a panel was refused */
    const char *title, *note;
    Arena arena; /* owns the layers and texts */
} Figure;

#define FOR_PANELS(panel, figure) \
    for (Panel * (panel) = (figure)->panels; (panel) < (figure)->panels + (figure)->keys.count; (panel)++)

#define FOR_ITEMS(item, layer)                                                                        \
    for (const double *(item) = (layer)->values; (item) && (item) < (layer)->values + (layer)->count; \
         (item) += layer_item_size((layer)->kind))

/* A text that lasts as long as the figure. */
const char *figure_text(Figure *figure, const char *format, ...) PRINTF_LIKE(2, 3);
/* The two with a comma between, unless one is empty. */
const char *figure_joined(Figure *figure, const char *first, const char *second);
/* Finds or adds the panel with this key. NULL if the figure is full. */
Panel *figure_panel(Figure *figure, const char *key);
Layer *figure_layer(Figure *figure, Panel *panel, LayerKind kind, Ink ink, const char *title);
void figure_free(Figure *figure);

size_t layer_item_size(LayerKind kind);
void layer_add(Layer *layer, const double *item);
void layer_add_point(Layer *layer, double x, double y);
static inline bool panel_has_log_axis(const Panel *panel) { return panel->x.log || panel->y.log; }
size_t panel_count_layers(const Panel *panel, LayerKind kind); /* that have items */
/* Adds it unless it is there. The text must last as long as the figure. */
void panel_remark(Panel *panel, const char *remark);
/* Adds a point, and widens the axes for it. */
void panel_add_point(Panel *panel, Layer *layer, double x, double y);
/* A black line across the whole panel, whose axes are settled: y = intercept + slope · x. */
void panel_add_guide(Figure *figure, Panel *panel, double intercept, double slope, const char *title);
/* The same for a vertical line. */
void panel_add_upright(Figure *figure, Panel *panel, double x, const char *title);

/* height.c: these settle the y axis, for what lies within the x axis. */

/* It holds every layer, and starts at 0 if `from_zero`. */
void panel_fit_height(Panel *panel, bool from_zero);
/* Lowers its top, if curves rise far above the histogram. */
void panel_keep_bars_tall(Panel *panel);
/* It holds the points, and the curves and bands as far as they stay near those. */
void panel_fit_height_to_points(Panel *panel);
