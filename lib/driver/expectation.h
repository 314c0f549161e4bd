/* What the reader should expect of a file's first row. Release it with expectation_free. */
#pragma once

#include "io/header.h"
#include "option/options.h"

/* It lists the columns that the options and the formula name. */
Expectation expectation_of_options(const Options *options, size_t sample_rows);
