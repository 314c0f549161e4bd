#include "report/plot/figure.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

enum { MOST_ITEM_NUMBERS = 4, GUIDE_POINTS = 60 };

const char *figure_text(Figure *figure, const char *format, ...)
{
    char **text = arena_object(&figure->arena, sizeof *text, free_pointee);
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(text, format, arguments) < 0)
        out_of_memory();
    va_end(arguments);
    return *text;
}

const char *figure_joined(Figure *figure, const char *first, const char *second)
{
    return figure_text(figure, "%s%s%s", first, *first && *second ? ", " : "", second);
}

Panel *figure_panel(Figure *figure, const char *key)
{
    const size_t found = names_find(&figure->keys, key);
    if (found != NOT_FOUND)
        return &figure->panels[found];
    if (figure->keys.count == MOST_PANELS) {
        figure->overflowed = true;
        return NULL;
    }
    Panel *panel = &figure->panels[names_add(&figure->keys, key)];
    *panel = (Panel){"", .x = figure->x, .y = figure->y};
    return panel;
}

static void layer_free(void *layer) { free(((Layer *)layer)->values); }

Layer *figure_layer(Figure *figure, Panel *panel, LayerKind kind, Ink ink, const char *title)
{
    Layer *layer = arena_object(&figure->arena, sizeof *layer, layer_free);
    *layer = (Layer){kind, ink, figure_text(figure, "%s", title)};
    panel->layers = reserve(panel->layers, &panel->capacity, panel->count + 1, sizeof(Layer *));
    panel->layers[panel->count++] = layer;
    return layer;
}

void figure_free(Figure *figure)
{
    for (size_t i = 0; i < figure->keys.count; i++) {
        names_free(&figure->panels[i].x.ticks);
        names_free(&figure->panels[i].y.ticks);
        free(figure->panels[i].layers);
    }
    names_free(&figure->keys);
    arena_free(&figure->arena);
}

size_t layer_item_size(LayerKind kind)
{
    static const size_t sizes[] = {1, 4, 3, 3, 3, 2, 2, 4};
    _Static_assert(COUNT_OF(sizes) == LAYER_KINDS, "each kind of layer has a size");
    return sizes[kind];
}

void layer_add(Layer *layer, const double *item)
{
    const size_t size = layer_item_size(layer->kind);
    RESERVE(layer->values, layer->capacity, layer->count + size);
    memcpy(layer->values + layer->count, item, size * sizeof *item);
    layer->count += size;
}

void layer_add_point(Layer *layer, double x, double y)
{
    const double item[MOST_ITEM_NUMBERS] = {x, y};
    assert(layer_item_size(layer->kind) == 2);
    layer_add(layer, item);
}

size_t panel_count_layers(const Panel *panel, LayerKind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < panel->count; i++)
        count += panel->layers[i]->kind == kind && panel->layers[i]->count;
    return count;
}

void panel_remark(Panel *panel, const char *remark)
{
    for (size_t i = 0; i < panel->remark_count; i++)
        if (strcmp(panel->remarks[i], remark) == 0)
            return;
    assert(panel->remark_count < MOST_REMARKS);
    panel->remarks[panel->remark_count++] = remark;
}

void panel_add_point(Panel *panel, Layer *layer, double x, double y)
{
    layer_add_point(layer, x, y);
    axis_take(&panel->x, x);
    axis_take(&panel->y, y);
}

/* A logarithmic axis bends it. */
void panel_add_guide(Figure *figure, Panel *panel, double intercept, double slope, const char *title)
{
    Layer *line = figure_layer(figure, panel, LAYER_LINE, NEUTRAL, title);
    const size_t steps = panel_has_log_axis(panel) ? GUIDE_POINTS : 1;
    for (size_t i = 0; i <= steps; i++) {
        const double x = axis_at(&panel->x, (double)i / (double)steps);
        if (axis_admits(&panel->y, intercept + slope * x))
            layer_add_point(line, x, intercept + slope * x);
    }
}

void panel_add_upright(Figure *figure, Panel *panel, double x, const char *title)
{
    if (!axis_admits(&panel->x, x))
        return;
    Layer *line = figure_layer(figure, panel, LAYER_LINE, NEUTRAL, title);
    layer_add_point(line, x, panel->y.range.low);
    layer_add_point(line, x, panel->y.range.high);
}
