/* prml-sample. A draw's random numbers depend on its round and its group alone, so not on -n or the threads.
 */
#include "driver/drivers.h"
#include "driver/predict.h"

enum { CELLS_PER_PIECE = 1 << 13 };

typedef struct {
    Task *task;
    const Generator *generator;
    Ensemble ensemble;
    size_t key_parts, next, total, written;
} Run;

typedef struct {
    size_t first, count;
    Buffer text;
    Workspace workspace;
} Piece;

static Supply take_piece(void *context, void *slot, Error *error)
{
    (void)error;
    Run *run = context;
    Piece *piece = slot;
    piece->first = run->next;
    piece->count = smaller(CELLS_PER_PIECE / run->ensemble.outputs.count + 1, run->total - run->next);
    run->next += piece->count;
    return piece->count ? SUPPLY_READY : SUPPLY_ENDED;
}

static bool draw_piece(void *context, void *slot, Error *error)
{
    const Run *run = context;
    const Ensemble *ensemble = &run->ensemble;
    const Style *style = task_style(run->task);
    Piece *piece = slot;
    Query query = *workspace_query(&piece->workspace, ensemble);
    for (size_t row = piece->first; row < piece->first + piece->count; row++) {
        const size_t group = row % ensemble->keys.count, start = piece->text.length;
        const Member *member = &ensemble->members[group];
        Random random = random_at(run->generator, row / ensemble->keys.count, group);
        query.random = &random;
        const QueryStatus status = member->model.family->draw(&member->model, &query);
        if (status == QUERY_FAILED)
            return fail(error, "%s", query.error->message);
        ensemble_write(ensemble, status == QUERY_ANSWERED ? member : NULL, query.out, style, &piece->text);
        write_key(&piece->text, style, names_text(&ensemble->keys, group), run->key_parts);
        write_row_end(&piece->text, start);
    }
    return true;
}

static bool write_piece(void *context, void *slot, Error *error)
{
    Run *run = context;
    Piece *piece = slot;
    report_progress(&run->task->reporter, "%zu rows", run->written += piece->count);
    return output_drain(&run->task->output, &piece->text, error);
}

static void release_piece(void *context, void *slot)
{
    (void)context;
    buffer_free(&((Piece *)slot)->text);
    workspace_free(&((Piece *)slot)->workspace);
}

static void run_free(Run *run) { ensemble_free(&run->ensemble); }

static bool draw_rows(Task *task, const ModelFile *file, const Generator *generator, Error *error)
{
    const Options *options = &task->options;
    SCOPED(run_free) Run run = {task, generator, .key_parts = file->key_names.count};
    if (!ensemble_load(&run.ensemble, file, options, USE_DRAW, error))
        return false;
    ensemble_warn(&run.ensemble, &task->reporter);
    if (schema_width(&run.ensemble.inputs, COLUMN_NUMBER) || schema_width(&run.ensemble.inputs, COLUMN_LABEL))
        return fail_usage(error, "this %s model draws for given rows; name their file with --at",
                          file->tables->family);
    if (__builtin_mul_overflow(drawing_options(options)->rows, file->keys.count, &run.total))
        run.total = ENDLESS;
    SCOPED(buffer_free) Buffer header = {0};
    write_names(&header, writing_options(options), &run.ensemble.outputs);
    write_names(&header, writing_options(options), &file->key_names);
    write_row_end(&header, 0);
    const Pipeline pipeline = {&run, sizeof(Piece), take_piece, draw_piece, write_piece, release_piece, NULL};
    return (reading_options(options)->dialect.no_header || output_drain(&task->output, &header, error)) &&
           pipeline_run(&pipeline, run_options(options)->threads, error);
}

bool run_sample(Task *task, const char *model, Error *error)
{
    const char *const at = drawing_options(&task->options)->at;
    task->operands = &at;
    task->operand_count = at != NULL;
    SCOPED(model_file_free) ModelFile file = {0};
    const OptionSet *taken =
        at ? APPENDING_OPTIONS
           : OPTIONS(OPTION(drawing, rows), OPTION(reading, dialect.no_header), OPTION_GROUP(writing));
    RunOptions *run = run_options_edit(&task->options);
    if (!options_given(&task->options, OPTION(run, seed)))
        arc4random_buf(&run->seed, sizeof run->seed);
    Generator generator;
    generator_init(&generator, run->seed);
    const bool ok = (!at || task_stdin_once(task, model, error)) &&
                    model_open(task, model, taken, USE_DRAW, &file, error) &&
                    (at ? append_results : draw_rows)(task, &file, &generator, error);
    task->operands = NULL;
    return ok;
}
