/* A growing list of places in some other list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* An all-zero Indexes is empty. */
typedef struct {
    size_t *at;
    size_t count, capacity;
} Indexes;

void indexes_add(Indexes *indexes, size_t index);
void indexes_add_all(Indexes *indexes, const Indexes *from);
bool indexes_have(const Indexes *indexes, size_t index);
void indexes_free(Indexes *indexes);
