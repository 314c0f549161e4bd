#pragma once

#include "report/plot/plane.h"

/*
 * The plane in which a classifier of more than two variables shows best. It is Fisher's, for the model's
 * Gaussians or else for the data. For up to three linear classes without Gaussians, or without data, it is
 * the one that the first discriminants span.
 */
bool fisher_plane(Scene *scene, const Subject *subject, const Ellipsoids *ellipsoids, Plane *plane,
                  Error *error);
/* The mean of the subject's data; without data, where its table or its first boundary suggests. */
void fisher_centre(Scene *scene, const Subject *subject, double *centre, double *reach);
