#include "family/distribution/trials.h"

#include "family/distribution/support.h"
#include "family/distribution/variables.h"
#include "num/densities.h"

bool trials_check_given(const Options *options, Error *error)
{
    if (!options_given(options, OPTION(column, trials)))
        return fail_usage(error, "binomial needs --trials, with a column or a number");
    return true;
}

double trials_in_row(const Options *options, const Schema *schema, const double *numbers)
{
    if (schema_has(schema, ROLE_TRIALS))
        return numbers[schema_place(schema, ROLE_TRIALS, COLUMN_NUMBER)];
    return (double)column_options(options)->trials.count;
}

bool trials_load(Model *model, const Table *table, ParameterVectors *vectors, const Options *options, Use use,
                 Error *error)
{
    const char *column = variables_fitted_column(table, "trials");
    if (column && (use == USE_PREDICT || drawing_options(options)->at || !table_has(table, "trials"))) {
        const double constant = table_value(table, "trials");
        vectors->trials = support_is_count(constant) ? constant : NAN;
        schema_add(&model->inputs, column, ROLE_TRIALS, COLUMN_NUMBER);
        return true;
    }
    if (drawing_options(options)->at)
        return fail_usage(error, "--at does not apply to a model without a column of trials");
    if (!table_has(table, "trials"))
        return fail(
            error, "the model has no constant number of \"trials\"; add a row trials,,,,N, or type trials=N");
    if (!parameters_get(table, "trials", NULL, BOUND_NONE, &vectors->trials, error))
        return false;
    if (!support_is_count(vectors->trials))
        return fail(error, "\"trials\" is %g; it must be a whole number from 0 to 2^53", vectors->trials);
    return true;
}

double trials_of(const Model *model, const double *numbers)
{
    const ParameterVectors *vectors = model->state;
    if (!numbers || !schema_has(&model->inputs, ROLE_TRIALS))
        return vectors->trials;
    return numbers[schema_place(&model->inputs, ROLE_TRIALS, COLUMN_NUMBER)];
}

double trials_of_categories(const Model *model, const double *numbers)
{
    const size_t width = schema_variables(&model->inputs)->count;
    return numbers && width ? sum_of(numbers, width) : trials_of(model, numbers);
}

bool exposure_load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    const char *column = table_text(table, "exposure");
    const bool at_rows = drawing_options(options)->at != NULL;
    if (at_rows && !column)
        return fail_usage(error, "--at does not apply to a model without a column of exposures");
    if (column && (use == USE_PREDICT || at_rows))
        schema_add(&model->inputs, column, ROLE_EXPOSURE, COLUMN_NUMBER);
    return true;
}

double exposure_of(const Model *model, const double *numbers)
{
    return numbers ? schema_number_or_one(&model->inputs, ROLE_EXPOSURE, numbers) : 1;
}
