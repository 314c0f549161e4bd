#include "design/recipe.h"

#include "base/limits.h"
#include "design/spelling.h"

static bool crosses_factors(const TermOptions *options, const Schema *schema)
{
    const size_t factors = schema_factors(schema)->count;
    return options->interactions && factors && factors + schema_variables(schema)->count > 1;
}

bool recipe_needs_formula(const TermOptions *options, const Schema *schema)
{
    return options->needs_formula || crosses_factors(options, schema) ||
           (options->no_intercept && schema_factors(schema)->count);
}

static void begin_term(Buffer *text)
{
    buffer_add(text, text_of(text->bytes[text->length - 1] == '~' ? " " : " + "));
}

static void write_argument(const char *before, double value, Buffer *text)
{
    buffer_add(text, text_of(before));
    spell_number(value, text);
}

static void write_variable(const TermOptions *options, const char *variable, Buffer *text)
{
    const BasisOption basis = options->basis;
    if (basis.name == BASIS_NONE) {
        spell_name(variable, text);
        return;
    }
    buffer_printf(text, "%s(", basis.name == BASIS_POLYNOMIAL ? "poly" : basis_option_word(basis.name));
    spell_name(variable, text);
    write_argument(",", (double)basis.size, text);
    if (options->range.count) {
        write_argument(",range=c(", options->range.values[0], text);
        write_argument(",", options->range.values[1], text);
        buffer_add_byte(text, ')');
    }
    if (options->width.given)
        write_argument(",width=", options->width.value, text);
    if (basis.name == BASIS_FOURIER)
        write_argument(",", options->period.value, text);
    buffer_add_byte(text, ')');
}

static void write_factor(const Schema *schema, size_t factor, Buffer *text)
{
    const char *name = names_at(schema_factors(schema), factor);
    const bool is_number_too = names_find(schema_variables(schema), name) != NOT_FOUND;
    buffer_add(text, text_of(is_number_too ? "factor(" : ""));
    spell_name(name, text);
    buffer_add(text, text_of(is_number_too ? ")" : ""));
}

/*
 * Lists the products of the variables and of `factors` factors, by total degree and then by variable. They go
 * up to the polynomial's degree, and at least to pairs. Without a polynomial no variable comes twice, and a
 * factor never does.
 */
static bool list_products(size_t variables, size_t factors, size_t power, Monomials *products, Error *error)
{
    monomials_add(products, 0, (Monomial){0});
    for (size_t parent = 0; parent < products->count; parent++) {
        uint32_t features[MOST_DEGREE + 1];
        const size_t degree = monomials_at(products, parent).degree;
        memcpy(features, monomials_at(products, parent).features, degree * sizeof *features);
        const uint32_t last = degree ? features[degree - 1] : 0;
        const bool repeats = !degree || (power > 1 && last < variables);
        for (uint32_t next = last + !repeats; degree < larger(power, 2) && next < variables + factors;
             next++) {
            features[degree] = next;
            monomials_add(products, 0, (Monomial){degree + 1, features});
        }
        if (products->count > MOST_VARIABLES + 1)
            return fail(error,
                        "the terms pass the limit of 10,000 variables; use a smaller basis or fewer columns");
    }
    return true;
}

/* How many of a product's features are variables. They come before its factors. */
static size_t numeric_degree(Monomial product, size_t variables)
{
    size_t degree = 0;
    while (degree < product.degree && product.features[degree] < variables)
        degree++;
    return degree;
}

static void write_product(const Schema *schema, const Names *spelled, Monomial product, Buffer *text)
{
    const size_t degree = numeric_degree(product, spelled->count);
    begin_term(text);
    buffer_add(text, text_of(degree > 1 ? "I(" : ""));
    monomial_name((Monomial){degree, product.features}, spelled, text);
    buffer_add(text, text_of(degree > 1 ? ")" : ""));
    for (size_t i = degree; i < product.degree; i++) {
        buffer_add(text, text_of(i ? ":" : ""));
        write_factor(schema, product.features[i] - spelled->count, text);
    }
}

static bool write_interactions(const Schema *schema, size_t factors, size_t power, Buffer *text, Error *error)
{
    const Names *variables = schema_variables(schema);
    SCOPED(monomials_free) Monomials products = {0};
    SCOPED(names_free) Names spelled = {0};
    for (size_t j = 0; j < variables->count; j++) {
        SCOPED(buffer_free) Buffer name = {0};
        spell_name(names_at(variables, j), &name);
        names_append(&spelled, buffer_text(&name));
    }
    if (!list_products(variables->count, factors, power, &products, error))
        return false;
    for (int with_factors = 0; with_factors < 2; with_factors++) {
        for (size_t i = 1; i < products.count; i++) {
            const Monomial product = monomials_at(&products, i);
            if ((numeric_degree(product, variables->count) < product.degree) == with_factors)
                write_product(schema, &spelled, product, text);
        }
    }
    return true;
}

static void write_targets(const Names *targets, Buffer *text)
{
    for (size_t t = 0; t < targets->count; t++) {
        buffer_add(text, text_of(t ? "," : targets->count > 1 ? "cbind(" : ""));
        spell_name(names_at(targets, t), text);
    }
    buffer_add(text, text_of(targets->count > 1 ? ") ~" : " ~"));
}

static bool write_terms(const TermOptions *options, const Schema *schema, bool crossed, Buffer *text,
                        Error *error)
{
    const size_t power = options->basis.name == BASIS_POLYNOMIAL ? options->basis.size : 1;
    const size_t factors = schema_factors(schema)->count;
    const bool interactions = options->interactions && power;
    if (power > MOST_DEGREE)
        return fail(error, "the degree passes the limit of 100; use a lower one");
    if (interactions && !write_interactions(schema, crossed ? factors : 0, power, text, error))
        return false;
    for (size_t j = 0; !interactions && j < schema_variables(schema)->count; j++) {
        begin_term(text);
        write_variable(options, names_at(schema_variables(schema), j), text);
    }
    for (size_t factor = 0; !(interactions && crossed) && factor < factors; factor++) {
        begin_term(text);
        write_factor(schema, factor, text);
    }
    if (text->bytes[text->length - 1] == '~')
        buffer_add(text, text_of(" 1"));
    return true;
}

bool recipe_formula(Formula *formula, const TermOptions *options, const Schema *schema, bool first_format,
                    Error *error)
{
    const bool as_formula = !first_format && recipe_needs_formula(options, schema);
    SCOPED(buffer_free) Buffer text = {0};
    write_targets(schema_targets(schema), &text);
    if (as_formula && options->no_intercept)
        buffer_add(&text, text_of(" 0"));
    if (!write_terms(options, schema, as_formula, &text, error))
        return false;
    const TargetUse use = schema_has_classes(schema)      ? TARGETS_LABEL
                          : schema_targets(schema)->count ? TARGETS_NUMERIC
                                                          : TARGETS_IGNORED;
    const Inputs known = {*schema_variables(schema), *schema_factors(schema)};
    if (!formula_init(formula, buffer_string(&text), &known, use, error))
        return false;
    formula->intercept = !options->no_intercept;
    if (!as_formula) {
        Recipe *recipe = ARENA_NEW(&formula->arena, Recipe, 1);
        *recipe = (Recipe){options->basis, options->interactions, options->period.value};
        formula->recipe = recipe;
    }
    return true;
}
