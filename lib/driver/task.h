/* What a command hands to a driver. */
#pragma once

#include "driver/options.h"
#include "io/output.h"

typedef struct {
    Options options;
    const char *const *operands; /* those that the command has not used itself */
    size_t operand_count;
    Reporter reporter;
    Output output;
} Task;

/* The inputs are the operands, or standard input. */
static inline size_t task_input_count(const Task *task) { return larger(task->operand_count, 1); }
static inline const char *task_input(const Task *task, size_t i)
{
    return task->operand_count ? task->operands[i] : "-";
}

/* Takes the first operand, or gives `otherwise`. */
static inline const char *task_shift(Task *task, const char *otherwise)
{
    if (!task->operand_count)
        return otherwise;
    task->operand_count--;
    return *task->operands++;
}

/* Refuses a model that is to come from standard input when the data is, too. */
static inline bool task_stdin_once(const Task *task, const char *model, Error *error)
{
    for (size_t i = 0; strcmp(model, "-") == 0 && i < task_input_count(task); i++)
        if (strcmp(task_input(task, i), "-") == 0)
            return fail_usage(
                error, "the model and the data cannot both come from standard input; name a file for one");
    return true;
}
