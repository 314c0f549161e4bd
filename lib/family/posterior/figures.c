#include "family/posterior/figures.h"

#include <math.h>

#include "num/special.h"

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

double interval_tail(const Options *options)
{
    const OptionalReal level = prediction_options(options)->interval;
    return level.given ? (1 - level.value) / 2 : 0.025;
}

/* A flat density has no mode, and one that rises at both ends has two. */
static double beta_mode(double a, double b)
{
    if (a > 1 && b > 1)
        return (a - 1) / (a - 1 + (b - 1));
    return (a < 1 && b < 1) || a == b ? NAN : a < b ? 0 : 1;
}

Figures beta_figures(double a, double b, double tail)
{
    if (b == 0)
        return (Figures){1, 1, 0, 1, 1};
    const double total = a + b;
    if (isinf(total))
        return (Figures){NAN, NAN, NAN, NAN, NAN};
    return (Figures){a / total, beta_mode(a, b), sqrt(a / total * (b / total)) / sqrt(total + 1),
                     beta_quantile(tail, a, b, false), beta_quantile(tail, a, b, true)};
}

Figures gamma_figures(double shape, double rate, double tail)
{
    return (Figures){shape / rate, fmax(shape - 1, 0) / rate, sqrt(shape) / rate,
                     gamma_quantile(tail, shape, rate, false), gamma_quantile(tail, shape, rate, true)};
}

Figures inverse_gamma_figures(double shape, double scale, double tail)
{
    const double mean = shape > 1 ? scale / (shape - 1) : NAN;
    return (Figures){mean, scale / (shape + 1), shape > 2 ? mean / sqrt(shape - 2) : NAN,
                     1 / gamma_quantile(tail, shape, scale, true),
                     1 / gamma_quantile(tail, shape, scale, false)};
}

Figures student_figures(double centre, double scale, double dof, double tail)
{
    const double reach = scale * student_quantile(tail, dof, true);
    return (Figures){dof > 1 ? centre : NAN, centre, dof > 2 ? scale / sqrt(1 - 2 / dof) : NAN,
                     centre - reach, centre + reach};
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
