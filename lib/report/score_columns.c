#include "report/score_columns.h"

#include <math.h>

#include "base/labels.h"

/* A prediction's column name: --prefix, then `stem`, then `tail`. */
static Text name_of(const ScoreColumns *found, const char *stem, const char *tail, Buffer *into)
{
    const char *prefix = appending_options(&found->task->options)->prefix;
    into->length = 0;
    buffer_printf(into, "%s%s%s", prefix ? prefix : "", stem, tail);
    return buffer_text(into);
}

static size_t find_column(const ScoreColumns *found, const Layout *layout, const char *stem, const char *tail)
{
    SCOPED(buffer_free) Buffer name = {0};
    return name_match(&layout->names, name_of(found, stem, tail, &name), &found->task->reporter);
}

static bool lacks_column(const ScoreColumns *found, const Layout *layout, const char *stem, const char *tail,
                         Error *error)
{
    SCOPED(buffer_free) Buffer name = {0};
    return column_unknown(layout, name_of(found, stem, tail, &name),
                          "give the output of --predict or --cv, and its --prefix if it had one", error);
}

/* The LABEL of a column called p_LABEL, or whatever `stem` is; else NULL. */
static const char *label_after(const ScoreColumns *found, const Layout *layout, size_t column,
                               const char *stem)
{
    SCOPED(buffer_free) Buffer start = {0};
    const size_t length = name_of(found, stem, "", &start).length;
    const Text name = names_text(&layout->names, column);
    return name.length > length && text_starts_with(name, buffer_string(&start)) ? name.bytes + length : NULL;
}

/* A classifier's columns end where a mixture's begin, whose p_1, ... follow its `component`. */
static size_t end_of_classifier(const ScoreColumns *found, const Layout *layout, size_t predicted)
{
    SCOPED(buffer_free) Buffer name = {0};
    const Text component = name_of(found, "component", "", &name);
    size_t end = predicted + 1;
    while (end < layout->names.count && !text_equal(names_text(&layout->names, end), component))
        end++;
    return end;
}

/* Columns before `predicted` are the data's own, so a variable called score_1 does not make classes. */
static bool predicts_classes(const ScoreColumns *found, const Layout *layout, size_t target, size_t predicted)
{
    if (found->classes)
        return true;
    const size_t end = end_of_classifier(found, layout, predicted);
    for (size_t column = predicted + 1; column < end; column++) {
        const char *label = label_after(found, layout, column, "p_");
        if (!label)
            label = label_after(found, layout, column, "score_");
        if (label && column != target &&
            (cell_is_formatted(text_of(label)) || !isnan(number_parse(label, strlen(label), '.'))))
            return true;
    }
    const Profile *own = &layout->profiles[predicted];
    const size_t telling =
        profile_holds(own, CELL_TEXT) || profile_holds(own, CELL_NUMBER) ? predicted : target;
    const Profile *profile = &layout->profiles[telling];
    if (profile_is_textual(profile) && profile->formatted)
        report_warning(&found->task->reporter,
                       "%s: column \"%.60s\": it is text, and so holds classes; for numbers, %s",
                       layout->file, names_at(&layout->names, telling), UNFORMAT);
    return profile_is_textual(profile);
}

/* Takes the columns STEM + LABEL from `first` up to `end`. */
static void plan_rated(ScoreColumns *found, const Layout *layout, const char *stem, size_t first, size_t end,
                       Plan *plan)
{
    for (size_t column = first; column < end; column++) {
        const char *label = label_after(found, layout, column, stem);
        if (label && column != plan->labels.at[SIDE_TRUTH] &&
            !profile_is_textual(&layout->profiles[column])) {
            names_append(&found->rated, text_of(label));
            indexes_add(&plan->numbers, column);
        }
    }
}

static const char *reject_probability(const void *context, const double *numbers, size_t *column)
{
    const ScoreColumns *found = context;
    for (size_t j = 0; j < score_columns_probabilities(found); j++) {
        if (numbers[j] < 0 || numbers[j] > 1 + 1e-9) {
            *column = j;
            return "is no probability, which lies between 0 and 1; correct it, or rename the column";
        }
    }
    return NULL;
}

static Text loosely_spelt(Text name, Buffer *into)
{
    label_fold(name, into);
    for (size_t i = 0; i < into->length; i++)
        if (into->bytes[i] == ' ')
            into->bytes[i] = '_';
    return buffer_text(into);
}

/* The column of a class that is predicted shows that probabilities have been moved or renamed. */
static void doubt_unrated(const ScoreColumns *found, const Layout *layout, size_t predicted, size_t end)
{
    SCOPED(buffer_free) Buffer name = {0}, wanted = {0}, own = {0};
    loosely_spelt(name_of(found, "p_", layout->profiles[predicted].last, &name), &wanted);
    for (size_t column = 0; column < end; column++) {
        const Text cell = names_text(&layout->names, column);
        if (profile_holds(&layout->profiles[column], CELL_NUMBER) &&
            text_equal(loosely_spelt(cell, &own), buffer_text(&wanted)))
            report_warning(&found->task->reporter,
                           "%s: column \"%.*s\" is not read as a probability, so there is no log_loss; such "
                           "columns must follow \"%.60s\", with names like \"%.60s\"",
                           layout->file, SHOWN(cell), names_at(&layout->names, predicted),
                           buffer_string(&name));
    }
}

static void plan_classes(ScoreColumns *found, const Layout *layout, size_t target, size_t predicted,
                         Plan *plan)
{
    indexes_add(&plan->labels, predicted);
    indexes_add(&plan->labels, target);
    plan->optional_labels = 1;
    names_clear(&found->rated);
    const size_t end = end_of_classifier(found, layout, predicted);
    plan_rated(found, layout, "p_", predicted, end, plan);
    if (!found->rated.count && find_column(found, layout, "predicted", "") + 1 == layout->names.count)
        plan_rated(found, layout, "p_", 0, end, plan);
    found->discriminants = !found->rated.count;
    if (found->discriminants) {
        doubt_unrated(found, layout, predicted, end);
        plan_rated(found, layout, "score_", predicted, end, plan);
        /* A lone discriminant has no rival to be compared with. */
        if (found->rated.count == 1) {
            names_clear(&found->rated);
            plan->numbers.count = 0;
        }
        plan->optional_numbers = found->rated.count;
    }
    plan->reject = reject_probability;
    plan->context = found;
}

static bool plan_density(ScoreColumns *found, const Layout *layout, Plan *plan, Error *error)
{
    found->density_column = find_column(found, layout, "log_density", "");
    if (found->density_column != NOT_FOUND) {
        indexes_add(&plan->numbers, found->density_column);
        return true;
    }
    if (find_column(found, layout, "predicted", "") != NOT_FOUND)
        return fail_usage(error, "name the column of true values with -y");
    return lacks_column(found, layout, "log_density", "", error);
}

static bool plan_targets(ScoreColumns *found, const Layout *layout, const Indexes *targets, Plan *plan,
                         Error *error)
{
    Scorecard *card = found->card;
    const bool single = targets->count == 1;
    if (found->classes && !single)
        return fail_usage(error, "--classes takes one column of true values; give -y one at a time");
    for (size_t t = 0; t < targets->count; t++) {
        const char *name = names_at(&card->targets, t);
        size_t predicted = single ? find_column(found, layout, "predicted", "") : NOT_FOUND;
        if (predicted == NOT_FOUND)
            predicted = find_column(found, layout, "predicted_", name);
        if (predicted == NOT_FOUND && find_column(found, layout, "log_density", "") != NOT_FOUND)
            return fail_usage(error, "-y does not apply to a log_density column; leave it out");
        if (predicted == NOT_FOUND)
            return lacks_column(found, layout, single ? "predicted" : "predicted_", single ? "" : name,
                                error);
        if (!found->begun)
            card->kind = single && predicts_classes(found, layout, targets->at[t], predicted)
                             ? SCORE_CLASSES
                             : SCORE_REGRESSION;
        if (card->kind == SCORE_CLASSES) {
            plan_classes(found, layout, targets->at[t], predicted, plan);
        } else {
            indexes_add(&plan->logical, targets->at[t]);
            indexes_add(&plan->numbers, targets->at[t]);
            indexes_add(&plan->numbers, predicted);
        }
    }
    return true;
}

/* An option's list picks columns of the first file; later files have them by name. */
static bool select_role(const ScoreColumns *found, const Layout *layout, const Names *list, Names *names,
                        Indexes *columns, Error *error)
{
    if (!columns_select(layout, found->begun ? names : list, columns, &found->task->reporter, error))
        return false;
    if (!found->begun)
        columns_name(layout, columns, names);
    if (columns->count != names->count) /* a name that is absent was read as a range or a pattern */
        return fail(error, "%s: it lacks a column of the first file; give files with the same columns",
                    layout->file);
    return true;
}

bool score_columns_plan(ScoreColumns *found, const Layout *layout, Plan *plan, Error *error)
{
    const Options *options = &found->task->options;
    SCOPED(indexes_free) Indexes targets = {0}, weight = {0};
    if (!select_role(found, layout, &column_options(options)->target, &found->card->targets, &targets,
                     error) ||
        !select_role(found, layout, &column_options(options)->group, &found->key_names, &plan->keys, error) ||
        !select_role(found, layout, &column_options(options)->weights, &found->weight_name, &weight, error))
        return false;
    if (!column_check_single("-w", &column_options(options)->weights, weight.count, &found->task->reporter,
                             error))
        return false;
    const bool planned = targets.count ? plan_targets(found, layout, &targets, plan, error)
                                       : plan_density(found, layout, plan, error);
    if (!planned)
        return false;
    for (size_t j = 0; j < plan->numbers.count; j++) /* predictions are written with points */
        if (!indexes_have(&targets, plan->numbers.at[j]))
            indexes_add(&plan->pointed, plan->numbers.at[j]);
    indexes_add_all(&plan->numbers, &weight);
    plan->weighted = weight.count;
    found->begun = true;
    return columns_check_unique(layout, &plan->numbers, error) &&
           columns_check_unique(layout, &plan->labels, error) &&
           columns_check_unique(layout, &plan->keys, error);
}

void score_columns_free(ScoreColumns *found)
{
    names_free(&found->key_names);
    names_free(&found->weight_name);
    names_free(&found->rated);
}
