/* A model's `p` rows as bars. A lone mixture has a series for each component, and any other its whole
 * chances. */
#include "family/lookup.h"
#include "report/plot/picture.h"

/* Bars of several series stand side by side, within this share of a unit. */
#define BARS_WIDTH 0.85

/* A label of one of several columns is named as its term would be. */
static size_t place_of(Panel *panel, const char *column, Text name)
{
    SCOPED(buffer_free) Buffer tick = {0};
    buffer_printf(&tick, "%s%s%.*s", column, *column ? "=" : "", (int)name.length, name.bytes);
    return names_find_text(&panel->x.ticks, buffer_text(&tick));
}

static bool has_label_columns(const Scene *scene)
{
    return schema_factors(&scene->ensemble.inputs)->count > 1;
}

static const char *column_of(const Scene *scene, const Table *table, size_t entry)
{
    return has_label_columns(scene) ? table_field(table, entry, FIELD_COLUMN) : "";
}

static void add_ticks(const Scene *scene, const Table *table, Panel *panel)
{
    FOR_ENTRIES (i, table, "p") {
        const char *column = column_of(scene, table, i), *row = table_field(table, i, FIELD_ROW);
        names_add_format(&panel->x.ticks, "%s%s%s", column, *column ? "=" : "", *row ? row : "x");
    }
}

/*
 * Draws what the data has in place of each probability. For categories that is their share of the labels or
 * of all the counts. For chances of success it is each column's share of the trials.
 */
static void draw_observed(Scene *scene, const Subject *subject, Panel *panel, double shift, double width)
{
    const Schema *inputs = &scene->ensemble.inputs;
    const Names *factors = schema_factors(inputs), *variables = schema_variables(inputs);
    const size_t count = panel->x.ticks.count;
    const bool pooled = variables->count && scene_model(scene, subject)->view == VIEW_SHARES;
    const double constant = table_has(subject->table, "trials") ? table_value(subject->table, "trials") : 1;
    OWNED double *sums = NEW(double, count + 1);
    double total = 0;
    FOR_ROWS (row, scene, subject) {
        const double weight = scene_weight(scene, row), *numbers = scene_row(scene, row);
        for (size_t j = 0; j < factors->count; j++) {
            const Text label = names_text(&scene->data.levels[j], scene_labels(scene, row)[j]);
            sums[smaller(place_of(panel, has_label_columns(scene) ? names_at(factors, j) : "", label),
                         count)] += weight;
        }
        for (size_t j = 0; j < variables->count; j++) {
            sums[smaller(names_find_text(&panel->x.ticks, names_text(variables, j)), count)] +=
                weight * numbers[j];
            total += pooled ? weight * numbers[j] : 0;
        }
        const double trials =
            schema_has(inputs, ROLE_TRIALS) ? schema_number_or_one(inputs, ROLE_TRIALS, numbers) : constant;
        total += pooled ? 0 : weight * trials;
    }
    Layer *layer =
        figure_layer(&scene->figure, panel, LAYER_HISTOGRAM, NEUTRAL, subject->ink.index ? "" : "data");
    for (size_t i = 0; i < count; i++)
        layer_add(layer, (double[]){(double)i + shift, sums[i] / total, width});
}

static double shift_of(Ink ink) { return BARS_WIDTH * (((double)ink.index + 0.5) / (double)ink.count - 0.5); }

/* Those of one component or, with NULL, of the whole model. */
static void draw_chances(Scene *scene, const Table *table, const char *component, Layer *layer, Panel *panel)
{
    OWNED double *chances = NEW(double, panel->x.ticks.count);
    OWNED bool *present = NEW(bool, panel->x.ticks.count);
    FOR_ENTRIES (i, table, "p") {
        const char *owner = table_field(table, i, FIELD_COMPONENT), *row = table_field(table, i, FIELD_ROW);
        const size_t place = place_of(panel, column_of(scene, table, i), text_of(*row ? row : "x"));
        const bool weighted = !component && *owner && table_has(table, "proportion");
        if (component && *owner && strcmp(owner, component) != 0)
            continue;
        present[place] = true;
        chances[place] +=
            table->entries[i].value * (weighted ? table_lookup(table, "proportion", owner, NULL, NULL) : 1);
    }
    for (size_t place = 0; place < panel->x.ticks.count; place++)
        if (present[place])
            layer_add(layer, (double[]){(double)place + shift_of(layer->ink), chances[place],
                                        0.6 * BARS_WIDTH / (double)layer->ink.count});
}

static void draw_subject(Scene *scene, const Subject *subject, Panel *panel)
{
    const Table *table = subject->table;
    Figure *figure = &scene->figure;
    SCOPED(names_free) Names components = {0};
    if (scene->count == 1)
        table_names(table, "proportion", FIELD_COMPONENT, &components);
    for (size_t k = 0; k < components.count; k++) {
        const char *name = names_at(&components, k), *title = figure_text(figure, "component %s", name);
        draw_chances(scene, table, name,
                     figure_layer(figure, panel, LAYER_BARS, (Ink){k, components.count}, title), panel);
    }
    if (!components.count)
        draw_chances(scene, table, NULL,
                     figure_layer(figure, panel, LAYER_BARS, subject->ink,
                                  *subject->title ? subject->title : table->family),
                     panel);
    if (scene->data.rows.count)
        draw_observed(scene, subject, panel, shift_of(subject->ink), BARS_WIDTH / (double)scene->count);
}

static bool draw_shares(Scene *scene, Error *error)
{
    (void)error;
    Panel *panel = figure_panel(&scene->figure, "");
    const Names *text = schema_factors(&scene->ensemble.inputs);
    panel->x.label = text->count == 1 ? names_at(text, 0) : "";
    panel->y.label = "probability";
    FOR_SUBJECTS (subject, scene)
        add_ticks(scene, subject->table, panel);
    FOR_SUBJECTS (subject, scene)
        draw_subject(scene, subject, panel);
    axis_fit_names(&panel->x);
    panel_fit_height(panel, true);
    return true;
}

const Picture shares_picture = {"the picture of probabilities", draw_shares, MOST_BINNED_ROWS};
