/* The distribution of one coordinate of a model: in closed form, or as its family predicts and draws. */
#pragma once

#include "report/plot/scene.h"

/* The probabilities that one panel compares. */
enum { MOST_COMPARED = 100 };

typedef enum { LAW_BETA, LAW_GAMMA, LAW_INVERSE_GAMMA, LAW_STUDENT, LAW_FAMILY } Law;

typedef struct {
    Law law;
    /* a and b; shape and rate; shape and scale; location and scale; for LAW_FAMILY, the extent */
    double first, second;
    double dof;          /* Student's; infinite for a Gaussian */
    double weight;       /* a mixture component's proportion, else 1 */
    const char *unknown; /* what it is the distribution of, if the model is a posterior */
    const char *variable, *component;
    /* LAW_FAMILY: */
    const Model *model;
    const Options *options;
    double *scratch;
    bool discrete;
} Marginal;

/* An all-zero Marginals is empty. Those of one variable are adjacent. */
typedef struct {
    Marginal *at;
    size_t count, capacity;
    Names variables, components;
    Arena arena;
} Marginals;

bool has_closed_marginals(const Table *table);
/* Of a table that has loaded. */
bool marginals_find(Marginals *marginals, const Table *table, const Options *options, Error *error);
void marginals_free(Marginals *marginals);

/* The density or probability, times the weight. */
double marginal_density(const Marginal *marginal, double x);
/* Where nearly all of it lies. */
Extent marginal_extent(const Marginal *marginal);
