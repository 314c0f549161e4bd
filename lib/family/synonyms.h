/* The family that a user may have meant by an unknown name. It is only ever suggested, and never taken. */
#pragma once

#include "base/error.h"

/* The name of an estimator or a family, or else the word itself. */
const char *family_meant(const char *word);
/* Adds that name to an error as its remedy, if it would be accepted. Returns false. */
bool family_suggest(const char *word, bool (*accepts)(const char *name), Error *error);
