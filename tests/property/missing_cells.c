/* Fits a stand-in estimator that accepts missing cells, and counts them, to a file with the weights w. */
#include <stdio.h>

#include "driver/drivers.h"

static void *start(const Job *job, Error *error)
{
    (void)job;
    (void)error;
    return NEW(double, 1);
}

static bool add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    (void)error;
    for (size_t row = 0; row < rows->count; row++)
        for (size_t j = 0; j < schema_variables(job->schema)->count; j++)
            *(double *)summary += isnan(rows_at(rows, row)[j]) ? 1 : 0;
    return true;
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    (void)error;
    *(double *)summary += *(const double *)other;
    return true;
}

static void save(const Job *job, const void *summary, Table *out)
{
    (void)job;
    table_put_value(out, "stat_missing", *(const double *)summary);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    (void)job;
    (void)summary;
    (void)error;
    table_set_family(out, "counter");
    return true;
}

static const Estimator counter = {.name = "counter",
                                  .accepts_missing = true,
                                  .start = start,
                                  .add = add,
                                  .merge = merge,
                                  .destroy = free,
                                  .solve = solve,
                                  .save = save};

/* The arguments are the file, and those of --na and --missing. */
int main(int argc, char **argv)
{
    if (argc != 4)
        return STATUS_USAGE;
    Task task = {.operands = (const char *const *)argv + 1, .operand_count = 1};
    Error error = {STATUS_OK};
    options_set(&task.options, option_row(OPTION(column, weights)), "w", &error);
    options_set(&task.options, option_row(OPTION(reading, dialect.missing)), argv[2], &error);
    options_set(&task.options, option_row(OPTION(reading, missing)), argv[3], &error);
    common_options_settle(&task.options);
    if (!output_open(&task.output, NULL, &error) || !run_fit(&task, &counter, &error))
        fprintf(stderr, "%s\n", error.message);
    output_close(&task.output);
    options_free(&task.options);
    return (int)error.status;
}
