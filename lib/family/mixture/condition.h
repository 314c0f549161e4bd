/* Joint and conditional distributions of Gaussians, a component at a time (PRML 2.3.1 and 2.3.3). */
#pragma once

#include "family/mixture/parameters.h"

/* Turns p(x) into p(x, y), given a linear model p(y|x) whose terms are among the variables. */
bool mixture_join(Mixture *mixture, MixtureNames *names, const Table *linear, Error *error);
/* The conditional of the other variables, where values[j] is not NaN. It reweights the proportions. */
bool mixture_condition(Mixture *mixture, MixtureNames *names, const double *values, Error *error);
/* The marginal of the chosen variables, in that order. */
void mixture_marginalise(Mixture *mixture, MixtureNames *names, const size_t *chosen, size_t count);
