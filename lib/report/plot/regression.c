/* A regression: its curve and band over one variable, or else predicted against observed. */
#include "report/plot/scene.h"

enum { MOST_BANDS = 7, MOST_LEVELS = 7 };

/* The output column for one of the scene's targets, or NOT_FOUND. */
static size_t output_of(const Scene *scene, const Subject *subject, const char *stem, size_t target)
{
    const Names *outputs = &scene_member(scene, subject)->model.outputs.names;
    SCOPED(buffer_free) Buffer name = {0};
    buffer_printf(&name, "%s_%s", stem, names_at(&scene->targets, target));
    const size_t own = names_find_text(outputs, buffer_text(&name));
    const char *only = table_text(subject->table, "coefficient");
    return own == NOT_FOUND && only && strcmp(only, names_at(&scene->targets, target)) == 0
               ? names_find(outputs, stem)
               : own;
}

static Ink data_ink(const Scene *scene, const Subject *subject)
{
    return scene->keys.count > 1 ? subject->ink : NEUTRAL;
}

static void draw_fit(Scene *scene, const Subject *subject, size_t target, const uint32_t *level, Panel *panel)
{
    Figure *figure = &scene->figure;
    const size_t mean = output_of(scene, subject, "predicted", target),
                 lower = output_of(scene, subject, "lower", target),
                 upper = output_of(scene, subject, "upper", target);
    const double interval = prediction_options(&scene->task->options)->interval.value;
    const Ink ink = level ? (Ink){*level, scene->data.levels->count} : subject->ink;
    const bool banded = lower != NOT_FOUND && upper != NOT_FOUND &&
                        (scene->count <= MOST_BANDS || subject->ink.index + 1 == scene->count);
    const char *title = *subject->title ? subject->title : "predicted";
    if (level)
        title = figure_text(figure, "%s = %s", names_at(schema_factors(&scene->ensemble.inputs), 0),
                            names_at(scene->data.levels, *level));
    Layer *line = figure_layer(figure, panel, LAYER_LINE, ink, title);
    Layer *band = figure_layer(
        figure, panel, LAYER_BAND, ink,
        ink.index + 1 < ink.count ? "" : figure_text(figure, "%g%% predictive interval", 100 * interval));
    for (size_t i = 0; mean != NOT_FOUND && i < CURVE_POINTS; i++) {
        const double x = extent_at(panel->x.range, (double)i / (CURVE_POINTS - 1));
        const double *out = scene_predict(scene, subject, &x, level);
        if (isnan(out[mean]))
            continue;
        layer_add_point(line, x, out[mean]);
        if (banded && isfinite(out[lower]) && isfinite(out[upper]))
            layer_add(band, (double[]){x, out[lower], out[upper]});
    }
}

static void draw_rows(Scene *scene, const Subject *subject, size_t target, const uint32_t *level,
                      Panel *panel)
{
    const Ink ink = level ? (Ink){*level, scene->data.levels->count} : data_ink(scene, subject);
    Layer *points = figure_layer(&scene->figure, panel, LAYER_POINTS, ink, ink.count ? "" : "data");
    FOR_ROWS (row, scene, subject) {
        const double *numbers = scene_row(scene, row);
        if (!level || *scene_labels(scene, row) == *level)
            layer_add_point(points, numbers[0], numbers[1 + target]);
    }
}

/* Without data: the range of the basis, or else the spread that the model recorded of its variable. */
static Extent curve_range(const Scene *scene)
{
    Extent range = NO_EXTENT;
    for (size_t row = 0; row < scene->data.rows.count; row++)
        extent_take(&range, scene_row(scene, row)[0]);
    const Extent of_data = range;
    FOR_SUBJECTS (subject, scene) {
        const Extent own =
            model_range(subject->table, names_at(schema_variables(&scene->ensemble.inputs), 0));
        if (of_data.low > of_data.high || table_option(subject->table, "range")) {
            extent_take(&range, own.low);
            extent_take(&range, own.high);
        }
    }
    if (range.low > range.high) {
        const double centre =
            model_centre(scene->subjects->table, names_at(schema_variables(&scene->ensemble.inputs), 0));
        extent_take(&range, centre - fmax(fabs(centre) / 2, 1));
        extent_take(&range, centre + fmax(fabs(centre) / 2, 1));
    }
    return extent_padded(range, 0.03);
}

/* With one factor besides the variable, each level has a curve. */
static void draw_curves(Scene *scene, size_t target, Panel *panel)
{
    const size_t levels = schema_factors(&scene->ensemble.inputs)->count ? scene->data.levels->count : 0;
    panel->x = (Axis){names_at(schema_variables(&scene->ensemble.inputs), 0), curve_range(scene)};
    panel->y.label = names_at(&scene->targets, target);
    FOR_SUBJECTS (subject, scene) {
        for (uint32_t level = 0; level < larger(levels, 1); level++) {
            draw_fit(scene, subject, target, levels ? &level : NULL, panel);
            if (scene_is_latest(scene, subject))
                draw_rows(scene, subject, target, levels ? &level : NULL, panel);
        }
    }
    panel_fit_height(panel, false);
}

static void draw_agreement(Scene *scene, size_t target, Panel *panel)
{
    Figure *figure = &scene->figure;
    const size_t column = schema_width(&scene->ensemble.inputs, COLUMN_NUMBER) + target;
    Extent range = NO_EXTENT;
    FOR_SUBJECTS (subject, scene) {
        const size_t mean = output_of(scene, subject, "predicted", target);
        if (mean == NOT_FOUND)
            continue;
        Layer *points = figure_layer(figure, panel, LAYER_POINTS, subject->ink,
                                     *subject->title ? subject->title : "data");
        FOR_ROWS (row, scene, subject) {
            const double *numbers = scene_row(scene, row);
            const double predicted = scene_predict(scene, subject, numbers, scene_labels(scene, row))[mean];
            if (isnan(predicted))
                continue;
            layer_add_point(points, numbers[column], predicted);
            extent_take(&range, numbers[column]);
            extent_take(&range, predicted);
        }
    }
    range = extent_padded(range, 0.05);
    panel->x = (Axis){figure_text(figure, "observed %s", names_at(&scene->targets, target)), range};
    panel->y = (Axis){figure_text(figure, "predicted %s", names_at(&scene->targets, target)), range};
    Layer *diagonal = figure_layer(figure, panel, LAYER_LINE, NEUTRAL, "exact prediction");
    layer_add_point(diagonal, range.low, range.low);
    layer_add_point(diagonal, range.high, range.high);
}

static bool draw_regression(Scene *scene, Error *error)
{
    const Schema *inputs = &scene->ensemble.inputs;
    const bool has_data = scene->data.rows.count;
    const bool few_levels = schema_factors(inputs)->count == 1 && has_data && scene->count == 1 &&
                            scene->data.levels->count <= MOST_LEVELS;
    const bool curves = scene_can_sweep(scene) && schema_variables(inputs)->count == 1 &&
                        (!schema_factors(inputs)->count || few_levels);
    if (!curves && !has_data)
        return charts_draw_coefficients(scene, error);
    for (size_t t = 0; t < scene->targets.count; t++) {
        Panel *panel = figure_panel(&scene->figure, names_at(&scene->targets, t));
        if (!panel)
            break;
        if (curves)
            draw_curves(scene, t, panel);
        else
            draw_agreement(scene, t, panel);
    }
    return true;
}

const Picture regression_picture = {"the picture of a regression", draw_regression, MOST_POINTS,
                                    TARGET_NUMBERS};
