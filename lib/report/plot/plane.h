/* A plane through the space of a scene's variables, and Gaussians seen in it. */
#pragma once

#include "num/normal.h"
#include "report/plot/scene.h"

/* The point x lies at uᵢ = across[i] · (x - origin), and u stands for origin + Σ uᵢ along[i]. */
typedef struct {
    size_t width;
    double *origin, *across[2], *along[2];
    const char *labels[2];
    const char *name; /* unless it is that of the first two variables */
} Plane;

/* That of the first two variables. With one variable, the second coordinate is 0. */
Plane plane_of_variables(Scene *scene);
double plane_coordinate(const Plane *plane, size_t axis, const double *x);
void plane_point(const Plane *plane, double u, double v, double *x);

/* A subject's Gaussians, one for each class or component; none if `count` is 0. */
typedef struct {
    const Names *components; /* empty for a single Gaussian */
    const Normal *normals;
    size_t count;
    const size_t *places; /* by its variable: the scene's */
    const double *priors; /* of classes */
} Ellipsoids;

/* None unless they are Gaussians of the classifier's inputs. */
Ellipsoids ellipsoids_of_classes(const Scene *scene, const Subject *subject);
/* out += weight · Σₖ · direction, both among the scene's variables. */
void ellipsoids_apply(const Ellipsoids *ellipsoids, size_t k, double weight, const double *direction,
                      double *out);
/* A Gaussian in the plane: its mean, and the Cholesky factor (a 0; b c) of its covariance. */
typedef struct {
    double u, v, a, b, c;
} Bivariate;

Bivariate plane_marginal(const Plane *plane, const Ellipsoids *ellipsoids, size_t k);
/* Widens the panel for the ellipses at one and two standard deviations, and adds them to any `layer`. */
void plane_ellipses(const Plane *plane, const Ellipsoids *ellipsoids, size_t k, Layer *layer, Panel *panel);
/* Adds a point of data, and widens the panel for it. */
void plane_add_point(const Plane *plane, const double *x, Layer *layer, Panel *panel);
/* Labels and pads the axes, once everything that widens them is there. One variable has only x. */
void plane_frame(const Plane *plane, Panel *panel);
