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
} BasisName;

typedef struct {
    BasisName name;
    size_t size;
} BasisOption;

/* A basis's word in --basis and in models, and the reverse. */
const char *basis_option_word(BasisName name);
bool basis_option_named(const char *word, BasisName *name);

typedef struct {
    BasisOption basis;
    bool interactions;
    Numbers range;
    OptionalReal width, period;
    Names factor;
    bool no_intercept;
    size_t variable_count, factor_count; /* no options: the driver sets them once it knows the columns */
    bool needs_formula;                  /* nor this: the model's family has no terms in format 1 */
} TermOptions;

DECLARE_OPTIONS(term, TermOptions);

/* --formula stands apart, since prml-lda takes it without the others. */
typedef struct {
    char *text; /* in one spelling */
} FormulaOptions;

DECLARE_OPTIONS(formula, FormulaOptions);

/* Refuses a basis that lacks an option which it needs. */
bool term_options_check(const Options *options, Error *error);
