/* The options of prml-fit student. */
#pragma once

#include "option/types.h"

typedef struct {
    OptionalReal dof;
} StudentOptions;

DECLARE_OPTIONS(student, StudentOptions);
