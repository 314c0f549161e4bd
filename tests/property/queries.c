/*
 * Appends the answers of a stand-in family to a file with a column x. It doubles x, cannot place 0 and fails
 * below 0. The run has --prefix set and then withdrawn.
 */
#include <stdio.h>

#include "driver/appender.h"
#include "driver/binding.h"
#include "driver/model_source.h"

static QueryStatus predict(const Model *model, const Query *query)
{
    (void)model;
    const double x = query->numbers[0];
    if (x < 0) {
        error_set(query->error, STATUS_FAILED, "%g is negative", x);
        return QUERY_FAILED;
    }
    query->out[0] = 2 * x;
    return x > 0 ? QUERY_ANSWERED : QUERY_UNKNOWN;
}

static const Family doubling = {.predict = predict};

static bool append_block(void *context, Block *block, Error *error)
{
    SCOPED(sheet_free) Sheet sheet = {0};
    appender_format(context, block, NULL, &sheet);
    return appender_commit(context, block, &sheet, error);
}

static bool append_file(Task *task, const char *path, Error *error)
{
    SCOPED(model_file_free) ModelFile file = {0};
    SCOPED(appender_free) Appender appender = {task};
    if (!model_source_read(&file, "poisson:rate=1:names=x", error) ||
        !ensemble_load(&appender.ensemble, &file, &task->options, USE_PREDICT, error))
        return false;
    appender.ensemble.members->model.family = &doubling;
    const Needs needs = {&appender.ensemble.inputs, &file.key_names, file.tables};
    SCOPED(expectation_free) Expectation expected = needs_expectation(&needs, &task->options);
    SCOPED(reader_close) Reader reader = {task_reading(task), &task->reporter};
    SCOPED(plan_free) Plan plan = {0};
    const Consumer consumer = {&appender, 1, .commit = append_block};
    return reader_open(&reader, path, -1, &expected, error) &&
           needs_bind(&needs, &reader.layout, &task->options, &plan, &task->reporter, error) &&
           appender_open(&appender, &reader.layout, &plan.numbers, error) &&
           reader_run(&reader, &plan, &consumer, error);
}

int main(int argc, char **argv)
{
    Task task = {0};
    Error error = {STATUS_OK};
    common_options_settle(&task.options);
    options_set(&task.options, option_row(OPTION(appending, prefix)), "withdrawn_", &error);
    options_withdraw(&task.options, OPTION(appending, prefix));
    if (argc != 2 || options_given(&task.options, OPTION_GROUP(appending)))
        return STATUS_USAGE;
    if (!output_open(&task.output, NULL, &error) || !append_file(&task, argv[1], &error))
        fprintf(stderr, "%s\n", error.message);
    output_close(&task.output);
    options_free(&task.options);
    return (int)error.status;
}
