/* The options that the fitting driver shares with the estimators. */
#pragma once

#include "option/types.h"

typedef struct {
    OptionalCount every;
    bool partial, online;
    ColumnOrCount cv;
    OptionalCount permute;
    size_t memory;
    /* No options: the driver sets these once it knows the columns. */
    bool one_pass;
    bool holds_out; /* the model is to answer its own rows as HeldOut */
} FittingOptions;

DECLARE_OPTIONS(fitting, FittingOptions);

/* --memory. Its default depends on limits that take some system calls to learn. */
size_t fitting_memory(const Options *options);

typedef struct {
    OptionalCount max_iterations; /* each estimator has its own default */
    char *init;
    bool direct; /* no option: the driver sets it for a linear fit with no effects to iterate on */
} IterationOptions;

DECLARE_OPTIONS(iteration, IterationOptions);

/* Learning row by row. */
typedef struct {
    OptionalReal step;
    bool lms;
    size_t epochs;
} SteppingOptions;

DECLARE_OPTIONS(stepping, SteppingOptions);

typedef struct {
    char *prior;
    OptionalReal strength;
} PriorOptions;

DECLARE_OPTIONS(prior, PriorOptions);
