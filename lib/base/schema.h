/*
 * What the columns of Rows are: each has a name, a type and a role. A row's numbers lie role by role in the
 * order of ColumnRole, and so do its labels. One name may be both a number and a label.
 */
#pragma once

#include "base/names.h"

typedef enum {
    COLUMN_NUMBER,
    COLUMN_OUTCOME, /* a number that is read from 0/1, true/false, yes/no or --success */
    COLUMN_LABEL,
} ColumnType;

/* The reader multiplies the last numbers into a weight, and stored rows take the last label for the fold. */
typedef enum {
    ROLE_VARIABLE,
    ROLE_TARGET,
    ROLE_ABSORBED,
    ROLE_OFFSET,
    ROLE_TRIALS,
    ROLE_EXPOSURE,
    ROLE_CLUSTER,
    ROLE_PRECISION,
    ROLE_WEIGHT,
    ROLE_FOLD,
    ROLE_COUNT
} ColumnRole;

typedef struct {
    const char *name; /* in messages, and in a model's `variable` rows */
    ColumnType type;  /* the estimator chooses that of variables and targets */
    bool recorded;    /* a model names such columns in `variable` rows of this name */
    bool shared;      /* its columns may have other roles too, where the user names them */
} RoleTraits;

const RoleTraits *role_traits(ColumnRole role);

/* An all-zero Schema is empty. */
typedef struct {
    Names numbers[ROLE_COUNT], labels[ROLE_COUNT];
    bool outcomes[ROLE_COUNT]; /* a role's numbers are of one type: that of the last one added */
    char *success;             /* the label of the outcome 1, or NULL */
} Schema;

/* These add no name twice to one role's numbers, or to its labels. */
void schema_add(Schema *schema, const char *name, ColumnRole role, ColumnType type);
void schema_add_names(Schema *schema, const Names *names, ColumnRole role, ColumnType type);
void schema_add_all(Schema *schema, const Schema *from);
/* Gives all of a role's columns one type. */
void schema_set_type(Schema *schema, ColumnRole role, ColumnType type);
/* NULL is none. */
void schema_set_success(Schema *schema, const char *success);
void schema_free(Schema *schema);

const Names *schema_names(const Schema *schema, ColumnRole role, ColumnType type);
/* Adds the names of a role's numbers and then of its labels, each once. */
void schema_list(const Schema *schema, ColumnRole role, Names *names);

/* Where a role's columns start among a row's numbers or, for COLUMN_LABEL, among its labels. */
static inline size_t schema_place(const Schema *schema, ColumnRole role, ColumnType type)
{
    const Names *lists = type == COLUMN_LABEL ? schema->labels : schema->numbers;
    size_t place = 0;
    for (ColumnRole before = 0; before < role; before++)
        place += lists[before].count;
    return place;
}

/* The name of one of a row's numbers. */
const char *schema_number_name(const Schema *schema, size_t place);

/* How many numbers, or how many labels, a row has. */
static inline size_t schema_width(const Schema *schema, ColumnType type)
{
    return schema_place(schema, ROLE_COUNT, type);
}

static inline bool schema_has(const Schema *schema, ColumnRole role)
{
    return schema->numbers[role].count || schema->labels[role].count;
}

/* Of a row's numbers: the one in a role that has at most one column, or 1 if it has none. */
static inline double schema_number_or_one(const Schema *schema, ColumnRole role, const double *numbers)
{
    return schema->numbers[role].count ? numbers[schema_place(schema, role, COLUMN_NUMBER)] : 1;
}

/* A role's numbers, be they outcomes or not. */
static inline const Names *schema_numbers(const Schema *schema, ColumnRole role)
{
    return &schema->numbers[role];
}
static inline const Names *schema_labels(const Schema *schema, ColumnRole role)
{
    return &schema->labels[role];
}

/* The variables that are numbers, and those that are labels. */
static inline const Names *schema_variables(const Schema *schema) { return &schema->numbers[ROLE_VARIABLE]; }
static inline const Names *schema_factors(const Schema *schema) { return &schema->labels[ROLE_VARIABLE]; }

static inline bool schema_has_classes(const Schema *schema) { return schema->labels[ROLE_TARGET].count > 0; }

/* The column of classes, or else the numeric targets. */
static inline const Names *schema_targets(const Schema *schema)
{
    return schema_has_classes(schema) ? &schema->labels[ROLE_TARGET] : &schema->numbers[ROLE_TARGET];
}
