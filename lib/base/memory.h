/* Allocation that never returns NULL, scoped release, and arenas. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "base/error.h"

/* Says what ends the program when an allocation fails. Call it before any thread starts. */
void memory_on_exhaustion(void (*handler)(void));
/* Calls that handler. Without one, or if it returns, the program traps. */
_Noreturn void out_of_memory(void);

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

void *allocate(size_t count, size_t size) NEVER_NULL; /* zeroed */
/* The same, in cache lines of its own, so that a thread that keeps writing there does not slow the others. */
void *allocate_apart(size_t count, size_t size) NEVER_NULL;
void *reallocate(void *old, size_t count, size_t size) NEVER_NULL;
void *duplicate(const void *from, size_t count, size_t size) NEVER_NULL;
char *duplicate_string(const char *text) NEVER_NULL;
/* Makes room for `needed` items, at least doubling `*capacity` when it grows. */
void *reserve(void *items, size_t *capacity, size_t needed, size_t size) NEVER_NULL;
/* Moves item order[k] to place k. */
void permute(void *items, size_t count, size_t size, const size_t *order);

#define NEW(type, count) ((type *)allocate(count, sizeof(type)))
#define RESERVE(items, capacity, needed) ((items) = reserve(items, &(capacity), needed, sizeof *(items)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* `SCOPED(names_free) Names names = {0};` and `OWNED double *x = NEW(...);` end with their block. */
#define SCOPED(release) __attribute__((cleanup(release), unused))
#define OWNED SCOPED(free_pointee)
void free_pointee(void *pointer_to_pointer);

/* Refuses a model of so many doubles if they would not fit in the memory that the run may use. */
bool memory_admits(double doubles, Error *error);

/* Zeroed allocations that are freed together. An all-zero Arena is empty. */
typedef struct {
    struct ArenaPiece *newest;
} Arena;

void *arena_allocate(Arena *arena, size_t count, size_t size) NEVER_NULL;
/* Also calls `release` on the object when the arena is freed. */
void *arena_object(Arena *arena, size_t size, void (*release)(void *)) NEVER_NULL;
void arena_free(Arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_allocate(arena, count, sizeof(type)))

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t larger(size_t a, size_t b) { return a > b ? a : b; }
