#include "family/discriminant/classifier_options.h"

#include <math.h>

#include "family/registry.h"
#include "family/synonyms.h"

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

static bool parse_density(const Option *option, const char *text, void *value, Error *error)
{
    if (!family_is_fitted_density(text)) {
        argument_refuse(option, text, "a density of prml-fit, such as poisson or mixture", error);
        return family_suggest(text, family_is_fitted_density, error);
    }
    return option_text.parse(option, text, value, error);
}

static const OptionType density_type = {sizeof(char *), parse_density, .release = free_pointee};

static bool is_naive(const Options *options) { return classifier_options(options)->method == METHOD_NAIVE; }

/* A formula has its own check, since it may make one kind of column from the other. */
static bool is_plain_naive(const Options *options)
{
    return is_naive(options) && !formula_options(options)->text;
}

static bool lacks_labels(const Options *options)
{
    return is_plain_naive(options) && !term_options(options)->factor_count;
}

static bool lacks_numbers(const Options *options)
{
    return is_plain_naive(options) && !term_options(options)->variable_count;
}

#define LEAST_SQUARES OPTION_CASE(is_least_squares, "--method least-squares")

/* clang-format off */
static const Option classifier_rows[] = {
    {"method", 0, "lda|qda|least-squares|naive|knn|perceptron", &option_choice, "the kind of classifier",
     OPTION_AT(classifier, method), .record = OPTION_RECORDED},
    {"of", 0, "FAMILY", &density_type, "Bayes' rule, with this density in each class",
     OPTION_AT(classifier, density), .record = OPTION_RECORDED, .recorded_as = "class-density",
     .excludes = OPTION(classifier, method)},
    {"shrink", 0, "G|auto", &option_share_or_auto, "move the covariance towards its diagonal",
     OPTION_AT(classifier, shrink), .record = OPTION_RECORDED, .excludes = LEAST_SQUARES,
     .idle_with = OPTION_CASE(lacks_numbers, "no numeric variable")},
    {"priors", 0, "uniform|LABEL=P,...", &priors_type, "class priors in place of the class shares",
     OPTION_AT(classifier, priors), .record = OPTION_RECORDED,
     .excludes = OPTIONS(LEAST_SQUARES, OPTION(prediction, residuals))},
    {"smooth", 0, "A", &option_nonnegative, "pseudo-counts in each class (1; poisson 0.5)",
     OPTION_AT(classifier, smooth), .record = OPTION_RECORDED,
     .idle_with = OPTION_CASE(lacks_labels, "no text column or --factor")},
    {"standardize", 0, NULL, &option_flag, "knn: measure distances in standard deviations",
     OPTION_AT(classifier, standardize), .record = OPTION_RECORDED},
    {"epochs", 0, "N", &option_positive_count, "the perceptron's most passes over the rows (1000)",
     OPTION_AT(classifier, epochs), .record = OPTION_RECORDED},
};
/* clang-format on */

const OptionGroup classifier_option_group = {OPTION_TABLE(classifier, classifier_rows, .epochs = 1000)};

const Estimator *classifier_estimator(const Options *options, Buffer *phrase)
{
    static const char *const names[] = {"lda", "lda", "lda", "naive", "neighbours", "perceptron"};
    const ClassifierOptions *asked = classifier_options(options);
    const char *method = options_argument(options, option_row(OPTION(classifier, method)));
    if (asked->density)
        buffer_printf(phrase, "--of %s", asked->density);
    else
        buffer_printf(phrase, "--method %s", method ? method : "lda");
    return estimator_find(COMMAND_LDA, asked->density ? "bayes" : names[asked->method]);
}

bool classifier_has_terms(const Options *options)
{
    return (formula_options(options)->text || term_options(options)->factor_count) && !is_naive(options);
}

bool classifier_is_pooled(const Options *options)
{
    return classifier_options(options)->method != METHOD_QDA && !is_naive(options);
}

CovarianceForm classifier_covariance_form(const Options *options)
{
    return is_naive(options) ? COVARIANCE_DIAGONAL : covariance_options(options)->form;
}

/* clang-format off */
static const Option discriminant_rows[] = {
    {"boundaries", 0, "MODEL", &option_path, "write the hyperplane between each two classes",
     OPTION_AT(discriminant, boundaries)},
    {"project", 0, "MODEL", &option_path, "append Fisher's coordinates",
     OPTION_AT(discriminant, project)},
};
/* clang-format on */

const OptionGroup discriminant_option_group = {OPTION_TABLE(discriminant, discriminant_rows), SECTION_MODE};
