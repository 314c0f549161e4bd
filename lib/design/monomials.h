/*
 * Products of features, such as 1, x, x^2 and x*z, and the frames in which they are taken. A frame centres
 * and scales each feature, which keeps sums of products well conditioned. Changing the frame is an exact
 * linear map of the monomials, provided that each one with a feature whose centre moves has a partner with
 * that feature once less.
 */
#pragma once

#include "base/names.h"
#include "num/wide.h"

enum { MOST_DEGREE = 100 };

/* One feature's place in a frame: z = (feature - centre) / scale, for a scale that is a power of two. */
typedef struct {
    double centre, scale;
} Frame;

#define RAW_FRAME ((Frame){0, 1})

/* A NULL frame is the raw one. */
static inline Frame frame_at(const Frame *frame, size_t feature)
{
    return frame ? frame[feature] : RAW_FRAME;
}

/* Features in rising order, each as often as its exponent. */
typedef struct {
    size_t degree;
    const uint32_t *features;
} Monomial;

/* Moving a feature's centre adds a multiple of one monomial to another, in a sequence of such steps. */
typedef struct {
    uint32_t feature, to, from;
} ShiftStep;

/* A list without repeats. Monomials with different tags are kept apart. An all-zero list is empty. */
typedef struct {
    size_t count;
    size_t degree; /* the highest */
    size_t plain;  /* the first so many are the constant, and then the features in order */
    Names keys;
    uint32_t *words; /* for each monomial, its tag and then its features */
    size_t *ends;    /* by monomial: of its words */
    size_t words_capacity, ends_capacity;
    ShiftStep *steps;
    size_t step_count;
} Monomials;

static inline const uint32_t *monomials_words(const Monomials *list, size_t index)
{
    return list->words + (index ? list->ends[index - 1] : 0);
}

static inline Monomial monomials_at(const Monomials *list, size_t index)
{
    const uint32_t *features = monomials_words(list, index) + 1;
    return (Monomial){(size_t)(list->words + list->ends[index] - features), features};
}

/* The monomial's index, which is `count` before the call if it is new. */
size_t monomials_add(Monomials *list, uint32_t tag, Monomial monomial);
size_t monomials_find(const Monomials *list, uint32_t tag, Monomial monomial);
/* The index of the monomial that has a feature once less, or NOT_FOUND. */
size_t monomials_lowered(const Monomials *list, size_t index, uint32_t feature);
/* Clears movable[feature] where a monomial with it has no partner, or with `in_order` none before it. */
void monomials_limit_moves(const Monomials *list, bool in_order, bool *movable);
/* After the last monomial, and before any move. Other features' centres must be the same in all frames. */
void monomials_plan_moves(Monomials *list, const bool *movable);
void monomials_free(Monomials *list);

/* The first `count` of a list that starts with the constant, from features that are in their frame already.
 */
void monomials_evaluate(const Monomials *list, size_t count, const double *features, double *out);
/* Appends a name such as x^2*z; nothing for the constant. */
void monomial_name(Monomial monomial, const Names *features, Buffer *out);

/* Whether two frames differ in any of so many features. */
bool frames_differ(const Frame *a, const Frame *b, size_t features);
/* Rewrites a function's weights in one frame as its weights in another. */
void monomials_move_weights(const Monomials *list, const Frame *from, const Frame *to, Wide *weights);
/* The most that weights of these sizes can come to after that move. */
void monomials_move_bounds(const Monomials *list, const Frame *from, const Frame *to, Wide *bounds);
/* Rewrites sums of each monomial times something else, which lie `stride` apart. */
void monomials_move_sums(const Monomials *list, const Frame *from, const Frame *to, Wide *sums,
                         size_t stride);
/* Rewrites the packed matrix of the monomials' sums of products with each other. */
void monomials_move_products(const Monomials *list, const Frame *from, const Frame *to, Wide *products);
