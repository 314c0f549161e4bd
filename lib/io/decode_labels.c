/* Labels and keys become indexes into the block's own lists of them. */
#include "base/labels.h"
#include "io/decoder.h"

/* The label in normal form; empty if it is missing or refused. */
static Text read_label(Decoder *decoder, size_t row, size_t column, bool is_key)
{
    const Text label = label_normalise(decoder_cell(decoder, row, column), &decoder->scratch);
    if (memchr(label.bytes, 0, label.length))
        decoder_note_unreadable(decoder, row, column,
                                "holds a NUL byte; remove it, or convert UTF-16 with iconv");
    else if (is_key ? !label.length : cell_is_missing(layout_options(decoder->layout, column), label))
        decoder_note_missing(decoder, row, column, true);
    else
        return label;
    return text_of("");
}

static void decode_column(Decoder *decoder, size_t j)
{
    Batch *batch = decoder->batch;
    const size_t column = decoder->plan->labels.at[j];
    Names *levels = &batch->levels[j];
    names_clear(levels);
    for (size_t row = 0; row < batch->rows.count; row++) {
        const Text cell = decoder_cell(decoder, row, column);
        size_t level = names_find_text(levels, cell);
        if (level == NOT_FOUND) {
            const bool optional = j < decoder->plan->optional_labels, incomplete = batch->incomplete[row];
            const Text label = read_label(decoder, row, column, false);
            const bool as_written = label.bytes == cell.bytes && label.length == cell.length;
            level = label.length || optional ? (as_written ? names_append : names_add_text)(levels, label)
                                             : NO_LABEL;
            if (optional)
                batch->incomplete[row] = incomplete;
        }
        batch->labels[row * batch->rows.label_columns + j] = (uint32_t)level;
    }
}

void decode_labels(Decoder *decoder)
{
    for (size_t j = 0; j < decoder->plan->labels.count; j++)
        decode_column(decoder, j);
}

void decode_keys(Decoder *decoder)
{
    Batch *batch = decoder->batch;
    const Indexes *columns = &decoder->plan->keys;
    SCOPED(buffer_free) Buffer key = {0};
    names_clear(&batch->keys);
    for (size_t row = 0; columns->count && row < batch->rows.count; row++) {
        if (columns->count == 1) {
            const Text label = read_label(decoder, row, columns->at[0], true);
            batch->groups[row] = label.length ? (uint32_t)names_add_text(&batch->keys, label) : NO_LABEL;
            continue;
        }
        bool whole = true;
        key.length = 0;
        for (size_t j = 0; whole && j < columns->count; j++) {
            const Text part = read_label(decoder, row, columns->at[j], true);
            buffer_add(&key, part);
            buffer_add_byte(&key, '\0');
            whole = part.length > 0;
        }
        batch->groups[row] =
            whole ? (uint32_t)names_add_text(&batch->keys, (Text){key.bytes, key.length - 1}) : NO_LABEL;
    }
}
