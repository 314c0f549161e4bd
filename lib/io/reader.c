#include "io/reader.h"

#include "io/doubts.h"
#include "io/margins.h"

/* A block fits the second-level cache, unless rows are so wide that merging summaries would dominate. */
enum { BLOCK_BYTES = 1 << 18, MOST_BLOCK_BYTES = 15 << 20, ROWS_PER_COLUMN = 2 };
enum { MOST_OUTPUT_BYTES = 4 << 20 };

/* What the stages of the pipeline share during one pass over a file. */
typedef struct {
    Reader *reader;
    const Plan *plan;
    const Consumer *consumer;
    size_t block_bytes;
    size_t line; /* where the next block to be committed starts */
    size_t rows; /* committed so far */
    Doubts doubts;
    Tally skipped;
    Error first_skipped;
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
    block->plan = pass->plan;
    if (!block->state)
        block->state = allocate_apart(1, consumer->state_size);
    grid_split(&block->grid, block->layout->delimiter);
    batch_decode(&block->batch, &block->grid, block->layout, pass->plan);
    if (!consumer->work)
        return true;
    return consumer->work(consumer->context, block, error);
}

static bool refuse_row(const FilePass *pass, const Block *block, Error *error)
{
    const Fault *fault = &block->batch.fault;
    SCOPED(buffer_free) Buffer advice = {0};
    margins_advise(block, !pass->rows && !block->batch.rows.count, &advice);
    return fail(error, "%s:%zu: %s%s", block->layout->file, block_line(block, fault->offset),
                fault->error.message, buffer_string(&advice));
}

static void count_skipped(FilePass *pass, const Block *block)
{
    const Batch *batch = &block->batch;
    if (batch->skipped.count && !pass->skipped.count)
        pass->first_skipped = batch->first_skipped.error;
    tally_add_at(&pass->skipped, block, batch->first_skipped.offset, batch->skipped.count);
}

static void report_skipped(const FilePass *pass)
{
    const char *cause = pass->first_skipped.message, *remedy = strstr(cause, "; ");
    SCOPED(buffer_free) Buffer what = {0};
    buffer_printf(&what, "skipped as bad (%.*s)", remedy ? (int)(remedy - cause) : MESSAGE_SIZE, cause);
    tally_report(&pass->skipped, buffer_string(&what), pass->reader->reporter);
}

static bool commit_block(void *context, void *slot, Error *error)
{
    FilePass *pass = context;
    Block *block = slot;
    block->first_line = pass->line;
    doubts_note(&pass->doubts, block, pass->reader->reporter);
    if (!pass->consumer->commit(pass->consumer->context, block, error))
        return false;
    if (block->batch.fault.offset)
        return refuse_row(pass, block, error);
    count_skipped(pass, block);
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

bool reader_run(Reader *reader, const Plan *plan, const Consumer *consumer, Error *error)
{
    if (!reader->layout.names.count)
        return true;
    if (!layout_await_row(&reader->layout, &reader->stream, error))
        return false;
    FilePass pass = {.reader = reader,
                     .plan = plan,
                     .consumer = consumer,
                     .block_bytes = block_bytes(&reader->layout, plan, consumer),
                     .line = reader->stream.at.line};
    const Pipeline pipeline = {.context = &pass,
                               .slot_size = sizeof(Block),
                               .take = take_block,
                               .work = work_on_block,
                               .commit = commit_block,
                               .release = release_block,
                               .stopping = &reader->stream.source.stopping};
    const bool ok = pipeline_run(&pipeline, consumer->threads, error);
    report_skipped(&pass);
    if (ok)
        doubts_report(&pass.doubts, &reader->layout, plan, consumer->live, reader->reporter);
    doubts_free(&pass.doubts);
    return ok;
}
