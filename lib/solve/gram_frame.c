/* Choosing a Gram's frame, moving its sums to another, and merging two Grams in a common one. */
#include "solve/gram.h"

#include <assert.h>

/* The scale of a linear term only keeps its squares in range, so it goes in steps of 2^64 and is mostly 1. */
enum { LINEAR_SCALE_STEP = 64 };
enum { INDICATORS_AHEAD = 8 };

/* Round numbers, so that most blocks agree on most features and merge without moving. */
Frame gram_frame_for(const Formula *formula, size_t feature, double mean, double deviation)
{
    if (!formula->movable[feature]) {
        deviation = hypot(mean, deviation);
        mean = 0;
    }
    const double size = deviation > 0 ? deviation : fabs(mean);
    if (!(size > 0x1p-1000 && size < 0x1p1000))
        return (Frame){isfinite(mean) ? mean : 0, 1};
    const int exponent = ilogb(size);
    const bool linear = formula->degree <= 1;
    const double grid = ldexp(1, exponent + (linear ? 2 : -2));
    return (Frame){deviation > 0 ? mean - remainder(mean, grid) : mean,
                   ldexp(1, linear ? exponent / LINEAR_SCALE_STEP * LINEAR_SCALE_STEP : exponent + 1)};
}

typedef struct {
    double mean, deviation;
} Location;

/* Of a feature that is a term by itself. */
static Location location_of(const Gram *gram, size_t feature)
{
    const size_t term = gram->formula->lone_monomials[feature];
    const Frame frame = gram->frame[feature];
    const Wide weight = gram->products[0], mean = wide_divide(gram->products[packed_at(term, 0)], weight);
    const Wide variance = wide_add_product(wide_divide(gram->products[packed_at(term, term)], weight),
                                           wide_negated(mean), mean);
    return (Location){frame.centre + mean.high * frame.scale, sqrt(fmax(variance.high, 0)) * frame.scale};
}

/* The frame that suits the rows of both. A feature that is only in products keeps its centre. */
static Frame common_frame(const Gram *gram, const Gram *other, size_t feature)
{
    if (gram->formula->lone_monomials[feature] == NOT_FOUND)
        return (Frame){gram->frame[feature].centre,
                       fmax(gram->frame[feature].scale, other->frame[feature].scale)};
    const double share = gram_weight(other) / (gram_weight(gram) + gram_weight(other));
    const Location ours = location_of(gram, feature);
    if (other == gram)
        return gram_frame_for(gram->formula, feature, ours.mean, ours.deviation);
    const Location theirs = location_of(other, feature);
    const double gap = theirs.mean - ours.mean;
    const double within = hypot(sqrt(1 - share) * ours.deviation, sqrt(share) * theirs.deviation);
    return gram_frame_for(gram->formula, feature, ours.mean + share * gap,
                          hypot(within, sqrt(share * (1 - share)) * gap));
}

static void centre_on(Gram *gram, const Gram *other)
{
    const size_t size = formula_frame_size(gram->formula);
    OWNED Frame *frame = NEW(Frame, size);
    for (size_t feature = 0; feature < size; feature++)
        frame[feature] = common_frame(gram, other, feature);
    gram_move(gram, frame);
}

void gram_recentre(Gram *gram) { centre_on(gram, gram); }

/* The pairs of cells that share a row, and have more than their counts to move. */
typedef struct {
    const Gram *gram;
    const GramCell **starting; /* by indicator: the cell that it is the first of, or NULL */
    const GramCell **pairs;
    size_t count, capacity;
} CellPairs;

static const Monomials *monomials_of(const Gram *gram, const GramCell *cell)
{
    return &gram->formula->blocks[cell->block].monomials;
}

static void note_pair(void *context, size_t row, size_t column, Wide sum)
{
    (void)sum;
    CellPairs *found = context;
    const GramCell *a = found->starting[row], *b = found->starting[column];
    if (!a || !b || monomials_of(found->gram, a)->count * monomials_of(found->gram, b)->count == 1)
        return;
    RESERVE(found->pairs, found->capacity, found->count + 2);
    found->pairs[found->count++] = a;
    found->pairs[found->count++] = b;
}

/* The sums of two cells' indicators are a small dense matrix, whose rows and columns move in turn. */
static void move_pair(Gram *gram, const GramCell *a, const GramCell *b, const Frame *frame)
{
    const Monomials *down = monomials_of(gram, a), *across = monomials_of(gram, b);
    const size_t width = across->count;
    assert(width > 0);
    OWNED Wide *sums = NEW(Wide, down->count * width);
    for (size_t at = 0; at < down->count * width; at++)
        sums[at] = *sparse_sums_at(&gram->crossed, a->first + at / width, b->first + at % width);
    for (size_t i = 0; i < down->count; i++)
        monomials_move_sums(across, gram->frame, frame, sums + i * width, 1);
    for (size_t j = 0; j < width; j++)
        monomials_move_sums(down, gram->frame, frame, sums + j, width);
    for (size_t at = 0; at < down->count * width; at++)
        *sparse_sums_at(&gram->crossed, a->first + at / width, b->first + at % width) = sums[at];
}

static void move_indicators(Gram *gram, const Frame *frame)
{
    const size_t stride = gram_border_stride(gram);
    for (size_t i = 0; i < gram->crossed.size; i++)
        monomials_move_sums(&gram->formula->blocks[0].monomials, gram->frame, frame,
                            gram->border + i * stride, 1);
    OWNED const GramCell **starting = NEW(const GramCell *, gram->crossed.size);
    for (const GramCell *cell = gram->cells; cell < gram->cells + gram->cell_keys.count; cell++) {
        starting[cell->first] = cell;
        for (size_t j = 0; monomials_of(gram, cell)->count > 1 && j < gram_dense_count(gram); j++)
            monomials_move_sums(monomials_of(gram, cell), gram->frame, frame,
                                gram->border + cell->first * stride + j, stride);
    }
    CellPairs found = {gram, starting};
    if (gram->crossed.size > gram->cell_keys.count)
        sparse_sums_visit(&gram->crossed, note_pair, &found);
    for (size_t i = 0; i < found.count; i += 2)
        move_pair(gram, found.pairs[i], found.pairs[i + 1], frame);
    free(found.pairs);
}

void gram_move(Gram *gram, const Frame *frame)
{
    const size_t size = formula_frame_size(gram->formula);
    if (!frames_differ(gram->frame, frame, size))
        return;
    monomials_move_products(&gram->formula->blocks[0].monomials, gram->frame, frame, gram->products);
    if (gram->crossed.size)
        move_indicators(gram, frame);
    memcpy(gram->frame, frame, size * sizeof *frame);
}

/* Sets where another Gram's cells start here. Looking them up together hides the cache's misses. */
static bool find_cells(Gram *gram, const Gram *other, size_t *indicators, Error *error)
{
    const size_t count = other->cell_keys.count;
    OWNED uint32_t *found = NEW(uint32_t, count);
    names_find_each(&gram->cell_keys, &other->cell_keys, count, found);
    for (size_t cell = 0; cell < count; cell++) {
        size_t *own = indicators + other->cells[cell].first;
        if (found[cell] != UINT32_MAX)
            own[0] = gram->cells[found[cell]].first;
        else if (!gram_find_cell(gram, names_text(&other->cell_keys, cell), own, error))
            return false;
        for (size_t m = 1; m < monomials_of(other, &other->cells[cell])->count; m++)
            own[m] = own[0] + m;
    }
    return true;
}

static bool add_indicators(Gram *gram, const Gram *other, Error *error)
{
    const size_t stride = gram_border_stride(gram), count = other->crossed.size;
    OWNED size_t *indicators = NEW(size_t, count);
    if (!find_cells(gram, other, indicators, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const Wide *ahead = gram->border + indicators[smaller(i + INDICATORS_AHEAD, count - 1)] * stride;
        __builtin_prefetch(ahead, 1);
        __builtin_prefetch(ahead + stride / 2, 1);
        __builtin_prefetch(ahead + stride - 1, 1);
        wide_add_scaled(gram->border + indicators[i] * stride, wide(1), other->border + i * stride, stride);
    }
    sparse_sums_add(&gram->crossed, &other->crossed, indicators);
    return true;
}

bool gram_merge(Gram *gram, const Gram *other, Error *error)
{
    const Formula *formula = gram->formula;
    if (!(gram_weight(other) > 0))
        return true;
    if (gram_weight(gram) > 0)
        centre_on(gram, other);
    else
        memcpy(gram->frame, other->frame, formula_frame_size(formula) * sizeof(Frame));
    SCOPED(gram_release) Gram *moved = NULL;
    if (frames_differ(other->frame, gram->frame, formula_frame_size(formula))) {
        moved = gram_copy(other);
        gram_move(moved, gram->frame);
        other = moved;
    }
    wide_add_scaled(gram->products, wide(1), other->products, packed_row(gram_dense_count(gram)));
    gram->rows += other->rows;
    return !other->crossed.size || add_indicators(gram, other, error);
}
