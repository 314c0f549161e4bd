#include "report/score_rows.h"

#include <assert.h>
#include <math.h>

/* Probabilities that were written with --digits 2 sum to 1 within this. */
static const double SUM_TOLERANCE = 0.05;

void scorer_free(Scorer *scorer)
{
    score_columns_free(&scorer->columns);
    scorecard_free(&scorer->card);
    ranking_free(&scorer->ranking);
}

/* What a block's own keys and labels stand for. Each is NOT_FOUND until a row first needs it. */
typedef struct {
    size_t *groups;              /* by key */
    size_t *classes[SIDE_COUNT]; /* by the level of the predicted class, and of the true one */
    size_t *places; /* by the level of the true class: its place among the numbers, if it has one */
} Lookup;

/* One row, on its way to its group's sums. */
typedef struct {
    const Block *block;
    const Lookup *lookup;
    size_t index, group;
    const double *numbers;
    double weight;
} ScoredRow;

static uint32_t level_of(const Rows *rows, size_t row, Side side)
{
    assert(rows->label_columns == SIDE_COUNT);
    return rows->labels[SIDE_COUNT * row + side];
}

static bool admit_class(Scorer *scorer, const ScoredRow *row, Side side, uint32_t level, Error *error)
{
    Scorecard *card = &scorer->card;
    const Text label = names_text(&row->block->batch.levels[side], level);
    const size_t place = names_find_text(&scorer->columns.rated, label);
    card->has_probabilities |= place != NOT_FOUND && !scorer->columns.discriminants;
    names_add_text(side == SIDE_TRUTH ? &card->truths : &card->decisions, label);
    if (side == SIDE_TRUTH)
        row->lookup->places[level] = place;
    return label_admit(&card->classes, label, &row->lookup->classes[side][level], error);
}

static inline bool find_class(Scorer *scorer, const ScoredRow *row, Side side, uint32_t *class, Error *error)
{
    const uint32_t level = level_of(&row->block->batch.rows, row->index, side);
    if (row->lookup->classes[side][level] == NOT_FOUND && !admit_class(scorer, row, side, level, error))
        return false;
    *class = (uint32_t)row->lookup->classes[side][level];
    return true;
}

/* `own` is the place of the true class. One that has no column has probability 0. */
static void add_probabilities(Scorer *scorer, const ScoredRow *row, size_t own)
{
    GroupScore *score = &scorer->card.groups[row->group];
    const size_t count = score_columns_probabilities(&scorer->columns);
    const double probability = own < count ? row->numbers[own] : 0;
    tally_add(&scorer->impossible, row->block, row->index, probability == 0);
    /* Infinite long doubles are slow to add, so the sum stops at the first. */
    if (isfinite(score->logs))
        score->logs += row->weight * log(probability);
    double sum = 0, squares = own < count ? 0 : 1;
    for (size_t j = 0; j < count; j++) {
        const double miss = row->numbers[j] - (j == own);
        sum += row->numbers[j];
        squares += miss * miss;
    }
    score->squares += (long double)row->weight * squares;
    if (fabs(sum - 1) > SUM_TOLERANCE) {
        score->unnormalised = true;
        tally_add(&scorer->unnormalised, row->block, row->index, 1);
    }
}

static void add_unpredicted(Scorer *scorer, const ScoredRow *row)
{
    scorer->card.groups[row->group].unpredicted += row->weight;
    tally_add_missing(&scorer->unpredicted, row->block, row->index);
}

static bool add_classified(Scorer *scorer, const ScoredRow *row, Error *error)
{
    const Rows *rows = &row->block->batch.rows;
    GroupScore *score = &scorer->card.groups[row->group];
    const bool decided = rows_label(rows, row->index, SIDE_PREDICTED).length > 0;
    if (!decided && !score_columns_probabilities(&scorer->columns)) {
        add_unpredicted(scorer, row);
        return true;
    }
    Outcome outcome = {(uint32_t)row->group};
    if (!find_class(scorer, row, SIDE_TRUTH, &outcome.truth, error) ||
        (decided && !find_class(scorer, row, SIDE_PREDICTED, &outcome.predicted, error)))
        return false;
    scorer->has_rows = true;
    if (decided) {
        score->weight += row->weight;
        scorecard_add_outcome(&scorer->card, outcome, row->weight);
    } else {
        score->rejected += row->weight;
        tally_add_missing(&scorer->rejected, row->block, row->index);
    }
    const size_t own = row->lookup->places[level_of(rows, row->index, SIDE_TRUTH)];
    add_probabilities(scorer, row, own);
    ranking_add(&scorer->ranking, row->group, row->numbers, own, row->weight);
    return true;
}

static void add_numeric(Scorer *scorer, const ScoredRow *row)
{
    Scorecard *card = &scorer->card;
    scorer->has_rows = true;
    card->groups[row->group].weight += row->weight;
    if (card->kind == SCORE_DENSITY) {
        tally_add(&scorer->impossible, row->block, row->index, row->block->batch.incomplete[row->index]);
        card->groups[row->group].logs += (long double)row->weight * row->numbers[0];
        return;
    }
    scorecard_add_residuals(card, row->group, row->numbers, row->weight);
    for (size_t j = 0; !scorer->fractional && j < 2 * card->targets.count; j++)
        scorer->fractional = row->numbers[j] != floor(row->numbers[j]);
}

/* Whether a row that lacks some cell still has its key, its weight and its true values. */
static bool could_be_scored(const Scorecard *card, const Batch *batch, size_t row)
{
    if ((batch->groups && batch->groups[row] == NO_LABEL) || isnan(rows_weight(&batch->rows, row)))
        return false;
    if (card->kind == SCORE_CLASSES)
        return level_of(&batch->rows, row, SIDE_TRUTH) != NO_LABEL;
    for (size_t t = 0; t < card->targets.count; t++)
        if (isnan(rows_at(&batch->rows, row)[2 * t]))
            return false;
    return true;
}

/* The reader takes a log density of -inf as missing, so as not to refuse it. Its NaN empties the mean. */
static bool has_zero_density(const Scorer *scorer, const Block *block, size_t row)
{
    return scorer->card.kind == SCORE_DENSITY &&
           text_equal(text_trim(block_cell(block, row, scorer->columns.density_column)), text_of("-inf"));
}

static bool add_row(Scorer *scorer, const Block *block, size_t index, const Lookup *lookup, Error *error)
{
    const Batch *batch = &block->batch;
    const size_t key = batch->groups ? batch->groups[index] : 0;
    if (lookup->groups[key] == NOT_FOUND) {
        const Text name = batch->groups ? names_text(&batch->keys, key) : text_of("");
        if (!scorecard_group(&scorer->card, name, &lookup->groups[key], error))
            return false;
    }
    const ScoredRow row = {block,
                           lookup,
                           index,
                           lookup->groups[key],
                           rows_at(&batch->rows, index),
                           rows_weight(&batch->rows, index)};
    if (batch->incomplete[index] && !has_zero_density(scorer, block, index))
        add_unpredicted(scorer, &row);
    else if (scorer->card.kind == SCORE_CLASSES)
        return add_classified(scorer, &row, error);
    else
        add_numeric(scorer, &row);
    return true;
}

bool scorer_add_block(void *context, Block *block, Error *error)
{
    Scorer *scorer = context;
    const Batch *batch = &block->batch;
    const size_t levels =
        batch->rows.label_columns ? larger(batch->levels[0].count, batch->levels[1].count) : 0;
    const size_t size = 3 * levels + batch->keys.count + 1;
    OWNED size_t *room = NEW(size_t, size);
    for (size_t i = 0; i < size; i++)
        room[i] = NOT_FOUND;
    const Lookup lookup = {room + 3 * levels, {room, room + levels}, room + 2 * levels};
    for (size_t row = 0; row < batch->rows.count; row++) {
        if (batch->incomplete[row] && !could_be_scored(&scorer->card, batch, row))
            tally_add_missing(&scorer->incomplete, block, row);
        else if (rows_weight(&batch->rows, row) > 0 && !add_row(scorer, block, row, &lookup, error))
            return fail_within(error, "%s: ", block->layout->file);
    }
    return true;
}
