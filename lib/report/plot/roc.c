/* The curves of prml-score --roc: a line for each class that has one, in each group and table. */
#include "family/lookup.h"
#include "report/plot/picture.h"

/* A point within this share of each axis from the last one adds nothing that can be seen. */
#define FINEST 2e-4

/* Numbers the points in their order, and gives each its rates of false and of true positives. */
static void read_rates(const Table *table, const char *class, Names *numbers, double **rates)
{
    size_t capacity = 0;
    FOR_ENTRIES (i, table, "roc") {
        const char *column = table_field(table, i, FIELD_COLUMN);
        const bool is_true = strcmp(column, "true_positive_rate") == 0;
        if (strcmp(table_field(table, i, FIELD_COMPONENT), class) != 0 ||
            (!is_true && strcmp(column, "false_positive_rate") != 0))
            continue;
        const size_t known = numbers->count, point = names_add(numbers, table_field(table, i, FIELD_ROW));
        RESERVE(*rates, capacity, 2 * numbers->count);
        if (point == known)
            (*rates)[2 * point + !is_true] = NAN;
        (*rates)[2 * point + is_true] = table->entries[i].value;
    }
}

static bool is_visible_step(const Axis *axis, double from, double to)
{
    return from != to && !(fabs(axis_share(axis, to) - axis_share(axis, from)) < FINEST);
}

static void thin_out(const Panel *panel, Layer *line)
{
    double *values = line->values;
    size_t kept = smaller(line->count, 2);
    for (size_t at = kept; at < line->count; at += 2) {
        if (at + 2 < line->count && !is_visible_step(&panel->x, values[kept - 2], values[at]) &&
            !is_visible_step(&panel->y, values[kept - 1], values[at + 1]))
            continue;
        values[kept++] = values[at];
        values[kept++] = values[at + 1];
    }
    line->count = kept;
}

static void draw_class(Figure *figure, const Subject *subject, const char *class, Panel *panel)
{
    const double area = table_lookup(subject->table, "auc", class, NULL, NULL);
    const char *title = figure_joined(figure, subject->title, class);
    Layer *line = figure_layer(figure, panel, LAYER_LINE, (Ink){panel->count},
                               isnan(area) ? title : figure_text(figure, "%s: AUC %.3f", title, area));
    SCOPED(names_free) Names numbers = {0};
    OWNED double *rates = NULL;
    read_rates(subject->table, class, &numbers, &rates);
    for (size_t point = 0; point < numbers.count; point++)
        panel_add_point(panel, line, rates[2 * point], rates[2 * point + 1]);
}

static bool draw_roc(Scene *scene, Error *error)
{
    Figure *figure = &scene->figure;
    Panel *panel = figure_panel(figure, "");
    size_t lacking = 0;
    FOR_SUBJECTS (subject, scene) {
        SCOPED(names_free) Names classes = {0};
        table_names(subject->table, "roc", FIELD_COMPONENT, &classes);
        lacking += !classes.count;
        for (size_t k = 0; k < classes.count; k++)
            draw_class(figure, subject, names_at(&classes, k), panel);
    }
    if (!panel->count)
        return fail(error, "%s: there is no ROC curve to draw; write one with prml-score --roc",
                    scene->files->name);
    if (lacking)
        report_warning(&scene->task->reporter, "groups or tables that have no ROC curve: %zu", lacking);
    panel->x.label = "false positive rate";
    panel->y.label = "true positive rate";
    axis_pad(&panel->x, 0.02);
    axis_pad(&panel->y, 0.02);
    for (size_t i = 0; i < panel->count; i++) {
        panel->layers[i]->ink.count = panel->count;
        thin_out(panel, panel->layers[i]);
    }
    panel_add_guide(figure, panel, 0, 1, "chance");
    return true;
}

const Picture roc_picture = {"--kind roc", draw_roc};
