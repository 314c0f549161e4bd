#include "family/discriminant/stored_classes.h"

#include "base/labels.h"

bool stored_classes_survey(StoredClasses *classes, const Job *job, const Store *rows, Error *error)
{
    const size_t column = schema_place(job->schema, ROLE_TARGET, COLUMN_LABEL);
    const Names *levels = &rows->levels[column];
    *classes = (StoredClasses){rows, column, .totals = store_total_levels(rows, column, error)};
    if (!classes->totals)
        return false;
    SCOPED(names_free) Names seen = {0};
    for (size_t level = 0; level < levels->count; level++)
        if (classes->totals[level].count)
            names_append(&seen, names_text(levels, level));
    free(labels_sort(&seen, &classes->labels, job->reporter));
    classes->weights = NEW(double, seen.count);
    classes->by_level = NEW(size_t, levels->count);
    for (size_t k = 0; k < seen.count; k++) {
        const size_t level = names_find_text(levels, names_text(&classes->labels, k));
        classes->by_level[level] = k;
        classes->weights[k] = classes->totals[level].weight;
    }
    return true;
}

void stored_classes_free(StoredClasses *classes)
{
    names_free(&classes->labels);
    free(classes->weights);
    free(classes->by_level);
    free(classes->totals);
}

LevelStore stored_class_rows(const StoredClasses *classes, size_t k)
{
    const size_t level =
        names_find_text(&classes->rows->levels[classes->column], names_text(&classes->labels, k));
    return level_store(classes->rows, classes->column, level, classes->totals[level]);
}
