#include "family/distribution/independent.h"

#include "family/distribution/variables.h"

enum { TABULATED_COUNTS = 32 };

static inline Distribution column_of_type(const Model *model, size_t j)
{
    const ParameterVectors *vectors = model->state;
    Distribution column = {model->family->column_type};
    for (size_t i = 0; i < DISTRIBUTION_PARAMETERS; i++)
        column.parameters[i] = vectors->values[i][j];
    return column;
}

bool independent_load_sharing(Model *model, const Table *table, double shared, Use use, Error *error)
{
    const DistributionType *type = model->family->column_type;
    ParameterVectors *vectors = parameters_load(model, table, type->parameters, error);
    if (!vectors)
        return false;
    for (size_t j = 0; type->prepare && j < vectors->names->count; j++) {
        Distribution column = column_of_type(model, j);
        column.parameters[distribution_named_count(type)] = shared;
        type->prepare(&column);
        for (size_t i = 0; i < DISTRIBUTION_PARAMETERS; i++)
            vectors->values[i][j] = column.parameters[i];
    }
    variables_use(model, vectors->names, use);
    return true;
}

bool independent_load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    return independent_load_sharing(model, table, 0, use, error);
}

Distribution independent_marginal(const Model *model, const MarginalQuery *query)
{
    return column_of_type(model, query->variable);
}

/* This runs for every cell, so the usual case is spared the call through the family. */
static inline Distribution column_of(const Model *model, size_t j, const double *numbers)
{
    if (model->family->marginal == independent_marginal)
        return column_of_type(model, j);
    return model->family->marginal(model, &(MarginalQuery){j, .numbers = numbers});
}

void independent_tabulate(Model *model)
{
    if (model->family->predict != independent_predict)
        return;
    const size_t width = model->variables->count;
    const Distribution first = column_of(model, 0, NULL);
    const bool varies_by_row = schema_width(&model->inputs, COLUMN_NUMBER) > width;
    if (varies_by_row || !distribution_support(&first).discrete)
        return;
    double *table = arena_allocate(&model->arena, width, TABULATED_COUNTS * sizeof *table);
    for (size_t j = 0; j < width; j++) {
        const Distribution column = column_of(model, j, NULL);
        for (size_t count = 0; count < TABULATED_COUNTS; count++)
            table[j * TABULATED_COUNTS + count] = distribution_log_density(&column, (double)count);
    }
    ((ParameterVectors *)model->state)->tabulated = table;
}

/* The family's `reject` has seen the row, so its cells are within the support. */
QueryStatus independent_predict(const Model *model, const Query *query)
{
    const double *tabulated = ((const ParameterVectors *)model->state)->tabulated;
    double sum = 0;
    for (size_t j = 0; j < model->variables->count; j++) {
        const double x = query->numbers[j];
        if (tabulated && x < TABULATED_COUNTS) {
            sum += tabulated[j * TABULATED_COUNTS + (size_t)(int)x];
        } else if (!isnan(x)) {
            const Distribution column = column_of(model, j, query->numbers);
            sum += column.type->log_density(&column, x);
        }
    }
    query->out[0] = sum;
    return QUERY_ANSWERED;
}

QueryStatus independent_draw(const Model *model, const Query *query)
{
    for (size_t j = 0; j < model->variables->count; j++) {
        const Distribution column = column_of(model, j, query->numbers);
        query->out[j] = column.type->draw(&column, query->random);
    }
    return QUERY_ANSWERED;
}

void independent_put_natural(const Model *model, Table *out)
{
    for (size_t j = 0; j < model->variables->count; j++) {
        const Distribution column = column_of(model, j, NULL);
        parameters_put_natural_of(out, names_at(model->variables, j), &column);
    }
}
