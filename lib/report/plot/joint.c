/* Two unknowns together: a Dirichlet's simplex, a normal-gamma's contours, or draws from any other posterior.
 */
#include "family/registry.h"
#include "report/plot/contours.h"
#include "report/plot/picture.h"

enum { DRAWS = 500, CORNERS = 3 };

#define APEX 0.8660254037844386 /* √3 / 2 */

typedef bool JointDrawer(Scene *scene, const Subject *subject, const Model *model, Error *error);

static void draw_triangle(Figure *figure, Panel *panel, const char *const names[CORNERS])
{
    Caption *captions = ARENA_NEW(&figure->arena, Caption, CORNERS);
    captions[0] = (Caption){figure_text(figure, "%s", names[0]), 0, -0.06};
    captions[1] = (Caption){figure_text(figure, "%s", names[1]), 1, -0.06};
    captions[2] = (Caption){figure_text(figure, "%s", names[2]), 0.5, APEX + 0.06};
    panel->captions = captions;
    panel->caption_count = CORNERS;
    panel->bare = true;
    panel->x.range = (Extent){-0.15, 1.15};
    panel->y.range = (Extent){-0.1, APEX + 0.1};
    Layer *edge = figure_layer(figure, panel, LAYER_LINE, NEUTRAL, "");
    edge->stroke = STROKE_THIN;
    layer_add_point(edge, 0, 0);
    layer_add_point(edge, 1, 0);
    layer_add_point(edge, 0.5, APEX);
    layer_add_point(edge, 0, 0);
}

/* Past three categories the last corner has all the rest, since sums of a Dirichlet's shares are Dirichlet.
 */
static bool draw_simplex(Scene *scene, const Subject *subject, const Model *model, Error *error)
{
    Figure *figure = &scene->figure;
    const Names *categories = &model->outputs.names;
    if (categories->count < CORNERS)
        return fail(error, "a simplex needs three categories, and the model has %zu; leave out --kind",
                    categories->count);
    Panel *panel = figure_panel(figure, subject->title);
    if (!panel)
        return true;
    Joint joint = {&dirichlet_joint};
    size_t k = 0;
    FOR_ENTRIES (i, subject->table, "alpha")
        joint.parameters[smaller(k++, CORNERS - 1)] += subject->table->entries[i].value;
    const char *last = categories->count > CORNERS
                           ? figure_text(figure, "the other %zu", categories->count - 2)
                           : names_at(categories, 2);
    panel->title = subject->title;
    contours_draw(figure, panel, &joint, NEUTRAL, "");
    const double *alpha = joint.parameters, total = alpha[0] + alpha[1] + alpha[2];
    panel_remark(panel, figure_text(figure, "mean shares %.3g, %.3g and %.3g", alpha[0] / total,
                                    alpha[1] / total, alpha[2] / total));
    draw_triangle(figure, panel, (const char *[]){names_at(categories, 0), names_at(categories, 1), last});
    Layer *points = figure_layer(figure, panel, LAYER_POINTS, NEUTRAL, "draws");
    points->stroke = STROKE_FAINT;
    for (size_t i = 0; i < DRAWS; i++) {
        Random random = scene_random(scene, subject, i);
        const Place place =
            dirichlet_joint.shown(joint.parameters, dirichlet_joint.draw(joint.parameters, &random));
        layer_add_point(points, place.u, place.v);
    }
    return true;
}

static bool draw_normal_gamma(Scene *scene, const Subject *subject, const Model *model, Error *error)
{
    (void)error;
    Figure *figure = &scene->figure;
    const Table *table = subject->table;
    const char *variable = names_at(model->variables, 0);
    const Joint joint = {&normal_gamma_joint,
                         {table_value(table, "mean"), table_value(table, "strength"),
                          table_value(table, "shape"), table_value(table, "rate")}};
    Panel *panel = figure_panel(figure, "");
    panel->x.label = figure_text(figure, "mean of %s", variable);
    panel->y.label = figure_text(figure, "precision of %s", variable);
    contours_draw(figure, panel, &joint, subject->ink, subject->title);
    return true;
}

static bool draw_sample(Scene *scene, const Subject *subject, const Model *model, Error *error)
{
    Figure *figure = &scene->figure;
    const Names *unknowns = &model->outputs.names;
    if (unknowns->count < 2)
        return fail(error, "the model has one unknown, and --kind joint needs two; leave out --kind");
    const char *first = figure_text(figure, "%s", names_at(unknowns, 0));
    const char *second = figure_text(figure, "%s", names_at(unknowns, 1));
    Panel *panel = figure_panel(figure, figure_joined(figure, first, second));
    if (!panel)
        return true;
    panel->x.label = first;
    panel->y.label = second;
    if (unknowns->count > 2)
        panel->title = figure_text(figure, "the first 2 of %zu unknowns", unknowns->count);
    Layer *points =
        figure_layer(figure, panel, LAYER_POINTS, subject->ink, *subject->title ? subject->title : "draws");
    OWNED double *out = NEW(double, unknowns->count), *scratch = NEW(double, model->scratch);
    for (size_t i = 0; i < DRAWS; i++) {
        Random random = scene_random(scene, subject, i);
        const Query query = {.out = out, .scratch = scratch, .random = &random, .error = error};
        if (model_answer(model, USE_DRAW, &query) == QUERY_ANSWERED)
            panel_add_point(panel, points, out[0], out[1]);
    }
    return true;
}

/* NULL if the model is no distribution of unknowns. */
static JointDrawer *drawer_of(const Table *table)
{
    const Family *family = family_of(table);
    if (table_is(table, "dirichlet"))
        return draw_simplex;
    if (table_is(table, "normal-gamma"))
        return draw_normal_gamma;
    const bool of_unknowns =
        family && (family->kind == FAMILY_POSTERIOR || family->prior_only || family->predict_drawn);
    return of_unknowns ? draw_sample : NULL;
}

static bool draw_joint(Scene *scene, Error *error)
{
    FOR_SUBJECTS (subject, scene) {
        JointDrawer *draw = drawer_of(subject->table);
        if (!draw)
            return fail_usage(
                error, "--kind joint does not apply to a %s model; it needs a posterior or a Dirichlet",
                subject->table->family);
        if (draw != drawer_of(scene->subjects->table))
            return fail(error, "the %s model does not fit in one picture with the others; draw it apart",
                        subject->table->family);
        SCOPED(model_free) Model model = {0};
        if (!model_load(&model, subject->table, &(Options){0}, USE_DRAW, error) ||
            !draw(scene, subject, &model, error))
            return scene_blame(scene, subject, error);
    }
    FOR_PANELS (panel, &scene->figure) {
        axis_pad(&panel->x, panel->bare ? 0 : 0.05);
        axis_pad(&panel->y, panel->bare ? 0 : 0.05);
    }
    return true;
}

const Picture joint_picture = {"--kind joint", draw_joint};
