/* A regression: its curve and band over one input, or else predicted against observed. */
#include "report/plot/curve.h"
#include "report/plot/picture.h"
#include "report/plot/sweep.h"

enum { MOST_BANDS = 7 };

/* The output column for one of the scene's targets, or NOT_FOUND. */
static size_t output_of(const Scene *scene, const Subject *subject, OutputKind kind, size_t target)
{
    const Model *model = scene_model(scene, subject);
    return outputs_find(&model->outputs, kind,
                        names_find_text(model->targets, names_text(&scene->targets, target)));
}

/* Draws a line and its band, in as many pieces as they have. */
typedef struct {
    Figure *figure;
    Panel *panel;
    Layer *line, *band;
    size_t mean, lower, upper; /* among the outputs; without a band, `lower` is NOT_FOUND */
    bool lifted;
} Pen;

static void pen_draw(Pen *pen, double x, const double *out)
{
    if (isnan(out[pen->mean])) {
        pen->lifted = true;
        return;
    }
    if (pen->lifted && pen->line->count)
        layer_add_point(pen->line, NAN, NAN);
    if (pen->lifted && pen->band->count)
        pen->band = figure_layer(pen->figure, pen->panel, LAYER_BAND, pen->band->ink, "");
    pen->lifted = false;
    layer_add_point(pen->line, x, out[pen->mean]);
    if (pen->lower != NOT_FOUND && isfinite(out[pen->lower]) && isfinite(out[pen->upper]))
        layer_add(pen->band, (double[]){x, out[pen->lower], out[pen->upper]});
}

static void trace_curve(Pen *pen, const Curve *curve, const Axis *span)
{
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        const double x = curve_place(span, i);
        if (i && !pen->lifted)
            pen->lifted = curve_breaks(curve, curve_place(span, i - 1), x);
        pen_draw(pen, x, curve_at(curve, x));
    }
}

/* The stations are those of all groups, so one that this model does not know is no gap. */
static void join_stations(Pen *pen, Scene *scene, const Subject *subject, const Sweep *sweep)
{
    for (size_t i = 0; i < sweep->station_count; i++) {
        const Station *station = &sweep->stations[i];
        const double *out = scene_predict_at(scene, subject, &station->x, &station->label);
        if (!isnan(out[pen->mean]))
            pen_draw(pen, station->x, out);
    }
}

/* One subject's curve for one target, at one level if the sweep has levels. */
typedef struct {
    Scene *scene;
    const Subject *subject;
    const Sweep *sweep;
    size_t target, level;
    Panel *panel;
} Fit;

static Ink fit_ink(const Fit *fit)
{
    return fit->sweep->levels ? (Ink){fit->level, fit->sweep->levels->count} : fit->subject->ink;
}

static const char *fit_title(const Fit *fit, const char *if_alone)
{
    Scene *scene = fit->scene;
    if (fit->sweep->levels)
        return figure_text(&scene->figure, "%s = %s", names_at(schema_factors(&scene->ensemble.inputs), 0),
                           names_at(fit->sweep->levels, fit->level));
    return *fit->subject->title ? fit->subject->title : if_alone;
}

/* With `band_title` NULL it has no band. */
static Layer *draw_line(const Fit *fit, const char *title, const char *band_title)
{
    Scene *scene = fit->scene;
    const Sweep *sweep = fit->sweep;
    const Text label = sweep->levels ? names_text(sweep->levels, fit->level) : text_of("");
    Pen pen = {&scene->figure, fit->panel};
    pen.line = figure_layer(pen.figure, pen.panel, LAYER_LINE, fit_ink(fit), title);
    pen.band = figure_layer(pen.figure, pen.panel, LAYER_BAND, fit_ink(fit), band_title ? band_title : "");
    pen.mean = output_of(scene, fit->subject, OUTPUT_PREDICTION, fit->target);
    pen.lower = band_title ? output_of(scene, fit->subject, OUTPUT_LOWER, fit->target) : NOT_FOUND;
    pen.upper = output_of(scene, fit->subject, OUTPUT_UPPER, fit->target);
    if (pen.mean == NOT_FOUND)
        return pen.line;
    if (sweep->stations)
        join_stations(&pen, scene, fit->subject, sweep);
    else
        trace_curve(&pen, &(Curve){scene, fit->subject, &label, pen.mean}, &sweep->span);
    return pen.line;
}

/*
 * Bands would hide the curves that are being compared. So among rival models of the same rows only the last
 * has one, and among many groups none has, unless --interval asks.
 */
static bool has_band(const Fit *fit)
{
    const Scene *scene = fit->scene;
    const Subject *last = &scene->subjects[scene->count - 1];
    const bool asked = prediction_options(&scene->task->options)->interval.given;
    if (scene->count > MOST_BANDS)
        return fit->subject == last && (asked || scene->keys.count <= MOST_BANDS);
    return asked || scene_is_latest(scene, fit->subject) ||
           table_value(fit->subject->table, "n") != table_value(last->table, "n");
}

static void draw_prediction(const Fit *fit)
{
    Scene *scene = fit->scene;
    const double interval = prediction_options(&scene->task->options)->interval.value;
    const Ink ink = fit_ink(fit);
    const char *band_title = ink.index + 1 < ink.count
                                 ? ""
                                 : figure_text(&scene->figure, "%g%% predictive interval", 100 * interval);
    draw_line(fit, fit_title(fit, "predicted"), has_band(fit) ? band_title : NULL);
}

static void draw_functions(const Fit *fit)
{
    Scene *scene = fit->scene;
    for (size_t i = 0; i < DRAWN_FUNCTIONS; i++) {
        const Random random = scene_random(scene, fit->subject, i);
        scene->drawn = &random;
        draw_line(fit, i ? "" : fit_title(fit, "drawn from the posterior"), NULL)->stroke = STROKE_THIN;
        scene->drawn = NULL;
    }
}

static void draw_rows(const Fit *fit)
{
    Scene *scene = fit->scene;
    const Ink ink = fit->sweep->levels || scene->keys.count > 1 ? fit_ink(fit) : NEUTRAL;
    const size_t column = schema_width(&scene->ensemble.inputs, COLUMN_NUMBER) + fit->target;
    Layer *points = figure_layer(&scene->figure, fit->panel, LAYER_POINTS, ink, ink.count ? "" : "data");
    FOR_ROWS (row, scene, fit->subject)
        if (!fit->sweep->levels || *scene_labels(scene, row) == fit->level)
            layer_add_point(points, sweep_place(scene, fit->sweep, row), scene_row(scene, row)[column]);
}

/* Each target has a panel. The caller settles their heights. */
static void draw_curves(Scene *scene, const Sweep *sweep, void (*draw_fit)(const Fit *))
{
    for (size_t t = 0; t < scene->targets.count; t++) {
        Panel *panel = figure_panel(&scene->figure, names_at(&scene->targets, t));
        if (!panel)
            break;
        panel->title = sweep->title;
        panel->x = sweep->axis;
        panel->y.label = names_at(&scene->targets, t);
        FOR_SUBJECTS (subject, scene) {
            for (size_t level = 0; level < (sweep->levels ? sweep->levels->count : 1); level++) {
                const Fit fit = {scene, subject, sweep, t, level, panel};
                draw_fit(&fit);
                if (scene_is_latest(scene, subject))
                    draw_rows(&fit);
            }
        }
    }
}

static void draw_agreement(Scene *scene, size_t target, Panel *panel)
{
    Figure *figure = &scene->figure;
    const size_t column = schema_width(&scene->ensemble.inputs, COLUMN_NUMBER) + target;
    size_t unanswered = 0;
    FOR_SUBJECTS (subject, scene) {
        const size_t mean = output_of(scene, subject, OUTPUT_PREDICTION, target);
        if (mean == NOT_FOUND)
            continue;
        Layer *points = figure_layer(figure, panel, LAYER_POINTS, subject->ink,
                                     *subject->title ? subject->title : "data");
        FOR_ROWS (row, scene, subject) {
            const double *numbers = scene_row(scene, row);
            const double predicted = scene_predict(scene, subject, numbers, scene_labels(scene, row))[mean];
            unanswered += isnan(predicted) != 0;
            if (isnan(predicted))
                continue;
            panel_add_point(panel, points, numbers[column], predicted);
            axis_take(&panel->x, predicted); /* so that the axes match */
            axis_take(&panel->y, numbers[column]);
        }
    }
    if (unanswered && scene_has_formula(scene))
        report_warning(&scene->task->reporter,
                       "points of %.60s left out for a term that is not finite, or an unknown level: %zu",
                       names_at(&scene->targets, target), unanswered);
    panel->x.label = figure_text(figure, "observed %s", names_at(&scene->targets, target));
    panel->y.label = figure_text(figure, "predicted %s", names_at(&scene->targets, target));
    axis_pad(&panel->x, 0.05);
    axis_pad(&panel->y, 0.05);
    panel_add_guide(figure, panel, 0, 1, "exact prediction");
}

static bool draw_regression(Scene *scene, Error *error)
{
    Sweep sweep;
    if (sweep_choose(scene, &sweep)) {
        draw_curves(scene, &sweep, draw_prediction);
        FOR_PANELS (panel, &scene->figure)
            panel_fit_height_to_points(panel);
        return true;
    }
    if (!scene->data.rows.count)
        return coefficients_draw(scene, error);
    for (size_t t = 0; t < scene->targets.count; t++) {
        Panel *panel = figure_panel(&scene->figure, names_at(&scene->targets, t));
        if (panel)
            draw_agreement(scene, t, panel);
    }
    return true;
}

/* How far the functions stray from the data is what the picture is for, so the axis holds them whole. */
static bool draw_drawn_curves(Scene *scene, Error *error)
{
    Sweep sweep;
    if (!sweep_choose(scene, &sweep))
        return fail_usage(error,
                          "--kind curves needs a regression on one numeric input; --kind joint draws the "
                          "weights of any other");
    draw_curves(scene, &sweep, draw_functions);
    FOR_PANELS (panel, &scene->figure)
        panel_fit_height(panel, false);
    return true;
}

const Picture regression_picture = {"the picture of a regression", draw_regression, MOST_POINTS,
                                    TARGET_NUMBERS, OPTION(prediction, interval)};
const Picture drawn_curves_picture = {"--kind curves", draw_drawn_curves, MOST_POINTS, TARGET_NUMBERS};
