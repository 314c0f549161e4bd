/* The targets of a picture's data. A formula's may be expressions, which the data has no column for. */
#pragma once

#include "design/formula.h"
#include "io/batch.h"
#include "report/plot/scene.h"

/* How one target comes from a row as it is read. */
typedef struct {
    const Formula *formula;   /* NULL if it is a column as it stands */
    const Variable *variable; /* among the formula's targets; NULL for its label */
    size_t *numbers, *labels; /* by the formula's input: its place in the row */
    size_t place;             /* of its column, if it has one */
} TargetSource;

typedef struct {
    Scene *scene;
    TargetKind kind;
    size_t count;
    TargetSource *sources;
    ColumnOrCount trials; /* as the models have them; successes are drawn as their share of these */
    size_t trials_place;
    Names columns;   /* the names that they read */
    double *numbers; /* room for any formula's inputs */
    Text *labels;
    Arena arena;
} Targets;

bool targets_init(Targets *targets, Scene *scene, TargetKind kind, Error *error);
void targets_free(Targets *targets);
/* Adds a file's columns to a plan that has the models' inputs, and says in the scene whether there are any.
 */
bool targets_plan(Targets *targets, const Layout *layout, Plan *plan, Error *error);
/* These are false where an expression has no value. The label may come to lie in `room`. */
bool targets_numbers(const Targets *targets, const Rows *rows, size_t row, double *out);
bool targets_label(const Targets *targets, const Rows *rows, size_t row, char room[NUMBER_ROOM], Text *label);
