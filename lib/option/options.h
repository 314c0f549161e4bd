/*
 * Options come in groups. A group is a struct of values and a table with a row for each option, and it
 * belongs to the module that reads it. To add an option, add a member and a row.
 *
 * A header says `DECLARE_OPTIONS(penalty, PenaltyOptions)`, which gives `penalty_options(options)`, and the
 * module defines `penalty_option_group`. Commands, estimators and families say what they take with an
 * OptionSet, such as `OPTIONS(OPTION_GROUP(term), OPTION(penalty, ridge))`.
 */
#pragma once

#include "base/schema.h"

typedef struct Option Option;
typedef struct OptionGroup OptionGroup;
typedef struct Options Options;

/* A kind of argument. option/types.h has the common ones. */
typedef struct {
    size_t size; /* of the member that holds it */
    /* The member holds its default or an earlier argument's value. A failure is bad usage. */
    bool (*parse)(const Option *option, const char *text, void *value, Error *error);
    bool accumulates; /* a repeated option adds to its value */

    /* Optional. */
    void (*spell)(const void *value, Buffer *out); /* the canonical text; otherwise it is as typed */
    bool (*is_implied)(const void *value);         /* the value goes without saying, so no model records it */
    void (*release)(void *value);
    void (*list_columns)(const void *value, Names *columns); /* for an option that claims columns */
} OptionType;

/* One option, a group, a case, or a union of sets. NULL is the empty set. The macros below make them. */
typedef struct OptionSet {
    const OptionGroup *group;
    size_t offset;                          /* of the option's member, or WHOLE_GROUP */
    const struct OptionSet *const *members; /* up to &option_set_end */
    bool (*holds)(const Options *options);
    const char *phrase;
    const struct OptionSet *(*member_at)(size_t index); /* in place of `members` */
} OptionSet;

#define WHOLE_GROUP SIZE_MAX
extern const OptionSet option_set_end;

#define OPTION(name, member) \
    (&(const OptionSet){&name##_option_group, offsetof(name##_option_values, member)})
#define OPTION_GROUP(name) (&(const OptionSet){&name##_option_group, WHOLE_GROUP})
#define OPTIONS(...) (&(const OptionSet){.members = (const OptionSet *const[]){__VA_ARGS__, &option_set_end}})
/* A union that a function lists, such as that of a registry's rows. */
#define OPTIONS_LISTED_BY(function) (&(const OptionSet){.member_at = (function)})
/* For a rule that turns on a value: a test, and the words for it, such as "--basis fourier". */
#define OPTION_CASE(test, words) (&(const OptionSet){.holds = (test), .phrase = (words)})

typedef enum {
    OPTION_UNRECORDED,
    OPTION_RECORDED, /* shapes the model, which therefore records it for merges */
    OPTION_CARRIED,  /* also passes from a --prior or --init model to the run that uses it */
} OptionRecord;

struct Option {
    const char *name;
    char letter;
    const char *argument; /* NULL for a flag; the choices, with bars between, for a choice */
    const OptionType *type;
    const char *help;

    /* OPTION_AT fills these three. */
    const OptionGroup *group;
    size_t offset, size;

    OptionRecord record;
    const char *recorded_as; /* if a model may record another option of its name */
    ColumnRole claims;       /* the role of the columns that it names; 0, that of variables, is none */

    /*
     * Rules, which count once the option is given. A set is met by any of its members. `requires` and
     * `idle_unless` do not count in a mode that takes none of their options.
     */
    const OptionSet *requires, *excludes;     /* a breach is bad usage */
    const OptionSet *idle_unless, *idle_with; /* a breach is a warning that the option has no effect */
};

#define OPTION_AT(name, member)                                                      \
    .group = &name##_option_group, .offset = offsetof(name##_option_values, member), \
    .size = sizeof(((name##_option_values *)0)->member)

/* The order of --help. Groups of one section stand as the command lists them. */
typedef enum {
    SECTION_MODE = -2,
    SECTION_COLUMNS,
    SECTION_MODEL, /* the default */
    SECTION_RESULTS,
    SECTION_READING,
    SECTION_WRITING,
    SECTION_COMMON, /* every mode takes these */
} OptionSection;

struct OptionGroup {
    const Option *rows;
    size_t count;
    const void *defaults; /* they own no memory */
    size_t size;
    OptionSection section;
};

/* The start of a group's initialiser: its rows, then the members whose default is not 0. */
#define OPTION_TABLE(name, table, ...) \
    table, COUNT_OF(table), &(const name##_option_values){__VA_ARGS__}, sizeof(name##_option_values)

/* The groups that have been touched; the others have their defaults. An all-zero Options is empty. */
struct Options {
    struct OptionValues {
        const OptionGroup *group;
        void *values;
        struct OptionUse *uses; /* by row */
    } * groups;
    size_t count, capacity;
};

static inline const void *options_values(const Options *options, const OptionGroup *group)
{
    for (size_t i = 0; i < options->count; i++)
        if (options->groups[i].group == group)
            return options->groups[i].values;
    return group->defaults;
}

/* For a value that the program settles. It does not count as given. */
void *options_edit(Options *options, const OptionGroup *group);

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses. */
#define DECLARE_OPTIONS(name, Type)                                               \
    extern const OptionGroup name##_option_group;                                 \
    static inline const Type *name##_options(const Options *all)                  \
    {                                                                             \
        return options_values(all, &name##_option_group);                         \
    }                                                                             \
    static inline __attribute__((unused)) Type *name##_options_edit(Options *all) \
    {                                                                             \
        return options_edit(all, &name##_option_group);                           \
    }                                                                             \
    typedef Type name##_option_values
/* NOLINTEND(bugprone-macro-parentheses) */

/* Distinct options, in order of arrival. An all-zero OptionList is empty. */
typedef struct {
    const Option **at;
    size_t count, capacity;
} OptionList;

void option_list_add(OptionList *list, const OptionSet *set);
void option_list_free(OptionList *list);

/* &option_set_end past the last. */
const OptionSet *option_set_member(const OptionSet *set, size_t index);
bool option_set_has(const OptionSet *set, const Option *option);
static inline const char *option_recorded_name(const Option *option)
{
    return option->recorded_as ? option->recorded_as : option->name;
}
/* The set's option that a model records under that name, or NULL. */
const Option *option_named(const OptionSet *set, const char *name);
/* The row of an OPTION(...). */
const Option *option_row(const OptionSet *single);

void options_free(Options *options);
/* As if the user had typed it. `argument` is NULL for a flag. A failure is bad usage. */
bool options_set(Options *options, const Option *option, const char *argument, Error *error);
/* The same for an option that comes from a model. It draws no warning, since the user did not type it. */
bool options_inherit(Options *options, const Option *option, const char *argument, Error *error);
/* Puts the set's options back to their defaults, so that they are neither used nor recorded. */
void options_withdraw(Options *options, const OptionSet *set);

/* Whether any option of the set was given, or any case of it holds. */
bool options_given(const Options *options, const OptionSet *set);
/* The argument as typed: "" for a flag, NULL if it was not given. */
const char *options_argument(const Options *options, const Option *option);
/* Whether a repeat of the option replaced another value, and whether it came from a model. */
bool options_overridden(const Options *options, const Option *option);
bool options_inherited(const Options *options, const Option *option);
/* The argument in one spelling, as a model records it; NULL if it records none. */
const char *options_recorded(const Options *options, const Option *option, Buffer *scratch);
/* Adds the options that were given. */
void options_list_given(const Options *options, OptionList *list);

static inline const void *options_member(const Options *options, const Option *option)
{
    return (const char *)options_values(options, option->group) + option->offset;
}
