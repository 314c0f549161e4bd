/* Fitting any density to each class. It serves --of, and the text columns of --method naive. */
#pragma once

#include "family/discriminant/classes.h"

/* A Classes, so the slots of classes.h suit it. NULL on failure. The estimator has been adapted. */
Classes *class_densities_start(const Job *job, const Estimator *density, Error *error);
void class_densities_scale(const Job *job, void *summary, double factor);
void class_densities_destroy(void *summary);
/* Puts the priors and the densities, after the caller's heading. */
bool class_densities_solve(const Job *job, const Classes *classes, Table *out, Error *error);
/* The same from stored rows; or under --partial, their statistics. */
bool class_densities_iterate(const Job *job, const Estimator *density, const Store *rows, Table *out,
                             Error *error);
