#include "solve/irls/design_panels.h"

#include <assert.h>

#include "solve/penalty.h"

enum { MOST_REMEMBERED_FOLDS = 4 << 20 };

static void fill_targets(const DesignPanels *panels, const Rows *rows, Panel *panel)
{
    const PanelSource *source = &panels->source;
    const Schema *schema = source->schema;
    for (size_t i = 0; i < rows->count; i++) {
        panel->copies[i] = panel->row_weights[i] = panel->weights[i] = rows_weight(rows, i);
        panel->trials[i] = 1;
    }
    for (size_t i = 0; schema_has(schema, ROLE_PRECISION) && i < rows->count; i++)
        panel->copies[i] = schema_number_or_one(schema, ROLE_WEIGHT, rows_at(rows, i));
    if (source->classes) {
        const uint32_t *labels = rows->labels + schema_place(schema, ROLE_TARGET, COLUMN_LABEL);
        for (size_t i = 0; i < rows->count; i++)
            panel->targets[i] = panels->classes[labels[i * rows->label_columns]];
        return;
    }
    const size_t target = schema_place(schema, ROLE_TARGET, COLUMN_NUMBER) + source->target;
    const size_t trials = schema_place(schema, ROLE_TRIALS, COLUMN_NUMBER);
    const bool own_trials = schema_has(schema, ROLE_TRIALS);
    for (size_t i = 0; i < rows->count; i++)
        panel->targets[i] = rows_at(rows, i)[target];
    for (size_t i = 0; (own_trials || source->trials > 0) && i < rows->count; i++) {
        panel->trials[i] = own_trials ? rows_at(rows, i)[trials] : source->trials;
        panel->weights[i] *= panel->trials[i];
        panel->targets[i] /= panel->trials[i] > 0 ? panel->trials[i] : 1;
    }
}

/* Where each block but the first has just its constant. */
static void fill_indicators(const DesignPanels *panels, const Rows *rows, Panel *panel)
{
    const Design *design = panels->source.design;
    const size_t each = panels->matrix.indicator_count;
    for (size_t b = 1; b <= each; b++) {
        const TermBlock *block = &design->formula->blocks[b];
        size_t cells[PANEL_ROWS] = {0};
        for (size_t f = 0; f < block->factor_count; f++) {
            const size_t factor = block->factors[f], count = design->levels[factor].count;
            const size_t *levels = panels->binding.levels[factor];
            const uint32_t *labels = rows->labels + panels->binding.factors[factor];
            for (size_t i = 0; i < rows->count; i++)
                cells[i] = cells[i] * count + levels[labels[i * rows->label_columns]];
        }
        const size_t *slots = design_slots(design, b, 0);
        for (size_t i = 0; i < rows->count; i++) {
            const size_t column = slots[cells[i]];
            panel->columns[i * each + b - 1] = column == NOT_FOUND ? 0 : (uint32_t)column;
            panel->values[i * each + b - 1] = column != NOT_FOUND;
        }
    }
}

static void fill_by_rows(const DesignPanels *panels, const Rows *rows, Panel *panel)
{
    const size_t dense = panels->matrix.dense_count, each = panels->matrix.indicator_count;
    OWNED double *scratch = NEW(double, design_scratch(panels->source.design));
    for (size_t i = 0; i < rows->count; i++) {
        DesignRow row;
        design_expand_bound(&panels->binding, panels->source.frame, rows, i, scratch, &row);
        assert(row.count >= dense);
        memcpy(panel->dense + i * panel_stride(dense), row.values, dense * sizeof(double));
        for (size_t j = 0; j < each; j++) {
            const bool present = dense + j < row.count;
            panel->columns[i * each + j] = present ? (uint32_t)design_row_column(&row, dense + j) : 0;
            panel->values[i * each + j] = present ? row.values[dense + j] : 0;
        }
    }
}

/* Hashing a row costs as much as the rest of a pass does. Threads have different rows, so they share no byte.
 */
static void fill_folds(const DesignPanels *panels, const Rows *rows, Panel *panel)
{
    uint8_t *known = rows->first + rows->count <= panels->fold_room ? panels->folds + rows->first : NULL;
    if (!known || !known[0])
        folds_of_rows(panels->source.formula, panels->source.seed, rows, panel->folds);
    const bool fresh = known && !known[0];
    for (size_t i = 0; known && i < rows->count; i++) {
        if (fresh)
            known[i] = (uint8_t)(panel->folds[i] + 1);
        panel->folds[i] = known[i] - 1U;
    }
}

static void fill(const ModelMatrix *matrix, const Rows *rows, bool folded, Panel *panel)
{
    const DesignPanels *panels = (const DesignPanels *)matrix;
    if (panels->centres) {
        DISPATCH(kernel_centre_after_one)
        (rows->numbers, rows->stride, rows->count, panels->centres, matrix->dense_count - 1, panel->dense);
        fill_indicators(panels, rows, panel);
    } else {
        fill_by_rows(panels, rows, panel);
    }
    fill_targets(panels, rows, panel);
    for (size_t i = 0; matrix->has_offsets && i < rows->count; i++)
        panel->offsets[i] = rows_at(rows, i)[panels->binding.offset];
    if (folded)
        fill_folds(panels, rows, panel);
}

static bool is_plain(const DesignPanels *panels)
{
    const Formula *formula = panels->source.design->formula;
    const size_t variables = formula->variables.count;
    bool plain = !formula->basis_count && panels->matrix.dense_count == variables + 1 &&
                 formula->blocks[0].monomials.plain > variables &&
                 panels->matrix.indicator_count == formula->block_count - 1;
    for (size_t j = 0; plain && j < variables; j++)
        plain = panels->binding.variables[j] == j && frame_at(panels->source.frame, j).scale == 1;
    return plain;
}

/* The stored levels include those of other groups, so a strange one matters only if some row has it. */
static bool check_known(const Store *rows, size_t column, const Names *known, const char *name, Error *error)
{
    SCOPED(names_free) Names seen = {0};
    const Names *stored = &rows->levels[column];
    bool all_known = true;
    for (size_t level = 0; level < stored->count; level++)
        all_known &= names_find_text(known, names_text(stored, level)) != NOT_FOUND;
    if (!all_known && !store_list_levels(rows, column, &seen, error))
        return false;
    for (size_t level = 0; level < seen.count; level++)
        if (names_find_text(known, names_text(&seen, level)) == NOT_FOUND)
            return fail(
                error,
                "the data has \"%.*s\" in \"%.60s\", a class or level that the --init model lacks; start "
                "from a fit to rows of all of them",
                SHOWN(names_text(&seen, level)), name);
    return true;
}

static bool bind_labels(DesignPanels *panels, const Store *rows, Error *error)
{
    const PanelSource *source = &panels->source;
    const Design *design = source->design;
    for (size_t f = 0; !design->open_levels && f < design->formula->factor_keys.count; f++)
        if (!check_known(rows, panels->binding.factors[f], &design->levels[f],
                         design->formula->factors[f].name, error))
            return false;
    if (!source->classes)
        return true;
    const size_t column = schema_place(source->schema, ROLE_TARGET, COLUMN_LABEL);
    const Names *stored = &rows->levels[column];
    panels->classes = NEW(double, stored->count);
    for (size_t level = 0; level < stored->count; level++)
        panels->classes[level] = (double)names_find_text(source->classes, names_text(stored, level));
    return check_known(rows, column, source->classes, source->formula->label->name, error);
}

bool design_panels_init(DesignPanels *panels, const PanelSource *source, const Store *rows, Error *error)
{
    const Design *design = source->design;
    const Formula *formula = design->formula;
    ModelMatrix *matrix = &panels->matrix;
    panels->source = *source;
    *matrix = (ModelMatrix){rows,
                            design_width(design),
                            formula->blocks[0].monomials.count - formula->targets.count,
                            .dense_columns = design_slots(design, 0, 0),
                            .has_offsets = source->formula->offsets.count > 0,
                            .fill = fill};
    for (size_t b = 1; b < formula->block_count; b++)
        matrix->indicator_count += formula->blocks[b].monomials.count;
    panels->cells = design_sparse_cells(design, matrix->width, &matrix->cell_count);
    matrix->cells = panels->cells;
    if (!rows->count)
        return true;
    if (!design_bind(&panels->binding, design, source->formula, rows->levels, error) ||
        !bind_labels(panels, rows, error))
        return false;
    /* Rows that --cv holds out have numbers too. */
    panels->fold_room = source->folded ? smaller(2 * rows->count, MOST_REMEMBERED_FOLDS) : 0;
    panels->folds = NEW(uint8_t, panels->fold_room);
    if (!is_plain(panels))
        return true;
    panels->centres = NEW(double, formula->variables.count);
    for (size_t j = 0; j < formula->variables.count; j++)
        panels->centres[j] = frame_at(source->frame, j).centre;
    return true;
}

void design_panels_free(DesignPanels *panels)
{
    design_binding_free(&panels->binding);
    free(panels->classes);
    free(panels->centres);
    free(panels->cells);
    free(panels->folds);
    *panels = (DesignPanels){0};
}
