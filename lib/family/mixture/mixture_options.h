/* The options of prml-fit mixture. */
#pragma once

#include "option/types.h"

typedef struct {
    char *of; /* NULL is the Gaussian */
    CountRange components;
    OptionalCount restarts;
    OptionalReal tolerance;
    Names fixed;
} MixtureOptions;

DECLARE_OPTIONS(mixture, MixtureOptions);

/* Whether -k is 1. */
bool mixture_options_ask_for_one(const Options *options);
