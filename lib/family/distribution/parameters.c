#include "family/distribution/parameters.h"

#include <math.h>

#include "num/densities.h"
#include "num/matrix.h"

/* Distributions share these names with each other, and with their posteriors. */
/* clang-format off */
const Parameter distribution_parameters[] = {
    {"p", PARAMETER_ESTIMATE, 1},
    {"trials", PARAMETER_ESTIMATE, 1},
    {"rate", PARAMETER_ESTIMATE, 1},
    {"shape", PARAMETER_ESTIMATE, 1},
    {"scale", PARAMETER_ESTIMATE, 1},
    {"dof", PARAMETER_ESTIMATE, 1},
    {"a", PARAMETER_ESTIMATE, 1},
    {"b", PARAMETER_ESTIMATE, 1},
    {"alpha", PARAMETER_ESTIMATE, 1},
    {"alpha_new", PARAMETER_ESTIMATE, 1},
    {"meanlog", PARAMETER_ESTIMATE, 1},
    {"sdlog", PARAMETER_ESTIMATE, 1},
    {"size", PARAMETER_ESTIMATE, 1},
    {"concentration", PARAMETER_ESTIMATE, 1},
    {"period", PARAMETER_ESTIMATE, 1},
    {"exposure", PARAMETER_HEADING, 2},
    {"natural", PARAMETER_ESTIMATE, 1},
    {NULL},
};
/* clang-format on */

static bool get_with_infinity(const Table *table, const char *parameter, const Names *rows, double *values,
                              Error *error)
{
    SCOPED(table_free) Table spelled = {0};
    table_copy(&spelled, table, parameter);
    for (size_t i = 0; i < spelled.count; i++)
        if (isnan(spelled.entries[i].value))
            spelled.entries[i].value = INFINITY;
    return table_get_array(&spelled, parameter, (Axes){.rows = rows}, values, error);
}

static bool is_within(Bound bound, double value)
{
    if (bound == BOUND_POSITIVE || bound == BOUND_POSITIVE_OR_INFINITE)
        return value > 0;
    return bound == BOUND_NONE || (value >= 0 && (bound != BOUND_PROBABILITY || value <= 1));
}

bool parameters_get(const Table *table, const char *parameter, const Names *rows, Bound bound, double *values,
                    Error *error)
{
    static const char *const ranges[] = {"", "above 0", "0 or more", "between 0 and 1", "above 0"};
    const bool found = bound == BOUND_POSITIVE_OR_INFINITE
                           ? get_with_infinity(table, parameter, rows, values, error)
                           : table_get_array(table, parameter, (Axes){.rows = rows}, values, error);
    if (!found)
        return false;
    for (size_t j = 0; j < (rows ? rows->count : 1); j++)
        if (!is_within(bound, values[j]))
            return fail(error, "\"%s\" is %g; it must be %s", parameter, values[j], ranges[bound]);
    return true;
}

bool parameters_get_definite(const Table *table, const char *parameter, const Names *rows, double *matrix,
                             double *factor, Error *error)
{
    const Shape shape = {rows->count, false};
    if (!table_get_array(table, parameter, axes_of_shape(shape, NULL, rows), matrix, error))
        return false;
    memcpy(factor, matrix, shape_size(shape) * sizeof *factor);
    if (!cholesky(factor, shape.width))
        return fail(error, "\"%s\" is not positive definite; correct it", parameter);
    return true;
}

void parameters_put_maximum(Table *out, double log_likelihood, size_t count)
{
    table_put_value(out, "log_likelihood", log_likelihood);
    table_put_value(out, "parameters", (double)count);
}

void parameters_put_natural(Table *out, const char *component, const char *row, double value)
{
    if (isfinite(value))
        table_put(out, "natural", component, row, NULL, value);
}

void parameters_put_natural_of(Table *out, const char *row, const Distribution *distribution)
{
    const BoundedParameter *named = distribution->type->parameters;
    double eta[DISTRIBUTION_PARAMETERS];
    if (!distribution->type->natural)
        return;
    distribution->type->natural(distribution, eta);
    for (size_t i = 0; named[i].name; i++)
        parameters_put_natural(out, named[1].name ? named[i].name : NULL, row, eta[i]);
}

void parameters_put_column(Table *out, const char *row, const Distribution *distribution)
{
    const BoundedParameter *named = distribution->type->parameters;
    for (size_t i = 0; named[i].name; i++)
        table_put(out, named[i].name, NULL, row, NULL, distribution->parameters[i]);
    parameters_put_natural_of(out, row, distribution);
}

static void put_log_odds(Table *out, const Names *categories, const double *weights)
{
    for (size_t k = 0; k < categories->count; k++)
        parameters_put_natural(out, NULL, names_at(categories, k),
                               log(weights[k] / weights[categories->count - 1]));
}

void parameters_put_shares(Table *out, const Names *categories, const char *column, const double *counts)
{
    const double total = sum_of(counts, categories->count);
    for (size_t k = 0; k < categories->count; k++)
        table_put(out, "p", NULL, names_at(categories, k), column, counts[k] / total);
    if (!*column)
        put_log_odds(out, categories, counts);
}

ParameterVectors *parameters_load(Model *model, const Table *table,
                                  const BoundedParameter list[DISTRIBUTION_PARAMETERS], Error *error)
{
    Names *names = arena_names(&model->arena);
    model->unnamed = !table_variables(table, list[0].name, names);
    ParameterVectors *vectors = ARENA_NEW(&model->arena, ParameterVectors, 1);
    double *values = ARENA_NEW(&model->arena, double, DISTRIBUTION_PARAMETERS * names->count);
    for (size_t i = 0; i < DISTRIBUTION_PARAMETERS; i++) {
        vectors->values[i] = values + i * names->count;
        if (list[i].name &&
            !parameters_get(table, list[i].name, names, list[i].bound, vectors->values[i], error))
            return NULL;
    }
    vectors->names = names;
    vectors->total = sum_of(vectors->values[0], names->count);
    vectors->trials = 1;
    if (!isfinite(vectors->total)) {
        error_set(error, STATUS_FAILED, "the sum of \"%s\" is too large for a double; correct it",
                  list[0].name);
        return NULL;
    }
    model->state = vectors;
    return vectors;
}

ParameterVectors *parameters_load_probabilities(Model *model, const Table *table, Error *error)
{
    static const BoundedParameter list[DISTRIBUTION_PARAMETERS] = {{"p", BOUND_NONE}};
    ParameterVectors *p = parameters_load(model, table, list, error);
    if (!p ||
        !table_get_probabilities(table, "p", (Axes){.rows = p->names}, p->names->count, p->values[0], error))
        return NULL;
    p->total = 1;
    return p;
}

void parameters_put_natural_of_shares(const Model *model, Table *out)
{
    const ParameterVectors *p = model->state;
    put_log_odds(out, p->names, p->values[0]);
}
