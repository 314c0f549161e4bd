/* The plain distributions that posteriors share their parameters and their draws of the unknown with. */
#pragma once

#include "family/family.h"

extern const Family beta_family, gamma_family, inverse_gamma_family, dirichlet_family;
