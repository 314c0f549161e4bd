#include "report/plot/sweep.h"

#include "design/date.h"
#include "io/number.h"
#include "report/plot/curve.h"

enum { MOST_LEVELS = 7 };

/* NaN if the label is no date. */
static double days_of(Text label)
{
    Date date;
    return date_parse(label, &date) ? date.days : NAN;
}

double sweep_place(const Scene *scene, const Sweep *sweep, size_t row)
{
    return sweep->dated ? days_of(names_text(scene->data.levels, *scene_labels(scene, row)))
                        : *scene_row(scene, row);
}

/* That of the data. Without data, it is where the models say that their input lay. */
static void take_range(const Scene *scene, Axis *axis)
{
    for (size_t row = 0; row < scene->data.rows.count; row++)
        axis_take(axis, scene_row(scene, row)[0]);
    FOR_SUBJECTS (subject, scene) {
        const Location own = scene_locate(scene, subject, 0);
        if (!scene->data.rows.count || own.chosen)
            axis_take_extent(axis, (Extent){own.low, own.high});
    }
    if (!extent_is_empty(axis->range) || scene->data.rows.count)
        return;
    if (scene_has_formula(scene))
        report_warning(&scene->task->reporter,
                       "the model does not record where %.60s lay, so its range is a guess; give --xrange",
                       names_at(schema_variables(&scene->ensemble.inputs), 0));
    const double centre = scene_locate(scene, scene->subjects, 0).centre, reach = fmax(fabs(centre) / 2, 1);
    axis_take_extent(axis, (Extent){centre - reach, centre + reach});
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
    for (size_t i = 0; i < labels->count; i++) {
        const Text label = names_text(labels, i);
        const double x = sweep->dated ? days_of(label) : number_parse(label.bytes, label.length, '.');
        if (!isfinite(x))
            return false;
        sweep->stations[i] = (Station){x, label};
        axis_take(&sweep->axis, x);
    }
    qsort(sweep->stations, labels->count, sizeof(Station), compare_stations);
    axis_pad(&sweep->axis, 0.03);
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
            run = isnan(*curve_at(&curve, curve_place(&sweep->span, i))) ? 0 : run + 1;
        if (run == 2)
            return true;
    }
    return false;
}

bool sweep_choose(Scene *scene, Sweep *sweep)
{
    const Names *variables = schema_variables(&scene->ensemble.inputs),
                *factors = schema_factors(&scene->ensemble.inputs);
    *sweep = (Sweep){scene->figure.x, .title = ""};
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
    take_range(scene, &sweep->axis);
    const Axis unpadded = sweep->axis;
    axis_pad(&sweep->axis, 0.03);
    /* A formula's curve stays out of the margins, where a logarithm may plunge. */
    sweep->span =
        scene_has_formula(scene) && unpadded.range.low < unpadded.range.high ? unpadded : sweep->axis;
    return has_curve(scene, sweep);
}
