/* GLMs of a numeric target in use. A prediction is the mean, which for a binomial is that of one trial. */
#include "family/distribution/standard.h"
#include "family/distribution/support.h"
#include "family/distribution/variables.h"
#include "family/glm/diagnosis.h"
#include "family/terms.h"

typedef struct {
    Glm glm;
    Nuisance nuisance; /* for draws and tails */
    GlmDiagnosis diagnosis;
} GlmRegression;

static void release(void *regression) { glm_free(&((GlmRegression *)regression)->glm); }

static ColumnOrCount trials_of_table(const Table *table, Arena *arena)
{
    const char *column = variables_fitted_column(table, "trials");
    const double count = table_value(table, "trials");
    return (ColumnOrCount){column ? arena_text(arena, text_of(column)) : NULL,
                           support_is_count(count) ? (size_t)count : 0};
}

static bool read_trials(Model *model, const Response *response, Error *error)
{
    if (model->trials.column)
        schema_add(&model->inputs, model->trials.column, ROLE_TRIALS, COLUMN_NUMBER);
    else if (response->has_trials && !model->trials.count)
        return fail(error, "the model has no whole number of \"trials\"; add a row trials,,,,N");
    return true;
}

static bool load_nuisance(Model *model, GlmRegression *regression, const Table *table, Error *error)
{
    const Likelihood *likelihood = &regression->glm.likelihood;
    const Nuisance nuisance = {(double)model->trials.count, table_value(table, "dispersion"),
                               likelihood->theta};
    regression->nuisance = nuisance;
    if (!read_trials(model, likelihood->response, error))
        return false;
    model->precision = likelihood->response->has_dispersion ? precision_column(model, table) : NULL;
    if (likelihood->response->has_dispersion && !(nuisance.dispersion >= 0))
        return fail(error, "the model has no \"dispersion\" of 0 or more; add it");
    return true;
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    GlmRegression *regression = arena_object(&model->arena, sizeof *regression, release);
    const Glm *glm = &regression->glm;
    model->state = regression;
    if (!glm_load(&regression->glm, table, model->sibling, error))
        return false;
    model_adopt_design(model, &glm->design);
    model_read_inputs(model, &glm->design);
    model->targets = &glm->components;
    if (glm->likelihood.response->has_trials)
        model->trials = trials_of_table(table, &model->arena);
    model->scratch = design_scratch(&glm->design);
    if (use == USE_DRAW) {
        outputs_add_each(&model->outputs, "", model->targets);
        return load_nuisance(model, regression, table, error);
    }
    model->outputs.series[OUTPUT_PREDICTION] = (OutputSeries){0, 1, 1};
    outputs_add(&model->outputs, "", "predicted", NULL);
    if (prediction_options(options)->residuals && !read_trials(model, glm->likelihood.response, error))
        return false;
    if (options_given(options, TAIL_OPTIONS) && !load_nuisance(model, regression, table, error))
        return false;
    return glm_diagnosis_load(&regression->diagnosis, model, glm, table, options, error);
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const GlmRegression *regression = model->state;
    const Glm *glm = &regression->glm;
    DesignRow row;
    double score;
    const QueryStatus status = glm_score_row(glm, glm->weights, query, query->scratch, &row, &score);
    if (status != QUERY_ANSWERED)
        return status;
    query->out[0] = glm->likelihood.link->mean_of(score).value;
    return isfinite(query->out[0]) ? glm_diagnose(&regression->diagnosis, model, glm, query, &row, score)
                                   : QUERY_UNKNOWN;
}

static Nuisance nuisance_of_row(const Model *model, const Query *query)
{
    Nuisance nuisance = ((const GlmRegression *)model->state)->nuisance;
    nuisance.dispersion /= query_precision(query, model);
    if (schema_has(&model->inputs, ROLE_TRIALS))
        nuisance.trials = query->numbers[schema_place(&model->inputs, ROLE_TRIALS, COLUMN_NUMBER)];
    return nuisance;
}

/* It takes the estimates as exact. */
static bool conditional(const Model *model, const Query *query, size_t target, Distribution *distribution)
{
    (void)target;
    const Glm *glm = &((const GlmRegression *)model->state)->glm;
    const Response *response = glm->likelihood.response;
    DesignRow row;
    double score;
    if (glm_score_row(glm, glm->weights, query, query->scratch, &row, &score) != QUERY_ANSWERED)
        return false;
    const double mean = glm->likelihood.link->mean_of(score).value;
    const Nuisance nuisance = nuisance_of_row(model, query);
    if (!(mean >= 0 && isfinite(mean)))
        return false;
    if (response->has_trials) {
        *distribution = binomial_distribution(mean, nuisance.trials);
        return mean <= 1 && support_is_count(nuisance.trials);
    }
    if (response->counts) {
        *distribution = negative_binomial_distribution(mean, response->has_theta ? nuisance.theta : INFINITY);
        return true;
    }
    *distribution = gamma_distribution(1 / nuisance.dispersion, 1 / (nuisance.dispersion * mean));
    return isnormal(nuisance.dispersion * mean);
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const GlmRegression *regression = model->state;
    const Response *response = regression->glm.likelihood.response;
    const QueryStatus status = predict(model, query);
    if (status != QUERY_ANSWERED)
        return status;
    const double mean = query->out[0];
    const Nuisance nuisance = nuisance_of_row(model, query);
    if (response->has_dispersion && !isfinite(nuisance.dispersion))
        return QUERY_UNKNOWN;
    if (response->has_trials && !support_is_count(nuisance.trials)) {
        error_set(query->error, STATUS_FAILED, "%g is not a number of trials; correct it", nuisance.trials);
        return QUERY_FAILED;
    }
    if (mean < 0 || (response->has_trials && mean > 1)) {
        error_set(
            query->error, STATUS_FAILED,
            "the mean is %g, which the %s family cannot have; draw at other rows, or fit another --link",
            mean, response->name);
        return QUERY_FAILED;
    }
    query->out[0] = response->draw(query->random, mean, &nuisance);
    return QUERY_ANSWERED;
}

const Family glm_family = {
    .name = "glm",
    .kind = FAMILY_REGRESSION,
    .options = OPTIONS(DIAGNOSTIC_OPTIONS, OPTION(drawing, at)),
    .load = load,
    .predict = predict,
    .draw = draw,
    .conditional = conditional,
};
