/* A classifier: its regions and boundaries, found by asking it, with its Gaussians and the data. */
#include "family/discriminant/classifier_options.h"
#include "report/plot/curve.h"
#include "report/plot/fisher.h"
#include "report/plot/picture.h"
#include "report/plot/plane_rule.h"

enum { MOST_OUTLINED_CLASSES = 100 };

/* One panel, and the latest model of its key, which chooses the plane and the frame. */
typedef struct {
    Scene *scene;
    const Subject *subject;
    const Plane *plane;
    Panel *panel;
    const Names *classes; /* of all subjects and the data, so that a class has one colour */
    const Text *held;     /* the levels of the factors */
    size_t draws;         /* of functions from each posterior */
} View;

static Ink class_ink(const View *view, const char *class)
{
    return (Ink){names_find(view->classes, class), view->classes->count};
}

/* Adds the rule's boundaries to a line. Returns its grid, which the caller frees. */
static double *trace(const View *view, const PlaneRule *rule, Layer *line)
{
    const Partition partition = {plane_rule_class, rule, &view->panel->x, &view->panel->y};
    double *grid = partition_survey(&partition);
    partition_trace(&partition, grid, line);
    return grid;
}

static void draw_drawn_boundaries(const View *view, const PlaneRule *rule, Ink ink)
{
    Scene *scene = view->scene;
    Layer *line = figure_layer(&scene->figure, view->panel, LAYER_LINE, ink,
                               ink.count ? "" : "drawn from the posterior");
    line->stroke = STROKE_FAINT;
    for (size_t i = 0; i < view->draws && view->plane->width > 1; i++) {
        const Random random = scene_random(scene, rule->subject, i);
        scene->drawn = &random;
        free(trace(view, rule, line));
        scene->drawn = NULL;
    }
}

static void draw_regions(const View *view, const double *grid)
{
    Scene *scene = view->scene;
    const Names *own = scene_classes(scene, view->subject);
    Layer *regions =
        figure_layer(&scene->figure, view->panel, LAYER_REGIONS, (Ink){0, view->classes->count}, "");
    bool answered = false;
    for (size_t at = 0; at < REGION_CELLS; at++) {
        const double colour =
            grid[at] < 0 ? NAN : (double)class_ink(view, names_at(own, (size_t)grid[at])).index;
        layer_add(regions, &colour);
        answered |= grid[at] >= 0;
    }
    if (!answered)
        report_warning(&scene->task->reporter,
                       "no regions are drawn%s%s: the model has no value, or no known level, in the picture",
                       *view->subject->title ? " for " : "", view->subject->title);
}

/* Only the latest model has regions; earlier ones add their boundaries. */
static void draw_decision(const View *view, const Subject *subject)
{
    Scene *scene = view->scene;
    const PlaneRule rule = plane_rule_new(scene, subject, view->plane, view->held);
    const bool latest = subject == view->subject;
    const Ink ink = latest ? NEUTRAL : (Ink){view->classes->count + subject->file, scene->count};
    const char *title = scene->file_count > 1 ? subject->title : "boundary";
    const char *priors = options_argument(&scene->task->options, option_row(OPTION(classifier, priors)));
    if (priors)
        title = figure_text(&scene->figure, "%s, at --priors %s", title, priors);
    const double matched = latest ? 100 : plane_rule_percentage(&rule);
    const bool voted = !latest && rule.kind == RULE_VOTE;
    if (matched < 100 || voted)
        title = figure_text(&scene->figure, "%s (%s%g%% match)", title, voted ? "by a vote, " : "", matched);
    if (view->draws)
        draw_drawn_boundaries(view, &rule, ink);
    OWNED double *grid =
        trace(view, &rule, figure_layer(&scene->figure, view->panel, LAYER_LINE, ink, title));
    if (!latest)
        return;
    draw_regions(view, grid);
    plane_rule_explain(&rule, view->panel);
}

/* Colours the points by their labels or, if the data has none, by their predicted classes. */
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
                                : names_at(scene_classes(scene, view->subject), (size_t)predicted);
        plane_add_point(view->plane, x, layers[class_ink(view, class).index], view->panel);
    }
    for (size_t k = 0; scene->data.stand_in && k < count; k++)
        layers[k]->count = 0;
}

/* With one variable, each class has a row of its own: below the probabilities, or at the foot of the panel.
 */
static void lay_rugs(Panel *panel, bool below_zero)
{
    for (size_t i = 0; i < panel->count; i++) {
        Layer *layer = panel->layers[i];
        for (size_t at = 1; layer->kind == LAYER_POINTS && at < layer->count; at += 2) {
            const double share = (double)layer->ink.index / (double)layer->ink.count;
            layer->values[at] = below_zero ? -0.04 - 0.12 * share : axis_at(&panel->y, 0.02 + 0.06 * share);
        }
    }
}

static void draw_outputs(const View *view, OutputKind kind)
{
    Scene *scene = view->scene;
    const Outputs *outputs = &scene_model(scene, view->subject)->outputs;
    const Axis *x = &view->panel->x;
    for (size_t k = 0; k < smaller(outputs->series[kind].count, MOST_OUTLINED_CLASSES); k++) {
        const Curve curve = {scene, view->subject, view->held, outputs_find(outputs, kind, k)};
        Layer *line = figure_layer(&scene->figure, view->panel, LAYER_LINE,
                                   class_ink(view, names_at(scene_classes(scene, view->subject), k)), "");
        line->stroke = scene->drawn ? STROKE_FAINT : STROKE_PLAIN;
        for (size_t i = 0; i < CURVE_POINTS; i++) {
            const double u = curve_place(x, i);
            if (i && curve_breaks(&curve, curve_place(x, i - 1), u))
                layer_add_point(line, NAN, NAN);
            layer_add_point(line, u, curve_at(&curve, u)[curve.output]);
        }
    }
}

/* Over one variable: the probabilities of the classes, or else their scores. */
static void draw_curves(const View *view)
{
    Scene *scene = view->scene;
    Panel *panel = view->panel;
    const bool probable = scene_model(scene, view->subject)->outputs.series[OUTPUT_PROBABILITY].count;
    const OutputKind kind = probable ? OUTPUT_PROBABILITY : OUTPUT_SCORE;
    panel->y = scene->figure.y;
    panel->y.label = probable ? "probability of the class" : "score";
    for (size_t i = 0; i < view->draws; i++) {
        const Random random = scene_random(scene, view->subject, i);
        scene->drawn = &random;
        draw_outputs(view, kind);
        scene->drawn = NULL;
    }
    draw_outputs(view, kind);
    const bool below_zero = probable && !panel->y.log && !panel->y.fixed;
    if (below_zero)
        lay_rugs(panel, true);
    panel_fit_height(panel, panel->y.log);
    lay_rugs(panel, below_zero);
}

static void widen_by_guess(const View *view)
{
    const size_t d = view->plane->width;
    OWNED double *centre = NEW(double, d), *reach = NEW(double, d);
    const Model *model = scene_model(view->scene, view->subject);
    if (!model->planes && !model->gaussians && !view->scene->data.rows.count)
        report_warning(&view->scene->task->reporter,
                       "the model does not record where its inputs lay, so their ranges are a guess; give "
                       "data, or --xrange and --yrange");
    fisher_centre(view->scene, view->subject, centre, reach);
    for (size_t axis = 0; axis < 2; axis++) {
        const double middle = plane_coordinate(view->plane, axis, centre);
        double half = 0;
        for (size_t j = 0; j < d; j++)
            half = hypot(half, view->plane->across[axis][j] * reach[j]);
        axis_take_extent(axis ? &view->panel->y : &view->panel->x, (Extent){middle - half, middle + half});
    }
}

static const char *panel_title(const View *view)
{
    Scene *scene = view->scene;
    const Names *factors = schema_factors(&scene->ensemble.inputs);
    SCOPED(buffer_free) Buffer title = {0};
    buffer_printf(&title, "%s", view->panel->title);
    if (view->plane->name)
        buffer_printf(&title, "%s%s through %zu variables", title.length ? ": " : "", view->plane->name,
                      view->plane->width);
    for (size_t j = 0; j < factors->count; j++)
        buffer_printf(&title, "%sat %s = %s", title.length ? ", " : "", names_at(factors, j),
                      view->held[j].bytes);
    return figure_text(&scene->figure, "%s", buffer_string(&title));
}

static bool draw_panel(View view, Error *error)
{
    Scene *scene = view.scene;
    Panel *panel = view.panel;
    Plane plane = plane_of_variables(scene);
    view.plane = &plane;
    view.held = scene_held_labels(scene, view.subject);
    const Ellipsoids ellipsoids = ellipsoids_of_classes(scene, view.subject);
    if (plane.width > 2 && !fisher_plane(scene, view.subject, &ellipsoids, &plane, error))
        return false;
    draw_points(&view);
    for (size_t k = 0; k < ellipsoids.count; k++) {
        const bool outlined = plane.width > 1 && k < MOST_OUTLINED_CLASSES;
        const Ink ink = class_ink(&view, names_at(ellipsoids.components, k));
        plane_ellipses(&plane, &ellipsoids, k,
                       outlined ? figure_layer(&scene->figure, panel, LAYER_LINE, ink, "") : NULL, panel);
    }
    if (extent_is_empty(panel->x.range) || (plane.width > 1 && extent_is_empty(panel->y.range)))
        widen_by_guess(&view);
    plane_frame(&plane, panel);
    panel->title = panel_title(&view);
    if (plane.width == 1)
        draw_curves(&view);
    for (const Subject *subject = scene->subjects; subject <= view.subject; subject++)
        if (subject->key == view.subject->key || !*names_at(&scene->keys, subject->key))
            draw_decision(&view, subject);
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

static bool draw_terms_instead(Scene *scene, const char *reason, Error *error)
{
    if (options_given(&scene->task->options, OPTION(classifier, priors)))
        return fail_usage(error, "--priors has no boundary to move, since %s", reason);
    FOR_SUBJECTS (subject, scene)
        if (!table_has(subject->table, "coefficient") && !scene_model(scene, subject)->gaussians)
            return fail(error, "%s; draw the model's confusion matrix instead, from prml-score", reason);
    if (scene_has_formula(scene))
        report_warning(&scene->task->reporter, "%s; the terms are drawn instead", reason);
    return coefficients_draw(scene, error);
}

static bool draw_panels(Scene *scene, size_t draws, Error *error)
{
    if (schema_variables(&scene->ensemble.inputs)->count > 2 && (scene->figure.x.log || scene->figure.y.log))
        return fail_usage(error, "--log does not apply to a plane through more than two variables, whose "
                                 "coordinates lie around 0");
    SCOPED(names_free) Names classes = {0};
    FOR_SUBJECTS (subject, scene)
        names_add_all(&classes, scene_classes(scene, subject));
    if (scene->data.has_targets)
        names_add_all(&classes, &scene->data.levels[scene->data.label_columns - 1]);
    FOR_SUBJECTS (subject, scene) {
        Panel *panel = scene_is_latest(scene, subject) ? scene_key_panel(scene, subject) : NULL;
        if (panel && !draw_panel((View){scene, subject, .panel = panel, &classes, .draws = draws}, error))
            return false;
    }
    return true;
}

static bool draw_classes(Scene *scene, Error *error)
{
    scene_add_stand_ins(scene);
    const char *reason = obstacle(scene);
    return reason ? draw_terms_instead(scene, reason, error) : draw_panels(scene, 0, error);
}

static bool draw_drawn_classes(Scene *scene, Error *error)
{
    if (obstacle(scene) || schema_variables(&scene->ensemble.inputs)->count > 2)
        return fail_usage(error,
                          "--kind curves needs a classifier of one or two numeric inputs; --kind joint "
                          "draws the weights of any other");
    return draw_panels(scene, DRAWN_FUNCTIONS, error);
}

const Picture classes_picture = {"the picture of a classifier", draw_classes, MOST_POINTS, TARGET_LABEL,
                                 OPTION(classifier, priors)};
const Picture drawn_classes_picture = {"--kind curves", draw_drawn_classes, MOST_POINTS, TARGET_LABEL};
