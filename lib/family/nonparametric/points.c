#include "family/nonparametric/points.h"

#include <math.h>

#include "num/densities.h"

/* clang-format off */
const Parameter points_parameters[] = {
    {"points", PARAMETER_FIGURE, 1},
    {"point", PARAMETER_INTERNAL, 1},
    {"point_weight", PARAMETER_INTERNAL, 1},
    {"point_remainder", PARAMETER_INTERNAL, 1},
    {NULL},
};
/* clang-format on */

/* The doubles that a number takes in all: as a row of the model, with its names, and in our copies. */
enum { DOUBLES_HELD = 8 };

void points_free(Points *points)
{
    free(points->numbers);
    free(points->weights);
    free(points->remainders);
}

double points_total_weight(const Points *points) { return sum_of(points->weights, points->count); }

static int compare_places(const Points *points, size_t a, size_t b)
{
    const double *x = points->numbers + a * points->width, *y = points->numbers + b * points->width;
    for (size_t j = 0; j < points->width; j++)
        if (x[j] != y[j])
            return x[j] < y[j] ? -1 : 1;
    if (!points->remainders)
        return 0;
    return (points->remainders[a] > points->remainders[b]) - (points->remainders[a] < points->remainders[b]);
}

/* Ties keep their order, so that their weights are always summed alike. */
static int compare_indexes(const void *left, const void *right, void *points)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const int order = compare_places(points, a, b);
    return order ? order : (a > b) - (a < b);
}

static bool is_sorted(const Points *points)
{
    for (size_t i = 1; i < points->count; i++)
        if (compare_places(points, i - 1, i) >= 0)
            return false;
    return true;
}

void points_sort(Points *points)
{
    if (is_sorted(points))
        return;
    const size_t count = points->count, width = points->width;
    OWNED size_t *order = NEW(size_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_indexes, points);
    Points sorted = {0, width, NEW(double, count *width), NEW(double, count),
                     points->remainders ? NEW(double, count) : NULL};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_places(points, order[i - 1], order[i]) != 0)
            sorted.count++;
        const size_t at = sorted.count - 1;
        memcpy(sorted.numbers + at * width, points->numbers + order[i] * width, width * sizeof(double));
        sorted.weights[at] += points->weights[order[i]];
        if (sorted.remainders)
            sorted.remainders[at] = points->remainders[order[i]];
    }
    points_free(points);
    *points = sorted;
}

static void append_rows(void *context, void *part, const Rows *rows)
{
    (void)part;
    Points *points = context;
    for (size_t row = 0; row < rows->count; row++) {
        for (size_t j = 0; j < points->width; j++)
            points->numbers[points->count * points->width + j] = rows_at(rows, row)[j] + 0.0; /* never -0 */
        points->weights[points->count++] = rows_weight(rows, row);
    }
}

bool points_gather(Points *points, const Store *rows, size_t width, Error *error)
{
    if (!memory_admits((double)rows->count * (double)(width + 1) * DOUBLES_HELD, error))
        return fail(error,
                    "the model would hold %zu rows, which is too many for this machine's memory; "
                    "fit a sample of them",
                    rows->count);
    *points = (Points){0, width, NEW(double, rows->count *width), NEW(double, rows->count)};
    if (!rows->run(rows, &(Pass){points, .commit = append_rows}, error))
        return false;
    points_sort(points);
    return true;
}

Points points_column(const Points *points, size_t variable)
{
    Points column = {points->count, 1, NEW(double, points->count),
                     duplicate(points->weights, points->count, sizeof(double))};
    for (size_t i = 0; i < points->count; i++)
        column.numbers[i] = points->numbers[i * points->width + variable];
    points_sort(&column);
    return column;
}

void points_put(const Points *points, const Names *variables, Table *out)
{
    SCOPED(names_free) Names numbers = {0};
    names_add_numbers(&numbers, points->count);
    table_put_value(out, "points", (double)points->count);
    table_put_array(out, "point", (Axes){&numbers, variables}, points->numbers);
    table_put_array(out, "point_weight", (Axes){&numbers}, points->weights);
    if (points->remainders)
        table_put_array(out, "point_remainder", (Axes){&numbers, .sparse = true}, points->remainders);
}

static bool load_weights(Points *points, const Table *table, const Names *numbers, Error *error)
{
    for (size_t i = 0; i < points->count; i++)
        points->weights[i] = 1;
    if (table_has(table, "point_weight") &&
        !table_get_array(table, "point_weight", (Axes){numbers}, points->weights, error))
        return false;
    for (size_t i = 0; i < points->count; i++)
        if (!(points->weights[i] > 0))
            return fail(error, "the weight of point %.60s is %g; it must be above 0", names_at(numbers, i),
                        points->weights[i]);
    if (!isfinite(points_total_weight(points)))
        return fail(error, "the sum of \"point_weight\" is too large for a double; correct it");
    return true;
}

static bool load_remainders(Points *points, const Table *table, const Names *numbers, Error *error)
{
    if (!table_has(table, "point_remainder"))
        return true;
    points->remainders = NEW(double, points->count);
    if (!table_get_array(table, "point_remainder", (Axes){numbers, .sparse = true}, points->remainders,
                         error))
        return false;
    for (size_t i = 0; i < points->count; i++)
        if (points->width > 1 || fabs(points->remainders[i]) > 0x1p-53 * fabs(points->numbers[i]))
            return fail(error, "\"point_remainder\" is only for what rounding takes from the points of one "
                               "variable; remove it");
    return true;
}

bool points_load_places(Points *points, Names *numbers, const Table *table, const Names *variables,
                        Error *error)
{
    table_names(table, "point", FIELD_COMPONENT, numbers);
    const size_t count = numbers->count, width = variables->count;
    if (!count)
        return fail(error, "the model has no numbered \"point\" rows, such as \"point,1,x,,2.5\"; add them");
    if (table_has(table, "points") && table_value(table, "points") != (double)count)
        return fail(error,
                    "\"points\" is %g, and the model has %zu; restore those that are lost, or correct it",
                    table_value(table, "points"), count);
    if (!memory_admits((double)count * (double)width, error))
        return false;
    *points = (Points){count, width, NEW(double, count *width), NEW(double, count)};
    return table_get_array(table, "point", (Axes){numbers, variables}, points->numbers, error);
}

bool points_load(Points *points, const Table *table, const Names *variables, Error *error)
{
    SCOPED(names_free) Names numbers = {0};
    if (!points_load_places(points, &numbers, table, variables, error) ||
        !load_weights(points, table, &numbers, error) || !load_remainders(points, table, &numbers, error))
        return false;
    points_sort(points);
    return true;
}
