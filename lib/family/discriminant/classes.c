#include "family/discriminant/classes.h"

#include "family/discriminant/classifier_options.h"
#include "num/matrix.h"

static void grow(double **array, size_t old_count, size_t count, size_t size)
{
    *array = reallocate(*array, count * size, sizeof(double));
    memset(*array + old_count * size, 0, (count - old_count) * size * sizeof(double));
}

/* Makes room for the labels that have been added. */
static bool make_room(Classes *classes, Error *error)
{
    const size_t count = classes->labels.count, scatter = shape_size(classes->shape);
    if (count <= classes->capacity)
        return true;
    if (!memory_admits(
            (double)count * (double)(mean_size(classes->shape) + (classes->separate ? scatter : 0)), error))
        return false;
    const size_t capacity = larger(count, classes->capacity + classes->capacity / 4);
    grow(&classes->means, classes->capacity, capacity, mean_size(classes->shape));
    if (classes->separate)
        grow(&classes->scatters, classes->capacity, capacity, scatter);
    classes->capacity = capacity;
    return true;
}

void *classes_start(const Job *job, Error *error)
{
    const Shape shape =
        covariance_shape(covariance_options(job->options)->form, schema_variables(job->schema)->count);
    if (!memory_admits((double)shape_size(shape), error))
        return NULL;
    Classes *classes = NEW(Classes, 1);
    classes->shape = shape;
    classes->separate = classifier_options(job->options)->method == METHOD_QDA;
    classes->scatters = NEW(double, classes->separate ? 0 : shape_size(shape));
    return classes;
}

bool classes_add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    Classes *classes = summary;
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    if (!rows_identify(rows, schema_place(job->schema, ROLE_TARGET, COLUMN_LABEL), &classes->labels, ids,
                       error) ||
        !make_room(classes, error))
        return false;
    OWNED size_t *starts = NEW(size_t, classes->labels.count + 1);
    OWNED uint32_t *order = order_by_id(ids, rows->count, classes->labels.count, starts);
    for (size_t k = 0; k < classes->labels.count; k++) {
        const Selection members = {rows->numbers, rows->stride, starts[k + 1] - starts[k], order + starts[k],
                                   rows->weights};
        moments_add(classes->shape, classes_mean(classes, k), classes_scatter(classes, k), &members);
    }
    return true;
}

bool classes_merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    Classes *classes = summary;
    const Classes *from = other;
    for (size_t i = 0; i < from->labels.count; i++) {
        size_t k;
        if (!label_admit(&classes->labels, names_text(&from->labels, i), &k, error) ||
            !make_room(classes, error))
            return false;
        moments_merge(classes->shape, classes_mean(classes, k), classes_scatter(classes, k),
                      classes_mean(from, i));
        if (classes->separate || i == 0)
            add_scaled(classes_scatter(classes, k), 1, classes_scatter(from, i), shape_size(classes->shape));
    }
    return true;
}

void classes_destroy(void *summary)
{
    Classes *classes = summary;
    names_free(&classes->labels);
    free(classes->means);
    free(classes->scatters);
    free(classes);
}

static Axes scatter_axes(const Job *job, const Classes *classes)
{
    return axes_of_shape(classes->shape, classes->separate ? &classes->labels : NULL,
                         schema_variables(job->schema));
}

void classes_save(const Job *job, const void *summary, Table *out)
{
    const Classes *classes = summary;
    means_save(out, &classes->labels, schema_variables(job->schema), classes->means);
    table_put_array(out, "stat_scatter", scatter_axes(job, classes), classes->scatters);
}

bool classes_restore(const Job *job, void *summary, const Table *table, Error *error)
{
    Classes *classes = summary;
    table_names(table, "stat_weight", FIELD_COMPONENT, &classes->labels);
    return make_room(classes, error) &&
           means_restore(table, &classes->labels, schema_variables(job->schema), classes->means, error) &&
           table_get_array(table, "stat_scatter", scatter_axes(job, classes), classes->scatters, error);
}
