/* The distribution of a target about its mean: what R calls a family. A binomial target is a proportion. */
#pragma once

#include "num/random.h"
#include "solve/irls/link.h"

/* One row of weight 1, as a function of its score. */
typedef struct {
    double loss;               /* half the deviance; not finite if the mean is impossible */
    double slope;              /* of the log likelihood */
    double observed, expected; /* the information: the loss's second derivative, and its mean */
} RowFit;

/* The parameters besides the mean. */
typedef struct {
    double trials, dispersion;
    double theta; /* the negative binomial's size; infinite for its Poisson limit */
} Nuisance;

typedef struct {
    const char *name;
    const char *links; /* those that it takes, with spaces between; the default is first */
    bool counts;       /* its targets are whole numbers from 0, and otherwise above 0 */
    bool has_trials, has_theta, has_dispersion;

    RowFit (*fit)(double target, const Mean *mean, double theta);
    /* The log density of a target at a mean that equals it. With a dispersion, the part that is free of that.
     */
    double (*saturated)(double target, const Nuisance *nuisance);
    double (*draw)(Random *random, double mean, const Nuisance *nuisance);
} Response;

#define RESPONSE_NAMES "poisson|negative-binomial|gamma|binomial"

/* One of those, or NULL. */
const Response *response_named(const char *name);
const Link *response_default_link(const Response *response);
/* A mean near a target that every link can take, as R's `mustart`. */
double response_start(const Response *response, double target, double trials);

/* Least squares, which has only `fit`. */
extern const Response gaussian_response;
