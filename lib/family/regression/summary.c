#include "family/regression/summary.h"

#include "family/regression/effects.h"
#include "family/stored.h"

/* Fewer terms than this are solved from their sums in no time. */
enum { FEWEST_WIDE_TERMS = 101 };

/* Those that are known before any row is read: not the intercept, nor the levels of factors. */
static size_t numeric_terms(const Job *job)
{
    return job->formula->blocks[0].monomials.count - job->formula->targets.count - 1;
}

bool grams_may_be_too_wide(const Job *job) { return numeric_terms(job) > MOST_PAIRED_TERMS; }

bool grams_are_too_wide(const Job *job, const Grams *grams)
{
    return grams_hold_rows(grams) && grams_may_be_too_wide(job);
}

static size_t gram_count(const Job *job) { return penalty_of(job->options).open ? CV_FOLDS : 1; }

static bool make_sums(const Job *job, Grams *grams, Error *error)
{
    for (; grams->count < gram_count(job); grams->count++) {
        grams->grams[grams->count] = gram_new(job->formula, job->placements, true, error);
        if (!grams->grams[grams->count])
            return false;
    }
    return true;
}

void *grams_start(const Job *job, Error *error)
{
    Grams *grams = NEW(Grams, 1);
    if (make_sums(job, grams, error))
        return grams;
    grams_destroy(grams);
    return NULL;
}

void *grams_start_holding(const Job *job, Error *error)
{
    if (numeric_terms(job) < FEWEST_WIDE_TERMS || fitting_options(job->options)->partial)
        return grams_start(job, error);
    return NEW(Grams, 1);
}

static bool add_to_sums(const Job *job, Grams *grams, const Rows *rows, Error *error)
{
    if (!rows->count)
        return true;
    if (grams->count == 1)
        return gram_add(grams->grams[0], rows, error);
    OWNED uint32_t *folds = NEW(uint32_t, rows->count);
    folds_of_rows(job->formula, run_options(job->options)->seed, rows, folds);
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

bool grams_stop_holding(const Job *job, Grams *grams, Error *error)
{
    if (!grams_hold_rows(grams))
        return true;
    const Rows rows = grams_held_rows(grams);
    if (!make_sums(job, grams, error) || !add_to_sums(job, grams, &rows, error))
        return false;
    held_rows_free(&grams->held);
    return true;
}

bool grams_add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    Grams *grams = summary;
    if (grams_hold_rows(grams) && grams->held.list.count + rows->count < numeric_terms(job))
        return held_rows_add(&grams->held, job->formula, rows, error);
    return grams_stop_holding(job, grams, error) && add_to_sums(job, grams, rows, error);
}

bool grams_merge(const Job *job, void *summary, const void *other, Error *error)
{
    Grams *grams = summary;
    if (grams_hold_rows(other)) {
        const Rows rows = grams_held_rows(other);
        return grams_add(job, grams, &rows, error);
    }
    if (!grams_stop_holding(job, grams, error))
        return false;
    for (size_t fold = 0; fold < grams->count; fold++)
        if (!gram_merge(grams->grams[fold], ((const Grams *)other)->grams[fold], error))
            return false;
    return true;
}

void grams_destroy(void *summary)
{
    Grams *grams = summary;
    if (!grams)
        return;
    for (size_t fold = 0; fold < grams->count; fold++)
        gram_destroy(grams->grams[fold]);
    held_rows_free(&grams->held);
    free(grams);
}

void grams_save(const Job *job, const void *summary, Table *out)
{
    const Grams *grams = summary;
    if (!grams_hold_rows(grams)) {
        const Gram *gram = grams->grams[0];
        const size_t levels = job->formula->absorbed.count ? gram->cell_counts[job->formula->block_count] : 0;
        if (levels <= MOST_DETAILED_LEVELS || fitting_options(job->options)->partial)
            gram_save(gram, "stat_", out);
        return;
    }
    if (grams_are_too_wide(job, grams))
        return;
    Error error;
    SCOPED(grams_release) Grams *summed = grams_of_held(job, grams, &error);
    if (summed)
        gram_save(summed->grams[0], "stat_", out);
    else
        report_warning(job->reporter, "the model will not merge: %s", error.message);
}

bool grams_restore(const Job *job, void *summary, const Table *table, Error *error)
{
    Grams *grams = summary;
    if (grams_may_be_too_wide(job) && !table_has(table, "stat_frame"))
        return fail(error, "a model with more than 1,000 terms and fewer rows keeps no statistics to merge; "
                           "fit the shards with --partial");
    if (job->formula->absorbed.count && !table_has(table, "stat_frame"))
        return fail(error, "a model with more than 10,000 absorbed levels keeps no statistics to merge; fit "
                           "the shards with --partial");
    return grams_stop_holding(job, grams, error) && gram_restore(grams->grams[0], "stat_", table, error);
}

double grams_size(const Job *job)
{
    const double width = (double)formula_features(job->formula);
    return width * width;
}

Grams *grams_of_held(const Job *job, const Grams *holding, Error *error)
{
    const Rows rows = grams_held_rows(holding);
    Grams *grams = grams_start(job, error);
    if (!grams || add_to_sums(job, grams, &rows, error))
        return grams;
    grams_destroy(grams);
    return NULL;
}

static void *start_one(const Job *job, Error *error)
{
    Gram *gram = gram_new(job->formula, job->placements, false, error);
    return gram ? duplicate(&(Grams){1, {gram}}, 1, sizeof(Grams)) : NULL;
}

Grams *grams_of_store(const Job *job, const Store *rows, Error *error)
{
    static const Estimator verbs = {.start = start_one, GRAM_VERBS};
    return summary_of_store(&verbs, job, rows, error);
}
