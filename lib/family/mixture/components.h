/* The kind of component that a fit of a mixture has: the Gaussian, or any other family that --of names. */
#pragma once

#include "family/covariance.h"
#include "family/distribution/von_mises.h"
#include "family/elliptical/student_options.h"
#include "solve/em.h"

/* The options that one family of components or another takes. */
#define COMPONENT_OPTIONS                                                              \
    OPTIONS(OPTION(covariance, form), OPTION(column, success), OPTION(column, trials), \
            OPTION(column, exposure), OPTION_GROUP(student), OPTION_GROUP(circle))

/* Makes a mixture's estimator read rows as that of its components does. */
void components_adapt(Estimator *mixture, const Options *options);
bool components_check(const Options *options, Error *error);

/* The caller frees it. */
Component *components_new(const Job *job);
/* Sets the component, its names and the fit from the --init model. The caller frees all three in any case. */
bool components_read(const Job *job, Component **component, Names *names, EmFit *fit, Error *error);
