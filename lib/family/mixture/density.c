/* A mixture in use: responsibilities p(k|x) ∝ πₖ N(x | μₖ, Σₖ), densities, imputation and draws. */
#include <math.h>

#include "family/mixture/parameters.h"

typedef struct {
    size_t count, width;
    const Normal *normals;
    double *weights; /* the proportions' logarithms or, for draws, their running totals */
    bool labels;
} State;

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    State *state = ARENA_NEW(&model->arena, State, 1);
    Names *components = arena_names(&model->arena), *variables = arena_names(&model->arena);
    double *weights = proportions_load(&model->arena, table, components, error);
    model->unnamed = !table_variables(table, "mean", variables);
    Normal *normals = weights ? normals_load(&model->arena, table, components, variables, use, error) : NULL;
    const bool impute = prediction_options(options)->impute;
    if (!normals || (impute && !normals_invert(&model->arena, normals, components->count, error)))
        return false;
    *state = (State){components->count, variables->count, normals, weights, drawing_options(options)->labels};
    model->state = state;
    if (use == USE_DRAW) {
        for (size_t k = 1; k < state->count; k++)
            weights[k] += weights[k - 1];
        outputs_add_each(&model->outputs, "", variables);
        if (state->labels)
            outputs_add(&model->outputs, "", "component", components);
        return true;
    }
    for (size_t k = 0; k < state->count; k++)
        weights[k] = log(weights[k]);
    model->scratch =
        impute ? state->count * state->width + normal_completion_room(normals->shape) : state->width;
    schema_add_names(&model->inputs, variables, ROLE_VARIABLE, COLUMN_NUMBER);
    outputs_add(&model->outputs, "", "component", components);
    outputs_add_each(&model->outputs, "p_", components);
    outputs_add(&model->outputs, "", "log_density", NULL);
    return true;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const State *state = model->state;
    const size_t d = state->width;
    const bool gaps = has_gaps(query->numbers, d);
    double *shares = query->out + 1, *completions = query->scratch;
    for (size_t k = 0; k < state->count; k++) {
        const Normal *normal = &state->normals[k];
        shares[k] = state->weights[k];
        if (gaps)
            shares[k] +=
                normal_complete(normal, query->numbers, completions + k * d, completions + state->count * d)
                    .log_density;
        else
            shares[k] += normal_log_density(normal, normal_distance(normal, query->numbers, query->scratch));
    }
    const size_t likeliest = index_of_largest(shares, state->count);
    const double log_density = shares[state->count] = softmax(shares, state->count);
    if (!isfinite(log_density))
        return QUERY_UNKNOWN;
    query->out[0] = (double)likeliest;
    for (size_t j = 0; gaps && j < d; j++) {
        if (!isnan(query->numbers[j]))
            continue;
        query->numbers[j] = 0;
        for (size_t k = 0; k < state->count; k++)
            query->numbers[j] += shares[k] * completions[k * d + j];
    }
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const State *state = model->state;
    const size_t k = random_category(query->random, state->weights, state->count);
    normal_draw(&state->normals[k], query->random, query->out);
    if (state->labels)
        query->out[state->width] = (double)k;
    return QUERY_ANSWERED;
}

const Family mixture_family = {
    .name = "mixture",
    .kind = FAMILY_DENSITY,
    .options = OPTIONS(OPTION(prediction, impute), OPTION(drawing, labels)),
    .load = load,
    .predict = predict,
    .draw = draw,
};
