/*
 * --cv: out-of-fold predictions. The inputs are copied to temporary files and read twice, and both readings
 * assign the rows to the same folds. A fold's model merges the other folds' summaries; a family without
 * summaries that merge is fitted to the stored rows less the fold's.
 */
#include <assert.h>

#include "base/labels.h"
#include "driver/appender.h"
#include "driver/copies.h"
#include "driver/drivers.h"
#include "driver/fit.h"
#include "driver/folds.h"
#include "driver/provenance.h"
#include "family/registry.h"

/* A part: the rows of one group that are in one fold. */
typedef struct {
    uint32_t group, fold;
    Group rows;
} GroupFold;

typedef struct {
    Fit fit;
    Folds folds;
    Appender appender;
    InputCopies copies;
    Names pairs; /* each the bytes of a group's index and a fold's */
    GroupFold *parts;
    size_t parts_capacity;
    Sheet sheet;
} CrossValidation;

static void cross_validation_free(CrossValidation *cv)
{
    for (size_t i = 0; i < cv->pairs.count; i++)
        if (cv->parts[i].rows.summary)
            cv->fit.estimator->destroy(cv->parts[i].rows.summary);
    input_copies_free(&cv->copies);
    free(cv->parts);
    names_free(&cv->pairs);
    folds_free(&cv->folds);
    sheet_free(&cv->sheet);
    appender_free(&cv->appender);
    fit_free(&cv->fit);
}

/* Sets by row the index of its part, or NO_LABEL for an incomplete row. */
static bool assign_parts(CrossValidation *cv, const Batch *batch, uint32_t *ids, Error *error)
{
    for (size_t row = 0; row < batch->rows.count; row++) {
        ids[row] = NO_LABEL;
        if (batch->incomplete[row])
            continue;
        const Group *group = fit_group(
            &cv->fit, batch->groups ? names_text(&batch->keys, batch->groups[row]) : text_of(""), error);
        size_t fold;
        if (!group || !folds_assign(&cv->folds, cv->fit.job.schema, &batch->rows, row,
                                    (uint32_t)(group - cv->fit.groups), &fold, error))
            return false;
        const uint32_t pair[] = {(uint32_t)(group - cv->fit.groups), (uint32_t)fold};
        const size_t known = cv->pairs.count;
        ids[row] = (uint32_t)names_add_text(&cv->pairs, (Text){(const char *)pair, sizeof pair});
        RESERVE(cv->parts, cv->parts_capacity, known + 1);
        if (ids[row] == known)
            cv->parts[known] = (GroupFold){pair[0], pair[1], {0}};
    }
    return true;
}

/* Stores a row with its fold as one more label. */
static bool store_row(CrossValidation *cv, const Rows *rows, size_t row, const GroupFold *part, Error *error)
{
    const size_t columns = rows->label_columns;
    OWNED uint32_t *labels = NEW(uint32_t, columns + 1);
    OWNED Names *levels = NEW(Names, columns + 1);
    for (size_t j = 0; j < columns; j++) {
        labels[j] = rows->labels[row * columns + j];
        levels[j] = rows->levels[j];
    }
    labels[columns] = part->fold;
    levels[columns] = cv->folds.names;
    const Rows tagged = {
        1,      rows->stride, rows_at(rows, row), rows->weights ? rows->weights + row : NULL, columns + 1,
        labels, levels};
    Group *group = &cv->fit.groups[part->group];
    if (!group->spooled)
        group->spooled = NEW(SpooledRows, 1);
    return spool_add(&cv->fit.spool, group->spooled, &tagged, error);
}

static bool summarise_parts(CrossValidation *cv, const Rows *rows, const uint32_t *ids, Error *error)
{
    const Fit *fit = &cv->fit;
    OWNED size_t *starts = NEW(size_t, cv->pairs.count + 1);
    OWNED uint32_t *order = order_by_id(ids, rows->count, cv->pairs.count, starts);
    SCOPED(row_list_free) RowList list = {0};
    for (size_t i = 0; i < cv->pairs.count; i++) {
        Group *part = &cv->parts[i].rows;
        list.count = 0;
        for (size_t at = starts[i]; at < starts[i + 1]; at++)
            row_list_add(&list, rows, order[at]);
        if (!list.count)
            continue;
        if (!part->summary)
            part->summary = fit->estimator->start(&fit->job, error);
        const Rows members = row_list_view(&list, rows->levels);
        if (!part->summary || !fit->estimator->add(&fit->job, part->summary, &members, error))
            return false;
    }
    return true;
}

static bool learn_block(void *context, Block *block, Error *error)
{
    CrossValidation *cv = context;
    const Rows *rows = &block->batch.rows;
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    if (!assign_parts(cv, &block->batch, ids, error))
        return false;
    for (size_t row = 0; row < rows->count; row++) {
        if (ids[row] == NO_LABEL || rows_weight(rows, row) == 0) {
            ids[row] = NO_LABEL;
            continue;
        }
        GroupFold *part = &cv->parts[ids[row]];
        const Rows one = rows_slice(rows, row, 1);
        fit_count_rows(&cv->fit, &part->rows, &one);
        fit_count_rows(&cv->fit, &cv->fit.groups[part->group], &one);
        if (cv->fit.passes == PASS_STORED && !store_row(cv, rows, row, part, error))
            return false;
    }
    if (cv->fit.passes == PASS_STORED)
        return true;
    return summarise_parts(cv, rows, ids, error);
}

/* Fits one part's model to the rest of its group, which `others` summarises unless the rows are stored. */
static bool fit_without(CrossValidation *cv, size_t index, void *others, Error *error)
{
    Fit *fit = &cv->fit;
    const GroupFold *part = &cv->parts[index];
    const Group *all = &fit->groups[part->group];
    Group rest = {.rows = all->rows - part->rows.rows, .summary = others, .spooled = all->spooled};
    rest.weight = rest.rows ? all->weight - part->rows.weight : 0;
    rest.precisions.rows = all->precisions.rows - part->rows.precisions.rows;
    const Text fold = names_text(&cv->folds.names, part->fold), key = names_text(&fit->keys, part->group);
    const size_t held_out =
        all->spooled ? names_find_text(&fit->spool.levels[fit->spool.label_columns - 1], fold) : NOT_FOUND;
    const SpoolStore store =
        spool_store(&fit->spool, all->spooled, (uint32_t)held_out, rest.rows, (double)rest.weight);
    SCOPED(table_free) Table table = {0}, scratch = {0};
    Job job;
    const bool ok = fit_job(fit, key, NULL, &scratch, &job, error) &&
                    fit_table_to_use(fit, &job, &rest, &store.store, &table, error) &&
                    ensemble_add(&cv->appender.ensemble, names_text(&cv->pairs, index), &table, job.options,
                                 USE_PREDICT, error);
    if (ok || error->status == STATUS_USAGE)
        return ok;
    SCOPED(buffer_free) Buffer shown = {0};
    error_prefix(error, "without fold \"%.*s\": ", SHOWN(fold));
    if (!key.length)
        return false;
    report_warning(job.reporter, "left out: group \"%.60s\": %s", key_shown(key, &shown), error->message);
    return true;
}

/* A new summary of these parts and of `outside`, which may be NULL. NULL on failure. */
static void *merge_parts(const CrossValidation *cv, const uint32_t *parts, size_t count, const void *outside,
                         Error *error)
{
    const Estimator *estimator = cv->fit.estimator;
    const Job *job = &cv->fit.job;
    void *merged = estimator->start(job, error);
    if (!merged)
        return NULL;
    bool ok = true;
    if (outside)
        ok = estimator->merge(job, merged, outside, error);
    for (size_t i = 0; ok && i < count; i++)
        if (cv->parts[parts[i]].rows.summary)
            ok = estimator->merge(job, merged, cv->parts[parts[i]].rows.summary, error);
    if (ok)
        return merged;
    estimator->destroy(merged);
    return NULL;
}

/*
 * Fits a model without each of these parts of one group. `outside` summarises the group's other parts.
 * Merging all the others anew for each of K parts would take K² merges. The parts are therefore split in two
 * halves, and each half is fitted in the same way with the other half merged into its `outside`, which takes
 * K log K.
 */
static bool fit_each_without(CrossValidation *cv, const uint32_t *parts, size_t count, void *outside,
                             Error *error)
{
    assert(count > 0);
    if (count == 1)
        return fit_without(cv, parts[0], outside, error);
    const uint32_t *const halves[] = {parts, parts + count / 2};
    const size_t sizes[] = {count / 2, count - count / 2};
    for (size_t half = 0; half < 2; half++) {
        void *others = NULL;
        if (cv->fit.passes != PASS_STORED) {
            others = merge_parts(cv, halves[1 - half], sizes[1 - half], outside, error);
            if (!others)
                return false;
        }
        const bool fitted = fit_each_without(cv, halves[half], sizes[half], others, error);
        if (others)
            cv->fit.estimator->destroy(others);
        if (!fitted)
            return false;
    }
    return true;
}

static bool fit_folds(CrossValidation *cv, Error *error)
{
    const size_t groups = cv->fit.keys.count, count = cv->pairs.count;
    if (cv->folds.names.count < 2)
        return fail(error, "--cv needs rows in two or more folds; give more data");
    schema_add_all(&cv->appender.ensemble.inputs, &cv->fit.roles.schema);
    OWNED uint32_t *ids = NEW(uint32_t, count);
    OWNED size_t *starts = NEW(size_t, groups + 1);
    for (size_t i = 0; i < count; i++)
        ids[i] = cv->parts[i].group;
    OWNED uint32_t *order = order_by_id(ids, count, groups, starts);
    for (size_t group = 0; group < groups; group++)
        if (starts[group] < starts[group + 1] &&
            !fit_each_without(cv, order + starts[group], starts[group + 1] - starts[group], NULL, error))
            return false;
    /* If every group was left out, the error is the last one's. */
    if (!cv->appender.ensemble.keys.count)
        return false;
    ensemble_finish(&cv->appender.ensemble);
    if (cv->fit.job.formula && formula_transforms_targets(cv->fit.job.formula))
        cv->appender.observed = cv->fit.job.schema;
    const Family *family = cv->appender.ensemble.members->model.family;
    const OptionSet *taken = OPTIONS(cv->fit.estimator->options, family->options, FITTING_OPTIONS,
                                     APPENDING_OPTIONS, TAIL_OPTIONS);
    return options_allow(cv->fit.job.options, taken, family->name, error);
}

static bool open_for_output(void *context, const Layout *layout, Error *error)
{
    return appender_open(&((CrossValidation *)context)->appender, layout, NULL, error);
}

static bool predict_block(void *context, Block *block, Error *error)
{
    CrossValidation *cv = context;
    OWNED uint32_t *ids = NEW(uint32_t, block->batch.rows.count);
    if (!assign_parts(cv, &block->batch, ids, error))
        return false;
    for (size_t row = 0; row < block->batch.rows.count; row++)
        if (ids[row] != NO_LABEL)
            ids[row] =
                (uint32_t)names_find_text(&cv->appender.ensemble.keys, names_text(&cv->pairs, ids[row]));
    appender_format(&cv->appender, block, ids, &cv->sheet);
    return appender_commit(&cv->appender, block, &cv->sheet, error);
}

bool run_cross_validation(Task *task, const Estimator *estimator, Error *error)
{
    const Options *options = &task->options;
    if (fitting_options(options)->cv.count == 1)
        return fail_usage(error, "--cv needs two or more folds");
    SCOPED(cross_validation_free) CrossValidation cv = {.appender.task = task};
    fit_init(&cv.fit, task, estimator);
    folds_init(&cv.folds, fitting_options(options)->cv.count, run_options(options)->seed);
    const Consumer learner = {&cv, run_options(options)->threads, .commit = learn_block};
    const Consumer predictor = {&cv, run_options(options)->threads, .commit = predict_block};
    if (!fit_configure(&cv.fit, error))
        return false;
    if (cv.fit.passes == PASS_SEQUENTIAL)
        cv.fit.passes = PASS_STORED;
    if (!input_copies_make(&cv.copies, task, NULL, error) ||
        !fit_read(&cv.fit, &learner, cv.copies.descriptors, NULL, error) || !fit_folds(&cv, error))
        return false;
    folds_rewind(&cv.folds);
    if (!fit_read(&cv.fit, &predictor, cv.copies.descriptors, open_for_output, error))
        return false;
    appender_report(&cv.appender);
    return true;
}
