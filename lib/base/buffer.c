#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

bool text_starts_with(Text text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return text.length >= length && memcmp(text.bytes, prefix, length) == 0;
}

const char *text_find_last(Text text, char byte)
{
    for (size_t i = text.length; i > 0; i--)
        if (text.bytes[i - 1] == byte)
            return &text.bytes[i - 1];
    return NULL;
}

bool word_listed(const char *list, const char *word)
{
    for (const char *at = list; at && *at; at += strspn(at, " ")) {
        const Text listed = {at, strcspn(at, " ")};
        if (text_equal(listed, text_of(word)))
            return true;
        at += listed.length;
    }
    return false;
}

/* realloc would copy the unused room too, and the page faults of that are a twentieth of a small run. */
void buffer_grow(Buffer *buffer, size_t more)
{
    if (!buffer->bytes || buffer->length > buffer->capacity / 4) {
        RESERVE(buffer->bytes, buffer->capacity, buffer->length + more);
        return;
    }
    OWNED char *old = buffer->bytes;
    buffer->bytes = reserve(NULL, &buffer->capacity, buffer->length + more, 1);
    memcpy(buffer->bytes, old, buffer->length);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    OWNED char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    va_end(arguments);
    buffer_add(buffer, text_of(text));
}

const char *buffer_string(Buffer *buffer)
{
    *buffer_room(buffer, 1) = '\0';
    return buffer->bytes;
}

void buffer_drop_front(Buffer *buffer, size_t length)
{
    buffer->length -= length;
    if (length)
        memmove(buffer->bytes, buffer->bytes + length, buffer->length);
}

void buffer_free(Buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (Buffer){0};
}

char *arena_text(Arena *arena, Text text)
{
    return memcpy(ARENA_NEW(arena, char, text.length + 1), text.bytes, text.length);
}
