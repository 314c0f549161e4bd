#include "num/order.h"

#include "base/memory.h"

typedef struct {
    double value;
    size_t index;
} Ranked;

static int largest_first(const void *first, const void *second)
{
    const Ranked *a = first, *b = second;
    if (a->value != b->value)
        return a->value > b->value ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

size_t *order_above(const double *values, size_t size, double least, size_t *count)
{
    OWNED Ranked *ranked = reallocate(NULL, size, sizeof *ranked);
    *count = 0;
    for (size_t index = 0; index < size; index++)
        if (values[index] > least)
            ranked[(*count)++] = (Ranked){values[index], index};
    qsort(ranked, *count, sizeof *ranked, largest_first);
    size_t *order = NEW(size_t, *count);
    for (size_t i = 0; i < *count; i++)
        order[i] = ranked[i].index;
    return order;
}
