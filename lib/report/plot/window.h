/* The part of a distribution and its data that an axis shows. */
#pragma once

#include "report/plot/marginal.h"

typedef struct {
    Extent of_models, of_data; /* nearly all of them */
    Extent body;               /* all but their far tails */
    bool skewed;               /* the data's quartiles are positive, and far apart in ratio */
} Window;

#define NO_WINDOW ((Window){NO_EXTENT, NO_EXTENT, NO_EXTENT})

/* Takes in a marginal, and any values of its data, which it sorts. The axis takes them too. */
void window_take(Window *window, Axis *axis, const Marginal *marginal, double *values, size_t count);
/* Settles the axis. True if it leaves out tails. */
bool window_frame(const Window *window, Axis *axis);
