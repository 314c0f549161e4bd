#include "io/reader.h"

#include "base/labels.h"

/* A block fits the second-level cache, unless rows are so wide that merging summaries would dominate. */
enum { BLOCK_BYTES = 1 << 18, MOST_BLOCK_BYTES = 15 << 20, ROWS_PER_TWO_COLUMNS = 3 };
enum { MOST_OUTPUT_BYTES = 4 << 20 };

typedef struct {
    Reader *reader;
    const Plan *plan;
    const Consumer *consumer;
    size_t block_bytes, line, rows;
    Names outcomes;
} Run;

bool reader_open(Reader *reader, const char *path, int copy, const Expectation *expected, Error *error)
{
    const bool opened = copy < 0
                            ? stream_open(&reader->stream, path, error)
                            : stream_reopen(&reader->stream, strcmp(path, "-") ? path : "stdin", copy, error);
    return opened &&
           layout_read(&reader->layout, &reader->stream, reader->options, expected, reader->reporter, error);
}

void reader_close(Reader *reader)
{
    stream_close(&reader->stream);
    layout_free(&reader->layout);
}

static Supply take_block(void *context, void *slot, Error *error)
{
    Run *run = context;
    Block *block = slot;
    return stream_block(&run->reader->stream, run->block_bytes, run->consumer->live, grid_begin(&block->grid),
                        error);
}

static bool work_on_block(void *context, void *slot, Error *error)
{
    const Run *run = context;
    const Consumer *consumer = run->consumer;
    Block *block = slot;
    block->layout = &run->reader->layout;
    if (!block->state)
        block->state = allocate(1, consumer->state_size);
    grid_split(&block->grid, block->layout->delimiter);
    batch_decode(&block->batch, &block->grid, block->layout, run->reader->options, run->plan);
    return !consumer->work || consumer->work(consumer->context, block, error);
}

static bool commit_block(void *context, void *slot, Error *error)
{
    Run *run = context;
    Block *block = slot;
    block->first_line = run->line;
    if (!run->consumer->commit(run->consumer->context, block, error))
        return false;
    if (block->batch.fault_offset)
        return fail(error, "%s:%zu: %s", block->layout->file,
                    run->line + grid_lines_before_offset(&block->grid, block->batch.fault_offset),
                    block->batch.fault.message);
    const Names *outcomes = &block->batch.outcomes;
    for (size_t i = 0; i < outcomes->count; i++)
        if (run->outcomes.count < MOST_OUTCOMES || strcmp(names_at(outcomes, i), run->plan->success) == 0)
            names_add_text(&run->outcomes, names_text(outcomes, i));
    run->line += block->grid.scan.lines;
    run->rows += block->batch.rows.count;
    report_progress(run->reader->reporter, "%s: %zu rows", block->layout->file, run->rows);
    return true;
}

static void release_block(void *context, void *slot)
{
    const Consumer *consumer = ((const Run *)context)->consumer;
    Block *block = slot;
    if (block->state && consumer->release)
        consumer->release(consumer->context, block->state);
    free(block->state);
    grid_free(&block->grid);
    batch_free(&block->batch);
}

static size_t block_bytes(const Layout *layout, const Plan *plan, const Consumer *consumer)
{
    const size_t wide =
        consumer->live ? 0 : ROWS_PER_TWO_COLUMNS * plan->numbers.count * layout->row_bytes / 2;
    const size_t bytes = larger(BLOCK_BYTES, smaller(wide, MOST_BLOCK_BYTES));
    if (!consumer->row_output)
        return bytes;
    return smaller(bytes, (MOST_OUTPUT_BYTES / consumer->row_output + 1) * (layout->row_bytes + 1));
}

/* A misspelt --success would make every row a failure. */
static void review_outcomes(Run *run)
{
    const Reporter *reporter = run->reader->reporter;
    const char *success = run->plan->success;
    SCOPED(buffer_free) Buffer listed = {0};
    if (names_find(&run->outcomes, success) != NOT_FOUND || run->consumer->live) {
        names_add(&run->outcomes, success);
        labels_review(&run->outcomes, reporter);
    } else {
        report_warning(reporter, "%s: no outcome is \"%.60s\", which --success names; there are: %s",
                       run->reader->layout.file, success, names_listed(&run->outcomes, &listed));
    }
}

bool reader_run(Reader *reader, const Plan *plan, const Consumer *consumer, Error *error)
{
    if (!reader->layout.names.count)
        return true;
    Run run = {reader, plan, consumer, block_bytes(&reader->layout, plan, consumer), reader->stream.line, 0};
    const Pipeline pipeline = {&run,
                               sizeof(Block),
                               take_block,
                               work_on_block,
                               commit_block,
                               release_block,
                               &reader->stream.source.stopping};
    const bool ok = pipeline_run(&pipeline, consumer->threads, error);
    if (ok && run.outcomes.count)
        review_outcomes(&run);
    names_free(&run.outcomes);
    return ok;
}

void tally_add(Tally *tally, const Block *block, size_t first_row, size_t count)
{
    if (count && !tally->count) {
        tally->file = block->layout->file;
        tally->line = block->first_line + grid_lines_before(&block->grid, block->batch.records[first_row]);
    }
    tally->count += count;
}

void tally_add_incomplete(Tally *tally, const Block *block)
{
    const Batch *batch = &block->batch;
    size_t first = 0;
    while (batch->incomplete_count && !batch->incomplete[first])
        first++;
    tally_add(tally, block, first, batch->incomplete_count);
}

void tally_report(const Tally *tally, const char *what, const Reporter *reporter)
{
    if (tally->count)
        report_warning(reporter, "%s:%zu: %zu row%s %s%s", tally->file, tally->line, tally->count,
                       tally->count == 1 ? "" : "s", what, tally->count == 1 ? "" : ", the first here");
}
