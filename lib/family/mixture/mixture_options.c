#include "family/mixture/mixture_options.h"

#include "family/fit_options.h"
#include "family/registry.h"
#include "family/synonyms.h"

bool mixture_options_ask_for_one(const Options *options)
{
    return mixture_options(options)->components.last == 1;
}

static bool parse_family(const Option *option, const char *text, void *value, Error *error)
{
    char **name = value;
    if (!family_is_parametric(text)) {
        argument_refuse(option, text, "a parametric distribution of prml-fit", error);
        return family_suggest(text, family_is_parametric, error);
    }
    free(*name);
    *name = strcmp(text, "gaussian") == 0 ? NULL : duplicate_string(text);
    return true;
}

static bool is_gaussian(const void *value) { return !*(char *const *)value; }

static const OptionType family_type = {sizeof(char *), parse_family, .is_implied = is_gaussian,
                                       .release = free_pointee};

#define ONE_COMPONENT OPTION_CASE(mixture_options_ask_for_one, "-k 1")

/* clang-format off */
static const Option mixture_rows[] = {
    {"of", 0, "FAMILY", &family_type, "the family of the components (gaussian)",
     OPTION_AT(mixture, of), .record = OPTION_CARRIED},
    {"components", 'k', "K|A-B", &option_count_range, "the number of components; a range chooses by BIC",
     OPTION_AT(mixture, components)},
    {"restarts", 0, "R", &option_optional_count, "starts from k-means++ (10)",
     OPTION_AT(mixture, restarts), .idle_with = OPTIONS(OPTION(iteration, init), ONE_COMPONENT)},
    {"tolerance", 0, "T", &option_nonnegative, "stop below this gain in mean log likelihood",
     OPTION_AT(mixture, tolerance), .record = OPTION_RECORDED, .idle_with = ONE_COMPONENT},
    {"fix", 0, "LIST", &option_list, "hold these components of --init",
     OPTION_AT(mixture, fixed), .record = OPTION_RECORDED, .requires = OPTION(iteration, init)},
};
/* clang-format on */

const OptionGroup mixture_option_group = {
    OPTION_TABLE(mixture, mixture_rows, .restarts.value = 10, .tolerance.value = 1e-8)};
