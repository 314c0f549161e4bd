/*
 * --every. Rows are read as they arrive, so the edges of blocks depend on timing. The rows are therefore
 * gathered in a buffer, which is added to the summaries only when it is full or a snapshot is due. What a
 * summary is given, and so its rounding, then depends on the data alone.
 */
#include <assert.h>

#include "driver/fit.h"

enum { MOST_BUFFERED_ROWS = 2048 };

/* Rows from any number of blocks, with keys and levels of their own. */
typedef struct {
    RowList rows;
    uint32_t *groups; /* by row: an index into `keys` */
    Names keys;
    Names *levels; /* by label column */
    size_t label_columns;
} RowBuffer;

typedef struct {
    Fit *fit;
    RowBuffer buffer;
    GroupedRows grouped;
    size_t rows_since_snapshot;
    bool skipped; /* the last snapshot could not be solved */
} SnapshotWriter;

static void snapshot_writer_free(SnapshotWriter *writer)
{
    RowBuffer *buffer = &writer->buffer;
    for (size_t j = 0; j < buffer->label_columns; j++)
        names_free(&buffer->levels[j]);
    free(buffer->levels);
    free(buffer->groups);
    names_free(&buffer->keys);
    row_list_free(&buffer->rows);
    grouped_rows_free(&writer->grouped, writer->fit);
}

static void buffer_row(RowBuffer *buffer, const Batch *batch, size_t row)
{
    const size_t at = buffer->rows.count;
    const size_t columns = batch->rows.label_columns;
    assert(at < MOST_BUFFERED_ROWS);
    if (!buffer->levels) {
        buffer->levels = NEW(Names, columns);
        buffer->label_columns = columns;
    }
    row_list_add(&buffer->rows, &batch->rows, row);
    for (size_t j = 0; j < columns; j++)
        buffer->rows.labels[at * columns + j] =
            (uint32_t)names_add_text(&buffer->levels[j], rows_label(&batch->rows, row, j));
    if (batch->groups)
        buffer->groups[at] =
            (uint32_t)names_add_text(&buffer->keys, names_text(&batch->keys, batch->groups[row]));
}

static bool flush_rows(SnapshotWriter *writer, Error *error)
{
    RowBuffer *buffer = &writer->buffer;
    if (!buffer->rows.count)
        return true;
    const Rows rows = row_list_view(&buffer->rows, buffer->levels);
    const uint32_t *groups = buffer->keys.count ? buffer->groups : NULL;
    if (!grouped_rows_prepare(&writer->grouped, writer->fit, &rows, groups, buffer->keys.count, NULL, error))
        return false;
    if (!grouped_rows_commit(&writer->grouped, writer->fit, &buffer->keys, error))
        return false;
    buffer->rows.count = 0;
    names_clear(&buffer->keys);
    for (size_t j = 0; j < buffer->label_columns; j++)
        names_clear(&buffer->levels[j]);
    return true;
}

static bool take_block(void *context, Block *block, Error *error)
{
    SnapshotWriter *writer = context;
    Fit *fit = writer->fit;
    const Batch *batch = &block->batch;
    const size_t every = fitting_options(fit->job.options)->every.value;
    tally_add_incomplete(&fit->dropped, block);
    for (size_t row = 0; row < batch->rows.count; row++) {
        if (!batch->incomplete[row])
            buffer_row(&writer->buffer, batch, row);
        else if (!fit_count_dropped(fit, batch, row, error))
            return fit_blame_block(block, error);
        writer->rows_since_snapshot++;
        const bool due = writer->rows_since_snapshot == every;
        const bool full = writer->buffer.rows.count == MOST_BUFFERED_ROWS;
        if ((due || full) && !flush_rows(writer, error))
            return fit_blame_block(block, error);
        if (!due)
            continue;
        writer->rows_since_snapshot = 0;
        if (!fit_drain_backlog(fit, error))
            return fit_blame_block(block, error);
        if (!fit_write(fit, &writer->skipped, error))
            return false;
    }
    return true;
}

bool fit_write_snapshots(Fit *fit, Error *error)
{
    SCOPED(snapshot_writer_free) SnapshotWriter writer = {fit};
    writer.buffer.groups = NEW(uint32_t, MOST_BUFFERED_ROWS);
    const Consumer consumer = {&writer, task_threads(fit->task), .live = true, .commit = take_block};
    if (!fit_read(fit, &consumer, NULL, NULL, error))
        return false;
    fit_report_dropped(fit);
    const bool up_to_date = fit->snapshots && !writer.rows_since_snapshot && !writer.skipped;
    if (up_to_date)
        return true;
    if (!flush_rows(&writer, error) || !fit_finish_adding(fit, error))
        return false;
    return fit_write(fit, NULL, error);
}
