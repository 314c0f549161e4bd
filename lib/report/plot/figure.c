#include "report/plot/figure.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

/* gnuplot subtracts the ends of an axis, which must not overflow. */
#define FARTHEST 1e300

enum { MOST_ITEM_NUMBERS = 4 };

void extent_take(Extent *extent, double value)
{
    if (fabs(value) < FARTHEST)
        *extent = (Extent){fmin(extent->low, value), fmax(extent->high, value)};
}

Extent extent_padded(Extent extent, double share)
{
    if (extent.low > extent.high)
        return (Extent){0, 1};
    const double length = extent.high - extent.low, size = fmax(fabs(extent.low), fabs(extent.high));
    double margin = share * length;
    if (length <= fmax(1e-13 * size, 1 / FARTHEST))
        margin = size > 1 / FARTHEST ? size / 100 : 1;
    return (Extent){extent.low - margin, extent.high + margin};
}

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
    *panel = (Panel){"", {"", NO_EXTENT}, {"", NO_EXTENT}};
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

void panel_fit_height(Panel *panel, bool from_zero)
{
    Extent *range = &panel->y.range;
    for (size_t i = 0; i < panel->count; i++) {
        const Layer *layer = panel->layers[i];
        for (size_t at = 0; layer->kind != LAYER_REGIONS && at < layer->count;
             at += layer_item_size(layer->kind)) {
            extent_take(range, layer->values[at + 1]);
            extent_take(range, layer->values[at + 1 + (layer->kind == LAYER_BAND)]);
        }
    }
    if (from_zero)
        extent_take(range, 0);
    *range = extent_padded(*range, 0.06);
    if (from_zero)
        range->low = 0;
}
