/* What a command hands to a driver. */
#pragma once

#include "driver/mode_options.h"
#include "family/fit_options.h"
#include "family/use_options.h"
#include "io/output.h"
#include "option/column_options.h"
#include "option/common.h"
#include "option/rules.h"

typedef struct {
    Options options;
    const char *const *operands; /* those that the command has not used itself */
    size_t operand_count;
    Reporter reporter;
    Output output;
} Task;

/* What every fit takes, and what every mode takes that appends columns to data. */
#define FITTING_OPTIONS                                                                                   \
    OPTIONS(OPTION(column, columns), OPTION(column, exclude), OPTION(column, weights),                    \
            OPTION(column, group), OPTION(fitting, every), OPTION(fitting, partial), OPTION(fitting, cv), \
            OPTION(fitting, online), OPTION_GROUP(reading))
#define APPENDING_OPTIONS                                                                                   \
    OPTIONS(OPTION(column, columns), OPTION(column, group), OPTION_GROUP(appending), OPTION_GROUP(reading), \
            OPTION_GROUP(writing))

static inline const ReadOptions *task_reading(const Task *task)
{
    return &reading_options(&task->options)->dialect;
}
static inline const Style *task_style(const Task *task) { return writing_options(&task->options); }
static inline size_t task_threads(const Task *task) { return run_options(&task->options)->threads; }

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
