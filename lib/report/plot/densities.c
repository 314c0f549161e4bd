/* Distributions of one coordinate at a time: curves or bars over a histogram, and posteriors. */
#include "family/nonparametric/knn.h"
#include "family/registry.h"
#include "report/plot/bins.h"
#include "report/plot/outline.h"
#include "report/plot/picture.h"
#include "report/plot/window.h"

/* What a panel's horizontal axis shows, and what it leaves out. */
typedef struct {
    Window window;
    double weight, weight_beyond; /* of the data */
    bool cropped;
} Framing;

typedef struct {
    Scene *scene;
    bool posterior;
    bool one_variable;    /* in each model; they then share panels, whatever they call it */
    Marginals *marginals; /* by subject */
    Model *beliefs;       /* by subject, in the picture of a posterior: its model, loaded for the unknowns */
    Framing *framings;    /* by panel */
} Drawing;

static void drawing_free(Drawing *drawing)
{
    for (size_t i = 0; i < drawing->scene->count; i++) {
        marginals_free(&drawing->marginals[i]);
        model_free(&drawing->beliefs[i]);
    }
    free(drawing->framings);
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

static Framing *framing_of(const Drawing *drawing, const Panel *panel)
{
    return &drawing->framings[panel - drawing->scene->figure.panels];
}

static void widen(const Drawing *drawing, const Subject *subject, const Marginal *marginal, Panel *panel)
{
    const size_t column = column_of(drawing, marginal);
    OWNED double *values = NEW(double, drawing->scene->data.rows.count);
    size_t count = 0;
    if (has_exposure(drawing))
        panel->title = "the model alone, at an exposure of 1";
    else
        FOR_ROWS (row, drawing->scene, subject)
            values[count++] = value_at(drawing, marginal, column, row);
    window_take(&framing_of(drawing, panel)->window, &panel->x, marginal, values, count);
}

/* With only x logarithmic, the height is the density of log₁₀ x, so that areas are still probabilities. */
static bool is_per_decade(const Panel *panel) { return panel->x.log && !panel->y.log && !panel->x.whole; }

/* Bars of several series stand side by side, within 0.9 of a bin. */
static double bar_shift(const Subject *subject, double width)
{
    return 0.9 * width * (((double)subject->ink.index + 0.5) / (double)subject->ink.count - 0.5);
}

static void draw_histogram(const Drawing *drawing, const Subject *subject, const Marginal *marginal,
                           Panel *panel)
{
    Scene *scene = drawing->scene;
    Framing *framing = framing_of(drawing, panel);
    const size_t column = column_of(drawing, marginal);
    double total = 0, count = 0, shares[BIN_ROOM] = {0};
    FOR_ROWS (row, scene, subject) {
        total += scene_weight(scene, row);
        count++;
    }
    const Bins bins = bins_along(&panel->x, count);
    FOR_ROWS (row, scene, subject) {
        const double x = value_at(drawing, marginal, column, row);
        const size_t bin = bins_find(&bins, x);
        if (bin != NOT_FOUND)
            shares[bin] += scene_weight(scene, row) / total;
        if (!axis_shows(&panel->x, x))
            framing->weight_beyond += scene_weight(scene, row);
    }
    framing->weight += total;
    const bool grouped = scene->keys.count > 1, apart = grouped && panel->x.whole;
    Layer *layer = figure_layer(&scene->figure, panel, LAYER_HISTOGRAM, grouped ? subject->ink : NEUTRAL,
                                grouped ? "" : "data");
    for (size_t bin = 0; bin < bins.count; bin++) {
        const double width = bins_width(&bins, bin);
        const double base = is_per_decade(panel) ? log10(bins.edges[bin + 1] / bins.edges[bin]) : width;
        if (shares[bin] > 0)
            layer_add(layer, (double[]){bins_centre(&bins, bin) + (apart ? bar_shift(subject, width) : 0),
                                        shares[bin] / base,
                                        apart ? 0.9 * width / (double)scene->count : 0.94 * width});
    }
}

/* Of the whole numbers in a bin. The nearer tail keeps its digits. */
static double mean_probability(const Distribution *distribution, double low, double high)
{
    if (high - low <= 1)
        return exp(distribution_log_density(distribution, floor(high)));
    const Tail tail =
        distribution_probability(distribution, floor(low), TAIL_LOWER) < 0.5 ? TAIL_LOWER : TAIL_UPPER;
    return fabs(distribution_probability(distribution, floor(high), tail) -
                distribution_probability(distribution, floor(low), tail)) /
           (high - low);
}

/* A bar stands at the middle number of its bin. */
static void draw_bars(Scene *scene, const Subject *subject, const Marginal *marginal, Panel *panel)
{
    const Bins bins = bins_along(&panel->x, 0);
    Layer *layer = figure_layer(&scene->figure, panel, LAYER_BARS, subject->ink,
                                *subject->title ? subject->title : subject->table->family);
    for (size_t bin = 0; bin < bins.count; bin++) {
        const double x = floor(bins_centre(&bins, bin) + 0.25), width = bins_width(&bins, bin);
        if (x <= panel->x.range.high)
            layer_add(layer, (double[]){x + bar_shift(subject, width),
                                        mean_probability(&marginal->distribution, bins.edges[bin],
                                                         bins.edges[bin + 1]),
                                        0.6 * width / (double)subject->ink.count});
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
            outline_parts(layer, marginal, k, 1, &panel->x);
        }
    }
    if (compares_variables(drawing, marginal)) {
        ink = (Ink){(size_t)(marginal - drawing->marginals->at), drawing->marginals->count};
        title = marginal->variable;
    }
    outline_draw(figure_layer(figure, panel, LAYER_LINE, ink, title), marginal, &panel->x);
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

static void finish_panel(const Drawing *drawing, Panel *panel)
{
    const Framing *framing = framing_of(drawing, panel);
    panel->y.label = panel->x.whole ? "probability" : "density";
    if (is_per_decade(panel))
        panel->y.label = "density per decade";
    for (size_t i = 0; is_per_decade(panel) && i < panel->count; i++) {
        Layer *layer = panel->layers[i];
        for (size_t at = 0; layer->kind == LAYER_LINE && at < layer->count; at += 2)
            layer->values[at + 1] *= layer->values[at] * M_LN10;
    }
    if (framing->weight_beyond > 0)
        panel_remark(panel, figure_text(&drawing->scene->figure, "%.3g%% of the data lies beyond the axis",
                                        100 * framing->weight_beyond / framing->weight));
    else if (framing->cropped)
        panel_remark(panel, "the tails run beyond the axis");
    panel_fit_height(panel, true);
    if (is_per_decade(panel)) /* where a kernel on a far row is a tall spike */
        panel_keep_bars_tall(panel);
}

/* All the models and data widen the panels first, because curves and bins must span their panel. */
static bool draw_marginals(Scene *scene, bool posterior, Error *error)
{
    SCOPED(drawing_free)
    Drawing drawing = {scene,
                       posterior,
                       true,
                       NEW(Marginals, scene->count),
                       NEW(Model, scene->count),
                       NEW(Framing, MOST_PANELS)};
    if (!find_marginals(&drawing, error))
        return false;
    for (size_t i = 0; i < MOST_PANELS; i++)
        drawing.framings[i].window = NO_WINDOW;
    visit_marginals(&drawing, widen);
    FOR_PANELS (panel, &scene->figure) {
        Framing *framing = framing_of(&drawing, panel);
        framing->cropped = window_frame(&framing->window, &panel->x);
    }
    visit_marginals(&drawing, draw_marginal);
    FOR_PANELS (panel, &scene->figure)
        finish_panel(&drawing, panel);
    return true;
}

static bool draw_density(Scene *scene, Error *error) { return draw_marginals(scene, false, error); }
static bool draw_posterior(Scene *scene, Error *error) { return draw_marginals(scene, true, error); }

const Picture density_picture = {"the picture of a density", draw_density, MOST_BINNED_ROWS};
const Picture posterior_picture = {"the picture of a posterior", draw_posterior};
