/* One model as its file has it: rows of parameter, component, row, column and value. */
#pragma once

#include "base/names.h"
#include "num/moments.h"
#include "table/parameter.h"

typedef enum { FIELD_PARAMETER, FIELD_COMPONENT, FIELD_ROW, FIELD_COLUMN, FIELD_COUNT } Field;

typedef struct {
    uint32_t fields[FIELD_COUNT]; /* indexes into the table's strings */
    double value;                 /* NaN is an empty cell */
} Entry;

enum { FAMILY_NAME_SIZE = 32 };

/* An all-zero Table is empty. Putting an entry moves the strings that the table has handed out. */
typedef struct {
    char family[FAMILY_NAME_SIZE];
    Entry *entries;
    size_t count, capacity;
    size_t cleared; /* so many entries are left from before table_clear, as guesses of the next */
    Names own_strings;
    const Names *shared_strings; /* if set, the table is a view into a file, to be read only */
} Table;

static inline const Names *table_strings(const Table *table)
{
    return table->shared_strings ? table->shared_strings : &table->own_strings;
}

static inline const char *table_field(const Table *table, size_t entry, Field field)
{
    return names_at(table_strings(table), table->entries[entry].fields[field]);
}

void table_set_family(Table *table, const char *family);
bool table_is(const Table *table, const char *family);
void table_clear(Table *table); /* keeps the memory, and the strings if they are few */
void table_free(Table *table);

/* NULL is an empty cell. */
void table_put(Table *table, const char *parameter, const char *component, const char *row,
               const char *column, double value);
void table_put_value(Table *table, const char *parameter, double value);
void table_put_text(Table *table, const char *parameter, const char *text);
/* Appends one entry of another table, under a parameter name of its own or, with NULL, the same. */
void table_put_entry(Table *table, const char *parameter, const Table *from, size_t entry);
/* Appends the entries whose parameter is in a space-separated list; all of them if it is NULL. */
void table_copy(Table *table, const Table *from, const char *parameters);

/* Takes out the entries whose parameter is in a space-separated list. */
void table_remove(Table *table, const char *parameters);
/* Changes the value of a parameter's first entry, or puts one. */
void table_set_value(Table *table, const char *parameter, double value);

/*
 * These serve to append many entries with few names. They give the index of a string, the indexes of a list
 * (which the caller frees), and an entry that has only its parameter.
 */
uint32_t table_intern(Table *table, const char *text);
uint32_t table_intern_number(Table *table, double number); /* spelled as a value is */
/* The prefix, and then the number spelled so. */
const char *table_numbered_name(const char *prefix, double number, Buffer *into);
uint32_t *table_intern_all(Table *table, const Names *names);
Entry table_entry(Table *table, const char *parameter);
void table_append(Table *table, Entry entry);

/* The index of the next entry of a parameter at or after `from`; table->count if there is none. */
size_t table_next(const Table *table, const char *parameter, size_t from);
#define FOR_ENTRIES(i, table, parameter)                                   \
    for (size_t i = table_next(table, parameter, 0); (i) < (table)->count; \
         (i) = table_next(table, parameter, (i) + 1))

/* A parameter's entries lie together, so what depends only on it is found once for each run of them. */
static inline size_t table_run_end(const Table *table, size_t first)
{
    size_t end = first + 1;
    while (end < table->count &&
           table->entries[end].fields[FIELD_PARAMETER] == table->entries[first].fields[FIELD_PARAMETER])
        end++;
    return end;
}

bool table_has(const Table *table, const char *parameter);
double table_value(const Table *table, const char *parameter);     /* the first entry's, or NaN */
const char *table_text(const Table *table, const char *parameter); /* the first entry's component, or NULL */
/* The argument of an option that the fit recorded: "" for a flag, NULL if it was not given. */
const char *table_option(const Table *table, const char *name);
/* Adds the distinct non-empty names in one field of a parameter's entries. */
void table_names(const Table *table, const char *parameter, Field field, Names *names);

typedef enum {
    MATRIX_GENERAL,
    MATRIX_SYMMETRIC, /* written as its upper triangle; read from either, whole, with 0 for absent pairs */
    MATRIX_DIAGONAL,  /* the array holds the diagonal alone */
} MatrixForm;

/* An array's dimensions, slowest first. A NULL axis has length 1 and an empty cell. */
typedef struct {
    const Names *components, *rows, *columns;
    MatrixForm form;
    bool sparse;          /* zeros are not written, and what is absent reads as 0 */
    bool empty_is_absent; /* a row without a value is no error */
} Axes;

/* The axes of a covariance or scatter, for each component if there are any. */
Axes axes_of_shape(Shape shape, const Names *components, const Names *variables);
void table_put_array(Table *table, const char *parameter, Axes axes, const double *values);
/* Fails on an entry that is missing, empty, off the axes, or given twice with two values. */
bool table_get_array(const Table *table, const char *parameter, Axes axes, double *values, Error *error);

enum { AXIS_COMPONENT, AXIS_ROW, AXIS_COLUMN, AXIS_COUNT };
typedef void EntryVisitor(void *context, const size_t place[AXIS_COUNT], double value);

/*
 * Visits each entry of an array that is too sparse to hold whole. It fails on an entry that is empty or lies
 * off the axes.
 */
bool table_visit(const Table *table, const char *parameter, Axes axes, EntryVisitor *visit, void *context,
                 Error *error);

/*
 * Adds the variables that a parameter's rows name. Returns false if they have no names of the user's: a typed
 * distribution without names=, or a hand-written one with an empty `row`, whose variable is then "x".
 */
bool table_variables(const Table *table, const char *parameter, Names *variables);
/*
 * Sets index[j] to the model's name that stands for the data's j-th: by name, or in order where either side
 * has no names of its own. `what` is "variables" or "categories".
 */
bool bind_names(const Names *model, bool model_named, const Names *data, const char *what, size_t *index,
                Error *error);
/* Whether all are column positions, as data without a header has. */
bool names_are_positions(const Names *names);
