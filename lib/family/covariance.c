#include "family/covariance.h"

#include <math.h>

#include "base/limits.h"
#include "num/matrix.h"

/* clang-format off */
const Parameter gaussian_parameters[] = {
    {"mean", PARAMETER_ESTIMATE, 1},
    {"covariance", PARAMETER_ESTIMATE, 1},
    {NULL},
};
/* clang-format on */

enum { MOST_DENSE_DIAGONAL = 1000 };

/* clang-format off */
static const Option covariance_rows[] = {
    {"covariance", 0, "full|diagonal|spherical|tied", &option_choice,
     "the covariance's form (tied: mixtures only)",
     OPTION_AT(covariance, form), .record = OPTION_RECORDED},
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

bool scatter_is_finite(Shape shape, const double *scatter, const Names *variables, Error *error)
{
    for (size_t j = 0; j < shape.width; j++)
        if (!isfinite(scatter[shape_diagonal(shape, j)]))
            return fail(error, "column \"%.60s\": its squares overflow; rescale it", names_at(variables, j));
    return true;
}

static const char *const mean_parts[] = {"stat_weight", "stat_mean", "stat_mean_low"};

/* Copies one part of each mean to or from an array of its own. */
static void move_part(size_t part, size_t count, size_t width, const double *from, double *to, bool gathering)
{
    const size_t length = part ? width : 1, offset = part ? 1 + (part - 1) * width : 0;
    for (size_t k = 0; k < count; k++) {
        const size_t within = k * mean_size((Shape){width, false}) + offset, apart = k * length;
        memcpy(to + (gathering ? apart : within), from + (gathering ? within : apart), length * sizeof *to);
    }
}

void means_save(Table *out, const Names *components, const Names *variables, const double *means)
{
    const size_t count = components ? components->count : 1;
    OWNED double *values = NEW(double, (variables->count + 1) * count);
    for (size_t part = 0; count && part < COUNT_OF(mean_parts); part++) {
        move_part(part, count, variables->count, means, values, true);
        table_put_array(out, mean_parts[part],
                        (Axes){components, part ? variables : NULL, .sparse = part == 2}, values);
    }
}

bool means_restore(const Table *table, const Names *components, const Names *variables, double *means,
                   Error *error)
{
    const size_t count = components ? components->count : 1;
    OWNED double *values = NEW(double, (variables->count + 1) * count);
    for (size_t part = 0; count && part < COUNT_OF(mean_parts); part++) {
        const Axes axes = {components, part ? variables : NULL, .sparse = part == 2};
        if (!table_get_array(table, mean_parts[part], axes, values, error))
            return false;
        move_part(part, count, variables->count, values, means, false);
    }
    return true;
}

static bool has_correlations(const Table *table)
{
    FOR_ENTRIES (i, table, "covariance") {
        const Entry *entry = &table->entries[i];
        if (entry->fields[FIELD_ROW] != entry->fields[FIELD_COLUMN] && entry->value != 0)
            return true;
    }
    return false;
}

/* Factors a covariance that may be singular, and checks that the factor gives it back. */
static bool init_semidefinite(Normal *normal, Shape shape, const double *mean, double *covariance)
{
    const size_t d = shape.width;
    OWNED double *original = duplicate(covariance, shape_size(shape), sizeof *covariance);
    if (normal_init(normal, shape, mean, covariance))
        return true;
    for (size_t i = 0; i < d; i++) {
        if (original[shape_diagonal(shape, i)] < 0)
            return false;
        /* A dependent variable's row is its regression on those before it. */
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
    const char *owner = table_text(table, "covariance");
    const Names *owners = owner && *owner ? components : NULL;
    const size_t count = components ? components->count : 1, covariance_count = owners ? count : 1;
    if (shape.width > MOST_VARIABLES)
        return fail(error, "the model passes the limit of 10,000 variables");
    if (!memory_admits((double)covariance_count * (double)shape_size(shape) + (double)(count * shape.width),
                       error))
        return false;
    *gaussians = (Gaussians){shape, !owners, arena_allocate(arena, count, shape.width * sizeof(double)),
                             arena_allocate(arena, covariance_count, shape_size(shape) * sizeof(double))};
    return table_get_array(table, "mean", (Axes){components, variables}, gaussians->means, error) &&
           table_get_array(table, "covariance", axes_of_shape(shape, owners, variables),
                           gaussians->covariances, error);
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
        } else if (!(use == USE_DRAW ? init_semidefinite : normal_init)(
                       &normals[k], read.shape, mean, read.covariances + k * shape_size(read.shape))) {
            const bool owned = components && !read.shared;
            error_set(error, STATUS_FAILED,
                      "the covariance%s%.60s is not positive definite; correct it, or fit without "
                      "constant and dependent columns",
                      owned ? " of " : "", owned ? names_at(components, k) : "");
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
        double *precision = ARENA_NEW(arena, double, shape_size(shape));
        cholesky_inverse(normals[k].factor, shape.width, precision);
        normals[k].precision = precision;
    }
    return true;
}
