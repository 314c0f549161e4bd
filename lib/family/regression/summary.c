#include "family/regression/summary.h"

#include "family/stored.h"

void *grams_start(const Job *job, Error *error)
{
    Grams *grams = NEW(Grams, 1);
    const size_t wanted = penalty_of(job->options).open && job->formula->targets.count ? CV_FOLDS : 1;
    for (; grams->count < wanted; grams->count++) {
        grams->grams[grams->count] = gram_new(job->formula, job->placements, error);
        if (!grams->grams[grams->count]) {
            grams_destroy(grams);
            return NULL;
        }
    }
    return grams;
}

bool grams_add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    Grams *grams = summary;
    if (grams->count == 1)
        return gram_add(grams->grams[0], rows, error);
    OWNED uint32_t *folds = NEW(uint32_t, rows->count);
    for (size_t row = 0; row < rows->count; row++)
        folds[row] = (uint32_t)fold_of_row(job->formula, run_options(job->options)->seed, rows, row);
    SCOPED(row_list_free) RowList list = {0};
    for (size_t fold = 0; fold < grams->count; fold++) {
        list.count = 0;
        for (size_t row = 0; row < rows->count; row++)
            if (folds[row] == fold)
                row_list_add(&list, rows, row);
        const Rows members = row_list_view(&list, rows->levels);
        if (list.count && !gram_add(grams->grams[fold], &members, error))
            return false;
    }
    return true;
}

bool grams_merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    Grams *grams = summary;
    for (size_t fold = 0; fold < grams->count; fold++)
        if (!gram_merge(grams->grams[fold], ((const Grams *)other)->grams[fold], error))
            return false;
    return true;
}

void grams_destroy(void *summary)
{
    Grams *grams = summary;
    for (size_t fold = 0; grams && fold < grams->count; fold++)
        gram_destroy(grams->grams[fold]);
    free(grams);
}

void grams_save(const Job *job, const void *summary, Table *out)
{
    (void)job;
    gram_save(((const Grams *)summary)->grams[0], "stat_", out);
}

bool grams_restore(const Job *job, void *summary, const Table *table, Error *error)
{
    (void)job;
    return gram_restore(((Grams *)summary)->grams[0], "stat_", table, error);
}

double grams_size(const Job *job)
{
    const double width = (double)formula_features(job->formula);
    return width * width;
}

Grams *grams_of_store(const Job *job, const Store *rows, Error *error)
{
    static const Estimator verbs = {GRAM_VERBS};
    return summary_of_store(&verbs, job, rows, error);
}
