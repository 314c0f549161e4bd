/* The kinds of argument that several groups share. A module may declare an OptionType of its own. */
#pragma once

#include "option/options.h"

/* In these two, `value` is the default until the option is given. */
typedef struct {
    double value;
    bool given;
} OptionalReal;

typedef struct {
    size_t value;
    bool given;
} OptionalCount;

typedef enum { TUNING_NONE, TUNING_FIXED, TUNING_AUTOMATIC } Tuning;

/* A number, or a word such as `cv` that leaves it to the fit. */
typedef struct {
    Tuning tuning;
    double value;  /* 0 unless it is fixed */
    bool cautious; /* cv1se: the largest value within one standard error of the best */
} Tunable;

typedef struct {
    size_t count;
    double *values;
} Numbers;

/* NAME=VALUE,... */
typedef struct {
    Names names;
    double *values;
} Assignments;

typedef struct {
    size_t first, last;
} CountRange;

/* COL|N. Once it is given, it has one or the other. */
typedef struct {
    char *column;
    size_t count;
} ColumnOrCount;

/* The rows of `inf`. */
#define ENDLESS SIZE_MAX

extern const OptionType option_flag;                                       /* bool */
extern const OptionType option_character;                                  /* char */
extern const OptionType option_path, option_text, option_label;            /* char * */
extern const OptionType option_list, option_spellings, option_column;      /* Names */
extern const OptionType option_count, option_positive_count;               /* size_t */
extern const OptionType option_count_or_endless, option_bytes;             /* size_t */
extern const OptionType option_optional_count;                             /* OptionalCount, from 1 up */
extern const OptionType option_seed;                                       /* uint64_t */
extern const OptionType option_choice;                                     /* an enum, whose 0 is implied */
extern const OptionType option_positive, option_nonnegative, option_level; /* OptionalReal */
extern const OptionType option_share;                                      /* OptionalReal, from 0 to 1 */
extern const OptionType option_nonnegative_or_cv, option_share_or_auto;    /* Tunable */
extern const OptionType option_numbers, option_range, option_levels;       /* Numbers */
extern const OptionType option_assignments;                                /* Assignments */
extern const OptionType option_count_range;                                /* CountRange */
extern const OptionType option_column_or_count;                            /* ColumnOrCount */

/* For parsers elsewhere. */

/* Fails as bad usage, saying that the argument is not `what`. */
bool argument_refuse(const Option *option, const char *text, const char *what, Error *error);
/* Takes 1e6 too. NOT_FOUND unless it is a whole number from 0 to 2^53. */
size_t argument_count(Text text);
/* The word's place among choices with bars between, or NOT_FOUND. */
size_t argument_choice(const char *choices, Text word);
/* Replaces `numbers`. False unless the text is a list of finite numbers. */
bool argument_numbers(const char *text, Numbers *numbers);
