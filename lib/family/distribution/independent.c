#include "family/distribution/independent.h"

#include "family/distribution/parameters.h"
#include "family/distribution/variables.h"

bool independent_load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    const ParameterVectors *vectors =
        parameters_load(model, table, model->family->column_type->parameters, error);
    if (!vectors)
        return false;
    variables_use(model, vectors->names, use);
    return true;
}

static inline Distribution column_of_type(const Model *model, size_t j)
{
    const ParameterVectors *vectors = model->state;
    _Static_assert(DISTRIBUTION_PARAMETERS == 3, "each parameter is copied here");
    return (Distribution){model->family->column_type,
                          {vectors->values[0][j], vectors->values[1][j], vectors->values[2][j]}};
}

Distribution independent_marginal(const Model *model, const MarginalQuery *query)
{
    return column_of_type(model, query->variable);
}

/* This runs for every cell, so the usual case is spared the call through the family. */
static inline Distribution column_of(const Model *model, size_t j, const double *numbers)
{
    if (model->family->column_type)
        return column_of_type(model, j);
    return model->family->marginal(model, &(MarginalQuery){j, .numbers = numbers});
}

/* The family's `reject` has seen the row, so its cells are within the support. */
QueryStatus independent_predict(const Model *model, const Query *query)
{
    double sum = 0;
    for (size_t j = 0; j < model->variables->count; j++) {
        const Distribution column = column_of(model, j, query->numbers);
        sum += column.type->log_density(&column, query->numbers[j]);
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
