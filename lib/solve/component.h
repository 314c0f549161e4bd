/*
 * The kind of density that each component of a mixture, or each class of a classifier, has. EM and the
 * classes know it only through these methods, which work on two opaque objects. The summaries hold the
 * sufficient statistics of K weighted sets of rows, and the densities hold K sets of parameters. Each object
 * covers all K, so that components can share something, such as a covariance.
 */
#pragma once

#include "base/schema.h"
#include "base/store.h"
#include "table/table.h"

/* An implementation makes this the first member of a struct that holds its own settings. */
typedef struct {
    const struct ComponentMethods *methods;
    const Schema *schema; /* of the rows */
    size_t size;          /* about how many doubles one component's parameters take */
    size_t scratch;       /* the doubles that `log_density` needs */
    bool has_gaps;        /* a variable may be NaN, or an empty label */
    const double *means;  /* by numeric variable, to stand in for those where a search looks at the rows */
    bool starts_filled;   /* and where it makes a start */
    bool unbounded;       /* its values are, so a small share of a distant row can outweigh its own rows */
    bool inexact;         /* `solve` takes only a step towards the maximum, and so may lose likelihood */
} Component;

/* One row, laid out as the schema says. */
typedef struct {
    const double *numbers;
    const Text *labels;
} Observation;

/* The rows that k-means++ has chosen as the centres of one start of EM. */
typedef struct {
    size_t start;            /* which start this is, from 0 */
    bool refine;             /* whether k-means should move the centres first */
    const size_t *centres;   /* by component: its index in `rows` */
    const Rows *rows;        /* a sample of the data, with weights */
    const Store *store;      /* the same rows */
    const double *precision; /* by numeric variable: what its squared distances are multiplied by */
} ComponentSeeds;

typedef struct ComponentMethods {
    /* New summaries have no components, and `grow` appends empty ones. `start` gives NULL on failure. */
    void *(*start)(const Component *component, Error *error);
    bool (*grow)(void *summaries, size_t count, Error *error);
    /* Adds `count` chosen rows, at least one and each of positive weight, to component k. */
    bool (*add)(void *summaries, size_t k, const Rows *rows, const uint32_t *chosen, size_t count,
                Error *error);
    /* Merges the other's component i into component places[i] or, if `places` is NULL, into component i. */
    bool (*merge)(void *summaries, const void *other, const size_t *places, Error *error);
    double (*weight)(const void *summaries, size_t k);
    /*
     * Writes the summaries as rows named stat_*, among them each component's `stat_weight`, and reads them
     * back into summaries that have an empty component for each name.
     */
    void (*save)(const Component *component, const void *summaries, const Names *names, Table *out);
    bool (*restore)(const Component *component, void *summaries, const Names *names, const Table *table,
                    Error *error);
    void (*free_summaries)(void *summaries);

    /* New densities have no parameters until `solve` or `initialise` sets them. */
    void *(*new_densities)(const Component *component, size_t count);
    /* Maximises the likelihood. A component that is fixed, or has no weight, stays. `fixed` may be NULL. */
    bool (*solve)(const Component *component, const void *summaries, const bool *fixed, void *densities,
                  Error *error);
    /* Threads call this at the same time. */
    double (*log_density)(const void *densities, size_t k, Observation row, double *scratch);
    /* The number of free parameters that so many of these densities have together. */
    double (*parameter_count)(const Component *component, const void *densities, size_t count);
    /* Puts the parameters, with the names in the `component` column. */
    void (*write)(const Component *component, const void *densities, const Names *names, Table *out);
    void (*free_densities)(void *densities);

    /* The rest are optional, and only mixtures use them. */

    /* Tells empty summaries which densities share the rows out. In a start, those have no parameters yet. */
    void (*follow)(void *summaries, const void *densities);
    /* The E step for a block of rows, in place of `log_density` and `add`. It returns their log likelihood.
     */
    double (*expect)(const void *densities, const double *proportions, const Rows *rows, void *summaries);
    /* The same for all the rows, unless they have gaps. It fills empty summaries. */
    bool (*sweep)(const void *densities, const double *proportions, const Store *rows, void *summaries,
                  double *log_likelihood, Error *error);
    /* A better start than sharing the rows out among the centres. It sets the densities and proportions. */
    bool (*initialise)(const Component *component, const ComponentSeeds *seeds, void *densities,
                       double *proportions, Error *error);
    /* Puts the components, and their proportions, in an order that does not depend on the start. */
    void (*sort)(void *densities, double *proportions);
    /* The log likelihood that component k, with `weight` of the `total`, owes to having collapsed. */
    double (*collapse_gain)(const void *densities, size_t k, double weight, double total);
    /* Writes what there is to warn of in component k, if anything, as the rest of a sentence about it. */
    void (*describe_flaw)(const void *densities, size_t k, Buffer *flaw);
} ComponentMethods;

static inline bool component_is_free(const bool *fixed, size_t k) { return !fixed || !fixed[k]; }

/* The columns that a mixture is of: its labels, or else its numeric variables. */
static inline const Names *component_columns(const Component *component)
{
    const Names *labels = schema_factors(component->schema);
    return labels->count ? labels : schema_variables(component->schema);
}
