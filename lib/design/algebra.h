/* What + - : * / ^ and %in% make of the right side of a formula: a list of terms, each a set of atoms. */
#pragma once

#include "design/syntax.h"

/* An all-zero TermSets is empty. */
typedef struct {
    Names spellings; /* of the atoms, in the order in which they first appear */
    Node **atoms;
    size_t capacity;
    Names terms; /* each is the bytes of its atoms' indexes, which rise; by degree, and then as written */
    bool intercept;
} TermSets;

/* `part` is the right side, or a side of its |. */
bool term_sets_expand(TermSets *sets, const Syntax *syntax, Node *part, Error *error);
void term_sets_free(TermSets *sets);

static inline size_t term_degree(Text term) { return term.length / sizeof(uint32_t); }

static inline uint32_t term_atom(Text term, size_t place)
{
    uint32_t atom;
    memcpy(&atom, term.bytes + place * sizeof atom, sizeof atom);
    return atom;
}

/* Whether a term before this one has all of its atoms but the one at `place`. A lone atom's margin is there.
 */
bool term_has_margin(const TermSets *sets, size_t term, size_t place);
