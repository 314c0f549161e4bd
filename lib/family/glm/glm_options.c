#include "family/glm/glm_options.h"

#include "family/synonyms.h"

static bool is_response(const char *name)
{
    return argument_choice(RESPONSE_NAMES, text_of(name)) != NOT_FOUND;
}

static bool parse_response(const Option *option, const char *text, void *value, Error *error)
{
    *(const Response **)value = response_named(text);
    if (option_choice.parse(option, text, &(unsigned){0}, error))
        return true;
    const char *meant = family_meant(text);
    if (word_listed("gaussian linear", meant))
        return fail_usage(error, "--family: \"%.60s\" is not one of " RESPONSE_NAMES "; use prml-fit linear",
                          text);
    return family_suggest(word_listed("bernoulli logistic", meant) ? "binomial" : text, is_response, error);
}

static bool parse_link(const Option *option, const char *text, void *value, Error *error)
{
    *(const Link **)value = link_named(text);
    return option_choice.parse(option, text, &(unsigned){0}, error);
}

static const OptionType option_response = {sizeof(const Response *), parse_response};
static const OptionType option_link = {sizeof(const Link *), parse_link};

/* clang-format off */
static const Option likelihood_rows[] = {
    {"family", 0, RESPONSE_NAMES, &option_response, "the target's distribution",
     OPTION_AT(likelihood, response), .record = OPTION_CARRIED},
    {"link", 0, LINK_NAMES, &option_link, "the function of the mean that is linear",
     OPTION_AT(likelihood, link), .record = OPTION_CARRIED},
};
/* clang-format on */

const OptionGroup likelihood_option_group = {OPTION_TABLE(likelihood, likelihood_rows)};

Likelihood likelihood_asked(const Options *options)
{
    const LikelihoodOptions *asked = likelihood_options(options);
    const Response *response = asked->response ? asked->response : response_named("binomial");
    return likelihood_of(response, asked->link ? asked->link : response_default_link(response));
}

bool likelihood_check_for_labels(const Options *options, Error *error)
{
    const Link *link = likelihood_asked(options).link;
    if (!link->gives_probability)
        return fail_usage(error, "--link %s does not give probabilities; use logit, probit or cloglog",
                          link->name);
    return true;
}
