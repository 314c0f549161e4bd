#include "base/pipeline.h"

#include <pthread.h>
#include <sched.h>

#include "base/memory.h"

enum { STACK_BYTES = 1 << 20, YIELDS_BEFORE_SLEEP = 200 };

typedef struct {
    void *contents;
    bool busy, done, ok;
    Error error;
} Slot;

typedef struct {
    const Pipeline *pipeline;
    Error *error;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_size_t changes;
    size_t slot_count, taken, committed, helpers_wanted, helpers_started;
    Slot *slots;
    Slot **queue; /* by piece number, modulo slot_count */
    pthread_t *helpers;
    bool taking, committing, ended, failed;
} Run;

static void *serve(void *argument);

static void announce(Run *run)
{
    run->changes++;
    pthread_cond_broadcast(&run->changed);
}

/* Most waits are shorter than the time that a sleeping thread takes to wake. */
static void await_change(Run *run)
{
    const size_t seen = run->changes;
    pthread_mutex_unlock(&run->lock);
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && run->changes == seen; i++)
        sched_yield();
    pthread_mutex_lock(&run->lock);
    if (run->changes == seen)
        pthread_cond_wait(&run->changed, &run->lock);
}

/* One more helper for each piece after the first, so that a small input starts no thread. */
static void start_helper(Run *run)
{
    if (run->taken < 2 || run->helpers_started == run->helpers_wanted || run->failed)
        return;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&run->helpers[run->helpers_started], &attributes, serve, run) == 0)
        run->helpers_started++;
    else
        run->helpers_wanted = run->helpers_started;
    pthread_attr_destroy(&attributes);
}

static void commit_next(Run *run, Slot *slot)
{
    const Pipeline *pipeline = run->pipeline;
    run->committing = true;
    pthread_mutex_unlock(&run->lock);
    const bool ok = slot->ok && pipeline->commit(pipeline->context, slot->contents, &slot->error);
    pthread_mutex_lock(&run->lock);
    run->committing = slot->busy = slot->done = false;
    run->committed++;
    if (!ok) {
        *run->error = slot->error;
        run->failed = true;
        if (pipeline->stopping)
            *pipeline->stopping = true;
    }
    announce(run);
}

static void take_and_work(Run *run, Slot *slot)
{
    const Pipeline *pipeline = run->pipeline;
    run->taking = slot->busy = true;
    pthread_mutex_unlock(&run->lock);
    if (!slot->contents)
        slot->contents = allocate(1, pipeline->slot_size);
    const Supply supply = pipeline->take(pipeline->context, slot->contents, &slot->error);
    pthread_mutex_lock(&run->lock);
    run->taking = false;
    run->ended = supply != SUPPLY_READY;
    announce(run);
    if (supply == SUPPLY_ENDED)
        return;
    run->queue[run->taken++ % run->slot_count] = slot;
    start_helper(run);
    pthread_mutex_unlock(&run->lock);
    slot->ok = supply == SUPPLY_READY && pipeline->work(pipeline->context, slot->contents, &slot->error);
    pthread_mutex_lock(&run->lock);
    slot->done = true;
}

/* A thread prefers the slot that is in its cache. */
static Slot *free_slot(const Run *run, Slot *last)
{
    for (size_t i = 0; last->busy && i < run->slot_count; i++)
        last = &run->slots[i];
    return last;
}

static void *serve(void *argument)
{
    Run *run = argument;
    Slot *mine = run->slots;
    pthread_mutex_lock(&run->lock);
    while (!run->failed && !(run->ended && run->committed == run->taken)) {
        Slot *next = run->committed < run->taken ? run->queue[run->committed % run->slot_count] : NULL;
        if (next && next->done && !run->committing)
            commit_next(run, next);
        else if (!run->ended && !run->taking && run->taken - run->committed < run->slot_count)
            take_and_work(run, mine = free_slot(run, mine));
        else
            await_change(run);
    }
    pthread_mutex_unlock(&run->lock);
    return NULL;
}

bool pipeline_run(const Pipeline *pipeline, size_t threads, Error *error)
{
    OWNED Slot *slots = NEW(Slot, threads + 1);
    OWNED Slot **queue = NEW(Slot *, threads + 1);
    OWNED pthread_t *helpers = NEW(pthread_t, threads);
    Run run = {.pipeline = pipeline,
               .error = error,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .changed = PTHREAD_COND_INITIALIZER,
               .slot_count = threads + 1,
               .helpers_wanted = threads - 1,
               .slots = slots,
               .queue = queue,
               .helpers = helpers};
    serve(&run);
    for (size_t i = 0; i < run.helpers_started; i++)
        pthread_join(helpers[i], NULL);
    for (size_t i = 0; i < run.slot_count; i++) {
        if (slots[i].contents && pipeline->release)
            pipeline->release(pipeline->context, slots[i].contents);
        free(slots[i].contents);
    }
    return !run.failed;
}
