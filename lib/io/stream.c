#include "io/stream.h"

#include <assert.h>

#include "base/limits.h"
#include "io/scan.h"

enum { PEEK_BYTES = 1 << 16 };

const char LONG_RECORD[] = "a record is longer than the limit of 16 MiB, or a quote is left open; "
                           "check the quotes and the line ends";

static Text unconsumed(const Stream *stream)
{
    const Text all = buffer_text(&stream->ahead);
    assert(stream->position <= all.length);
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
        if (stream->ahead.bytes[before] == '\n')
            stream->position++;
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
    if (!source_open(&stream->source, path, error))
        return false;
    return check_encoding(stream, error);
}

bool stream_reopen(Stream *stream, const char *name, int descriptor, Error *error)
{
    *stream = (Stream){.line = 1};
    if (!source_reopen(&stream->source, name, descriptor, error))
        return false;
    return check_encoding(stream, error);
}

void stream_close(Stream *stream)
{
    source_close(&stream->source);
    buffer_free(&stream->ahead);
}

/* The offset after the line end at `at`, which may be the two bytes of a CRLF. */
static size_t past_line_end(Text text, size_t at)
{
    return at + 1 + (text.bytes[at] == '\r' && at + 1 < text.length && text.bytes[at + 1] == '\n');
}

/*
 * Finds the next `count` lines or records, reading more as it needs to. `at` is the next byte to look at, and
 * `end` is the offset after the last one found. `filled` says that the next line end completes another: a
 * blank line counts as a line but not as a record. At the end of the input, the last needs no line end.
 */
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
                if (filled)
                    at += strcspn(text.bytes + at + 1, "\"\r\n");
            } else if (filled) {
                end = past_line_end(text, at);
                filled = false;
                count--;
            }
        }
        if (!count)
            break;
        if (at > end + MOST_RECORD_BYTES)
            return fail(error, "%s:%zu: %s", stream->source.name,
                        stream->line + count_lines((Text){text.bytes, end}), LONG_RECORD);
        if (!look_further(stream, milliseconds, &grew, error))
            return false;
    }
    if (count && filled && stream->source.ended)
        end = at;
    *found = (Text){unconsumed(stream).bytes, end};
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
    assert(peeked.length <= unconsumed(stream).length);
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

/*
 * Moves `end` back over blank lines, to the line end of the last line that holds something. Padding at the
 * end of that line is kept, because tabs may separate empty cells.
 */
static size_t without_blank_end(Text text, size_t end)
{
    while (end && (is_line_end(text.bytes[end - 1]) || is_padding(text.bytes[end - 1])))
        end--;
    while (end && end < text.length && !is_line_end(text.bytes[end]))
        end++;
    return end;
}

/*
 * Returns the offset after the last whole record, or 0 if there is none. The text starts outside quotes, so
 * it ends inside them if it holds an odd number. From that, a walk back from the end finds the last line end
 * outside quotes without parsing the rest. Blank lines at the end are left for the next block, unless the
 * text holds nothing else and may grow no longer.
 */
static size_t last_record_end(Text text)
{
    bool quoted = DISPATCH(scan_count_quotes)(text.bytes, text.length) % 2;
    size_t end = text.length;
    while (end && (quoted || !is_line_end(text.bytes[end - 1]))) {
        quoted ^= text.bytes[end - 1] == '"';
        end--;
    }
    if (text.length > MOST_RECORD_BYTES && !without_blank_end(text, end))
        return end;
    end = without_blank_end(text, end);
    return end ? past_line_end(text, end) : 0;
}

/* Appends up to `most` bytes, those in view first. It drops the LF of a CRLF whose CR is already consumed. */
static bool append_bytes(Stream *stream, Buffer *block, size_t most, int milliseconds, Error *error)
{
    const size_t start = block->length;
    const Text waiting = {unconsumed(stream).bytes, smaller(unconsumed(stream).length, most)};
    stream->position += waiting.length;
    buffer_add(block, waiting);
    if (!waiting.length) {
        if (!source_read(&stream->source, block, most, milliseconds, error))
            return false;
    }
    if (!stream->after_cr || block->length == start)
        return true;
    stream->after_cr = false;
    if (block->bytes[start] != '\n')
        return true;
    block->length--;
    memmove(block->bytes + start, block->bytes + start + 1, block->length - start);
    if (block->length > start)
        return true;
    /* The LF was all that came, and the caller would take no bytes for a pause. */
    return append_bytes(stream, block, most, milliseconds, error);
}

/* Returns the block's bytes past `end` to the stream. */
static void cut_block(Stream *stream, Buffer *block, size_t end)
{
    assert(0 < end && end <= block->length);
    const Text rest = {block->bytes + end, block->length - end};
    if (unconsumed(stream).length) {
        assert(rest.length <= stream->position); /* the whole block came from `ahead` */
        stream->position -= rest.length;
    } else {
        stream->ahead.length = 0;
        stream->position = 0;
        buffer_add(&stream->ahead, rest);
    }
    stream->after_cr = !rest.length && block->bytes[end - 1] == '\r';
    block->length = end;
}

/*
 * A block is filled to exactly `size` bytes, however the reads happen to divide them, and is then cut after
 * its last whole record; the rest goes back to the stream. A file and a pipe therefore give the same blocks.
 * If no record ends within it, the size doubles, up to one byte more than a record may have.
 *
 * A live stream is read without waiting, and is also cut as soon as a read brings nothing. Only if there is
 * then no whole record does the next read wait.
 */
Supply stream_block(Stream *stream, size_t size, bool live, Buffer *block, Error *error)
{
    assert(size > 0);
    const size_t start = block->length;
    int milliseconds = live ? 0 : WAIT_FOREVER;
    buffer_room(block, size + SCAN_MARGIN);
    for (;;) {
        const size_t before = block->length;
        if (!append_bytes(stream, block, start + size - before, milliseconds, error))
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
