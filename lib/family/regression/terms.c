#include "family/regression/terms.h"

#include "base/limits.h"
#include "num/wide_matrix.h"

enum { MOST_DEGREE = 100 };

Placement place_basis(const Options *options, double low, double high)
{
    const TermOptions *terms = term_options(options);
    const double spacing = (high - low) / (double)larger(terms->basis.size - 1, 1);
    return (Placement){low, high, terms->width.given ? terms->width.value : spacing > 0 ? spacing : 1};
}

static size_t append_term(Terms *terms, size_t parent, size_t feature)
{
    terms->parents[terms->count] = (uint32_t)parent;
    terms->factors[terms->count] = (uint32_t)feature;
    return terms->count++;
}

/* Cross terms go up to the polynomial's degree, and at least to pairs; by total degree, then by variable. */
static void list_monomials(Terms *terms, size_t features, size_t power)
{
    terms->count = 1;
    for (size_t feature = 0; feature < features; feature++)
        for (size_t exponent = 1, term = 0; exponent <= (terms->recipe.interactions ? 1 : power); exponent++)
            term = append_term(terms, term, feature);
    for (size_t degree = 2, first = 1; terms->recipe.interactions && degree <= terms->degree; degree++)
        for (const size_t end = terms->count; first < end; first++)
            for (size_t feature = terms->factors[first] + (power == 1); feature < features; feature++)
                append_term(terms, first, feature);
}

static double count_monomials(size_t features, size_t power, bool interactions)
{
    const double d = (double)features;
    double count = 1;
    for (size_t k = 1; k <= power; k++)
        count *= (d + (double)k) / (double)k;
    return !interactions ? 1 + d * (double)power : power == 1 ? 1 + d * (d + 1) / 2 : round(count);
}

/* A term's features, as bytes, less one factor of `without` unless that is NOT_FOUND. */
static Text term_key(const Terms *terms, size_t term, size_t without, uint32_t *key)
{
    size_t length = 0;
    for (; term; term = terms->parents[term]) {
        if (terms->factors[term] == without)
            without = NOT_FOUND;
        else
            key[length++] = terms->factors[term];
    }
    return (Text){(const char *)key, length * sizeof *key};
}

typedef struct {
    Step step;
    uint32_t pass, exponent;
} SortedStep;

static int compare_steps(const void *left, const void *right)
{
    const SortedStep *a = left, *b = right;
    const uint32_t ours[] = {a->step.feature, a->pass, b->exponent, a->step.to};
    const uint32_t theirs[] = {b->step.feature, b->pass, a->exponent, b->step.to};
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        if (ours[i] != theirs[i])
            return ours[i] < theirs[i] ? -1 : 1;
    return 0;
}

/* The Taylor shift: pass p adds each power of a feature from the p-th up to the next one, highest first. */
static void list_steps(Terms *terms)
{
    SCOPED(names_free) Names keys = {0};
    uint32_t key[MOST_DEGREE];
    for (size_t term = 0; terms->degree > 1 && term < terms->count; term++)
        names_append(&keys, term_key(terms, term, NOT_FOUND, key));
    OWNED SortedStep *sorted = NEW(SortedStep, terms->count * terms->degree);
    for (uint32_t term = 1; term < terms->count; term++) {
        for (size_t rest = term; rest;) {
            const uint32_t feature = terms->factors[rest];
            const size_t lower =
                terms->degree > 1 ? names_find_text(&keys, term_key(terms, term, feature, key)) : 0;
            uint32_t exponent = 0;
            for (; rest && terms->factors[rest] == feature; rest = terms->parents[rest])
                exponent++;
            for (uint32_t pass = 1; pass <= exponent; pass++)
                sorted[terms->step_count++] = (SortedStep){{feature, term, (uint32_t)lower}, pass, exponent};
        }
    }
    if (terms->degree > 1)
        qsort(sorted, terms->step_count, sizeof *sorted, compare_steps);
    terms->steps = NEW(Step, terms->step_count);
    for (size_t i = 0; i < terms->step_count; i++)
        terms->steps[i] = sorted[i].step;
}

bool terms_init(Terms *terms, Recipe recipe, size_t variables, size_t targets, const Placement *placements,
                Error *error)
{
    const size_t power = recipe.basis.kind == BASIS_POLYNOMIAL ? recipe.basis.size : 1;
    const size_t features = variables * features_per_variable(recipe.basis);
    recipe.interactions &= power > 0;
    *terms = (Terms){recipe, variables, targets, features + targets,
                     .degree = larger(power, 1 + recipe.interactions)};
    if (power > MOST_DEGREE)
        return fail(error, "the degree passes the limit of 100; use a lower one");
    const double count = count_monomials(features, power, recipe.interactions);
    if (count > MOST_VARIABLES + 1)
        return fail(error,
                    "%.6g terms pass the limit of 10,000 variables; use a smaller basis or fewer columns",
                    count - 1);
    terms->parents = NEW(uint32_t, 2 * ((size_t)count + targets));
    terms->factors = terms->parents + (size_t)count + targets;
    list_monomials(terms, features, power);
    for (size_t t = 0; t < targets; t++)
        append_term(terms, 0, features + t);
    list_steps(terms);
    if (basis_is_placed(recipe.basis))
        terms->placements =
            placements ? duplicate(placements, variables, sizeof *placements) : NEW(Placement, variables);
    return true;
}

void terms_free(Terms *terms)
{
    free(terms->placements);
    free(terms->parents);
    free(terms->steps);
    *terms = (Terms){0};
}

static void name_term(const Terms *terms, size_t term, const Names *features, Buffer *name)
{
    const size_t feature = terms->factors[term];
    size_t exponent = 0;
    for (; term && terms->factors[term] == feature; term = terms->parents[term])
        exponent++;
    if (term) {
        name_term(terms, term, features, name);
        buffer_add_byte(name, '*');
    }
    buffer_add(name, names_text(features, feature));
    if (exponent > 1)
        buffer_printf(name, "^%zu", exponent);
}

void terms_name(const Terms *terms, const Names *variables, Names *features, Names *names)
{
    static const char *const functions[] = {[BASIS_GAUSSIAN] = "gaussian", "sigmoid", "tanh", "sin", "cos"};
    const Basis basis = terms->recipe.basis;
    const size_t pair = 1 + (basis.kind == BASIS_FOURIER);
    SCOPED(buffer_free) Buffer name = {0};
    for (size_t j = 0; j < terms->variables; j++) {
        for (size_t k = 0; k < features_per_variable(basis); k++, name.length = 0) {
            if (has_basis_functions(terms))
                buffer_printf(&name, "%s%zu(%s)", functions[basis.kind + k % pair], k / pair + 1,
                              names_at(variables, j));
            names_append(features, name.length ? buffer_text(&name) : names_text(variables, j));
        }
    }
    names_append(names, text_of(INTERCEPT));
    for (size_t term = 1; term < terms->count - terms->targets; term++, name.length = 0) {
        name_term(terms, term, features, &name);
        names_append(names, buffer_text(&name));
    }
}

static void evaluate_basis(const Recipe *recipe, const Placement *place, double x, double *out)
{
    const size_t size = recipe->basis.size;
    for (size_t k = 0; k < size; k++) {
        if (!place) {
            const double turns =
                fmod((double)(k + 1) * fmod(x, recipe->period), recipe->period) / recipe->period;
            sincos(2 * M_PI * turns, &out[2 * k], &out[2 * k + 1]);
            continue;
        }
        const double share = size > 1 ? (double)k / (double)(size - 1) : 0.5;
        const double a = (x - (place->low + share * (place->high - place->low))) / place->width;
        out[k] = recipe->basis.kind == BASIS_GAUSSIAN ? exp(-a * a / 2)
                 : recipe->basis.kind == BASIS_TANH   ? tanh(a)
                                                      : 1 / (1 + exp(-a));
    }
}

const double *terms_features(const Terms *terms, const double *numbers, double *scratch)
{
    if (!has_basis_functions(terms))
        return numbers;
    const size_t each = features_per_variable(terms->recipe.basis);
    for (size_t j = 0; j < terms->variables; j++)
        evaluate_basis(&terms->recipe, terms->placements ? &terms->placements[j] : NULL, numbers[j],
                       scratch + j * each);
    memcpy(scratch + terms->variables * each, numbers + terms->variables, terms->targets * sizeof *scratch);
    return scratch;
}

static Frame frame_at(const Frame *frame, size_t feature) { return frame ? frame[feature] : (Frame){0, 1}; }

void terms_evaluate(const Terms *terms, const Frame *frame, const double *features, double *out)
{
    out[0] = 1;
    for (size_t term = 1; term < terms->count; term++) {
        const Frame place = frame_at(frame, terms->factors[term]);
        out[term] =
            out[terms->parents[term]] * ((features[terms->factors[term]] - place.centre) / place.scale);
    }
}

/* A feature in frame `to` is a times itself in `from`, plus b. Scales are powers of two, so both are exact.
 */
static Wide shift_of(const Frame *from, const Frame *to, size_t feature)
{
    const Wide gap = wide_sum_of(frame_at(from, feature).centre, -frame_at(to, feature).centre);
    return (Wide){gap.high / frame_at(to, feature).scale, gap.low / frame_at(to, feature).scale};
}

/* By term, the product of its features' a. NULL if all are 1. */
static double *stretches_of(const Terms *terms, const Frame *from, const Frame *to, size_t count, size_t n)
{
    size_t same = 1;
    while (same < count &&
           frame_at(from, terms->factors[same]).scale == frame_at(to, terms->factors[same]).scale)
        same++;
    double *stretches = same < count ? NEW(double, n) : NULL;
    for (size_t term = 0; stretches && term < n; term++)
        stretches[term] =
            !term || term >= count
                ? 1
                : stretches[terms->parents[term]] *
                      (frame_at(from, terms->factors[term]).scale / frame_at(to, terms->factors[term]).scale);
    return stretches;
}

static Wide stretched(Wide x, double by) { return (Wide){x.high * by, x.low * by}; }

void terms_move_weights(const Terms *terms, const Frame *from, const Frame *to, Wide *weights)
{
    const size_t count = terms->count - terms->targets;
    for (size_t i = terms->step_count; i-- > 0;) {
        const Step step = terms->steps[i];
        if (step.to < count && weights[step.to].high != 0)
            weights[step.from] =
                wide_add_product(weights[step.from], shift_of(to, from, step.feature), weights[step.to]);
    }
    OWNED double *stretches = stretches_of(terms, to, from, count, count);
    for (size_t term = 0; stretches && term < count; term++)
        weights[term] = stretched(weights[term], stretches[term]);
}

void terms_move_products(const Terms *terms, const Frame *from, const Frame *to, Wide *products, size_t n)
{
    OWNED double *stretches = stretches_of(terms, from, to, terms->count, n);
    for (size_t i = 0; stretches && i < n; i++)
        for (size_t j = 0; j <= i; j++)
            products[packed_at(i, j)] =
                stretched(stretched(products[packed_at(i, j)], stretches[i]), stretches[j]);
    for (size_t i = 0; i < terms->step_count; i++) {
        const Step step = terms->steps[i];
        const Wide shift = shift_of(from, to, step.feature);
        if (shift.high == 0)
            continue;
        Wide *diagonal = &products[packed_at(step.to, step.to)];
        *diagonal = wide_add_product(*diagonal, shift, products[packed_at(step.to, step.from)]);
        for (size_t k = 0; k < n; k++)
            if (k != step.to)
                products[packed_at(step.to, k)] = wide_add_product(products[packed_at(step.to, k)], shift,
                                                                   products[packed_at(step.from, k)]);
        *diagonal = wide_add_product(*diagonal, shift, products[packed_at(step.to, step.from)]);
    }
}
