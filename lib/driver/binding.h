/* Finding a model's inputs among a file's columns. */
#pragma once

#include "family/family.h"
#include "io/batch.h"

/* A file's columns for each of a schema's. An all-zero RoleColumns is empty. */
typedef struct {
    Indexes numbers[ROLE_COUNT], labels[ROLE_COUNT];
} RoleColumns;

static inline Indexes *role_columns_of(RoleColumns *columns, ColumnRole role, ColumnType type)
{
    return type == COLUMN_LABEL ? &columns->labels[role] : &columns->numbers[role];
}

/* Makes a plan whose rows are laid out as the schema says. It borrows from the schema. */
void role_columns_plan(const RoleColumns *columns, const Schema *schema, Plan *plan);
/* Lets rows that lack variables count as complete. */
void plan_allow_gaps(Plan *plan, const Schema *schema);
void role_columns_free(RoleColumns *columns);

typedef struct {
    const Schema *inputs;
    const Names *key_names;
    const Table *table; /* any group's, for the columns that it was fitted on */
    bool unnamed;
    const Names *labels; /* as in Model */
} Needs;

/* What the reader should expect of the first row. Release it with expectation_free. */
Expectation needs_expectation(const Needs *needs, const Options *options);
/* By name; failing that in order, where one side has no names; else as -x says. */
bool needs_bind(const Needs *needs, const Layout *layout, const Options *options, Plan *plan,
                const Reporter *reporter, Error *error);
