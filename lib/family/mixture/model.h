/* A mixture in use. Its components are Gaussians, or models of any other family. */
#pragma once

#include "family/component/part.h"

typedef struct {
    size_t count, width;
    const Names *components;
    const double *proportions; /* as the table has them, where they sum to 1 only to rounding */
    double *weights;           /* the proportions' logarithms or, for draws, their running totals */
    bool labels, imputes;
    const struct ComponentVerbs *verbs;
    const Normal *normals;
    Part *parts;
} MixtureModel;

typedef struct ComponentVerbs {
    /* Sets the width and the model's variables, inputs and scratch; for draws, also the outputs of the
     * variables. */
    bool (*load)(Model *model, MixtureModel *mixture, const Table *table, const Options *options, Use use,
                 Error *error);
    /* Adds each component's log density to its score. It may fill the row's gaps. */
    void (*score)(const MixtureModel *mixture, const Query *query, double *scores);
    QueryStatus (*draw)(const Model *model, size_t k, const Query *query);
    Distribution (*marginal)(const MixtureModel *mixture, size_t k, const MarginalQuery *query);
} ComponentVerbs;

extern const ComponentVerbs gaussian_component_verbs, any_component_verbs;
