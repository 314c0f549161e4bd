/* One output of a model along one input. */
#pragma once

#include "report/plot/scene.h"

typedef struct {
    Scene *scene;
    const Subject *subject;
    const Text *labels; /* by the ensemble's: they stay as they are */
    size_t output;
} Curve;

/* All the outputs there, as scene_predict gives them. */
const double *curve_at(const Curve *curve, double x);
/* Whether the pen must lift between two places with answers: at a step, a pole or a gap. */
bool curve_breaks(const Curve *curve, double from, double to);
/* The place of one of CURVE_POINTS. */
static inline double curve_place(const Axis *axis, size_t i)
{
    return axis_at(axis, (double)i / (CURVE_POINTS - 1));
}
