/* Which of a design's columns a fit keeps: none that is constant, nor any that those before it determine. */
#pragma once

#include "design/aliases.h"
#include "solve/system.h"

/* R's lm leaves out a column that keeps less than 1e-7 of its norm. */
#define RANK_TOLERANCE 1e-14

/* An all-zero Screening is empty. */
typedef struct {
    bool *active;
    bool *constant;
    bool *absorbed;
    WideMatrix factor; /* of the active columns, if dependence was tested */
} Screening;

/*
 * Leaves out constant columns and, unless `tolerance` is 0, those that keep less than that share of their
 * variance after the columns before them. The system is centred, or without an intercept uncentred.
 */
void screening_init(Screening *screening, const System *system, double tolerance);
void screening_free(Screening *screening);

/*
 * Makes a Gram's design, its system in the frame that suits a fit without a penalty, and their screening, and
 * warns of what is left out. Free all three even if this fails.
 */
bool screen_gram(const Gram *gram, double tolerance, const Reporter *reporter, Design *design, System *system,
                 Screening *screening, Error *error);

/* What a screening for dependence has found. `whole` gives the columns' deviations. It lives in the arena. */
Dependencies screening_dependencies(const Screening *screening, const System *system, const System *whole,
                                    Arena *arena);
/* Writes the aliases of a system that has no effects. */
void screening_put_aliases(const Screening *screening, const System *system, Table *out);

/* The steps of a screening, for that of absorbed effects. */

void screening_floors(const System *system, double tolerance, bool *constant, double *floors);
double screening_rounding(const System *system, size_t column);
void screening_factorise(const System *system, const double *floors, Screening *screening);
bool screening_uncentre(Design *design, const bool *active);
void screening_warn(const System *system, const Screening *screening, const Reporter *reporter);
