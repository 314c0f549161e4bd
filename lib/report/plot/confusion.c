/* The confusion matrix of prml-score. */
#include "report/plot/picture.h"

/* A cell's shade is its share of the true class. */
static void draw_matrix(Figure *figure, const Table *table, Panel *panel)
{
    Names *classes = &panel->y.ticks;
    FOR_ENTRIES (i, table, "confusion") {
        names_add(classes, table_field(table, i, FIELD_ROW));
        names_add(classes, table_field(table, i, FIELD_COLUMN));
    }
    if (!classes->count)
        names_add(classes, "");
    names_add_all(&panel->x.ticks, classes);
    OWNED double *totals = NEW(double, classes->count);
    FOR_ENTRIES (i, table, "confusion")
        totals[names_find(classes, table_field(table, i, FIELD_ROW))] += table->entries[i].value;
    Layer *cells = figure_layer(figure, panel, LAYER_CELLS, NEUTRAL, "");
    FOR_ENTRIES (i, table, "confusion") {
        const size_t row = names_find(classes, table_field(table, i, FIELD_ROW));
        const double count = table->entries[i].value;
        if (count != 0 || classes->count <= MOST_NUMBERED_CLASSES)
            layer_add(cells, (double[]){(double)names_find(classes, table_field(table, i, FIELD_COLUMN)),
                                        (double)row, count, fmin(fmax(count / totals[row], 0), 1)});
    }
    axis_fit_names(&panel->x);
    axis_fit_names(&panel->y);
    panel->x.label = "predicted";
    panel->y.label = "true";
    panel->y.reversed = true;
}

static void describe(Figure *figure, const Subject *subject, bool is_empty, Panel *panel)
{
    const Table *table = subject->table;
    const double rejected = table_value(table, "rejected"), unpredicted = table_value(table, "unpredicted");
    const char *result = is_empty ? "no row was predicted"
                                  : figure_text(figure, "accuracy %.4g", table_value(table, "accuracy"));
    panel->title = figure_text(figure, "%s%s%s", subject->title, *subject->title ? ": " : "", result);
    if (rejected > 0)
        panel_remark(panel, figure_text(figure, "rows left out as rejected: %.10g", rejected));
    if (unpredicted > 0)
        panel_remark(panel, figure_text(figure, "rows left out as unpredicted: %.10g", unpredicted));
}

static bool draw_confusion(Scene *scene, Error *error)
{
    FOR_SUBJECTS (subject, scene) {
        const bool is_empty = table_has(subject->table, "accuracy") && table_value(subject->table, "n") == 0;
        if (!is_empty && !table_has(subject->table, "confusion")) {
            error_set(error, STATUS_FAILED,
                      "there is no confusion matrix to draw; read the figures with prml-show");
            return scene_blame(scene, subject, error);
        }
        Panel *panel = figure_panel(&scene->figure, subject->title);
        if (!panel)
            break;
        describe(&scene->figure, subject, is_empty, panel);
        draw_matrix(&scene->figure, subject->table, panel);
    }
    return true;
}

const Picture confusion_picture = {"a confusion matrix", draw_confusion};
