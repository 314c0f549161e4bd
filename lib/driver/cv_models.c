/*
 * Cross-validation's models. A fold's model merges the other folds' summaries; a family without summaries
 * that merge is fitted to the stored rows less the fold's.
 */
#include <assert.h>

#include "driver/cross_validation.h"

/* Gives a part the model of some of its group's rows: `rest` counts them, and has their summary or all the
 * rows. */
static bool add_model(CrossValidation *cv, size_t index, Group *rest, uint32_t held_out,
                      const Reporter *reporter, Error *error)
{
    Fit *fit = &cv->fit;
    const SpoolStore store =
        spool_store(&fit->spool, rest->spooled, held_out, rest->rows, (double)rest->weight);
    SCOPED(table_free) Table table = {0}, scratch = {0};
    Job job;
    if (!fit_job(fit, names_text(&fit->keys, cv->parts[index].group), NULL, &scratch, &job, error))
        return false;
    job.reporter = reporter;
    return fit_table_to_use(fit, &job, rest, &store.store, &table, error) &&
           ensemble_add(&cv->appender.ensemble, names_text(&cv->pairs, index), &table, job.options,
                        USE_PREDICT, error);
}

/* `others` summarises the rest of the part's group, unless the rows are stored. */
static bool add_model_without(CrossValidation *cv, size_t index, void *others, const Reporter *reporter,
                              Error *error)
{
    const Spool *spool = &cv->fit.spool;
    const GroupFold *part = &cv->parts[index];
    const Group *all = &cv->fit.groups[part->group];
    Group rest = {.rows = all->rows - part->rows.rows, .summary = others, .spooled = all->spooled};
    rest.weight = rest.rows ? all->weight - part->rows.weight : 0;
    rest.precisions.rows = all->precisions.rows - part->rows.precisions.rows;
    const size_t held_out = all->spooled ? names_find_text(&spool->levels[spool->label_columns - 1],
                                                           names_text(&cv->folds.names, part->fold))
                                         : NOT_FOUND;
    return add_model(cv, index, &rest, (uint32_t)held_out, reporter, error);
}

/* A failure in one of several groups is only a warning. */
static bool leave_out(const CrossValidation *cv, size_t index, Error *error)
{
    const Text key = names_text(&cv->fit.keys, cv->parts[index].group);
    SCOPED(buffer_free) Buffer shown = {0};
    if (error->status == STATUS_USAGE || !key.length)
        return false;
    report_warning(cv->fit.job.reporter, "left out: group \"%.60s\": %s", key_shown(key, &shown),
                   error->message);
    return true;
}

static const Reporter quiet = {0}; /* under loo, the model of all the rows gives the warnings */

static bool fit_without(CrossValidation *cv, size_t index, void *others, Error *error)
{
    if (cv->scheme == SCHEME_HELD_OUT) /* a row without a model is counted when it is not answered */
        return cv->parts[index].fold == 0 || add_model_without(cv, index, others, &quiet, error) ||
               error->status != STATUS_USAGE;
    if (add_model_without(cv, index, others, cv->fit.job.reporter, error))
        return true;
    if (error->status != STATUS_USAGE)
        error_prefix(error,
                     "without fold \"%.*s\": ", SHOWN(names_text(&cv->folds.names, cv->parts[index].fold)));
    return leave_out(cv, index, error);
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

/* Gives one of a group's parts the model of them all. */
static bool fit_whole(CrossValidation *cv, size_t index, const uint32_t *parts, size_t count, Error *error)
{
    Group whole = cv->fit.groups[cv->parts[*parts].group];
    whole.summary = cv->fit.passes == PASS_STORED ? NULL : merge_parts(cv, parts, count, NULL, error);
    if (cv->fit.passes != PASS_STORED && !whole.summary)
        return false;
    const bool fitted = add_model(cv, index, &whole, HOLD_OUT_NONE, cv->fit.job.reporter, error);
    if (whole.summary)
        cv->fit.estimator->destroy(whole.summary);
    return fitted || leave_out(cv, index, error);
}

/* The rows before a row are merged as they pass, so with these each row's model takes two merges. */
static bool summarise_later_parts(CrossValidation *cv, const uint32_t *parts, size_t count, Error *error)
{
    for (size_t i = count - 1; cv->fit.passes != PASS_STORED && i > 0; i--) {
        cv->parts[parts[i - 1]].later = merge_parts(cv, parts + i, 1, cv->parts[parts[i]].later, error);
        if (!cv->parts[parts[i - 1]].later)
            return false;
    }
    return true;
}

bool cv_fit_without_row(CrossValidation *cv, size_t part, Error *error)
{
    const Estimator *estimator = cv->fit.estimator;
    const GroupFold *own = &cv->parts[part];
    ensemble_clear(&cv->appender.ensemble);
    if (cv->fit.passes == PASS_STORED)
        return add_model_without(cv, part, NULL, &quiet, error);
    void *earlier = fit_summary(&cv->fit, &cv->fit.groups[own->group], error);
    void *others = earlier ? merge_parts(cv, NULL, 0, earlier, error) : NULL;
    if (!others)
        return false;
    const bool fitted =
        (!own->rows.summary || estimator->merge(&cv->fit.job, earlier, own->rows.summary, error)) &&
        (!own->later || estimator->merge(&cv->fit.job, others, own->later, error)) &&
        add_model_without(cv, part, others, &quiet, error);
    estimator->destroy(others);
    return fitted;
}

static bool fit_parts(CrossValidation *cv, const uint32_t *parts, size_t count, Error *error)
{
    if (cv->scheme == SCHEME_FOLDS)
        return fit_each_without(cv, parts, count, NULL, error);
    if (cv->scheme == SCHEME_EACH_ROW)
        return fit_whole(cv, *parts, parts, count, error) && summarise_later_parts(cv, parts, count, error);
    for (size_t i = 0; i < count; i++)
        if (cv->parts[parts[i]].fold == 0 && !fit_whole(cv, parts[i], parts, count, error))
            return false;
    return count == 1 || fit_each_without(cv, parts, count, NULL, error);
}

bool cv_fit_models(CrossValidation *cv, Error *error)
{
    const size_t groups = cv->fit.keys.count, count = cv->pairs.count;
    if (cv->folds.rows < 2 || (cv->scheme == SCHEME_FOLDS && cv->folds.names.count < 2))
        return fail(error, "--cv needs rows in two or more folds; give more data");
    schema_add_all(&cv->appender.ensemble.inputs, &cv->fit.roles.schema);
    OWNED uint32_t *ids = NEW(uint32_t, count);
    OWNED size_t *starts = NEW(size_t, groups + 1);
    for (size_t i = 0; i < count; i++)
        ids[i] = cv->parts[i].group;
    OWNED uint32_t *order = order_by_id(ids, count, groups, starts);
    for (size_t group = 0; group < groups; group++)
        if (starts[group] < starts[group + 1] &&
            !fit_parts(cv, order + starts[group], starts[group + 1] - starts[group], error))
            return false;
    /* If every group was left out, the error is the last one's. */
    if (!cv->appender.ensemble.keys.count)
        return cv->folds.singled_count ? fail_within(error, "without any one row: ") : false;
    ensemble_finish(&cv->appender.ensemble);
    return true;
}
