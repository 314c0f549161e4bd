#include "family/regression/held_rows.h"

bool held_rows_add(HeldRows *held, const Formula *formula, const Rows *rows, Error *error)
{
    if (rows->count && !held->levels) {
        held->label_columns = rows->label_columns;
        held->levels = NEW(Names, rows->label_columns);
    }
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
