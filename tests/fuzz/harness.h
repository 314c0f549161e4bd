/* What the libFuzzer harnesses share: files in memory, and a task whose output goes nowhere. */
#pragma once

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver/drivers.h"
#include "io/file.h"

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
    options_init(&task.options);
    task.options.settings.threads = 1;
    if (!output_open(&task.output, "/dev/null", &error))
        abort();
    return task;
}

static inline void task_close(Task *task)
{
    output_close(&task->output);
    options_free(&task->options);
}

static inline void set_option(Task *task, const char *name, const char *argument)
{
    Error error;
    if (!options_set(&task->options, option_index(name), argument, &error) ||
        !options_finish(&task->options, &error))
        abort();
}
