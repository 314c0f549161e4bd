/* Borrowed text, and growing runs of bytes. */
#pragma once

#include <string.h>

#include "base/memory.h"

typedef struct {
    const char *bytes;
    size_t length;
} Text;

/* For "%.*s" in a message: the start of a long text. */
#define SHOWN(text) (int)smaller((text).length, 60), (text).bytes

static inline Text text_of(const char *string) { return (Text){string, strlen(string)}; }

static inline bool text_equal(Text a, Text b)
{
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

/* The text without its first `offset` bytes. */
static inline Text text_from(Text text, size_t offset)
{
    return (Text){text.bytes + offset, text.length - offset};
}

static inline bool is_padding(char c) { return c == ' ' || c == '\t'; }
static inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }

static inline Text text_trim(Text text)
{
    while (text.length && is_padding(text.bytes[text.length - 1]))
        text.length--;
    while (text.length && is_padding(text.bytes[0]))
        text = (Text){text.bytes + 1, text.length - 1};
    return text;
}

bool text_starts_with(Text text, const char *prefix);
/* NULL if the text has no such byte. */
const char *text_find_last(Text text, char byte);
/* Whether `word` is in a space-separated list, which may be NULL. */
bool word_listed(const char *list, const char *word);

/* An all-zero Buffer is empty. */
typedef struct {
    char *bytes;
    size_t length, capacity;
} Buffer;

/* For buffer_room. Bytes past the length are not kept. */
void buffer_grow(Buffer *buffer, size_t more);

/* The end of the contents, with room for `more` bytes after it. */
static inline char *buffer_room(Buffer *buffer, size_t more)
{
    if (!buffer->bytes || buffer->length + more > buffer->capacity)
        buffer_grow(buffer, more);
    return buffer->bytes + buffer->length;
}

static inline void buffer_add(Buffer *buffer, Text text)
{
    char *end = buffer_room(buffer, text.length);
    if (text.length)
        memcpy(end, text.bytes, text.length);
    buffer->length += text.length;
}

static inline void buffer_add_byte(Buffer *buffer, char byte)
{
    *buffer_room(buffer, 1) = byte;
    buffer->length++;
}

static inline Text buffer_text(const Buffer *buffer)
{
    return (Text){buffer->bytes ? buffer->bytes : "", buffer->length};
}

void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* The contents as a C string, valid until the buffer next changes. */
const char *buffer_string(Buffer *buffer);
void buffer_drop_front(Buffer *buffer, size_t length);
void buffer_free(Buffer *buffer);

/* A copy as a C string, which lives as long as the arena. */
char *arena_text(Arena *arena, Text text);
