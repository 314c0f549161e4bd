/* Coefficients against their penalty: from the `path` rows of a cv fit, or from a model for each penalty. */
#include "design/formula.h"
#include "num/order.h"
#include "report/plot/options.h"
#include "report/plot/picture.h"

/* The terms with the largest coefficients are in the legend, and the others are grey. */
enum { MOST_NAMED_TERMS = 14 };

static const char *const penalty_names[] = {"lasso", "ridge", "bridge", "alpha"};

/* Of one target or class. */
typedef struct {
    const char *penalty; /* its option */
    const char *component;
    Names terms;
    size_t steps;
    double *penalties;    /* by step */
    double *coefficients; /* by term and step */
    double chosen;        /* by cross-validation, or NaN */
} Path;

static void path_free(Path *path)
{
    names_free(&path->terms);
    free(path->penalties);
    free(path->coefficients);
}

static bool is_on_path(const Path *path, const Table *table, size_t entry)
{
    return strcmp(table_field(table, entry, FIELD_COMPONENT), path->component) == 0 &&
           strcmp(table_field(table, entry, FIELD_ROW), INTERCEPT) != 0;
}

static void add_terms(Path *path, const Table *table, const char *parameter)
{
    FOR_ENTRIES (i, table, parameter)
        if (is_on_path(path, table, i))
            names_add(&path->terms, table_field(table, i, FIELD_ROW));
}

/* A coefficient that no row gives is 0. */
static void make_room(Path *path, size_t steps)
{
    path->steps = steps;
    path->penalties = NEW(double, steps);
    path->coefficients = NEW(double, steps * path->terms.count);
}

static void take_entry(Path *path, const Table *table, size_t entry, size_t step)
{
    if (step == NOT_FOUND || !is_on_path(path, table, entry))
        return;
    const size_t term = names_find(&path->terms, table_field(table, entry, FIELD_ROW));
    path->coefficients[term * path->steps + step] = table->entries[entry].value;
}

/* A path spans many powers of ten, so its axis is logarithmic wherever it can be, unless --log says
 * otherwise. */
static void choose_scale(const Scene *scene, const Path *path, Axis *x)
{
    if (options_given(&scene->task->options, OPTION(plot, log)))
        return;
    x->log = !x->fixed || x->range.low > 0;
    for (size_t step = 0; step < path->steps; step++)
        x->log &= x->fixed || path->penalties[step] > 0;
}

static void draw_terms(Figure *figure, const Path *path, Panel *panel)
{
    OWNED double *sizes = NEW(double, path->terms.count);
    for (size_t at = 0; at < path->terms.count * path->steps; at++)
        sizes[at / path->steps] = fmax(sizes[at / path->steps], fabs(path->coefficients[at]));
    size_t count, steps;
    OWNED size_t *terms = order_above(sizes, path->terms.count, -1, &count);
    OWNED size_t *order = order_above(path->penalties, path->steps, -1, &steps);
    const size_t named = smaller(count, MOST_NAMED_TERMS);
    for (size_t turn = 0; turn < count; turn++) {
        const size_t rank = (turn + named) % count; /* the grey ones lie underneath */
        if (named == count)                         /* then a term has the same colour in every panel */
            terms[rank] = rank;
        Layer *line = figure_layer(figure, panel, LAYER_LINE, rank < named ? (Ink){rank, named} : NEUTRAL,
                                   rank < named ? names_at(&path->terms, terms[rank]) : "");
        line->stroke = rank < named ? STROKE_PLAIN : STROKE_FAINT;
        for (size_t i = 0; i < steps; i++)
            layer_add_point(line, path->penalties[order[i]],
                            path->coefficients[terms[rank] * path->steps + order[i]]);
    }
    if (named < count)
        panel_remark(panel, figure_text(figure, "the %zu largest of %zu terms are named", named, count));
}

static void draw_path(Scene *scene, const Path *path, const char *owner)
{
    Figure *figure = &scene->figure;
    const char *title = figure_joined(figure, owner, path->component);
    Panel *panel = path->terms.count ? figure_panel(figure, title) : NULL;
    if (!panel)
        return;
    panel->title = title;
    panel->x.label = figure_text(figure, "%s penalty", path->penalty);
    panel->y.label = "coefficient";
    choose_scale(scene, path, &panel->x);
    for (size_t step = 0; step < path->steps; step++)
        axis_take(&panel->x, path->penalties[step]);
    axis_pad(&panel->x, 0.02);
    draw_terms(figure, path, panel);
    axis_take(&panel->y, 0);
    panel_fit_height(panel, false);
    if (!isnan(path->chosen))
        panel_add_upright(figure, panel, path->chosen, figure_text(figure, "chosen: %.4g", path->chosen));
}

static bool is_chosen(const Table *table, const char *penalty)
{
    const char *argument = table_option(table, penalty);
    return argument && text_starts_with(text_of(argument), "cv");
}

/* NULL if cross-validation chose none. */
static const char *chosen_penalty(const Table *table)
{
    for (size_t i = 0; i < COUNT_OF(penalty_names) && table_has(table, "cv_error"); i++)
        if (is_chosen(table, penalty_names[i]))
            return penalty_names[i];
    return NULL;
}

static void draw_recorded(Scene *scene, const Subject *subject)
{
    const Table *table = subject->table;
    SCOPED(names_free) Names components = {0}, grid = {0};
    table_names(table, "coefficient", FIELD_COMPONENT, &components);
    table_names(table, "cv_error", FIELD_COLUMN, &grid);
    for (size_t k = 0; k < components.count; k++) {
        SCOPED(path_free)
        Path path = {chosen_penalty(table), names_at(&components, k), .chosen = table_value(table, "lambda")};
        add_terms(&path, table, "coefficient");
        add_terms(&path, table, "path");
        make_room(&path, grid.count);
        for (size_t step = 0; step < grid.count; step++)
            path.penalties[step] = number_in(names_at(&grid, step));
        FOR_ENTRIES (i, table, "path")
            take_entry(&path, table, i, names_find(&grid, table_field(table, i, FIELD_COLUMN)));
        draw_path(scene, &path, subject->title);
    }
}

/* A fit without the penalty has it at 0. A posterior that was given no alpha has found its own. */
static double penalty_of(const Table *table, const char *penalty)
{
    const char *argument = table_option(table, penalty);
    if (is_chosen(table, penalty))
        return table_value(table, "lambda");
    return argument ? number_in(argument) : fmax(table_value(table, penalty), 0);
}

static void draw_models(Scene *scene, size_t key, const char *penalty)
{
    OWNED const Table **tables = NEW(const Table *, scene->count);
    SCOPED(names_free) Names components = {0};
    size_t count = 0;
    FOR_SUBJECTS (subject, scene) {
        if (subject->key != key)
            continue;
        tables[count++] = subject->table;
        table_names(subject->table, "coefficient", FIELD_COMPONENT, &components);
    }
    for (size_t k = 0; k < components.count; k++) {
        SCOPED(path_free) Path path = {penalty, names_at(&components, k), .chosen = NAN};
        for (size_t step = 0; step < count; step++)
            add_terms(&path, tables[step], "coefficient");
        make_room(&path, count);
        for (size_t step = 0; step < count; step++) {
            path.penalties[step] = penalty_of(tables[step], penalty);
            FOR_ENTRIES (i, tables[step], "coefficient")
                take_entry(&path, tables[step], i, step);
        }
        draw_path(scene, &path, scene_key_title(scene, key));
    }
}

/* The one penalty in which the models differ. NULL on failure. */
static const char *varied_penalty(const Scene *scene, Error *error)
{
    const char *varied = NULL;
    for (size_t i = 0; i < COUNT_OF(penalty_names); i++) {
        const char *name = penalty_names[i];
        bool varies = false;
        FOR_SUBJECTS (subject, scene)
            varies |=
                subject->file && penalty_of(subject->table, name) != penalty_of(scene->subjects->table, name);
        if (varies && varied) {
            error_set(error, STATUS_FAILED, "the models differ in both --%s and --%s; vary one penalty",
                      varied, name);
            return NULL;
        }
        varied = varies ? name : varied;
    }
    if (!varied)
        error_set(error, STATUS_FAILED,
                  "there is no path to draw; fit with --lasso cv or --ridge cv, or give several models that "
                  "differ in a penalty");
    return varied;
}

static bool draw_paths(Scene *scene, Error *error)
{
    bool recorded = true;
    FOR_SUBJECTS (subject, scene)
        recorded &= chosen_penalty(subject->table) != NULL;
    if (recorded) {
        FOR_SUBJECTS (subject, scene)
            draw_recorded(scene, subject);
        return true;
    }
    const char *penalty = varied_penalty(scene, error);
    for (size_t key = 0; penalty && key < scene->keys.count; key++)
        draw_models(scene, key, penalty);
    return penalty != NULL;
}

const Picture path_picture = {"--kind path", draw_paths};
