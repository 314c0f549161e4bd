/* One figure of each group against the group's key: accuracy against the time bin, say. */
#include "base/labels.h"
#include "report/plot/picture.h"
#include "report/scorecard.h"

/* The key column that lies along the axis. Any others tell the lines apart. */
typedef struct {
    size_t column;
    Names values; /* in order */
    bool numeric;
} KeyAxis;

static void key_axis_free(KeyAxis *axis) { names_free(&axis->values); }

static const Names *key_names(const Scene *scene) { return &scene->files->key_names; }

static const char *key_part(const Scene *scene, size_t key, size_t column)
{
    const char *part = names_at(&scene->keys, key);
    for (size_t j = 0; j < column; j++)
        part += strlen(part) + 1;
    return part;
}

static bool is_numeric(const Scene *scene, size_t column)
{
    for (size_t key = 0; key < scene->keys.count; key++)
        if (!isfinite(number_in(key_part(scene, key, column))))
            return false;
    return true;
}

/* The last column of numbers or, if there is none, the last of all. Without keys it has one blank place. */
static KeyAxis choose_key_axis(const Scene *scene)
{
    KeyAxis axis = {larger(key_names(scene)->count, 1) - 1};
    for (size_t column = 0; column < key_names(scene)->count; column++)
        if (is_numeric(scene, column))
            axis = (KeyAxis){column, .numeric = true};
    SCOPED(names_free) Names values = {0};
    for (size_t key = 0; key < scene->keys.count; key++)
        names_add(&values, key_part(scene, key, axis.column));
    OWNED size_t *order = labels_order(&values);
    for (size_t i = 0; i < values.count; i++)
        names_add_text(&axis.values, names_text(&values, order[i]));
    return axis;
}

/* The lines of one panel, each with a value for every place on the axis. */
typedef struct {
    Names titles;
    double *values;
    size_t capacity;
} Lines;

static void lines_free(Lines *lines)
{
    names_free(&lines->titles);
    free(lines->values);
}

/* All that tells an entry from the others at its place. */
static const char *line_title(Scene *scene, const KeyAxis *axis, const Subject *subject, size_t entry)
{
    Figure *figure = &scene->figure;
    const char *title = "";
    if (scene->file_count > 1)
        title = figure_text(figure, "%zu: %s", subject->file + 1, subject->table->family);
    for (size_t j = 0; j < key_names(scene)->count; j++)
        if (j != axis->column)
            title = figure_joined(figure, title,
                                  figure_text(figure, "%s = %s", names_at(key_names(scene), j),
                                              key_part(scene, subject->key, j)));
    for (Field field = FIELD_COMPONENT; field < FIELD_COUNT; field++)
        title = figure_joined(figure, title, table_field(subject->table, entry, field));
    return title;
}

static bool gather(Scene *scene, const KeyAxis *axis, const char *score, Lines *lines, Error *error)
{
    const size_t places = axis->values.count;
    FOR_SUBJECTS (subject, scene) {
        const size_t place = names_find(&axis->values, key_part(scene, subject->key, axis->column));
        FOR_ENTRIES (i, subject->table, score) {
            const size_t known = lines->titles.count;
            const size_t line = names_add(&lines->titles, line_title(scene, axis, subject, i));
            if (line == MOST_SUBJECTS)
                return fail(error, "\"%.60s\" would make over 1,000 lines; name another figure with -y",
                            score);
            RESERVE(lines->values, lines->capacity, lines->titles.count * places);
            for (size_t at = known * places; at < lines->titles.count * places; at++)
                lines->values[at] = NAN;
            lines->values[line * places + place] = subject->table->entries[i].value;
        }
    }
    return true;
}

/* Names have no order of their own, so no line joins their points. */
static bool is_joined(const KeyAxis *axis, const double *values, size_t place)
{
    return axis->numeric && !isnan(values[place]) &&
           ((place && !isnan(values[place - 1])) ||
            (place + 1 < axis->values.count && !isnan(values[place + 1])));
}

/* A reference has no ink, and has points only where no line shows it. */
static void draw_line(Figure *figure, const KeyAxis *axis, const double *values, Ink ink, const char *title,
                      Panel *panel)
{
    const bool is_reference = !ink.count;
    bool listed_as_line = false;
    for (size_t place = 0; is_reference && place < axis->values.count; place++)
        listed_as_line |= is_joined(axis, values, place);
    Layer *line = figure_layer(figure, panel, LAYER_LINE, ink, listed_as_line ? title : "");
    Layer *points = figure_layer(figure, panel, LAYER_POINTS, ink, listed_as_line ? "" : title);
    line->stroke = is_reference ? STROKE_THIN : STROKE_PLAIN;
    for (size_t place = 0; place < axis->values.count; place++) {
        const double x = axis->numeric ? number_in(names_at(&axis->values, place)) : (double)place;
        axis_take(&panel->x, x);
        if (axis->numeric)
            layer_add_point(line, x, values[place]);
        if (!isnan(values[place]) && !(is_reference && is_joined(axis, values, place)))
            panel_add_point(panel, points, x, values[place]);
    }
}

static bool is_permutation_test(const Scene *scene)
{
    return table_has(scene->subjects->table, "null_accuracy");
}

/* Says what the points do not show. */
static void explain(Scene *scene, Panel *panel)
{
    Figure *figure = &scene->figure;
    const Table *first = scene->subjects->table;
    size_t empty = 0, partial = 0;
    FOR_SUBJECTS (subject, scene) {
        const Table *table = subject->table;
        if (!scorecard_is_table(table))
            continue;
        if (table_value(table, "n") == 0)
            empty++;
        else
            partial += table_value(table, "rejected") > 0 || table_value(table, "unpredicted") > 0;
    }
    if (!key_names(scene)->count)
        panel->title = figure_text(figure, "p = %.3g, from %.10g shuffles", table_value(first, "p_value"),
                                   table_value(first, "permutations"));
    if (empty)
        panel_remark(panel,
                     figure_text(figure, "groups with no predicted row: %zu of %zu", empty, scene->count));
    if (partial)
        panel_remark(panel, figure_text(figure, "groups scored on only part of their rows: %zu of %zu",
                                        partial, scene->count));
}

static bool draw_score(Scene *scene, const KeyAxis *axis, const char *score, Error *error)
{
    Figure *figure = &scene->figure;
    const char *reference = is_permutation_test(scene) ? "null_accuracy" : "baseline";
    SCOPED(lines_free) Lines lines = {0}, references = {0};
    if (!gather(scene, axis, score, &lines, error) ||
        (strcmp(score, "accuracy") == 0 && !gather(scene, axis, reference, &references, error)))
        return false;
    if (!lines.titles.count)
        return fail(error, "no group has \"%.60s\"; name with -y a figure of the parameter column", score);
    Panel *panel = figure_panel(figure, score);
    if (!panel)
        return true;
    panel->x.label = key_names(scene)->count ? names_at(key_names(scene), axis->column) : "";
    panel->y.label = score;
    panel->x.whole = axis->numeric;
    for (size_t place = 0; place < axis->values.count; place++)
        panel->x.whole &= fmod(number_in(names_at(&axis->values, place)), 1) == 0;
    for (size_t i = 0; i < references.titles.count; i++)
        draw_line(figure, axis, references.values + i * axis->values.count, NEUTRAL, i ? "" : reference,
                  panel);
    for (size_t i = 0; i < lines.titles.count; i++) {
        const char *title = names_at(&lines.titles, i);
        draw_line(figure, axis, lines.values + i * axis->values.count, (Ink){i, lines.titles.count},
                  *title ? title : score, panel);
    }
    explain(scene, panel);
    axis_pad(&panel->x, 0.04);
    if (!axis->numeric) {
        names_add_all(&panel->x.ticks, &axis->values);
        axis_fit_names(&panel->x);
    }
    panel_fit_height(panel, false);
    return true;
}

/* NULL if the tables are not scores. */
static const char *leading_score(const Scene *scene)
{
    static const char *const scores[] = {"accuracy", "rmse", "mean_log_density"};
    FOR_SUBJECTS (subject, scene)
        for (size_t i = 0; i < COUNT_OF(scores); i++)
            if (table_has(subject->table, scores[i]))
                return scores[i];
    return NULL;
}

static bool draw_by_group(Scene *scene, Error *error)
{
    const Names *asked = &column_options(&scene->task->options)->target;
    if (!key_names(scene)->count && !is_permutation_test(scene))
        return fail(error, "%s: there are no groups; score with -g", scene->files->name);
    if (!asked->count && !leading_score(scene))
        return fail_usage(error, "--kind by-group finds no score here; name the parameter to draw with -y");
    SCOPED(key_axis_free) KeyAxis axis = choose_key_axis(scene);
    for (size_t i = 0; i < larger(asked->count, 1); i++)
        if (!draw_score(scene, &axis, asked->count ? names_at(asked, i) : leading_score(scene), error))
            return false;
    return true;
}

const Picture by_group_picture = {"--kind by-group", draw_by_group, .options = OPTION(column, target)};
