/* What the libFuzzer harnesses share: files in memory, and a task whose output goes nowhere. */
#pragma once

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "driver/drivers.h"
#include "family/discriminant/classifier_options.h"
#include "family/registry.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct {
    int descriptor;
    char path[32];
} MemoryFile;

static inline MemoryFile memory_file(Text contents)
{
    MemoryFile file = {memfd_create("fuzz", 0)};
    if (!file_write(file.descriptor, contents))
        abort();
    snprintf(file.path, sizeof file.path, "/dev/fd/%d", file.descriptor);
    return file;
}

static inline void memory_file_close(MemoryFile *file) { close(file->descriptor); }

/* Messages are formatted only if someone listens. */
static inline void hear(void *context, const char *message) { (void)context, (void)message; }

static inline Task quiet_task(const char *const *operands, size_t count)
{
    Task task = {.operands = operands, .operand_count = count, .reporter = {hear}};
    Error error;
    common_options_settle(&task.options);
    run_options_edit(&task.options)->threads = 1;
    if (!output_open(&task.output, "/dev/null", &error))
        abort();
    return task;
}

static inline void task_close(Task *task)
{
    output_close(&task->output);
    options_free(&task->options);
}

/* Every option of prml-lda and prml-sample, which are the commands that the harnesses stand in for. */
#define FUZZED_OPTIONS                                                                       \
    OPTIONS(estimator_find(COMMAND_LDA, "lda")->options, FITTING_OPTIONS, APPENDING_OPTIONS, \
            OPTION_GROUP(prediction), OPTION_GROUP(drawing), OPTION_GROUP(discriminant), OPTION_GROUP(run))

static inline void set_option(Task *task, const char *name, const char *argument)
{
    Error error;
    const size_t threads = task_threads(task);
    if (!options_set(&task->options, option_named(FUZZED_OPTIONS, name), argument, &error))
        abort();
    common_options_settle(&task->options);
    run_options_edit(&task->options)->threads = threads;
}
