/* The curve of a density, with its points where they are needed: at steps and on narrow peaks. */
#pragma once

#include "report/plot/marginal.h"

void outline_draw(Layer *layer, const Marginal *marginal, const Axis *axis);
/* The weighted sum of `count` of a marginal's parts, from the part `first`. */
void outline_parts(Layer *layer, const Marginal *marginal, size_t first, size_t count, const Axis *axis);
