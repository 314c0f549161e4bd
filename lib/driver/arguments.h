/* Parsers of options' arguments. Each fills a field of the type named, or fails with what it expected. */
#pragma once

#include "driver/options.h"

typedef bool ArgumentParser(const OptionSpec *spec, const char *text, void *field, Error *error);

ArgumentParser parse_flag;                                                 /* bool */
ArgumentParser parse_text, parse_label;                                    /* char * */
ArgumentParser parse_character;                                            /* char */
ArgumentParser parse_list, parse_column, parse_missing;                    /* Names */
ArgumentParser parse_count, parse_positive_count, parse_rows, parse_bytes; /* size_t */
ArgumentParser parse_seed;                                                 /* uint64_t */
ArgumentParser parse_choice, parse_wide_choice;                            /* an enumeration; size_t */
ArgumentParser parse_positive, parse_nonnegative, parse_level, parse_penalty, parse_shrinkage; /* double */
ArgumentParser parse_numbers, parse_range;                                                     /* Numbers */
ArgumentParser parse_assignments;     /* Assignments */
ArgumentParser parse_priors;          /* Settings */
ArgumentParser parse_count_range;     /* CountRange */
ArgumentParser parse_basis;           /* Basis */
ArgumentParser parse_column_or_count; /* ColumnOrCount */
