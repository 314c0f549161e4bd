/* The residuals of --residuals: against the predictions, or against a Gaussian's quantiles. */
#include "family/distribution/standard.h"
#include "report/plot/picture.h"
#include "report/plot/quantiles.h"

/* Of one subject and target, for the rows that have one. */
typedef struct {
    size_t count;
    double *predictions;
    Weighted *residuals, *standard; /* the latter are NaN where the model has no leverage */
} Residuals;

static void residuals_free(Residuals *all)
{
    free(all->predictions);
    free(all->residuals);
    free(all->standard);
}

/* The index among the model's own targets, or NOT_FOUND. A classifier has one. */
static size_t own_target(const Scene *scene, const Subject *subject, size_t target)
{
    const Model *model = scene_model(scene, subject);
    if (model->targets)
        return names_find_text(model->targets, names_text(&scene->targets, target));
    const char *label = table_text(subject->table, "target");
    return !label || strcmp(label, names_at(&scene->targets, target)) == 0 ? 0 : NOT_FOUND;
}

static Residuals gather(Scene *scene, const Subject *subject, size_t target)
{
    const Model *model = scene_model(scene, subject);
    const Outputs *outputs = &model->outputs;
    const size_t room = scene->data.rows.count;
    const size_t mean = model->targets ? outputs_find(outputs, OUTPUT_PREDICTION, target)
                                       : outputs_find(outputs, OUTPUT_PROBABILITY, 1);
    Residuals all = {0, NEW(double, room), NEW(Weighted, room), NEW(Weighted, room)};
    size_t lacking = 0;
    FOR_ROWS (row, scene, subject) {
        const double *out = scene_predict(scene, subject, scene_row(scene, row), scene_labels(scene, row));
        const double residual = out[outputs_find(outputs, OUTPUT_RESIDUAL, target)];
        if (isnan(residual)) {
            lacking++;
            continue;
        }
        all.predictions[all.count] = out[mean];
        all.residuals[all.count] = (Weighted){residual, scene_weight(scene, row)};
        all.standard[all.count] = (Weighted){out[outputs_find(outputs, OUTPUT_STANDARD_RESIDUAL, target)],
                                             scene_weight(scene, row)};
        all.count++;
    }
    if (lacking)
        report_warning(&scene->task->reporter, "rows left out because the model gives them no residual: %zu",
                       lacking);
    return all;
}

/* A model without Gaussian noise has the residuals of its deviance. */
static const char *residual_name(const Subject *subject)
{
    return table_has(subject->table, "noise_covariance") || table_has(subject->table, "beta")
               ? "residual"
               : "deviance residual";
}

/* Models that share an axis may put different things on it. It then has a name that suits them all. */
static void name_axis(Axis *axis, const char *own, const char *general)
{
    axis->label = !*axis->label || strcmp(axis->label, own) == 0 ? own : general;
}

typedef void TargetDrawer(Scene *scene, const Subject *subject, Residuals *all, Layer *points, Panel *panel);

/* Each target has a panel, titled with its name, and each subject a layer of points there. */
static bool draw_targets(Scene *scene, TargetDrawer *draw, Error *error)
{
    size_t drawn = 0;
    if (!scene->targets.count)
        names_add(&scene->targets, "label");
    for (size_t t = 0; t < scene->targets.count; t++) {
        Panel *panel = figure_panel(&scene->figure, names_at(&scene->targets, t));
        if (!panel)
            break;
        panel->title = names_at(&scene->targets, t);
        FOR_SUBJECTS (subject, scene) {
            const size_t own = own_target(scene, subject, t);
            if (own == NOT_FOUND)
                continue;
            SCOPED(residuals_free) Residuals all = gather(scene, subject, own);
            draw(scene, subject, &all,
                 figure_layer(&scene->figure, panel, LAYER_POINTS, subject->ink, subject->title), panel);
            drawn += all.count;
        }
    }
    if (!drawn)
        return fail(error, "no row has a residual; give data like that of the fit");
    return true;
}

static void draw_against_predictions(Scene *scene, const Subject *subject, Residuals *all, Layer *points,
                                     Panel *panel)
{
    const bool of_class = !scene_model(scene, subject)->targets;
    name_axis(&panel->x,
              of_class ? figure_text(&scene->figure, "probability of %s",
                                     names_at(scene_classes(scene, subject), 1))
                       : "predicted",
              "predicted");
    name_axis(&panel->y, residual_name(subject), "residual, or deviance residual");
    for (size_t i = 0; i < all->count; i++)
        panel_add_point(panel, points, all->predictions[i], all->residuals[i].value);
}

static bool draw_residuals(Scene *scene, Error *error)
{
    if (!draw_targets(scene, draw_against_predictions, error))
        return false;
    FOR_PANELS (panel, &scene->figure) {
        axis_take(&panel->y, 0);
        axis_pad(&panel->x, 0.04);
        axis_pad(&panel->y, 0.06);
        panel_add_guide(&scene->figure, panel, 0, 0, "");
    }
    return true;
}

/* Keeps those that are known. A row of leverage 1 has none, as in R. */
static size_t keep_standard(Residuals *all)
{
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++)
        if (!isnan(all->standard[i].value))
            all->standard[count++] = all->standard[i];
    return count;
}

static size_t scale_by_root_mean_square(Residuals *all)
{
    double length = 0, total = 0;
    for (size_t i = 0; i < all->count; i++) {
        length = hypot(length, sqrt(all->residuals[i].weight) * all->residuals[i].value);
        total += all->residuals[i].weight;
    }
    for (size_t i = 0; i < all->count; i++) {
        all->standard[i] = all->residuals[i];
        all->standard[i].value /= length > 0 ? length / sqrt(total) : 1;
    }
    return all->count;
}

/* A posterior has no leverage, and nor has a penalised fit. */
static void draw_against_quantiles(Scene *scene, const Subject *subject, Residuals *all, Layer *points,
                                   Panel *panel)
{
    size_t count = scene_model(scene, subject)->family->predict_drawn ? 0 : keep_standard(all);
    panel->x.label = "quantile of the standard Gaussian";
    name_axis(&panel->y,
              figure_text(&scene->figure, count ? "standardised %s" : "%s over its root mean square",
                          residual_name(subject)),
              "scaled residual");
    if (!count)
        count = scale_by_root_mean_square(all);
    const Distribution gaussian = gaussian_distribution(0, 1);
    quantiles_add_points(panel, points, &gaussian, all->standard, count);
}

static bool draw_residual_quantiles(Scene *scene, Error *error)
{
    if (!draw_targets(scene, draw_against_quantiles, error))
        return false;
    quantiles_frame(&scene->figure);
    return true;
}

const Picture residuals_picture = {"--kind residuals", draw_residuals, MOST_POINTS, .needs_data = true};
const Picture residual_quantiles_picture = {"--kind qq", draw_residual_quantiles, MOST_BINNED_ROWS,
                                            .needs_data = true};
