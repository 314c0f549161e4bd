/* A classifier: its regions and boundaries, found by asking it, with its Gaussians and the data. */
#include "report/plot/curve.h"
#include "report/plot/fisher.h"

enum { BISECTIONS = 10, MOST_OUTLINED_CLASSES = 100 };

typedef struct {
    Scene *scene;
    const Subject *subject;
    const Plane *plane;
    Panel *panel;
    const Names *classes; /* of all subjects and the data, so that a class has one colour */
    double *x;
    const Text *held; /* the levels of the factors */
} View;

typedef struct {
    double u, v;
} Place;

static const Names *own_classes(const View *view)
{
    return scene_member(view->scene, view->subject)->model.outputs.labels[0];
}

static Ink class_ink(const View *view, const char *class)
{
    return (Ink){names_find(view->classes, class), view->classes->count};
}

static const double *predict_at(const View *view, Place place)
{
    plane_point(view->plane, place.u, place.v, view->x);
    return scene_predict_at(view->scene, view->subject, view->x, view->held);
}

/* -1 where it gives no answer. */
static double class_at(const View *view, Place place) { return fmax(predict_at(view, place)[0], -1); }

/* How far along an axis a cell's centre lies. The outermost are on the frame, so boundaries reach it. */
static double grid_share(size_t cell, size_t count)
{
    if (cell == 0)
        return 0;
    return cell + 1 == count ? 1 : ((double)cell + 0.5) / (double)count;
}

static Place grid_place(const Panel *panel, size_t column, size_t row)
{
    return (Place){extent_at(panel->x.range, grid_share(column, REGION_COLUMNS)),
                   extent_at(panel->y.range, grid_share(row, REGION_ROWS))};
}

/* Finds by bisection where a class ends, between a place inside it and one outside. */
static Place crossing(const View *view, Place inside, Place outside, double class)
{
    Place middle = inside;
    for (size_t i = 0; i < BISECTIONS; i++) {
        middle = (Place){(inside.u + outside.u) / 2, (inside.v + outside.v) / 2};
        if (class_at(view, middle) == class)
            inside = middle;
        else
            outside = middle;
    }
    return middle;
}

/*
 * Traces the boundaries through one square of the grid, by marching squares. A boundary crosses each side
 * whose ends have different classes. Two crossings are joined to each other. Where there are more, several
 * classes meet in the square, and each crossing is joined to the mean of them all. Where the model's
 * answers end there is no boundary.
 */
static void trace_square(const View *view, const double *grid, size_t column, size_t row, Layer *layer)
{
    static const size_t right[] = {0, 1, 1, 0, 0}, up[] = {0, 0, 1, 1, 0};
    Place found[4], sum = {0, 0};
    size_t count = 0;
    for (size_t i = 0; i < 4; i++) {
        const double class = grid[(row + up[i]) * REGION_COLUMNS + column + right[i]];
        const double next = grid[(row + up[i + 1]) * REGION_COLUMNS + column + right[i + 1]];
        if (class == next || class < 0 || next < 0)
            continue;
        found[count] = crossing(view, grid_place(view->panel, column + right[i], row + up[i]),
                                grid_place(view->panel, column + right[i + 1], row + up[i + 1]), class);
        sum = (Place){sum.u + found[count].u, sum.v + found[count].v};
        count++;
    }
    for (size_t i = count <= 2; i < count; i++) {
        const Place end = count == 2 ? found[0] : (Place){sum.u / (double)count, sum.v / (double)count};
        layer_add_point(layer, found[i].u, found[i].v);
        layer_add_point(layer, end.u, end.v);
        layer_add_point(layer, NAN, NAN);
    }
}

/* False if the model has no answer anywhere in the panel. */
static bool draw_decision(const View *view)
{
    Scene *scene = view->scene;
    const Subject *subject = view->subject;
    OWNED double *grid = NEW(double, REGION_COLUMNS *REGION_ROWS);
    bool answered = false;
    for (size_t at = 0; at < REGION_COLUMNS * REGION_ROWS; at++) {
        grid[at] = class_at(view, grid_place(view->panel, at % REGION_COLUMNS, at / REGION_COLUMNS));
        answered |= grid[at] >= 0;
    }
    const bool latest = scene_is_latest(scene, subject);
    Layer *boundary =
        figure_layer(&scene->figure, view->panel, LAYER_LINE,
                     latest ? NEUTRAL : (Ink){view->classes->count + subject->file, scene->count},
                     scene->file_count > 1 ? subject->title : "boundary");
    for (size_t row = 0; row + 1 < REGION_ROWS; row++)
        for (size_t column = 0; column + 1 < REGION_COLUMNS; column++)
            trace_square(view, grid, column, row, boundary);
    if (!latest)
        return answered;
    Layer *regions = figure_layer(&scene->figure, view->panel, LAYER_REGIONS, NEUTRAL, "");
    for (size_t at = 0; at < REGION_COLUMNS * REGION_ROWS; at++) {
        double colour = NAN;
        if (grid[at] >= 0)
            colour = (double)class_ink(view, names_at(own_classes(view), (size_t)grid[at])).index;
        layer_add(regions, &colour);
    }
    return answered;
}

/*
 * Colours the points by their labels or, if the data has none, by their predicted classes. With one variable,
 * each class has a row of its own below the axis.
 */
static void draw_points(const View *view)
{
    Scene *scene = view->scene;
    const size_t count = view->classes->count, last = scene->data.label_columns - 1;
    OWNED Layer **layers = NEW(Layer *, count);
    for (size_t k = 0; k < count; k++) {
        layers[k] = figure_layer(&scene->figure, view->panel, LAYER_POINTS, (Ink){k, count},
                                 names_at(view->classes, k));
        layers[k]->always_listed = true;
    }
    FOR_ROWS (row, scene, view->subject) {
        const double *x = scene_row(scene, row);
        const double predicted =
            scene->data.has_targets ? 0 : scene_predict(scene, view->subject, x, scene_labels(scene, row))[0];
        if (isnan(predicted))
            continue;
        const char *class = scene->data.has_targets
                                ? names_at(&scene->data.levels[last], scene_labels(scene, row)[last])
                                : names_at(own_classes(view), (size_t)predicted);
        const size_t k = class_ink(view, class).index;
        plane_add_point(view->plane, x, layers[k], view->panel);
        if (view->plane->width == 1)
            layers[k]->values[layers[k]->count - 1] = -0.04 - 0.12 * (double)k / (double)count;
    }
}

/* Over one variable: the probabilities of the classes, or else their scores. */
static void draw_curves(const View *view)
{
    const Names *classes = own_classes(view);
    const Outputs *outputs = &scene_model(view->scene, view->subject)->outputs;
    const OutputKind kind = outputs->series[OUTPUT_PROBABILITY].count ? OUTPUT_PROBABILITY : OUTPUT_SCORE;
    const Extent range = view->panel->x.range;
    view->panel->y.label = kind == OUTPUT_PROBABILITY ? "probability of the class" : "score";
    view->panel->y.range = NO_EXTENT;
    for (size_t k = 0; k < smaller(outputs->series[kind].count, MOST_OUTLINED_CLASSES); k++) {
        const Curve curve = {view->scene, view->subject, view->held, outputs_find(outputs, kind, k)};
        Layer *line = figure_layer(&view->scene->figure, view->panel, LAYER_LINE,
                                   class_ink(view, names_at(classes, k)), "");
        for (size_t i = 0; i < CURVE_POINTS; i++) {
            const double u = curve_place(range, i);
            if (i && curve_breaks(&curve, curve_place(range, i - 1), u))
                layer_add_point(line, NAN, NAN);
            layer_add_point(line, u, curve_at(&curve, u)[curve.output]);
        }
    }
    panel_fit_height(view->panel, false);
}

static void widen_by_guess(const View *view)
{
    const size_t d = view->plane->width;
    OWNED double *reach = NEW(double, d);
    fisher_centre(view->scene, view->subject, view->x, reach);
    for (size_t axis = 0; axis < 2; axis++) {
        double half = 0;
        for (size_t j = 0; j < d; j++)
            half = hypot(half, view->plane->across[axis][j] * reach[j]);
        for (int side = -1; side <= 1; side += 2)
            extent_take(axis ? &view->panel->y.range : &view->panel->x.range,
                        plane_coordinate(view->plane, axis, view->x) + side * half);
    }
}

static const char *panel_title(const View *view, const Ellipsoids *ellipsoids)
{
    Scene *scene = view->scene;
    const Names *factors = schema_factors(&scene->ensemble.inputs);
    SCOPED(buffer_free) Buffer title = {0};
    buffer_printf(&title, "%s", view->panel->title);
    if (view->plane->width > 2)
        buffer_printf(&title, "%s%s through %zu variables", title.length ? ": " : "",
                      ellipsoids->count ? "Fisher's plane" : "a plane", view->plane->width);
    for (size_t j = 0; j < factors->count; j++)
        buffer_printf(&title, "%sat %s = %s", title.length ? ", " : "", names_at(factors, j),
                      view->held[j].bytes);
    return figure_text(&scene->figure, "%s", buffer_string(&title));
}

/* The latest model of a key chooses the plane and the frame; earlier ones add their boundaries. */
static bool draw_panel(Scene *scene, const Subject *latest, const Names *classes, Panel *panel, Error *error)
{
    Plane plane = plane_of_variables(scene);
    OWNED double *x = NEW(double, plane.width);
    View view = {scene, latest, &plane, panel, classes, x, scene_held_labels(scene, latest)};
    const Ellipsoids ellipsoids = ellipsoids_of_classes(scene, latest);
    if (plane.width > 2 && !fisher_plane(scene, latest, &ellipsoids, &plane, error))
        return false;
    draw_points(&view);
    for (size_t k = 0; k < ellipsoids.count; k++) {
        const bool outlined = plane.width > 1 && k < MOST_OUTLINED_CLASSES;
        const Ink ink = class_ink(&view, names_at(ellipsoids.components, k));
        plane_ellipses(&plane, &ellipsoids, k,
                       outlined ? figure_layer(&scene->figure, panel, LAYER_LINE, ink, "") : NULL, panel);
    }
    if (panel->x.range.low > panel->x.range.high)
        widen_by_guess(&view);
    plane_frame(&plane, panel);
    panel->title = panel_title(&view, &ellipsoids);
    if (plane.width == 1)
        draw_curves(&view);
    for (view.subject = scene->subjects; view.subject < latest; view.subject++)
        if (view.subject->key == latest->key || !*names_at(&scene->keys, view.subject->key))
            draw_decision(&view);
    if (!draw_decision(&view) && model_has_formula(scene_model(scene, latest)))
        report_warning(
            &scene->task->reporter,
            "no regions are drawn%s%s: the formula has no value, or no known level, in the picture",
            *latest->title ? " for " : "", latest->title);
    return true;
}

/* Why the models have no regions to draw, or NULL. */
static const char *obstacle(Scene *scene)
{
    if (!schema_variables(&scene->ensemble.inputs)->count || !scene_can_sweep(scene))
        return "regions need a numeric input";
    if (scene_reads_twice(scene))
        return "a numeric input is a factor too, and has no class between its levels";
    if (!scene_held_labels(scene, scene->subjects))
        return "regions need a row of data, to hold the text inputs at";
    return NULL;
}

/* A formula's regions may curve away from a plane, which a reader cannot see. */
static void note_slice(Scene *scene)
{
    Figure *figure = &scene->figure;
    const char *before = figure->note ? figure->note : "";
    if (scene_has_formula(scene) && scene->data.rows.count &&
        schema_variables(&scene->ensemble.inputs)->count > 2)
        figure->note =
            figure_text(figure, "%s%sregions are a slice, points a projection", before, *before ? "; " : "");
}

static bool draw_classes(Scene *scene, Error *error)
{
    const char *reason = obstacle(scene);
    if (reason && scene_has_formula(scene))
        report_warning(&scene->task->reporter, "%s; the terms are drawn instead", reason);
    if (reason)
        return charts_draw_coefficients(scene, error);
    note_slice(scene);
    SCOPED(names_free) Names classes = {0};
    FOR_SUBJECTS (subject, scene)
        names_add_all(&classes, scene_member(scene, subject)->model.outputs.labels[0]);
    if (scene->data.has_targets)
        names_add_all(&classes, &scene->data.levels[scene->data.label_columns - 1]);
    FOR_SUBJECTS (subject, scene) {
        Panel *panel = scene_is_latest(scene, subject) ? scene_key_panel(scene, subject) : NULL;
        if (panel && !draw_panel(scene, subject, &classes, panel, error))
            return false;
    }
    return true;
}

const Picture classes_picture = {"the picture of a classifier", draw_classes, MOST_POINTS, TARGET_LABEL};
