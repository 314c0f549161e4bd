/* Warnings of columns that a fit has used, or left out, on the strength of their first rows. */
#pragma once

#include "io/columns.h"

/* Of a text column that has become a factor unasked, if it looks like dates or formatted numbers. */
void warn_of_guessed_factor(const Layout *layout, size_t column, const Reporter *reporter);
/* Of a variable that no option names, if it only counts the rows. */
void warn_of_default_variable(const Layout *layout, size_t column, const Reporter *reporter);
/* Of the columns that are no default variables: row indexes, and apart from them the others. */
void warn_of_left_out(const Layout *layout, const Indexes *columns, const Reporter *reporter);
/* The error where those are all that there was. */
bool refuse_all_left_out(const Layout *layout, const Indexes *columns, Error *error);
