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

static uint32_t find_level(Decoder *decoder, size_t row, size_t j)
{
    Batch *batch = decoder->batch;
    const size_t column = decoder->plan->labels.at[j];
    Names *levels = &batch->levels[j];
    const Text cell = decoder_cell(decoder, row, column);
    const size_t known = names_find_text(levels, cell);
    if (known != NOT_FOUND)
        return (uint32_t)known;
    const bool optional = j < decoder->plan->optional_labels, incomplete = batch->incomplete[row];
    const Text label = read_label(decoder, row, column, false);
    if (optional)
        batch->incomplete[row] = incomplete;
    if (!label.length && !optional)
        return NO_LABEL;
    const bool as_written = label.bytes == cell.bytes && label.length == cell.length;
    return (uint32_t)(as_written ? names_append(levels, label) : names_add_text(levels, label));
}

/*
 * Most columns of labels have a few short ones. A cell of up to 15 bytes and its length fit two words, and a
 * table remembers the level last seen for each hash of those. Unlike a search, a look there has no branch
 * that the processor could mispredict.
 */
enum { MEMO_BITS = 8, MEMO_SIZE = 1 << MEMO_BITS, MOST_MEMO_BYTES = 15 };

typedef struct {
    uint64_t low, high;
    uint32_t level;
} Memo;

static Memo memo_of(const char *bytes, size_t length)
{
    static const uint64_t kept[4] = {UINT64_MAX, UINT64_MAX};
    uint64_t words[2], masks[2];
    memcpy(words, bytes, sizeof words);
    memcpy(masks, (const char *)kept + sizeof masks - length, sizeof masks);
    return (Memo){words[0] & masks[0], (words[1] & masks[1]) | (uint64_t)(length + 1) << 56};
}

static uint32_t recall_level(Decoder *decoder, Memo *memos, size_t row, size_t j)
{
    const uint32_t *bounds =
        grid_bounds(decoder->grid, decoder->batch->records[row]) + decoder->plan->labels.at[j];
    const size_t length = bounds[1] - bounds[0] - 1;
    if (length > MOST_MEMO_BYTES)
        return find_level(decoder, row, j);
    Memo wanted = memo_of(decoder->grid->text.bytes + bounds[0] + 1, length);
    Memo *memo = &memos[(wanted.low + 31 * wanted.high) * 0x9E3779B97F4A7C15U >> (64 - MEMO_BITS)];
    if (memo->low == wanted.low && memo->high == wanted.high)
        return memo->level;
    wanted.level = find_level(decoder, row, j);
    /* A missing cell must be noted in each row that has it. */
    if (wanted.level != NO_LABEL && names_text(&decoder->batch->levels[j], wanted.level).length)
        *memo = wanted;
    return wanted.level;
}

static void decode_column(Decoder *decoder, size_t j)
{
    Batch *batch = decoder->batch;
    Memo memos[MEMO_SIZE] = {0};
    const Names *levels = &batch->levels[j];
    names_clear(&batch->levels[j]);
    for (size_t row = 0; row < batch->rows.count; row++)
        batch->labels[row * batch->rows.label_columns + j] = levels->count < MEMO_SIZE / 4
                                                                 ? recall_level(decoder, memos, row, j)
                                                                 : find_level(decoder, row, j);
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
            const Text cell = decoder_cell(decoder, row, columns->at[0]);
            const Text label = label_is_plain(cell) ? cell : read_label(decoder, row, columns->at[0], true);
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
