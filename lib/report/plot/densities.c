/* Distributions of one coordinate at a time: curves or bars over a histogram, and posteriors. */
#include "family/registry.h"
#include "report/plot/marginal.h"

enum { MOST_BARS = 200, FEWEST_BINS = 8, MOST_BINS = 80 };
/* Rounding the width down makes up to 2.5 times as many bins. */
enum { BIN_ROOM = 3 * MOST_BINS };

typedef struct {
    Scene *scene;
    bool posterior;
    bool one_variable;    /* in each model; they then share panels, whatever they call it */
    Marginals *marginals; /* by subject */
} Drawing;

static void drawing_free(Drawing *drawing)
{
    for (size_t i = 0; i < drawing->scene->count; i++)
        marginals_free(&drawing->marginals[i]);
    free(drawing->marginals);
}

/* The probabilities of one posterior are compared in one panel. */
static bool compares_variables(const Drawing *drawing, const Marginal *marginal)
{
    return drawing->scene->count == 1 && !drawing->one_variable && marginal->law == LAW_BETA &&
           !drawing->scene->data.rows.count && drawing->marginals->variables.count <= MOST_COMPARED;
}

static Panel *panel_of(const Drawing *drawing, const Marginals *all, const Marginal *marginal)
{
    Figure *figure = &drawing->scene->figure;
    const bool together = compares_variables(drawing, marginal);
    const bool by_place = drawing->one_variable && !all->components.count;
    const char *label = together ? "p"
                        : drawing->posterior
                            ? figure_text(figure, "%s of %s", marginal->unknown, marginal->variable)
                            : figure_text(figure, "%s", marginal->variable);
    Panel *panel = figure_panel(
        figure, drawing->one_variable ? (by_place && marginal > all->at ? "second" : "") : label);
    if (panel) {
        panel->x.label = label;
        panel->x.whole = marginal->discrete;
        panel->y.label = panel->x.whole ? "probability" : "density";
    }
    return panel;
}

/* The column of the data that a marginal describes. */
static size_t column_of(const Drawing *drawing, const Marginal *marginal)
{
    const size_t column = names_find(schema_variables(&drawing->scene->ensemble.inputs), marginal->variable);
    return column == NOT_FOUND ? 0 : column;
}

static void widen(const Drawing *drawing, const Subject *subject, const Marginal *marginal, Panel *panel)
{
    const Extent own = marginal_extent(marginal);
    extent_take(&panel->x.range, own.low);
    extent_take(&panel->x.range, own.high);
    const size_t column = column_of(drawing, marginal);
    FOR_ROWS (row, drawing->scene, subject)
        extent_take(&panel->x.range, scene_row(drawing->scene, row)[column]);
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

static void draw_histogram(Scene *scene, const Subject *subject, size_t column, Panel *panel)
{
    const Extent range = panel->x.range;
    double total = 0, count = 0;
    FOR_ROWS (row, scene, subject) {
        total += scene_weight(scene, row);
        count++;
    }
    /* A round width, near that of 3.5 n^(1/3) bins, so that rounded data fills the bins evenly. */
    const double wanted = (range.high - range.low) / fmin(fmax(3.5 * cbrt(count), FEWEST_BINS), MOST_BINS);
    const double unit = pow(10, floor(log10(wanted)));
    const double width = panel->x.whole ? bar_step(panel)
                                        : unit * (wanted < 2 * unit   ? 1
                                                  : wanted < 5 * unit ? 2
                                                                      : 5);
    const double start = panel->x.whole ? range.low : width * floor(range.low / width);
    double heights[BIN_ROOM] = {0};
    FOR_ROWS (row, scene, subject) {
        const double bin = floor((scene_row(scene, row)[column] - start) / width + 1e-9);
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
        if (x < panel->x.range.high)
            layer_add(layer, (double[]){x + shift, marginal_density(marginal, x), width});
    }
}

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The sum of some marginals. Each adds points of its own, so that a narrow peak in a wide panel shows. */
static void draw_curve(Layer *layer, const Marginal *parts, size_t count, Extent range)
{
    const size_t each = larger(CURVE_POINTS / 2 / count, 8);
    OWNED double *places = NEW(double, CURVE_POINTS + each * count);
    size_t used = 0;
    for (; used < CURVE_POINTS; used++)
        places[used] = extent_at(range, (double)used / (CURVE_POINTS - 1));
    for (size_t k = 0; k < count; k++) {
        const Extent own = marginal_extent(&parts[k]);
        for (size_t i = 0; own.high - own.low < (range.high - range.low) / 2 && i < each; i++)
            places[used++] = extent_at(own, (double)i / (double)each);
    }
    qsort(places, used, sizeof *places, compare_numbers);
    for (size_t i = 0; i < used; i++) {
        double density = 0;
        for (size_t k = 0; k < count; k++)
            density += marginal_density(&parts[k], places[i]);
        layer_add_point(layer, places[i], density);
    }
}

static void draw_variable(const Drawing *drawing, const Subject *subject, const Marginal *parts, size_t count,
                          Panel *panel)
{
    Scene *scene = drawing->scene;
    Figure *figure = &scene->figure;
    const Marginals *all = &drawing->marginals[subject - scene->subjects];
    const bool itemised = count > 1 && scene->count == 1;
    if (scene->data.rows.count && scene_is_latest(scene, subject))
        draw_histogram(scene, subject, column_of(drawing, parts), panel);
    if (parts->discrete) {
        draw_bars(scene, subject, parts, panel);
        return;
    }
    for (size_t k = 0; itemised && k < count; k++)
        draw_curve(figure_layer(figure, panel, LAYER_LINE, (Ink){k, count},
                                figure_text(figure, "component %s", parts[k].component)),
                   parts + k, 1, panel->x.range);
    const bool together = compares_variables(drawing, parts);
    const Ink ink = together   ? (Ink){(size_t)(parts - all->at), all->count}
                    : itemised ? NEUTRAL
                               : subject->ink;
    const char *title = together             ? parts->variable
                        : *subject->title    ? subject->title
                        : drawing->posterior ? "posterior"
                                             : subject->table->family;
    draw_curve(figure_layer(figure, panel, LAYER_LINE, ink, title), parts, count, panel->x.range);
}

static bool check_unknowns(const Table *table, const Options *options, Error *error)
{
    SCOPED(model_free) Model model = {0};
    return model_load(&model, table, options, USE_DRAW, error) &&
           (has_closed_marginals(table) ||
            fail(error, "a %s model does not fit in one picture with a posterior; draw it apart",
                 table->family));
}

static bool find_marginals(Drawing *drawing, Error *error)
{
    Scene *scene = drawing->scene;
    const Options *options = &scene->task->options;
    FOR_SUBJECTS (subject, scene) {
        Marginals *own = &drawing->marginals[subject - scene->subjects];
        if ((drawing->posterior && !check_unknowns(subject->table, options, error)) ||
            !marginals_find(own, subject->table, options, error))
            return scene_blame(scene, subject, error);
        drawing->one_variable &= own->variables.count == 1;
    }
    return true;
}

static bool draw_marginals(Scene *scene, bool posterior, Error *error)
{
    SCOPED(drawing_free) Drawing drawing = {scene, posterior, true, NEW(Marginals, scene->count)};
    if (!find_marginals(&drawing, error))
        return false;
    Panel *panel;
    FOR_SUBJECTS (subject, scene) {
        const Marginals *all = &drawing.marginals[subject - scene->subjects];
        for (size_t i = 0; i < all->count; i++)
            if ((panel = panel_of(&drawing, all, &all->at[i])))
                widen(&drawing, subject, &all->at[i], panel);
    }
    for (panel = scene->figure.panels; panel < scene->figure.panels + scene->figure.keys.count; panel++) {
        const Extent range = panel->x.range;
        panel->x.range =
            extent_padded(panel->x.whole ? (Extent){range.low - 0.5, range.high + 0.5} : range, 0);
    }
    FOR_SUBJECTS (subject, scene) {
        const Marginals *all = &drawing.marginals[subject - scene->subjects];
        const size_t parts = table_is(subject->table, "mixture") ? all->components.count : 1;
        for (size_t i = 0; i < all->count; i += parts)
            if ((panel = panel_of(&drawing, all, &all->at[i])))
                draw_variable(&drawing, subject, &all->at[i], parts, panel);
    }
    for (size_t i = 0; i < scene->figure.keys.count; i++)
        panel_fit_height(&scene->figure.panels[i], true);
    return true;
}

static bool draw_density(Scene *scene, Error *error) { return draw_marginals(scene, false, error); }
static bool draw_posterior(Scene *scene, Error *error) { return draw_marginals(scene, true, error); }

const Picture density_picture = {"the picture of a density", draw_density, MOST_BINNED_ROWS};
const Picture posterior_picture = {"the picture of a posterior", draw_posterior};
