/* Which terms a fit keeps beside its absorbed effects. */
#pragma once

#include "solve/absorb/absorption.h"
#include "solve/screening.h"

/*
 * Screens an absorption's within system. `whole` is the Gram's, without the effects. Both follow the
 * design if that changes its frame.
 */
void screen_within(const Gram *gram, const Reporter *reporter, Design *design, Absorption *absorption,
                   System *whole, System *within, Screening *screening);
