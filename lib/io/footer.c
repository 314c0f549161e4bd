#include "io/footer.h"

#include "base/limits.h"
#include "io/record.h"

enum { READ_BYTES = 1 << 17 };

void footer_begin(Footer *footer, size_t records, Text start)
{
    *footer = (Footer){.records = records};
    buffer_add(&footer->held, start);
}

/* An open quote would make one record of all the lines after it. */
static bool is_runaway(Text unfinished, bool ended)
{
    const size_t first_line = line_length(unfinished);
    return ended ? first_line && !record_is_blank(text_from(unfinished, first_line))
                 : unfinished.length > MOST_RECORD_BYTES;
}

/* Each record that is not blank clears those that lie more than a footer's length before its end. */
static void clear_records(Footer *footer, bool ended)
{
    /* The last record may lack its line end. */
    if (ended && footer->counted < footer->held.length &&
        !is_line_end(footer->held.bytes[footer->held.length - 1]))
        buffer_add_byte(&footer->held, '\n');
    const Text held = {buffer_string(&footer->held), footer->held.length};
    for (;;) {
        const Text rest = text_from(held, footer->counted);
        Text record = {rest.bytes, record_length(rest)};
        if (!record.length && is_runaway(rest, ended)) {
            /* It is handed on, to be refused with its line. */
            *footer = (Footer){footer->records, footer->held, footer->handed, held.length, held.length};
            return;
        }
        if (!record.length && ended)
            record = rest;
        /* A CR that ends the text may be half of a CRLF. */
        if (!record.length || (!ended && record.length == rest.length && rest.bytes[rest.length - 1] == '\r'))
            return;
        footer->counted += record.length;
        footer->pending++;
        for (; footer->pending > footer->records && !record_is_blank(record); footer->pending--)
            footer->cleared += record_length(text_from(held, footer->cleared));
    }
}

bool footer_read(Footer *footer, Source *source, Buffer *into, size_t most, Patience patience, Error *error)
{
    if (footer->handed == footer->cleared)
        clear_records(footer, source->ended);
    while (footer->handed == footer->cleared && !source->ended) {
        buffer_drop_front(&footer->held, footer->handed);
        footer->counted -= footer->handed;
        footer->cleared = 0;
        footer->handed = 0;
        const size_t before = footer->held.length;
        if (!source_read(source, &footer->held, READ_BYTES, patience, error))
            return false;
        clear_records(footer, source->ended);
        if (footer->held.length == before)
            break;
    }
    const Text ready = {footer->held.bytes + footer->handed, smaller(footer->cleared - footer->handed, most)};
    buffer_add(into, ready);
    footer->handed += ready.length;
    return true;
}

void footer_free(Footer *footer)
{
    buffer_free(&footer->held);
    *footer = (Footer){0};
}
