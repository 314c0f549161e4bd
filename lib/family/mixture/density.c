/* A mixture in use: responsibilities p(k|x) ∝ πₖ N(x | μₖ, Σₖ), densities, imputation and draws. */
#include <assert.h>
#include <math.h>

#include "family/distribution/standard.h"
#include "family/mixture/parameters.h"

typedef struct {
    size_t count, width;
    const Names *components;
    const Normal *normals;
    const double *proportions; /* as the table has them, where they sum to 1 only to rounding */
    double *weights;           /* the proportions' logarithms or, for draws, their running totals */
    bool labels;
} State;

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    State *state = ARENA_NEW(&model->arena, State, 1);
    Names *components = arena_names(&model->arena), *variables = arena_names(&model->arena);
    double *weights = proportions_load(&model->arena, table, components, error);
    model->unnamed = !table_variables(table, "mean", variables);
    if (!weights)
        return false;
    double *proportions = ARENA_NEW(&model->arena, double, components->count);
    if (!table_get_array(table, "proportion", (Axes){components}, proportions, error))
        return false;
    Normal *normals = normals_load(&model->arena, table, components, variables, use, error);
    const bool impute = prediction_options(options)->impute;
    if (!normals || (impute && !normals_invert(&model->arena, normals, components->count, error)))
        return false;
    *state = (State){components->count,
                     variables->count,
                     components,
                     normals,
                     proportions,
                     weights,
                     drawing_options(options)->labels};
    model->state = state;
    model->variables = variables;
    model->view = variables->count > 1 ? VIEW_ELLIPSES : VIEW_MARGINALS;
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

/*
 * The responsibilities are the softmax of ln πₖ + ln N(x | μₖ, Σₖ), over the cells that the row has. A
 * missing cell gets the components' conditional means, weighted by those responsibilities.
 */
static QueryStatus predict(const Model *model, const Query *query)
{
    const State *state = model->state;
    const size_t d = state->width;
    const bool gaps = has_gaps(query->numbers, d);
    assert(model->outputs.names.count == state->count + 2);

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
    const double log_density = softmax(shares, state->count);
    shares[state->count] = log_density;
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

static Distribution marginal(const Model *model, const MarginalQuery *query)
{
    const State *state = model->state;
    MixturePart *parts = ARENA_NEW(query->arena, MixturePart, state->count);
    for (size_t k = 0; k < state->count; k++)
        parts[k] = (MixturePart){names_at(state->components, k), state->proportions[k],
                                 gaussian_marginal(&state->normals[k], query->variable)};
    return distribution_mix(parts, state->count);
}

const Family mixture_family = {
    .name = "mixture",
    .kind = FAMILY_DENSITY,
    .options = OPTIONS(OPTION(prediction, impute), OPTION(drawing, labels)),
    .load = load,
    .predict = predict,
    .draw = draw,
    .marginal = marginal,
};
