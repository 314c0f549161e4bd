/* What all classifiers share: class priors, the columns they write, and linear discriminants. */
#pragma once

#include "family/discriminant/classifier_options.h"
#include "family/family.h"
#include "solve/component.h"

/* The components of a parameter's rows, which must be two or more. NULL on failure. */
const Names *classes_load(const Table *table, const char *parameter, Arena *arena, Error *error);
/* Appends the column for the class of a draw. */
void classes_name_draws(Outputs *outputs, const Table *table, const Names *classes);

/* Puts the `prior` rows of classes of these weights. */
bool priors_put(const Options *options, const Names *classes, const double *weights, Table *out,
                Error *error);
/* Those rows, or --priors. NULL on failure. */
double *priors_load(const Table *table, const Options *options, const Names *classes, Arena *arena,
                    Error *error);
/* Replaces the class shares by --priors, if that was given. */
bool priors_apply(const Options *options, const Names *classes, double *priors, Error *error);

/* δₖ(x) = weights[k] · (x - centre) + offsets[k]. The centre keeps the digits of distant data. */
typedef struct {
    size_t classes, width;
    const double *centre, *weights, *offsets;
    const double *by_variable; /* the offsets and then each variable's weights, as the rows of a panel */
} Discriminants;

/* Sets `by_variable`. */
void discriminants_prepare(Discriminants *linear, Arena *arena);
void discriminants_at(const Discriminants *linear, const double *x, double *scores);

/* Bayes' rule over any densities: p(Cₖ | x) ∝ πₖ p(x | Cₖ). */
typedef struct {
    const Component *component;
    const void *densities; /* by class */
    size_t classes;
    const double *log_priors, *cumulative_priors;
} BayesRule;

/* It has no densities yet. */
BayesRule bayes_rule_of(const double *priors, size_t count, Arena *arena);
static inline size_t bayes_rule_draw(const BayesRule *rule, Random *random)
{
    return random_category(random, rule->cumulative_priors, rule->classes);
}
/* Sets the scores to ln πₖ + ln p(x | Cₖ). `scratch` is as large as the component asks. */
void bayes_rule_at(const BayesRule *rule, Observation row, double *scratch, double *scores);

typedef struct {
    const Names *classes;
    bool probabilities, scores;
    const Planes *planes; /* for the margin, if the classifier is linear */
} Decision;

void decision_columns(const Decision *decision, Outputs *outputs);
/* An Estimator's slot. */
void decision_name_predictions(const Job *job, const Names *classes, Outputs *outputs);
/* `shift` is what all scores lack; it changes no decision. */
QueryStatus decide(const Decision *decision, const double *scores, double shift, double *out);
