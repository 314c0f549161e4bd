/* The options of prml-plot. */
#pragma once

#include "option/types.h"
#include "report/plot/figure.h"

/* Each of these is in the order of its option's choices. */
typedef enum { TERMINAL_SVG, TERMINAL_PNG, TERMINAL_PDF, TERMINAL_TEXT, TERMINAL_GNUPLOT } Terminal;
typedef enum { LOG_X, LOG_Y, LOG_XY } LogAxes;
typedef enum {
    KIND_MODEL,
    KIND_RESIDUALS,
    KIND_QQ,
    KIND_PATH,
    KIND_CURVES,
    KIND_JOINT,
    KIND_ROC,
    KIND_BY_GROUP,
} PictureKind;

typedef struct {
    Terminal terminal; /* unless it is given, the output decides */
    PictureKind kind;
    bool no_data;
    char *title, *xlabel, *ylabel;
    Numbers xrange, yrange, size;
    LogAxes log; /* if it is given */
} PlotOptions;

DECLARE_OPTIONS(plot, PlotOptions);

/* Gives an empty figure the title, ranges and scales that the user chose. */
bool plot_options_begin(const Options *options, Figure *figure, Error *error);
/* Gives a drawn figure the user's labels, and refuses a choice that its axes cannot follow. */
bool plot_options_finish(const Options *options, Figure *figure, const Reporter *reporter, Error *error);
