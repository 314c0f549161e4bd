/* Reading, checking and writing the parameters of a distribution. */
#pragma once

#include "family/family.h"

typedef enum { BOUND_NONE, BOUND_POSITIVE, BOUND_NONNEGATIVE, BOUND_PROBABILITY } Bound;

/* One value for each name, or with NULL a single one. */
bool table_get_bounded(const Table *table, const char *parameter, const Names *rows, Bound bound,
                       double *values, Error *error);
/* A positive definite matrix, whole, and its Cholesky factor. */
bool table_get_definite(const Table *table, const char *parameter, const Names *rows, double *matrix,
                        double *factor, Error *error);
/* A natural parameter, unless it is infinite. */
void table_put_natural(Table *out, const char *component, const char *row, double value);
/* `p` and ln pₖ/p_K, from the categories' counts. */
void table_put_shares(Table *out, const Names *categories, const double *counts);

/* The state of a model with one or two numbers for each of its variables or categories. */
typedef struct {
    const Names *names;
    double *first, *second;
    double trials;        /* unless each row gives its own */
    double total, unseen; /* categories: the sum of `first`, and a new one's weight */
    bool predictive;      /* posteriors: it draws new data, not the unknown */
} Parameters;

/* `second` may be NULL. Sets the model's state; NULL on failure. */
Parameters *parameters_load(Model *model, const Table *table, const char *first, const char *second,
                            Bound bound, Error *error);
/* Likewise, for a `p` that sums to 1. */
Parameters *probabilities_load(Model *model, const Table *table, Error *error);

/* The model draws these variables, or reads them and gives `log_density`. */
void model_use_variables(Model *model, const Names *variables, Use use);
/* Likewise for outcomes, which are read as the fit read them. */
void model_use_outcomes(Model *model, const Table *table, const Names *variables, Use use);
/* Likewise for one column of labels, drawn in proportion to `first`. */
void model_use_categories(Model *model, const Table *table, Parameters *parameters, Use use);
QueryStatus categories_predict(const Model *model, const Query *query);
QueryStatus categories_draw(const Model *model, const Query *query);

/* Settles on the model's `trials`, or on the column that the fit took them from. */
bool model_use_trials(Model *model, const Table *table, Parameters *parameters, const Options *options,
                      Use use, Error *error);
double trials_of(const Model *model, const Query *query);
