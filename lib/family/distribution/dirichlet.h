/* The Dirichlet's model, which its posteriors share. Its state is a ParameterVectors. */
#pragma once

#include "family/distribution/parameters.h"

ParameterVectors *dirichlet_load(Model *model, const Table *table, Error *error);
QueryStatus dirichlet_draw(const Model *model, const Query *query);
/* Each share alone is a beta, whose shapes are its own alpha and the sum of the others. */
Distribution dirichlet_marginal(const Model *model, const MarginalQuery *query);
