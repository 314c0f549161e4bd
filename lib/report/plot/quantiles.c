#include "report/plot/quantiles.h"

#include "report/plot/marginal.h"
#include "report/plot/picture.h"

/* A long sample keeps every value of each tail, and so many between them. */
enum { TAIL_POINTS = 250, MIDDLE_POINTS = 500 };

static int compare_values(const void *left, const void *right)
{
    const Weighted *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->weight > b->weight) - (a->weight < b->weight);
}

/* A value stands at the middle of its own weight: at (i - ½) / n if the weights are equal. */
void quantiles_add_points(Panel *panel, Layer *points, const Distribution *distribution, Weighted *values,
                          size_t count)
{
    const size_t step = larger(count / MIDDLE_POINTS, 1);
    double total = 0, below = 0;
    qsort(values, count, sizeof *values, compare_values);
    for (size_t i = 0; i < count; i++)
        total += values[i].weight;
    for (size_t i = 0; i < count; i++) {
        const double p = (below + values[i].weight / 2) / total;
        below += values[i].weight;
        if (i < TAIL_POINTS || count - i <= TAIL_POINTS || i % step == 0)
            panel_add_point(panel, points, distribution_quantile(distribution, p, TAIL_LOWER),
                            values[i].value);
    }
}

void quantiles_frame(Figure *figure)
{
    FOR_PANELS (panel, figure) {
        axis_pad(&panel->x, 0.05);
        axis_pad(&panel->y, 0.05);
        panel_add_guide(figure, panel, 0, 1, "exact fit");
    }
}

static void draw_variable(Scene *scene, const Subject *subject, const Marginal *marginal, size_t column)
{
    Figure *figure = &scene->figure;
    Panel *panel = figure_panel(figure, marginal->variable);
    if (!panel)
        return;
    panel->x.label = "quantile of the model";
    panel->y.label = figure_text(figure, "%s", marginal->variable);
    const Support support = distribution_support(&marginal->distribution);
    panel->x.whole = support.discrete;
    panel->y.whole = support.discrete;
    OWNED Weighted *values = NEW(Weighted, scene->data.rows.count);
    size_t count = 0;
    FOR_ROWS (row, scene, subject)
        values[count++] =
            (Weighted){support_wrap(support, scene_row(scene, row)[column]), scene_weight(scene, row)};
    Layer *points = figure_layer(figure, panel, LAYER_POINTS, subject->ink,
                                 *subject->title ? subject->title : subject->table->family);
    quantiles_add_points(panel, points, &marginal->distribution, values, count);
}

/* Counts whose trials only a row can give have no upper end without one. */
static bool depends_on_row(const Model *model)
{
    SCOPED(arena_free) Arena arena = {0};
    const Distribution first = model_marginal(model, &(MarginalQuery){.arena = &arena});
    return isnan(distribution_support(&first).high);
}

static bool draw_quantiles(Scene *scene, Error *error)
{
    FOR_SUBJECTS (subject, scene) {
        const Model *model = scene_model(scene, subject);
        if (!model->variables || model->view == VIEW_SHARES)
            return fail_usage(error,
                              "--kind qq does not apply to a %s model, which gives no quantiles of a number",
                              subject->table->family);
        if (!scene_can_sweep(scene) || depends_on_row(model))
            return fail_usage(error,
                              "--kind qq needs one distribution for all rows, and here each has its own "
                              "trials or exposure; compare them by the cdf of --predict --tail");
        SCOPED(marginals_free) Marginals marginals = {0};
        marginals_find(&marginals, model);
        for (size_t j = 0; j < marginals.count; j++)
            draw_variable(scene, subject, &marginals.at[j], scene_member(scene, subject)->numbers[j]);
    }
    quantiles_frame(&scene->figure);
    return true;
}

const Picture quantiles_picture = {"--kind qq", draw_quantiles, MOST_BINNED_ROWS, .needs_data = true};
