/* The curves of nonparametric densities, which can have steps or any number of peaks. */
#pragma once

#include "family/distribution/distribution.h"
#include "report/plot/figure.h"

bool outline_suits(const Distribution *distribution);
void outline_draw(Layer *layer, const Distribution *distribution, Extent range);
