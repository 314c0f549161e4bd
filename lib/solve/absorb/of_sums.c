/* A level of weight W whose columns sum to s has the means s/W, and takes ssᵀ/W off the sums of products. */
#include "solve/absorb/absorption.h"

/* The sums of the levels with the terms' indicators. */
typedef struct {
    const size_t *columns;  /* by the Gram's column */
    const uint32_t *levels; /* by indicator: the absorbed level that it is, or UINT32_MAX */
    size_t dense;
    SparseSum *sums; /* each has a level for its row, and the design's column */
    size_t count, capacity;
} CrossedSums;

static void collect(void *context, size_t row, size_t column, Wide sum)
{
    CrossedSums *crossed = context;
    const size_t own = crossed->levels[row] != UINT32_MAX ? row : column;
    const size_t term = crossed->columns[crossed->dense + row + column - own];
    if (crossed->levels[own] == UINT32_MAX || term == NOT_FOUND)
        return;
    RESERVE(crossed->sums, crossed->capacity, crossed->count + 1);
    crossed->sums[crossed->count++] = (SparseSum){crossed->levels[own], (uint32_t)term, sum};
}

/* One level's sums that are not 0. The first is its weight. */
typedef struct {
    size_t count, *columns;
    Wide *sums;
} LevelSums;

static void take_level(Absorption *absorption, size_t level, const LevelSums *own, WideMatrix *products)
{
    double *means = absorption_of_level(absorption, 0, level);
    absorption->tables->weights[level] = own->sums[0].high;
    means[0] = 1;
    for (size_t a = 1; own->sums[0].high > 0 && a < own->count; a++) {
        const Wide mean = wide_divide(own->sums[a], own->sums[0]);
        means[own->columns[a]] = mean.high;
        for (size_t b = 1; b <= a; b++) {
            Wide *product = wide_matrix_at(products, own->columns[a], own->columns[b]);
            *product = wide_add_product(*product, wide_negated(mean), own->sums[b]);
        }
    }
}

/* Numbers the absorbed cells, and sets `indicators` by level. */
static uint32_t *number_levels(const Gram *gram, Names *names, uint32_t *indicators)
{
    uint32_t *levels = memset(NEW(uint32_t, gram->crossed.size), 0xFF, gram->crossed.size * sizeof(uint32_t));
    for (size_t cell = 0; cell < gram->cell_keys.count; cell++) {
        if (!gram_cell_is_absorbed(gram, cell))
            continue;
        const size_t level = names_append(names, text_of(gram_cell_levels(gram, cell)));
        indicators[level] = gram->cells[cell].first;
        levels[indicators[level]] = (uint32_t)level;
    }
    return levels;
}

/* Orders the crossed sums by level. */
static uint32_t *order_sums(const CrossedSums *crossed, size_t level_count, size_t *starts)
{
    OWNED uint32_t *levels = NEW(uint32_t, crossed->count);
    for (size_t i = 0; i < crossed->count; i++)
        levels[i] = crossed->sums[i].row;
    return order_by_id(levels, crossed->count, level_count, starts);
}

void absorption_of_sums(Absorption *absorption, const Gram *gram, System *within)
{
    const Names *names = &absorption->own_levels;
    const size_t dense = gram_dense_count(gram);
    OWNED uint32_t *indicators = NEW(uint32_t, gram->cell_keys.count);
    OWNED uint32_t *levels = number_levels(gram, &absorption->own_levels, indicators);
    OWNED size_t *columns = gram_design_columns(gram, absorption->design);
    absorption_set_levels(absorption, 0, names);
    CrossedSums crossed = {columns, levels, dense};
    sparse_sums_visit(&gram->crossed, collect, &crossed);
    OWNED SparseSum *sums = crossed.sums;
    OWNED size_t *starts = NEW(size_t, names->count + 1);
    OWNED uint32_t *order = order_sums(&crossed, names->count, starts);

    OWNED size_t *own_columns = NEW(size_t, absorption->width);
    OWNED Wide *own_sums = NEW(Wide, absorption->width);
    memcpy(own_columns, columns, dense * sizeof *columns);
    for (size_t level = 0; level < names->count; level++) {
        LevelSums own = {dense, own_columns, own_sums};
        memcpy(own_sums, gram->border + indicators[level] * gram_border_stride(gram), dense * sizeof(Wide));
        for (size_t i = starts[level]; sums && i < starts[level + 1]; i++, own.count++) {
            own_columns[own.count] = sums[order[i]].column;
            own_sums[own.count] = sums[order[i]].sum;
        }
        take_level(absorption, level, &own, &within->products);
    }
    for (size_t j = 1; j < absorption->width; j++)
        *wide_matrix_at(&within->products, j, 0) = wide(0);
}
