/*
 * --cv: out-of-fold predictions. The inputs are copied to temporary files and read twice, and both readings
 * deal the rows to the same folds. A fold's model merges the other folds' summaries; a family without
 * summaries that merge is fitted to the stored rows less the fold's.
 */
#include "base/labels.h"
#include "driver/appender.h"
#include "driver/copies.h"
#include "driver/drivers.h"
#include "driver/fit.h"
#include "driver/folds.h"
#include "driver/provenance.h"
#include "family/registry.h"

/* The rows of one group that are in one fold. */
typedef struct {
    uint32_t group, fold;
    Group rows;
} Share;

typedef struct {
    Fit fit;
    Folds folds;
    Appender appender;
    InputCopies copies;
    Names pairs; /* each the bytes of a group's index and a fold's */
    Share *shares;
    size_t shares_capacity;
    Sheet sheet;
} Run;

static void run_free(Run *run)
{
    for (size_t i = 0; i < run->pairs.count; i++)
        if (run->shares[i].rows.summary)
            run->fit.estimator->destroy(run->shares[i].rows.summary);
    input_copies_free(&run->copies);
    free(run->shares);
    names_free(&run->pairs);
    folds_free(&run->folds);
    sheet_free(&run->sheet);
    appender_free(&run->appender);
    fit_free(&run->fit);
}

/* Sets by row the index of its share, or NO_LABEL for an incomplete row. */
static bool assign_shares(Run *run, const Batch *batch, uint32_t *ids, Error *error)
{
    for (size_t row = 0; row < batch->rows.count; row++) {
        ids[row] = NO_LABEL;
        if (batch->incomplete[row])
            continue;
        const Group *group = fit_group(
            &run->fit, batch->groups ? names_text(&batch->keys, batch->groups[row]) : text_of(""), error);
        size_t fold;
        if (!group || !folds_assign(&run->folds, run->fit.job.schema, &batch->rows, row,
                                    (uint32_t)(group - run->fit.groups), &fold, error))
            return false;
        const uint32_t pair[] = {(uint32_t)(group - run->fit.groups), (uint32_t)fold};
        const size_t known = run->pairs.count;
        ids[row] = (uint32_t)names_add_text(&run->pairs, (Text){(const char *)pair, sizeof pair});
        RESERVE(run->shares, run->shares_capacity, known + 1);
        if (ids[row] == known)
            run->shares[known] = (Share){pair[0], pair[1], {0}};
    }
    return true;
}

/* Stores a row with its fold as one more label. */
static bool store_row(Run *run, const Rows *rows, size_t row, const Share *share, Error *error)
{
    const size_t columns = rows->label_columns;
    OWNED uint32_t *labels = NEW(uint32_t, columns + 1);
    OWNED Names *levels = NEW(Names, columns + 1);
    for (size_t j = 0; j < columns; j++) {
        labels[j] = rows->labels[row * columns + j];
        levels[j] = rows->levels[j];
    }
    labels[columns] = share->fold;
    levels[columns] = run->folds.names;
    const Rows tagged = {
        1,      rows->stride, rows_at(rows, row), rows->weights ? rows->weights + row : NULL, columns + 1,
        labels, levels};
    Group *group = &run->fit.groups[share->group];
    if (!group->pile)
        group->pile = NEW(Pile, 1);
    return spool_add(&run->fit.spool, group->pile, &tagged, error);
}

static bool summarise_shares(Run *run, const Rows *rows, const uint32_t *ids, Error *error)
{
    const Fit *fit = &run->fit;
    OWNED size_t *starts = NEW(size_t, run->pairs.count + 1);
    OWNED uint32_t *order = order_by_id(ids, rows->count, run->pairs.count, starts);
    SCOPED(row_list_free) RowList list = {0};
    for (size_t i = 0; i < run->pairs.count; i++) {
        Group *share = &run->shares[i].rows;
        for (list.count = 0; list.count < starts[i + 1] - starts[i];)
            row_list_add(&list, rows, order[starts[i] + list.count]);
        const Rows members = row_list_view(&list, rows->levels);
        if (list.count && !((share->summary || (share->summary = fit->estimator->start(&fit->job, error))) &&
                            fit->estimator->add(&fit->job, share->summary, &members, error)))
            return false;
    }
    return true;
}

static bool learn_block(void *context, Block *block, Error *error)
{
    Run *run = context;
    const Rows *rows = &block->batch.rows;
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    if (!assign_shares(run, &block->batch, ids, error))
        return false;
    for (size_t row = 0; row < rows->count; row++) {
        if (ids[row] == NO_LABEL || rows_weight(rows, row) == 0) {
            ids[row] = NO_LABEL;
            continue;
        }
        Share *share = &run->shares[ids[row]];
        Group *const counts[] = {&share->rows, &run->fit.groups[share->group]};
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            counts[i]->weight += rows_weight(rows, row);
            counts[i]->rows++;
        }
        if (run->fit.passes == PASS_STORED && !store_row(run, rows, row, share, error))
            return false;
    }
    return run->fit.passes == PASS_STORED || summarise_shares(run, rows, ids, error);
}

/* Fits one share's model to the rest of its group, which `others` summarises unless the rows are stored. */
static bool fit_without(Run *run, size_t index, void *others, Error *error)
{
    Fit *fit = &run->fit;
    const Share *share = &run->shares[index];
    const Group *all = &fit->groups[share->group];
    Group rest = {.rows = all->rows - share->rows.rows, .summary = others, .pile = all->pile};
    rest.weight = rest.rows ? all->weight - share->rows.weight : 0;
    const Text fold = names_text(&run->folds.names, share->fold), key = names_text(&fit->keys, share->group);
    const size_t held_out =
        all->pile ? names_find_text(&fit->spool.levels[fit->spool.label_columns - 1], fold) : NOT_FOUND;
    const PileStore store =
        pile_store(&fit->spool, all->pile, (uint32_t)held_out, rest.rows, (double)rest.weight);
    SCOPED(table_free) Table table = {0}, scratch = {0};
    Job job;
    const bool ok = fit_job(fit, key, NULL, &scratch, &job, error) &&
                    fit_table_to_use(fit, &job, &rest, &store.store, &table, error) &&
                    ensemble_add(&run->appender.ensemble, names_text(&run->pairs, index), &table, job.options,
                                 USE_PREDICT, error);
    if (ok || error->status == STATUS_USAGE)
        return ok;
    SCOPED(buffer_free) Buffer shown = {0};
    error_prefix(error, "without fold \"%.*s\": ", SHOWN(fold));
    if (key.length)
        report_warning(job.reporter, "left out: group \"%.60s\": %s", key_shown(key, &shown), error->message);
    return key.length;
}

/* `outside` summarises the group's shares that are not among these. Halving keeps the merges to K log K. */
static bool fit_each_without(Run *run, const uint32_t *shares, size_t count, void *outside, Error *error)
{
    const Estimator *estimator = run->fit.estimator;
    const Job *job = &run->fit.job;
    if (count == 1)
        return fit_without(run, shares[0], outside, error);
    const size_t bounds[] = {0, count / 2, count};
    bool ok = true;
    for (size_t half = 0; ok && half < 2; half++) {
        void *others = run->fit.passes == PASS_STORED ? NULL : estimator->start(job, error);
        ok = run->fit.passes == PASS_STORED ||
             (others && (!outside || estimator->merge(job, others, outside, error)));
        for (size_t i = bounds[1 - half]; ok && i < bounds[2 - half]; i++)
            ok = !run->shares[shares[i]].rows.summary ||
                 estimator->merge(job, others, run->shares[shares[i]].rows.summary, error);
        ok = ok &&
             fit_each_without(run, shares + bounds[half], bounds[half + 1] - bounds[half], others, error);
        if (others)
            estimator->destroy(others);
    }
    return ok;
}

static bool fit_folds(Run *run, Error *error)
{
    const size_t groups = run->fit.keys.count, count = run->pairs.count;
    if (run->folds.names.count < 2)
        return fail(error, "--cv needs rows in two or more folds; give more data");
    schema_add_all(&run->appender.ensemble.inputs, &run->fit.roles.schema);
    OWNED uint32_t *ids = NEW(uint32_t, count);
    OWNED size_t *starts = NEW(size_t, groups + 1);
    for (size_t i = 0; i < count; i++)
        ids[i] = run->shares[i].group;
    OWNED uint32_t *order = order_by_id(ids, count, groups, starts);
    for (size_t group = 0; group < groups; group++)
        if (starts[group] < starts[group + 1] &&
            !fit_each_without(run, order + starts[group], starts[group + 1] - starts[group], NULL, error))
            return false;
    if (!run->appender.ensemble.keys.count)
        return false;
    ensemble_finish(&run->appender.ensemble);
    if (run->fit.job.formula && formula_transforms_targets(run->fit.job.formula))
        run->appender.observed = run->fit.job.schema;
    const Family *family = run->appender.ensemble.members->model.family;
    const OptionSet *taken =
        OPTIONS(run->fit.estimator->options, family->options, FITTING_OPTIONS, APPENDING_OPTIONS);
    return options_allow(run->fit.job.options, taken, family->name, error);
}

static bool open_for_output(void *context, const Layout *layout, Error *error)
{
    return appender_open(&((Run *)context)->appender, layout, NULL, error);
}

static bool predict_block(void *context, Block *block, Error *error)
{
    Run *run = context;
    OWNED uint32_t *ids = NEW(uint32_t, block->batch.rows.count);
    if (!assign_shares(run, &block->batch, ids, error))
        return false;
    for (size_t row = 0; row < block->batch.rows.count; row++)
        if (ids[row] != NO_LABEL)
            ids[row] =
                (uint32_t)names_find_text(&run->appender.ensemble.keys, names_text(&run->pairs, ids[row]));
    appender_format(&run->appender, block, ids, &run->sheet);
    return appender_commit(&run->appender, block, &run->sheet, error);
}

bool run_cross_validation(Task *task, const Estimator *estimator, Error *error)
{
    const Options *options = &task->options;
    if (fitting_options(options)->cv.count == 1)
        return fail_usage(error, "--cv needs two or more folds");
    SCOPED(run_free) Run run = {.appender.task = task};
    fit_init(&run.fit, task, estimator);
    folds_init(&run.folds, fitting_options(options)->cv.count, run_options(options)->seed);
    const Consumer learner = {&run, run_options(options)->threads, .commit = learn_block};
    const Consumer predictor = {&run, run_options(options)->threads, .commit = predict_block};
    if (!fit_configure(&run.fit, error))
        return false;
    if (run.fit.passes == PASS_SEQUENTIAL)
        run.fit.passes = PASS_STORED;
    if (!input_copies_make(&run.copies, task, NULL, error) ||
        !fit_read(&run.fit, &learner, run.copies.descriptors, NULL, error) || !fit_folds(&run, error))
        return false;
    folds_rewind(&run.folds);
    if (!fit_read(&run.fit, &predictor, run.copies.descriptors, open_for_output, error))
        return false;
    appender_report(&run.appender);
    return true;
}
