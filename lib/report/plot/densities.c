/* Distributions of one coordinate at a time: curves or bars over a histogram, and posteriors. */
#include "family/nonparametric/knn.h"
#include "family/registry.h"
#include "report/plot/marginal.h"
#include "report/plot/outline.h"

enum { MOST_BARS = 200, FEWEST_BINS = 8, MOST_BINS = 80 };
/* Rounding the width down makes up to 2.5 times as many bins. */
enum { BIN_ROOM = 3 * MOST_BINS };

typedef struct {
    Scene *scene;
    bool posterior;
    bool one_variable;    /* in each model; they then share panels, whatever they call it */
    Marginals *marginals; /* by subject */
    Model *beliefs;       /* by subject, in the picture of a posterior: its model, loaded for the unknowns */
} Drawing;

static void drawing_free(Drawing *drawing)
{
    for (size_t i = 0; i < drawing->scene->count; i++) {
        marginals_free(&drawing->marginals[i]);
        model_free(&drawing->beliefs[i]);
    }
    free(drawing->beliefs);
    free(drawing->marginals);
}

/* The probabilities of one posterior are compared in one panel. */
static bool compares_variables(const Drawing *drawing, const Marginal *marginal)
{
    return drawing->scene->count == 1 && !drawing->one_variable && marginal_is_of_chance(marginal) &&
           !marginal->distribution.part_count && !drawing->scene->data.rows.count &&
           drawing->marginals->variable_count <= MOST_COMPARED;
}

static const char *label_of(const Drawing *drawing, const Marginal *marginal)
{
    Figure *figure = &drawing->scene->figure;
    if (compares_variables(drawing, marginal))
        return "p";
    if (drawing->posterior)
        return figure_text(figure, "%s of %s", marginal->unknown, marginal->variable);
    return figure_text(figure, "%s", marginal->variable);
}

/* Marginals share a panel by label or, in models of one variable, by place. NULL if the figure is full. */
static Panel *panel_of(const Drawing *drawing, const Marginals *all, const Marginal *marginal)
{
    const char *label = label_of(drawing, marginal);
    const char *place = marginal == all->at ? "first" : "second";
    Panel *panel = figure_panel(&drawing->scene->figure, drawing->one_variable ? place : label);
    if (!panel)
        return NULL;
    panel->x.label = label;
    panel->x.whole = distribution_support(&marginal->distribution).discrete;
    panel->y.label = panel->x.whole ? "probability" : "density";
    return panel;
}

/* The column of the data that a marginal describes. */
static size_t column_of(const Drawing *drawing, const Marginal *marginal)
{
    const size_t column = names_find(schema_variables(&drawing->scene->ensemble.inputs), marginal->variable);
    return column == NOT_FOUND ? 0 : column;
}

/* An angle is drawn within its period. */
static double value_at(const Drawing *drawing, const Marginal *marginal, size_t column, size_t row)
{
    return support_wrap(distribution_support(&marginal->distribution),
                        scene_row(drawing->scene, row)[column]);
}

/* Its marginals are those of an exposure of 1, which the data's counts need not have. */
static bool has_exposure(const Drawing *drawing)
{
    return schema_has(&drawing->scene->ensemble.inputs, ROLE_EXPOSURE);
}

static void widen(const Drawing *drawing, const Subject *subject, const Marginal *marginal, Panel *panel)
{
    extent_take(&panel->x.range, marginal->extent.low);
    extent_take(&panel->x.range, marginal->extent.high);
    const size_t column = column_of(drawing, marginal);
    if (has_exposure(drawing)) {
        panel->title = "the model alone, at an exposure of 1";
        return;
    }
    FOR_ROWS (row, drawing->scene, subject)
        extent_take(&panel->x.range, value_at(drawing, marginal, column, row));
}

/* Bars stand at every `step`th whole number. */
static double bar_step(const Panel *panel)
{
    return ceil((panel->x.range.high - panel->x.range.low) / MOST_BARS);
}

/* Bars of several series stand side by side, within 0.9 of a step. */
static double bar_shift(const Subject *subject, double step)
{
    return 0.9 * step * (((double)subject->ink.index + 0.5) / (double)subject->ink.count - 0.5);
}

/* A round width, near that of 3.5 n^(1/3) bins, so that rounded data fills the bins evenly. */
static double bin_width(Extent range, double rows)
{
    const double wanted = (range.high - range.low) / fmin(fmax(3.5 * cbrt(rows), FEWEST_BINS), MOST_BINS);
    const double unit = pow(10, floor(log10(wanted)));
    if (wanted < 2 * unit)
        return unit;
    return wanted < 5 * unit ? 2 * unit : 5 * unit;
}

static void draw_histogram(const Drawing *drawing, const Subject *subject, const Marginal *marginal,
                           Panel *panel)
{
    Scene *scene = drawing->scene;
    const size_t column = column_of(drawing, marginal);
    const Extent range = panel->x.range;
    double total = 0, count = 0;
    FOR_ROWS (row, scene, subject) {
        total += scene_weight(scene, row);
        count++;
    }
    const double width = panel->x.whole ? bar_step(panel) : bin_width(range, count);
    const double start = panel->x.whole ? range.low : width * floor(range.low / width);
    double heights[BIN_ROOM] = {0};
    FOR_ROWS (row, scene, subject) {
        const double bin = floor((value_at(drawing, marginal, column, row) - start) / width + 1e-9);
        if (bin >= 0 && bin < BIN_ROOM)
            heights[(size_t)bin] += scene_weight(scene, row) / (total * width);
    }
    const bool grouped = scene->keys.count > 1;
    Layer *layer = figure_layer(&scene->figure, panel, LAYER_HISTOGRAM, grouped ? subject->ink : NEUTRAL,
                                grouped ? "" : "data");
    const bool apart = grouped && panel->x.whole;
    const double first = start + width / 2 + (apart ? bar_shift(subject, width) : 0),
                 drawn = apart ? 0.9 * width / (double)scene->count : 0.94 * width;
    for (size_t bin = 0; bin < BIN_ROOM; bin++)
        if (heights[bin] > 0)
            layer_add(layer, (double[]){first + (double)bin * width, heights[bin], drawn});
}

static void draw_bars(Scene *scene, const Subject *subject, const Marginal *marginal, Panel *panel)
{
    const double step = bar_step(panel), width = 0.6 * step / (double)subject->ink.count;
    const double shift = bar_shift(subject, step);
    Layer *layer = figure_layer(&scene->figure, panel, LAYER_BARS, subject->ink,
                                *subject->title ? subject->title : subject->table->family);
    for (size_t i = 0; i < MOST_BARS; i++) {
        const double x = floor(panel->x.range.low + ((double)i + 0.5) * step + 0.25);
        if (x >= panel->x.range.high)
            continue;
        const double probability = exp(distribution_log_density(&marginal->distribution, x));
        layer_add(layer, (double[]){x + shift, probability, width});
    }
}

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/*
 * Draws the weighted sum of `count` of a marginal's parts, from the part `first`. The points are evenly
 * spaced, and each narrow part adds some of its own, so that its peak shows in a wide panel.
 */
static void draw_curve(Layer *layer, const Marginal *marginal, size_t first, size_t count, Extent range)
{
    const size_t each = larger(CURVE_POINTS / 2 / count, 8);
    OWNED double *places = NEW(double, CURVE_POINTS + each * count);
    size_t used = 0;
    for (; used < CURVE_POINTS; used++)
        places[used] = extent_at(range, (double)used / (CURVE_POINTS - 1));
    for (size_t k = first; k < first + count; k++) {
        const MixturePart part = marginal_part(marginal, k);
        const Interval bulk = distribution_bulk(&part.distribution);
        const bool narrow = bulk.high - bulk.low < (range.high - range.low) / 2;
        for (size_t i = 0; narrow && i < each; i++)
            places[used++] = extent_at((Extent){bulk.low, bulk.high}, (double)i / (double)each);
    }
    qsort(places, used, sizeof *places, compare_numbers);
    for (size_t i = 0; i < used; i++) {
        double density = 0;
        for (size_t k = first; k < first + count; k++) {
            const MixturePart part = marginal_part(marginal, k);
            density += part.weight * exp(distribution_log_density(&part.distribution, places[i]));
        }
        layer_add_point(layer, places[i], density);
    }
}

/* A lone mixture's parts have the colours, and their sum is black. */
static void draw_curves(const Drawing *drawing, const Subject *subject, const Marginal *marginal,
                        Panel *panel)
{
    Scene *scene = drawing->scene;
    Figure *figure = &scene->figure;
    const size_t count = marginal_part_count(marginal);
    const char *title = subject->title;
    if (!*title)
        title = drawing->posterior ? "posterior" : subject->table->family;
    if (!drawing->one_variable && knn_is_curve(&marginal->distribution))
        title = figure_text(figure, "%s, of each variable alone", title);
    Ink ink = subject->ink;
    if (count > 1 && scene->count == 1) {
        ink = NEUTRAL;
        for (size_t k = 0; k < count; k++) {
            const char *name = figure_text(figure, "component %s", marginal_part(marginal, k).name);
            Layer *layer = figure_layer(figure, panel, LAYER_LINE, (Ink){k, count}, name);
            draw_curve(layer, marginal, k, 1, panel->x.range);
        }
    }
    if (compares_variables(drawing, marginal)) {
        ink = (Ink){(size_t)(marginal - drawing->marginals->at), drawing->marginals->count};
        title = marginal->variable;
    }
    Layer *layer = figure_layer(figure, panel, LAYER_LINE, ink, title);
    if (outline_suits(&marginal->distribution))
        outline_draw(layer, &marginal->distribution, panel->x.range);
    else
        draw_curve(layer, marginal, 0, count, panel->x.range);
}

static void draw_marginal(const Drawing *drawing, const Subject *subject, const Marginal *marginal,
                          Panel *panel)
{
    Scene *scene = drawing->scene;
    if (scene->data.rows.count && scene_is_latest(scene, subject) && !has_exposure(drawing))
        draw_histogram(drawing, subject, marginal, panel);
    if (distribution_support(&marginal->distribution).discrete)
        draw_bars(scene, subject, marginal, panel);
    else
        draw_curves(drawing, subject, marginal, panel);
}

/* A density may stand beside a posterior as its prior, if it is continuous as the unknowns are. */
static bool find_unknowns(Marginals *marginals, Model *belief, const Table *table, const Options *options,
                          Error *error)
{
    if (!model_load(belief, table, options, USE_DRAW, error))
        return false;
    if (belief->variables)
        marginals_find(marginals, belief);
    if (!marginals->count || distribution_support(&marginals->at->distribution).discrete)
        return fail(error, "a %s model does not fit in one picture with a posterior; draw it apart",
                    table->family);
    return true;
}

static bool find_marginals(Drawing *drawing, Error *error)
{
    Scene *scene = drawing->scene;
    for (size_t i = 0; i < scene->count; i++) {
        const Subject *subject = &scene->subjects[i];
        Marginals *own = &drawing->marginals[i];
        if (!drawing->posterior)
            marginals_find(own, &scene_member(scene, subject)->model);
        else if (!find_unknowns(own, &drawing->beliefs[i], subject->table, &scene->task->options, error))
            return scene_blame(scene, subject, error);
        if (own->variable_count != 1)
            drawing->one_variable = false;
    }
    return true;
}

/* Calls `visit` with each marginal that has a panel. */
static void visit_marginals(const Drawing *drawing,
                            void (*visit)(const Drawing *, const Subject *, const Marginal *, Panel *))
{
    for (size_t i = 0; i < drawing->scene->count; i++) {
        const Marginals *all = &drawing->marginals[i];
        for (const Marginal *marginal = all->at; marginal < all->at + all->count; marginal++) {
            Panel *panel = panel_of(drawing, all, marginal);
            if (panel)
                visit(drawing, &drawing->scene->subjects[i], marginal, panel);
        }
    }
}

/* All the models and data widen the panels first, because curves and bins must span their panel. */
static bool draw_marginals(Scene *scene, bool posterior, Error *error)
{
    SCOPED(drawing_free)
    Drawing drawing = {scene, posterior, true, NEW(Marginals, scene->count), NEW(Model, scene->count)};
    if (!find_marginals(&drawing, error))
        return false;
    visit_marginals(&drawing, widen);
    for (size_t i = 0; i < scene->figure.keys.count; i++) {
        Axis *x = &scene->figure.panels[i].x;
        if (x->whole)
            x->range = (Extent){x->range.low - 0.5, x->range.high + 0.5};
        x->range = extent_padded(x->range, 0);
    }
    visit_marginals(&drawing, draw_marginal);
    for (size_t i = 0; i < scene->figure.keys.count; i++)
        panel_fit_height(&scene->figure.panels[i], true);
    return true;
}

static bool draw_density(Scene *scene, Error *error) { return draw_marginals(scene, false, error); }
static bool draw_posterior(Scene *scene, Error *error) { return draw_marginals(scene, true, error); }

const Picture density_picture = {"the picture of a density", draw_density, MOST_BINNED_ROWS};
const Picture posterior_picture = {"the picture of a posterior", draw_posterior};
