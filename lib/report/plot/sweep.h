/* The one input that the curves of a regression run along. */
#pragma once

#include "report/plot/scene.h"

/* A label that stands for a place on the axis. */
typedef struct {
    double x;
    Text label;
} Station;

/* What lies along the horizontal axis. */
typedef struct {
    Axis axis;
    Axis span; /* of the curves */
    const char *title;
    const Names *levels; /* of a factor with a curve for each, or NULL */
    /* If the input is read as text, as a date or a numeric factor is: its places, in order. */
    Station *stations;
    size_t station_count;
    bool dated;
} Sweep;

/* False if the models are no curves over one input. A lone model may have one factor besides. */
bool sweep_choose(Scene *scene, Sweep *sweep);
/* Where a row of the data lies along it. */
double sweep_place(const Scene *scene, const Sweep *sweep, size_t row);
