/* A classifier: its regions and boundaries, found by asking it, with its Gaussians and the data. */
#include "report/plot/fisher.h"

enum { BISECTIONS = 10, MOST_OUTLINED_CLASSES = 100 };

typedef struct {
    Scene *scene;
    const Subject *subject;
    const Plane *plane;
    Panel *panel;
    const Names *classes; /* of all subjects and the data, so that a class has one colour */
    double *x;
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

/* Factors keep the levels of the first row. */
static const double *predict_at(const View *view, Place place)
{
    Scene *scene = view->scene;
    plane_point(view->plane, place.u, place.v, view->x);
    return scene_predict(scene, view->subject, view->x,
                         scene->data.rows.count ? scene_labels(scene, 0) : NULL);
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
 * classes meet in the square, and each crossing is joined to the mean of them all.
 */
static void trace_square(const View *view, const double *grid, size_t column, size_t row, Layer *layer)
{
    static const size_t right[] = {0, 1, 1, 0, 0}, up[] = {0, 0, 1, 1, 0};
    Place found[4], sum = {0, 0};
    size_t count = 0;
    for (size_t i = 0; i < 4; i++) {
        const double class = grid[(row + up[i]) * REGION_COLUMNS + column + right[i]];
        if (class == grid[(row + up[i + 1]) * REGION_COLUMNS + column + right[i + 1]])
            continue;
        found[count] = crossing(view, grid_place(view->panel, column + right[i], row + up[i]),
                                grid_place(view->panel, column + right[i + 1], row + up[i + 1]), class);
        sum = (Place){sum.u + found[count].u, sum.v + found[count].v};
        count++;
    }
    for (size_t i = count == 2; i < count; i++) {
        const Place end = count == 2 ? found[0] : (Place){sum.u / (double)count, sum.v / (double)count};
        layer_add_point(layer, found[i].u, found[i].v);
        layer_add_point(layer, end.u, end.v);
        layer_add_point(layer, NAN, NAN);
    }
}

static void draw_decision(const View *view)
{
    Scene *scene = view->scene;
    const Subject *subject = view->subject;
    OWNED double *grid = NEW(double, REGION_COLUMNS *REGION_ROWS);
    for (size_t at = 0; at < REGION_COLUMNS * REGION_ROWS; at++)
        grid[at] = class_at(view, grid_place(view->panel, at % REGION_COLUMNS, at / REGION_COLUMNS));
    const bool latest = scene_is_latest(scene, subject);
    Layer *boundary =
        figure_layer(&scene->figure, view->panel, LAYER_LINE,
                     latest ? NEUTRAL : (Ink){view->classes->count + subject->file, scene->count},
                     scene->file_count > 1 ? subject->title : "boundary");
    for (size_t row = 0; row + 1 < REGION_ROWS; row++)
        for (size_t column = 0; column + 1 < REGION_COLUMNS; column++)
            trace_square(view, grid, column, row, boundary);
    if (!latest)
        return;
    Layer *regions = figure_layer(&scene->figure, view->panel, LAYER_REGIONS, NEUTRAL, "");
    for (size_t at = 0; at < REGION_COLUMNS * REGION_ROWS; at++) {
        double colour = NAN;
        if (grid[at] >= 0)
            colour = (double)class_ink(view, names_at(own_classes(view), (size_t)grid[at])).index;
        layer_add(regions, &colour);
    }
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

/* Over one variable: the columns that follow `predicted`, which are probabilities or else scores. */
static void draw_curves(const View *view)
{
    const Names *classes = own_classes(view),
                *outputs = &scene_member(view->scene, view->subject)->model.outputs.names;
    view->panel->y.label =
        text_starts_with(names_text(outputs, 1), "p_") ? "probability of the class" : "score";
    view->panel->y.range = NO_EXTENT;
    for (size_t k = 0; k < smaller(classes->count, MOST_OUTLINED_CLASSES); k++) {
        Layer *curve = figure_layer(&view->scene->figure, view->panel, LAYER_LINE,
                                    class_ink(view, names_at(classes, k)), "");
        for (size_t i = 0; i < CURVE_POINTS; i++) {
            const double u = extent_at(view->panel->x.range, (double)i / (CURVE_POINTS - 1));
            layer_add_point(curve, u, predict_at(view, (Place){u, 0})[1 + k]);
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
                      names_at(&scene->data.levels[j], scene_labels(scene, 0)[j]));
    return figure_text(&scene->figure, "%s", buffer_string(&title));
}

/* The latest model of a key chooses the plane and the frame; earlier ones add their boundaries. */
static bool draw_panel(Scene *scene, const Subject *latest, const Names *classes, Panel *panel, Error *error)
{
    Plane plane = plane_of_variables(scene);
    OWNED double *x = NEW(double, plane.width);
    View view = {scene, latest, &plane, panel, classes, x};
    Ellipsoids ellipsoids;
    if (!ellipsoids_load(scene, latest, "prior", &ellipsoids, error) ||
        (plane.width > 2 && !fisher_plane(scene, latest, &ellipsoids, &plane, error)))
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
    for (view.subject = scene->subjects; view.subject <= latest; view.subject++)
        if (view.subject->key == latest->key || !*names_at(&scene->keys, view.subject->key))
            draw_decision(&view);
    return true;
}

static bool draw_classes(Scene *scene, Error *error)
{
    const Schema *inputs = &scene->ensemble.inputs;
    if (!schema_variables(inputs)->count || !scene_can_sweep(scene) ||
        (schema_factors(inputs)->count && !scene->data.rows.count))
        return charts_draw_coefficients(scene, error);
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
