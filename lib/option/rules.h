/* Holding the given options to the rules in their rows. `taken` is the set of options that a mode takes. */
#pragma once

#include "option/options.h"

/* Refuses a given option that is not taken, as not applying to `what`. Common options always pass. */
bool options_allow(const Options *options, const OptionSet *taken, const char *what, Error *error);
/* Refuses options that exclude each other, which they do in every mode. */
bool options_check_exclusions(const Options *options, Error *error);
/* Also refuses an option that lacks what it requires. */
bool options_check(const Options *options, const OptionSet *taken, Error *error);

/* Warns of each option that the user typed and that has no effect. */
void options_warn_idle(const Options *options, const OptionSet *taken, const Reporter *reporter);
/* Warns of each option that takes one value and was given two. */
void options_warn_repeated(const Options *options, const Reporter *reporter);
