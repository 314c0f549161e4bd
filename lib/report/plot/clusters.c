/* Gaussians and mixtures of several variables, as ellipses in the plane of the first two. */
#include "family/covariance.h"
#include "report/plot/picture.h"
#include "report/plot/plane.h"

/* From the rows that VIEW_ELLIPSES promises. */
static bool ellipsoids_load(Scene *scene, const Subject *subject, Ellipsoids *out, Error *error)
{
    Arena *arena = &scene->figure.arena;
    const Member *member = scene_member(scene, subject);
    Names *components = arena_names(arena);
    table_names(subject->table, "proportion", FIELD_COMPONENT, components);
    const Normal *normals = normals_load(arena, subject->table, components->count ? components : NULL,
                                         schema_variables(&member->model.inputs), USE_PREDICT, error);
    *out = (Ellipsoids){components, normals, larger(components->count, 1), member->numbers};
    if (!normals)
        return scene_blame(scene, subject, error);
    return true;
}

/* A lone mixture's colours are its components, and each point has that of the most responsible one. */
static void draw_components(Scene *scene, const Subject *subject, const Plane *plane,
                            const Ellipsoids *ellipsoids, Panel *panel)
{
    Figure *figure = &scene->figure;
    OWNED Layer **points = NEW(Layer *, ellipsoids->count);
    for (size_t k = 0; k < ellipsoids->count; k++) {
        const Ink ink = {k, ellipsoids->count};
        const char *title = figure_text(figure, "component %s", names_at(ellipsoids->components, k));
        plane_ellipses(plane, ellipsoids, k, figure_layer(figure, panel, LAYER_LINE, ink, title), panel);
        points[k] = figure_layer(figure, panel, LAYER_POINTS, ink, "");
    }
    const Names *labels = scene_member(scene, subject)->model.outputs.labels[0];
    FOR_ROWS (row, scene, subject) {
        const double best = scene_predict(scene, subject, scene_row(scene, row), NULL)[0];
        const size_t k = labels && !isnan(best)
                             ? names_find(ellipsoids->components, names_at(labels, (size_t)best))
                             : NOT_FOUND;
        plane_add_point(plane, scene_row(scene, row), points[k == NOT_FOUND ? 0 : k], panel);
    }
}

static void draw_whole(Scene *scene, const Subject *subject, const Plane *plane, const Ellipsoids *ellipsoids,
                       Panel *panel)
{
    Figure *figure = &scene->figure;
    const bool grouped = scene->keys.count > 1;
    Layer *ellipses = figure_layer(figure, panel, LAYER_LINE, subject->ink,
                                   *subject->title ? subject->title : "1 and 2 standard deviations");
    for (size_t k = 0; k < ellipsoids->count; k++)
        plane_ellipses(plane, ellipsoids, k, ellipses, panel);
    if (!scene_is_latest(scene, subject))
        return;
    Layer *points =
        figure_layer(figure, panel, LAYER_POINTS, grouped ? subject->ink : NEUTRAL, grouped ? "" : "data");
    FOR_ROWS (row, scene, subject)
        plane_add_point(plane, scene_row(scene, row), points, panel);
}

static bool draw_clusters(Scene *scene, Error *error)
{
    const Plane plane = plane_of_variables(scene);
    Panel *panel = figure_panel(&scene->figure, "");
    FOR_SUBJECTS (subject, scene) {
        Ellipsoids ellipsoids;
        if (schema_variables(&scene_member(scene, subject)->model.inputs)->count != plane.width) {
            error_set(error, STATUS_FAILED, "the models have different variables; draw them one at a time");
            return scene_blame(scene, subject, error);
        }
        if (!ellipsoids_load(scene, subject, &ellipsoids, error))
            return false;
        if (scene->count == 1 && ellipsoids.components->count)
            draw_components(scene, subject, &plane, &ellipsoids, panel);
        else
            draw_whole(scene, subject, &plane, &ellipsoids, panel);
    }
    if (plane.width > 2)
        panel->title = figure_text(&scene->figure, "the first 2 of %zu variables", plane.width);
    plane_frame(&plane, panel);
    return true;
}

const Picture clusters_picture = {"the picture of a Gaussian or mixture", draw_clusters, MOST_POINTS};
