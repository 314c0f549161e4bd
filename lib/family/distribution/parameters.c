#include "family/distribution/parameters.h"

#include <math.h>

#include "family/distribution/support.h"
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
    {"natural", PARAMETER_ESTIMATE, 1},
    {NULL},
};
/* clang-format on */

bool table_get_bounded(const Table *table, const char *parameter, const Names *rows, Bound bound,
                       double *values, Error *error)
{
    static const char *const ranges[] = {"", "above 0", "0 or more", "between 0 and 1"};
    if (!table_get_array(table, parameter, (Axes){.rows = rows}, values, error))
        return false;
    for (size_t j = 0; bound != BOUND_NONE && j < (rows ? rows->count : 1); j++)
        if (values[j] < 0 || (bound == BOUND_POSITIVE && values[j] == 0) ||
            (bound == BOUND_PROBABILITY && values[j] > 1))
            return fail(error, "\"%s\" is %g; it must be %s", parameter, values[j], ranges[bound]);
    return true;
}

bool table_get_definite(const Table *table, const char *parameter, const Names *rows, double *matrix,
                        double *factor, Error *error)
{
    const Shape shape = {rows->count, false};
    if (!table_get_array(table, parameter, axes_of_shape(shape, NULL, rows), matrix, error))
        return false;
    memcpy(factor, matrix, shape_size(shape) * sizeof *factor);
    return cholesky(factor, shape.width) ||
           fail(error, "\"%s\" is not positive definite; correct it", parameter);
}

void table_put_natural(Table *out, const char *component, const char *row, double value)
{
    if (isfinite(value))
        table_put(out, "natural", component, row, NULL, value);
}

void table_put_shares(Table *out, const Names *categories, const double *counts)
{
    const double total = sum_of(counts, categories->count);
    for (size_t k = 0; k < categories->count; k++)
        table_put(out, "p", NULL, names_at(categories, k), NULL, counts[k] / total);
    for (size_t k = 0; k < categories->count; k++)
        table_put_natural(out, NULL, names_at(categories, k), log(counts[k] / counts[categories->count - 1]));
}

Parameters *parameters_load(Model *model, const Table *table, const char *first, const char *second,
                            Bound bound, Error *error)
{
    Parameters *parameters = ARENA_NEW(&model->arena, Parameters, 1);
    Names *names = arena_names(&model->arena);
    model->unnamed = !table_variables(table, first, names);
    model->state = parameters;
    double *values = ARENA_NEW(&model->arena, double, 2 * names->count);
    if (!table_get_bounded(table, first, names, bound, values, error) ||
        (second && !table_get_bounded(table, second, names, bound, values + names->count, error)))
        return NULL;
    *parameters = (Parameters){names, values, values + names->count, 1, sum_of(values, names->count), 0};
    if (isfinite(parameters->total))
        return parameters;
    error_set(error, STATUS_FAILED, "the sum of \"%s\" is too large for a double; correct it", first);
    return NULL;
}

Parameters *probabilities_load(Model *model, const Table *table, Error *error)
{
    Parameters *parameters = parameters_load(model, table, "p", NULL, BOUND_NONE, error);
    if (!parameters || !table_get_probabilities(table, "p", (Axes){.rows = parameters->names},
                                                parameters->names->count, parameters->first, error))
        return NULL;
    parameters->total = 1;
    return parameters;
}

void model_use_variables(Model *model, const Names *variables, Use use)
{
    if (use == USE_DRAW) {
        outputs_add_each(&model->outputs, "", variables);
    } else {
        schema_add_names(&model->inputs, variables, ROLE_VARIABLE, COLUMN_NUMBER);
        outputs_add(&model->outputs, "", "log_density", NULL);
    }
}

void model_use_outcomes(Model *model, const Table *table, const Names *variables, Use use)
{
    const char *success = table_option(table, "success");
    model_use_variables(model, variables, use);
    schema_set_type(&model->inputs, ROLE_VARIABLE, COLUMN_OUTCOME);
    schema_set_success(&model->inputs, success);
}

/* The column that the fit read in this role, or NULL. */
static const char *fitted_column(const Table *table, const char *role)
{
    FOR_ENTRIES (i, table, "variable")
        if (strcmp(table_field(table, i, FIELD_COMPONENT), role) == 0)
            return table_field(table, i, FIELD_ROW);
    return NULL;
}

void model_use_categories(Model *model, const Table *table, Parameters *parameters, Use use)
{
    const char *column = fitted_column(table, "text");
    model->unnamed = !column;
    model->labels = parameters->names;
    if (use == USE_DRAW) {
        outputs_add(&model->outputs, "", column ? column : "x", parameters->names);
        for (size_t k = 0; k < parameters->names->count; k++) /* running totals */
            parameters->second[k] = parameters->first[k] + (k ? parameters->second[k - 1] : 0);
    } else {
        schema_add(&model->inputs, column ? column : "x", ROLE_VARIABLE, COLUMN_LABEL);
        outputs_add(&model->outputs, "", "log_density", NULL);
    }
}

QueryStatus categories_predict(const Model *model, const Query *query)
{
    const Parameters *parameters = model->state;
    const size_t k = names_find_text(parameters->names, query->labels[0]);
    query->out[0] = log(k == NOT_FOUND ? parameters->unseen / (parameters->total + parameters->unseen)
                                       : parameters->first[k] / parameters->total);
    return QUERY_ANSWERED;
}

QueryStatus categories_draw(const Model *model, const Query *query)
{
    const Parameters *parameters = model->state;
    query->out[0] = (double)random_category(query->random, parameters->second, parameters->names->count);
    return QUERY_ANSWERED;
}

bool model_use_trials(Model *model, const Table *table, Parameters *parameters, const Options *options,
                      Use use, Error *error)
{
    const char *column = fitted_column(table, "trials");
    if (column && (use == USE_PREDICT || drawing_options(options)->at || !table_has(table, "trials"))) {
        schema_add(&model->inputs, column, ROLE_TRIALS, COLUMN_NUMBER);

        return true;
    }
    if (drawing_options(options)->at)
        return fail_usage(error, "--at does not apply to a model without a column of trials");
    if (!table_has(table, "trials"))
        return fail(
            error, "the model has no constant number of \"trials\"; add a row trials,,,,N, or type trials=N");
    return table_get_bounded(table, "trials", NULL, BOUND_NONE, &parameters->trials, error) &&
           (is_count(parameters->trials) ||
            fail(error, "\"trials\" is %g; it must be a whole number from 0 to 2^53", parameters->trials));
}

double trials_of(const Model *model, const Query *query)
{
    const Parameters *parameters = model->state;
    if (!schema_has(&model->inputs, ROLE_TRIALS))
        return parameters->trials;
    return query->numbers[schema_place(&model->inputs, ROLE_TRIALS, COLUMN_NUMBER)];
}
