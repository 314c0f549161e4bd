/* Reading one atom of a formula, such as x, log(x), poly(x, 3), ns(x, 4) or site. */
#pragma once

#include "design/formula.h"

/* Adds the variables, factors and features that it needs. The formula has room for a factor or a basis. */
bool atom_read(Atom *atom, Node *node, Formula *formula, const Scope *scope);
/* A logical atom with a column for false before its column for true. NULL on failure. */
const Atom *atom_with_false(const Atom *atom, Node *node, Formula *formula, const Scope *scope);
/* Resolves an expression, and appends it under its plain name. */
bool variables_append(Variables *variables, Node *node, Arena *arena, const Scope *scope);
