#include "driver/folds.h"

#include "base/limits.h"

/*
 * The folds are stratified by group and class. Within a stratum, every K consecutive rows get the K folds in
 * a new random order, so the folds' sizes differ by at most one. Each row takes one step of Fisher and Yates'
 * shuffle, and so the number of rows need not be known.
 */
struct FoldPermutation {
    uint32_t *folds;
    size_t assigned; /* the stratum's rows so far */
};

void folds_init(Folds *folds, size_t count, uint64_t seed)
{
    *folds = (Folds){.count = count};
    generator_init(&folds->generator, seed, RANDOM_FOLDS);
}

static size_t next_fold(Folds *folds, Text stratum_name)
{
    const size_t known = folds->strata.count;
    const size_t stratum = names_add_text(&folds->strata, stratum_name);
    RESERVE(folds->permutations, folds->capacity, known + 1);
    struct FoldPermutation *permutation = &folds->permutations[stratum];
    if (stratum == known) {
        *permutation = (struct FoldPermutation){NEW(uint32_t, folds->count), 0};
        for (uint32_t fold = 1; fold < folds->count; fold++)
            permutation->folds[fold] = fold;
    }
    Random random = random_at(&folds->generator, permutation->assigned, stratum);
    const size_t place = permutation->assigned % folds->count;
    const size_t chosen = place + random_below(&random, folds->count - place);
    const uint32_t fold = permutation->folds[chosen];
    permutation->folds[chosen] = permutation->folds[place];
    permutation->folds[place] = fold;
    permutation->assigned++;
    return fold;
}

bool folds_assign(Folds *folds, const Schema *schema, const Rows *rows, size_t row, uint32_t group,
                  size_t *fold, Error *error)
{
    folds->rows++;
    if (folds->kind == FOLDS_BY_ROW && folds->rows > MOST_LABELS)
        return fail(
            error,
            "--cv loo has no closed form for this fit, and passes the limit of 100,000 folds; use --cv 10");
    if (folds->kind != FOLDS_BY_COLUMN) {
        const size_t next = folds->singled_next;
        const bool singled = next < folds->singled_count && folds->singled[next] == folds->rows - 1;
        folds->singled_next += singled;
        *fold = folds->kind == FOLDS_BY_ROW ? folds->rows - 1 : singled ? next + 1 : 0;
        while (*fold >= folds->names.count)
            names_add_format(&folds->names, "%zu", folds->names.count + 1);
        return true;
    }
    if (!folds->count)
        return label_admit(&folds->names,
                           rows_label(rows, row, schema_place(schema, ROLE_FOLD, COLUMN_LABEL)), fold, error);
    if (folds->count > MOST_LABELS)
        return fail_usage(error, "--cv passes the limit of 100,000 folds");
    Buffer *name = &folds->scratch;
    name->length = 0;
    buffer_add(name, (Text){(const char *)&group, sizeof group});
    if (schema_has_classes(schema))
        buffer_add(name, rows_label(rows, row, schema_place(schema, ROLE_TARGET, COLUMN_LABEL)));
    const size_t number = next_fold(folds, buffer_text(name)) + 1;
    name->length = 0;
    buffer_printf(name, "%zu", number);
    *fold = names_add_text(&folds->names, buffer_text(name));
    return true;
}

void folds_rewind(Folds *folds)
{
    for (size_t i = 0; i < folds->strata.count; i++)
        free(folds->permutations[i].folds);
    names_clear(&folds->strata);
    folds->rows = 0;
    folds->singled_next = 0;
}

void folds_free(Folds *folds)
{
    folds_rewind(folds);
    free(folds->permutations);
    names_free(&folds->names);
    names_free(&folds->strata);
    buffer_free(&folds->scratch);
}
