/* Distributions typed in place of a model file: gaussian:mean=0,0:covariance=4,2,2,3 */
#pragma once

#include "table/table.h"

/* Whether a MODEL argument has that shape, and is no file's name. */
bool typed_matches(const char *text);
bool typed_parse(const char *text, Table *table, Error *error);
