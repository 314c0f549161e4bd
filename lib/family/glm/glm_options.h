/* The options that choose a likelihood. */
#pragma once

#include "option/types.h"
#include "solve/irls/likelihood.h"

typedef struct {
    const Response *response; /* NULL until they are given */
    const Link *link;
} LikelihoodOptions;

DECLARE_OPTIONS(likelihood, LikelihoodOptions);

/* What they ask for. The response of a label is binomial. */
Likelihood likelihood_asked(const Options *options);
/* Refuses a link whose means are not probabilities. */
bool likelihood_check_for_labels(const Options *options, Error *error);
