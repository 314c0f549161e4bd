#include "design/monomials.h"

#include <assert.h>

#include "num/wide_matrix.h"

static Text key_of(uint32_t tag, Monomial monomial, uint32_t words[MOST_DEGREE + 1])
{
    assert(monomial.degree <= MOST_DEGREE);
    words[0] = tag;
    for (size_t i = 0; i < monomial.degree; i++)
        words[1 + i] = monomial.features[i];
    return (Text){(const char *)words, (1 + monomial.degree) * sizeof *words};
}

size_t monomials_find(const Monomials *list, uint32_t tag, Monomial monomial)
{
    uint32_t words[MOST_DEGREE + 1];
    return names_find_text(&list->keys, key_of(tag, monomial, words));
}

size_t monomials_add(Monomials *list, uint32_t tag, Monomial monomial)
{
    uint32_t words[MOST_DEGREE + 1];
    const Text key = key_of(tag, monomial, words);
    const size_t index = names_add_text(&list->keys, key);
    if (index < list->count)
        return index;
    const size_t start = index ? list->ends[index - 1] : 0, end = start + 1 + monomial.degree;
    RESERVE(list->words, list->words_capacity, end);
    RESERVE(list->ends, list->ends_capacity, index + 1);
    memcpy(list->words + start, words, key.length);
    list->ends[index] = end;
    list->plain += list->plain == index &&
                   (index ? monomial.degree == 1 && monomial.features[0] == index - 1 : !monomial.degree);
    list->count++;
    list->degree = larger(list->degree, monomial.degree);
    return index;
}

size_t monomials_lowered(const Monomials *list, size_t index, uint32_t feature)
{
    const Monomial monomial = monomials_at(list, index);
    uint32_t rest[MOST_DEGREE];
    size_t kept = 0;
    for (size_t i = 0; i < monomial.degree; i++)
        if (kept < i || monomial.features[i] != feature)
            rest[kept++] = monomial.features[i];
    return monomials_find(list, *monomials_words(list, index), (Monomial){kept, rest});
}

/* How many times the feature at `place` occurs from there on. */
static size_t exponent_from(Monomial monomial, size_t place)
{
    size_t end = place;
    while (end < monomial.degree && monomial.features[end] == monomial.features[place])
        end++;
    return end - place;
}

void monomials_limit_moves(const Monomials *list, bool in_order, bool *movable)
{
    for (size_t index = 0; index < list->count; index++) {
        const Monomial monomial = monomials_at(list, index);
        for (size_t i = 0; i < monomial.degree; i += exponent_from(monomial, i))
            if (monomials_lowered(list, index, monomial.features[i]) >= (in_order ? index : list->count))
                movable[monomial.features[i]] = false;
    }
}

typedef struct {
    ShiftStep step;
    uint32_t pass, exponent;
} RankedStep;

static int compare_steps(const void *left, const void *right)
{
    const RankedStep *a = left, *b = right;
    const uint32_t ours[] = {a->step.feature, a->pass, b->exponent, a->step.to};
    const uint32_t theirs[] = {b->step.feature, b->pass, a->exponent, b->step.to};
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        if (ours[i] != theirs[i])
            return ours[i] < theirs[i] ? -1 : 1;
    return 0;
}

/*
 * Powers of z + b come from powers of z by the Taylor shift, which needs no binomial coefficients. It makes
 * several passes over one feature. Pass p adds b times the next lower power to each power from the p-th up,
 * highest first. The features are shifted one after another.
 */
void monomials_plan_moves(Monomials *list, const bool *movable)
{
    OWNED RankedStep *ranked = NEW(RankedStep, list->count ? list->ends[list->count - 1] : 0);
    size_t count = 0;
    for (uint32_t index = 0; index < list->count; index++) {
        const Monomial monomial = monomials_at(list, index);
        for (size_t i = 0; i < monomial.degree; i += exponent_from(monomial, i)) {
            const uint32_t feature = monomial.features[i], exponent = (uint32_t)exponent_from(monomial, i);
            if (!movable[feature])
                continue;
            const size_t lower = monomials_lowered(list, index, feature);
            assert(lower != NOT_FOUND);
            for (uint32_t pass = 1; pass <= exponent; pass++)
                ranked[count++] = (RankedStep){{feature, index, (uint32_t)lower}, pass, exponent};
        }
    }
    qsort(ranked, count, sizeof *ranked, compare_steps);
    list->steps = reallocate(list->steps, count, sizeof *list->steps);
    list->step_count = count;
    for (size_t i = 0; i < count; i++)
        list->steps[i] = ranked[i].step;
}

void monomials_free(Monomials *list)
{
    names_free(&list->keys);
    free(list->words);
    free(list->ends);
    free(list->steps);
    *list = (Monomials){0};
}

void monomials_evaluate(const Monomials *list, size_t count, const double *features, double *out)
{
    const size_t plain = smaller(list->plain, count);
    assert(plain > 0);
    out[0] = 1;
    if (plain > 1)
        memcpy(out + 1, features, (plain - 1) * sizeof *out);
    for (size_t index = plain; index < count; index++) {
        const Monomial monomial = monomials_at(list, index);
        double product = 1;
        for (size_t i = 0; i < monomial.degree; i++)
            product *= features[monomial.features[i]];
        out[index] = product;
    }
}

void monomial_name(Monomial monomial, const Names *features, Buffer *out)
{
    for (size_t i = 0; i < monomial.degree; i += exponent_from(monomial, i)) {
        if (i)
            buffer_add_byte(out, '*');
        buffer_add(out, names_text(features, monomial.features[i]));
        if (exponent_from(monomial, i) > 1)
            buffer_printf(out, "^%zu", exponent_from(monomial, i));
    }
}

bool frames_differ(const Frame *a, const Frame *b, size_t features)
{
    for (size_t feature = 0; feature < features; feature++)
        if (frame_at(a, feature).centre != frame_at(b, feature).centre ||
            frame_at(a, feature).scale != frame_at(b, feature).scale)
            return true;
    return false;
}

/* A feature in frame `to` is 2^k times itself in `from`, plus this shift. Both parts are exact. */
static Wide shift_of(const Frame *from, const Frame *to, size_t feature)
{
    const Frame target = frame_at(to, feature);
    const Wide gap = wide_sum_of(frame_at(from, feature).centre, -target.centre);
    return (Wide){gap.high / target.scale, gap.low / target.scale};
}

/* The sum of k over a monomial's features. It is kept as an exponent, since 2^k may be past a double. */
static int stretch_of(const Monomials *list, size_t index, const Frame *from, const Frame *to)
{
    const Monomial monomial = monomials_at(list, index);
    int stretch = 0;
    for (size_t i = 0; i < monomial.degree; i++) {
        const double before = frame_at(from, monomial.features[i]).scale;
        const double after = frame_at(to, monomial.features[i]).scale;
        /* A scale that a spreadsheet has rounded may lie just under its power of two. */
        if (before != after)
            stretch += ilogb(1.25 * before) - ilogb(1.25 * after);
    }
    return stretch;
}

static Wide stretched(Wide x, int stretch)
{
    return stretch ? (Wide){ldexp(x.high, stretch), ldexp(x.low, stretch)} : x;
}

/* Weights move by the transpose of the inverse map, so the steps run backward. */
static void move_weights(const Monomials *list, const Frame *from, const Frame *to, bool bounding,
                         Wide *weights)
{
    for (size_t i = list->step_count; i-- > 0;) {
        const ShiftStep step = list->steps[i];
        if (weights[step.to].high == 0)
            continue;
        const Wide shift = shift_of(to, from, step.feature);
        weights[step.from] =
            wide_add_product(weights[step.from], bounding ? wide(fabs(shift.high)) : shift, weights[step.to]);
    }
    for (size_t index = 0; index < list->count; index++)
        if (weights[index].high != 0)
            weights[index] = stretched(weights[index], stretch_of(list, index, to, from));
}

void monomials_move_weights(const Monomials *list, const Frame *from, const Frame *to, Wide *weights)
{
    move_weights(list, from, to, false, weights);
}

void monomials_move_bounds(const Monomials *list, const Frame *from, const Frame *to, Wide *bounds)
{
    move_weights(list, from, to, true, bounds);
}

void monomials_move_sums(const Monomials *list, const Frame *from, const Frame *to, Wide *sums, size_t stride)
{
    for (size_t index = 0; index < list->count; index++)
        sums[index * stride] = stretched(sums[index * stride], stretch_of(list, index, from, to));
    for (size_t i = 0; i < list->step_count; i++) {
        const ShiftStep step = list->steps[i];
        const Wide shift = shift_of(from, to, step.feature);
        if (shift.high != 0)
            sums[step.to * stride] =
                wide_add_product(sums[step.to * stride], shift, sums[step.from * stride]);
    }
}

void monomials_move_products(const Monomials *list, const Frame *from, const Frame *to, Wide *products)
{
    const size_t n = list->count;
    OWNED int *stretches = NEW(int, n);
    bool any = false;
    for (size_t i = 0; i < n; i++) {
        stretches[i] = stretch_of(list, i, from, to);
        any |= stretches[i] != 0;
    }
    for (size_t i = 0; any && i < n; i++)
        for (size_t j = 0; j <= i; j++)
            products[packed_at(i, j)] = stretched(products[packed_at(i, j)], stretches[i] + stretches[j]);
    for (size_t i = 0; i < list->step_count; i++) {
        const ShiftStep step = list->steps[i];
        const Wide shift = shift_of(from, to, step.feature);
        if (shift.high == 0)
            continue;
        /* The diagonal takes the step twice: as a row's member, and then as a column's. */
        Wide *diagonal = &products[packed_at(step.to, step.to)];
        *diagonal = wide_add_product(*diagonal, shift, products[packed_at(step.to, step.from)]);
        for (size_t k = 0; k < n; k++)
            if (k != step.to)
                products[packed_at(step.to, k)] = wide_add_product(products[packed_at(step.to, k)], shift,
                                                                   products[packed_at(step.from, k)]);
        *diagonal = wide_add_product(*diagonal, shift, products[packed_at(step.to, step.from)]);
    }
}
