/* A regression: its curve and band over one input, or else predicted against observed. */
#include "design/date.h"
#include "io/number.h"
#include "report/plot/curve.h"

enum { MOST_BANDS = 7, MOST_LEVELS = 7 };

/* A label that stands for a place on the axis. */
typedef struct {
    double x;
    Text label;
} Station;

/* What lies along the horizontal axis. */
typedef struct {
    Axis axis;
    Extent span; /* of the curves */
    const char *title;
    const Names *levels; /* of a factor with a curve for each, or NULL */
    /* If the input is read as text, as a date or a numeric factor is: the places with predictions, in order.
     */
    Station *stations;
    size_t station_count;
    bool dated;
} Sweep;

/* The output column for one of the scene's targets, or NOT_FOUND. */
static size_t output_of(const Scene *scene, const Subject *subject, OutputKind kind, size_t target)
{
    const Model *model = scene_model(scene, subject);
    return outputs_find(&model->outputs, kind,
                        names_find_text(model->targets, names_text(&scene->targets, target)));
}

static Ink data_ink(const Scene *scene, const Subject *subject)
{
    return scene->keys.count > 1 ? subject->ink : NEUTRAL;
}

/* NaN if the label is no date. */
static double days_of(Text label)
{
    Date date;
    return date_parse(label, &date) ? date.days : NAN;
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

static void trace_curve(Pen *pen, const Curve *curve, Extent range)
{
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        const double x = curve_place(range, i);
        if (i && !pen->lifted)
            pen->lifted = curve_breaks(curve, curve_place(range, i - 1), x);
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

static void draw_fit(Scene *scene, const Subject *subject, const Sweep *sweep, size_t target, size_t level,
                     Panel *panel)
{
    Figure *figure = &scene->figure;
    const double interval = prediction_options(&scene->task->options)->interval.value;
    const Ink ink = sweep->levels ? (Ink){level, sweep->levels->count} : subject->ink;
    const bool banded = scene->count <= MOST_BANDS || subject->ink.index + 1 == scene->count;
    const Text label = sweep->levels ? names_text(sweep->levels, level) : text_of("");
    const char *title = *subject->title ? subject->title : "predicted";
    if (sweep->levels)
        title =
            figure_text(figure, "%s = %s", names_at(schema_factors(&scene->ensemble.inputs), 0), label.bytes);
    Pen pen = {figure, panel};
    pen.line = figure_layer(figure, panel, LAYER_LINE, ink, title);
    pen.band = figure_layer(
        figure, panel, LAYER_BAND, ink,
        ink.index + 1 < ink.count ? "" : figure_text(figure, "%g%% predictive interval", 100 * interval));
    pen.mean = output_of(scene, subject, OUTPUT_PREDICTION, target);
    pen.lower = banded ? output_of(scene, subject, OUTPUT_LOWER, target) : NOT_FOUND;
    pen.upper = output_of(scene, subject, OUTPUT_UPPER, target);
    if (pen.mean == NOT_FOUND)
        return;
    if (sweep->stations)
        join_stations(&pen, scene, subject, sweep);
    else
        trace_curve(&pen, &(Curve){scene, subject, &label, pen.mean}, sweep->span);
}

static void draw_rows(Scene *scene, const Subject *subject, const Sweep *sweep, size_t target, size_t level,
                      Panel *panel)
{
    const Ink ink = sweep->levels ? (Ink){level, sweep->levels->count} : data_ink(scene, subject);
    const size_t column = schema_width(&scene->ensemble.inputs, COLUMN_NUMBER) + target;
    Layer *points = figure_layer(&scene->figure, panel, LAYER_POINTS, ink, ink.count ? "" : "data");
    FOR_ROWS (row, scene, subject) {
        const double *numbers = scene_row(scene, row);
        const uint32_t *labels = scene_labels(scene, row);
        const double x = sweep->dated ? days_of(names_text(scene->data.levels, *labels)) : numbers[0];
        if (!sweep->levels || *labels == level)
            layer_add_point(points, x, numbers[column]);
    }
}

static void draw_curves(Scene *scene, const Sweep *sweep, size_t target, Panel *panel)
{
    panel->title = sweep->title;
    panel->x = sweep->axis;
    panel->y.label = names_at(&scene->targets, target);
    FOR_SUBJECTS (subject, scene) {
        for (size_t level = 0; level < (sweep->levels ? sweep->levels->count : 1); level++) {
            draw_fit(scene, subject, sweep, target, level, panel);
            if (scene_is_latest(scene, subject))
                draw_rows(scene, subject, sweep, target, level, panel);
        }
    }
    panel_fit_height(panel, false);
}

/* That of the data. Without data, it is where the models say that their input lay. */
static Extent curve_range(const Scene *scene)
{
    Extent range = NO_EXTENT;
    for (size_t row = 0; row < scene->data.rows.count; row++)
        extent_take(&range, scene_row(scene, row)[0]);
    const Extent of_data = range;
    FOR_SUBJECTS (subject, scene) {
        const Location own = scene_locate(scene, subject, 0);
        if (of_data.low > of_data.high || own.chosen) {
            extent_take(&range, own.low);
            extent_take(&range, own.high);
        }
    }
    if (range.low <= range.high)
        return range;
    if (scene_has_formula(scene))
        report_warning(&scene->task->reporter,
                       "the model does not record where %.60s lay, so its range is a guess",
                       names_at(schema_variables(&scene->ensemble.inputs), 0));
    const double centre = scene_locate(scene, scene->subjects, 0).centre;
    extent_take(&range, centre - fmax(fabs(centre) / 2, 1));
    extent_take(&range, centre + fmax(fabs(centre) / 2, 1));
    return range;
}

static int compare_stations(const void *left, const void *right)
{
    const double a = ((const Station *)left)->x, b = ((const Station *)right)->x;
    return (a > b) - (a < b);
}

/* False unless there are several labels, and each is a place. */
static bool sweep_stations(Scene *scene, const Names *labels, Sweep *sweep)
{
    sweep->stations = ARENA_NEW(&scene->figure.arena, Station, labels->count);
    sweep->station_count = labels->count;
    Extent range = NO_EXTENT;
    for (size_t i = 0; i < labels->count; i++) {
        const Text label = names_text(labels, i);
        const double x = sweep->dated ? days_of(label) : number_parse(label.bytes, label.length, '.');
        if (!isfinite(x))
            return false;
        sweep->stations[i] = (Station){x, label};
        extent_take(&range, x);
    }
    qsort(sweep->stations, labels->count, sizeof(Station), compare_stations);
    sweep->axis.range = extent_padded(range, 0.03);
    return labels->count > 1;
}

/* Whether the one text input holds dates that a formula computes with. */
static bool has_dates(const Scene *scene)
{
    return scene_has_formula(scene) && scene->data.rows.count && !scene_levels(scene, 0) &&
           !isnan(days_of(names_text(scene->data.levels, 0)));
}

/* The levels of the data or, without data, those of all the models. */
static const Names *known_levels(Scene *scene)
{
    if (scene->data.rows.count)
        return scene->data.levels;
    Names *levels = arena_names(&scene->figure.arena);
    FOR_SUBJECTS (subject, scene) {
        const Model *model = scene_model(scene, subject);
        const Names *own = model_levels(model, names_at(schema_factors(&scene->ensemble.inputs), 0));
        if (own && model_has_formula(model))
            names_add_all(levels, own);
    }
    return levels;
}

/* A factor of a computed number, such as factor(x / 2), has no level at most places, and so no curve. */
static bool has_curve(Scene *scene, const Sweep *sweep)
{
    const Text label = sweep->levels ? names_text(sweep->levels, 0) : text_of("");
    if (!scene_has_formula(scene))
        return true;
    FOR_SUBJECTS (subject, scene) {
        const Curve curve = {scene, subject, &label};
        size_t run = 0;
        for (size_t i = 0; i < CURVE_POINTS && run < 2; i++)
            run = isnan(*curve_at(&curve, curve_place(sweep->span, i))) ? 0 : run + 1;
        if (run == 2)
            return true;
    }
    return false;
}

/* False if the models are no curves over one input. A lone model may have one factor besides. */
static bool choose_sweep(Scene *scene, Sweep *sweep)
{
    const Names *variables = schema_variables(&scene->ensemble.inputs),
                *factors = schema_factors(&scene->ensemble.inputs);
    *sweep = (Sweep){.title = ""};
    if (!scene_can_sweep(scene) || variables->count > 1 || factors->count > 1)
        return false;
    if (factors->count && has_dates(scene)) {
        sweep->dated = true;
        sweep->axis.label = figure_text(&scene->figure, "%s, in days since 1970", names_at(factors, 0));
        return !variables->count && sweep_stations(scene, scene->data.levels, sweep);
    }
    if (!variables->count)
        return false;
    sweep->axis.label = names_at(variables, 0);
    if (scene_reads_twice(scene)) {
        sweep->title = "lines join the predictions at the levels";
        return sweep_stations(scene, known_levels(scene), sweep);
    }
    if (factors->count) {
        sweep->levels = known_levels(scene);
        if (scene->count > 1 || !sweep->levels->count || sweep->levels->count > MOST_LEVELS)
            return false;
    }
    const Extent range = curve_range(scene);
    sweep->axis.range = extent_padded(range, 0.03);
    /* A formula's curve stays out of the margins, where a logarithm may plunge. */
    sweep->span = scene_has_formula(scene) && range.low < range.high ? range : sweep->axis.range;
    return has_curve(scene, sweep);
}

static void draw_agreement(Scene *scene, size_t target, Panel *panel)
{
    Figure *figure = &scene->figure;
    const size_t column = schema_width(&scene->ensemble.inputs, COLUMN_NUMBER) + target;
    Extent range = NO_EXTENT;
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
            layer_add_point(points, numbers[column], predicted);
            extent_take(&range, numbers[column]);
            extent_take(&range, predicted);
        }
    }
    if (unanswered && scene_has_formula(scene))
        report_warning(&scene->task->reporter,
                       "points of %.60s left out for a term that is not finite, or an unknown level: %zu",
                       names_at(&scene->targets, target), unanswered);
    range = extent_padded(range, 0.05);
    panel->x = (Axis){figure_text(figure, "observed %s", names_at(&scene->targets, target)), range};
    panel->y = (Axis){figure_text(figure, "predicted %s", names_at(&scene->targets, target)), range};
    Layer *diagonal = figure_layer(figure, panel, LAYER_LINE, NEUTRAL, "exact prediction");
    layer_add_point(diagonal, range.low, range.low);
    layer_add_point(diagonal, range.high, range.high);
}

static bool draw_regression(Scene *scene, Error *error)
{
    Sweep sweep;
    const bool curves = choose_sweep(scene, &sweep);
    if (!curves && !scene->data.rows.count)
        return charts_draw_coefficients(scene, error);
    for (size_t t = 0; t < scene->targets.count; t++) {
        Panel *panel = figure_panel(&scene->figure, names_at(&scene->targets, t));
        if (!panel)
            break;
        if (curves)
            draw_curves(scene, &sweep, t, panel);
        else
            draw_agreement(scene, t, panel);
    }
    return true;
}

const Picture regression_picture = {"the picture of a regression", draw_regression, MOST_POINTS,
                                    TARGET_NUMBERS};
