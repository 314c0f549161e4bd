/*
 * The Gaussian kernel density (PRML 2.250), with a bandwidth for each variable: the weighted mean of
 * Gaussians that are centred on the model's points. So a variable's marginal is the kernel density of that
 * variable.
 */
#include "family/distribution/parameters.h"
#include "family/distribution/variables.h"
#include "family/nonparametric/kernel_bins.h"
#include "family/nonparametric/kernel_line.h"
#include "family/nonparametric/kernel_space.h"
#include "family/nonparametric/nonparametric_options.h"

/* clang-format off */
const Parameter kernel_parameters[] = {
    {"bandwidth", PARAMETER_ESTIMATE, 1},
    {"cv_log_likelihood", PARAMETER_FIGURE, 1},
    {NULL},
};
/* clang-format on */

typedef struct {
    size_t width;
    double *bandwidths;
    const KernelLine **lines; /* by variable */

    /* With several variables: the first to predict, and the others to draw. */
    KernelSpace space;
    size_t count;
    double *numbers, *cumulative;
} KernelDensity;

static bool load_bandwidths(KernelDensity *kernel, const Table *table, const Names *variables, Error *error)
{
    if (!parameters_get(table, "bandwidth", variables, BOUND_POSITIVE, kernel->bandwidths, error))
        return false;
    for (size_t j = 0; j < kernel->width; j++)
        if (!bandwidth_is_usable(kernel->bandwidths[j]))
            return fail(error, "\"bandwidth\" is %g; it must be from 1e-300 to 1e300", kernel->bandwidths[j]);
    return true;
}

static void prepare_draws(KernelDensity *kernel, const Points *points, Arena *arena)
{
    kernel->count = points->count;
    kernel->numbers = ARENA_NEW(arena, double, points->count * points->width);
    kernel->cumulative = ARENA_NEW(arena, double, points->count);
    memcpy(kernel->numbers, points->numbers, points->count * points->width * sizeof(double));
    double total = 0;
    for (size_t i = 0; i < points->count; i++) {
        total += points->weights[i];
        kernel->cumulative[i] = total;
    }
}

static void prepare_several(KernelDensity *kernel, const Points *points, Use use, Arena *arena)
{
    for (size_t j = 0; j < kernel->width; j++) {
        SCOPED(points_free) Points column = kernel_bins_condense(points, j, kernel->bandwidths[j]);
        kernel->lines[j] = kernel_line_new(&column, kernel->bandwidths[j], arena);
    }
    if (use == USE_DRAW)
        prepare_draws(kernel, points, arena);
    else
        kernel->space = kernel_space_of(points, kernel->bandwidths, arena);
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    Arena *arena = &model->arena;
    Names *variables = arena_names(arena);
    model->unnamed = !table_variables(table, "bandwidth", variables);
    const size_t width = variables->count;
    KernelDensity *kernel = ARENA_NEW(arena, KernelDensity, 1);
    *kernel =
        (KernelDensity){width, ARENA_NEW(arena, double, width), ARENA_NEW(arena, const KernelLine *, width)};
    SCOPED(points_free) Points points = {0};
    if (!load_bandwidths(kernel, table, variables, error) || !points_load(&points, table, variables, error))
        return false;
    if (width == 1)
        kernel->lines[0] = kernel_line_new(&points, kernel->bandwidths[0], arena);
    else
        prepare_several(kernel, &points, use, arena);
    model->state = kernel;
    variables_use(model, variables, use);
    return true;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const KernelDensity *kernel = model->state;
    if (kernel->width == 1)
        query->out[0] = kernel_line_log_density(kernel->lines[0], query->numbers[0]);
    else
        query->out[0] = kernel_space_log_density(&kernel->space, query->numbers, false);
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const KernelDensity *kernel = model->state;
    if (kernel->width == 1) {
        const Distribution line = kernel_line_distribution(kernel->lines[0]);
        query->out[0] = distribution_draw(&line, query->random);
        return QUERY_ANSWERED;
    }
    const size_t point = random_category(query->random, kernel->cumulative, kernel->count);
    const double *centre = kernel->numbers + point * kernel->width;
    for (size_t j = 0; j < kernel->width; j++)
        query->out[j] = centre[j] + kernel->bandwidths[j] * random_normal(query->random);
    return QUERY_ANSWERED;
}

static Distribution marginal(const Model *model, const MarginalQuery *query)
{
    const KernelDensity *kernel = model->state;
    return kernel_line_distribution(kernel->lines[query->variable]);
}

const Family kernel_family = {
    .name = "kernel",
    .kind = FAMILY_DENSITY,
    .load = load,
    .predict = predict,
    .draw = draw,
    .marginal = marginal,
};
