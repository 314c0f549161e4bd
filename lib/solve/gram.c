/* A Gram's columns and cells, and merging. */
#include "solve/gram.h"

#include <assert.h>

#include "base/limits.h"

/* Few levels for so many factors mean that most pairs of them occur, so those are stored whole. */
enum { PACKED_INDICATORS_PER_BLOCK = 8, MOST_PACKED_INDICATORS = 2048 };

Gram *gram_new(const Formula *formula, const double *placements, bool with_absorbed, Error *error)
{
    const size_t dense = formula->blocks[0].monomials.count;
    if (!memory_admits(4 * (double)dense * (double)dense, error))
        return NULL;
    Gram *gram = NEW(Gram, 1);
    gram->formula = formula;
    gram->placements = placements;
    gram->block_count = formula->block_count + (with_absorbed && formula->absorbed.count == 1);
    gram->frame = NEW(Frame, formula_frame_size(formula));
    for (size_t feature = 0; feature < formula_frame_size(formula); feature++)
        gram->frame[feature] = RAW_FRAME;
    gram->products = NEW(Wide, packed_row(dense));
    gram->cell_counts = gram->block_count > 1 ? NEW(size_t, gram->block_count) : NULL;
    gram->crossed.packed_limit =
        smaller(PACKED_INDICATORS_PER_BLOCK * formula->block_count, MOST_PACKED_INDICATORS);
    return gram;
}

Gram *gram_copy(const Gram *gram)
{
    const Formula *formula = gram->formula;
    Gram *copy = NEW(Gram, 1);
    *copy = (Gram){formula, gram->placements, gram->block_count, .rows = gram->rows,
                   .crossed = sparse_sums_copy(&gram->crossed)};
    copy->frame = duplicate(gram->frame, formula_frame_size(formula), sizeof(Frame));
    copy->products = duplicate(gram->products, packed_row(gram_dense_count(gram)), sizeof(Wide));
    if (gram->block_count == 1)
        return copy;
    names_add_all(&copy->cell_keys, &gram->cell_keys);
    copy->cell_capacity = gram->cell_keys.count;
    copy->border_capacity = gram->crossed.size * gram_border_stride(gram);
    copy->cells = duplicate(gram->cells, copy->cell_capacity, sizeof(GramCell));
    copy->cell_counts = duplicate(gram->cell_counts, gram->block_count, sizeof(size_t));
    copy->border = duplicate(gram->border, copy->border_capacity, sizeof(Wide));
    return copy;
}

void gram_destroy(Gram *gram)
{
    if (!gram)
        return;
    names_free(&gram->cell_keys);
    sparse_sums_free(&gram->crossed);
    free(gram->frame);
    free(gram->products);
    free(gram->cells);
    free(gram->cell_counts);
    free(gram->border);
    free(gram);
}

void gram_key_begin(Buffer *key, size_t block)
{
    const uint32_t index = (uint32_t)block;
    key->length = 0;
    buffer_add(key, (Text){(const char *)&index, sizeof index});
}

void gram_key_add(Buffer *key, Text level)
{
    buffer_add(key, level);
    buffer_add_byte(key, '\0');
}

const char *gram_cell_levels(const Gram *gram, size_t cell)
{
    return names_at(&gram->cell_keys, cell) + sizeof(uint32_t);
}

/*
 * A design has a column for all but one of the cells of any block, and those of lone factors add up. So its
 * limit can be seen to be passed long before the design is made.
 */
static bool check_limit(const Gram *gram, size_t block, Error *error)
{
    const Formula *formula = gram->formula;
    size_t columns = gram_dense_count(gram) - formula->targets.count;
    for (size_t b = 1; b < formula->block_count; b++)
        if (formula->blocks[b].factor_count == 1 && gram->cell_counts[b])
            columns += (gram->cell_counts[b] - 1) * larger(formula->blocks[b].monomials.count - 1, 1);
    if (larger(columns, gram->cell_counts[block] * larger(formula->blocks[block].monomials.count - 1, 1)) >
        MOST_VARIABLES + 1)
        return fail(
            error,
            "the factors' levels pass the limit of 10,000 variables; check that they hold labels, or use -g");
    return true;
}

bool gram_find_cell(Gram *gram, Text key, size_t *first, Error *error)
{
    const size_t known = gram->cell_keys.count, cell = names_add_text(&gram->cell_keys, key);
    if (cell < known) {
        *first = gram->cells[cell].first;
        return true;
    }
    uint32_t block;
    memcpy(&block, key.bytes, sizeof block);
    assert(block > 0 && block < gram->block_count);
    const size_t stride = gram_border_stride(gram), count = gram->formula->blocks[block].monomials.count;
    *first = gram->crossed.size;
    RESERVE(gram->cells, gram->cell_capacity, cell + 1);
    RESERVE(gram->border, gram->border_capacity, (*first + count) * stride);
    memset(gram->border + *first * stride, 0, count * stride * sizeof(Wide));
    sparse_sums_grow(&gram->crossed, *first + count);
    gram->cells[cell] = (GramCell){block, (uint32_t)*first};
    gram->cell_counts[block]++;
    if (gram_cell_is_absorbed(gram, cell))
        return identifiers_admit(gram->cell_counts[block], error);
    return gram_column_count(gram) <= MOST_VARIABLES || check_limit(gram, block, error);
}

Wide *gram_at(Gram *gram, size_t i, size_t j)
{
    const size_t dense = gram_dense_count(gram), row = larger(i, j), column = smaller(i, j);
    if (row < dense)
        return &gram->products[packed_at(row, column)];
    if (column < dense)
        return &gram->border[(row - dense) * gram_border_stride(gram) + column];
    return sparse_sums_at(&gram->crossed, row - dense, column - dense);
}

typedef struct {
    SumVisitor *visit;
    void *context;
    size_t dense;
} Relay;

static void relay_crossed(void *context, size_t row, size_t column, Wide sum)
{
    const Relay *relay = context;
    relay->visit(relay->context, relay->dense + row, relay->dense + column, sum);
}

void gram_visit(const Gram *gram, SumVisitor *visit, void *context)
{
    const size_t dense = gram_dense_count(gram), stride = gram_border_stride(gram);
    for (size_t column = 0; column < dense; column++) {
        for (size_t row = column; row < gram_column_count(gram); row++) {
            const Wide sum = row < dense ? gram->products[packed_at(row, column)]
                                         : gram->border[(row - dense) * stride + column];
            if (sum.high != 0)
                visit(context, row, column, sum);
        }
    }
    sparse_sums_visit(&gram->crossed, relay_crossed, &(Relay){visit, context, dense});
}

bool gram_design(const Gram *gram, Design *design, const Reporter *reporter, Error *error)
{
    const Formula *formula = gram->formula;
    design_begin(design, formula, gram->placements);
    for (size_t cell = 0; cell < gram->cell_keys.count; cell++) {
        if (gram_cell_is_absorbed(gram, cell))
            continue;
        const TermBlock *block = &formula->blocks[gram->cells[cell].block];
        const char *level = gram_cell_levels(gram, cell);
        for (size_t i = 0; i < block->factor_count; i++, level += strlen(level) + 1)
            names_add(&design->levels[block->factors[i]], level);
    }
    if (!design_sort_levels(design, reporter, error) || !design_complete(design, error))
        return false;
    design_set_frame(design, gram->frame);
    return true;
}

size_t *gram_design_columns(const Gram *gram, const Design *design)
{
    const Formula *formula = gram->formula;
    const size_t dense = gram_dense_count(gram), terms = dense - formula->targets.count;
    size_t *columns = NEW(size_t, gram_column_count(gram));
    OWNED size_t *levels = NEW(size_t, formula->factor_keys.count);
    for (size_t j = 0; j < dense; j++)
        columns[j] = j < terms ? design_slots(design, 0, 0)[j] : design_width(design) + j - terms;
    for (size_t cell = 0; cell < gram->cell_keys.count; cell++) {
        const GramCell own = gram->cells[cell];
        columns[dense + own.first] = NOT_FOUND;
        if (gram_cell_is_absorbed(gram, cell))
            continue;
        const TermBlock *block = &formula->blocks[own.block];
        const char *level = gram_cell_levels(gram, cell);
        for (size_t i = 0; i < block->factor_count; i++, level += strlen(level) + 1) {
            levels[block->factors[i]] = names_find(&design->levels[block->factors[i]], level);
            assert(levels[block->factors[i]] != NOT_FOUND);
        }
        memcpy(columns + dense + own.first,
               design_slots(design, own.block, design_cell(design, block, levels)),
               block->monomials.count * sizeof *columns);
    }
    return columns;
}
