/* Loading a linear model or its posterior for one use. */
#include "family/regression/linear_model.h"

#include "design/design_table.h"
#include "design/weights.h"
#include "family/coefficient_tests.h"
#include "family/covariance.h"
#include "family/terms.h"
#include "num/matrix.h"

static void release(void *regression) { effects_free(&((LinearModel *)regression)->effects); }

#define UNSPREAD "it is penalised, hand-written or learnt by --lms; use plain least squares"

/* Why the variance of a mean is not known, or NULL. With `robust` that of robust errors is meant. */
static const char *why_no_variance(const LinearModel *regression, const Table *table, bool robust)
{
    const size_t absorbed = regression->effects.values.count;
    if (absorbed > 1)
        return "it has several absorbed factors; absorb the largest, and write the others as factor() terms";
    if (absorbed && robust && table_has(table, "errors"))
        return "its absorbed effects have no robust errors; use classical ones, or write the factor as a "
               "term";
    if (absorbed && !table_has_level_means(table))
        return "it lacks its levels' means, which past 10,000 levels only prml-merge writes; fit it with "
               "--partial, and merge that";
    if (!absorbed && !regression->posterior && !table_has(table, "term_spread"))
        return robust ? UNSPREAD ", or prml-posterior" : UNSPREAD;
    return NULL;
}

/*
 * The intervals of a model without a spread hold the noise alone, unless it has effects. A picture does
 * without.
 */
static bool settle_variances(Model *model, LinearModel *regression, const Table *table,
                             const Options *options, Error *error)
{
    const PredictionOptions *asked = prediction_options(options);
    const char *no_variance = why_no_variance(regression, table, true),
               *no_leverage = why_no_variance(regression, table, false);
    if (no_variance && regression->effects.values.count)
        regression->intervals = false;
    if (no_variance && (asked->confidence.given ||
                        (!regression->intervals && options_given(options, OPTION(prediction, interval)))))
        return fail(error, "the model has no %s, since %s",
                    asked->confidence.given ? "--confidence" : "--interval", no_variance);
    if (no_variance && regression->effects.values.count && options_given(options, TAIL_OPTIONS))
        return fail(error, "the model has no --%s, since %s", asked->tail ? "tail" : "quantiles",
                    no_variance);
    if (no_leverage && asked->residuals) {
        SCOPED(buffer_free) Buffer warning = {0};
        buffer_printf(&warning, "leverage, std_residual and cook are empty for this model, since %s",
                      no_leverage);
        model->warning = arena_text(&model->arena, buffer_text(&warning));
    }
    regression->has_leverage =
        !no_leverage && (regression->intervals || fitting_options(options)->holds_out ||
                         options_given(options, OPTIONS(DIAGNOSTIC_OPTIONS, TAIL_OPTIONS)));
    return true;
}

static bool load_uncertainty(Model *model, LinearModel *regression, const Table *table, Error *error)
{
    const Design *design = regression->design;
    if (regression->posterior && !design_is_fitted(table))
        return spread_of_covariance(&regression->uncertainty.spread, design, table, &model->arena, error);
    return uncertainty_load(&regression->uncertainty, design, regression->targets, table, &model->arena,
                            error) &&
           (!regression->effects.values.count ||
            effects_load_means(&regression->effects, design, table, error));
}

/* The noise as a Gaussian about 0, which may be singular. */
static bool load_noise(Model *model, LinearModel *regression, const Table *table, Error *error)
{
    const char *first = names_at(regression->targets, 0);
    if (!table_has(table, "noise_covariance"))
        return fail(error, "the model lacks the row \"noise_covariance,,%.60s,%.60s\"; add it", first, first);
    SCOPED(table_free) Table gaussian = {0};
    for (size_t t = 0; t < regression->targets->count; t++)
        table_put(&gaussian, "mean", NULL, names_at(regression->targets, t), NULL, 0);
    FOR_ENTRIES (i, table, "noise_covariance")
        table_put_entry(&gaussian, "covariance", table, i);
    regression->noise = normals_load(&model->arena, &gaussian, NULL, regression->targets, USE_DRAW, error);
    if (!regression->noise)
        return fail_within(error, "\"noise_covariance\": ");
    return true;
}

static bool load_deviations(Model *model, LinearModel *regression, const Table *table, Error *error)
{
    const size_t count = regression->targets->count;
    double *deviations = regression->deviations = ARENA_NEW(&model->arena, double, count);
    if (!regression->posterior && !load_noise(model, regression, table, error))
        return false;
    for (size_t t = 0; t < count; t++) {
        const Normal *noise = regression->noise;
        const double *row = noise ? noise->factor + (noise->shape.diagonal ? t : t * count) : NULL;
        deviations[t] = row ? sqrt(dot(row, row, noise->shape.diagonal ? 1 : count))
                            : 1 / sqrt(table_value(table, "beta"));
    }
    FOR_ENTRIES (i, table, "residual_sd") {
        const size_t t = names_find(regression->targets, table_field(table, i, FIELD_COMPONENT));
        if (t != NOT_FOUND)
            deviations[t] = table->entries[i].value;
    }
    if (regression->posterior && !isfinite(deviations[0]))
        return fail(error, "\"beta\" must be above 0; correct the model");
    return true;
}

static void name_drawn_weights(Model *model, const LinearModel *regression)
{
    const Names *targets = regression->targets, *terms = &regression->design->names;
    for (size_t t = 0; t < targets->count; t++) {
        SCOPED(buffer_free) Buffer prefix = {0};
        if (targets->count > 1)
            buffer_printf(&prefix, "%s_", names_at(targets, t));
        for (size_t j = !regression->has_intercept; j < terms->count; j++)
            outputs_add(&model->outputs, buffer_string(&prefix), names_at(terms, j), NULL);
    }
}

static void name_predictions(Outputs *outputs, const Names *targets, bool intervals)
{
    static const char *const kinds[] = {"predicted", "sd", "lower", "upper"};
    const size_t each = intervals ? COUNT_OF(kinds) : 1;
    outputs->series[OUTPUT_PREDICTION] = (OutputSeries){0, each, targets->count};
    if (intervals) {
        outputs->series[OUTPUT_LOWER] = (OutputSeries){2, each, targets->count};
        outputs->series[OUTPUT_UPPER] = (OutputSeries){3, each, targets->count};
    }
    for (size_t t = 0; t < targets->count; t++)
        for (size_t kind = 0; kind < each; kind++)
            outputs_add_about(outputs, kinds[kind], targets, t, NULL);
}

void linear_name_predictions(const Job *job, const Names *classes, Outputs *outputs)
{
    (void)classes;
    const PredictionOptions *asked = prediction_options(job->options);
    name_predictions(outputs, schema_targets(job->schema), asked->interval.given);
    if (asked->confidence.given)
        diagnostics_name_bounds(outputs, schema_targets(job->schema));
}

static bool load_parameters(Model *model, LinearModel *regression, const Table *table, Error *error)
{
    regression->design = model_load_design(model, table, error);
    if (!regression->design)
        return false;
    const size_t n = design_width(regression->design);
    if (!memory_admits((double)n * (double)regression->targets->count, error))
        return false;
    regression->weights = ARENA_NEW(&model->arena, double, n * regression->targets->count);
    FOR_ENTRIES (i, table, "coefficient")
        regression->has_intercept |= strcmp(table_field(table, i, FIELD_ROW), INTERCEPT) == 0;
    return weights_get(regression->design, table, regression->targets, regression->weights, error) &&
           load_deviations(model, regression, table, error) &&
           effects_load(&regression->effects, regression->design, regression->targets, table,
                        regression->weights, error);
}

static Reach interval_reach(double level, double dof)
{
    return (Reach){level, linear_reach(level, dof), linear_reach(level, dof - 1)};
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    LinearModel *regression = arena_object(&model->arena, sizeof *regression, release);
    const OptionalReal interval = prediction_options(options)->interval;
    model->state = regression;
    Names *targets = arena_names(&model->arena);
    regression_targets(table, targets);
    regression->targets = targets;
    model->targets = regression->targets;
    regression->posterior = table_is(table, "linear-posterior");
    regression->draws_weights = use == USE_DRAW && regression->posterior && !drawing_options(options)->at;
    regression->intervals = use == USE_PREDICT && interval.given;
    if (regression->draws_weights && drawing_options(options)->predictive)
        return fail_usage(error, "--predictive draws targets for given rows; name their file with --at");
    if (!load_parameters(model, regression, table, error) ||
        (use == USE_PREDICT && !settle_variances(model, regression, table, options, error)))
        return false;
    regression->has_leverage |= regression->posterior;
    if (regression->has_leverage && !load_uncertainty(model, regression, table, error))
        return false;
    regression->dof = coefficient_tests_dof(table);
    regression->interval = interval_reach(regression->intervals ? interval.value : NAN, regression->dof);
    const OptionalReal confidence = prediction_options(options)->confidence;
    regression->confidence = interval_reach(confidence.given ? confidence.value : NAN, regression->dof);
    model->scratch = regression->uncertainty.spread.rank + design_width(regression->design) +
                     2 * targets->count + design_scratch(regression->design);
    if (regression->draws_weights) {
        name_drawn_weights(model, regression);
        if (!model->outputs.names.count)
            return fail(error, "the model has no weights to draw; add \"coefficient\" rows");
        return true;
    }
    model_read_inputs(model, regression->design);
    if (use == USE_DRAW || regression->intervals || options_given(options, TAIL_OPTIONS))
        model->precision = precision_column(model, table);
    if (use == USE_DRAW) {
        outputs_add_each(&model->outputs, "", regression->targets);
        return true;
    }
    name_predictions(&model->outputs, targets, regression->intervals);
    return diagnostics_load(&regression->diagnostics, model, table, options, targets, NULL, error);
}

const Family linear_family = {
    .name = "linear",
    .kind = FAMILY_REGRESSION,
    .options = OPTIONS(OPTION(prediction, interval), DIAGNOSTIC_OPTIONS, OPTION(drawing, at)),
    .load = load,
    .predict = linear_predict,
    .draw = linear_draw,
    .conditional = linear_conditional,
};
const Family linear_posterior_family = {
    .name = "linear-posterior",
    .kind = FAMILY_REGRESSION,
    .options = OPTIONS(OPTION(prediction, interval), OPTION(prediction, confidence), OPTION(drawing, at),
                       OPTION(drawing, predictive)),
    .load = load,
    .predict = linear_predict,
    .draw = linear_draw,
    .predict_drawn = linear_predict_drawn,
    .conditional = linear_conditional,
};
