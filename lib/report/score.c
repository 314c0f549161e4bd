/* prml-score: finds the columns of predictions, and adds each row to a scorecard in the file's order. */
#include <math.h>

#include "base/labels.h"
#include "io/reader.h"
#include "report/report.h"
#include "report/scorecard.h"
#include "table/model_file.h"

typedef struct {
    Task *task;
    Scorecard card;
    bool begun;
    Names key_names, weight_name;
    Names probable; /* the classes whose probabilities this file has, in the order of the plan's numbers */
    size_t density_column;
    Tally dropped, impossible;
} Run;

static void run_free(Run *run)
{
    scorecard_free(&run->card);
    names_free(&run->key_names);
    names_free(&run->weight_name);
    names_free(&run->probable);
}

/* A prediction's column name: --prefix, then `stem`, then `tail`. */
static Text name_of(const Run *run, const char *stem, const char *tail, Buffer *into)
{
    const char *prefix = appending_options(&run->task->options)->prefix;
    into->length = 0;
    buffer_printf(into, "%s%s%s", prefix ? prefix : "", stem, tail);
    return buffer_text(into);
}

static size_t find_column(const Run *run, const Layout *layout, const char *stem, const char *tail)
{
    SCOPED(buffer_free) Buffer name = {0};
    return name_match(&layout->names, name_of(run, stem, tail, &name), &run->task->reporter);
}

static bool lacks_column(const Run *run, const Layout *layout, const char *stem, const char *tail,
                         Error *error)
{
    SCOPED(buffer_free) Buffer name = {0};
    return column_unknown(layout, name_of(run, stem, tail, &name),
                          "give the output of --predict or --cv, and its --prefix if it had one", error);
}

/* The LABEL of a column called p_LABEL, or whatever `stem` is; else NULL. */
static const char *label_after(const Run *run, const Layout *layout, size_t column, const char *stem)
{
    SCOPED(buffer_free) Buffer start = {0};
    const size_t length = name_of(run, stem, "", &start).length;
    const Text name = names_text(&layout->names, column);
    return name.length > length && text_starts_with(name, buffer_string(&start)) ? name.bytes + length : NULL;
}

/*
 * Columns before `predicted` are the data's own, so a variable called score_1 does not make classes. Nor do a
 * mixture's p_1, ..., which follow its `component`.
 */
static bool predicts_classes(const Run *run, const Layout *layout, size_t target, size_t predicted)
{
    SCOPED(buffer_free) Buffer name = {0};
    const Text component = name_of(run, "component", "", &name);
    for (size_t column = predicted + 1;
         column < layout->names.count && !text_equal(names_text(&layout->names, column), component);
         column++) {
        const char *label = label_after(run, layout, column, "p_");
        label = label ? label : label_after(run, layout, column, "score_");
        if (label && column != target &&
            (cell_is_formatted(text_of(label)) || !isnan(number_parse(label, strlen(label), '.'))))
            return true;
    }
    const size_t telling =
        layout_holds(layout, predicted, CELL_TEXT) || layout_holds(layout, predicted, CELL_NUMBER) ? predicted
                                                                                                   : target;
    if (layout_is_textual(layout, telling) && layout->formatted[telling])
        report_warning(&run->task->reporter,
                       "%s: column \"%.60s\": it is text, and so holds classes; for numbers, %s",
                       layout->file, names_at(&layout->names, telling), UNFORMAT);
    return layout_is_textual(layout, telling);
}

static void plan_probabilities(Run *run, const Layout *layout, size_t target, size_t first, Plan *plan)
{
    for (size_t column = first; column < layout->names.count; column++) {
        const char *label = label_after(run, layout, column, "p_");
        if (label && column != target && !layout_is_textual(layout, column)) {
            names_append(&run->probable, text_of(label));
            indexes_add(&plan->numbers, column);
        }
    }
}

static const char *reject_probability(const void *context, const double *numbers, size_t *column)
{
    for (*column = 0; *column < ((const Run *)context)->probable.count; ++*column)
        if (numbers[*column] < 0 || numbers[*column] > 1 + 1e-9)
            return "is no probability, which lies between 0 and 1; correct it, or rename the column";
    return NULL;
}

static void plan_classes(Run *run, const Layout *layout, size_t target, size_t predicted, Plan *plan)
{
    indexes_add(&plan->labels, target);
    indexes_add(&plan->labels, predicted);
    names_clear(&run->probable);
    plan_probabilities(run, layout, target, predicted, plan);
    if (!run->probable.count && find_column(run, layout, "predicted", "") + 1 == layout->names.count)
        plan_probabilities(run, layout, target, 0, plan);
    plan->reject = reject_probability;
    plan->context = run;
}

static bool plan_density(Run *run, const Layout *layout, Plan *plan, Error *error)
{
    const size_t column = run->density_column = find_column(run, layout, "log_density", "");
    if (column == NOT_FOUND && find_column(run, layout, "predicted", "") != NOT_FOUND)
        return fail_usage(error, "name the column of true values with -y");
    indexes_add(&plan->numbers, column);
    return column != NOT_FOUND || lacks_column(run, layout, "log_density", "", error);
}

static bool plan_targets(Run *run, const Layout *layout, const Indexes *targets, Plan *plan, Error *error)
{
    Scorecard *card = &run->card;
    const bool single = targets->count == 1;
    for (size_t t = 0; t < targets->count; t++) {
        const char *name = names_at(&card->targets, t);
        size_t predicted = single ? find_column(run, layout, "predicted", "") : NOT_FOUND;
        if (predicted == NOT_FOUND)
            predicted = find_column(run, layout, "predicted_", name);
        if (predicted == NOT_FOUND && find_column(run, layout, "log_density", "") != NOT_FOUND)
            return fail_usage(error, "-y does not apply to a log_density column; leave it out");
        if (predicted == NOT_FOUND)
            return lacks_column(run, layout, single ? "predicted" : "predicted_", single ? "" : name, error);
        if (!run->begun)
            card->kind = single && predicts_classes(run, layout, targets->at[t], predicted)
                             ? SCORE_CLASSES
                             : SCORE_REGRESSION;
        if (card->kind == SCORE_CLASSES) {
            plan_classes(run, layout, targets->at[t], predicted, plan);
        } else {
            indexes_add(&plan->numbers, targets->at[t]);
            indexes_add(&plan->numbers, predicted);
        }
    }
    return true;
}

/* An option's list picks columns of the first file; later files have them by name. */
static bool select_role(const Run *run, const Layout *layout, const Names *list, Names *names,
                        Indexes *columns, Error *error)
{
    if (!columns_select(layout, run->begun ? names : list, columns, &run->task->reporter, error))
        return false;
    if (!run->begun)
        columns_name(layout, columns, names);
    return true;
}

static bool make_plan(Run *run, const Layout *layout, Plan *plan, Error *error)
{
    const Options *options = &run->task->options;
    SCOPED(indexes_free) Indexes targets = {0}, weight = {0};
    if (!select_role(run, layout, &column_options(options)->target, &run->card.targets, &targets, error) ||
        !select_role(run, layout, &column_options(options)->group, &run->key_names, &plan->keys, error) ||
        !select_role(run, layout, &column_options(options)->weights, &run->weight_name, &weight, error) ||
        !(targets.count ? plan_targets(run, layout, &targets, plan, error)
                        : plan_density(run, layout, plan, error)))
        return false;
    for (size_t j = 0; j < plan->numbers.count; j++) /* predictions are written with points */
        if (!indexes_have(&targets, plan->numbers.at[j]))
            indexes_add(&plan->pointed, plan->numbers.at[j]);
    indexes_add_all(&plan->numbers, &weight);
    plan->weighted = weight.count;
    run->begun = true;
    return columns_check_unique(layout, &plan->numbers, error) &&
           columns_check_unique(layout, &plan->labels, error) &&
           columns_check_unique(layout, &plan->keys, error);
}

/* What a block's own keys and labels stand for, found when first needed: an index + 1, or 0. */
typedef struct {
    size_t *groups, *classes[2], *probabilities;
} Lookup;

static bool add_outcome(Run *run, const Block *block, size_t row, size_t group, const Lookup *lookup,
                        Error *error)
{
    const Rows *rows = &block->batch.rows;
    const uint32_t *levels = rows->labels + 2 * row;
    Scorecard *card = &run->card;
    uint32_t classes[2];
    for (size_t side = 0; side < 2; side++) {
        size_t *class = &lookup->classes[side][levels[side]];
        if (!*class) {
            if (!label_admit(&card->classes, rows_label(rows, row, side), class, error))
                return false;
            ++*class;
            const size_t column = names_find_text(&run->probable, rows_label(rows, row, side));
            card->has_probabilities |= column != NOT_FOUND;
            if (!side)
                lookup->probabilities[levels[0]] = column;
        }
        classes[side] = (uint32_t)(*class - 1);
    }
    const size_t column = lookup->probabilities[levels[0]];
    const double probability = column == NOT_FOUND ? 0 : rows_at(rows, row)[column];
    tally_add(&run->impossible, block, row, probability == 0);
    /* Infinite long doubles are slow to add, so the sum stops at the first. */
    if (isfinite(card->groups[group].logs))
        card->groups[group].logs += rows_weight(rows, row) * log(probability);
    scorecard_add_outcome(card, (Outcome){(uint32_t)group, classes[0], classes[1]}, rows_weight(rows, row));
    return true;
}

static bool add_row(Run *run, const Block *block, size_t row, const Lookup *lookup, Error *error)
{
    const Batch *batch = &block->batch;
    Scorecard *card = &run->card;
    const size_t key = batch->groups ? batch->groups[row] : 0;
    size_t group = lookup->groups[key] - 1;
    if (group == NOT_FOUND &&
        !scorecard_group(card, batch->groups ? names_text(&batch->keys, key) : text_of(""), &group, error))
        return false;
    lookup->groups[key] = group + 1;
    const double weight = rows_weight(&batch->rows, row);
    card->groups[group].weight += weight;
    if (card->kind == SCORE_DENSITY) {
        tally_add(&run->impossible, block, row, batch->incomplete[row]);
        card->groups[group].logs += (long double)weight * rows_at(&batch->rows, row)[0];
    }
    if (card->kind == SCORE_REGRESSION)
        scorecard_add_residuals(card, group, rows_at(&batch->rows, row), weight);
    return card->kind != SCORE_CLASSES || add_outcome(run, block, row, group, lookup, error);
}

/* The reader takes a log density of -inf as missing, so as not to refuse it. Its NaN empties the mean. */
static bool has_zero_density(const Run *run, const Block *block, size_t row)
{
    const Batch *batch = &block->batch;
    return run->card.kind == SCORE_DENSITY && !(batch->groups && batch->groups[row] == NO_LABEL) &&
           text_equal(text_trim(grid_cell(&block->grid, batch->records[row], run->density_column)),
                      text_of("-inf"));
}

static bool add_block(void *context, Block *block, Error *error)
{
    Run *run = context;
    const Batch *batch = &block->batch;
    const size_t levels =
        batch->rows.label_columns ? larger(batch->levels[0].count, batch->levels[1].count) : 0;
    OWNED size_t *room = NEW(size_t, 3 * levels + batch->keys.count + 1);
    const Lookup lookup = {room + 3 * levels, {room, room + levels}, room + 2 * levels};
    for (size_t row = 0; row < batch->rows.count; row++) {
        if (batch->incomplete[row] && !has_zero_density(run, block, row))
            tally_add(&run->dropped, block, row, 1);
        else if (rows_weight(&batch->rows, row) > 0 && !add_row(run, block, row, &lookup, error))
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
    SCOPED(run_free) Run run = {task};
    const Consumer consumer = {&run, task_threads(task), .commit = add_block};
    const char *file = "stdin";
    if (!column_options(&task->options)->target.count)
        names_add(&reading_options_edit(&task->options)->dialect.missing, "-inf");
    for (size_t i = 0; i < task_input_count(task); i++) {
        SCOPED(reader_close) Reader reader = {task_reading(task), &task->reporter};
        SCOPED(plan_free) Plan plan = {0};
        if (!reader_open(&reader, task_input(task, i), -1, &(Expectation){SAMPLE_ROWS}, error))
            return false;
        file = reader.layout.file;
        if (reader.layout.has_rows &&
            !(make_plan(&run, &reader.layout, &plan, error) && reader_run(&reader, &plan, &consumer, error)))
            return false;
    }
    if (!run.card.keys.count)
        return fail(error, "%s: no data rows%s; give some", file,
                    run.dropped.count ? " that have a prediction and every used cell" : "");
    tally_report(&run.dropped, "left out for an empty prediction or a missing cell", &task->reporter);
    if (run.card.kind == SCORE_DENSITY)
        tally_report(&run.impossible, "with density 0, which leaves mean_log_density undefined",
                     &task->reporter);
    if (run.card.has_probabilities)
        tally_report(&run.impossible,
                     "with probability 0 for the true class, which leaves log_loss undefined",
                     &task->reporter);
    labels_review(&run.card.classes, &task->reporter);
    SCOPED(model_writer_free) ModelWriter writer = {&task->output, &run.key_names};
    model_write_header(&writer);
    return scorecard_report(&run.card, write_group, &writer, error) &&
           output_drain(&task->output, &writer.text, error);
}
