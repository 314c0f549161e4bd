/* What the items of a LIST stand for: names, positions, ranges and shell patterns. */
#pragma once

#include "base/indexes.h"
#include "base/names.h"

/* The exact match; failing that the only match in another letter case, with a warning; else NOT_FOUND. */
size_t name_match(const Names *names, Text name, const Reporter *reporter);
/*
 * Appends the indexes that a LIST's items stand for, each once. If an item matches nothing, it returns false
 * and sets `*unknown` to that item's place in the list.
 */
bool list_resolve(const Names *names, const Names *list, Indexes *out, size_t *unknown,
                  const Reporter *reporter);
/* The same, but a pattern takes any of `shunned` only if it matches nothing else. */
bool list_resolve_shunning(const Names *names, const Indexes *shunned, const Names *list, Indexes *out,
                           size_t *unknown, const Reporter *reporter);

/* Whether an item is spelt as in 3, 2-5 or 6-. */
bool list_item_is_numeric(const char *item);

typedef struct {
    const char *clause; /* to follow "no such name", from its comma; or empty */
    const char *remedy; /* NULL if that of an unknown name serves */
} ListFault;

/* What else is wrong with an item that list_resolve did not know. */
ListFault list_fault(const Names *names, Text item);
