/* Writing a formula's tree as text again, in one spelling. */
#pragma once

#include "design/syntax.h"

/* With backquotes where the parser needs them. */
void spell_name(const char *name, Buffer *out);
void spell_number(double number, Buffer *out);
/* Text that parses to the same tree, without spaces. */
void spell_code(const Node *node, Buffer *out);
/* The same for people, as terms are named: without backquotes. */
void spell_plainly(const Node *node, Buffer *out);
/* The whole formula, with spaces between its terms. Unless `dot` is NULL, those columns stand for ".". */
void spell_formula(const Syntax *syntax, const Names *dot, Buffer *out);
