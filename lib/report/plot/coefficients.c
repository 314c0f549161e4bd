/* A line for each term, with its coefficient or each class's mean of it. */
#include "family/distribution/standard.h"
#include "family/lookup.h"
#include "report/plot/picture.h"

/* A value within twice its spread, on the term's line. The subjects lie a little apart. */
static void add_interval(Layer *layer, Panel *panel, const char *term, double value, double spread)
{
    const double shift = 0.5 * (((double)layer->ink.index + 0.5) / (double)layer->ink.count - 0.5);
    layer_add(layer, (double[]){value, (double)names_add(&panel->y.ticks, term) + shift, value - 2 * spread,
                                value + 2 * spread});
    for (int side = -1; side <= 1; side++)
        axis_take(&panel->x, value + 2 * side * spread);
}

static void draw_means(Scene *scene, const Subject *subject, const ClassGaussians *gaussians)
{
    for (size_t k = 0; k < gaussians->classes->count; k++) {
        Panel *panel = figure_panel(&scene->figure, names_at(gaussians->classes, k));
        if (!panel)
            break;
        panel->title = names_at(gaussians->classes, k);
        panel->x.label = "mean, within two standard deviations";
        Layer *layer = figure_layer(&scene->figure, panel, LAYER_INTERVALS, subject->ink, subject->title);
        for (size_t j = 0; j < gaussians->variables->count; j++) {
            const Distribution marginal = gaussian_marginal(&gaussians->normals[k], j);
            add_interval(layer, panel, names_at(gaussians->variables, j), marginal.parameters[0],
                         marginal.parameters[1]);
        }
    }
}

static void draw_component(Scene *scene, const Subject *subject, const char *component, Panel *panel)
{
    const Table *table = subject->table;
    Layer *layer = figure_layer(&scene->figure, panel, LAYER_INTERVALS, subject->ink, subject->title);
    FOR_ENTRIES (i, table, "coefficient") {
        const char *term = table_field(table, i, FIELD_ROW);
        if (strcmp(table_field(table, i, FIELD_COMPONENT), component) != 0)
            continue;
        const double value = table->entries[i].value,
                     spread = fmax(fmax(table_lookup(table, "std_error", component, term, NULL),
                                        table_lookup(table, "sd", "coefficient", term, NULL)),
                                   0);
        add_interval(layer, panel, term, value, spread);
        if (spread > 0)
            panel->x.label = "coefficient, within two standard errors";
    }
}

bool coefficients_draw(Scene *scene, Error *error)
{
    Figure *figure = &scene->figure;
    bool means = false;
    FOR_SUBJECTS (subject, scene)
        means |= !table_has(subject->table, "coefficient") && scene_model(scene, subject)->gaussians;
    FOR_SUBJECTS (subject, scene) {
        const ClassGaussians *gaussians = scene_model(scene, subject)->gaussians;
        if (means && !gaussians)
            return fail(error,
                        "one model has only means to draw, and another only coefficients; draw them apart");
        if (means) {
            draw_means(scene, subject, gaussians);
            continue;
        }
        SCOPED(names_free) Names components = {0};
        table_names(subject->table, "coefficient", FIELD_COMPONENT, &components);
        for (size_t k = 0; k < components.count; k++) {
            Panel *panel = figure_panel(figure, names_at(&components, k));
            if (!panel)
                break;
            panel->title = figure_text(figure, "%s", names_at(&components, k));
            panel->x.label = *panel->x.label ? panel->x.label : "coefficient";
            draw_component(scene, subject, names_at(&components, k), panel);
        }
    }
    FOR_PANELS (panel, figure) {
        axis_fit_names(&panel->y);
        panel->y.reversed = true;
        axis_take(&panel->x, 0);
        axis_pad(&panel->x, 0.06);
        panel_add_upright(figure, panel, 0, "");
    }
    return true;
}
