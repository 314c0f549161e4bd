/* prml-score: reads the predictions, says what their figures leave out, and writes those. */
#include "base/labels.h"
#include "base/resources.h"
#include "report/report.h"
#include "report/score_rows.h"

/* clang-format off */
static const Option scoring_rows[] = {
    {"classes", 0, NULL, &option_flag, "the labels are classes, though they look like numbers",
     OPTION_AT(scoring, classes), .requires = OPTION(column, target)},
    {"roc", 0, NULL, &option_flag, "add the ROC curves, for prml-plot",
     OPTION_AT(scoring, roc), .requires = OPTION(column, target)},
    {"memory", 0, "SIZE", &option_bytes, "auc's sort spools to TMPDIR past this (at most 64M)",
     OPTION_AT(scoring, memory)},
};
/* clang-format on */

const OptionGroup scoring_option_group = {OPTION_TABLE(scoring, scoring_rows, .memory = 64 << 20)};

static size_t sorting_budget(const Options *options)
{
    const size_t memory = scoring_options(options)->memory;
    return options_given(options, OPTION(scoring, memory)) ? memory : resources_budget(memory);
}

static bool lacks_ranking(const char *file, Error *error)
{
    return fail(
        error,
        "%s: --roc needs classes with p_LABEL or score_LABEL columns; give a classifier's predictions, "
        "made with --scores if it has no probabilities",
        file);
}

static bool read_predictions(Task *task, Scorer *scorer, Error *error)
{
    const ScoringOptions *options = scoring_options(&task->options);
    const Consumer consumer = {scorer, task_threads(task), .commit = scorer_add_block};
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
        if (!score_columns_plan(&scorer->columns, &reader.layout, &plan, error))
            return false;
        if (scorer->card.kind ==
            SCORE_CLASSES) /* --literal for the true labels holds for the predicted ones */
            reader.layout.profiles[plan.labels.at[SIDE_PREDICTED]].literal |=
                reader.layout.profiles[plan.labels.at[SIDE_TRUTH]].literal;
        ranking_begin_file(&scorer->ranking, &scorer->columns, file, sorting_budget(&task->options));
        if (options->roc && !scorer->columns.rated.count)
            return lacks_ranking(file, error);
        if (options->roc && scorer->ranking.other_file)
            return fail(error,
                        "%s: --roc needs columns for the same classes as in the first file; score it apart",
                        file);
        if (!reader_run(&reader, &plan, &consumer, error))
            return false;
    }
    if (!scorer->has_rows)
        return fail(error, "%s: no data rows%s; give some", file,
                    scorer->incomplete.count || scorer->unpredicted.count
                        ? " that have a prediction and every used cell"
                        : "");
    if (options->roc && !ranking_applies(&scorer->ranking, &scorer->card))
        return lacks_ranking(file, error);
    return true;
}

/* Groups are scored in order to be compared, which misleads if they have lost different rows. */
static void warn_of_partial_groups(const Scorecard *card, const Reporter *reporter)
{
    size_t count = 0, worst = 0;
    long double least = 0;
    for (size_t group = 0; group < card->keys.count; group++) {
        const GroupScore *score = &card->groups[group];
        const long double share = group_predicted(score) / (group_predicted(score) + score->unpredicted);
        if (score->unpredicted == 0)
            continue;
        if (!count || share < least) {
            least = share;
            worst = group;
        }
        count++;
    }
    if (!count)
        return;
    const GroupScore *score = &card->groups[worst];
    SCOPED(buffer_free) Buffer key = {0};
    report_warning(
        reporter,
        "the scores of %zu of %zu groups rest on only part of their rows, as few as %.15Lg of %.15Lg in "
        "group \"%.60s\"; \"unpredicted\" counts the others",
        count, card->keys.count, group_predicted(score), group_predicted(score) + score->unpredicted,
        key_shown(names_text(&card->keys, worst), &key));
}

static void warn_of_rows(const Scorer *scorer, const Reporter *reporter)
{
    tally_report(&scorer->incomplete, "left out for a missing true value, key or weight", reporter);
    tally_report(&scorer->unpredicted, "left out for an empty prediction", reporter);
    tally_report(&scorer->rejected, "rejected, and so left out of n, accuracy and the confusion matrix",
                 reporter);
    if (scorer->columns.key_names.count)
        warn_of_partial_groups(&scorer->card, reporter);
    if (scorer->card.kind == SCORE_DENSITY)
        tally_report(&scorer->impossible, "with density 0, which leaves mean_log_density undefined",
                     reporter);
    if (scorer->card.has_probabilities) {
        tally_report(&scorer->impossible,
                     "with probability 0 for the true class, which leaves log_loss undefined", reporter);
        tally_report(&scorer->unnormalised, "whose p_ columns do not sum to 1, so brier is left out",
                     reporter);
    }
}

static void warn_of_options(const Task *task, const Scorer *scorer)
{
    const Scorecard *card = &scorer->card;
    const Reporter *reporter = &task->reporter;
    if (card->kind == SCORE_REGRESSION && card->targets.count == 1 && !scorer->fractional)
        report_warning(reporter,
                       "column \"%.60s\" and its predictions are all whole numbers, and are scored as a "
                       "regression's; if they are labels, use --classes",
                       names_at(&card->targets, 0));
    const bool disjoint = card->classes.count == card->truths.count + card->decisions.count;
    if (scoring_options(&task->options)->classes && card->decisions.count && disjoint)
        report_warning(reporter,
                       "no predicted label is among the true ones; for a regression, leave out --classes");
    if (options_given(&task->options, OPTION(scoring, memory)) && !ranking_applies(&scorer->ranking, card))
        report_warning(reporter,
                       "--memory has no effect without p_ or score_ columns, which alone are sorted");
}

static bool write_scores(Task *task, const Scorer *scorer, Error *error)
{
    const Scorecard *card = &scorer->card;
    SCOPED(model_writer_free) ModelWriter writer = {&task->output, &scorer->columns.key_names};
    SCOPED(table_free) Table table = {0};
    SCOPED(outcome_index_free) OutcomeIndex outcomes = scorecard_index(card);
    OWNED size_t *order = labels_order(&card->keys);
    model_write_header(&writer);
    for (size_t i = 0; i < card->keys.count; i++) {
        const size_t group = order[i];
        const Text key = names_text(&card->keys, group);
        table_clear(&table);
        scorecard_put_means(card, &outcomes, group, &table);
        ranking_put_areas(&scorer->ranking, group, &table);
        scorecard_put_counts(card, &outcomes, group, &table);
        if (!model_write_rows(&writer, key, &table, error) ||
            !ranking_write_curves(&scorer->ranking, group, key, &writer, error))
            return false;
    }
    return output_drain(&task->output, &writer.text, error);
}

bool run_score(Task *task, Error *error)
{
    const ScoringOptions *options = scoring_options(&task->options);
    SCOPED(scorer_free) Scorer scorer = {.columns = {task, &scorer.card, options->classes}};
    if (!options_check(&task->options, OPTIONS(OPTION_GROUP(scoring), OPTION(column, target)), error) ||
        !read_predictions(task, &scorer, error))
        return false;
    warn_of_rows(&scorer, &task->reporter);
    warn_of_options(task, &scorer);
    labels_review(&scorer.card.classes, &task->reporter);
    return ranking_finish(&scorer.ranking, &scorer.card, options->roc, &task->reporter, error) &&
           write_scores(task, &scorer, error);
}
