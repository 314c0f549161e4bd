#include "report/score_ranking.h"

#include <math.h>
#include <stdio.h>

#include "base/labels.h"

enum { POINTS_AT_ONCE = 256 };

static size_t curves_per_group(const Ranking *ranking) { return ranking->classes.count - ranking->first; }

static size_t curve_number(const Ranking *ranking, size_t group, size_t class)
{
    return group * curves_per_group(ranking) + class - ranking->first;
}

void ranking_begin_file(Ranking *ranking, const ScoreColumns *columns, const char *file, size_t budget)
{
    if (!ranking->numbers) {
        free(labels_sort(&columns->rated, &ranking->classes, &(Reporter){0}));
        ranking->first = ranking->classes.count == 2;
        ranking->by_discriminants = columns->discriminants;
        ranking->numbers = NEW(size_t, ranking->classes.count);
        if (ranking->classes.count)
            roc_open(&ranking->roc, budget);
    }
    if (!ranking->other_file && (!names_same_set(&ranking->classes, &columns->rated) ||
                                 ranking->by_discriminants != columns->discriminants))
        ranking->other_file = file;
    for (size_t k = 0; k < ranking->classes.count; k++)
        ranking->numbers[k] = names_find_text(&columns->rated, names_text(&ranking->classes, k));
}

/* The two largest of a row's discriminants. */
typedef struct {
    double best, second;
} Leaders;

static Leaders find_leaders(const double *scores, size_t count)
{
    Leaders leaders = {-INFINITY, -INFINITY};
    for (size_t j = 0; j < count; j++) {
        if (scores[j] > leaders.best)
            leaders = (Leaders){scores[j], leaders.best};
        else if (scores[j] > leaders.second)
            leaders.second = scores[j];
    }
    return leaders;
}

/*
 * A row's discriminants may all be shifted alike, so rows compare only by a class's lead over its best rival.
 * The discriminant is missing where the row's model never saw the class.
 */
static double lead_of(double score, Leaders leaders)
{
    return isnan(score) ? -INFINITY : score - (score == leaders.best ? leaders.second : leaders.best);
}

void ranking_add(Ranking *ranking, size_t group, const double *numbers, size_t own, double weight)
{
    if (ranking->other_file)
        return;
    const Leaders leaders = find_leaders(numbers, ranking->by_discriminants ? ranking->classes.count : 0);
    for (size_t k = ranking->first; k < ranking->classes.count; k++) {
        const size_t place = ranking->numbers[k];
        const double score = ranking->by_discriminants ? lead_of(numbers[place], leaders) : numbers[place];
        roc_add(&ranking->roc, curve_number(ranking, group, k), score, place == own, weight);
    }
}

bool ranking_applies(const Ranking *ranking, const Scorecard *card)
{
    for (size_t k = 0; k < ranking->classes.count; k++)
        if (names_find_text(&card->classes, names_text(&ranking->classes, k)) != NOT_FOUND)
            return true;
    return card->has_probabilities;
}

/* NULL if it is undefined. */
static const RocCurve *curve_of(const Ranking *ranking, size_t group, size_t class)
{
    if (!ranking->roc.curves)
        return NULL;
    const RocCurve *curve = &ranking->roc.curves[curve_number(ranking, group, class)];
    return isnan(curve->area) ? NULL : curve;
}

static void warn_of_undefined(const Ranking *ranking, const Scorecard *card, const Reporter *reporter)
{
    size_t count = 0, first_group = 0, first_class = 0;
    for (size_t group = 0; group < card->keys.count; group++) {
        for (size_t k = ranking->first; k < ranking->classes.count; k++) {
            if (curve_of(ranking, group, k))
                continue;
            if (!count) {
                first_group = group;
                first_class = k;
            }
            count++;
        }
    }
    if (!count)
        return;
    SCOPED(buffer_free) Buffer where = {0}, key = {0};
    if (names_text(&card->keys, first_group).length)
        buffer_printf(&where, " in group \"%.60s\"", key_shown(names_text(&card->keys, first_group), &key));
    if (count > 1)
        buffer_printf(&where, " and in %zu more case%s", count - 1, count == 2 ? "" : "s");
    report_warning(reporter,
                   "auc is left out for class \"%.60s\"%s: it needs rows of the class and rows of others",
                   names_at(&ranking->classes, first_class), buffer_string(&where));
}

bool ranking_finish(Ranking *ranking, const Scorecard *card, bool keep_points, const Reporter *reporter,
                    Error *error)
{
    if (!ranking_applies(ranking, card))
        return true;
    if (ranking->other_file) {
        report_warning(reporter,
                       "%s: auc is left out: this file and the first have columns for different classes",
                       ranking->other_file);
        return true;
    }
    SCOPED(names_free) Names classes = {0};
    names_add_all(&classes, &ranking->classes);
    for (size_t k = 0; k < card->truths.count; k++)
        names_add_text(&classes, names_text(&card->truths, k));
    ranking->binary = classes.count == 2;
    if (!roc_finish(&ranking->roc, card->keys.count * curves_per_group(ranking), keep_points, error))
        return false;
    warn_of_undefined(ranking, card, reporter);
    return true;
}

void ranking_put_areas(const Ranking *ranking, size_t group, Table *out)
{
    for (size_t k = ranking->first; k < ranking->classes.count; k++) {
        const RocCurve *curve = curve_of(ranking, group, k);
        if (curve)
            table_put(out, "auc", ranking->binary ? NULL : names_at(&ranking->classes, k), NULL, NULL,
                      curve->area);
    }
}

static void put_point(const char *class, size_t number, RocPoint point, RocPoint last, Table *out)
{
    char row[NUMBER_ROOM];
    snprintf(row, sizeof row, "%zu", number);
    table_put(out, "roc", class, row, "threshold", point.threshold);
    table_put(out, "roc", class, row, "false_positive_rate", point.negatives / last.negatives);
    table_put(out, "roc", class, row, "true_positive_rate", point.positives / last.positives);
}

bool ranking_write_curves(const Ranking *ranking, size_t group, Text key, ModelWriter *writer, Error *error)
{
    SCOPED(table_free) Table table = {0};
    for (size_t k = ranking->first; k < ranking->classes.count; k++) {
        const RocCurve *curve = curve_of(ranking, group, k);
        if (!curve || !curve->point_count)
            continue;
        RocPoint points[POINTS_AT_ONCE], last;
        if (!roc_read_points(&ranking->roc, curve, curve->point_count - 1, 1, &last, error))
            return false;
        for (size_t first = 0; first < curve->point_count; first += POINTS_AT_ONCE) {
            const size_t count = smaller(POINTS_AT_ONCE, curve->point_count - first);
            if (!roc_read_points(&ranking->roc, curve, first, count, points, error))
                return false;
            table_clear(&table);
            for (size_t i = 0; i < count; i++)
                put_point(names_at(&ranking->classes, k), first + i + 1, points[i], last, &table);
            if (!model_write_rows(writer, key, &table, error))
                return false;
        }
    }
    return true;
}

void ranking_free(Ranking *ranking)
{
    names_free(&ranking->classes);
    free(ranking->numbers);
    roc_free(&ranking->roc);
}
