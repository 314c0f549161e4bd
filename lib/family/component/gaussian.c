#include "family/component/gaussian.h"

#include <assert.h>

#include "num/matrix.h"

static void *start(const Component *component, Error *error)
{
    const GaussianComponent *gaussian = gaussian_of(component);
    const size_t size = shape_size(gaussian->shape);
    if (!memory_admits((double)size, error))
        return NULL;
    GaussianSummaries *summaries = NEW(GaussianSummaries, 1);
    summaries->shape = gaussian->shape;
    summaries->pooled = gaussian->pooled;
    summaries->scatters = NEW(double, gaussian->pooled ? size : 0);
    return summaries;
}

/* Lengthens an array of items of `size` doubles, with zeros. */
static double *extend(double *array, size_t old_count, size_t count, size_t size)
{
    array = reallocate(array, count * size, sizeof(double));
    memset(array + old_count * size, 0, (count - old_count) * size * sizeof(double));
    return array;
}

static bool grow(void *contents, size_t count, Error *error)
{
    GaussianSummaries *summaries = contents;
    assert(count >= summaries->count);
    if (count > summaries->capacity) {
        const size_t mean = mean_size(summaries->shape);
        const size_t scatter = summaries->pooled ? 0 : shape_size(summaries->shape);
        if (!memory_admits((double)count * (double)(mean + scatter), error))
            return false;
        const size_t capacity = larger(count, summaries->capacity + summaries->capacity / 4);
        summaries->means = extend(summaries->means, summaries->capacity, capacity, mean);
        if (!summaries->pooled)
            summaries->scatters = extend(summaries->scatters, summaries->capacity, capacity, scatter);
        summaries->capacity = capacity;
    }
    summaries->count = count;
    return true;
}

static bool add(void *contents, size_t k, const Rows *rows, const uint32_t *chosen, size_t count,
                Error *error)
{
    (void)error;
    GaussianSummaries *summaries = contents;
    assert(k < summaries->count && summaries->shape.width <= rows->stride);
    const Selection members = {rows->numbers, rows->stride, count, chosen, rows->weights};
    moments_add(summaries->shape, gaussian_summary_mean(summaries, k), gaussian_summary_scatter(summaries, k),
                &members);
    return true;
}

static bool merge(void *contents, const void *other, const size_t *places, Error *error)
{
    (void)error;
    GaussianSummaries *ours = contents;
    const GaussianSummaries *theirs = other;
    assert(shape_size(ours->shape) == shape_size(theirs->shape) && ours->pooled == theirs->pooled);
    for (size_t i = 0; i < theirs->count; i++) {
        const size_t k = places ? places[i] : i;
        double *scatter = gaussian_summary_scatter(ours, k);
        moments_merge(ours->shape, gaussian_summary_mean(ours, k), scatter, gaussian_summary_mean(theirs, i));
        if (!ours->pooled || i == 0)
            add_scaled(scatter, 1, gaussian_summary_scatter(theirs, i), shape_size(ours->shape));
    }
    return true;
}

static double weight(const void *summaries, size_t k) { return gaussian_summary_mean(summaries, k)[0]; }

static Axes scatter_axes(const GaussianSummaries *summaries, const Names *names, const Names *variables)
{
    assert(names->count == summaries->count && variables->count == summaries->shape.width);
    return axes_of_shape(summaries->shape, summaries->pooled ? NULL : names, variables);
}

static void save(const Component *component, const void *contents, const Names *names, Table *out)
{
    const GaussianSummaries *summaries = contents;
    const Names *variables = schema_variables(component->schema);
    means_save(out, names, variables, summaries->means);
    table_put_array(out, "stat_scatter", scatter_axes(summaries, names, variables), summaries->scatters);
}

static bool restore(const Component *component, void *contents, const Names *names, const Table *table,
                    Error *error)
{
    GaussianSummaries *summaries = contents;
    const Names *variables = schema_variables(component->schema);
    if (!means_restore(table, names, variables, summaries->means, error))
        return false;
    return table_get_array(table, "stat_scatter", scatter_axes(summaries, names, variables),
                           summaries->scatters, error);
}

static void free_summaries(void *contents)
{
    GaussianSummaries *summaries = contents;
    free(summaries->means);
    free(summaries->scatters);
    free(summaries);
}

static void *new_densities(const Component *component, size_t count)
{
    const Shape shape = gaussian_of(component)->shape;
    GaussianDensities *densities = NEW(GaussianDensities, 1);
    *densities = (GaussianDensities){.normals = NEW(Normal, count),
                                     .shape = shape,
                                     .count = count,
                                     .means = allocate(count, shape.width * sizeof(double)),
                                     .covariances = allocate(count, shape_size(shape) * sizeof(double)),
                                     .factors = allocate(count, shape_size(shape) * sizeof(double)),
                                     .floored = NEW(size_t, count)};
    if (component->has_gaps && !shape.diagonal)
        densities->precisions = allocate(count, shape_size(shape) * sizeof(double));
    return densities;
}

static void free_densities(void *contents)
{
    GaussianDensities *densities = contents;
    free(densities->normals);
    free(densities->means);
    free(densities->covariances);
    free(densities->factors);
    free(densities->precisions);
    free(densities->floored);
    free(densities);
}

bool gaussian_factor(GaussianDensities *densities, Error *error)
{
    const size_t size = shape_size(densities->shape);
    memcpy(densities->factors, densities->covariances, densities->count * size * sizeof(double));
    for (size_t k = 0; k < densities->count; k++)
        if (!normal_init(&densities->normals[k], densities->shape, gaussian_mean(densities, k),
                         densities->factors + k * size))
            return fail(error, "a covariance is not positive definite; rescale the columns");
    for (size_t k = 0; densities->precisions && k < densities->count; k++) {
        cholesky_inverse(densities->normals[k].factor, densities->shape.width,
                         densities->precisions + k * size);
        densities->normals[k].precision = densities->precisions + k * size;
    }
    return true;
}

static double log_density(const void *contents, size_t k, Observation row, double *scratch)
{
    const GaussianDensities *densities = contents;
    const Normal *normal = &densities->normals[k];
    return normal_log_density(normal, normal_distance(normal, row.numbers, scratch));
}

static double parameter_count(const Component *component, const void *densities, size_t count)
{
    (void)densities;
    const GaussianComponent *gaussian = gaussian_of(component);
    const double d = (double)gaussian->shape.width;
    const size_t covariances = gaussian->form == COVARIANCE_TIED ? smaller(count, 1) : count;
    double each = d * (d + 1) / 2;
    if (gaussian->form == COVARIANCE_DIAGONAL)
        each = d;
    else if (gaussian->form == COVARIANCE_SPHERICAL)
        each = 1;
    return (double)count * d + (double)covariances * each;
}

static void write_densities(const Component *component, const void *contents, const Names *names, Table *out)
{
    const GaussianDensities *densities = contents;
    const Gaussians gaussians = {densities->shape, false, densities->means, densities->covariances};
    gaussians_write(&gaussians, names, schema_variables(component->schema), out);
}

/* Compares two components by their means, first variable first. */
static int compare_means(const void *left, const void *right, void *context)
{
    const GaussianDensities *densities = context;
    const double *a = gaussian_mean(densities, *(const size_t *)left);
    const double *b = gaussian_mean(densities, *(const size_t *)right);
    for (size_t j = 0; j < densities->shape.width; j++)
        if (a[j] != b[j])
            return a[j] < b[j] ? -1 : 1;
    return (a > b) - (a < b);
}

static void sort(void *contents, double *proportions)
{
    GaussianDensities *densities = contents;
    const size_t count = densities->count, size = shape_size(densities->shape);
    OWNED size_t *order = NEW(size_t, count);
    for (size_t k = 0; k < count; k++)
        order[k] = k;
    qsort_r(order, count, sizeof *order, compare_means, densities);
    permute(proportions, count, sizeof(double), order);
    permute(densities->means, count, densities->shape.width * sizeof(double), order);
    permute(densities->covariances, count, size * sizeof(double), order);
    permute(densities->floored, count, sizeof(size_t), order);
    /* The factors stay where they are, and each normal still points to its own. */
    permute(densities->normals, count, sizeof(Normal), order);
    for (size_t k = 0; k < count; k++)
        densities->normals[k].mean = gaussian_mean(densities, k);
}

static void describe_flaw(const void *contents, size_t k, Buffer *flaw)
{
    const GaussianDensities *densities = contents;
    if (densities->floored[k])
        buffer_printf(flaw, "is at the variance floor: its rows are too few, repeated, or constant in some "
                            "direction; fit fewer components or columns");
}

static const ComponentMethods methods = {
    .start = start,
    .grow = grow,
    .add = add,
    .merge = merge,
    .weight = weight,
    .save = save,
    .restore = restore,
    .free_summaries = free_summaries,
    .new_densities = new_densities,
    .solve = gaussian_solve,
    .log_density = log_density,
    .parameter_count = parameter_count,
    .write = write_densities,
    .free_densities = free_densities,
    .expect = gaussian_expect,
    .sweep = gaussian_sweep,
    .initialise = gaussian_initialise,
    .sort = sort,
    .collapse_gain = gaussian_collapse_gain,
    .describe_flaw = describe_flaw,
};

GaussianComponent gaussian_component(const Schema *schema, CovarianceForm form, Shape shape, bool pooled)
{
    static_assert(offsetof(GaussianComponent, base) == 0, "gaussian_of casts one to the other");
    const Component base = {&methods, schema, shape.width + shape_size(shape), shape.width};
    return (GaussianComponent){base, form, shape, pooled};
}
