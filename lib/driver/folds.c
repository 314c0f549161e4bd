#include "driver/folds.h"

#include "base/limits.h"

/* Each run of K rows of one class gets the K folds in a new random order, by Fisher and Yates' shuffle. */
struct Dealer {
    uint32_t *deck;
    size_t dealt;
};

void folds_init(Folds *folds, size_t count, uint64_t seed)
{
    *folds = (Folds){.count = count};
    generator_init(&folds->generator, seed);
}

static size_t deal(Folds *folds, Text stratum_name)
{
    const size_t known = folds->strata.count, stratum = names_add_text(&folds->strata, stratum_name);
    RESERVE(folds->dealers, folds->capacity, known + 1);
    struct Dealer *dealer = &folds->dealers[stratum];
    if (stratum == known) {
        *dealer = (struct Dealer){NEW(uint32_t, folds->count), 0};
        for (uint32_t fold = 1; fold < folds->count; fold++)
            dealer->deck[fold] = fold;
    }
    Random random = random_at(&folds->generator, dealer->dealt, stratum);
    const size_t top = dealer->dealt++ % folds->count,
                 chosen = top + random_below(&random, folds->count - top);
    const uint32_t fold = dealer->deck[chosen];
    dealer->deck[chosen] = dealer->deck[top];
    return dealer->deck[top] = fold;
}

bool folds_assign(Folds *folds, const Schema *schema, const Rows *rows, size_t row, uint32_t group,
                  size_t *fold, Error *error)
{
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
    const size_t number = deal(folds, buffer_text(name)) + 1;
    name->length = 0;
    buffer_printf(name, "%zu", number);
    *fold = names_add_text(&folds->names, buffer_text(name));
    return true;
}

void folds_rewind(Folds *folds)
{
    for (size_t i = 0; i < folds->strata.count; i++)
        free(folds->dealers[i].deck);
    names_clear(&folds->strata);
}

void folds_free(Folds *folds)
{
    folds_rewind(folds);
    free(folds->dealers);
    names_free(&folds->names);
    names_free(&folds->strata);
    buffer_free(&folds->scratch);
}
