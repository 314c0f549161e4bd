/* The options that turn variables into a regression's terms. */
#pragma once

#include "option/types.h"

typedef enum {
    BASIS_NONE,
    BASIS_POLYNOMIAL,
    BASIS_GAUSSIAN,
    BASIS_SIGMOID,
    BASIS_TANH,
    BASIS_FOURIER
} BasisKind;

typedef struct {
    BasisKind kind;
    size_t size;
} Basis;

/* Whether its functions have centres and a width. */
static inline bool basis_is_placed(Basis basis)
{
    return basis.kind >= BASIS_GAUSSIAN && basis.kind <= BASIS_TANH;
}

typedef struct {
    Basis basis;
    bool interactions;
    Numbers range;
    OptionalReal width, period;
    Names factor;
    bool no_intercept;
} TermOptions;

DECLARE_OPTIONS(term, TermOptions);

/* Refuses a basis that lacks an option which it needs. */
bool term_options_check(const Options *options, Error *error);
