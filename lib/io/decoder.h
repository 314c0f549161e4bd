/* What the stages of batch_decode share. */
#pragma once

#include "io/batch.h"

/* So many cells are found and then converted, within the first-level cache. */
enum { SPANS_AT_ONCE = 1024 };

typedef struct {
    Batch *batch;
    const Grid *grid;
    const Layout *layout;
    const Plan *plan;
    bool *bad;  /* under --bad-rows skip, by record; else NULL */
    bool again; /* one of the batch's rows has turned out bad */
    Buffer scratch;
} Decoder;

static inline Text decoder_cell(const Decoder *decoder, size_t row, size_t column)
{
    return grid_cell(decoder->grid, decoder->batch->records[row], column);
}

/* Either may end the batch before the row. */
void decoder_note_unreadable(Decoder *decoder, size_t row, size_t column, const char *cause);
void decoder_note_missing(Decoder *decoder, size_t row, size_t column, bool is_label);

void decode_numbers(Decoder *decoder);
void decode_labels(Decoder *decoder);
void decode_keys(Decoder *decoder);
