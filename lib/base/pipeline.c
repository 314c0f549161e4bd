/*
 * Every thread runs the same loop, under one lock that it drops while a callback runs. It commits the oldest
 * piece if that is done and no other thread is committing. Otherwise it takes a new piece and works on it, if
 * no other thread is taking and a slot is free. Otherwise it waits for a change. Taking and committing are
 * thus each serial and in order, and only the work runs in parallel.
 */
#include "base/pipeline.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>

#include "base/memory.h"
#include "base/resources.h"

enum { STACK_BYTES = 1 << 20, YIELDS_BEFORE_SLEEP = 200 };

typedef struct {
    void *contents;
    bool busy, done, ok;
    Error error;
} WorkItem;

typedef struct {
    const Pipeline *pipeline;
    Error *error;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_size_t changes;
    size_t slot_count, taken, committed, helpers_wanted, helpers_started;
    WorkItem *slots;
    WorkItem **queue; /* by piece number, modulo slot_count */
    WorkItem *left;   /* taken, and left for a sleeper to work on; or NULL */
    size_t sleepers;
    pthread_t *helpers;
    bool taking, committing, ended, failed;
} Scheduler;

static void *serve(void *argument);

static void announce(Scheduler *scheduler)
{
    scheduler->changes++;
    pthread_cond_broadcast(&scheduler->changed);
}

/* Most waits are shorter than the time that a sleeping thread takes to wake. */
static void await_change(Scheduler *scheduler)
{
    const size_t seen = scheduler->changes;
    pthread_mutex_unlock(&scheduler->lock);
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && scheduler->changes == seen; i++)
        sched_yield();
    pthread_mutex_lock(&scheduler->lock);
    if (scheduler->changes != seen)
        return;
    scheduler->sleepers++;
    pthread_cond_wait(&scheduler->changed, &scheduler->lock);
    scheduler->sleepers--;
}

static bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

/* One more helper for each piece after the first, so that a small input starts no thread. */
static void start_helper(Scheduler *scheduler)
{
    if (scheduler->taken == 2)
        scheduler->helpers_wanted = resources_trim_threads(scheduler->helpers_wanted + 1) - 1;
    if (scheduler->taken < 2 || scheduler->helpers_started == scheduler->helpers_wanted || scheduler->failed)
        return;
    if (start_thread(&scheduler->helpers[scheduler->helpers_started], serve, scheduler))
        scheduler->helpers_started++;
    else
        scheduler->helpers_wanted = scheduler->helpers_started;
}

static void commit_next(Scheduler *scheduler, WorkItem *slot)
{
    const Pipeline *pipeline = scheduler->pipeline;
    scheduler->committing = true;
    pthread_mutex_unlock(&scheduler->lock);
    const bool ok =
        slot->ok && (!pipeline->commit || pipeline->commit(pipeline->context, slot->contents, &slot->error));
    pthread_mutex_lock(&scheduler->lock);
    scheduler->committing = false;
    slot->busy = false;
    slot->done = false;
    scheduler->committed++;
    if (!ok) {
        *scheduler->error = slot->error;
        scheduler->failed = true;
        if (pipeline->stopping)
            *pipeline->stopping = true;
    }
    announce(scheduler);
}

/* False if there was nothing left to take. */
static bool take(Scheduler *scheduler, WorkItem *slot)
{
    const Pipeline *pipeline = scheduler->pipeline;
    assert(!slot->busy);
    scheduler->taking = true;
    slot->busy = true;
    pthread_mutex_unlock(&scheduler->lock);
    if (!slot->contents)
        slot->contents = allocate_apart(1, pipeline->slot_size);
    const Supply supply = pipeline->take(pipeline->context, slot->contents, &slot->error);
    pthread_mutex_lock(&scheduler->lock);
    scheduler->taking = false;
    scheduler->ended = supply != SUPPLY_READY;
    announce(scheduler);
    if (supply == SUPPLY_ENDED)
        return false;
    slot->ok = supply == SUPPLY_READY;
    scheduler->queue[scheduler->taken % scheduler->slot_count] = slot;
    scheduler->taken++;
    start_helper(scheduler);
    return true;
}

static void work_on(Scheduler *scheduler, WorkItem *slot)
{
    const Pipeline *pipeline = scheduler->pipeline;
    pthread_mutex_unlock(&scheduler->lock);
    slot->ok = slot->ok && pipeline->work(pipeline->context, slot->contents, &slot->error);
    pthread_mutex_lock(&scheduler->lock);
    slot->done = true;
}

static bool may_take(const Scheduler *scheduler)
{
    return !scheduler->ended && !scheduler->taking &&
           scheduler->taken - scheduler->committed < scheduler->helpers_wanted + 2;
}

/* A thread prefers the slot that is in its cache. */
static WorkItem *free_slot(const Scheduler *scheduler, WorkItem *last)
{
    for (size_t i = 0; last->busy && i < scheduler->slot_count; i++)
        last = &scheduler->slots[i];
    return last;
}

/* Where taking is slow, as for gzip, the others fall asleep. It then goes on at once, and one of them works.
 */
static WorkItem *take_and_work(Scheduler *scheduler, WorkItem *last)
{
    for (WorkItem *slot = free_slot(scheduler, last); take(scheduler, slot);
         slot = free_slot(scheduler, slot)) {
        if (!scheduler->sleepers || scheduler->left || scheduler->failed || !may_take(scheduler)) {
            work_on(scheduler, slot);
            return slot;
        }
        scheduler->left = slot;
    }
    return last;
}

static void *serve(void *argument)
{
    Scheduler *scheduler = argument;
    WorkItem *own = scheduler->slots;
    pthread_mutex_lock(&scheduler->lock);
    while (!scheduler->failed && !(scheduler->ended && scheduler->committed == scheduler->taken)) {
        WorkItem *next = scheduler->committed < scheduler->taken
                             ? scheduler->queue[scheduler->committed % scheduler->slot_count]
                             : NULL;
        if (next && next->done && !scheduler->committing) {
            commit_next(scheduler, next);
        } else if (scheduler->left) {
            WorkItem *left = scheduler->left;
            scheduler->left = NULL;
            work_on(scheduler, left);
        } else if (may_take(scheduler)) {
            own = take_and_work(scheduler, own);
        } else {
            await_change(scheduler);
        }
    }
    pthread_mutex_unlock(&scheduler->lock);
    return NULL;
}

bool pipeline_run(const Pipeline *pipeline, size_t threads, Error *error)
{
    assert(threads > 0);
    OWNED WorkItem *slots = NEW(WorkItem, threads + 1);
    OWNED WorkItem **queue = NEW(WorkItem *, threads + 1);
    OWNED pthread_t *helpers = NEW(pthread_t, threads);
    Scheduler scheduler = {.pipeline = pipeline,
                           .error = error,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER,
                           .slot_count = threads + 1,
                           .helpers_wanted = threads - 1,
                           .slots = slots,
                           .queue = queue,
                           .helpers = helpers};
    serve(&scheduler);
    for (size_t i = 0; i < scheduler.helpers_started; i++)
        pthread_join(helpers[i], NULL);
    for (size_t i = 0; i < scheduler.slot_count; i++) {
        if (slots[i].contents && pipeline->release)
            pipeline->release(pipeline->context, slots[i].contents);
        free(slots[i].contents);
    }
    return !scheduler.failed;
}

typedef struct {
    size_t count;
    atomic_size_t next;
    void (*work)(void *context, size_t index);
    void *context;
} Loop;

static void *run_loop(void *argument)
{
    Loop *loop = argument;
    for (size_t index = loop->next++; index < loop->count; index = loop->next++)
        loop->work(loop->context, index);
    return NULL;
}

void parallel_for(size_t count, size_t threads, void (*work)(void *context, size_t index), void *context)
{
    Loop loop = {count, 0, work, context};
    OWNED pthread_t *helpers = NEW(pthread_t, threads);
    const size_t wanted = resources_trim_threads(smaller(threads, count));
    size_t started = 0;
    while (started + 1 < wanted && start_thread(&helpers[started], run_loop, &loop))
        started++;
    run_loop(&loop);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
}
