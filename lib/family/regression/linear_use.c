/*
 * Linear models and their posteriors in use. A new target's variance is the noise plus that of wᵀφ, which is
 * ‖Sφ‖² for the rows S of term_spread: in units of the residual variance for a fit, and absolute for a
 * posterior (PRML 3.59). With a lone absorbed factor, φ is taken less its level's means, and the level's own
 * mean adds 1 over its weight.
 */
#include "family/distribution/standard.h"
#include "family/regression/linear_model.h"
#include "family/terms.h"
#include "num/matrix.h"
#include "num/special.h"

/* What the targets of one row share. */
typedef struct {
    DesignRow terms;
    double *means;            /* by target */
    const double *deviations; /* of their noise */
    double lost_dof;          /* with a row that is held out */
    double classical;         /* the means' variance, in units of the noise's unless this is a posterior */
    const double *image;      /* of the terms, under the spread */
    double precision;
} LinearRow;

/* `within` has room for the design's columns. */
static double classical_variance(const LinearModel *regression, const DesignRow *terms, size_t level,
                                 double *image, double *within)
{
    const Spread *spread = &regression->uncertainty.spread;
    const size_t width = design_width(regression->design);
    if (!regression->effects.means)
        return spread_variance(spread, terms, image);
    const double *means = regression->effects.means + level * width;
    design_row_spread_out(terms, width, within);
    add_scaled(within + 1, -1, means + 1, width - 1);
    return 1 / means[0] + spread_variance(spread, &(DesignRow){width, NULL, within}, image);
}

/*
 * Least squares without a row of weight w, leverage h and residual e misses it by e/(1 - h), and has a sum of
 * squares that is less by we²/(1 - h). The variance of its mean there is greater by 1/(1 - h). At a leverage
 * of 1 the row alone sets some coefficient.
 */
static bool hold_out(const LinearModel *regression, const HeldOut *held, LinearRow *row, double *deviations)
{
    const double kept = 1 - held->weight * row->classical, dof = regression->dof - held->copies;
    bool sound = kept > LEAST_REMAINDER;
    for (size_t t = 0; t < regression->targets->count; t++) {
        const double residual = held->targets[t] - row->means[t], noise = regression->deviations[t];
        const double all = noise * noise * regression->dof,
                     squares = all - held->weight * residual * residual / kept;
        const bool is_rounding = fabs(residual) <= 1e-12 * fabs(held->targets[t]);
        sound &= squares >= LEAST_REMAINDER * all || is_rounding;
        row->means[t] -= residual * (1 - kept) / kept;
        deviations[t] = dof > 0 ? sqrt(fmax(squares, 0) / dof) : NAN;
    }
    row->deviations = deviations;
    row->lost_dof = held->copies;
    row->classical /= kept;
    return sound;
}

double linear_reach(double level, double dof)
{
    return dof > 0 && !isnan(level) ? student_quantile((1 - level) / 2, dof, TAIL_UPPER) : NAN;
}

static double reach_at(const LinearModel *regression, const Reach *reach, const LinearRow *row)
{
    if (row->lost_dof == 0)
        return reach->quantile;
    return row->lost_dof == 1 ? reach->without_row
                              : linear_reach(reach->level, regression->dof - row->lost_dof);
}

/* The scratch has the spread's image of a row, the row within its level, the means, deviations, and the row.
 */
static QueryStatus expand(const Model *model, const Query *query, LinearRow *row)
{
    const LinearModel *regression = model->state;
    const Design *design = regression->design;
    const size_t width = design_width(design), count = regression->targets->count;
    double *within = query->scratch + regression->uncertainty.spread.rank;
    row->means = within + width;
    QueryStatus status = query_expand(query, design, design->frame, row->means + 2 * count, &row->terms);
    if (status != QUERY_ANSWERED)
        return status;
    for (size_t t = 0; t < count; t++)
        row->means[t] = design_row_dot(&row->terms, regression->weights + t * width) + row->terms.offset;
    size_t level = 0;
    status = effects_add(&regression->effects, query, row->means, &level);
    row->classical = status == QUERY_ANSWERED && regression->has_leverage
                         ? classical_variance(regression, &row->terms, level, query->scratch, within)
                         : 0;
    row->image = query->scratch;
    row->precision = query_precision(query, model);
    row->deviations = regression->deviations;
    row->lost_dof = 0;
    if (status == QUERY_ANSWERED && query->held_out &&
        !hold_out(regression, query->held_out, row, row->means + count))
        return QUERY_UNKNOWN;
    return status;
}

static double variance_of_mean(const LinearModel *regression, const LinearRow *row, size_t t)
{
    return uncertainty_variance(&regression->uncertainty, t, &row->terms, row->classical, row->image);
}

static double predictive_deviation(const LinearModel *regression, const LinearRow *row, size_t t)
{
    const double variance = variance_of_mean(regression, row, t), noise = row->deviations[t];
    if (regression->posterior)
        return sqrt(noise * noise + variance);
    return row->precision > 0 ? noise * sqrt(1 / row->precision + variance) : NAN;
}

static bool diagnose(const Model *model, const Query *query, const LinearRow *row, size_t t)
{
    const LinearModel *regression = model->state;
    const Diagnostics *diagnostics = &regression->diagnostics;
    const double mean = row->means[t], noise = row->deviations[t];
    if (diagnostics->confidence) {
        const double reach = reach_at(regression, &regression->confidence, row) *
                             (regression->posterior ? 1 : noise) * sqrt(variance_of_mean(regression, row, t));
        diagnostics_put_bounds(diagnostics, t, mean - reach, mean + reach, query->out);
    }
    double observed;
    if (!diagnostics->residuals)
        return true;
    if (!diagnostics_observe(diagnostics, model, query, t, &observed))
        return false;
    const double scaled = (observed - mean) / noise * sqrt(row->precision);
    const double leverage = regression->has_leverage ? row->precision * row->classical : NAN;
    diagnostics_put_residuals(
        diagnostics, t, (RowResiduals){observed, observed - mean, scaled, scaled, leverage}, query->out);
    return true;
}

QueryStatus linear_predict(const Model *model, const Query *query)
{
    const LinearModel *regression = model->state;
    LinearRow row;
    const QueryStatus status = expand(model, query, &row);
    double *out = query->out;
    for (size_t t = 0; status == QUERY_ANSWERED && t < regression->targets->count; t++) {
        const double mean = row.means[t];
        if (!diagnose(model, query, &row, t))
            return QUERY_FAILED;
        *out++ = mean;
        if (!regression->intervals)
            continue;
        const double deviation = predictive_deviation(regression, &row, t);
        *out++ = deviation;
        const double reach = reach_at(regression, &regression->interval, &row) * deviation;
        *out++ = mean - reach;
        *out++ = mean + reach;
    }
    return status;
}

/* It is the distribution whose quantiles --interval gives. */
bool linear_conditional(const Model *model, const Query *query, size_t target, Distribution *distribution)
{
    const LinearModel *regression = model->state;
    LinearRow row;
    if (expand(model, query, &row) != QUERY_ANSWERED)
        return false;
    const double deviation = predictive_deviation(regression, &row, target);
    *distribution = student_distribution(row.means[target], deviation, regression->dof - row.lost_dof);
    return deviation > 0 && regression->dof > row.lost_dof;
}

/* One target's weights, in the design's frame. They take the scratch that `expand` has done with. */
static double *draw_target(const LinearModel *regression, const Query *query, size_t t)
{
    const size_t n = design_width(regression->design);
    double *normals = query->scratch, *weights = normals + regression->uncertainty.spread.rank;
    for (size_t i = 0; i < regression->uncertainty.spread.rank; i++)
        normals[i] = random_normal(query->random);
    memcpy(weights, regression->weights + t * n, n * sizeof *weights);
    spread_perturb(&regression->uncertainty.spread, n, normals, weights);
    return weights;
}

static void draw_weights(const LinearModel *regression, const Query *query)
{
    const Design *design = regression->design;
    const size_t n = design_width(design), first = !regression->has_intercept;
    for (size_t t = 0; t < regression->targets->count; t++) {
        double *weights = draw_target(regression, query, t);
        design_move(design, design->frame, NULL, weights, weights);
        memcpy(query->out + t * (n - first), weights + first, (n - first) * sizeof *weights);
    }
}

QueryStatus linear_predict_drawn(const Model *model, const Query *query)
{
    const LinearModel *regression = model->state;
    LinearRow row;
    const QueryStatus status = expand(model, query, &row);
    for (size_t t = 0; status == QUERY_ANSWERED && t < regression->targets->count; t++)
        query->out[outputs_find(&model->outputs, OUTPUT_PREDICTION, t)] =
            design_row_dot(&row.terms, draw_target(regression, query, t)) + row.terms.offset;
    return status;
}

QueryStatus linear_draw(const Model *model, const Query *query)
{
    const LinearModel *regression = model->state;
    if (regression->draws_weights) {
        draw_weights(regression, query);
        return QUERY_ANSWERED;
    }
    LinearRow row;
    const QueryStatus status = expand(model, query, &row);
    if (status != QUERY_ANSWERED || !(row.precision > 0))
        return status == QUERY_FAILED ? status : QUERY_UNKNOWN;
    if (regression->noise)
        normal_draw(regression->noise, query->random, query->out);
    for (size_t t = 0; t < regression->targets->count; t++) {
        if (!regression->noise)
            query->out[t] = predictive_deviation(regression, &row, t) * random_normal(query->random);
        query->out[t] = query->out[t] / sqrt(row.precision) + row.means[t];
    }
    return QUERY_ANSWERED;
}
