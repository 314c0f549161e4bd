/* Arithmetic on one row's cells: log(x), I(a / b), site == "north", days(t). */
#pragma once

#include "design/syntax.h"

/* Names of columns, by how their cells are read. A column may be in both lists. */
typedef struct {
    Names numbers, labels;
} Inputs;

/* One row's cells, in the order of some Inputs. */
typedef struct {
    const double *numbers;
    const Text *labels;
} Cells;

typedef struct {
    const Syntax *syntax;
    const Inputs *known; /* a column that is among the labels alone holds text; any other holds numbers */
    Inputs *used;        /* grows as expressions are resolved; NULL where only constants may stand */
    Error *error;
} Scope;

void inputs_free(Inputs *inputs);
/* Whether a node names a column, and whether it names one of text. */
bool scope_has_column(const Scope *scope, const Node *node);
bool scope_holds_text(const Scope *scope, const Node *node);

/* Checks a tree, and ties its names to inputs and its calls to functions. */
bool expression_resolve(Node *node, const Scope *scope);
/* Ties a name to a column that is read as text. */
void expression_resolve_label(Node *name, const Scope *scope);
/* Of a resolved tree. True is 1, and NaN stands for any failure. */
double expression_value(const Node *node, const Cells *cells);
/* Fails with the reason why the expression, called `name`, has no finite value in this row. */
bool expression_refuse(const Node *node, const char *name, const Cells *cells, Error *error);
