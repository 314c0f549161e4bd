/*
 * The groups are solved and written in the order of their keys. A group that cannot be solved is left out
 * with a warning, and the fit fails only if no group can be.
 *
 * The first group to be solved settles the format, and shows how large a group's model is. If the groups are
 * small, the rest are shared among the threads in runs. A run keeps its text and its messages until its turn.
 */
#include "base/isa.h"
#include "base/labels.h"
#include "base/system.h"
#include "base/transcript.h"
#include "driver/fit.h"
#include "driver/provenance.h"

/* A run ends at about so many rows of the model or of the data. */
enum { RUN_ENTRIES = 1 << 12, RUN_ROWS = 1 << 13 };
/* Larger models are solved one at a time, each with all the threads and all the memory. */
enum { MOST_SHARED_ENTRIES = 1 << 16 };
enum { SUMMARY_LINES = 10 };

typedef struct {
    Fit *fit;
    const size_t *order;
    bool quiet;        /* a group that cannot be solved yet is no news */
    size_t next;       /* in `order`: the first group that has not been taken */
    size_t run_length; /* in groups */
} GroupQueue;

/* One thread's memory for solving and formatting. */
typedef struct {
    Table table, scratch;
    ModelWriter writer;
    Reporter reporter;
} Solver;

static void solver_free(Solver *solver)
{
    table_free(&solver->table);
    table_free(&solver->scratch);
    model_writer_free(&solver->writer);
}

/* Passes a group's warnings on with its key. */
typedef struct {
    const Reporter *outer;
    Text key;
} GroupReporter;

static void warn_of_group(void *context, const char *message)
{
    const GroupReporter *reporter = context;
    SCOPED(buffer_free) Buffer key = {0};
    if (reporter->key.length)
        report_warning(reporter->outer, "group \"%.60s\": %s", key_shown(reporter->key, &key), message);
    else
        report_warning(reporter->outer, "%s", message);
}

static void show_group_progress(void *context, const char *message)
{
    report_progress(((const GroupReporter *)context)->outer, "%s", message);
}

static bool solve(const GroupQueue *queue, size_t group, Solver *solver, Error *error)
{
    GroupReporter context = {&solver->reporter, names_text(&queue->fit->keys, group)};
    const Reporter reporter = {queue->quiet ? NULL : warn_of_group,
                               solver->reporter.progress ? show_group_progress : NULL, &context};
    if (!fit_table_to_write(queue->fit, group, &reporter, &solver->scratch, &solver->table, error))
        return false;
    if (queue->fit->fractional && table_has(&solver->table, "std_error"))
        report_warning(
            &solver->reporter,
            "some weights are fractions, and the standard errors count them as copies "
            "of rows; for R's kind of weights use --precision-weights, or else scale them to sum to the "
            "number of observations");
    return true;
}

/* It is true also if the group is left out, and `error` then says why. */
static bool write_group(const GroupQueue *queue, size_t place, Solver *solver, Error *error)
{
    const Names *keys = &queue->fit->keys;
    const Text key = names_text(keys, queue->order[place]);
    if (solve(queue, queue->order[place], solver, error))
        return model_write_table(&solver->writer, key, &solver->table, error);
    if (error->status == STATUS_USAGE)
        return false;
    SCOPED(buffer_free) Buffer shown = {0};
    if (key.length)
        error_prefix(error, "group \"%.60s\": ", key_shown(key, &shown));
    if (!queue->quiet && (solver->writer.begun || place + 1 < keys->count))
        report_warning(&solver->reporter, "left out: %s", error->message);
    return true;
}

typedef struct {
    GroupQueue *queue;
    Solver *first; /* the one that has the output */
} Sharing;

typedef struct {
    size_t first, end; /* in the order of the keys */
    Solver solver;
    Transcript transcript;
    bool solved;
    Error error;
} Run;

static Supply take_run(void *context, void *slot, Error *error)
{
    (void)error;
    GroupQueue *queue = ((Sharing *)context)->queue;
    Run *run = slot;
    run->first = queue->next;
    const size_t end = smaller(run->first + queue->run_length, queue->fit->keys.count);
    for (size_t rows = 0; queue->next < end && rows < RUN_ROWS; queue->next++)
        rows += queue->fit->groups[queue->order[queue->next]].rows;
    run->end = queue->next;
    return run->end > run->first ? SUPPLY_READY : SUPPLY_ENDED;
}

/*
 * The groups lie in the order in which they came, not that of their keys. A small summary's parts were
 * allocated together, so they mostly follow it. GCC drops a call that only prefetches, so this is inlined.
 */
ALWAYS_INLINE void prefetch_ahead(const GroupQueue *queue, size_t place, size_t end)
{
    const Fit *fit = queue->fit;
    if (place + 2 < end) {
        const size_t later = queue->order[place + 2];
        __builtin_prefetch(&fit->groups[later].weight);
        __builtin_prefetch(&fit->groups[later].given);
        __builtin_prefetch(&fit->keys.ends[later]);
    }
    if (place + 1 == end)
        return;
    const size_t next = queue->order[place + 1];
    const char *summary = fit->groups[next].summary;
    __builtin_prefetch(names_at(&fit->keys, next));
    for (size_t line = 0; summary && line < SUMMARY_LINES; line++)
        __builtin_prefetch(summary + line * CACHE_LINE_BYTES);
}

/* A failure waits for the run's turn too, so that it follows the warnings before it. */
static bool solve_run(void *context, void *slot, Error *error)
{
    (void)error;
    const Sharing *sharing = context;
    Run *run = slot;
    model_writer_follow(&run->solver.writer, &sharing->first->writer);
    run->solver.reporter = transcript_reporter(&run->transcript, &sharing->first->reporter);
    run->solved = true;
    for (size_t place = run->first; run->solved && place < run->end; place++) {
        prefetch_ahead(sharing->queue, place, run->end);
        run->solved = write_group(sharing->queue, place, &run->solver, &run->error);
    }
    return true;
}

static bool write_run(void *context, void *slot, Error *error)
{
    const Solver *first = ((Sharing *)context)->first;
    Run *run = slot;
    transcript_replay(&run->transcript, &first->reporter);
    if (run->solved)
        return output_drain(first->writer.output, &run->solver.writer.text, error);
    *error = run->error;
    return false;
}

static void release_run(void *context, void *slot)
{
    (void)context;
    solver_free(&((Run *)slot)->solver);
    transcript_free(&((Run *)slot)->transcript);
}

static bool write_in_runs(GroupQueue *queue, Solver *first, Error *error)
{
    queue->run_length = RUN_ENTRIES / first->table.count + 1;
    Sharing sharing = {queue, first};
    const Pipeline pipeline = {&sharing, sizeof(Run), take_run, solve_run, write_run, release_run};
    return output_drain(first->writer.output, &first->writer.text, error) &&
           pipeline_run(&pipeline, task_threads(queue->fit->task), error);
}

/* The passes over more than a chunk of stored rows use the threads themselves. */
static bool groups_are_small(Fit *fit, const Table *first)
{
    for (const Group *group = fit->groups; group < fit->groups + fit->keys.count; group++)
        if (group->spooled && group->spooled->extent_count)
            return false;
    Error ignored;
    return first->count <= MOST_SHARED_ENTRIES && fit_admit_groups(fit, &ignored);
}

static bool write_groups(GroupQueue *queue, Solver *solver, Error *error)
{
    const size_t count = queue->fit->keys.count;
    while (queue->next < count && !solver->writer.begun)
        if (!write_group(queue, queue->next++, solver, error))
            return false;
    if (queue->next < count && groups_are_small(queue->fit, &solver->table))
        return write_in_runs(queue, solver, error);
    while (queue->next < count)
        if (!write_group(queue, queue->next++, solver, error))
            return false;
    return true;
}

static void review_keys(const Fit *fit)
{
    SCOPED(names_free) Names shown = {0};
    SCOPED(buffer_free) Buffer text = {0};
    for (size_t i = 0; fit->roles.key_names.count > 1 && i < fit->keys.count; i++)
        names_add(&shown, key_shown(names_text(&fit->keys, i), &text));
    labels_review(shown.count ? &shown : &fit->keys, fit->job.reporter);
}

bool fit_write(Fit *fit, bool *skipped, Error *error)
{
    if (!fit->keys.count && !fit_group(fit, text_of(""), error))
        return false;
    if (!skipped)
        review_keys(fit);
    table_clear(&fit->provenance);
    provenance_put(&fit->provenance, fit->estimator, &fit->roles.schema, &fit->task->options);
    OWNED size_t *order = labels_order(&fit->keys);
    GroupQueue queue = {fit, order, .quiet = skipped != NULL};
    SCOPED(solver_free)
    Solver solver = {.writer = {&fit->task->output, &fit->roles.key_names, provenance_parameter},
                     .reporter = *fit->job.reporter};
    if (!write_groups(&queue, &solver, error))
        return false;
    if (skipped)
        *skipped = !solver.writer.begun;
    fit->snapshots += solver.writer.begun;
    if (solver.writer.begun)
        return model_write_end(&solver.writer, error);
    if (skipped)
        return true;
    if (fit->source)
        error_prefix(error, "%s: ", fit->source);
    return false;
}
