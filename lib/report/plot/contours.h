/* The contours of a density of two unknowns, each around the smallest region of some probability. */
#pragma once

#include "num/random.h"
#include "report/plot/partition.h"

/* A place is in coordinates of the type's own, which are independent and have no bounds. */
typedef struct {
    Place (*draw)(const double *parameters, Random *random);
    double (*log_density)(const double *parameters, Place place); /* of the unknowns, but for a constant */
    Place (*shown)(const double *parameters, Place place);        /* where the panel has it */
} JointType;

typedef struct {
    const JointType *type;
    double parameters[4];
} Joint;

/* Of α₁, α₂ and α₃, shown in the triangle (0, 0), (1, 0), (½, √3/2). */
extern const JointType dirichlet_joint;
/* Of the mean, strength, shape and rate, shown as the precision against the mean. */
extern const JointType normal_gamma_joint;

/*
 * Adds them, and widens the axes. With an empty title each has a colour and an entry in the legend; otherwise
 * all have the ink, and the title.
 */
void contours_draw(Figure *figure, Panel *panel, const Joint *joint, Ink ink, const char *title);
