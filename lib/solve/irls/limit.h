/*
 * Separation. If a direction of the weights moves only rows that it makes exact, the likelihood rises along
 * it for ever. The other rows then have no curvature in that direction. Freezing one weight for each such
 * direction leaves a problem with a maximum, which is the limit.
 */
#pragma once

#include "solve/irls/irls.h"

/* Whether the step gains so little that any rows which it still moves are exact. */
bool limit_is_near(const Irls *irls);
/* With the Hessian of the inexact rows in place, freezes those weights and adds to the fit's drift. */
void limit_freeze(Irls *irls);
/* Marks the raw weights that the drift changes, which have no finite estimate. The fit's are in `frame`. */
void limit_mark_separated(const Irls *irls, const Design *design, const Frame *frame, bool *separated);
