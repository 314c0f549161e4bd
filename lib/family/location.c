/*
 * A model records no ranges of its inputs, but much that implies them. A basis has its ends. The sums of a
 * variable and of its square give its mean and deviation, and a frame gives a rough centre. These belong to a
 * formula's variables, such as log(x). If such an expression is monotonic in one input, bisection takes them
 * back to that input. Failing all that, the breaks of a cut are a guide.
 */
#include "family/location.h"

#include "design/formula.h"
#include "family/lookup.h"

/* An expression is inverted between the powers of two up to this one, of either sign. */
enum { FARTHEST_EXPONENT = 64, RUNGS = 4 * FARTHEST_EXPONENT + 3, BISECTIONS = 60 };

/* A variable of the model, as a function of one input. */
typedef struct {
    const Node *node; /* NULL if it is the input itself */
    size_t input;
    double *numbers; /* room for a row of the formula's inputs */
} Mapping;

static double map(const Mapping *mapping, double x)
{
    mapping->numbers[mapping->input] = x;
    return expression_value(mapping->node, &(Cells){mapping->numbers, NULL});
}

/* The powers of two and their negatives in rising order, with 0 between. */
static double rung(int index)
{
    const int step = index - RUNGS / 2;
    return step ? copysign(ldexp(1, abs(step) - 1 - FARTHEST_EXPONENT), step) : 0;
}

static double bisect(const Mapping *mapping, double value, double low, double high)
{
    const bool starts_below = map(mapping, low) < value;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        if ((map(mapping, middle) < value) == starts_below)
            low = middle;
        else
            high = middle;
    }
    return high;
}

/* The input at which the variable has a value. NaN if there is none, or more than one. */
static double invert(const Mapping *mapping, double value)
{
    if (!mapping->node)
        return value;
    int crossings = 0, found = 0;
    for (int i = 1; i < RUNGS; i++) {
        const double before = map(mapping, rung(i - 1)), after = map(mapping, rung(i));
        if (isfinite(before) && isfinite(after) && (before < value) != (after < value)) {
            crossings++;
            found = i;
        }
    }
    return crossings == 1 ? bisect(mapping, value, rung(found - 1), rung(found)) : NAN;
}

/* The same, but NaN if a pole lies between that input and the one for the variable's mean. */
static double invert_beside(const Mapping *mapping, double value, double mean)
{
    const double x = invert(mapping, value);
    if (!mapping->node)
        return x;
    const double between = map(mapping, (x + invert(mapping, mean)) / 2);
    return between >= fmin(value, mean) && between <= fmax(value, mean) ? x : NAN;
}

static void widen(Location *location, double value)
{
    if (!isfinite(value))
        return;
    location->low = fmin(location->low, value);
    location->high = fmax(location->high, value);
}

static bool has_range(const Location *location) { return location->low < location->high; }

typedef struct {
    double sum, squares;
} PowerSums;

/* A feature that only multiplies one factor has its sums by level. */
static PowerSums sum_over_levels(const Table *table, const char *products, const char *feature,
                                 const char *factor)
{
    SCOPED(buffer_free) Buffer start = {0};
    buffer_printf(&start, "%s*%s=", feature, factor);
    PowerSums sums = {0, 0};
    bool found = false;
    FOR_ENTRIES (i, table, products) {
        const char *row = table_field(table, i, FIELD_ROW), *column = table_field(table, i, FIELD_COLUMN);
        if (!text_starts_with(text_of(column), buffer_string(&start)))
            continue;
        found = true;
        if (strcmp(row, INTERCEPT) == 0)
            sums.sum += table->entries[i].value;
        if (strcmp(row, column) == 0)
            sums.squares += table->entries[i].value;
    }
    return found ? sums : (PowerSums){NAN, NAN};
}

typedef struct {
    const Model *model;
    const Table *table;
    Location location;
} Search;

/* Takes two standard deviations about a feature's mean, or less where the expression does not go so far. */
static void take_sums(Search *search, const Mapping *mapping, const char *feature, const char *prefix)
{
    const Table *table = search->table;
    SCOPED(arena_free) Arena arena = {0};
    Names *parameters = arena_names(&arena);
    names_add_format(parameters, "%sproduct", prefix);
    names_add_format(parameters, "%sframe", prefix);
    const char *products = names_at(parameters, 0), *frame = names_at(parameters, 1);
    PowerSums sums = {table_lookup(table, products, NULL, INTERCEPT, feature),
                      table_lookup(table, products, NULL, feature, feature)};
    if (model_has_formula(search->model)) {
        const Formula *formula = search->model->formula;
        if (isnan(sums.squares) && formula->factor_keys.count == 1)
            sums = sum_over_levels(table, products, feature, formula->factors->name);
        if (isnan(sums.sum)) /* a sum of 0 has no row */
            sums.sum = 0;
    }
    const double n = table_lookup(table, products, NULL, INTERCEPT, INTERCEPT);
    const double mean = sums.sum / n, deviation = sqrt(sums.squares / n - mean * mean);
    const double centre = table_lookup(table, frame, NULL, feature, "centre"),
                 scale = table_lookup(table, frame, NULL, feature, "scale");
    double ends[2] = {NAN, NAN};
    for (int side = -1; side <= 1; side += 2) {
        double *end = &ends[side > 0];
        for (int halves = 4; halves > 0 && isnan(*end); halves--)
            *end = invert_beside(mapping, centre + scale * (mean + side * halves * deviation / 2),
                                 centre + scale * mean);
    }
    if (isnan(ends[0]) || isnan(ends[1]))
        return;
    widen(&search->location, ends[0]);
    widen(&search->location, ends[1]);
}

/* A discriminant has sums for each class. */
static void take_all_sums(Search *search, const Mapping *mapping, const char *feature)
{
    take_sums(search, mapping, feature, "stat_");
    FOR_ENTRIES (i, search->table, "stat_class") {
        SCOPED(buffer_free) Buffer prefix = {0};
        buffer_printf(&prefix, "stat_%.0f_", search->table->entries[i].value);
        take_sums(search, mapping, feature, buffer_string(&prefix));
    }
}

static void take_basis(Search *search, const Mapping *mapping, const char *basis)
{
    widen(&search->location,
          invert(mapping, table_lookup(search->table, "term_basis_at", NULL, basis, "low")));
    widen(&search->location,
          invert(mapping, table_lookup(search->table, "term_basis_at", NULL, basis, "high")));
}

static void take_centre(Search *search, const Mapping *mapping, const char *feature)
{
    const Table *table = search->table;
    if (!isnan(search->location.centre))
        return;
    const double centre = table_has(table, "centre")
                              ? table_lookup(table, "centre", NULL, feature, NULL)
                              : table_lookup(table, "term_frame", NULL, feature, "centre");
    search->location.centre = invert(mapping, centre);
}

/* The breaks, with room for an interval that has no end. */
static void take_breaks(Search *search, const Mapping *mapping, const Factor *factor)
{
    const size_t last = factor->intervals->count;
    Location breaks = {NAN, NAN};
    for (size_t i = 0; i <= last; i++)
        widen(&breaks, factor->breaks[i]);
    const double room = has_range(&breaks) ? (breaks.high - breaks.low) / 4 : fmax(fabs(breaks.low) / 2, 1);
    widen(&search->location, invert(mapping, breaks.low - (isinf(factor->breaks[0]) ? room : 0)));
    widen(&search->location, invert(mapping, breaks.high + (isinf(factor->breaks[last]) ? room : 0)));
}

/* Whether an expression reads no column but one numeric input. */
static bool reads_only(const Node *node, size_t input)
{
    if (node->kind == NODE_NAME)
        return !node->is_text && node->input == input;
    for (const Node *child = node->first; child; child = child->next)
        if (!reads_only(child, input))
            return false;
    return true;
}

static bool aim(Mapping *mapping, const Node *node)
{
    mapping->node = node->kind == NODE_NAME ? NULL : node;
    return reads_only(node, mapping->input);
}

static void search_formula(Search *search, const char *input)
{
    const Formula *formula = search->model->formula;
    OWNED double *numbers = NEW(double, formula->inputs.numbers.count);
    Mapping mapping = {NULL, names_find(&formula->inputs.numbers, input), numbers};
    for (const Basis *basis = formula->bases; basis < formula->bases + formula->basis_count; basis++)
        if (aim(&mapping, formula->variables.at[basis->variable].node))
            take_basis(search, &mapping, basis->name);
    for (size_t j = 0; j < formula_features(formula); j++) {
        const Feature *feature = &formula->features[j];
        if (feature->basis || !aim(&mapping, formula->variables.at[feature->variable].node))
            continue;
        take_centre(search, &mapping, names_at(&formula->feature_names, j));
        if (!has_range(&search->location))
            take_all_sums(search, &mapping, names_at(&formula->feature_names, j));
    }
    for (size_t f = 0; f < formula->factor_keys.count && !has_range(&search->location); f++)
        if (formula->factors[f].intervals && aim(&mapping, formula->factors[f].node))
            take_breaks(search, &mapping, &formula->factors[f]);
}

Location model_locate(const Model *model, const Table *table, const char *input)
{
    const bool chosen = table_option(table, "range") != NULL;
    Search search = {model, table, {NAN, NAN, chosen, NAN, table_has(table, "centre")}};
    const Mapping itself = {NULL};
    take_basis(&search, &itself, input);
    if (!has_range(&search.location))
        take_all_sums(&search, &itself, input);
    take_centre(&search, &itself, input);
    if (model_has_formula(model) && !has_range(&search.location))
        search_formula(&search, input);
    return search.location;
}
