/* Independent values whose reciprocals are gamma, with the scale as their rate. */
#include <math.h>

#include "family/distribution/parameters.h"
#include "family/distribution/plain.h"
#include "family/distribution/support.h"
#include "num/densities.h"

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    const Parameters *gammas = parameters_load(model, table, "shape", "scale", BOUND_POSITIVE, error);
    if (gammas)
        model_use_variables(model, gammas->names, use);
    return gammas;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Parameters *gammas = model->state;
    query->out[0] = 0;
    for (size_t j = 0; j < gammas->names->count; j++)
        query->out[0] += inverse_gamma_log_density(query->numbers[j], gammas->first[j], gammas->second[j]);
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Parameters *gammas = model->state;
    for (size_t j = 0; j < gammas->names->count; j++)
        query->out[j] = exp(log(gammas->second[j]) - random_log_gamma(query->random, gammas->first[j]));
    return QUERY_ANSWERED;
}

const Family inverse_gamma_family = {
    .name = "inverse-gamma",
    .kind = FAMILY_DENSITY,
    .vectors = "shape scale",
    .load = load,
    .predict = predict,
    .draw = draw,
    .reject = reject_negative,
};
