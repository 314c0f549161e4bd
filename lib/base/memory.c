#include "base/memory.h"

#include <stdint.h>
#include <string.h>

#include "base/resources.h"
#include "base/system.h"

struct ArenaPiece {
    struct ArenaPiece *older;
    void (*release)(void *);
    max_align_t contents[];
};

static void (*exhaustion_handler)(void);

void memory_on_exhaustion(void (*handler)(void)) { exhaustion_handler = handler; }

void out_of_memory(void)
{
    if (exhaustion_handler)
        exhaustion_handler();
    __builtin_trap();
}

static size_t bytes_of(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        out_of_memory();
    return larger(bytes, 1);
}

static void *checked(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

/* The calloc of glibc 2.36 passes by the thread's cache of small blocks, and takes a lock. */
void *allocate(size_t count, size_t size)
{
    enum { MOST_CACHED_BYTES = 1024 };
    const size_t bytes = bytes_of(count, size);
    if (bytes > MOST_CACHED_BYTES)
        return checked(calloc(bytes, 1));
    void *volatile memory = checked(malloc(bytes)); /* or the compiler would turn this back into calloc */
    return memset(memory, 0, bytes);
}

void *allocate_apart(size_t count, size_t size)
{
    const size_t pair = 2 * (size_t)CACHE_LINE_BYTES; /* processors fetch a line's neighbour too */
    const size_t bytes = (bytes_of(count, size) + pair - 1) / pair * pair;
    return memset(checked(aligned_alloc(pair, bytes)), 0, bytes);
}

void *reallocate(void *old, size_t count, size_t size)
{
    return checked(realloc(old, bytes_of(count, size)));
}

void *duplicate(const void *from, size_t count, size_t size)
{
    void *copy = reallocate(NULL, count, size);
    return count ? memcpy(copy, from, count * size) : copy;
}

char *duplicate_string(const char *text) { return duplicate(text, strlen(text) + 1, 1); }

void *reserve(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (items && needed <= *capacity)
        return items;
    *capacity = larger(needed, 2 * *capacity);
    return reallocate(items, *capacity, size);
}

void free_pointee(void *pointer_to_pointer)
{
    void *pointer;
    memcpy(&pointer, pointer_to_pointer, sizeof pointer);
    free(pointer);
}

static bool is_within(double bytes, double most, const char *limit, Error *error)
{
    if (bytes <= most)
        return true;
    return fail(error,
                "the model would need %.3g GB, past the limit of %s (%.3g GB); "
                "use fewer variables, terms, classes or groups",
                bytes / 1e9, limit, most / 1e9);
}

/*
 * A run that fills the machine or its control group is killed without a word, so those limits have a margin.
 * The process's own limit needs none, since past it an allocation fails and the run says so.
 */
bool memory_admits(double doubles, Error *error)
{
    const double bytes = doubles * sizeof(double);
    if (bytes < 1e7) /* spares the system calls */
        return true;
    const MemoryLimits limits = resources_memory();
    return is_within(bytes, limits.physical / 2, "half of physical memory", error) &&
           is_within(bytes, limits.cgroup / 2, "half of the cgroup's memory", error) &&
           is_within(bytes, limits.process, "memory that ulimit sets", error);
}

void *arena_object(Arena *arena, size_t size, void (*release)(void *))
{
    struct ArenaPiece *piece = allocate(sizeof *piece + size, 1);
    piece->older = arena->newest;
    piece->release = release;
    arena->newest = piece;
    return piece->contents;
}

void *arena_allocate(Arena *arena, size_t count, size_t size)
{
    return arena_object(arena, bytes_of(count, size), NULL);
}

void arena_free(Arena *arena)
{
    while (arena->newest) {
        struct ArenaPiece *piece = arena->newest;
        arena->newest = piece->older;
        if (piece->release)
            piece->release(piece->contents);
        free(piece);
    }
}

void permute(void *items, size_t count, size_t size, const size_t *order)
{
    OWNED char *old = duplicate(items, count, size);
    for (size_t k = 0; k < count; k++)
        memcpy((char *)items + k * size, old + order[k] * size, size);
}
