#include "family/covariance.h"

#include <assert.h>
#include <math.h>

#include "base/limits.h"
#include "family/distribution/variables.h"
#include "family/mixture/mixture_options.h"
#include "num/matrix.h"

/* clang-format off */
const Parameter gaussian_parameters[] = {
    {"mean", PARAMETER_ESTIMATE, 1},
    {"covariance", PARAMETER_ESTIMATE, 1},
    {NULL},
};
/* clang-format on */

enum { MOST_DENSE_DIAGONAL = 1000 };

static bool ties_one_component(const Options *options)
{
    return covariance_options(options)->form == COVARIANCE_TIED && mixture_options_ask_for_one(options);
}

/* clang-format off */
static const Option covariance_rows[] = {
    {"covariance", 0, "full|diagonal|spherical|tied", &option_choice,
     "the covariance's form (tied: mixtures only)",
     OPTION_AT(covariance, form), .record = OPTION_RECORDED,
     .idle_with = OPTION_CASE(ties_one_component, "-k 1, which leaves nothing to tie")},
    {"unbiased", 0, NULL, &option_flag, "divide by the degrees of freedom, not by N",
     OPTION_AT(covariance, unbiased), .record = OPTION_RECORDED, .excludes = OPTION(stepping, step)},
};
/* clang-format on */

const OptionGroup covariance_option_group = {OPTION_TABLE(covariance, covariance_rows)};

Shape covariance_shape(CovarianceForm form, size_t width)
{
    return (Shape){width, covariance_is_diagonal(form) && width > MOST_DENSE_DIAGONAL};
}

double covariance_summary_size(const Job *job)
{
    const size_t width = schema_variables(job->schema)->count;
    const Shape shape = covariance_shape(covariance_options(job->options)->form, width);
    return (double)width * (double)(shape.diagonal ? 1 : width);
}

void covariance_constrain(CovarianceForm form, Shape shape, double *covariance)
{
    const size_t d = shape.width;
    double trace = 0;
    for (size_t i = 0; i < d; i++) {
        trace += covariance[shape_diagonal(shape, i)];
        if (!shape.diagonal && covariance_is_diagonal(form))
            memset(covariance + i * d + i + 1, 0, (d - i - 1) * sizeof *covariance);
    }
    for (size_t i = 0; form == COVARIANCE_SPHERICAL && i < d; i++)
        covariance[shape_diagonal(shape, i)] = trace / (double)d;
    if (!shape.diagonal)
        mirror_upper(covariance, d);
}

size_t covariance_first_degenerate(Shape shape, const double *mean, const double *covariance)
{
    OWNED double *floors = NEW(double, shape.width);
    for (size_t j = 0; j < shape.width; j++) {
        floors[j] = rounding_variance(mean[j]);
        if (covariance[shape_diagonal(shape, j)] <= floors[j])
            return j;
    }
    OWNED double *factor = duplicate(covariance, shape_size(shape), sizeof(double));
    return shape.diagonal ? shape.width
                          : cholesky_revealing(factor, shape.width, DEPENDENCE_TOLERANCE, floors);
}

/* The parts of a mean (see moments.h), each of which is saved under a name of its own. */
typedef struct {
    const char *name;
    size_t offset, length;
    Axes axes;
} MeanPart;

enum { MEAN_PARTS = 3 };

static MeanPart mean_part(size_t index, const Names *components, const Names *variables)
{
    const size_t d = variables->count;
    const MeanPart parts[MEAN_PARTS] = {
        {"stat_weight", 0, 1, {components}},
        {"stat_mean", 1, d, {components, variables}},
        {"stat_mean_low", 1 + d, d, {components, variables, .sparse = true}},
    };
    assert(parts[index].offset + parts[index].length <= mean_size((Shape){d, false}));
    return parts[index];
}

void means_save(Table *out, const Names *components, const Names *variables, const double *means)
{
    const size_t count = components ? components->count : 1;
    const size_t stride = mean_size((Shape){variables->count, false});
    OWNED double *values = NEW(double, (variables->count + 1) * count);
    for (size_t index = 0; count && index < MEAN_PARTS; index++) {
        const MeanPart part = mean_part(index, components, variables);
        for (size_t k = 0; k < count; k++)
            memcpy(values + k * part.length, means + k * stride + part.offset, part.length * sizeof *values);
        table_put_array(out, part.name, part.axes, values);
    }
}

bool means_restore(const Table *table, const Names *components, const Names *variables, double *means,
                   Error *error)
{
    const size_t count = components ? components->count : 1;
    const size_t stride = mean_size((Shape){variables->count, false});
    OWNED double *values = NEW(double, (variables->count + 1) * count);
    for (size_t index = 0; count && index < MEAN_PARTS; index++) {
        const MeanPart part = mean_part(index, components, variables);
        if (!table_get_array(table, part.name, part.axes, values, error))
            return false;
        for (size_t k = 0; k < count; k++)
            memcpy(means + k * stride + part.offset, values + k * part.length, part.length * sizeof *values);
    }
    return true;
}

void moments_save(Table *out, Shape shape, const Names *variables, const double *moments)
{
    means_save(out, NULL, variables, moments);
    table_put_array(out, "stat_scatter", axes_of_shape(shape, NULL, variables), moments + mean_size(shape));
}

bool moments_restore(const Table *table, Shape shape, const Names *variables, double *moments, Error *error)
{
    return means_restore(table, NULL, variables, moments, error) &&
           table_get_array(table, "stat_scatter", axes_of_shape(shape, NULL, variables),
                           moments + mean_size(shape), error);
}

/* A t's scale is read as a covariance is. */
static const char *matrix_name(const Table *table)
{
    return table_is(table, "student") ? "scale" : "covariance";
}

static bool has_correlations(const Table *table)
{
    FOR_ENTRIES (i, table, matrix_name(table)) {
        const Entry *entry = &table->entries[i];
        if (entry->fields[FIELD_ROW] != entry->fields[FIELD_COLUMN] && entry->value != 0)
            return true;
    }
    return false;
}

/*
 * Factors a covariance that may be singular. The factorisation leaves a row of zeros for a variable that
 * depends on those before it. That row is filled in with the variable's regression on them, and its pivot
 * stays 0. The matrix is positive semidefinite only if the factor then gives it back.
 */
static bool init_semidefinite(Normal *normal, Shape shape, const double *mean, double *covariance)
{
    const size_t d = shape.width;
    OWNED double *original = duplicate(covariance, shape_size(shape), sizeof *covariance);
    if (normal_init(normal, shape, mean, covariance))
        return true;
    for (size_t i = 0; i < d; i++) {
        if (original[shape_diagonal(shape, i)] < 0)
            return false;
        double *row = covariance + (shape.diagonal ? 0 : i * d);
        for (size_t j = 0; !shape.diagonal && row[i] == 0 && j < i; j++)
            row[j] = covariance[j * d + j] > 0
                         ? (original[i * d + j] - dot(row, covariance + j * d, j)) / covariance[j * d + j]
                         : 0;
        for (size_t j = 0; !shape.diagonal && j <= i; j++)
            if (!(fabs(dot(row, covariance + j * d, j + 1) - original[i * d + j]) <=
                  1e-7 * sqrt(original[i * d + i] * original[j * d + j])))
                return false;
    }
    return true;
}

bool covariance_is_semidefinite(Shape shape, const double *covariance)
{
    OWNED double *factor = duplicate(covariance, shape_size(shape), sizeof *factor);
    Normal normal;
    return init_semidefinite(&normal, shape, NULL, factor);
}

bool gaussians_read(Gaussians *gaussians, Arena *arena, const Table *table, const Names *components,
                    const Names *variables, Error *error)
{
    const Shape shape = {variables->count, !has_correlations(table)};
    const char *owner = table_text(table, matrix_name(table));
    const Names *owners = owner && *owner ? components : NULL;
    const size_t count = components ? components->count : 1, covariance_count = owners ? count : 1;
    if (shape.width > MOST_VARIABLES)
        return fail(error, "the model passes the limit of 10,000 variables");
    if (!memory_admits((double)covariance_count * (double)shape_size(shape) + (double)(count * shape.width),
                       error))
        return false;
    *gaussians = (Gaussians){shape, !owners, arena_allocate(arena, count, shape.width * sizeof(double)),
                             arena_allocate(arena, covariance_count, shape_size(shape) * sizeof(double))};
    if (!table_get_array(table, "mean", (Axes){components, variables}, gaussians->means, error))
        return false;
    return table_get_array(table, matrix_name(table), axes_of_shape(shape, owners, variables),
                           gaussians->covariances, error);
}

void gaussians_write(const Gaussians *gaussians, const Names *components, const Names *variables, Table *out)
{
    assert(!gaussians->shared && gaussians->shape.width == variables->count);
    const size_t d = variables->count, count = components ? components->count : 1;
    const Shape shape =
        covariance_shape(gaussians->shape.diagonal ? COVARIANCE_DIAGONAL : COVARIANCE_FULL, d);
    const Axes axes = axes_of_shape(shape, components, variables);
    table_put_array(out, "mean", (Axes){components, variables}, gaussians->means);
    if (shape.diagonal == gaussians->shape.diagonal) {
        table_put_array(out, "covariance", axes, gaussians->covariances);
        return;
    }
    OWNED double *dense = allocate(count, shape_size(shape) * sizeof(double));
    for (size_t k = 0; k < count; k++)
        for (size_t j = 0; j < d; j++)
            dense[k * shape_size(shape) + shape_diagonal(shape, j)] = gaussians->covariances[k * d + j];
    table_put_array(out, "covariance", axes, dense);
}

Normal *normals_load(Arena *arena, const Table *table, const Names *components, const Names *variables,
                     Use use, Error *error)
{
    Gaussians read;
    if (!gaussians_read(&read, arena, table, components, variables, error))
        return NULL;
    const size_t count = components ? components->count : 1;
    Normal *normals = ARENA_NEW(arena, Normal, count);
    for (size_t k = 0; k < count; k++) {
        const double *mean = read.means + k * read.shape.width;
        if (k && read.shared) {
            normals[k] = normals[0];
            normals[k].mean = mean;
            continue;
        }
        double *covariance = read.covariances + k * shape_size(read.shape);
        const bool factored = use == USE_DRAW ? init_semidefinite(&normals[k], read.shape, mean, covariance)
                                              : normal_init(&normals[k], read.shape, mean, covariance);
        if (!factored) {
            const bool owned = components && !read.shared;
            error_set(error, STATUS_FAILED,
                      "the %s%s%.60s is not positive definite; correct it, or fit without "
                      "constant and dependent columns",
                      matrix_name(table), owned ? " of " : "", owned ? names_at(components, k) : "");
            return NULL;
        }
    }
    return normals;
}

bool normals_invert(Arena *arena, Normal *normals, size_t count, Error *error)
{
    const Shape shape = normals->shape;
    if (!memory_admits((double)count * (double)shape_size(shape), error))
        return false;
    for (size_t k = 0; !shape.diagonal && k < count; k++) {
        if (k && normals[k].factor == normals[0].factor) {
            normals[k].precision = normals[0].precision;
            continue;
        }
        double *precision = ARENA_NEW(arena, double, shape_size(shape));
        cholesky_inverse(normals[k].factor, shape.width, precision);
        normals[k].precision = precision;
    }
    return true;
}

bool normal_use(Model *model, Normal *normal, const Names *variables, const Options *options, Use use,
                Error *error)
{
    const bool gaps = predictions_take_gaps(options);
    model->scratch = variables->count + (gaps ? normal_completion_room(normal->shape) : 0);
    variables_use(model, variables, use);
    if (use == USE_PREDICT)
        outputs_add(&model->outputs, "", "mahalanobis", NULL);
    return !gaps || normals_invert(&model->arena, normal, 1, error);
}

Radius normal_radius(const Normal *normal, double dof, const Query *query)
{
    const size_t d = normal->shape.width;
    double *scratch = has_gaps(query->numbers, d) ? query->scratch + d : query->scratch;
    const Observed seen = normal_observe(normal, query->numbers, query->scratch, scratch);
    return (Radius){seen.squared_distance, (double)seen.cells, dof};
}
