/* The minimum of a quadratic with a lasso penalty, in doubles: ½dᵀ(H + R)d - gᵀd + Σ costⱼ|wⱼ + dⱼ|. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* It keeps the Cholesky factor of the weights that are not 0 from one solve to the next. */
typedef struct Lasso Lasso;

/*
 * H is size × size, whole and positive semidefinite, and is borrowed. `ridges` is the diagonal of R, and is
 * copied.
 */
Lasso *lasso_new(const double *hessian, const double *ridges, size_t size);
void lasso_destroy(Lasso *lasso); /* takes NULL */

/*
 * Sets the step d from the weights w, at which the smooth part, ridge included, falls with the slope g. Where
 * a weight goes to 0, d is exactly -w. A weight without a cost is free. Returns how far the objective falls.
 */
double lasso_step(Lasso *lasso, const double *weights, const double *gradient, const double *costs,
                  double *step);
/* After a step: the least share of its diagonal that a pivot has kept. Doubles lose the inverse of this. */
double lasso_least_pivot(const Lasso *lasso);
/* After a step: tr H(H + R)⁻¹ over the weights that are free or not 0. Without a ridge it is their rank. */
double lasso_effective_dof(const Lasso *lasso);
