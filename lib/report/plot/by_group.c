/* One figure of each group against the group's key: accuracy against the time bin, say. */
#include "base/labels.h"
#include "io/number.h"
#include "report/plot/picture.h"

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

static double number_in(const char *text) { return number_parse(text, strlen(text), '.'); }

static bool is_numeric(const Scene *scene, size_t column)
{
    for (size_t key = 0; key < scene->keys.count; key++)
        if (!isfinite(number_in(key_part(scene, key, column))))
            return false;
    return true;
}

/* The last column of numbers or, if there is none, the last of all. */
static KeyAxis choose_key_axis(const Scene *scene)
{
    KeyAxis axis = {key_names(scene)->count - 1};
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
static void draw_lines(Figure *figure, const KeyAxis *axis, const Lines *lines, bool as_reference,
                       Panel *panel)
{
    for (size_t i = 0; i < lines->titles.count; i++) {
        const Ink ink = as_reference ? NEUTRAL : (Ink){i, lines->titles.count};
        const char *title = names_at(&lines->titles, i);
        if (as_reference)
            title = i ? "" : "baseline";
        else if (!*title)
            title = panel->y.label;
        Layer *line =
            figure_layer(figure, panel, LAYER_LINE, ink, as_reference && axis->numeric ? title : "");
        Layer *points = figure_layer(figure, panel, LAYER_POINTS, ink, title);
        line->stroke = as_reference ? STROKE_THIN : STROKE_PLAIN;
        for (size_t place = 0; place < axis->values.count; place++) {
            const double x = axis->numeric ? number_in(names_at(&axis->values, place)) : (double)place;
            const double value = lines->values[i * axis->values.count + place];
            if (axis->numeric)
                layer_add_point(line, x, value);
            if (!isnan(value) && !(as_reference && axis->numeric))
                panel_add_point(panel, points, x, value);
        }
    }
}

static bool draw_score(Scene *scene, const KeyAxis *axis, const char *score, Error *error)
{
    Figure *figure = &scene->figure;
    SCOPED(lines_free) Lines lines = {0}, baselines = {0};
    if (!gather(scene, axis, score, &lines, error) ||
        (strcmp(score, "accuracy") == 0 && !gather(scene, axis, "baseline", &baselines, error)))
        return false;
    if (!lines.titles.count)
        return fail(error, "no group has \"%.60s\"; name with -y a figure of the parameter column", score);
    Panel *panel = figure_panel(figure, score);
    if (!panel)
        return true;
    panel->x.label = names_at(key_names(scene), axis->column);
    panel->y.label = score;
    panel->x.whole = axis->numeric;
    for (size_t place = 0; place < axis->values.count; place++)
        panel->x.whole &= fmod(number_in(names_at(&axis->values, place)), 1) == 0;
    draw_lines(figure, axis, &lines, false, panel);
    draw_lines(figure, axis, &baselines, true, panel);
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
    if (!key_names(scene)->count)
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
