/* Fits a mixture without a given start: EM from several seeded ones, of which the best is kept. */
#pragma once

#include "family/mixture/em.h"
#include "family/mixture/mixture_options.h"
#include "family/mixture/survey.h"

/* The survey has found `count` distinct rows or more. */
bool search(Climb *best, size_t count, const Store *rows, const Survey *survey, const Rules *rules,
            const Options *options, Error *error);
