#include "family/regression/summary.h"

Grams *grams_new(const Job *job, const Placement *placements, Error *error)
{
    Grams *grams = NEW(Grams, 1);
    const size_t wanted =
        penalty_is_chosen(penalty_of(job->options)) && !schema_has_classes(job->schema) ? CV_FOLDS : 1;
    while (grams->count < wanted && (grams->grams[grams->count] = gram_new(job, placements, error)))
        grams->count++;
    if (grams->count == wanted)
        return grams;
    grams_destroy(grams);
    return NULL;
}

void *grams_start(const Job *job, Error *error) { return grams_new(job, NULL, error); }

bool grams_add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    Grams *grams = summary;
    if (grams->count == 1)
        return gram_add(grams->grams[0], rows, error);
    OWNED uint32_t *folds = NEW(uint32_t, rows->count);
    for (size_t row = 0; row < rows->count; row++)
        folds[row] = (uint32_t)fold_of_row(job, rows, row);
    SCOPED(row_list_free) RowList list = {0};
    for (size_t fold = 0; fold < grams->count; fold++, list.count = 0) {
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
    gram_save(((const Grams *)summary)->grams[0], job->schema, "stat_", out);
}

bool grams_restore(const Job *job, void *summary, const Table *table, Error *error)
{
    return gram_restore(((Grams *)summary)->grams[0], job->schema, "stat_", table, error);
}

typedef struct {
    const Job *job;
    const Placement *placements;
    Grams *total;
    bool ok;
    Error *error;
} Summing;

typedef struct {
    Grams *grams;
    bool ok;
    Error error;
} Part;

static void summarise_chunk(void *context, void *contents, const Rows *rows)
{
    const Summing *summing = context;
    Part *part = contents;
    part->grams = grams_new(summing->job, summing->placements, &part->error);
    part->ok = part->grams && grams_add(summing->job, part->grams, rows, &part->error);
}

static void release_part(void *context, void *contents)
{
    (void)context;
    grams_destroy(((Part *)contents)->grams);
    ((Part *)contents)->grams = NULL;
}

static void merge_chunk(void *context, void *contents, const Rows *rows)
{
    (void)rows;
    Summing *summing = context;
    Part *part = contents;
    if (summing->ok &&
        !(summing->ok = part->ok && grams_merge(summing->job, summing->total, part->grams, &part->error)))
        *summing->error = part->error;
    release_part(context, part);
}

Grams *grams_of_store(const Job *job, const Store *rows, Error *error)
{
    OWNED Placement *placements = placements_choose(job, rows, error);
    Summing summing = {job, placements, placements ? grams_new(job, placements, error) : NULL, true, error};
    const Pass pass = {&summing, sizeof(Part), summarise_chunk, merge_chunk, release_part};
    if (summing.total && rows->run(rows, &pass, error) && summing.ok)
        return summing.total;
    grams_destroy(summing.total);
    return NULL;
}

const char *basis_unmergeable(const Options *options)
{
    return needs_data_range(options) ? "each shard would place this basis on its own rows; give --range"
                                     : NULL;
}
