/* The options of prml-fit mixture. */
#pragma once

#include "option/types.h"

typedef struct {
    CountRange components;
    OptionalCount restarts;
    OptionalReal tolerance;
    Names fixed;
} MixtureOptions;

DECLARE_OPTIONS(mixture, MixtureOptions);
