/*
 * Selection by radix. A double's bits, with a small change for the sign, sort as the numbers do. Each pass
 * finds one more digit of every wanted order statistic: it adds up the weights, by their next digit, of the
 * values that share the digits found so far, and picks the digit where the running weight passes the rank.
 * R's quantile at p lies between the order statistics on either side of the rank (N - 1)p.
 */
#include "design/quantiles.h"

#include <math.h>

#include "base/sortable.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, KEY_BITS = 64 };

typedef struct {
    QuantileSource source;
    size_t count;       /* of order statistics */
    uint64_t *prefixes; /* the digits found so far of each, sorted */
    unsigned shift;     /* of the next digit */
    double *weights;    /* by digit, for the first order statistic with each prefix */
} RadixSelection;

/* The weights of the values with this prefix, or NULL if no order statistic has it. */
static double *weights_of(const RadixSelection *selection, uint64_t prefix)
{
    const uint64_t *sorted = selection->prefixes;
    size_t low = 0, high = selection->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (sorted[middle] < prefix)
            low = middle + 1;
        else
            high = middle;
    }
    return low < selection->count && sorted[low] == prefix ? selection->weights + low * DIGITS : NULL;
}

static void count_digits(void *context, void *part, const Rows *rows)
{
    (void)part;
    const RadixSelection *selection = context;
    for (size_t row = 0; row < rows->count; row++) {
        const double value = rows_at(rows, row)[selection->source.column];
        const uint64_t leading = sortable_key(value) >> selection->shift;
        double *weights = weights_of(selection, leading >> DIGIT_BITS);
        if (weights && value >= selection->source.low && value <= selection->source.high)
            weights[leading % DIGITS] += rows_weight(rows, row);
    }
}

/* The digit that holds the rank, or else the last that has weight. Takes the weight before it off the rank.
 */
static uint64_t choose_digit(const double *weights, double *rank)
{
    size_t last = DIGITS - 1;
    while (last && weights[last] == 0)
        last--;
    size_t digit = 0;
    for (; digit < last && *rank >= weights[digit]; digit++)
        *rank -= weights[digit];
    return digit;
}

static int compare_keys(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static double position_of(size_t quantile, size_t count, double total)
{
    return fmax(total - 1, 0) * ((double)(quantile + 1) / (double)(count + 1));
}

bool quantiles_evenly(const Store *rows, QuantileSource source, size_t count, double *quantiles, Error *error)
{
    const size_t wanted = 2 * count;
    OWNED uint64_t *keys = NEW(uint64_t, wanted);
    OWNED uint64_t *sorted = NEW(uint64_t, wanted);
    OWNED double *weights = NEW(double, wanted *DIGITS);
    OWNED double *ranks = NEW(double, wanted);
    RadixSelection selection = {source, wanted, sorted, KEY_BITS, weights};
    double total = 0;
    for (bool first = true; selection.shift; first = false) {
        selection.shift -= DIGIT_BITS;
        memset(weights, 0, wanted * DIGITS * sizeof *weights);
        qsort(memcpy(sorted, keys, wanted * sizeof *keys), wanted, sizeof *keys, compare_keys);
        if (!rows->run(rows, &(Pass){&selection, .commit = count_digits}, error))
            return false;
        for (size_t digit = 0; first && digit < DIGITS; digit++)
            total += weights[digit];
        for (size_t i = 0; i < wanted; i++) {
            if (first)
                ranks[i] = floor(position_of(i / 2, count, total)) + (double)(i % 2);
            keys[i] = keys[i] << DIGIT_BITS | choose_digit(weights_of(&selection, keys[i]), &ranks[i]);
        }
    }
    if (!(total > 0))
        return fail(error, "no value lies within its Boundary.knots; widen them");
    if (total < 2 && rows->weight < (double)rows->count)
        return fail(error, "its knots count the weights as rows, and they sum to %g; scale them up", total);
    for (size_t i = 0; i < count; i++) {
        const double below = sortable_value(keys[2 * i]), above = sortable_value(keys[2 * i + 1]);
        const double position = position_of(i, count, total), share = position - floor(position);
        quantiles[i] = below == above ? below : (1 - share) * below + share * above;
    }
    return true;
}
