#pragma once

#include "report/plot/plane.h"

/*
 * The plane in which a classifier of more than two variables shows best: Fisher's if it has Gaussians, else
 * the one that its first discriminants span. Either holds the whole decision of up to three linear classes.
 */
bool fisher_plane(Scene *scene, const Subject *subject, const Ellipsoids *ellipsoids, Plane *plane,
                  Error *error);
/* The mean of the subject's data; without data, where its table or its first boundary suggests. */
void fisher_centre(Scene *scene, const Subject *subject, double *centre, double *reach);
