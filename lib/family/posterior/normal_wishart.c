#include "family/posterior/normal_wishart.h"

#include <assert.h>
#include <math.h>

#include "family/distribution/parameters.h"
#include "family/distribution/standard.h"
#include "family/distribution/wishart.h"
#include "num/matrix.h"

static const Spelling spellings[] = {
    {"gamma", .known_mean = true, .rate = "rate"},
    {"inverse-gamma", .known_mean = true, .of_variance = true, .rate = "scale"},
    {"wishart", .known_mean = true},
    {"normal-gamma", .rate = "rate"},
    {"normal-wishart"},
};

const Spelling *normal_wishart_spelling(const char *family)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcmp(spellings[i].family, family) == 0)
            return &spellings[i];
    return NULL;
}

NormalWishart normal_wishart_new(const Spelling *spelling, size_t width)
{
    const size_t size = width * width;
    double *mean = NEW(double, width + 3 * size);
    return (NormalWishart){
        .spelling = spelling,
        .width = width,
        .strength = spelling->known_mean ? INFINITY : 0,
        .flat = true,
        .mean = mean,
        .scale = mean + width,
        .factor = mean + width + size,
        .inverse_scale = mean + width + 2 * size,
    };
}

void normal_wishart_free(NormalWishart *belief) { free(belief->mean); }

const char *normal_wishart_key(const Spelling *spelling, const Table *table)
{
    if (!spelling->known_mean)
        return "mean";
    if (table_has(table, "known_mean"))
        return "known_mean";
    return spelling->rate ? "shape" : "scale";
}

bool normal_wishart_is_proper(const NormalWishart *belief) { return !belief->flat && belief->strength > 0; }

bool normal_wishart_invert(NormalWishart *belief, const double *inverse_factor)
{
    const size_t d = belief->width;
    cholesky_inverse(inverse_factor, d, belief->scale);
    memcpy(belief->factor, belief->scale, d * d * sizeof(double));
    belief->flat = false;
    return cholesky(belief->factor, d);
}

static bool read_gamma(NormalWishart *belief, const Table *table, const Names *rows, Error *error)
{
    const Spelling *spelling = belief->spelling;
    double shape, rate;
    if (belief->width != 1)
        return fail(error, "a %s model is for one variable, not %zu; use %s", spelling->family, belief->width,
                    spelling->known_mean ? "wishart" : "normal-wishart");
    if (!parameters_get(table, spelling->rate, rows, BOUND_NONNEGATIVE, &rate, error) ||
        !parameters_get(table, "shape", rows, rate > 0 ? BOUND_POSITIVE : BOUND_NONE, &shape, error))
        return false;
    belief->dof = 2 * shape;
    belief->flat = rate == 0;
    belief->inverse_scale[0] = 2 * rate;
    belief->scale[0] = 0.5 / rate;
    belief->factor[0] = sqrt(0.5 / rate);
    if (shape < (spelling->known_mean ? 0 : -0.5))
        return fail(error, "\"shape\" is %g; it must be above 0", shape);
    return true;
}

/* No finite scale is flat, so the default prior says so in a row. */
static bool read_wishart(NormalWishart *belief, const Table *table, const Names *rows, Error *error)
{
    belief->flat = table_has(table, "flat");
    if (!parameters_get(table, "dof", NULL, BOUND_NONE, &belief->dof, error))
        return false;
    if (belief->flat)
        return true;
    if (!wishart_check_dof(belief->dof, belief->width, error) ||
        !parameters_get_definite(table, "scale", rows, belief->scale, belief->factor, error))
        return false;
    cholesky_inverse(belief->factor, belief->width, belief->inverse_scale);
    return true;
}

bool normal_wishart_read(NormalWishart *belief, const Table *table, const Names *rows, Error *error)
{
    const bool read = belief->spelling->rate ? read_gamma(belief, table, rows, error)
                                             : read_wishart(belief, table, rows, error);
    if (!read)
        return false;
    if (belief->spelling->known_mean)
        return true;
    return parameters_get(table, "mean", rows, BOUND_NONE, belief->mean, error) &&
           parameters_get(table, "strength", NULL, BOUND_NONNEGATIVE, &belief->strength, error);
}

void normal_wishart_put(const NormalWishart *belief, const Names *variables, Table *out)
{
    const Spelling *spelling = belief->spelling;
    const char *row = spelling->rate ? names_at(variables, 0) : NULL;
    if (!spelling->known_mean) {
        table_put_array(out, "mean", (Axes){.rows = variables}, belief->mean);
        table_put(out, "strength", NULL, row, NULL, belief->strength);
    }
    if (spelling->rate) {
        table_put(out, "shape", NULL, row, NULL, belief->dof / 2);
        table_put(out, spelling->rate, NULL, row, NULL, belief->inverse_scale[0] / 2);
    } else {
        table_put_value(out, "dof", belief->dof);
        if (belief->flat)
            table_put_value(out, "flat", 1);
        else
            table_put_array(out, "scale", axes_of_shape((Shape){belief->width, false}, NULL, variables),
                            belief->scale);
    }
    if (spelling->known_mean)
        table_put_array(out, "known_mean", (Axes){.rows = variables}, belief->mean);
}

/* The mean is Student's t, with ν - D + 1 degrees of freedom and the scale matrix W⁻¹ / β(ν - D + 1). */
Distribution normal_wishart_mean(const NormalWishart *belief, size_t variable)
{
    assert(!belief->spelling->known_mean);
    const size_t d = belief->width;
    const double dof = belief->dof - (double)(d - 1);
    const double scale = sqrt(belief->inverse_scale[variable * d + variable] / dof / belief->strength);
    return student_distribution(belief->mean[variable], scale, dof);
}

Distribution normal_wishart_spread(const NormalWishart *belief, size_t variable)
{
    if (!belief->spelling->rate)
        return wishart_diagonal(&(Wishart){belief->width, belief->dof, belief->factor}, variable);
    const double shape = belief->dof / 2, rate = belief->inverse_scale[0] / 2;
    return belief->spelling->of_variance ? inverse_gamma_distribution(shape, rate)
                                         : gamma_distribution(shape, rate);
}

const char *normal_wishart_spread_name(const Spelling *spelling)
{
    return spelling->of_variance ? "variance" : "precision";
}
