#include "base/indexes.h"

#include "base/memory.h"

void indexes_add(Indexes *indexes, size_t index)
{
    RESERVE(indexes->at, indexes->capacity, indexes->count + 1);
    indexes->at[indexes->count++] = index;
}

void indexes_add_all(Indexes *indexes, const Indexes *from)
{
    for (size_t i = 0; i < from->count; i++)
        indexes_add(indexes, from->at[i]);
}

bool indexes_have(const Indexes *indexes, size_t index)
{
    for (size_t i = 0; i < indexes->count; i++)
        if (indexes->at[i] == index)
            return true;
    return false;
}

void indexes_free(Indexes *indexes)
{
    free(indexes->at);
    *indexes = (Indexes){0};
}
