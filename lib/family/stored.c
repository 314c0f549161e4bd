#include "family/stored.h"

typedef struct {
    const Estimator *estimator;
    const Job *job;
    void *total;
    bool failed;
    Error *error;
} StoreSummary;

typedef struct {
    void *summary;
    bool ok;
    Error error;
} ChunkSummary;

static void summarise_chunk(void *context, void *part, const Rows *rows)
{
    const StoreSummary *whole = context;
    ChunkSummary *chunk = part;
    chunk->summary = whole->estimator->start(whole->job, &chunk->error);
    chunk->ok = chunk->summary && whole->estimator->add(whole->job, chunk->summary, rows, &chunk->error);
}

static void release_chunk(void *context, void *part)
{
    ChunkSummary *chunk = part;
    if (chunk->summary)
        ((const StoreSummary *)context)->estimator->destroy(chunk->summary);
    chunk->summary = NULL;
}

static void merge_chunk(void *context, void *part, const Rows *rows)
{
    (void)rows;
    StoreSummary *whole = context;
    ChunkSummary *chunk = part;
    if (!whole->failed &&
        !(chunk->ok && whole->estimator->merge(whole->job, whole->total, chunk->summary, &chunk->error))) {
        whole->failed = true;
        *whole->error = chunk->error;
    }
    release_chunk(context, part);
}

void *summary_of_store(const Estimator *estimator, const Job *job, const Store *rows, Error *error)
{
    Job of_chunks = *job;
    StoreSummary whole = {estimator, &of_chunks, estimator->start(job, error), false, error};
    of_chunks.sibling = whole.total;
    const Pass pass = {&whole, sizeof(ChunkSummary), summarise_chunk, merge_chunk, release_chunk};
    if (!whole.total)
        return NULL;
    if (rows->run(rows, &pass, error) && !whole.failed)
        return whole.total;
    estimator->destroy(whole.total);
    return NULL;
}

bool solve_from_store(const Estimator *estimator, const Job *job, const Store *rows, Table *out, Error *error)
{
    void *summary = summary_of_store(estimator, job, rows, error);
    if (!summary)
        return false;
    const bool ok = estimator->solve(job, summary, out, error);
    estimator->destroy(summary);
    return ok;
}
