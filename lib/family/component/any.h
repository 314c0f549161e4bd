/* Any parametric density as a component, made of its estimator and its family. */
#pragma once

#include "family/component/part.h"

typedef struct {
    Component base;
    Estimator estimator;
    Job job; /* of each component's fits */
} AnyComponent;

/* The estimator has been adapted. */
AnyComponent any_component(const Job *job, const Estimator *estimator);
/* Sets densities from a mixture's model. */
bool any_component_read(const Component *component, const Table *mixture, const Names *names, void *densities,
                        Error *error);
