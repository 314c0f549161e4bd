/* The functions of the data that a regression can fit, known from its terms alone. */
#pragma once

#include "design/design.h"
#include "table/table.h"

/* An all-zero Span is empty. */
typedef struct {
    Design design;
    Names keys;           /* by space: what tells it from any other, in any model */
    struct Space *spaces; /* see span.c */
    size_t capacity;
    Names products;  /* each is the indexes of its spaces, rising */
    Names offsets;   /* the keys of their spaces */
    bool incomplete; /* some product was too long to keep */
} Span;

/* Call span_free even if this fails. */
bool span_load(Span *span, const Table *table, Error *error);
/* True only if, on any rows, `large` can fit whatever `small` can. It may miss a containment. */
bool span_contains(const Span *large, const Span *small);
void span_free(Span *span);
