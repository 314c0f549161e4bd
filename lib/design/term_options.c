#include "design/term_options.h"

#include "base/labels.h"
#include "base/limits.h"
#include "design/spelling.h"
#include "option/column_options.h"

static const char *const basis_words[] = {"none", "polynomial", "gaussian", "sigmoid", "tanh", "fourier"};

const char *basis_option_word(BasisName name) { return basis_words[name]; }

bool basis_option_named(const char *word, BasisName *name)
{
    for (size_t i = 0; i < COUNT_OF(basis_words); i++) {
        if (strcmp(basis_words[i], word) == 0) {
            *name = (BasisName)i;
            return true;
        }
    }
    return false;
}

static bool parse_basis(const Option *option, const char *text, void *value, Error *error)
{
    const size_t colon = strcspn(text, ":");
    const size_t size = text[colon] ? argument_count(text_of(text + colon + 1)) : NOT_FOUND;
    const size_t choice = argument_choice("polynomial|gaussian|sigmoid|tanh|fourier", (Text){text, colon});
    if (choice == NOT_FOUND || size > MOST_VARIABLES || (!size && choice))
        return argument_refuse(
            option, text,
            "polynomial, gaussian, sigmoid, tanh or fourier, a colon, and a size up to the limit of 10,000",
            error);
    *(BasisOption *)value = (BasisOption){(BasisName)(BASIS_POLYNOMIAL + choice), size};
    return true;
}

static const OptionType basis_type = {sizeof(BasisOption), parse_basis};

static bool has_monomials(const Options *options)
{
    const BasisOption basis = term_options(options)->basis;
    return basis.name == BASIS_NONE || (basis.name == BASIS_POLYNOMIAL && basis.size > 0);
}

static bool has_placed_basis(const Options *options)
{
    const BasisName name = term_options(options)->basis.name;
    return name == BASIS_GAUSSIAN || name == BASIS_SIGMOID || name == BASIS_TANH;
}

static bool has_fourier_basis(const Options *options)
{
    return term_options(options)->basis.name == BASIS_FOURIER;
}

static bool lacks_variables(const Options *options) { return !term_options(options)->variable_count; }

static bool lacks_pairs(const Options *options)
{
    return term_options(options)->variable_count + term_options(options)->factor_count < 2;
}

#define ONLY_FACTORS OPTION_CASE(lacks_variables, "no numeric variable")
#define PLACED_BASIS OPTION_CASE(has_placed_basis, "--basis gaussian, sigmoid or tanh")
#define MONOMIALS OPTION_CASE(has_monomials, "plain variables or --basis polynomial from degree 1")

/* clang-format off */
static const Option term_rows[] = {
    {"basis", 0, "KIND:M", &basis_type, "polynomial, gaussian, sigmoid, tanh or fourier terms",
     OPTION_AT(term, basis), .record = OPTION_CARRIED, .idle_with = ONLY_FACTORS},
    {"interactions", 0, NULL, &option_flag, "add the polynomial's cross terms",
     OPTION_AT(term, interactions), .record = OPTION_CARRIED, .requires = MONOMIALS,
     .idle_with = OPTION_CASE(lacks_pairs, "fewer than two variables")},
    {"range", 0, "LO,HI", &option_range, "where the basis functions' centres lie",
     OPTION_AT(term, range), .record = OPTION_CARRIED, .requires = PLACED_BASIS, .idle_with = ONLY_FACTORS},
    {"width", 0, "S", &option_positive, "the basis functions' width",
     OPTION_AT(term, width), .record = OPTION_CARRIED, .requires = PLACED_BASIS, .idle_with = ONLY_FACTORS},
    {"period", 0, "P", &option_positive, "the period of the Fourier basis",
     OPTION_AT(term, period), .record = OPTION_CARRIED, .idle_with = ONLY_FACTORS,
     .requires = OPTION_CASE(has_fourier_basis, "--basis fourier")},
    {"factor", 0, "LIST", &option_list, "an indicator for each level but the first",
     OPTION_AT(term, factor)},
    {"no-intercept", 0, NULL, &option_flag, "fit no constant term",
     OPTION_AT(term, no_intercept), .record = OPTION_CARRIED},
};
/* clang-format on */

const OptionGroup term_option_group = {OPTION_TABLE(term, term_rows)};

static bool parse_formula(const Option *option, const char *typed, void *value, Error *error)
{
    (void)option;
    char **text = value;
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(buffer_free) Buffer normal = {0}, spelled = {0};
    Syntax syntax;
    if (strlen(typed) > MOST_FORMULA_BYTES)
        return fail_usage(error,
                          "the formula passes the limit of 64 KiB; a dot stands for all the other columns");
    if (!syntax_parse(&syntax, arena_text(&arena, label_normalise(text_of(typed), &normal)), &arena, error))
        return false;
    spell_formula(&syntax, NULL, &spelled);
    free(*text);
    *text = duplicate_string(buffer_string(&spelled));
    return true;
}

static void spell_text(const void *value, Buffer *out) { buffer_add(out, text_of(*(char *const *)value)); }

static const OptionType formula_type = {sizeof(char *), parse_formula, .spell = spell_text,
                                        .release = free_pointee};

/* clang-format off */
static const Option formula_rows[] = {
    {"formula", 'f', "'Y ~ TERMS'", &formula_type, "the target and the terms, as in R; see prml-formula(7)",
     OPTION_AT(formula, text), .record = OPTION_CARRIED,
     .excludes = OPTIONS(OPTION(column, target), OPTION(column, columns), OPTION_GROUP(term))},
};
/* clang-format on */

const OptionGroup formula_option_group = {OPTION_TABLE(formula, formula_rows), SECTION_COLUMNS};

bool term_options_check(const Options *options, Error *error)
{
    if (has_fourier_basis(options) && !term_options(options)->period.given)
        return fail_usage(error, "--basis fourier and --period go together");
    return true;
}
