#include "family/posterior/figures.h"

/* clang-format off */
const Parameter posterior_parameters[] = {
    {"likelihood", PARAMETER_HEADING, 1},
    {"estimate", PARAMETER_ESTIMATE, 1},
    {"mode", PARAMETER_ESTIMATE, 1},
    {"sd", PARAMETER_ESTIMATE, 1},
    {"lower", PARAMETER_ESTIMATE, 1},
    {"upper", PARAMETER_ESTIMATE, 1},
    {NULL},
};
/* clang-format on */

double figures_tail(const Job *job)
{
    const OptionalReal level = prediction_options(job->options)->interval;
    if (job->estimates_only)
        return NAN;
    return level.given ? (1 - level.value) / 2 : 0.025;
}

Figures figures_of(Distribution distribution, double tail)
{
    const DistributionSummary summary = distribution_summary(&distribution);
    return (Figures){summary.mean, summary.mode, summary.sd,
                     distribution_quantile(&distribution, tail, TAIL_LOWER),
                     distribution_quantile(&distribution, tail, TAIL_UPPER)};
}

void posterior_begin(Table *out, const char *family, const char *likelihood)
{
    table_set_family(out, family);
    table_put_text(out, "likelihood", likelihood);
}

void figures_put(Table *out, const char *unknown, const char *row, const char *column, Figures figures)
{
    table_put(out, "estimate", unknown, row, column, figures.estimate);
    table_put(out, "mode", unknown, row, column, figures.mode);
    table_put(out, "sd", unknown, row, column, figures.sd);
    table_put(out, "lower", unknown, row, column, figures.lower);
    table_put(out, "upper", unknown, row, column, figures.upper);
}
