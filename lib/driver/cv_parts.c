/* Cross-validation's rows, by group and fold. Every pass assigns the rows to the same folds. */
#include "driver/cross_validation.h"

bool cv_assign_parts(CrossValidation *cv, const Batch *batch, uint32_t *ids, Error *error)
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
    if (cv->scheme == SCHEME_EACH_ROW && !fit_admits_summaries(fit, 2 * cv->pairs.count, error))
        return fail_within(error, "--cv loo keeps two summaries for each row of this fit: ");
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

bool cv_learn_rows(CrossValidation *cv, const Batch *batch, Error *error)
{
    const Rows *rows = &batch->rows;
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    if (!cv_assign_parts(cv, batch, ids, error))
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

void cv_forget(CrossValidation *cv)
{
    for (const GroupFold *part = cv->parts; part && part < cv->parts + cv->pairs.count; part++) {
        if (part->rows.summary)
            cv->fit.estimator->destroy(part->rows.summary);
        if (part->later)
            cv->fit.estimator->destroy(part->later);
    }
    names_clear(&cv->pairs);
    ensemble_clear(&cv->appender.ensemble);
    fit_forget_rows(&cv->fit);
}
