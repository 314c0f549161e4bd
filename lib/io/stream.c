#include "io/stream.h"

#include <assert.h>

#include "base/limits.h"
#include "io/record.h"
#include "io/scan.h"
#include "io/signature.h"

enum { PEEK_BYTES = 1 << 16 };

const char LONG_RECORD[] = "a record is longer than the limit of 16 MiB, or a quote is left open; "
                           "check the quotes and the line ends";

static Text unconsumed(const Stream *stream)
{
    assert(stream->at.position <= stream->ahead.length);
    return text_from(buffer_text(&stream->ahead), stream->at.position);
}

static bool read_more(Stream *stream, Buffer *into, size_t most, Patience patience, Error *error)
{
    if (stream->footer.records)
        return footer_read(&stream->footer, &stream->source, into, most, patience, error);
    return source_read(&stream->source, into, most, patience, error);
}

/* Brings more bytes into view, unless the input has ended or pauses. */
static bool look_further(Stream *stream, size_t most, Patience patience, bool *grew, Error *error)
{
    const size_t before = stream->ahead.length;
    if (!read_more(stream, &stream->ahead, most, patience, error))
        return false;
    *grew = stream->ahead.length > before;
    if (*grew && stream->at.after_cr && stream->at.position == before) {
        stream->at.position += stream->ahead.bytes[before] == '\n';
        stream->at.after_cr = false;
    }
    return true;
}

static bool check_encoding(Stream *stream, Error *error)
{
    Text top;
    if (!stream_peek_line(stream, &top, error))
        return false;
    const char *cause = signature_refusal(top);
    if (cause)
        return fail(error, "%s: %s", stream->source.name, cause);
    stream->at.position = top.length - without_bom(top).length;
    return true;
}

bool stream_open(Stream *stream, const char *path, Error *error)
{
    *stream = (Stream){.at.line = 1};
    if (!source_open(&stream->source, path, error))
        return false;
    return check_encoding(stream, error);
}

bool stream_reopen(Stream *stream, const char *name, int descriptor, Error *error)
{
    *stream = (Stream){.at.line = 1};
    if (!source_reopen(&stream->source, name, descriptor, error))
        return false;
    return check_encoding(stream, error);
}

void stream_close(Stream *stream)
{
    source_close(&stream->source);
    footer_free(&stream->footer);
    buffer_free(&stream->ahead);
}

/*
 * Moves `end`, an offset in the unconsumed text, past the next line or record, and reads more as it needs to.
 * At the end of the input, the last needs no line end.
 */
static bool extend(Stream *stream, size_t (*measure)(Text), Patience patience, size_t *end, Error *error)
{
    for (bool grew = true;;) {
        buffer_string(&stream->ahead);
        const Text rest = text_from(unconsumed(stream), *end);
        const size_t length = measure(rest);
        if ((length ? length - 1 : rest.length) > MOST_RECORD_BYTES)
            return fail(error, "%s:%zu: %s", stream->source.name,
                        stream->at.line + count_lines((Text){unconsumed(stream).bytes, *end}), LONG_RECORD);
        if (length || !grew) {
            *end += length || !stream->source.ended ? length : rest.length;
            return true;
        }
        if (!look_further(stream, larger(PEEK_BYTES, rest.length), patience, &grew, error))
            return false;
    }
}

static bool peek_one(Stream *stream, size_t (*measure)(Text), Text *found, Error *error)
{
    size_t end = 0;
    if (!extend(stream, measure, READ_WAITING, &end, error))
        return false;
    *found = (Text){unconsumed(stream).bytes, end};
    return true;
}

bool stream_peek_line(Stream *stream, Text *line, Error *error)
{
    return peek_one(stream, line_length, line, error);
}

bool stream_peek_record(Stream *stream, Text *record, Error *error)
{
    return peek_one(stream, record_length, record, error);
}

bool stream_peek_records(Stream *stream, size_t count, Patience patience, Text *records, Error *error)
{
    size_t end = 0, filled = 0;
    while (count) {
        const size_t start = end;
        if (!extend(stream, record_length, patience, &end, error))
            return false;
        if (end == start)
            break;
        if (!record_is_blank((Text){unconsumed(stream).bytes + start, end - start})) {
            filled = end;
            count--;
        } else if (end - filled > MOST_RECORD_BYTES) {
            break;
        }
    }
    *records = (Text){unconsumed(stream).bytes, filled};
    return true;
}

void stream_skip(Stream *stream, Text peeked)
{
    assert(peeked.length <= unconsumed(stream).length);
    stream->at.line += count_lines(peeked);
    stream->at.position += peeked.length;
    stream->at.after_cr =
        peeked.length && peeked.bytes[peeked.length - 1] == '\r' && !unconsumed(stream).length;
}

void stream_drop_footer(Stream *stream, size_t records)
{
    if (!records)
        return;
    footer_begin(&stream->footer, records, unconsumed(stream));
    stream->ahead.length = stream->at.position;
}

Text stream_unwind(Stream *stream)
{
    buffer_add(&stream->ahead, text_from(buffer_text(&stream->footer.held), stream->footer.handed));
    return buffer_text(&stream->ahead);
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
static bool append_bytes(Stream *stream, Buffer *block, size_t most, Patience patience, Error *error)
{
    const size_t start = block->length;
    const Text waiting = {unconsumed(stream).bytes, smaller(unconsumed(stream).length, most)};
    stream->at.position += waiting.length;
    buffer_add(block, waiting);
    if (!waiting.length && !read_more(stream, block, most, patience, error))
        return false;
    if (!stream->at.after_cr || block->length == start)
        return true;
    stream->at.after_cr = false;
    if (block->bytes[start] != '\n')
        return true;
    block->length--;
    memmove(block->bytes + start, block->bytes + start + 1, block->length - start);
    if (block->length > start)
        return true;
    /* The LF was all that came, and the caller would take no bytes for a pause. */
    return append_bytes(stream, block, most, patience, error);
}

/* Returns the block's bytes past `end` to the stream. */
static void cut_block(Stream *stream, Buffer *block, size_t end)
{
    assert(0 < end && end <= block->length);
    const Text rest = {block->bytes + end, block->length - end};
    if (unconsumed(stream).length) {
        assert(rest.length <= stream->at.position); /* the whole block came from `ahead` */
        stream->at.position -= rest.length;
    } else {
        stream->ahead.length = 0;
        stream->at.position = 0;
        buffer_add(&stream->ahead, rest);
    }
    stream->at.after_cr = !rest.length && block->bytes[end - 1] == '\r';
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
    Patience patience = live ? READ_WITHOUT_WAITING : READ_WAITING;
    buffer_room(block, size + SCAN_MARGIN);
    for (;;) {
        const size_t before = block->length;
        if (!append_bytes(stream, block, start + size - before, patience, error))
            return SUPPLY_FAILED;
        const Text text = {block->bytes + start, block->length - start};
        const bool paused = block->length == before;
        if (paused && stream->source.ended) {
            const size_t filled = without_blank_end(text, text.length);
            block->length = start + filled;
            buffer_add_byte(block, '\n');
            return filled ? SUPPLY_READY : SUPPLY_ENDED;
        }
        patience = live && !paused ? READ_WITHOUT_WAITING : READ_WAITING;
        if (!paused && text.length < size)
            continue;
        const size_t end = last_record_end(text);
        if (end) {
            cut_block(stream, block, start + end);
            return SUPPLY_READY;
        }
        if (text.length > MOST_RECORD_BYTES) {
            stream->source.ended = true;
            footer_free(&stream->footer);
            stream->at.position = stream->ahead.length;
            return SUPPLY_READY;
        }
        if (text.length == size)
            size = smaller(2 * size, MOST_RECORD_BYTES + 1);
    }
}
