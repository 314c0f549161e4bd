/*
 * Fitting independent angles (PRML 2.3.8). The angles are unit vectors, whose mean has a direction and a
 * length r. Maximum likelihood gives that direction as the mean, and the concentration that solves I₁/I₀ = r.
 * The summary keeps 1 - r, the circular variance, because r itself loses the digits of concentrated angles.
 */
#include "family/distribution/von_mises.h"

#include "family/distribution/columns.h"
#include "family/distribution/independent.h"
#include "num/shapes.h"

/* A shorter mean vector is what rounding leaves of none. */
#define LEAST_LENGTH 1e-12
/* Uniform angles give N r² above this one time in twenty (Rayleigh's test). */
#define RAYLEIGH_LIMIT 3
#define SHORT_LENGTH 0.1

/* clang-format off */
static const Option circle_rows[] = {
    {"period", 0, "P", &option_positive, "the length of a whole turn of the angles (2 pi)",
     OPTION_AT(circle, period), .record = OPTION_CARRIED},
};
/* clang-format on */

const OptionGroup circle_option_group = {OPTION_TABLE(circle, circle_rows, .period.value = 2 * M_PI)};

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    double period = 2 * M_PI;
    if (table_has(table, "period") && !parameters_get(table, "period", NULL, BOUND_POSITIVE, &period, error))
        return false;
    return independent_load_sharing(model, table, period, use, error);
}

const Family von_mises_family = {
    .name = "von-mises",
    .kind = FAMILY_DENSITY,
    .scalars = "period",
    .vectors = "mean concentration",
    .column_type = &von_mises_type,
    .load = load,
    .marginal = independent_marginal,
    INDEPENDENT_VERBS,
};

/* The direction is in radians. */
enum { DIRECTION, VARIANCE };

static double period_of(const Job *job) { return circle_options(job->options)->period.value; }

/* 1 - cos θ */
static double versine(double theta) { return 2 * pow(sin(theta / 2), 2); }

static void summarise_cells(const Job *job, const double *from, const ColumnCells *cells, double *statistics)
{
    (void)from;
    const double period = period_of(job);
    long double cosines = 0, sines = 0, versines = 0;
    for (size_t i = 0; i < cells->count; i++) {
        cells->values[i] = 2 * M_PI * (remainder(cells->values[i], period) / period);
        cosines += cells->weights[i] * cos(cells->values[i]);
        sines += cells->weights[i] * sin(cells->values[i]);
    }
    statistics[DIRECTION] = (double)atan2l(sines, cosines);
    for (size_t i = 0; i < cells->count; i++)
        versines += cells->weights[i] * versine(cells->values[i] - statistics[DIRECTION]);
    statistics[VARIANCE] = (double)(versines / cells->weight);
}

/* The pooled variance is the parts' own, and what each part's vector loses by pointing another way. */
static void merge(double *statistics, const double *other, double share, double rest)
{
    const double ours = rest * (1 - statistics[VARIANCE]), theirs = share * (1 - other[VARIANCE]);
    const double gap = other[DIRECTION] - statistics[DIRECTION];
    const double turn = atan2(theirs * sin(gap), ours + theirs * cos(gap));
    statistics[DIRECTION] = remainder(statistics[DIRECTION] + turn, 2 * M_PI);
    statistics[VARIANCE] = rest * statistics[VARIANCE] + share * other[VARIANCE] + ours * versine(turn) +
                           theirs * versine(gap - turn);
}

static bool solve_column(const Job *job, const double *from, const double *statistics, ColumnFit *fit)
{
    (void)from;
    const double variance = statistics[VARIANCE], length = 1 - variance;
    double *own = fit->distribution.parameters;
    if (variance <= rounding_variance(2 * M_PI))
        return column_refuse(fit, CONSTANT_COLUMN);
    own[VON_MISES_PERIOD] = period_of(job);
    if (length < LEAST_LENGTH) {
        fit->remark = "has uniform angles, so its concentration is 0 and its mean is arbitrary";
    } else {
        own[VON_MISES_MEAN] = statistics[DIRECTION] / (2 * M_PI) * period_of(job);
        own[VON_MISES_CONCENTRATION] = von_mises_concentration(variance);
        if (length < SHORT_LENGTH && fit->weight * length * length < RAYLEIGH_LIMIT)
            fit->remark = "has angles that may well be uniform, so its mean says little; check --period";
    }
    von_mises_type.prepare(&fit->distribution);
    fit->mean_log_density = own[VON_MISES_LOG_PEAK] - own[VON_MISES_CONCENTRATION] * variance;
    return true;
}

static const ColumnEstimator by_column = {&von_mises_family,
                                          {"stat_direction", "stat_circular_variance"},
                                          .summarise = summarise_cells,
                                          .solve = solve_column,
                                          .merge = merge};

static void *start(const Job *job, Error *error) { return columns_start(job, &by_column, error); }

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    if (!columns_solve(job, summary, out, error))
        return false;
    table_put_value(out, "period", period_of(job));
    return true;
}

const Estimator von_mises_estimator = {
    .command = COMMAND_FIT,
    .name = "von-mises",
    .summary = "mean and concentration, for each column of angles",
    .example =
        "prml-sample -n 1000 von-mises:mean=23:concentration=4:period=24 | prml-fit von-mises --period 24",
    .options = OPTIONS(OPTION_GROUP(circle), OPTION(stepping, step)),
    .start = start,
    .scale = columns_scale,
    COLUMNS_SUMMARY,
    .solve = solve,
};
