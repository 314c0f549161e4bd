/* Pictures with an axis of names: coefficients, and the confusion matrix. */
#include "family/distribution/standard.h"
#include "family/lookup.h"
#include "report/plot/scene.h"

/* A value within twice its spread, on the term's line. The subjects lie a little apart. */
static void add_interval(Layer *layer, Panel *panel, const char *term, double value, double spread)
{
    const double shift = 0.5 * (((double)layer->ink.index + 0.5) / (double)layer->ink.count - 0.5);
    layer_add(layer, (double[]){value, (double)names_add(&panel->y.ticks, term) + shift, value - 2 * spread,
                                value + 2 * spread});
    extent_take(&panel->x.range, value - 2 * spread);
    extent_take(&panel->x.range, value + 2 * spread);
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

bool charts_draw_coefficients(Scene *scene, Error *error)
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
    for (Panel *panel = figure->panels; panel < figure->panels + figure->keys.count; panel++) {
        axis_fit_names(&panel->y);
        panel->y.reversed = true;
        extent_take(&panel->x.range, 0);
        panel->x.range = extent_padded(panel->x.range, 0.06);
        Layer *zero = figure_layer(figure, panel, LAYER_LINE, NEUTRAL, "");
        layer_add_point(zero, 0, panel->y.range.low);
        layer_add_point(zero, 0, panel->y.range.high);
    }
    return true;
}

/* A cell's shade is its share of the true class. */
static void draw_matrix(Figure *figure, const Table *table, Panel *panel)
{
    Names *classes = &panel->y.ticks;
    FOR_ENTRIES (i, table, "confusion") {
        names_add(classes, table_field(table, i, FIELD_ROW));
        names_add(classes, table_field(table, i, FIELD_COLUMN));
    }
    names_add_all(&panel->x.ticks, classes);
    OWNED double *totals = NEW(double, classes->count);
    FOR_ENTRIES (i, table, "confusion")
        totals[names_find(classes, table_field(table, i, FIELD_ROW))] += table->entries[i].value;
    Layer *cells = figure_layer(figure, panel, LAYER_CELLS, NEUTRAL, "");
    FOR_ENTRIES (i, table, "confusion") {
        const size_t row = names_find(classes, table_field(table, i, FIELD_ROW));
        const double count = table->entries[i].value;
        if (count != 0 || classes->count <= MOST_NUMBERED_CLASSES)
            layer_add(cells, (double[]){(double)names_find(classes, table_field(table, i, FIELD_COLUMN)),
                                        (double)row, count, fmin(fmax(count / totals[row], 0), 1)});
    }
    axis_fit_names(&panel->x);
    axis_fit_names(&panel->y);
    panel->x.label = "predicted";
    panel->y.label = "true";
    panel->y.reversed = true;
}

static bool draw_confusion(Scene *scene, Error *error)
{
    FOR_SUBJECTS (subject, scene) {
        if (!table_has(subject->table, "confusion")) {
            error_set(error, STATUS_FAILED,
                      "there is no confusion matrix to draw; read the figures with prml-show");
            return scene_blame(scene, subject, error);
        }
        Panel *panel = figure_panel(&scene->figure, subject->title);
        if (!panel)
            break;
        panel->title = figure_text(&scene->figure, "%s%saccuracy %.4g", subject->title,
                                   *subject->title ? ": " : "", table_value(subject->table, "accuracy"));
        draw_matrix(&scene->figure, subject->table, panel);
    }
    return true;
}

const Picture confusion_picture = {"a confusion matrix", draw_confusion};
