/*
 * prml-sample. Rows are drawn in rounds, each with one row for every group. A row's random numbers depend
 * only on its round and its group, so neither -n nor the number of threads changes them.
 */
#include "base/system.h"
#include "driver/drivers.h"
#include "driver/predict.h"

enum { CELLS_PER_BLOCK = 1 << 13 };

typedef struct {
    Task *task;
    const Generator *generator;
    Ensemble ensemble;
    size_t key_parts, next, total, written;
} Sampler;

typedef struct {
    size_t first, count;
    Buffer text;
    Workspace workspace;
} DrawBlock;

static Supply take_block(void *context, void *slot, Error *error)
{
    (void)error;
    Sampler *sampler = context;
    DrawBlock *block = slot;
    block->first = sampler->next;
    block->count =
        smaller(CELLS_PER_BLOCK / sampler->ensemble.outputs.count + 1, sampler->total - sampler->next);
    sampler->next += block->count;
    return block->count ? SUPPLY_READY : SUPPLY_ENDED;
}

static bool draw_block(void *context, void *slot, Error *error)
{
    const Sampler *sampler = context;
    const Ensemble *ensemble = &sampler->ensemble;
    const Style *style = task_style(sampler->task);
    DrawBlock *block = slot;
    Query query = *workspace_query(&block->workspace, ensemble);
    for (size_t row = block->first; row < block->first + block->count; row++) {
        const size_t group = row % ensemble->keys.count, start = block->text.length;
        const Member *member = &ensemble->members[group];
        Random random = random_at(sampler->generator, row / ensemble->keys.count, group);
        query.random = &random;
        const QueryStatus status = member->model.family->draw(&member->model, &query);
        if (status == QUERY_FAILED)
            return fail(error, "%s", query.error->message);
        ensemble_write(ensemble, status == QUERY_ANSWERED ? member : NULL, query.out, style, &block->text);
        write_key(&block->text, style, names_text(&ensemble->keys, group), sampler->key_parts);
        write_row_end(&block->text, start);
    }
    return true;
}

static bool write_block(void *context, void *slot, Error *error)
{
    Sampler *sampler = context;
    DrawBlock *block = slot;
    sampler->written += block->count;
    report_progress(&sampler->task->reporter, "%zu rows", sampler->written);
    return output_drain(&sampler->task->output, &block->text, error);
}

static void release_block(void *context, void *slot)
{
    (void)context;
    buffer_free(&((DrawBlock *)slot)->text);
    workspace_free(&((DrawBlock *)slot)->workspace);
}

static void sampler_free(Sampler *sampler) { ensemble_free(&sampler->ensemble); }

static bool draw_rows(Task *task, const ModelFile *file, const Generator *generator, Error *error)
{
    const Options *options = &task->options;
    SCOPED(sampler_free) Sampler sampler = {task, generator, .key_parts = file->key_names.count};
    if (!ensemble_load(&sampler.ensemble, file, options, USE_DRAW, error))
        return false;
    ensemble_warn(&sampler.ensemble, &task->reporter);
    if (schema_width(&sampler.ensemble.inputs, COLUMN_NUMBER) ||
        schema_width(&sampler.ensemble.inputs, COLUMN_LABEL))
        return fail_usage(error, "this %s model draws for given rows; name their file with --at",
                          file->tables->family);
    if (__builtin_mul_overflow(drawing_options(options)->rows, file->keys.count, &sampler.total))
        sampler.total = ENDLESS;
    SCOPED(buffer_free) Buffer header = {0};
    write_names(&header, writing_options(options), &sampler.ensemble.outputs);
    write_names(&header, writing_options(options), &file->key_names);
    write_row_end(&header, 0);
    const Pipeline pipeline = {&sampler,    sizeof(DrawBlock), take_block, draw_block,
                               write_block, release_block,     NULL};
    if (!reading_options(options)->dialect.no_header && !output_drain(&task->output, &header, error))
        return false;
    return pipeline_run(&pipeline, run_options(options)->threads, error);
}

static bool draw_for_rows(Task *task, const char *model, const Generator *generator, Error *error)
{
    SCOPED(model_file_free) ModelFile file = {0};
    /* The file of --at becomes the task's one input. */
    task->operands = (const char *const *)&drawing_options(&task->options)->at;
    task->operand_count = 1;
    if (!task_stdin_once(task, model, error) ||
        !predict_open_to_append(task, model, APPENDING_OPTIONS, USE_DRAW, &file, error))
        return false;
    return predict_append(task, &file, generator, error);
}

bool run_sample(Task *task, const char *model, Error *error)
{
    const bool seeded = options_given(&task->options, OPTION(run, seed));
    const uint64_t seed = seeded ? run_options(&task->options)->seed : system_random_seed();
    const bool appends = drawing_options(&task->options)->at != NULL;
    Generator generator;
    generator_init(&generator, seed, appends ? RANDOM_TARGETS : RANDOM_DRAWS);
    if (appends)
        return draw_for_rows(task, model, &generator, error);
    SCOPED(model_file_free) ModelFile file = {0};
    const OptionSet *taken =
        OPTIONS(OPTION(drawing, rows), OPTION(reading, dialect.no_header), OPTION_GROUP(writing));
    if (!predict_open_model(task, model, taken, USE_DRAW, &file, error))
        return false;
    return draw_rows(task, &file, &generator, error);
}
