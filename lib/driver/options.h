/* The one table of options: the commands parse and explain by it, and models record and restore by it. */
#pragma once

#include "family/settings.h"
#include "io/dialect.h"
#include "io/writer.h"

/* Lists of long names, as the commands and families give them. */
#define COMMON_OPTIONS "output threads seed quiet progress help version"
#define READING_OPTIONS "delimiter header no-header names skip decimal-comma na missing"
#define WRITING_OPTIONS "digits output-delimiter spreadsheet"
#define FITTING_OPTIONS "columns exclude weights group every partial"
#define APPENDING_OPTIONS "columns group bare prefix"

enum { MOST_OPTIONS = 96 };
#define ENDLESS SIZE_MAX

typedef struct {
    Settings settings;
    ReadOptions reading;
    Style style;
    Names columns, exclude, target, group, factor, weights;
    ColumnOrCount cv;
    size_t every, memory, count, missing, terminal;
    bool help, version, quiet, progress, bare, no_data;
    char *output, *predict, *boundaries, *project, *prior, *init, *joint, *at, *prefix;
    char *given[MOST_OPTIONS]; /* by place in the table: the argument as typed, "" for a flag, or NULL */
} Options;

typedef enum {
    RECORDED = 1, /* shapes the model, which therefore records it for merges */
    CARRIED = 3,  /* also passes from a --prior or --init model to the run that uses it */
} OptionRole;

typedef struct OptionSpec {
    const char *name;
    char letter;
    const char *argument; /* NULL for a flag; the choices, with bars between, for a choice */
    bool (*parse)(const struct OptionSpec *spec, const char *text, void *field, Error *error);
    size_t offset;
    unsigned role;
    const char *help;
} OptionSpec;

/* NULL past the last. */
const OptionSpec *option_at(size_t index);
/* NOT_FOUND if there is none. */
size_t option_index(const char *name);

void options_init(Options *options);
void options_free(Options *options);
/* A failure is bad usage. */
bool options_set(Options *options, size_t index, const char *argument, Error *error);
bool options_given(const Options *options, const char *name);
/* The argument in one spelling, for models to record; NULL if it was not given, or is the default choice. */
const char *options_canonical(const Options *options, size_t index, Buffer *scratch);

/* Refuses a given option that is in neither list, as not applying to `what`. Common options always pass. */
bool options_allow(const Options *options, const char *list, const char *more, const char *what,
                   Error *error);
/* Refuses options that contradict each other, and settles what follows from them. */
bool options_finish(Options *options, Error *error);
