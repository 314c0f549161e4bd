#include "family/glm/diagnosis.h"

#include "family/distribution/support.h"
#include "family/inference/robust.h"

static bool load_uncertainty(GlmDiagnosis *diagnosis, Model *model, const Glm *glm, const Table *table,
                             Error *error)
{
    diagnosis->has_spread = table_has(table, "term_spread");
    diagnosis->deviation = noise_deviation(table, "");
    if (!diagnosis->has_spread && diagnosis->diagnostics.confidence)
        return fail(error,
                    "the model has no covariance for --confidence, being penalised, hand-written or from an "
                    "earlier release; fit it again without a penalty");
    if (!diagnosis->has_spread)
        model->warning = "leverage, std_residual and cook are empty, since the model has no covariance; fit "
                         "it again without a penalty";
    if (!uncertainty_load(&diagnosis->uncertainty, &glm->design, &glm->components, table, &model->arena,
                          error))
        return false;
    diagnosis->scratch = model->scratch;
    model->scratch += diagnosis->uncertainty.spread.rank;
    return true;
}

bool glm_diagnosis_load(GlmDiagnosis *diagnosis, Model *model, const Glm *glm, const Table *table,
                        const Options *options, Error *error)
{
    if (!options_given(options, DIAGNOSTIC_OPTIONS))
        return true;
    if (glm->classes.count > 2)
        return fail_usage(error, "--confidence and --residuals are for two classes, and the model has %zu",
                          glm->classes.count);
    SCOPED(names_free) Names label = {0};
    const char *target = table_text(table, "target");
    names_add(&label, target && *target ? target : "label");
    if (!diagnostics_load(&diagnosis->diagnostics, model, table, options,
                          glm->classes.count ? &label : &glm->components,
                          glm->classes.count ? &glm->classes : NULL, error))
        return false;
    return table_is(table, "logistic-posterior") || load_uncertainty(diagnosis, model, glm, table, error);
}

/* Where the scores pass out of the link's range, the interval ends with the range of the means. */
void glm_put_bounds(const GlmDiagnosis *diagnosis, const Glm *glm, double score, double std_error,
                    double *out)
{
    const Likelihood *likelihood = &glm->likelihood;
    const double reach = diagnosis->diagnostics.quantile * std_error;
    const bool falling = likelihood->link->mean_of(score).rate * likelihood->link->mean_of(score).value < 0;
    const double lower = likelihood->link->mean_of(falling ? score + reach : score - reach).value;
    const double upper = falling && score > 0 && score <= reach
                             ? INFINITY
                             : likelihood->link->mean_of(falling ? score - reach : score + reach).value;
    diagnostics_put_bounds(&diagnosis->diagnostics, 0, isnan(reach) ? NAN : lower,
                           isnan(reach) || isinf(upper) ? NAN : upper, out);
}

static bool check_target(const Response *response, double target, double trials, Error *error)
{
    if (isnan(target) ||
        (response->counts ? support_is_count(target) && (!response->has_trials || target <= trials)
                          : target > 0))
        return true;
    return fail(
        error, "the target is %g, which the %s family cannot have here; correct it, or leave out --residuals",
        target, response->name);
}

static double trials_of(const Model *model, const Query *query)
{
    return model->trials.count ? (double)model->trials.count
                               : schema_number_or_one(&model->inputs, ROLE_TRIALS, query->numbers);
}

QueryStatus glm_diagnose(const GlmDiagnosis *diagnosis, const Model *model, const Glm *glm,
                         const Query *query, const DesignRow *row, double score)
{
    const Diagnostics *diagnostics = &diagnosis->diagnostics;
    const Uncertainty *uncertainty = &diagnosis->uncertainty;
    const double classical = diagnosis->has_spread ? spread_variance(&uncertainty->spread, row,
                                                                     query->scratch + diagnosis->scratch)
                                                   : NAN;
    if (diagnostics->confidence)
        glm_put_bounds(diagnosis, glm, score,
                       diagnosis->deviation * sqrt(uncertainty_variance(uncertainty, 0, row, classical,
                                                                        query->scratch + diagnosis->scratch)),
                       query->out);
    if (!diagnostics->residuals)
        return QUERY_ANSWERED;
    const double trials = trials_of(model, query), weight = trials * query_precision(query, model);
    double observed;
    if (!diagnostics_observe(diagnostics, model, query, 0, &observed) ||
        !check_target(glm->likelihood.response, observed, trials, query->error))
        return QUERY_FAILED;
    const double share = trials > 0 ? observed / trials : 0,
                 mean = glm->likelihood.link->mean_of(score).value;
    const RowFit fit = likelihood_of_row(&glm->likelihood, isnan(share) ? 1 : share, score);
    const double sign = isnan(share) || isnan(fit.loss) ? NAN : copysign(1, share - mean);
    const double deviance = sign * sqrt(2 * weight * fmax(fit.loss, 0)),
                 pearson = sign * fabs(fit.slope) * sqrt(weight / fit.expected);
    diagnostics_put_residuals(diagnostics, 0,
                              (RowResiduals){observed, deviance, deviance / diagnosis->deviation,
                                             pearson / diagnosis->deviation,
                                             weight * fit.expected * classical},
                              query->out);
    return QUERY_ANSWERED;
}
