/* A step of EM for Student's t, or for the Gaussian that it becomes at infinite dof, on rows with any gaps.
 */
#pragma once

#include "family/covariance.h"
#include "num/shapes.h"

/* Past this the dof count as infinite, and a Gaussian's likelihood is tested for heavy tails here. */
#define MOST_DOF 1e6

/* The distribution that a step starts from. */
typedef struct {
    const Normal *normal; /* with its precision; for a t, of its scale */
    double dof;
    bool scores_dof; /* the dof are to be estimated */
} Elliptical;

typedef struct {
    double weight, log_likelihood;
    HiddenShapeScore dof_score;
} EllipticalTotals;

/* Adds to the totals, and to the expected moments. Those weight each row by its expected precision. */
void elliptical_expect(const Elliptical *from, const Rows *rows, Shape shape, double *mean, double *scatter,
                       EllipticalTotals *totals);

/* The summary of a stepwise fit of one such distribution. For a first guess, `from` has no normal. */
typedef struct {
    Elliptical from;
    Arena arena;
    Shape shape;
    EllipticalTotals totals;
    double moments[]; /* a mean, and then a scatter */
} EllipticalSummary;

/* It starts from a Gaussian, or from the mean and scale of a t. NULL on failure. */
EllipticalSummary *elliptical_start(const Job *job, const char *family, Shape shape, Error *error);
bool elliptical_add(const Job *job, void *summary, const Rows *rows, Error *error);
bool elliptical_merge(const Job *job, void *summary, const void *other, Error *error);
void elliptical_destroy(void *summary);
void elliptical_save(const Job *job, const void *summary, Table *out);
bool elliptical_restore(const Job *job, void *summary, const Table *table, Error *error);
/* Whether the step has hardly changed the mean and the matrix, which `solved` has. */
bool elliptical_has_settled(const Job *job, const EllipticalSummary *summary, const Table *solved);

/* What EM over gaps cannot go with, in a Gaussian or a classifier; and what only it takes. */
bool elliptical_check_options(const Options *options, Error *error);
