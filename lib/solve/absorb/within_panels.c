#include "solve/absorb/absorption.h"
#include "solve/absorb/level_kernels.h"

/* The terms come in a panel of their own width, with their indicators apart. */
static void fill_terms(const WithinPanels *panels, const Rows *rows, Panel *panel)
{
    const ModelMatrix *terms = &panels->terms.matrix;
    const size_t each = terms->indicator_count, narrow = panel_stride(terms->dense_count),
                 stride = panel_stride(panels->matrix.width);
    if (!each && narrow == stride) {
        terms->fill(terms, rows, false, panel);
        return;
    }
    SCOPED(panel_free) Panel own = {0};
    panel_fill(&own, terms, rows, 0, false);
    memset(panel->dense, 0, rows->count * stride * sizeof(double));
    for (size_t i = 0; i < rows->count; i++) {
        double *row = panel->dense + i * stride;
        for (size_t j = 0; j < terms->dense_count; j++)
            row[terms->dense_columns[j]] = own.dense[i * narrow + j];
        for (size_t at = i * each; at < (i + 1) * each; at++)
            row[own.columns[at]] += own.values[at];
        panel->copies[i] = own.copies[i];
        panel->weights[i] = own.weights[i];
        panel->offsets[i] = own.offsets[i];
    }
}

static void fill_targets(const WithinPanels *panels, const Rows *rows, Panel *panel)
{
    const Absorption *absorption = panels->absorption;
    const size_t terms = design_width(absorption->design), stride = panel_stride(absorption->width);
    const size_t first = schema_place(panels->terms.source.schema, ROLE_TARGET, COLUMN_NUMBER);
    for (size_t t = 0; t < absorption->width - terms; t++) {
        const Frame frame = absorption->frame[formula_features(absorption->design->formula) + t];
        const double shrink = 1 / frame.scale;
        for (size_t i = 0; i < rows->count; i++)
            panel->dense[i * stride + terms + t] =
                (rows_at(rows, i)[first + t] - panel->offsets[i] - frame.centre) * shrink;
    }
    memset(panel->targets, 0, rows->count * sizeof(double));
}

static void fill(const ModelMatrix *matrix, const Rows *rows, bool folded, Panel *panel)
{
    (void)folded;
    const WithinPanels *panels = (const WithinPanels *)matrix;
    const Absorption *absorption = panels->absorption;
    const uint32_t *labels =
        rows->labels + schema_place(panels->terms.source.schema, ROLE_ABSORBED, COLUMN_LABEL);
    for (size_t f = 0; f < panels->factors; f++)
        for (size_t i = 0; i < rows->count; i++)
            __builtin_prefetch(absorption_of_level(absorption, f, labels[i * rows->label_columns + f]));
    fill_terms(panels, rows, panel);
    fill_targets(panels, rows, panel);
    for (size_t f = 0; f < panels->factors; f++) {
        const RowsOfLevels own = {panel->dense,      rows->count,         panel_stride(matrix->width),
                                  labels + f,        rows->label_columns, absorption->tables[f].projections,
                                  absorption->stride};
        DISPATCH(kernel_take_levels)(&own);
    }
}

bool within_panels_init(WithinPanels *panels, const Absorption *absorption, const Formula *formula,
                        const Schema *schema, const Store *rows, Error *error)
{
    const size_t width = absorption->width;
    panels->absorption = absorption;
    panels->factors = absorption->count;
    panels->columns = NEW(size_t, width);
    for (size_t j = 0; j < width; j++)
        panels->columns[j] = j;
    panels->matrix = (ModelMatrix){rows, width, width, .dense_columns = panels->columns, .fill = fill};
    return design_panels_init(
        &panels->terms, &(PanelSource){absorption->design, absorption->frame, formula, schema}, rows, error);
}

void within_panels_free(WithinPanels *panels)
{
    design_panels_free(&panels->terms);
    free(panels->columns);
}
