/*
 * --permute: is the accuracy better than chance? The whole cross-validation is run again on each shuffle of
 * the labels within their groups. A first pass notes each row's label and group. The
 * runs swap the labels as the rows are read, so K folds are stratified by the labels that they see.
 */
#include "base/labels.h"
#include "driver/cross_validation.h"

/* Shuffles must not take the random numbers of the folds. */
#define SHUFFLE_KEY UINT64_C(0x7065726d75746521)

/* Weights of rows, in one run. */
typedef struct {
    double decided, right, rejected, unpredicted;
} Outcome;

typedef struct {
    Outcome current, observed;
    double null_sum, as_good, shuffles;
} GroupTest;

typedef struct {
    CrossValidation *cv;
    Names classes;
    /* By complete row. One of weight 0 is in no group, and so keeps its label. */
    uint32_t *labels, *groups;
    size_t count, labels_capacity, groups_capacity, next;
    uint32_t *block_labels;
    size_t block_capacity;
    Names *block_levels;
    GroupTest *tests;
} PermutationTest;

static void permutation_test_free(PermutationTest *test)
{
    names_free(&test->classes);
    free(test->labels);
    free(test->groups);
    free(test->block_labels);
    free(test->block_levels);
    free(test->tests);
}

static size_t target_column(const PermutationTest *test)
{
    return schema_place(test->cv->fit.job.schema, ROLE_TARGET, COLUMN_LABEL);
}

static bool has_key(const Batch *batch, size_t row)
{
    return !batch->groups || batch->groups[row] != NO_LABEL;
}

static Text key_of(const Batch *batch, size_t row)
{
    return batch->groups ? names_text(&batch->keys, batch->groups[row]) : text_of("");
}

static bool note_labels(void *context, Block *block, Error *error)
{
    PermutationTest *test = context;
    Fit *fit = &test->cv->fit;
    const Batch *batch = &block->batch;
    RESERVE(test->labels, test->labels_capacity, test->count + batch->rows.count);
    RESERVE(test->groups, test->groups_capacity, test->count + batch->rows.count);
    if (test->count + batch->rows.count >= NO_LABEL)
        return fail(error, "--permute passes the limit of 4 billion rows");
    for (size_t row = 0; row < batch->rows.count; row++) {
        if (!has_key(batch, row))
            continue;
        const Group *group = fit_group(fit, key_of(batch, row), error);
        size_t label;
        if (group && batch->incomplete[row])
            continue;
        if (!group ||
            !label_admit(&test->classes, rows_label(&batch->rows, row, target_column(test)), &label, error))
            return fit_blame_block(block, error);
        test->labels[test->count] = (uint32_t)label;
        test->groups[test->count++] =
            rows_weight(&batch->rows, row) > 0 ? (uint32_t)(group - fit->groups) : NO_LABEL;
    }
    return true;
}

/* Each pass takes all the labels, and so leaves `next` at the first. */
static bool relabel(void *context, Block *block, Error *error)
{
    (void)error;
    PermutationTest *test = context;
    Rows *rows = &block->batch.rows;
    const size_t columns = rows->label_columns, target = target_column(test);
    if (!rows->count)
        return true;
    RESERVE(test->block_labels, test->block_capacity, rows->count * columns);
    test->block_levels = reallocate(test->block_levels, columns, sizeof(Names));
    rows->labels = memcpy(test->block_labels, rows->labels, rows->count * columns * sizeof(uint32_t));
    rows->levels = memcpy(test->block_levels, rows->levels, columns * sizeof(Names));
    test->block_levels[target] = test->classes;
    for (size_t row = 0; row < rows->count; row++) {
        const bool complete = !block->batch.incomplete[row];
        test->block_labels[row * columns + target] = complete ? test->labels[test->next] : NO_LABEL;
        test->next = complete ? (test->next + 1) % test->count : test->next;
    }
    return true;
}

/* As in prml-score, a row that lacks a variable is unpredicted, and one that lacks its class is not counted.
 */
static bool has_class(const Fit *fit, const Batch *batch, size_t row)
{
    const Schema *read = &fit->roles.schema;
    if (!schema_has_classes(read))
        return !batch->incomplete[row];
    return batch->cells
               .labels[row * batch->cells.label_columns + schema_place(read, ROLE_TARGET, COLUMN_LABEL)] !=
           NO_LABEL;
}

static void score_row(void *context, const Block *block, size_t row, const Member *member)
{
    PermutationTest *test = context;
    const Batch *batch = &block->batch;
    if (!has_key(batch, row) || !has_class(&test->cv->fit, batch, row) ||
        !(rows_weight(&batch->rows, row) > 0))
        return;
    Outcome *outcome = &test->tests[names_find_text(&test->cv->fit.keys, key_of(batch, row))].current;
    const double weight = rows_weight(&batch->rows, row), predicted = test->cv->sheet.workspace.query.out[0];
    if (!member) {
        outcome->unpredicted += weight;
    } else if (isnan(predicted)) {
        outcome->rejected += weight;
    } else {
        outcome->decided += weight;
        if (text_equal(names_text(member->model.outputs.labels[0], (size_t)predicted),
                       rows_label(&batch->rows, row, target_column(test))))
            outcome->right += weight;
    }
}

static double accuracy_of(Outcome outcome) { return outcome.right / outcome.decided; }

/* Fisher and Yates' shuffle, of each group. Its random numbers do not depend on the other groups. */
static void shuffle(PermutationTest *test, const uint32_t *order, const size_t *starts, size_t round)
{
    Generator generator;
    generator_init(&generator, run_options(test->cv->fit.job.options)->seed ^ SHUFFLE_KEY);
    for (size_t group = 0; group < test->cv->fit.keys.count; group++) {
        const uint32_t *rows = order + starts[group];
        for (size_t i = 1; i < starts[group + 1] - starts[group]; i++) {
            Random random = random_at(&generator, i, round);
            const uint32_t other = rows[random_below(&random, i + 1)], label = test->labels[other];
            test->labels[other] = test->labels[rows[i]];
            test->labels[rows[i]] = label;
        }
    }
}

/* A shuffle that decides none of a group's rows does not count for that group. */
static void end_round(PermutationTest *test, size_t round)
{
    for (GroupTest *own = test->tests; own < test->tests + test->cv->fit.keys.count; own++) {
        if (round == 0) {
            own->observed = own->current;
        } else if (own->current.decided > 0) {
            own->null_sum += accuracy_of(own->current);
            own->as_good += accuracy_of(own->current) >= accuracy_of(own->observed) * (1 - 1e-12);
            own->shuffles++;
        }
        own->current = (Outcome){0};
    }
    cv_forget(test->cv);
}

/* What a shuffle warns of is not about the user's data. */
static bool run_shuffles(PermutationTest *test, Error *error)
{
    Task *task = test->cv->fit.task;
    const size_t rounds = fitting_options(&task->options)->permute.value, groups = test->cv->fit.keys.count;
    const Reporter reporter = task->reporter;
    OWNED size_t *starts = NEW(size_t, groups + 1);
    OWNED uint32_t *order = order_by_id(test->groups, test->count, groups, starts);
    bool ok = true;
    task->reporter = (Reporter){0};
    for (size_t round = 1; ok && round <= rounds; round++) {
        report_progress(&reporter, "shuffle %zu of %zu", round, rounds);
        shuffle(test, order, starts, round);
        ok = cv_run(test->cv, error) || fail_within(error, "in shuffle %zu of the labels: ", round);
        end_round(test, round);
    }
    task->reporter = reporter;
    return ok;
}

static void put_scores(const GroupTest *own, Table *out)
{
    const bool tested = own->observed.decided > 0 && own->shuffles > 0;
    table_put_value(out, "n", own->observed.decided);
    table_put_value(out, "rejected", own->observed.rejected);
    table_put_value(out, "unpredicted", own->observed.unpredicted);
    table_put_value(out, "accuracy", accuracy_of(own->observed));
    table_put_value(out, "null_accuracy", own->null_sum / own->shuffles);
    table_put_value(out, "p_value", tested ? (1 + own->as_good) / (1 + own->shuffles) : NAN);
    table_put_value(out, "permutations", own->shuffles);
}

static bool write_scores(const PermutationTest *test, Error *error)
{
    const Fit *fit = &test->cv->fit;
    OWNED size_t *order = labels_order(&fit->keys);
    SCOPED(model_writer_free) ModelWriter writer = {&fit->task->output, &fit->roles.key_names};
    model_write_header(&writer);
    for (size_t i = 0; i < fit->keys.count; i++) {
        SCOPED(table_free) Table table = {0};
        put_scores(&test->tests[order[i]], &table);
        if (!model_write_rows(&writer, names_text(&fit->keys, order[i]), &table, error))
            return false;
    }
    return output_drain(&fit->task->output, &writer.text, error);
}

bool cv_test_by_permutation(CrossValidation *cv, Error *error)
{
    SCOPED(permutation_test_free) PermutationTest test = {cv};
    const Consumer noter = {&test, task_threads(cv->fit.task), .commit = note_labels};
    if (!fit_read(&cv->fit, &noter, cv->copies.descriptors, NULL, error))
        return false;
    test.tests = NEW(GroupTest, cv->fit.keys.count);
    cv->context = &test;
    cv->relabel = relabel;
    cv->take_row = score_row;
    if (!cv_run(cv, error))
        return false;
    cv_report(cv);
    end_round(&test, 0);
    return run_shuffles(&test, error) && write_scores(&test, error);
}
