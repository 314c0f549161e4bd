#include "design/term_options.h"

#include "base/limits.h"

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
    *(Basis *)value = (Basis){(BasisKind)(BASIS_POLYNOMIAL + choice), size};
    return true;
}

static const OptionType basis_type = {sizeof(Basis), parse_basis};

static bool has_monomials(const Options *options)
{
    const Basis basis = term_options(options)->basis;
    return basis.kind == BASIS_NONE || (basis.kind == BASIS_POLYNOMIAL && basis.size > 0);
}

static bool has_placed_basis(const Options *options) { return basis_is_placed(term_options(options)->basis); }
static bool has_fourier_basis(const Options *options)
{
    return term_options(options)->basis.kind == BASIS_FOURIER;
}

#define PLACED_BASIS OPTION_CASE(has_placed_basis, "--basis gaussian, sigmoid or tanh")
#define MONOMIALS OPTION_CASE(has_monomials, "plain variables or --basis polynomial from degree 1")

/* clang-format off */
static const Option term_rows[] = {
    {"basis", 0, "KIND:M", &basis_type, "polynomial, gaussian, sigmoid, tanh or fourier terms",
     OPTION_AT(term, basis), .record = OPTION_CARRIED},
    {"interactions", 0, NULL, &option_flag, "add the polynomial's cross terms",
     OPTION_AT(term, interactions), .record = OPTION_CARRIED, .requires = MONOMIALS},
    {"range", 0, "LO,HI", &option_range, "where the basis functions' centres lie",
     OPTION_AT(term, range), .record = OPTION_CARRIED, .requires = PLACED_BASIS},
    {"width", 0, "S", &option_positive, "the basis functions' width",
     OPTION_AT(term, width), .record = OPTION_CARRIED, .requires = PLACED_BASIS},
    {"period", 0, "P", &option_positive, "the period of the Fourier basis",
     OPTION_AT(term, period), .record = OPTION_CARRIED,
     .requires = OPTION_CASE(has_fourier_basis, "--basis fourier")},
    {"factor", 0, "LIST", &option_list, "an indicator for each level but the first",
     OPTION_AT(term, factor)},
    {"no-intercept", 0, NULL, &option_flag, "fit no constant term",
     OPTION_AT(term, no_intercept), .record = OPTION_CARRIED},
};
/* clang-format on */

const OptionGroup term_option_group = {OPTION_TABLE(term, term_rows)};

bool term_options_check(const Options *options, Error *error)
{
    if (has_fourier_basis(options) && !term_options(options)->period.given)
        return fail_usage(error, "--basis fourier and --period go together");
    return true;
}
