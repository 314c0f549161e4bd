/* The Laplace approximation to the evidence (PRML 4.4.1), and the ridge that maximises it. */
#pragma once

#include "solve/irls/maximum.h"

/*
 * PRML 4.137 at a maximum, for a prior exp(-ridge · ½(w - m)ᵀP(w - m)). The logarithm of the prior's
 * normaliser is yet to be added.
 */
double laplace_log_evidence(const Irls *irls);
/* The best α for the prior precision αP, where P has the rank `proper`. The fit is left at some other α. */
bool laplace_best_alpha(Irls *irls, size_t proper, const Reporter *reporter, double *alpha, Error *error);
