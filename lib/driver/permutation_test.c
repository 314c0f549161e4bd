/*
 * --permute: is the accuracy better than chance? The whole cross-validation is run again on each shuffle of
 * the labels. They are swapped as the rows are read, so K folds are stratified by the labels that they see.
 */
#include "base/labels.h"
#include "driver/cross_validation.h"
#include "driver/shuffler.h"

/* Weights of rows, in one run. */
typedef struct {
    double decided, right, unpredicted;
} Outcome;

typedef struct {
    Outcome current, observed;
    double null_sum, as_good, shuffles;
} GroupTest;

typedef struct {
    CrossValidation *cv;
    Shuffler shuffler;
    GroupTest *tests;
} PermutationTest;

static void permutation_test_free(PermutationTest *test)
{
    shuffler_free(&test->shuffler);
    free(test->tests);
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
    for (size_t row = 0; row < batch->rows.count; row++) {
        if (!has_key(batch, row))
            continue;
        const Group *group = fit_group(fit, key_of(batch, row), error);
        if (!group ||
            (!batch->incomplete[row] && !shuffler_note(&test->shuffler, fit->job.schema, &batch->rows, row,
                                                       (uint32_t)(group - fit->groups), error)))
            return fit_blame_block(block, error);
    }
    return true;
}

static void relabel(void *context, Block *block)
{
    PermutationTest *test = context;
    shuffler_relabel(&test->shuffler, test->cv->fit.job.schema, block->batch.incomplete, &block->batch.rows);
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
    } else {
        outcome->decided += weight;
        if (text_equal(names_text(member->model.outputs.labels[0], (size_t)predicted),
                       rows_label(&batch->rows, row,
                                  schema_place(test->cv->fit.job.schema, ROLE_TARGET, COLUMN_LABEL))))
            outcome->right += weight;
    }
}

static double accuracy_of(Outcome outcome) { return outcome.right / outcome.decided; }

/* A shuffle that decides none of a group's rows does not count for that group. */
static void end_round(PermutationTest *test, size_t round, bool finished)
{
    for (GroupTest *own = test->tests; own < test->tests + test->cv->fit.keys.count; own++) {
        if (round == 0) {
            own->observed = own->current;
        } else if (finished && own->current.decided > 0) {
            own->null_sum += accuracy_of(own->current);
            own->as_good += accuracy_of(own->current) >= accuracy_of(own->observed) * (1 - 1e-12);
            own->shuffles++;
        }
        own->current = (Outcome){0};
    }
    cv_forget(test->cv);
}

/* What a shuffle warns of is not about the user's data. One that gives no model is passed over. */
static void run_shuffles(PermutationTest *test)
{
    Task *task = test->cv->fit.task;
    const size_t rounds = fitting_options(&task->options)->permute.value;
    const Reporter reporter = task->reporter;
    size_t lost = 0;
    Error cause;
    task->reporter = (Reporter){0};
    for (size_t round = 1; round <= rounds; round++) {
        report_progress(&reporter, "shuffle %zu of %zu", round, rounds);
        shuffler_shuffle(&test->shuffler, test->cv->fit.keys.count, run_options(&task->options)->seed, round);
        const bool finished = cv_run(test->cv, &cause);
        lost += !finished;
        if (!finished && lost == 1)
            report_warning(&reporter, "shuffles that give no model do not count; the first is number %zu: %s",
                           round, cause.message);
        end_round(test, round, finished);
    }
    task->reporter = reporter;
}

static void put_scores(const GroupTest *own, Table *out)
{
    const bool tested = own->observed.decided > 0 && own->shuffles > 0;
    table_put_value(out, "n", own->observed.decided);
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
    end_round(&test, 0, true);
    run_shuffles(&test);
    return write_scores(&test, error);
}
