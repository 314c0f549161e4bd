/* Loading the groups of a shelved model as rows call for them. */
#pragma once

#include "driver/ensemble.h"

/* An all-zero OnDemand is empty. */
typedef struct {
    const ModelFile *file;
    const Options *options;
    Use use;
    Names outlines; /* by the ensemble's own member: the bytes of its group's outline */
} OnDemand;

/*
 * In place of ensemble_load. The ensemble gets the columns of all the groups, and its members are then
 * numbered as the file's groups are.
 */
bool on_demand_begin(OnDemand *demand, Ensemble *ensemble, Error *error);
/* Loads a group, unless it has been. It is thread-safe. NULL on failure. */
const Member *on_demand_load(const OnDemand *demand, const Ensemble *ensemble, size_t group, Error *error);
/* Passes on what the groups that were loaded so want their user told. */
void on_demand_warn(const OnDemand *demand, const Ensemble *ensemble, const Reporter *reporter);
/* Before the ensemble is freed. */
void on_demand_free(OnDemand *demand, Ensemble *ensemble);
