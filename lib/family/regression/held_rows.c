#include "family/regression/held_rows.h"

static void give_unit_weights(RowList *list)
{
    list->weights = NEW(double, list->capacity);
    for (size_t row = 0; row < list->count; row++)
        list->weights[row] = 1;
}

/* A prior's rows and the new ones need not both have weights. Once any has, all do. */
bool held_rows_add(HeldRows *held, const Formula *formula, const Rows *rows, Error *error)
{
    if (rows->count && !held->levels) {
        held->label_columns = rows->label_columns;
        held->levels = NEW(Names, rows->label_columns);
    }
    if (rows->weights && held->list.count && !held->list.weights)
        give_unit_weights(&held->list);
    OWNED uint32_t *labels = NEW(uint32_t, held->label_columns);
    for (size_t row = 0; row < rows->count; row++) {
        for (size_t j = 0; j < held->label_columns; j++) {
            size_t level;
            if (!label_admit(&held->levels[j], rows_label(rows, row, j), &level, error))
                return false;
            labels[j] = (uint32_t)level;
        }
        Rows one = rows_slice(rows, row, 1);
        one.stride = formula->variables.count + formula->targets.count + (formula->offsets.count > 0);
        const double weight = rows_weight(rows, row);
        one.weights = rows->weights || held->list.weights ? &weight : NULL;
        one.labels = labels;
        row_list_add(&held->list, &one, 0);
    }
    return true;
}

void held_rows_free(HeldRows *held)
{
    for (size_t j = 0; j < held->label_columns; j++)
        names_free(&held->levels[j]);
    free(held->levels);
    row_list_free(&held->list);
    *held = (HeldRows){0};
}

bool held_rows_design(const HeldRows *held, const Formula *formula, const double *placements, Design *design,
                      const Reporter *reporter, Error *error)
{
    design_begin(design, formula, placements);
    for (size_t f = 0; held->list.count && f < formula->factor_keys.count; f++)
        names_add_all(&design->levels[f], &held->levels[f]);
    return design_sort_levels(design, reporter, error) && design_complete(design, error);
}
