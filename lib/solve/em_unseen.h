/* Under --missing marginalize, the columns of which a mixture's component has seen next to nothing. */
#pragma once

#include "solve/em.h"

/* Warns of each, since the component's parameters for it are arbitrary. `names` are the components'. */
bool em_warn_of_unseen(const EmFit *fit, const Store *rows, const Names *names, const Reporter *reporter,
                       Error *error);
