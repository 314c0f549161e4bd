/* Where EM starts from. */
#pragma once

#include "solve/em.h"
#include "solve/em_survey.h"

/* A share of the rows that keeps a rate from being 0, and is too small to matter otherwise. */
#define EM_TRACE_SHARE 1e-9

/* What the starts for one number of components share. An all-zero EmStarts is empty. */
typedef struct {
    const Component *component;
    size_t count;
    const EmSurvey *survey;
    Generator generator;
    EmSample sample;
    EmSample filled; /* the same with means in its gaps, if it has any */
    double *ranks; /* each variable's, scaled to its deviation; NULL if the component makes its own starts */
} EmStarts;

bool em_starts_prepare(EmStarts *starts, const Component *component, size_t count, const Store *rows,
                       const EmSurvey *survey, uint64_t seed, Error *error);
void em_starts_free(EmStarts *starts);
/* Replaces the fit by the start of this number. Threads call this at the same time. */
bool em_start(const EmStarts *starts, size_t number, EmFit *fit, Error *error);
