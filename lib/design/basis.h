/*
 * Basis functions of one variable (PRML 3.1). Where they lie is their placement: an array that starts with
 * the low and the high end of their range. The formula may give it, or leave it to the data.
 */
#pragma once

#include "design/call.h"

enum { PLACEMENT_LOW, PLACEMENT_HIGH, PLACEMENT_REST };

typedef struct Basis {
    const struct BasisKind *kind;
    size_t variable, first_feature;
    size_t size;      /* the number of functions */
    const char *name; /* under which its placement is saved */
    const char *call; /* for messages */

    size_t at, room; /* its part of all the formula's placements */
    size_t saved;    /* the first so many are saved; the rest follow from them */
    double *written; /* `room` numbers as the formula gives them, and NaN for those that it does not */

    size_t knots;  /* a spline's interior knots, from PLACEMENT_REST on */
    size_t degree; /* of its pieces */
    bool intercept;
} Basis;

typedef struct BasisKind {
    const char *function;
    const char *const *parameters; /* the first is the variable */
    size_t required;
    const char *stems[2]; /* of the functions' names; a second takes turns with the first */
    /* Sets size, room, saved and written. */
    bool (*read)(Basis *basis, const Call *arguments, Arena *arena);
    /* Completes a placement once its ends and knots are there. */
    bool (*place)(const Basis *basis, double *placement, Error *error);
    void (*evaluate)(const Basis *basis, const double *placement, double x, double *out);
    double (*shape)(double); /* of a bump or a step */
    bool periodic;
} BasisKind;

extern const BasisKind natural_spline_kind, b_spline_kind;

/* NULL if the call is to no basis. tanh with one argument is the plain function. */
const BasisKind *basis_kind_of(const Node *call);
/* For `read`: makes `written` all NaN, and then reads the ends of the range from this argument, if given. */
bool basis_read_range(Basis *basis, const Call *arguments, const char *parameter, Arena *arena);
/* Whether the data must give its range or its knots. */
bool basis_needs_rows(const Basis *basis);
