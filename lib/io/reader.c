#include "io/reader.h"

#include "base/labels.h"

/* A block fits the second-level cache, unless rows are so wide that merging summaries would dominate. */
enum { BLOCK_BYTES = 1 << 18, MOST_BLOCK_BYTES = 15 << 20, ROWS_PER_COLUMN = 2 };
enum { MOST_OUTPUT_BYTES = 4 << 20 };

/* What the stages of the pipeline share during one pass over a file. */
typedef struct {
    Reader *reader;
    const Plan *plan;
    const Consumer *consumer;
    size_t block_bytes;
    size_t line;    /* where the next block to be committed starts */
    size_t rows;    /* committed so far */
    Names outcomes; /* with Plan.success: the first labels seen in its columns */
} FilePass;

bool reader_open(Reader *reader, const char *path, int copy, const Expectation *expected, Error *error)
{
    bool opened;
    if (copy < 0)
        opened = stream_open(&reader->stream, path, error);
    else
        opened = stream_reopen(&reader->stream, strcmp(path, "-") == 0 ? "stdin" : path, copy, error);
    if (!opened)
        return false;
    return layout_read(&reader->layout, &reader->stream, reader->options, expected, reader->reporter, error);
}

void reader_close(Reader *reader)
{
    stream_close(&reader->stream);
    layout_free(&reader->layout);
}

static Supply take_block(void *context, void *slot, Error *error)
{
    FilePass *pass = context;
    Block *block = slot;
    Buffer *text = grid_begin(&block->grid);
    return stream_block(&pass->reader->stream, pass->block_bytes, pass->consumer->live, text, error);
}

static bool work_on_block(void *context, void *slot, Error *error)
{
    const FilePass *pass = context;
    const Consumer *consumer = pass->consumer;
    Block *block = slot;
    block->layout = &pass->reader->layout;
    if (!block->state)
        block->state = allocate(1, consumer->state_size);
    grid_split(&block->grid, block->layout->delimiter);
    batch_decode(&block->batch, &block->grid, block->layout, pass->reader->options, pass->plan);
    if (!consumer->work)
        return true;
    return consumer->work(consumer->context, block, error);
}

static bool commit_block(void *context, void *slot, Error *error)
{
    FilePass *pass = context;
    Block *block = slot;
    block->first_line = pass->line;
    if (!pass->consumer->commit(pass->consumer->context, block, error))
        return false;
    if (block->batch.fault_offset)
        return fail(error, "%s:%zu: %s", block->layout->file,
                    pass->line + grid_lines_before_offset(&block->grid, block->batch.fault_offset),
                    block->batch.fault.message);
    const Names *outcomes = &block->batch.outcomes;
    for (size_t i = 0; i < outcomes->count; i++)
        if (pass->outcomes.count < MOST_OUTCOMES || strcmp(names_at(outcomes, i), pass->plan->success) == 0)
            names_add_text(&pass->outcomes, names_text(outcomes, i));
    pass->line += block->grid.scan.lines;
    pass->rows += block->batch.rows.count;
    report_progress(pass->reader->reporter, "%s: %zu rows", block->layout->file, pass->rows);
    return true;
}

static void release_block(void *context, void *slot)
{
    const Consumer *consumer = ((const FilePass *)context)->consumer;
    Block *block = slot;
    if (block->state && consumer->release)
        consumer->release(consumer->context, block->state);
    free(block->state);
    grid_free(&block->grid);
    batch_free(&block->batch);
}

static size_t block_bytes(const Layout *layout, const Plan *plan, const Consumer *consumer)
{
    const size_t wide = consumer->live ? 0 : ROWS_PER_COLUMN * plan->numbers.count * layout->row_bytes;
    const size_t bytes = larger(BLOCK_BYTES, smaller(wide, MOST_BLOCK_BYTES));
    if (!consumer->row_output)
        return bytes;
    return smaller(bytes, (MOST_OUTPUT_BYTES / consumer->row_output + 1) * (layout->row_bytes + 1));
}

/* A misspelt --success would make every row a failure. */
static void review_outcomes(FilePass *pass)
{
    const Reporter *reporter = pass->reader->reporter;
    const char *success = pass->plan->success;
    SCOPED(buffer_free) Buffer listed = {0};
    if (names_find(&pass->outcomes, success) != NOT_FOUND || pass->consumer->live) {
        names_add(&pass->outcomes, success);
        labels_review(&pass->outcomes, reporter);
    } else {
        report_warning(reporter, "%s: no outcome is \"%.60s\", which --success names; there are: %s",
                       pass->reader->layout.file, success, names_listed(&pass->outcomes, &listed));
    }
}

bool reader_run(Reader *reader, const Plan *plan, const Consumer *consumer, Error *error)
{
    if (!reader->layout.names.count)
        return true;
    FilePass pass = {.reader = reader,
                     .plan = plan,
                     .consumer = consumer,
                     .block_bytes = block_bytes(&reader->layout, plan, consumer),
                     .line = reader->stream.line};
    const Pipeline pipeline = {.context = &pass,
                               .slot_size = sizeof(Block),
                               .take = take_block,
                               .work = work_on_block,
                               .commit = commit_block,
                               .release = release_block,
                               .stopping = &reader->stream.source.stopping};
    const bool ok = pipeline_run(&pipeline, consumer->threads, error);
    if (ok && pass.outcomes.count)
        review_outcomes(&pass);
    names_free(&pass.outcomes);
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
    if (!batch->incomplete_count)
        return;
    size_t first = 0;
    while (!batch->incomplete[first])
        first++;
    tally_add(tally, block, first, batch->incomplete_count);
}

void tally_report(const Tally *tally, const char *what, const Reporter *reporter)
{
    if (tally->count)
        report_warning(reporter, "%s:%zu: %zu row%s %s%s", tally->file, tally->line, tally->count,
                       tally->count == 1 ? "" : "s", what, tally->count == 1 ? "" : ", the first here");
}
