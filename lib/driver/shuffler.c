/*
 * Labels change places within a group and, where a column gives the folds, within a fold. A shuffle across
 * folds would unbalance those that the design has balanced. That drives the null accuracy below chance, and
 * so makes noise significant. If each of a group's folds has just one class, as a patient has one diagnosis,
 * whole folds swap their classes instead.
 */
#include "driver/shuffler.h"

#include "io/batch.h"
#include "num/random.h"

bool shuffler_note(Shuffler *shuffler, const Schema *schema, const Rows *rows, size_t row, uint32_t group,
                   Error *error)
{
    size_t label;
    if (shuffler->count + 1 >= NO_LABEL)
        return fail(error, "--permute passes the limit of 4 billion rows");
    if (!label_admit(&shuffler->classes,
                     rows_label(rows, row, schema_place(schema, ROLE_TARGET, COLUMN_LABEL)), &label, error))
        return false;
    shuffler->name.length = 0;
    buffer_add(&shuffler->name, (Text){(const char *)&group, sizeof group});
    if (schema_has(schema, ROLE_FOLD))
        buffer_add(&shuffler->name, rows_label(rows, row, schema_place(schema, ROLE_FOLD, COLUMN_LABEL)));
    RESERVE(shuffler->labels, shuffler->labels_capacity, shuffler->count + 1);
    RESERVE(shuffler->places, shuffler->places_capacity, shuffler->count + 1);
    shuffler->labels[shuffler->count] = (uint32_t)label;
    shuffler->places[shuffler->count++] =
        rows_weight(rows, row) > 0 ? (uint32_t)names_add_text(&shuffler->strata, buffer_text(&shuffler->name))
                                   : NO_LABEL;
    return true;
}

/* One group's shuffle. Its random numbers do not depend on the other groups. */
typedef struct {
    uint32_t *labels;
    const uint32_t *rows; /* by stratum */
    const size_t *starts;
    const Generator *generator;
    size_t round, draws;
} Deal;

/* Fisher and Yates' shuffle of these rows' labels. */
static void shuffle_rows(Deal *deal, const uint32_t *rows, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        Random random = random_at(deal->generator, ++deal->draws, deal->round);
        const uint32_t other = rows[random_below(&random, i + 1)], label = deal->labels[other];
        deal->labels[other] = deal->labels[rows[i]];
        deal->labels[rows[i]] = label;
    }
}

static bool has_one_class(const Deal *deal, size_t stratum)
{
    for (size_t at = deal->starts[stratum] + 1; at < deal->starts[stratum + 1]; at++)
        if (deal->labels[deal->rows[at]] != deal->labels[deal->rows[at - 1]])
            return false;
    return true;
}

static void shuffle_group(Deal *deal, const uint32_t *strata, size_t count)
{
    OWNED uint32_t *firsts = NEW(uint32_t, count);
    bool all_pure = true;
    for (size_t i = 0; i < count; i++) {
        firsts[i] = deal->rows[deal->starts[strata[i]]];
        all_pure &= has_one_class(deal, strata[i]);
    }
    if (all_pure)
        shuffle_rows(deal, firsts, count);
    for (size_t i = 0; i < count; i++) {
        const size_t start = deal->starts[strata[i]], end = deal->starts[strata[i] + 1];
        for (size_t at = start; all_pure && at < end; at++)
            deal->labels[deal->rows[at]] = deal->labels[firsts[i]];
        if (!all_pure)
            shuffle_rows(deal, deal->rows + start, end - start);
    }
}

void shuffler_shuffle(Shuffler *shuffler, size_t groups, uint64_t seed, size_t round)
{
    const size_t count = shuffler->strata.count;
    OWNED uint32_t *owners = NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        memcpy(&owners[i], names_at(&shuffler->strata, i), sizeof *owners);
    OWNED size_t *row_starts = NEW(size_t, count + 1), *starts = NEW(size_t, groups + 1);
    OWNED uint32_t *rows = order_by_id(shuffler->places, shuffler->count, count, row_starts);
    OWNED uint32_t *strata = order_by_id(owners, count, groups, starts);
    Generator generator;
    generator_init(&generator, seed, RANDOM_PERMUTATIONS);
    for (size_t group = 0; group < groups; group++)
        shuffle_group(&(Deal){shuffler->labels, rows, row_starts, &generator, round}, strata + starts[group],
                      starts[group + 1] - starts[group]);
    shuffler->next = 0;
}

void shuffler_relabel(Shuffler *shuffler, const Schema *schema, const bool *incomplete, Rows *rows)
{
    const size_t columns = rows->label_columns, target = schema_place(schema, ROLE_TARGET, COLUMN_LABEL);
    if (!rows->count)
        return;
    RESERVE(shuffler->block_labels, shuffler->block_capacity, rows->count * columns);
    shuffler->block_levels = reallocate(shuffler->block_levels, columns, sizeof(Names));
    rows->labels = memcpy(shuffler->block_labels, rows->labels, rows->count * columns * sizeof(uint32_t));
    rows->levels = memcpy(shuffler->block_levels, rows->levels, columns * sizeof(Names));
    shuffler->block_levels[target] = shuffler->classes;
    for (size_t row = 0; row < rows->count; row++) {
        shuffler->block_labels[row * columns + target] =
            incomplete[row] ? NO_LABEL : shuffler->labels[shuffler->next];
        if (!incomplete[row])
            shuffler->next = (shuffler->next + 1) % shuffler->count;
    }
}

void shuffler_free(Shuffler *shuffler)
{
    names_free(&shuffler->classes);
    names_free(&shuffler->strata);
    buffer_free(&shuffler->name);
    free(shuffler->labels);
    free(shuffler->places);
    free(shuffler->block_labels);
    free(shuffler->block_levels);
}
