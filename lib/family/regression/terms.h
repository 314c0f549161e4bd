/*
 * The numeric terms of a regression. Variables give features: themselves, or their basis functions. A frame
 * centres and scales each feature, and the terms are monomials in the results, the constant first.
 */
#pragma once

#include "design/term_options.h"
#include "family/family.h"
#include "num/wide.h"
#include "solve/penalty_options.h"

#define TERM_OPTIONS                                                                               \
    OPTIONS(OPTION_GROUP(term), OPTION(penalty, penalize_intercept), OPTION(penalty, standardize), \
            OPTION(fitting, memory))
#define INTERCEPT "(intercept)"

typedef struct {
    Basis basis;
    bool interactions;
    double period;
} Recipe;

/* Where one variable's basis functions lie. */
typedef struct {
    double low, high, width;
} Placement;

/* One feature's place in a frame: z = (feature - centre) / scale. A NULL frame is the raw one. */
typedef struct {
    double centre, scale;
} Frame;

/* Moving a feature's centre adds a multiple of one term to another, in a sequence of such steps. */
typedef struct {
    uint32_t feature, to, from;
} Step;

typedef struct {
    Recipe recipe;
    size_t variables,
        targets; /* targets follow the features and the terms, as features and terms of their own */
    size_t features, count; /* both with the targets */
    size_t degree;
    Placement *placements;       /* by variable, if the basis needs them */
    uint32_t *parents, *factors; /* by term: it is its parent term times this feature */
    Step *steps;
    size_t step_count;
} Terms;

static inline Recipe recipe_of(const Options *options)
{
    const TermOptions *terms = term_options(options);
    return (Recipe){terms->basis, terms->interactions, terms->period.value};
}
static inline bool needs_data_range(const Options *options)
{
    return basis_is_placed(term_options(options)->basis) && !term_options(options)->range.count;
}
static inline bool has_basis_functions(const Terms *terms)
{
    return terms->recipe.basis.kind > BASIS_POLYNOMIAL;
}
static inline size_t features_per_variable(Basis basis)
{
    return basis.kind == BASIS_FOURIER ? 2 * basis.size : basis_is_placed(basis) ? basis.size : 1;
}

/* Refuses the options of terms that do not go together. */

Placement place_basis(const Options *options, double low, double high);

/* `placements` may be NULL, for all zero. Call terms_free even if this fails. */
bool terms_init(Terms *terms, Recipe recipe, size_t variables, size_t targets, const Placement *placements,
                Error *error);
void terms_free(Terms *terms);

/* Appends the features' names and the terms', both without the targets. */
void terms_name(const Terms *terms, const Names *variables, Names *features, Names *names);
/* A row's features: `numbers` itself, or `scratch` filled. */
const double *terms_features(const Terms *terms, const double *numbers, double *scratch);
void terms_evaluate(const Terms *terms, const Frame *frame, const double *features, double *out);

/* Rewrites the weights of the terms of one frame as the same function's in another. The targets' are
 * untouched. */
void terms_move_weights(const Terms *terms, const Frame *from, const Frame *to, Wide *weights);
/* The same for a packed matrix of sums of products, of n ≥ count columns, of which the rest do not move. */
void terms_move_products(const Terms *terms, const Frame *from, const Frame *to, Wide *products, size_t n);

/* As rows of one parameter, with "centre" or "scale" for a column. */
void frame_save(const Frame *frame, const Names *features, const char *parameter, Table *out);
bool frame_restore(Frame *frame, const Names *features, const char *parameter, const Table *table,
                   Error *error);
/* As rows of term_basis_at, with "low", "high" or "width" for a column. */
void placements_save(const Placement *placements, const Names *variables, Table *out);
bool placements_restore(Placement *placements, const Names *variables, const Table *table, Error *error);
/*
 * For a basis that needs a range: --range, else the placements of the job's given model, else the range of
 * the stored rows, if there are any. The caller frees the result, which is NULL on failure.
 */
Placement *placements_choose(const Job *job, const Store *rows, Error *error);
