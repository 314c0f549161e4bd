/*
 * Linear models and their posteriors in use. A new target's variance is the noise plus that of wᵀφ, which is
 * ‖Sφ‖² for the rows S of term_spread: in units of the residual variance for a fit, and absolute for a
 * posterior (PRML 3.59).
 */
#include "family/covariance.h"
#include "family/regression/system.h"
#include "num/matrix.h"
#include "num/special.h"

typedef struct {
    Design *design;
    const Names *targets;
    double *weights; /* by target and column; raw when the weights themselves are drawn */
    double *spread;  /* rank × columns, in the same frame */
    size_t rank;
    double *deviations; /* by target: of the noise */
    double quantile;
    bool posterior, intervals, draws_weights, has_intercept;
    const Normal *noise; /* a fit's, for draws */
} Regression;

static bool load_spread(Model *model, Regression *regression, const Table *table, Error *error)
{
    const Names *columns = &regression->design->names;
    const size_t n = columns->count;
    SCOPED(names_free) Names rows = {0};
    table_names(table, "term_spread", FIELD_COMPONENT, &rows);
    const bool written = regression->posterior && !table_has(table, "term_basis");
    regression->rank = written ? n : rows.count;
    if (!memory_admits((double)regression->rank * (double)n, error))
        return false;
    double *spread = regression->spread = ARENA_NEW(&model->arena, double, regression->rank *n);
    if (!written)
        return table_get_array(table, "term_spread", (Axes){&rows, columns, .sparse = true}, spread, error);
    if (!table_get_array(table, "covariance", (Axes){NULL, columns, columns, MATRIX_SYMMETRIC, true}, spread,
                         error))
        return false;
    OWNED double *factor = duplicate(spread, n * n, sizeof *spread);
    cholesky_revealing(factor, n, 0, NULL);
    for (size_t i = 0; i < n; i++) {
        if (factor[i * n + i] == 0 && dot(spread + i * n, spread + i * n, n) != 0)
            return fail(error, "the covariance is not positive definite; correct it");
        for (size_t j = 0; j < n; j++)
            spread[i * n + j] = factor[j * n + i];
    }
    return table_has(table, "covariance") || fail(error, "the model has no \"covariance\" rows; add them");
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
    return regression->noise || fail_within(error, "\"noise_covariance\": ");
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
    return !regression->posterior || isfinite(deviations[0]) ||
           fail(error, "\"beta\" must be above 0; correct the model");
}

static void name_outputs(Model *model, const Regression *regression, Use use)
{
    static const char *const kinds[] = {"predicted", "sd", "lower", "upper"};
    const Names *targets = regression->targets;
    SCOPED(buffer_free) Buffer prefix = {0};
    if (use == USE_DRAW && !regression->draws_weights)
        outputs_add_each(&model->outputs, "", targets);
    for (size_t t = 0; regression->draws_weights && t < targets->count; t++, prefix.length = 0) {
        if (targets->count > 1)
            buffer_printf(&prefix, "%s_", names_at(targets, t));
        for (size_t j = !regression->has_intercept; j < design_width(regression->design); j++)
            outputs_add(&model->outputs, buffer_string(&prefix), names_at(&regression->design->names, j),
                        NULL);
    }
    for (size_t t = 0; use == USE_PREDICT && t < targets->count; t++) {
        for (size_t kind = 0; kind < (regression->intervals ? COUNT_OF(kinds) : 1);
             kind++, prefix.length = 0) {
            buffer_printf(&prefix, "%s%s", kinds[kind], targets->count > 1 ? "_" : "");
            outputs_add(&model->outputs, buffer_string(&prefix),
                        targets->count > 1 ? names_at(targets, t) : "", NULL);
        }
    }
}

static void make_raw(Regression *regression, const Table *table)
{
    const Design *design = regression->design;
    const size_t n = design_width(design);
    for (size_t t = 0; t < regression->targets->count; t++)
        design_move(design, design->frame, NULL, regression->weights + t * n, regression->weights + t * n);
    for (size_t i = 0; i < regression->rank; i++)
        design_move(design, design->frame, NULL, regression->spread + i * n, regression->spread + i * n);
    FOR_ENTRIES (i, table, "coefficient")
        regression->has_intercept |= strcmp(table_field(table, i, FIELD_ROW), INTERCEPT) == 0;
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    Regression *regression = ARENA_NEW(&model->arena, Regression, 1);
    Design *design = regression->design = arena_design(&model->arena);
    Names *targets = arena_names(&model->arena);
    model->state = regression;
    regression->targets = targets;
    table_names(table, "coefficient", FIELD_COMPONENT, targets);
    if (!targets->count)
        names_add(targets, table_has(table, "target") && *table_text(table, "target")
                               ? table_text(table, "target")
                               : "y");
    regression->posterior = table_is(table, "linear-posterior");
    regression->draws_weights = use == USE_DRAW && regression->posterior && !drawing_options(options)->at;
    regression->intervals = use == USE_PREDICT && prediction_options(options)->interval.given;
    if (regression->draws_weights && drawing_options(options)->predictive)
        return fail_usage(error, "--predictive draws targets for given rows; name their file with --at");
    if (!design_load(design, table, error))
        return false;
    const size_t n = design_width(design);
    if (!memory_admits((double)n * (double)targets->count, error))
        return false;
    regression->weights = ARENA_NEW(&model->arena, double, n * targets->count);
    const bool needs_spread = regression->posterior || regression->intervals;
    if (!design_get_weights(design, table, targets, regression->weights, error) ||
        !load_deviations(model, regression, table, error) ||
        (needs_spread && !load_spread(model, regression, table, error)))
        return false;
    const double dof = table_has(table, "residual_dof") ? table_value(table, "residual_dof") : INFINITY;
    regression->quantile =
        regression->intervals && dof > 0
            ? student_quantile((1 - prediction_options(options)->interval.value) / 2, dof, true)
            : NAN;
    if (regression->draws_weights) {
        make_raw(regression, table);
    } else {
        schema_add_names(&model->inputs, &design->variables, ROLE_VARIABLE, COLUMN_NUMBER);
        schema_add_names(&model->inputs, &design->factors, ROLE_VARIABLE, COLUMN_LABEL);
    }
    model->scratch = n + larger(larger(regression->rank, targets->count), design_scratch(design));
    name_outputs(model, regression, use);
    return model->outputs.names.count ||
           fail(error, "the model has no weights to draw; add \"coefficient\" rows");
}

/* Leaves the row's columns at the start of the scratch. */
static bool expand(const Regression *regression, const Query *query)
{
    const Design *design = regression->design;
    return design_row(design, design->frame, query->numbers, query->labels,
                      query->scratch + design_width(design), query->scratch);
}

static double predictive_deviation(const Regression *regression, const Query *query, size_t t)
{
    const size_t n = design_width(regression->design);
    double *image = query->scratch + n;
    multiply(regression->spread, regression->rank, n, query->scratch, image);
    const double leverage = dot(image, image, regression->rank), noise = regression->deviations[t];
    return regression->posterior ? sqrt(noise * noise + leverage) : noise * sqrt(1 + leverage);
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Regression *regression = model->state;
    const size_t n = design_width(regression->design);
    if (!expand(regression, query))
        return QUERY_UNKNOWN;
    double *out = query->out;
    for (size_t t = 0; t < regression->targets->count; t++) {
        const double mean = *out++ = dot(regression->weights + t * n, query->scratch, n);
        if (!regression->intervals)
            continue;
        const double deviation = *out++ = predictive_deviation(regression, query, t);
        *out++ = mean - regression->quantile * deviation;
        *out++ = mean + regression->quantile * deviation;
    }
    return QUERY_ANSWERED;
}

static void draw_weights(const Regression *regression, const Query *query)
{
    const size_t n = design_width(regression->design), first = !regression->has_intercept;
    for (size_t t = 0; t < regression->targets->count; t++) {
        double *out = memcpy(query->out + t * (n - first), regression->weights + t * n + first,
                             (n - first) * sizeof *out);
        for (size_t i = 0; i < regression->rank; i++)
            add_scaled(out, random_normal(query->random), regression->spread + i * n + first, n - first);
    }
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Regression *regression = model->state;
    const size_t n = design_width(regression->design);
    if (regression->draws_weights) {
        draw_weights(regression, query);
        return QUERY_ANSWERED;
    }
    if (!expand(regression, query))
        return QUERY_UNKNOWN;
    if (regression->noise)
        normal_draw(regression->noise, query->random, query->out);
    for (size_t t = 0; t < regression->targets->count; t++) {
        if (!regression->noise)
            query->out[t] = predictive_deviation(regression, query, t) * random_normal(query->random);
        query->out[t] += dot(regression->weights + t * n, query->scratch, n);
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
