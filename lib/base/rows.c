#include "base/rows.h"

#include <math.h>

#include "base/limits.h"

enum { MOST_NARROW_NUMBERS = 4, ROWS_AHEAD = 32 };

Rows rows_slice(const Rows *rows, size_t first, size_t count)
{
    Rows slice = *rows;
    slice.count = count;
    slice.first += first;
    slice.numbers = rows_at(rows, first);
    if (rows->weights)
        slice.weights += first;
    if (rows->labels)
        slice.labels += first * rows->label_columns;
    return slice;
}

double rows_total_weight(const Rows *rows)
{
    if (!rows->weights)
        return (double)rows->count;
    long double total = 0;
    for (size_t i = 0; i < rows->count; i++)
        total += rows->weights[i];
    return (double)total;
}

Rows rows_fill(const Rows *rows, const double *values, size_t width, double *out)
{
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows_at(rows, i);
        for (size_t j = 0; j < rows->stride; j++)
            out[i * rows->stride + j] = j < width && isnan(row[j]) ? values[j] : row[j];
    }
    Rows filled = *rows;
    filled.numbers = out;
    return filled;
}

static bool labels_admit(size_t count, Error *error)
{
    if (count <= MOST_LABELS)
        return true;
    return fail(error, "more than 100,000 classes or categories, which is the limit; check that the column "
                       "holds labels and not measurements or identifiers");
}

bool identifiers_admit(size_t count, Error *error)
{
    if (count <= MOST_IDENTIFIERS)
        return true;
    return fail(error, "more than 10,000,000 clusters or absorbed levels, which is the limit; check that the "
                       "column holds labels and not measurements");
}

bool label_admit(Names *known, Text label, size_t *index, Error *error)
{
    *index = names_add_text(known, label);
    return labels_admit(known->count, error);
}

/* Each level is looked up once, unless the rows are so few that a table of levels would cost more. */
static void identify(const Rows *rows, size_t column, Names *known, uint32_t *ids)
{
    const size_t levels = rows->levels[column].count;
    OWNED uint32_t *memo = levels <= 16 * (rows->count - 1) ? reallocate(NULL, levels, sizeof *memo) : NULL;
    if (memo && levels <= 2 * rows->count)
        names_find_each(known, &rows->levels[column], levels, memo);
    else if (memo)
        memset(memo, 0xFF, levels * sizeof *memo);
    for (size_t row = 0; row < rows->count; row++) {
        const uint32_t level = rows->labels[row * rows->label_columns + column];
        ids[row] = memo ? memo[level] : UINT32_MAX;
        if (ids[row] != UINT32_MAX)
            continue;
        ids[row] = (uint32_t)names_add_text(known, rows_label(rows, row, column));
        if (memo)
            memo[level] = ids[row];
    }
}

bool rows_identify(const Rows *rows, size_t column, Names *known, uint32_t *ids, Error *error)
{
    identify(rows, column, known, ids);
    return labels_admit(known->count, error);
}

bool rows_identify_many(const Rows *rows, size_t column, Names *known, uint32_t *ids, Error *error)
{
    identify(rows, column, known, ids);
    return identifiers_admit(known->count, error);
}

static void make_room(RowList *list, const Rows *like, size_t more)
{
    if (list->count + more <= list->capacity)
        return;
    list->capacity = larger(list->count + more, 2 * list->capacity);
    list->stride = like->stride;
    list->label_columns = like->label_columns;
    list->numbers = reallocate(list->numbers, list->capacity * list->stride, sizeof(double));
    if (like->weights)
        list->weights = reallocate(list->weights, list->capacity, sizeof(double));
    if (like->label_columns)
        list->labels = reallocate(list->labels, list->capacity * list->label_columns, sizeof(uint32_t));
}

/* A call to memcpy would be most of the time for a narrow row. */
static inline void copy_numbers(double *to, const double *from, size_t count)
{
    if (count > MOST_NARROW_NUMBERS) {
        memcpy(to, from, count * sizeof *to);
        return;
    }
#pragma GCC unroll 4
    for (size_t j = 0; j < MOST_NARROW_NUMBERS; j++)
        if (j < count)
            to[j] = from[j];
}

void row_list_gather(RowList *list, const Rows *from, const uint32_t *rows, size_t count)
{
    make_room(list, from, count);
    const size_t first = list->count, stride = list->stride, columns = list->label_columns;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(rows_at(from, rows[smaller(i + ROWS_AHEAD, count - 1)]));
        copy_numbers(list->numbers + (first + i) * stride, rows_at(from, rows[i]), stride);
    }
    for (size_t i = 0; list->weights && i < count; i++)
        list->weights[first + i] = rows_weight(from, rows[i]);
    for (size_t j = 0; j < columns; j++)
        for (size_t i = 0; i < count; i++)
            list->labels[(first + i) * columns + j] = from->labels[rows[i] * columns + j];
    list->count += count;
}

void row_list_add(RowList *list, const Rows *from, size_t row)
{
    make_room(list, from, 1);
    copy_numbers(list->numbers + list->count * list->stride, rows_at(from, row), list->stride);
    if (list->weights)
        list->weights[list->count] = rows_weight(from, row);
    for (size_t j = 0; j < list->label_columns; j++)
        list->labels[list->count * list->label_columns + j] = from->labels[row * list->label_columns + j];
    list->count++;
}

Rows row_list_view(const RowList *list, const Names *levels)
{
    return (Rows){list->count,         list->stride, list->numbers, list->weights,
                  list->label_columns, list->labels, levels};
}

void row_list_free(RowList *list)
{
    free(list->numbers);
    free(list->weights);
    free(list->labels);
    *list = (RowList){0};
}

/* A counting sort. It fills each id's range from the end, which keeps the order within an id. */
enum { CACHED_KINDS = 1 << 13 };

uint32_t *order_by_id(const uint32_t *ids, size_t count, size_t kinds, size_t *starts)
{
    memset(starts, 0, (kinds + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        if (ids[i] < kinds)
            starts[ids[i]]++;
    for (size_t id = 1; id <= kinds; id++)
        starts[id] += starts[id - 1];
    uint32_t *order = reallocate(NULL, starts[kinds], sizeof *order);
    for (size_t i = count; i-- > 0;) {
        /* With many kinds, each write is far from the last. */
        if (kinds > CACHED_KINDS && i >= ROWS_AHEAD && ids[i - ROWS_AHEAD] < kinds)
            __builtin_prefetch(order + starts[ids[i - ROWS_AHEAD]], 1);
        if (ids[i] < kinds)
            order[--starts[ids[i]]] = (uint32_t)i;
    }
    return order;
}
