#include "report/scorecard.h"

#include <math.h>

#include "base/labels.h"
#include "base/limits.h"
#include "base/rows.h"

/* Past this, a confusion matrix leaves out its zeros. */
enum { MOST_DENSE_CLASSES = 1000 };

bool scorecard_group(Scorecard *card, Text key, size_t *group, Error *error)
{
    *group = names_find_text(&card->keys, key);
    if (*group != NOT_FOUND)
        return true;
    if (card->keys.count == MOST_GROUPS)
        return fail(error, "the keys pass the limit of 1,000,000 groups; choose other columns for -g");
    *group = names_append(&card->keys, key);
    RESERVE(card->groups, card->groups_capacity, card->keys.count);
    card->groups[*group] = (GroupScore){
        .residuals = card->kind == SCORE_REGRESSION ? NEW(Residuals, card->targets.count) : NULL};
    return true;
}

void scorecard_add_residuals(Scorecard *card, size_t group, const double *pairs, double weight)
{
    const GroupScore *score = &card->groups[group];
    for (size_t t = 0; t < card->targets.count; t++) {
        Residuals *sums = &score->residuals[t];
        const long double target = pairs[2 * t], miss = target - pairs[2 * t + 1], gap = target - sums->mean;
        sums->mean += weight / score->weight * gap;
        sums->scatter += weight * gap * (target - sums->mean);
        sums->squares += weight * miss * miss;
        sums->magnitudes += weight * fabsl(miss);
    }
}

_Static_assert(sizeof(Outcome) == 3 * sizeof(uint32_t),
               "an outcome is found by its bytes, so it has no padding");

static Text outcome_bytes(const Outcome *outcome) { return (Text){(const char *)outcome, sizeof *outcome}; }

static Outcome outcome_at(const Scorecard *card, size_t index)
{
    Outcome outcome;
    memcpy(&outcome, names_at(&card->outcomes, index), sizeof outcome);
    return outcome;
}

void scorecard_add_outcome(Scorecard *card, Outcome outcome, double weight)
{
    const size_t known = card->outcomes.count, at = names_add_text(&card->outcomes, outcome_bytes(&outcome));
    if (at == known) {
        RESERVE(card->counts, card->counts_capacity, known + 1);
        card->counts[at] = 0;
    }
    card->counts[at] += weight;
}

static void put_residuals(const Scorecard *card, const GroupScore *score, Table *out)
{
    for (size_t t = 0; t < card->targets.count; t++) {
        const Residuals *sums = &score->residuals[t];
        const char *target = card->targets.count > 1 ? names_at(&card->targets, t) : NULL;
        table_put(out, "rmse", target, NULL, NULL, (double)sqrtl(sums->squares / score->weight));
        table_put(out, "mae", target, NULL, NULL, (double)(sums->magnitudes / score->weight));
        table_put(out, "r_squared", target, NULL, NULL,
                  sums->scatter > 0 ? (double)(1 - sums->squares / sums->scatter) : NAN);
    }
}

static size_t class_place(const Scorecard *card, const Names *classes, uint32_t class)
{
    return names_find_text(classes, names_text(&card->classes, class));
}

static void put_confusion(const Scorecard *card, const Names *classes, const uint32_t *outcomes, size_t count,
                          Table *out)
{
    const size_t k = classes->count;
    OWNED double *matrix = k <= MOST_DENSE_CLASSES ? NEW(double, k *k) : NULL;
    for (size_t i = 0; i < count; i++) {
        const Outcome outcome = outcome_at(card, outcomes[i]);
        const size_t row = class_place(card, classes, outcome.truth),
                     column = class_place(card, classes, outcome.predicted);
        if (matrix)
            matrix[row * k + column] = card->counts[outcomes[i]];
        else
            table_put(out, "confusion", NULL, names_at(classes, row), names_at(classes, column),
                      card->counts[outcomes[i]]);
    }
    if (matrix)
        table_put_array(out, "confusion", (Axes){NULL, classes, classes}, matrix);
}

static void put_by_class(const Scorecard *card, const uint32_t *outcomes, size_t count, Table *out)
{
    SCOPED(names_free) Names seen = {0}, classes = {0};
    for (size_t i = 0; i < count; i++) {
        names_add_text(&seen, names_text(&card->classes, outcome_at(card, outcomes[i]).truth));
        names_add_text(&seen, names_text(&card->classes, outcome_at(card, outcomes[i]).predicted));
    }
    free(labels_sort(&seen, &classes, &(Reporter){0}));
    const size_t k = classes.count;
    OWNED double *right = NEW(double, k), *precision = NEW(double, k), *recall = NEW(double, k);
    for (size_t i = 0; i < count; i++) {
        const Outcome outcome = outcome_at(card, outcomes[i]);
        const size_t truth = class_place(card, &classes, outcome.truth);
        const double weight = card->counts[outcomes[i]];
        recall[truth] += weight;
        precision[class_place(card, &classes, outcome.predicted)] += weight;
        if (outcome.truth == outcome.predicted)
            right[truth] = weight;
    }
    for (size_t c = 0; c < k; c++) {
        precision[c] = right[c] / precision[c];
        recall[c] = right[c] / recall[c];
    }
    table_put_array(out, "precision", (Axes){&classes}, precision);
    table_put_array(out, "recall", (Axes){&classes}, recall);
    put_confusion(card, &classes, outcomes, count, out);
}

static void put_class_means(const Scorecard *card, const GroupScore *score, const uint32_t *outcomes,
                            size_t count, Table *out)
{
    SCOPED(names_free) Names truths = {0};
    OWNED double *weights = NEW(double, count); /* by true class */
    double right = 0, all = 0, commonest = 0;
    for (size_t i = 0; i < count; i++) {
        const Outcome outcome = outcome_at(card, outcomes[i]);
        const double weight = card->counts[outcomes[i]];
        const size_t truth = names_add_text(&truths, names_text(&card->classes, outcome.truth));
        weights[truth] += weight;
        commonest = fmax(commonest, weights[truth]);
        right += outcome.truth == outcome.predicted ? weight : 0;
        all += weight;
    }
    table_put_value(out, "accuracy", right / all);
    if (card->has_probabilities)
        table_put_value(out, "log_loss", (double)((0 - score->logs) / group_predicted(score)));
    table_put_value(out, "baseline", commonest / all);
    if (card->has_probabilities && !score->unnormalised)
        table_put_value(out, "brier", (double)(score->squares / group_predicted(score)));
}

OutcomeIndex scorecard_index(const Scorecard *card)
{
    OWNED uint32_t *owners = NEW(uint32_t, card->outcomes.count);
    for (size_t i = 0; i < card->outcomes.count; i++)
        owners[i] = outcome_at(card, i).group;
    size_t *starts = NEW(size_t, card->keys.count + 2);
    return (OutcomeIndex){order_by_id(owners, card->outcomes.count, card->keys.count, starts), starts};
}

void outcome_index_free(OutcomeIndex *index)
{
    free(index->outcomes);
    free(index->starts);
}

void scorecard_put_means(const Scorecard *card, const OutcomeIndex *index, size_t group, Table *out)
{
    const GroupScore *score = &card->groups[group];
    const size_t start = index->starts[group], count = index->starts[group + 1] - start;
    table_put_value(out, "n", (double)score->weight);
    if (card->kind == SCORE_DENSITY)
        table_put_value(out, "mean_log_density", (double)(score->logs / score->weight));
    else if (card->kind == SCORE_REGRESSION)
        put_residuals(card, score, out);
    else
        put_class_means(card, score, index->outcomes + start, count, out);
}

void scorecard_put_counts(const Scorecard *card, const OutcomeIndex *index, size_t group, Table *out)
{
    const GroupScore *score = &card->groups[group];
    const size_t start = index->starts[group], count = index->starts[group + 1] - start;
    if (card->kind == SCORE_CLASSES)
        table_put_value(out, "rejected", (double)score->rejected);
    table_put_value(out, "unpredicted", (double)score->unpredicted);
    if (count)
        put_by_class(card, index->outcomes + start, count, out);
}

void scorecard_free(Scorecard *card)
{
    for (size_t group = 0; group < card->keys.count; group++)
        free(card->groups[group].residuals);
    names_free(&card->targets);
    names_free(&card->classes);
    names_free(&card->truths);
    names_free(&card->decisions);
    names_free(&card->keys);
    names_free(&card->outcomes);
    free(card->groups);
    free(card->counts);
}
