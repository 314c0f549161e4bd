/* Penalised least squares on fewer rows than terms, as a Gaussian GLM. It never forms the terms' Gram. */
#pragma once

#include "family/family.h"

bool wide_least_squares_solve(const Job *job, const Rows *rows, Table *out, Error *error);
