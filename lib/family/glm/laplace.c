/*
 * prml-posterior logistic (PRML 4.5.1): the Gaussian about the posterior's mode, with its curvature there. A
 * run that takes such a Gaussian as its prior keeps its frame, classes and levels. Any weights that are new
 * have the first prior, N(0, 1/α) or flat for an intercept.
 */
#include "solve/irls/laplace.h"

#include "design/agreement.h"
#include "design/design_table.h"
#include "family/glm/gaussian_weights.h"
#include "family/glm/glm_options.h"
#include "family/glm/laplace_report.h"
#include "family/regression/bayes_table.h"
#include "family/regression/summary.h"
#include "num/matrix.h"
#include "num/normal.h"

typedef struct {
    GlmFit fit;
    Glm prior; /* empty if the prior has only α */
    GaussianWeights inherited;
    bool *is_inherited; /* by weight */
    double alpha;
    double log_normaliser; /* of the prior, for the weights in the frame */
} LaplaceFit;

static void laplace_fit_free(LaplaceFit *laplace)
{
    glm_fit_free(&laplace->fit);
    glm_free(&laplace->prior);
    gaussian_weights_free(&laplace->inherited);
    free(laplace->is_inherited);
}

static bool load_prior(LaplaceFit *laplace, const Job *job, Error *error)
{
    laplace->alpha = bayes_given_alpha(job);
    if (!table_has(job->given, "coefficient"))
        return true;
    Glm *prior = &laplace->prior;
    if (!glm_load(prior, job->given, NULL, error) ||
        !gaussian_weights_load(&laplace->inherited, prior, job->given, error))
        return false;
    const Link *link = likelihood_options(job->options)->link;
    if (link && link != prior->likelihood.link)
        return fail_usage(error, "the prior has the link %s; leave out --link", prior->likelihood.link->name);
    if (design_is_fitted(job->given) &&
        !formulas_agree(prior->design.formula, prior->design.placements, job->formula, job->placements))
        return fail(
            error,
            "the prior has other variables or another basis; leave out the options that change its terms");
    laplace->fit.model.likelihood = prior->likelihood;
    names_add_all(&laplace->fit.model.classes, &prior->classes);
    return true;
}

static bool make_design(LaplaceFit *laplace, Error *error)
{
    GlmFit *fit = &laplace->fit;
    const Formula *formula = fit->job->formula;
    const Design *earlier = &laplace->prior.design;
    OWNED Names *known = NEW(Names, formula->factor_keys.count);
    for (size_t f = 0; earlier->formula && !earlier->open_levels && f < formula->factor_keys.count; f++) {
        const size_t theirs =
            names_find_text(&earlier->formula->factor_keys, names_text(&formula->factor_keys, f));
        if (theirs != NOT_FOUND)
            known[f] = earlier->levels[theirs];
    }
    if (!glm_survey_design(fit, known, error))
        return false;
    OWNED Frame *frame = NEW(Frame, formula_features(formula));
    for (size_t feature = 0; earlier->formula && feature < formula_features(formula); feature++) {
        const size_t theirs =
            names_find_text(&earlier->formula->feature_names, names_text(&formula->feature_names, feature));
        frame[feature] = theirs == NOT_FOUND ? RAW_FRAME : earlier->frame[theirs];
    }
    if (earlier->formula)
        design_set_frame(&fit->model.design, frame);
    return true;
}

/* The model's weight for each of the prior's unknowns. The caller frees the result, which is NULL on failure.
 */
static size_t *place_inherited(LaplaceFit *laplace, Error *error)
{
    const Glm *model = &laplace->fit.model, *prior = &laplace->prior;
    const GaussianWeights *inherited = &laplace->inherited;
    size_t *places = NEW(size_t, inherited->names.count);
    for (size_t i = 0; i < inherited->names.count; i++) {
        const size_t at = inherited->weights[i], width = design_width(&prior->design);
        const size_t column =
            names_find_text(&model->design.names, names_text(&prior->design.names, at % width));
        if (column == NOT_FOUND || !model->active[column]) {
            error_set(error, STATUS_FAILED,
                      "the prior has the term \"%.60s\", which this fit lacks; use the same terms",
                      names_at(&prior->design.names, at % width));
            free(places);
            return NULL;
        }
        places[i] = at / width * design_width(&model->design) + column;
        laplace->is_inherited[places[i]] = true;
        model->weights[places[i]] = prior->weights[at];
    }
    return places;
}

static bool inherit(LaplaceFit *laplace, Error *error)
{
    GlmFit *fit = &laplace->fit;
    const GaussianWeights *inherited = &laplace->inherited;
    const size_t count = inherited->names.count;
    laplace->is_inherited = NEW(bool, glm_size(&fit->model));
    OWNED size_t *places = place_inherited(laplace, error);
    if (!places)
        return false;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            precision_add(&fit->precision, places[i], places[j], inherited->precision[i * count + j]);
    fit->precision.mean = duplicate(fit->model.weights, glm_size(&fit->model), sizeof(double));
    laplace->log_normaliser =
        (cholesky_log_determinant(inherited->factor, count) - (double)count * LOG_TWO_PI) / 2;
    return true;
}

/* Where the prior has every weight, the options that shape the first prior have nothing to act on. */
static void keep_first_prior(LaplaceFit *laplace)
{
    const Job *job = laplace->fit.job;
    const Option *const shaping[] = {option_row(OPTION(precision, alpha)),
                                     option_row(OPTION(penalty, standardize)),
                                     option_row(OPTION(penalty, penalize_intercept))};
    const double alpha = table_value(job->given, "alpha");
    for (size_t i = laplace->alpha == alpha; i < COUNT_OF(shaping); i++)
        if (options_argument(job->options, shaping[i]) && !table_option(job->given, shaping[i]->name))
            report_warning(job->reporter, "--%s has no effect with a --prior that has every term",
                           shaping[i]->name);
    laplace->alpha = alpha;
}

static bool add_first_prior(LaplaceFit *laplace, Error *error)
{
    GlmFit *fit = &laplace->fit;
    const Design *design = &fit->model.design;
    const size_t width = design_width(design);
    OWNED double *units = NEW(double, width);
    bool any = false;
    for (size_t first = 0; first < glm_size(&fit->model); first += width) {
        for (size_t j = 0; j < width; j++) {
            const bool own = fit->model.active[j] && !laplace->is_inherited[first + j];
            units[j] = own ? sqrt(laplace->alpha) * fit->units[j] : 0;
            if (units[j] != 0)
                laplace->log_normaliser +=
                    log(units[j] / design_scale(design, fit->frame, j)) - LOG_TWO_PI / 2;
            any |= units[j] != 0;
        }
        precision_add_ridge(&fit->precision, design, fit->frame, units, first);
    }
    if (any && isnan(laplace->alpha))
        return fail(error, "the prior says nothing of some terms; give it an \"alpha\" row, or use --alpha");
    if (!any && laplace->inherited.names.count)
        keep_first_prior(laplace);
    return true;
}

/* Wide data gives the same evidence in the space of its rows. */
static bool choose_alpha(LaplaceFit *laplace, Error *error)
{
    GlmFit *fit = &laplace->fit;
    const size_t width = design_width(&fit->model.design);
    SCOPED(precision_free) Precision precision = {0};
    SCOPED(reduction_free) Reduction reduction = {0};
    SCOPED(irls_free) Irls irls = {0};
    IrlsProblem problem = fit->problem;
    problem.precision = &precision;
    for (size_t first = 0; first < glm_size(&fit->model); first += width)
        precision_add_ridge(&precision, &fit->model.design, fit->frame, fit->units, first);
    if (glm_fit_is_wide(fit) && !reduction_init(&reduction, &problem, error))
        return false;
    irls_init(&irls, reduction.wide ? &reduction.problem : &problem, NULL);
    const size_t flat = has_free_intercept(fit->job->formula, penalty_options(fit->job->options));
    const size_t proper = irls.hessian.scores * (irls.hessian.count - flat);
    laplace->alpha = 1;
    return !proper || laplace_best_alpha(&irls, proper, fit->job->reporter, &laplace->alpha, error);
}

static bool pose(LaplaceFit *laplace, Error *error)
{
    GlmFit *fit = &laplace->fit;
    Glm *model = &fit->model;
    const bool inherits = laplace->prior.weights != NULL;
    if (!fit->rows->count && !inherits)
        return fail(error,
                    "the posterior needs rows of two classes, or a --prior that names them; give some");
    if (!glm_survey_classes(fit, error) || !make_design(laplace, error) || !glm_settle_classes(model, error))
        return false;
    OWNED bool *constant = NEW(bool, design_width(&model->design));
    if (!memory_admits(8 * pow((double)glm_size(model), 2), error) ||
        !glm_survey_columns(fit, constant, error))
        return false;
    glm_fit_choose_frame(fit, !inherits && glm_fit_is_wide(fit));
    design_set_frame(&model->design, fit->frame);
    model->weights = NEW(double, glm_size(model));
    if (!glm_fit_pose(fit, false, error) || !inherit(laplace, error))
        return false;
    if (!inherits && isnan(laplace->alpha) && !choose_alpha(laplace, error))
        return false;
    fit->problem.hessian = inherits ? HESSIAN_DENSE : HESSIAN_SPARSE;
    fit->penalty.ridge = 1;
    return add_first_prior(laplace, error);
}

static bool iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    SCOPED(laplace_fit_free) LaplaceFit laplace = {0};
    glm_fit_init(&laplace.fit, job, rows, likelihood_asked(job->options));
    if (!load_prior(&laplace, job, error) || !pose(&laplace, error) || !glm_fit_solve(&laplace.fit, error))
        return false;
    const double log_evidence =
        rows->count ? laplace_log_evidence(&laplace.fit.irls) + laplace.log_normaliser : 0;
    laplace_put(&laplace.fit, laplace.alpha, log_evidence, out);
    return true;
}

/* A group without rows has no summary, and keeps its prior. */
static void *start(const Job *job, Error *error)
{
    (void)job, (void)error;
    return NEW(char, 1);
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    (void)summary;
    return iterate(job, store_of_no_rows(), out, error);
}

static bool adopt(const Job *job, const Table *model, Table *prior, Error *error)
{
    (void)job;
    table_set_family(prior, "logistic-posterior");
    if (!model)
        return true;
    if (!table_is(model, "logistic-posterior"))
        return fail(error, "a %s model is no prior for logistic; give a logistic-posterior, or --alpha",
                    model->family);
    if (table_value(model, "alpha") <= 0)
        return fail(error, "the prior's \"alpha\" must be above 0; correct it");
    table_copy(prior, model, "alpha baseline link formula coefficient");
    for (size_t i = 0; i < model->count; i++)
        if (text_starts_with(text_of(table_field(model, i, FIELD_PARAMETER)), "term_"))
            table_put_entry(prior, NULL, model, i);
    if (!design_is_fitted(model))
        table_copy(prior, model, "covariance");
    FOR_ENTRIES (i, model, "option")
        if (word_listed("standardize penalize-intercept", table_field(model, i, FIELD_ROW)))
            table_put_entry(prior, NULL, model, i);
    return true;
}

static bool check(const Options *options, Error *error)
{
    const Link *link = likelihood_asked(options).link;
    if (link->moderation == 0)
        return fail_usage(error, "--link %s has no moderated predictions; use logit or probit", link->name);
    if (options_given(options, OPTION(fitting, cv)) && options_given(options, OPTION(prediction, interval)))
        return fail_usage(error, "--interval is for the weights, which --cv does not write; leave it out");
    return term_options_check(options, error);
}

static const char *unmergeable(const Options *options)
{
    (void)options;
    return "each shard would have its own mode; take them in turn, each with the posterior before as its "
           "--prior";
}

const Estimator logistic_posterior_estimator = {
    .command = COMMAND_POSTERIOR,
    .name = "logistic",
    .summary = "the weights of a logistic model, by the Laplace approximation",
    .example = "prml-posterior logistic -y stimulus neurons.csv | prml-show",
    .options = OPTIONS(OPTION(column, target), OPTION(likelihood, link), TERM_OPTIONS, OPTION(prior, prior),
                       OPTION(precision, alpha), OPTION(prediction, interval)),
    .variables = VARIABLES_FACTORS,
    .target = TARGET_LABEL,
    .check = check,
    .unmergeable = unmergeable,
    .adopt = adopt,
    .start = start,
    .destroy = free,
    .solve = solve,
    .iterate = iterate,
};
