/*
 * Names of coefficients cannot show that one regression contains another: ns1(x) is another function under
 * other knots, and a factor has other columns under another first level. So a model's span is written as a
 * sum of products of spaces. A space is a power of a variable, all the functions of a basis, or the
 * indicators of a factor's levels but the first. A factor that keeps all its levels is the constant plus that
 * space, so its term is a product with it and a product without.
 *
 * A product lies in another model's span if that has the same product. It also does if one of its spaces lies
 * in the constant plus a wider space, as x does in 1 + ns(x), and the span has the product both with the
 * wider space and with neither.
 */
#include "report/compare/span.h"

#include "design/design_table.h"
#include "design/spelling.h"

/*
 * A product of k spaces can take 2^k steps. Past this many it is not looked at, so it shows no containment.
 */
enum { MOST_SPACES = 12 };

typedef enum { SPACE_POWER, SPACE_BASIS, SPACE_FACTOR } SpaceKind;

typedef struct Space {
    SpaceKind kind;
    char *variable; /* as code */
    char *column;   /* the only one that it depends on, or NULL */
    size_t power;
    const Basis *basis;
    const double *placement;
    const Factor *cut; /* if the factor is one */
    bool of_column;    /* the variable is that column as it stands */
} Space;

typedef struct {
    size_t count;
    uint32_t spaces[MOST_SPACES];
} Product;

void span_free(Span *span)
{
    for (size_t i = 0; i < span->keys.count; i++) {
        free(span->spaces[i].variable);
        free(span->spaces[i].column);
    }
    free(span->spaces);
    names_free(&span->keys);
    names_free(&span->products);
    names_free(&span->offsets);
    design_free(&span->design);
}

/*
 * Completes a space of the variable `node`, and gives its index. `detail` tells it from that variable's
 * others.
 */
static uint32_t add_space(Span *span, Space space, const Node *node, Text detail)
{
    SCOPED(buffer_free) Buffer code = {0}, key = {0};
    SCOPED(names_free) Names columns = {0};
    spell_code(node, &code);
    buffer_printf(&key, "%d %zu %s %zu ", space.kind, code.length, buffer_string(&code), space.power);
    buffer_add(&key, detail);
    const size_t known = span->keys.count, index = names_add_text(&span->keys, buffer_text(&key));
    if (index < known)
        return (uint32_t)index;
    node_names(node, &columns);
    space.variable = duplicate_string(buffer_string(&code));
    space.column = columns.count == 1 ? duplicate_string(names_at(&columns, 0)) : NULL;
    space.of_column = node->kind == NODE_NAME;
    RESERVE(span->spaces, span->capacity, index + 1);
    span->spaces[index] = space;
    return (uint32_t)index;
}

static uint32_t add_power(Span *span, const Node *node, size_t power)
{
    return add_space(span, (Space){SPACE_POWER, .power = power}, node, text_of(""));
}

static uint32_t add_basis(Span *span, const Basis *basis)
{
    const double *placement = span->design.placements + basis->at;
    SCOPED(buffer_free) Buffer detail = {0};
    buffer_printf(&detail, "%s %zu %zu %d", basis->kind->function, basis->size, basis->degree,
                  basis->intercept);
    for (size_t i = 0; i < larger(basis->saved, PLACEMENT_REST); i++)
        buffer_printf(&detail, " %a", placement[i] + 0.0);
    return add_space(span, (Space){SPACE_BASIS, .basis = basis, .placement = placement},
                     span->design.formula->variables.at[basis->variable].node, buffer_text(&detail));
}

/* The first of its `levels` is the one without a column. */
static uint32_t add_factor(Span *span, const Factor *factor, const Names *levels)
{
    SCOPED(buffer_free) Buffer detail = {0};
    buffer_printf(&detail, "%s", levels->count ? names_at(levels, 0) : "");
    for (size_t i = 0; factor->intervals && i < factor->intervals->count; i++)
        buffer_printf(&detail, "\n%s", names_at(factor->intervals, i));
    return add_space(span, (Space){SPACE_FACTOR, .cut = factor->intervals ? factor : NULL}, factor->node,
                     buffer_text(&detail));
}

/* Keeps the spaces rising. Past MOST_SPACES it only counts them. */
static Product product_times(Product product, uint32_t space)
{
    size_t at = product.count++;
    if (product.count > MOST_SPACES)
        return product;
    for (; at && product.spaces[at - 1] > space; at--)
        product.spaces[at] = product.spaces[at - 1];
    product.spaces[at] = space;
    return product;
}

static Text product_key(const Product *product)
{
    return (Text){(const char *)product->spaces, product->count * sizeof *product->spaces};
}

/* Adds the product times each subset of `whole`, the factors that have all their levels. */
static void add_products(Span *span, Product product, const Product *whole)
{
    if (product.count + whole->count > MOST_SPACES) {
        span->incomplete = true;
        return;
    }
    for (size_t subset = 0; subset < (size_t)1 << whole->count; subset++) {
        Product own = product;
        for (size_t i = 0; i < whole->count; i++)
            if (subset >> i & 1)
                own = product_times(own, whole->spaces[i]);
        names_add_text(&span->products, product_key(&own));
    }
}

/* A term has every function of its bases, so one of those stands for them all. */
static Product times_monomial(Span *span, Product product, Monomial monomial)
{
    const Formula *formula = span->design.formula;
    for (size_t i = 0, power = 1; i < monomial.degree; i += power) {
        const Feature *feature = &formula->features[monomial.features[i]];
        power = 1;
        while (!feature->basis && i + power < monomial.degree &&
               monomial.features[i + power] == monomial.features[i])
            power++;
        product = product_times(
            product, feature->basis ? add_basis(span, feature->basis)
                                    : add_power(span, formula->variables.at[feature->variable].node, power));
    }
    return product;
}

static void add_term(Span *span, const Term *term)
{
    Product contrasts = {0}, whole = {0};
    OWNED size_t *counts = NEW(size_t, 2 * term->part_count);
    size_t *digits = counts + term->part_count;
    bool more = true;
    for (size_t i = 0; i < term->part_count; i++) {
        const Atom *atom = term->parts[i].atom;
        Product *own = term->parts[i].all_levels ? &whole : &contrasts;
        counts[i] = atom->factor == NOT_FOUND ? atom->piece_count : 1;
        more &= counts[i] > 0;
        if (atom->factor != NOT_FOUND)
            *own = product_times(*own, add_factor(span, &span->design.formula->factors[atom->factor],
                                                  &span->design.levels[atom->factor]));
    }
    for (; more; more = term_advance(term, counts, digits)) {
        uint32_t room[MOST_DEGREE];
        add_products(span, times_monomial(span, contrasts, term_monomial(term, digits, room)), &whole);
    }
}

/* An absorbed factor has all its levels, and a:b has all the cells of a and b. */
static void add_absorbed(Span *span, const AbsorbedFactor *factor)
{
    Product whole = {0};
    for (size_t i = 0; i < factor->part_count; i++)
        whole = product_times(whole, add_factor(span, &factor->parts[i], &(Names){0}));
    add_products(span, (Product){0}, &whole);
}

bool span_load(Span *span, const Table *table, Error *error)
{
    if (!design_load(&span->design, table, NULL, error))
        return false;
    const Formula *formula = span->design.formula;
    if (formula->intercept && !table_option(table, "no-intercept"))
        add_products(span, (Product){0}, &(Product){0});
    for (size_t t = 0; t < formula->term_count; t++)
        add_term(span, &formula->terms[t]);
    for (size_t f = 0; f < formula->absorbed.count; f++)
        add_absorbed(span, &formula->absorbed.at[f]);
    for (size_t j = 0; j < formula->offsets.count; j++) {
        const uint32_t space = add_power(span, formula->offsets.at[j].node, 1);
        names_append(&span->offsets, names_text(&span->keys, space));
    }
    return true;
}

/* Both lists rise. A number that is repeated in `part` must be so in `all`. */
static bool is_sublist(const double *part, size_t part_count, const double *all, size_t count)
{
    size_t found = 0;
    for (size_t i = 0; i < count && found < part_count; i++)
        found += all[i] == part[found];
    return found == part_count;
}

/* More breaks split the same intervals further. */
static bool cut_refines(const Factor *fine, const Factor *coarse)
{
    return fine->right == coarse->right && is_sublist(coarse->breaks + 1, coarse->intervals->count - 1,
                                                      fine->breaks + 1, fine->intervals->count - 1);
}

/* A spline gains by more knots, and a Fourier basis by more waves. Bumps and steps all move. */
static bool basis_extends(const Space *wide, const Space *narrow)
{
    const Basis *more = wide->basis, *fewer = narrow->basis;
    if (more->kind != fewer->kind || more->degree != fewer->degree ||
        wide->placement[PLACEMENT_LOW] != narrow->placement[PLACEMENT_LOW] ||
        wide->placement[PLACEMENT_HIGH] != narrow->placement[PLACEMENT_HIGH])
        return false;
    if (more->kind->periodic)
        return more->size >= fewer->size;
    return more->degree && is_sublist(narrow->placement + PLACEMENT_REST, fewer->knots,
                                      wide->placement + PLACEMENT_REST, more->knots);
}

/* The highest power of its variable that a basis has, with the constant. */
static size_t basis_power(const Basis *basis)
{
    return basis->kind == &natural_spline_kind ? 1 : basis->degree;
}

/* Whether `narrow` lies in the constant plus `wide`. */
static bool is_wider(const Space *wide, const Space *narrow)
{
    const bool same_variable = strcmp(wide->variable, narrow->variable) == 0;
    if (wide->kind == SPACE_FACTOR && wide->cut)
        return same_variable && narrow->cut && cut_refines(wide->cut, narrow->cut);
    /* The levels of a variable give any function of it. */
    if (wide->kind == SPACE_FACTOR)
        return same_variable ||
               (wide->of_column && narrow->column && strcmp(wide->column, narrow->column) == 0);
    if (wide->kind != SPACE_BASIS || !same_variable)
        return false;
    if (narrow->kind == SPACE_POWER)
        return narrow->power <= basis_power(wide->basis);
    return narrow->kind == SPACE_BASIS && basis_extends(wide, narrow);
}

/* Whether `large` spans `chosen`, a product of its own spaces, times the `rest`, which are of `small`. */
/* NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than MOST_SPACES. */
static bool spans(const Span *large, Product chosen, const Span *small, Product rest)
{
    if (!rest.count)
        return names_find_text(&large->products, product_key(&chosen)) != NOT_FOUND;
    const uint32_t narrow = rest.spaces[--rest.count];
    const size_t same = names_find_text(&large->keys, names_text(&small->keys, narrow));
    if (same != NOT_FOUND && spans(large, product_times(chosen, (uint32_t)same), small, rest))
        return true;
    for (uint32_t wide = 0; wide < large->keys.count; wide++)
        if (wide != same && is_wider(&large->spaces[wide], &small->spaces[narrow]) &&
            spans(large, product_times(chosen, wide), small, rest))
            return spans(large, chosen, small, rest);
    return false;
}

/* The offsets of `own` that `other` lacks must be within reach of the large model's coefficients. */
static bool spans_offsets(const Span *large, const Span *own, const Span *other)
{
    for (size_t j = 0; j < own->offsets.count; j++) {
        const Text key = names_text(&own->offsets, j);
        const Product offset = {1, {(uint32_t)names_find_text(&own->keys, key)}};
        if (names_find_text(&other->offsets, key) == NOT_FOUND && !spans(large, (Product){0}, own, offset))
            return false;
    }
    return true;
}

bool span_contains(const Span *large, const Span *small)
{
    for (size_t i = 0; i < small->products.count; i++) {
        const Text key = names_text(&small->products, i);
        Product product = {key.length / sizeof *product.spaces};
        memcpy(product.spaces, key.bytes, key.length);
        if (!spans(large, (Product){0}, small, product))
            return false;
    }
    return !small->incomplete && spans_offsets(large, small, large) && spans_offsets(large, large, small);
}
