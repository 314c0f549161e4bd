/* prml-score: adds each row of predictions to a scorecard, in the file's order, and writes its figures. */
#include <assert.h>
#include <math.h>

#include "base/labels.h"
#include "report/report.h"
#include "report/score_columns.h"
#include "table/model_file.h"

typedef struct {
    ScoreColumns columns;
    Scorecard card;
    Tally dropped, impossible;
} Scorer;

static void scorer_free(Scorer *scorer)
{
    score_columns_free(&scorer->columns);
    scorecard_free(&scorer->card);
}

/* What a block's own keys and labels stand for. Each is NOT_FOUND until a row first needs it. */
typedef struct {
    size_t *groups;        /* by key */
    size_t *classes[2];    /* by the level of the true class, and of the predicted one */
    size_t *probabilities; /* by the level of the true class: the column, which stays NOT_FOUND if there is
                              none */
} Lookup;

static bool add_outcome(Scorer *scorer, const Block *block, size_t row, size_t group, const Lookup *lookup,
                        Error *error)
{
    const Rows *rows = &block->batch.rows;
    assert(rows->label_columns == 2);
    const uint32_t *levels = rows->labels + 2 * row;
    Scorecard *card = &scorer->card;
    uint32_t classes[2];
    for (size_t side = 0; side < 2; side++) {
        size_t *class = &lookup->classes[side][levels[side]];
        if (*class == NOT_FOUND) {
            if (!label_admit(&card->classes, rows_label(rows, row, side), class, error))
                return false;
            const size_t column = names_find_text(&scorer->columns.probable, rows_label(rows, row, side));
            card->has_probabilities |= column != NOT_FOUND;
            if (!side)
                lookup->probabilities[levels[0]] = column;
        }
        classes[side] = (uint32_t) * class;
    }
    const size_t column = lookup->probabilities[levels[0]];
    const double probability = column == NOT_FOUND ? 0 : rows_at(rows, row)[column];
    tally_add(&scorer->impossible, block, row, probability == 0);
    /* Infinite long doubles are slow to add, so the sum stops at the first. */
    if (isfinite(card->groups[group].logs))
        card->groups[group].logs += rows_weight(rows, row) * log(probability);
    scorecard_add_outcome(card, (Outcome){(uint32_t)group, classes[0], classes[1]}, rows_weight(rows, row));
    return true;
}

static bool add_row(Scorer *scorer, const Block *block, size_t row, const Lookup *lookup, Error *error)
{
    const Batch *batch = &block->batch;
    Scorecard *card = &scorer->card;
    const size_t key = batch->groups ? batch->groups[row] : 0;
    if (lookup->groups[key] == NOT_FOUND) {
        const Text name = batch->groups ? names_text(&batch->keys, key) : text_of("");
        if (!scorecard_group(card, name, &lookup->groups[key], error))
            return false;
    }
    const size_t group = lookup->groups[key];
    const double weight = rows_weight(&batch->rows, row);
    card->groups[group].weight += weight;
    if (card->kind == SCORE_DENSITY) {
        tally_add(&scorer->impossible, block, row, batch->incomplete[row]);
        card->groups[group].logs += (long double)weight * rows_at(&batch->rows, row)[0];
    }
    if (card->kind == SCORE_REGRESSION)
        scorecard_add_residuals(card, group, rows_at(&batch->rows, row), weight);
    if (card->kind == SCORE_CLASSES)
        return add_outcome(scorer, block, row, group, lookup, error);
    return true;
}

/* The reader takes a log density of -inf as missing, so as not to refuse it. Its NaN empties the mean. */
static bool has_zero_density(const Scorer *scorer, const Block *block, size_t row)
{
    const Batch *batch = &block->batch;
    return scorer->card.kind == SCORE_DENSITY && !(batch->groups && batch->groups[row] == NO_LABEL) &&
           text_equal(text_trim(grid_cell(&block->grid, batch->records[row], scorer->columns.density_column)),
                      text_of("-inf"));
}

static bool add_block(void *context, Block *block, Error *error)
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
        if (batch->incomplete[row] && !has_zero_density(scorer, block, row))
            tally_add(&scorer->dropped, block, row, 1);
        else if (rows_weight(&batch->rows, row) > 0 && !add_row(scorer, block, row, &lookup, error))
            return fail_within(error, "%s: ", block->layout->file);
    }
    return true;
}

static bool write_group(void *context, Text key, const Table *table, Error *error)
{
    return model_write_rows(context, key, table, error);
}

bool run_score(Task *task, Error *error)
{
    SCOPED(scorer_free) Scorer scorer = {.columns = {task, &scorer.card}};
    const Consumer consumer = {&scorer, task_threads(task), .commit = add_block};
    const char *file = "stdin";
    if (!column_options(&task->options)->target.count)
        names_add(&reading_options_edit(&task->options)->dialect.missing, "-inf");
    for (size_t i = 0; i < task_input_count(task); i++) {
        SCOPED(reader_close) Reader reader = {task_reading(task), &task->reporter};
        SCOPED(plan_free) Plan plan = {0};
        if (!reader_open(&reader, task_input(task, i), -1, &(Expectation){SAMPLE_ROWS}, error))
            return false;
        file = reader.layout.file;
        if (!reader.layout.has_rows)
            continue;
        if (!score_columns_plan(&scorer.columns, &reader.layout, &plan, error) ||
            !reader_run(&reader, &plan, &consumer, error))
            return false;
    }
    if (!scorer.card.keys.count)
        return fail(error, "%s: no data rows%s; give some", file,
                    scorer.dropped.count ? " that have a prediction and every used cell" : "");
    tally_report(&scorer.dropped, "left out for an empty prediction or a missing cell", &task->reporter);
    if (scorer.card.kind == SCORE_DENSITY)
        tally_report(&scorer.impossible, "with density 0, which leaves mean_log_density undefined",
                     &task->reporter);
    if (scorer.card.has_probabilities)
        tally_report(&scorer.impossible,
                     "with probability 0 for the true class, which leaves log_loss undefined",
                     &task->reporter);
    labels_review(&scorer.card.classes, &task->reporter);
    SCOPED(model_writer_free) ModelWriter writer = {&task->output, &scorer.columns.key_names};
    model_write_header(&writer);
    return scorecard_report(&scorer.card, write_group, &writer, error) &&
           output_drain(&task->output, &writer.text, error);
}
