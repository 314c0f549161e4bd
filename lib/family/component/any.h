/* Any parametric density as a component, made of its estimator and its family. */
#pragma once

#include "family/component/part.h"

typedef struct {
    Component base;
    Estimator estimator;
    Job job; /* of each component's fits */
    const Table
        *givens; /* by component: the model that its summary starts from, where EM has none; or NULL */
} AnyComponent;

/* The estimator has been adapted. */
AnyComponent any_component(const Job *job, const Estimator *estimator);
/* Sets densities from a mixture's model. */
bool any_component_read(const Component *component, const Table *mixture, const Names *names, void *densities,
                        Error *error);

/* Of its summaries: the estimator's own for one component, which is NULL until that has rows. */
const void *any_summary(const void *summaries, size_t k);
/* An Estimator's `scale`, for all of them. */
void any_scale(void *contents, double factor);
/* Appends what the estimator has saved of the component at position k, as the method `save` would. */
void any_put_saved(Table *out, size_t k, const Table *saved);
