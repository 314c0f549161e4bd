#include "io/stream.h"

#include "base/limits.h"
#include "io/scan.h"

enum { PEEK_BYTES = 1 << 16 };

const char LONG_RECORD[] = "a record is longer than the limit of 16 MiB, or a quote is left open; "
                           "check the quotes and the line ends";

static Text unconsumed(const Stream *stream)
{
    const Text all = buffer_text(&stream->ahead);
    return (Text){all.bytes + stream->position, all.length - stream->position};
}

/* Brings more bytes into view, unless the input has ended or pauses. */
static bool look_further(Stream *stream, int milliseconds, bool *grew, Error *error)
{
    const size_t before = stream->ahead.length;
    if (!source_read(&stream->source, &stream->ahead, PEEK_BYTES, milliseconds, error))
        return false;
    *grew = stream->ahead.length > before;
    if (*grew && stream->after_cr && stream->position == before) {
        stream->position += stream->ahead.bytes[before] == '\n';
        stream->after_cr = false;
    }
    return true;
}

static bool check_encoding(Stream *stream, Error *error)
{
    Text top;
    if (!stream_peek_line(stream, &top, error))
        return false;
    const char *name = stream->source.name;
    if (text_starts_with(top, "PK\3\4") || text_starts_with(top, "\xD0\xCF\x11\xE0"))
        return fail(error, "%s: this is a workbook (xlsx or xls) or a zip archive; save the sheet as CSV",
                    name);
    if (text_starts_with(top, "\xFF\xFE") || text_starts_with(top, "\xFE\xFF") ||
        memchr(top.bytes, 0, top.length))
        return fail(error,
                    "%s: this is UTF-16 or binary data; convert text with iconv -f UTF-16 -t UTF-8, and "
                    "unpack any compression but gzip",
                    name);
    if (text_starts_with(top, "\xEF\xBB\xBF"))
        stream->position += 3;
    return true;
}

bool stream_open(Stream *stream, const char *path, Error *error)
{
    *stream = (Stream){.line = 1};
    return source_open(&stream->source, path, error) && check_encoding(stream, error);
}

bool stream_reopen(Stream *stream, const char *name, int descriptor, Error *error)
{
    *stream = (Stream){.line = 1};
    return source_reopen(&stream->source, name, descriptor, error) && check_encoding(stream, error);
}

void stream_close(Stream *stream)
{
    source_close(&stream->source);
    buffer_free(&stream->ahead);
}

/* Past the line end at `at`. */
static size_t past_line_end(Text text, size_t at)
{
    return at + 1 + (text.bytes[at] == '\r' && at + 1 < text.length && text.bytes[at + 1] == '\n');
}

static bool peek(Stream *stream, size_t count, bool as_records, int milliseconds, Text *found, Error *error)
{
    size_t at = 0, end = 0;
    bool quoted = false, filled = !as_records, grew = true;
    while (count && grew) {
        buffer_string(&stream->ahead); /* for strcspn */
        const Text text = unconsumed(stream);
        for (; count && at < text.length && at <= end + MOST_RECORD_BYTES; at++) {
            const char c = text.bytes[at];
            quoted ^= as_records && c == '"';
            if (quoted || !is_line_end(c)) {
                filled |= !is_padding(c);
                at += filled ? strcspn(text.bytes + at + 1, "\"\r\n") : 0;
            } else if (filled) {
                end = past_line_end(text, at);
                filled = false;
                count--;
            }
        }
        if (count && at > end + MOST_RECORD_BYTES)
            return fail(error, "%s:%zu: %s", stream->source.name,
                        stream->line + count_lines((Text){text.bytes, end}), LONG_RECORD);
        if (count && !look_further(stream, milliseconds, &grew, error))
            return false;
    }
    *found = (Text){unconsumed(stream).bytes, count && filled && stream->source.ended ? at : end};
    return true;
}

bool stream_peek_line(Stream *stream, Text *line, Error *error)
{
    return peek(stream, 1, false, WAIT_FOREVER, line, error);
}

bool stream_peek_records(Stream *stream, size_t count, int milliseconds, Text *records, Error *error)
{
    return peek(stream, count, true, milliseconds, records, error);
}

void stream_skip(Stream *stream, Text peeked)
{
    stream->line += count_lines(peeked);
    stream->position += peeked.length;
    stream->after_cr = peeked.length && peeked.bytes[peeked.length - 1] == '\r' && !unconsumed(stream).length;
}

size_t count_lines(Text text)
{
    size_t lines = 0;
    for (size_t i = 0; i < text.length; i++)
        lines += text.bytes[i] == '\r' || (text.bytes[i] == '\n' && (!i || text.bytes[i - 1] != '\r'));
    return lines;
}

/* Drops the blank lines before `end`, and the line end above them. Tabs may part empty cells, so they stay.
 */
static size_t without_blank_end(Text text, size_t end)
{
    while (end && (is_line_end(text.bytes[end - 1]) || is_padding(text.bytes[end - 1])))
        end--;
    while (end && end < text.length && !is_line_end(text.bytes[end]))
        end++;
    return end;
}

/* The end of the last whole record, or 0. Blank ones count only in a text that may grow no longer. */
static size_t last_record_end(Text text)
{
    bool quoted = DISPATCH(scan_count_quotes)(text.bytes, text.length) % 2;
    size_t end = text.length;
    for (; end && (quoted || !is_line_end(text.bytes[end - 1])); end--)
        quoted ^= text.bytes[end - 1] == '"';
    if (text.length > MOST_RECORD_BYTES && !without_blank_end(text, end))
        return end;
    end = without_blank_end(text, end);
    return end ? past_line_end(text, end) : 0;
}

/* Appends up to `most` bytes, those in view first. */
static bool draw(Stream *stream, Buffer *block, size_t most, int milliseconds, Error *error)
{
    const size_t start = block->length;
    const Text waiting = {unconsumed(stream).bytes, smaller(unconsumed(stream).length, most)};
    stream->position += waiting.length;
    buffer_add(block, waiting);
    if (!waiting.length && !source_read(&stream->source, block, most, milliseconds, error))
        return false;
    if (stream->after_cr && block->length > start) {
        stream->after_cr = false;
        if (block->bytes[start] == '\n') {
            memmove(block->bytes + start, block->bytes + start + 1, --block->length - start);
            return block->length > start || draw(stream, block, most, milliseconds, error);
        }
    }
    return true;
}

/* Returns the block's bytes past `end` to the stream. */
static void cut_block(Stream *stream, Buffer *block, size_t end)
{
    const Text rest = {block->bytes + end, block->length - end};
    if (unconsumed(stream).length) {
        stream->position -= rest.length;
    } else {
        stream->ahead.length = stream->position = 0;
        buffer_add(&stream->ahead, rest);
    }
    stream->after_cr = !rest.length && block->bytes[end - 1] == '\r';
    block->length = end;
}

Supply stream_block(Stream *stream, size_t size, bool live, Buffer *block, Error *error)
{
    const size_t start = block->length;
    int milliseconds = live ? 0 : WAIT_FOREVER;
    buffer_room(block, size + SCAN_MARGIN);
    for (;;) {
        const size_t before = block->length;
        if (!draw(stream, block, start + size - before, milliseconds, error))
            return SUPPLY_FAILED;
        const Text text = {block->bytes + start, block->length - start};
        const bool paused = block->length == before;
        if (paused && stream->source.ended) {
            const size_t filled = without_blank_end(text, text.length);
            block->length = start + filled;
            buffer_add_byte(block, '\n');
            return filled ? SUPPLY_READY : SUPPLY_ENDED;
        }
        milliseconds = live && !paused ? 0 : WAIT_FOREVER;
        if (!paused && text.length < size)
            continue;
        const size_t end = last_record_end(text);
        if (end) {
            cut_block(stream, block, start + end);
            return SUPPLY_READY;
        }
        if (text.length > MOST_RECORD_BYTES) {
            stream->source.ended = true;
            stream->position = stream->ahead.length;
            return SUPPLY_READY;
        }
        if (text.length == size)
            size = smaller(2 * size, MOST_RECORD_BYTES + 1);
    }
}
