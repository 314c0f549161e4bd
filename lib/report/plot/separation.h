#pragma once

#include "report/plot/scene.h"

/*
 * Sets two directions, one after the other, that best part the rows by the classes that the subject gives
 * them. One that does not exist is 0.
 */
void separation_directions(Scene *scene, const Subject *subject, double *directions);
