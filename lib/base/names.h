/* A list of strings, numbered from 0 in order of arrival and found by hashing. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

#define NOT_FOUND SIZE_MAX

/* An all-zero Names is empty. Adding to it moves its strings. */
typedef struct {
    size_t count;
    Buffer pool;  /* each string, then a NUL */
    size_t *ends; /* the offset past each NUL */
    size_t ends_capacity;
    uint64_t *slots; /* 32 bits of hash above the index + 1; short lists have none */
    size_t slot_count;
} Names;

static inline Text names_text(const Names *names, size_t index)
{
    const size_t start = index ? names->ends[index - 1] : 0;
    return (Text){names->pool.bytes + start, names->ends[index] - start - 1};
}

static inline const char *names_at(const Names *names, size_t index)
{
    return names_text(names, index).bytes;
}

/* About the memory that its strings need, whatever it has held before. */
static inline size_t names_bytes(const Names *names)
{
    return names->pool.length + names->count * (sizeof *names->ends + 2 * sizeof *names->slots);
}

size_t names_find_text(const Names *names, Text text); /* the first match, or NOT_FOUND */
size_t names_add_text(Names *names, Text text);        /* finds it, or appends it */
size_t names_append(Names *names, Text text);          /* even if it is there */
/* Finds the first `count` of `wanted`, faster than one by one in a long list. UINT32_MAX is not found. */
void names_find_each(const Names *names, const Names *wanted, size_t count, uint32_t *found);

static inline size_t names_find(const Names *names, const char *name)
{
    return names_find_text(names, text_of(name));
}

static inline size_t names_add(Names *names, const char *name)
{
    return names_add_text(names, text_of(name));
}

size_t names_add_format(Names *names, const char *format, ...) PRINTF_LIKE(2, 3);
void names_add_numbers(Names *names, size_t count); /* "1", "2" and so on */
void names_add_all(Names *names, const Names *from);
bool names_equal(const Names *a, const Names *b); /* in the same order */
bool names_same_set(const Names *a, const Names *b);
/* For a message: "a", "b" and so on, cut short when there are many. Uses and returns `into`'s string. */
const char *names_listed(const Names *names, Buffer *into);
void names_clear(Names *names); /* keeps the memory */
void names_free(Names *names);
Names *arena_names(Arena *arena);

/* A reporter that adds its warnings to a list, and shows no progress. */
Reporter reporter_into(Names *warnings);

uint64_t hash_bytes(Text text, uint64_t seed);
/* The same for `count` texts of so many whole words, which lie `stride` bytes apart. It overlaps their work.
 */
void hash_each(const char *bytes, size_t words, size_t stride, size_t count, uint64_t seed, uint64_t *hashes);
