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

Distribution independent_marginal(const Model *model, const MarginalQuery *query)
{
    const ParameterVectors *vectors = model->state;
    const size_t j = query->variable;
    _Static_assert(DISTRIBUTION_PARAMETERS == 3, "each parameter is copied here");
    return (Distribution){model->family->column_type,
                          {vectors->values[0][j], vectors->values[1][j], vectors->values[2][j]}};
}

/* The family's `reject` has seen the row, so its cells are within the support. */
QueryStatus independent_predict(const Model *model, const Query *query)
{
    double sum = 0;
    for (size_t j = 0; j < model->variables->count; j++) {
        const Distribution column =
            model->family->marginal(model, &(MarginalQuery){j, .numbers = query->numbers});
        sum += column.type->log_density(&column, query->numbers[j]);
    }
    query->out[0] = sum;
    return QUERY_ANSWERED;
}

QueryStatus independent_draw(const Model *model, const Query *query)
{
    for (size_t j = 0; j < model->variables->count; j++) {
        const Distribution column =
            model->family->marginal(model, &(MarginalQuery){j, .numbers = query->numbers});
        query->out[j] = column.type->draw(&column, query->random);
    }
    return QUERY_ANSWERED;
}
