#include "family/discriminant/classifier_options.h"

#include <math.h>

static bool parse_priors(const Option *option, const char *text, void *value, Error *error)
{
    ClassPriors *priors = value;
    names_clear(&priors->shares.names);
    priors->uniform = strcmp(text, "uniform") == 0;
    if (priors->uniform)
        return true;
    if (!option_assignments.parse(option, text, &priors->shares, error))
        return false;
    double sum = 0;
    for (size_t k = 0; k < priors->shares.names.count; k++)
        sum += priors->shares.values[k] < 0 ? NAN : priors->shares.values[k];
    if (!(sum > 0 && isfinite(sum)))
        return argument_refuse(option, text, "a list of shares: none is negative, and not all are 0", error);
    return true;
}

static void release_priors(void *value) { option_assignments.release(&((ClassPriors *)value)->shares); }

static const OptionType priors_type = {sizeof(ClassPriors), parse_priors, .release = release_priors};

static bool is_least_squares(const Options *options)
{
    return classifier_options(options)->method == METHOD_LEAST_SQUARES;
}

#define LEAST_SQUARES OPTION_CASE(is_least_squares, "--method least-squares")

/* clang-format off */
static const Option classifier_rows[] = {
    {"method", 0, "lda|qda|least-squares", &option_choice, "the kind of classifier",
     OPTION_AT(classifier, method), .record = OPTION_RECORDED},
    {"shrink", 0, "G|auto", &option_share_or_auto, "move the covariance towards its diagonal",
     OPTION_AT(classifier, shrink), .record = OPTION_RECORDED, .excludes = LEAST_SQUARES},
    {"priors", 0, "uniform|LABEL=P,...", &priors_type, "class priors in place of the class shares",
     OPTION_AT(classifier, priors), .record = OPTION_RECORDED, .excludes = LEAST_SQUARES},
};
/* clang-format on */

const OptionGroup classifier_option_group = {OPTION_TABLE(classifier, classifier_rows)};

/* clang-format off */
static const Option discriminant_rows[] = {
    {"boundaries", 0, "MODEL", &option_path, "write the hyperplane between each two classes",
     OPTION_AT(discriminant, boundaries)},
    {"project", 0, "MODEL", &option_path, "append Fisher's coordinates",
     OPTION_AT(discriminant, project)},
};
/* clang-format on */

const OptionGroup discriminant_option_group = {OPTION_TABLE(discriminant, discriminant_rows), SECTION_MODE};
