/*
 * Linear models and their posteriors in use. A new target's variance is the noise plus that of wᵀφ, which is
 * ‖Sφ‖² for the rows S of term_spread: in units of the residual variance for a fit, and absolute for a
 * posterior (PRML 3.59).
 */
#include "design/design_table.h"
#include "design/weights.h"
#include "family/covariance.h"
#include "family/terms.h"
#include "num/matrix.h"
#include "num/special.h"
#include "solve/spread.h"

typedef struct {
    const Design *design;
    const Names *targets;
    double *weights; /* by target and column, in the design's frame */
    Spread spread;
    double *deviations; /* by target: of the noise */
    double quantile;
    bool posterior, intervals, draws_weights, has_intercept;
    const Normal *noise; /* a fit's, for draws */
} Regression;

static bool load_spread(Model *model, Regression *regression, const Table *table, Error *error)
{
    const bool written = regression->posterior && !design_is_fitted(table);
    return (written ? spread_of_covariance : spread_load)(&regression->spread, regression->design, table,
                                                          &model->arena, error);
}

/* The noise as a Gaussian about 0, which may be singular. */
static bool load_noise(Model *model, Regression *regression, const Table *table, Error *error)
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

static bool load_deviations(Model *model, Regression *regression, const Table *table, Error *error)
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

static void name_drawn_weights(Model *model, const Regression *regression)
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

static void name_predictions(Model *model, const Regression *regression)
{
    static const char *const alone[] = {"predicted", "sd", "lower", "upper"};
    static const char *const prefixes[] = {"predicted_", "sd_", "lower_", "upper_"};
    const Names *targets = regression->targets;
    const size_t each = regression->intervals ? COUNT_OF(alone) : 1;
    model->outputs.series[OUTPUT_PREDICTION] = (OutputSeries){0, each, targets->count};
    if (regression->intervals) {
        model->outputs.series[OUTPUT_LOWER] = (OutputSeries){2, each, targets->count};
        model->outputs.series[OUTPUT_UPPER] = (OutputSeries){3, each, targets->count};
    }
    for (size_t t = 0; t < targets->count; t++) {
        for (size_t kind = 0; kind < each; kind++) {
            if (targets->count > 1)
                outputs_add(&model->outputs, prefixes[kind], names_at(targets, t), NULL);
            else
                outputs_add(&model->outputs, "", alone[kind], NULL);
        }
    }
}

static bool load_parameters(Model *model, Regression *regression, const Table *table, Error *error)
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
    const bool needs_spread = regression->posterior || regression->intervals;
    return weights_get(regression->design, table, regression->targets, regression->weights, error) &&
           load_deviations(model, regression, table, error) &&
           (!needs_spread || load_spread(model, regression, table, error));
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    Regression *regression = ARENA_NEW(&model->arena, Regression, 1);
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
    if (!load_parameters(model, regression, table, error))
        return false;
    const double dof = table_has(table, "residual_dof") ? table_value(table, "residual_dof") : INFINITY;
    regression->quantile =
        regression->intervals && dof > 0 ? student_quantile((1 - interval.value) / 2, dof, TAIL_UPPER) : NAN;
    model->scratch = regression->spread.rank +
                     larger(design_scratch(regression->design), design_width(regression->design));
    if (regression->draws_weights) {
        name_drawn_weights(model, regression);
        if (!model->outputs.names.count)
            return fail(error, "the model has no weights to draw; add \"coefficient\" rows");
        return true;
    }
    model_read_inputs(model, regression->design);
    if (use == USE_DRAW)
        outputs_add_each(&model->outputs, "", regression->targets);
    else
        name_predictions(model, regression);
    return true;
}

/* The scratch has room for the spread's image of a row, and then for the row. */
static QueryStatus expand(const Regression *regression, const Query *query, DesignRow *row)
{
    const Design *design = regression->design;
    return query_expand(query, design, design->frame, query->scratch + regression->spread.rank, row);
}

static double mean_of(const Regression *regression, const DesignRow *row, size_t t)
{
    return design_row_dot(row, regression->weights + t * design_width(regression->design)) + row->offset;
}

static double predictive_deviation(const Regression *regression, const Query *query, const DesignRow *row,
                                   size_t t)
{
    const double leverage = spread_variance(&regression->spread, row, query->scratch);
    const double noise = regression->deviations[t];
    return regression->posterior ? sqrt(noise * noise + leverage) : noise * sqrt(1 + leverage);
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Regression *regression = model->state;
    DesignRow row;
    const QueryStatus status = expand(regression, query, &row);
    double *out = query->out;
    for (size_t t = 0; status == QUERY_ANSWERED && t < regression->targets->count; t++) {
        const double mean = mean_of(regression, &row, t);
        *out++ = mean;
        if (!regression->intervals)
            continue;
        const double deviation = predictive_deviation(regression, query, &row, t);
        *out++ = deviation;
        *out++ = mean - regression->quantile * deviation;
        *out++ = mean + regression->quantile * deviation;
    }
    return status;
}

static void draw_weights(const Regression *regression, const Query *query)
{
    const Design *design = regression->design;
    const size_t n = design_width(design), first = !regression->has_intercept;
    double *normals = query->scratch, *weights = normals + regression->spread.rank;
    for (size_t t = 0; t < regression->targets->count; t++) {
        for (size_t i = 0; i < regression->spread.rank; i++)
            normals[i] = random_normal(query->random);
        memcpy(weights, regression->weights + t * n, n * sizeof *weights);
        spread_perturb(&regression->spread, n, normals, weights);
        design_move(design, design->frame, NULL, weights, weights);
        memcpy(query->out + t * (n - first), weights + first, (n - first) * sizeof *weights);
    }
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Regression *regression = model->state;
    if (regression->draws_weights) {
        draw_weights(regression, query);
        return QUERY_ANSWERED;
    }
    DesignRow row;
    const QueryStatus status = expand(regression, query, &row);
    if (status != QUERY_ANSWERED)
        return status;
    if (regression->noise)
        normal_draw(regression->noise, query->random, query->out);
    for (size_t t = 0; t < regression->targets->count; t++) {
        if (!regression->noise)
            query->out[t] = predictive_deviation(regression, query, &row, t) * random_normal(query->random);
        query->out[t] += mean_of(regression, &row, t);
    }
    return QUERY_ANSWERED;
}

const Family linear_family = {.name = "linear",
                              .kind = FAMILY_REGRESSION,
                              .options = OPTIONS(OPTION(prediction, interval), OPTION(drawing, at)),
                              .load = load,
                              .predict = predict,
                              .draw = draw};
const Family linear_posterior_family = {
    .name = "linear-posterior",
    .kind = FAMILY_REGRESSION,
    .options = OPTIONS(OPTION(prediction, interval), OPTION(drawing, at), OPTION(drawing, predictive)),
    .load = load,
    .predict = predict,
    .draw = draw};
