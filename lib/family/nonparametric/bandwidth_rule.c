/*
 * Rules of thumb, which suit data that is roughly Gaussian. For one variable Silverman's is
 * 0.9 min(sd, IQR/1.34) N^(-1/5). For D variables Scott's is sd N^(-1/(D + 4)). Weights count as rows.
 */
#include "design/quantiles.h"
#include "family/covariance.h"
#include "family/nonparametric/bandwidth.h"
#include "family/nonparametric/nonparametric_options.h"

typedef struct {
    Shape shape;
    double *mean, *scatter;
} Spread;

static void add_to_spread(void *context, void *part, const Rows *rows)
{
    (void)part;
    const Spread *spread = context;
    const Selection all = rows_selection(rows);
    moments_add(spread->shape, spread->mean, spread->scatter, &all);
}

/* It is 0 if the variable is constant. */
static double sd_of(const Spread *spread, size_t variable)
{
    const double variance = spread->scatter[variable] / (spread->mean[0] - 1);
    if (!isfinite(variance))
        return INFINITY;
    return variance <= rounding_variance(spread->mean[1 + variable]) ? 0 : sqrt(variance);
}

/* As in R, a spread of 0 gives way to the other spread, then to the value's size, and then to 1. */
static bool by_silverman(const Job *job, const Store *rows, const Spread *spread, double *bandwidth,
                         Error *error)
{
    double quartiles[3];
    if (!quantiles_evenly(rows, (QuantileSource){0, -INFINITY, INFINITY}, 3, quartiles, error))
        return false;
    const double sd = sd_of(spread, 0), middle = (quartiles[2] - quartiles[0]) / 1.34;
    double scale = middle > 0 && sd > 0 ? fmin(sd, middle) : fmax(sd, middle);
    if (scale == 0) {
        scale = quartiles[1] != 0 ? fabs(quartiles[1]) : 1;
        report_warning(job->reporter,
                       "column \"%.60s\" is constant, so its bandwidth is arbitrary; give "
                       "--bandwidth",
                       names_at(schema_variables(job->schema), 0));
    }
    *bandwidth = 0.9 * scale * pow(rows->weight, -0.2);
    return true;
}

static bool by_scott(const Job *job, const Spread *spread, double *bandwidths, Error *error)
{
    const size_t width = spread->shape.width;
    for (size_t j = 0; j < width; j++) {
        bandwidths[j] = sd_of(spread, j) * pow(spread->mean[0], -1 / ((double)width + 4));
        if (bandwidths[j] == 0)
            return fail(error,
                        "column \"%.60s\" is constant, so no rule gives it a bandwidth; leave it out "
                        "with -X, or give --bandwidth",
                        names_at(schema_variables(job->schema), j));
    }
    return true;
}

bool bandwidth_by_rule(const Job *job, const Store *rows, double *bandwidths, Error *error)
{
    if (rows->weight < 2)
        return fail(error, "choosing a bandwidth takes two rows or more, and n is %g; give --bandwidth%s",
                    rows->weight, rows->count > 1 ? " H, or scale the weights up" : " H");
    const Names *variables = schema_variables(job->schema);
    const Shape shape = {variables->count, true};
    OWNED double *mean = NEW(double, mean_size(shape)), *scatter = NEW(double, shape_size(shape));
    Spread spread = {shape, mean, scatter};
    if (!rows->run(rows, &(Pass){&spread, .commit = add_to_spread}, error))
        return false;
    const bool chosen = shape.width == 1 ? by_silverman(job, rows, &spread, bandwidths, error)
                                         : by_scott(job, &spread, bandwidths, error);
    for (size_t j = 0; chosen && j < shape.width; j++)
        if (!bandwidth_is_usable(bandwidths[j]))
            return fail(error,
                        "the spread of column \"%.60s\" is too great or too small for a double; "
                        "rescale it, or give --bandwidth",
                        names_at(variables, j));
    return chosen;
}
