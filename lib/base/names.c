#include "base/names.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/isa.h"

enum { SEARCHED_IN_TURN = 4, MOST_LISTED = 10, FOUND_TOGETHER = 32, FIRST_POOL_BYTES = 24 };
enum { FEWEST_DENSE_SLOTS = 1 << 19 };

#define GOLDEN_RATIO 0x9E3779B97F4A7C15U /* its fraction, in 64 bits */

static uint64_t mix(uint64_t x)
{
    x = (x ^ x >> 32) * GOLDEN_RATIO;
    return (x ^ x >> 29) * 0xBF58476D1CE4E5B9U;
}

uint64_t hash_bytes(Text text, uint64_t seed)
{
    uint64_t hash = seed + text.length, word = 0;
    size_t at = 0;
    for (; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.bytes + at, sizeof word);
        hash = mix(hash ^ word);
    }
    for (word = 0; at < text.length; at++)
        word = (word | (unsigned char)text.bytes[at]) << 8;
    hash = mix(hash ^ word);
    return hash ^ hash >> 32;
}

void hash_each(const char *bytes, size_t words, size_t stride, size_t count, uint64_t seed, uint64_t *hashes)
{
    enum { TOGETHER = 8 };
    uint64_t word;
    for (size_t first = 0; first < count; first += TOGETHER) {
        const size_t end = smaller(first + TOGETHER, count);
        for (size_t i = first; i < end; i++)
            hashes[i] = seed + words * sizeof word;
        for (size_t at = 0; at < words * sizeof word; at += sizeof word) {
            for (size_t i = first; i < end; i++) {
                memcpy(&word, bytes + i * stride + at, sizeof word);
                hashes[i] = mix(hashes[i] ^ word);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t hash = mix(hashes[i]);
        hashes[i] = hash ^ hash >> 32;
    }
}

/* All of a short text, as two words that tell it from any other of its length. */
typedef struct {
    uint64_t start, end;
} Words;

static inline bool is_short(Text text) { return text.length <= sizeof(Words); }

ALWAYS_INLINE Words words_of(Text text)
{
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    Words words = {0};
    uint32_t start, end;
    if (text.length >= sizeof words.start) {
        memcpy(&words.start, bytes, sizeof words.start);
        memcpy(&words.end, bytes + text.length - sizeof words.end, sizeof words.end);
    } else if (text.length >= sizeof start) {
        memcpy(&start, bytes, sizeof start);
        memcpy(&end, bytes + text.length - sizeof end, sizeof end);
        words.start = (uint64_t)end << 32 | start;
    } else if (text.length) {
        words.start = (uint64_t)(bytes[0] | bytes[text.length / 2] << 8 | bytes[text.length - 1] << 16);
    }
    return words;
}

ALWAYS_INLINE uint32_t hash_of(Text text)
{
    if (!is_short(text))
        return (uint32_t)hash_bytes(text, 0);
    const Words words = words_of(text);
    return (uint32_t)(mix(words.start + (words.end + text.length) * GOLDEN_RATIO) >> 32);
}

/* Most labels are short, and a call to memcmp would be much of the time to find one. */
ALWAYS_INLINE bool is_same(Text a, Text b)
{
    if (a.length != b.length || !is_short(a))
        return text_equal(a, b);
    const Words ours = words_of(a), theirs = words_of((Text){b.bytes, a.length});
    return ours.start == theirs.start && ours.end == theirs.end;
}

/* The slot that holds `text`, or the empty one where it belongs. */
ALWAYS_INLINE uint64_t *slot_for(const Names *names, Text text, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        uint64_t *slot = &names->slots[at & (names->slot_count - 1)];
        if (!*slot || (*slot >> 32 == hash && is_same(text, names_text(names, (uint32_t)*slot - 1))))
            return slot;
    }
}

static uint64_t slot_of(uint32_t hash, size_t index) { return (uint64_t)hash << 32 | (index + 1); }

static void index_name(Names *names, size_t index)
{
    const Text text = names_text(names, index);
    const uint32_t hash = hash_of(text);
    uint64_t *slot = slot_for(names, text, hash);
    if (!*slot)
        *slot = slot_of(hash, index);
}

size_t names_find_text(const Names *names, Text text)
{
    if (names->slots)
        return (size_t)(uint32_t)*slot_for(names, text, hash_of(text)) - 1;
    for (size_t i = 0; i < names->count; i++)
        if (is_same(text, names_text(names, i)))
            return i;
    return NOT_FOUND;
}

/* A search waits for its slot, then the string's offset, then its bytes. Here the waits of several overlap.
 */
static void find_together(const Names *names, const Names *wanted, size_t first, size_t count,
                          uint32_t *found)
{
    uint32_t hashes[FOUND_TOGETHER], guesses[FOUND_TOGETHER];
    const size_t mask = names->slot_count - 1;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of(names_text(wanted, first + i));
        __builtin_prefetch(&names->slots[hashes[i] & mask]);
    }
    for (size_t i = 0; i < count; i++) {
        guesses[i] = (uint32_t)names->slots[hashes[i] & mask];
        __builtin_prefetch(&names->ends[guesses[i] - (guesses[i] > 0)]);
    }
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(names_text(names, guesses[i] - (guesses[i] > 0)).bytes);
    for (size_t i = 0; i < count; i++)
        found[first + i] = (uint32_t)*slot_for(names, names_text(wanted, first + i), hashes[i]) - 1;
}

void names_find_each(const Names *names, const Names *wanted, size_t count, uint32_t *found)
{
    if (names->count > FOUND_TOGETHER) {
        for (size_t first = 0; first < count; first += FOUND_TOGETHER)
            find_together(names, wanted, first, smaller(FOUND_TOGETHER, count - first), found);
    } else {
        for (size_t i = 0; i < count; i++)
            found[i] = (uint32_t)names_find_text(names, names_text(wanted, i));
    }
}

/* A slot has its string's hash, so the strings are read only for the first table. */
static void grow_slots(Names *names, size_t count)
{
    OWNED uint64_t *old = names->slots;
    const size_t old_count = names->slot_count;
    names->slot_count = larger(32, 2 * old_count);
    names->slots = NEW(uint64_t, names->slot_count);
    for (size_t i = 0; !old && i < count; i++)
        index_name(names, i);
    for (size_t i = 0; old && i < old_count; i++) {
        size_t at = old[i] >> 32 & (names->slot_count - 1);
        while (old[i] && names->slots[at])
            at = (at + 1) & (names->slot_count - 1);
        names->slots[at] |= old[i];
    }
}

/* Each collision is a mispredicted branch, so a table is kept emptier while that takes little memory. */
static inline bool slots_admit(const Names *names, size_t count)
{
    return count * (names->slot_count < FEWEST_DENSE_SLOTS ? 4 : 2) <= names->slot_count;
}

static inline size_t store_text(Names *names, Text text)
{
    if (names->count == names->ends_capacity)
        RESERVE(names->ends, names->ends_capacity, larger(names->count + 1, SEARCHED_IN_TURN));
    char *end = buffer_room(&names->pool, larger(text.length + 1, names->count ? 0 : FIRST_POOL_BYTES));
    if (text.length)
        memcpy(end, text.bytes, text.length);
    end[text.length] = '\0';
    names->pool.length += text.length + 1;
    names->ends[names->count] = names->pool.length;
    return names->count++;
}

size_t names_append(Names *names, Text text)
{
    const size_t index = store_text(names, text);
    if (names->count > SEARCHED_IN_TURN && !slots_admit(names, names->count))
        grow_slots(names, index);
    if (names->slots)
        index_name(names, index);
    return index;
}

size_t names_add_text(Names *names, Text text)
{
    if (!slots_admit(names, names->count + 1)) {
        const size_t index = names_find_text(names, text);
        return index == NOT_FOUND ? names_append(names, text) : index;
    }
    const uint32_t hash = hash_of(text);
    uint64_t *slot = slot_for(names, text, hash);
    if (!*slot)
        *slot = slot_of(hash, store_text(names, text));
    return (uint32_t)*slot - 1;
}

size_t names_add_format(Names *names, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    OWNED char *name = NULL;
    if (vasprintf(&name, format, arguments) < 0)
        out_of_memory();
    va_end(arguments);
    return names_add(names, name);
}

void names_add_numbers(Names *names, size_t count)
{
    for (size_t number = 1; number <= count; number++)
        names_add_format(names, "%zu", number);
}

void names_add_all(Names *names, const Names *from)
{
    for (size_t i = 0; i < from->count; i++)
        names_add_text(names, names_text(from, i));
}

bool names_equal(const Names *a, const Names *b)
{
    return a->count == b->count && text_equal(buffer_text(&a->pool), buffer_text(&b->pool));
}

bool names_same_set(const Names *a, const Names *b)
{
    for (size_t i = 0; i < a->count; i++)
        if (names_find_text(b, names_text(a, i)) == NOT_FOUND)
            return false;
    return a->count == b->count;
}

const char *names_listed(const Names *names, Buffer *into)
{
    into->length = 0;
    for (size_t i = 0; i < smaller(names->count, MOST_LISTED); i++)
        buffer_printf(into, "%s\"%.*s\"", i ? ", " : "", SHOWN(names_text(names, i)));
    if (names->count > MOST_LISTED)
        buffer_printf(into, " and %zu more", names->count - MOST_LISTED);
    if (!names->count)
        buffer_printf(into, "none");
    return buffer_string(into);
}

void names_clear(Names *names)
{
    names->count = names->pool.length = 0;
    if (names->slots)
        memset(names->slots, 0, names->slot_count * sizeof *names->slots);
}

void names_free(Names *names)
{
    buffer_free(&names->pool);
    free(names->ends);
    free(names->slots);
    *names = (Names){0};
}

static void release_names(void *names) { names_free(names); }

Names *arena_names(Arena *arena) { return arena_object(arena, sizeof(Names), release_names); }

static void keep_warning(void *warnings, const char *message) { names_add(warnings, message); }

Reporter reporter_into(Names *warnings) { return (Reporter){keep_warning, NULL, warnings}; }
