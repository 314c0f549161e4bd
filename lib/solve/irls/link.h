/* Link functions (PRML 4.3.5 and 4.3.6). A row's score is η = wᵀφ, and its mean μ is the link's inverse of
 * that. */
#pragma once

#include <stdbool.h>

/* A mean and its derivatives in η, in forms that keep their digits far into the tails. */
typedef struct {
    double value, log;
    double rate; /* μ′/μ */
    double bend; /* μ″/μ′ */
    /* ln(1 - μ) and μ′/(1 - μ), from a link whose means are probabilities. */
    double log_complement, hazard;
} Mean;

typedef struct {
    const char *name;
    double (*score_of)(double mean);
    Mean (*mean_of)(double score);
    bool gives_probability; /* from any score */
    bool has_units;         /* its scores have the units of the mean, or of its inverse */
    double moderation;      /* λ² of PRML 4.152, for which μ(η) is about Φ(λη); or 0 */
} Link;

/* The links' names in order, as an option's choices. */
#define LINK_NAMES "logit|probit|cloglog|log|identity|inverse"

/* NULL if there is none. */
const Link *link_named(const char *name);
