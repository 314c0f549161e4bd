/* The loaded models of all groups, with their inputs and outputs matched by name. */
#pragma once

#include "family/family.h"
#include "io/writer.h"
#include "table/model_file.h"

typedef struct {
    Model model;
    size_t number_count, label_count; /* of the model's inputs */
    size_t *numbers, *labels;         /* by the model's input: its place among the ensemble's */
    size_t *outputs;                  /* by the ensemble's output: the model's, or NOT_FOUND */
} Member;

/* An all-zero Ensemble is empty. */
typedef struct {
    const Family *family; /* if set, it loads every table, whatever family that names */
    Names keys;
    Member *members;
    size_t capacity;
    Schema inputs; /* all that any member needs, after any that the caller put here first */
    Names outputs;
    size_t scratch;
    bool takes_gaps;           /* its members answer rows that lack variables */
    Member *_Atomic *by_group; /* NULL, unless the groups are loaded on demand */
} Ensemble;

static inline const Member *ensemble_member(const Ensemble *ensemble, size_t index)
{
    return ensemble->by_group ? ensemble->by_group[index] : &ensemble->members[index];
}

bool ensemble_add(Ensemble *ensemble, Text key, const Table *table, const Options *options, Use use,
                  Error *error);
/* After the last member, and before any query. */
void ensemble_finish(Ensemble *ensemble);
/* Adds each group in the order of the keys, and finishes. */
bool ensemble_load(Ensemble *ensemble, const ModelFile *file, const Options *options, Use use, Error *error);
/* Takes out the members, and keeps the inputs and outputs. */
void ensemble_clear(Ensemble *ensemble);
/* Passes on what the members want their user told. */
void ensemble_warn(const Ensemble *ensemble, const Reporter *reporter);
void ensemble_free(Ensemble *ensemble);

/* One thread's memory for queries. An all-zero Workspace is ready for workspace_query. */
typedef struct {
    Query query;
    Text *labels;
    size_t scratch_capacity;
} Workspace;

Query *workspace_query(Workspace *workspace, const Ensemble *ensemble);
/* For a member that was loaded after the ensemble was finished. */
void workspace_admit(Workspace *workspace, const Member *member);
/* Gives the query a member's numbers, from a row of the ensemble's. False if it lacks one that is needed. */
bool workspace_take_numbers(Workspace *workspace, const Ensemble *ensemble, const Member *member,
                            const double *numbers);
void workspace_free(Workspace *workspace);

/* Appends a member's results as cells; empty ones if `member` is NULL. */
void ensemble_write(const Ensemble *ensemble, const Member *member, const double *out, const Style *style,
                    Buffer *text);
