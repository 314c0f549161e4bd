/*
 * The five families that spell a normal-Wishart belief, in use. New data are Student's t (PRML 2.162), with
 * ν - D + 1 degrees of freedom and the scale matrix (1 + 1/β) W⁻¹ / (ν - D + 1).
 */
#include <assert.h>
#include <math.h>

#include "family/distribution/parameters.h"
#include "family/distribution/standard.h"
#include "family/distribution/variables.h"
#include "family/distribution/wishart.h"
#include "family/posterior/figures.h"
#include "family/posterior/normal_wishart.h"
#include "num/matrix.h"
#include "num/variates.h"

typedef struct {
    NormalWishart belief;
    double widening; /* 1 + 1/strength */
    double log_peak; /* of the predictive density */
} State;

static void release_state(void *state) { normal_wishart_free(&((State *)state)->belief); }

static bool use_unknowns(Model *model, const Spelling *spelling, const Names *variables, Error *error)
{
    model->variables = variables;
    if (!spelling->known_mean) {
        model_add_unknown(model, "mean");
        outputs_add_each(&model->outputs, "mean_", variables);
    }
    model_add_unknown(model, normal_wishart_spread_name(spelling));
    if (spelling->rate) {
        outputs_add_each(&model->outputs, spelling->known_mean ? "" : "precision_", variables);
        return true;
    }
    SCOPED(names_free) Names pairs = {0};
    if (!wishart_name_columns(variables, &pairs, error))
        return false;
    outputs_add_each(&model->outputs, "", &pairs);
    return true;
}

/* The parameter that makes a belief improper. */
static const char *improper_parameter(const NormalWishart *belief)
{
    if (!belief->flat)
        return "strength";
    return belief->spelling->rate ? belief->spelling->rate : "scale";
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    const Spelling *spelling = normal_wishart_spelling(table->family);
    const char *likelihood = table_text(table, "likelihood");
    if (likelihood && strcmp(likelihood, "gaussian") != 0)
        return fail(error, "the likelihood of a %s model is gaussian, not \"%.60s\"; correct the model",
                    table->family, likelihood);
    Names *variables = arena_names(&model->arena);
    model->unnamed = !table_variables(table, normal_wishart_key(spelling, table), variables);
    const size_t d = variables->count;
    if (!wishart_matrices_admitted(d, 4, error))
        return false;
    State *state = arena_object(&model->arena, sizeof *state, release_state);
    NormalWishart *belief = &state->belief;
    *belief = normal_wishart_new(spelling, d);
    model->state = state;
    model->scratch = d * d;
    if (!normal_wishart_read(belief, table, variables, error))
        return false;
    if (!normal_wishart_is_proper(belief))
        return fail(error, "\"%s\" must be above 0; an improper distribution serves only as a prior",
                    improper_parameter(belief));
    if (!posterior_is_predictive(options, use))
        return use_unknowns(model, spelling, variables, error);
    state->widening = 1 + 1 / belief->strength;
    state->log_peak =
        log_rising((belief->dof - (double)(d - 1)) / 2, (double)d / 2) +
        (cholesky_log_determinant(belief->factor, d) - (double)d * log(M_PI * state->widening)) / 2;
    variables_use(model, variables, use);
    if (spelling->known_mean)
        return parameters_get(table, "known_mean", variables, BOUND_NONE, belief->mean, error);
    return true;
}

/* The squared distance under the t's scale, over its degrees of freedom. */
static double reduced_distance(const State *state, const Query *query)
{
    const NormalWishart *belief = &state->belief;
    const size_t d = belief->width;
    double distance = 0;
    for (size_t j = 0; j < d; j++) {
        double sum = 0;
        for (size_t i = j; i < d; i++)
            sum += belief->factor[i * d + j] * (query->numbers[i] - belief->mean[i]);
        distance += sum * sum;
    }
    return distance / state->widening;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const State *state = model->state;
    query->out[0] = state->log_peak - (state->belief.dof + 1) / 2 * log1p(reduced_distance(state, query));
    return QUERY_ANSWERED;
}

static Radius radius(const Model *model, const Query *query)
{
    const State *state = model->state;
    const double width = (double)state->belief.width, dof = state->belief.dof - width + 1;
    return (Radius){dof * reduced_distance(state, query), width, dof};
}

/* A draw of N(mean, spread² · (factor · factorᵀ)⁻¹). */
static void draw_about_mean(const NormalWishart *belief, const double *factor, double spread,
                            const Query *query)
{
    random_normals(query->random, query->out, belief->width);
    solve_lower_transposed(factor, belief->width, query->out);
    for (size_t j = 0; j < belief->width; j++)
        query->out[j] = belief->mean[j] + spread * query->out[j];
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const State *state = model->state;
    const NormalWishart *belief = &state->belief;
    const size_t d = belief->width;
    if (!model->unknown_count) {
        const double chi = random_chi(query->random, belief->dof - (double)(d - 1));
        draw_about_mean(belief, belief->factor, sqrt(state->widening) / chi, query);
        return QUERY_ANSWERED;
    }
    assert(model->scratch >= d * d);
    const bool known_mean = belief->spelling->known_mean;
    wishart_draw(&(Wishart){d, belief->dof, belief->factor}, query->random, query->scratch,
                 query->out + (known_mean ? 0 : d));
    if (!known_mean)
        draw_about_mean(belief, query->scratch, 1 / sqrt(belief->strength), query);
    if (belief->spelling->of_variance)
        query->out[0] = 1 / query->out[0];
    return QUERY_ANSWERED;
}

static Distribution marginal(const Model *model, const MarginalQuery *query)
{
    const State *state = model->state;
    const NormalWishart *belief = &state->belief;
    const size_t d = belief->width, j = query->variable;
    if (!model->unknown_count) {
        const double dof = belief->dof - (double)(d - 1);
        const double scale = sqrt(state->widening * belief->inverse_scale[j * d + j] / dof);
        return student_distribution(belief->mean[j], scale, dof);
    }
    if (query->unknown == 0 && !belief->spelling->known_mean)
        return normal_wishart_mean(belief, j);
    return normal_wishart_spread(belief, j);
}

#define SHARED_SLOTS                                                                        \
    .options = OPTION(drawing, predictive), .load = load, .predict = predict, .draw = draw, \
    .marginal = marginal, .radius = radius

const Family precision_posterior_family = {
    .name = "gamma",
    .kind = FAMILY_POSTERIOR,
    .likelihood = "gaussian",
    SHARED_SLOTS,
};

const Family variance_posterior_family = {
    .name = "inverse-gamma",
    .kind = FAMILY_POSTERIOR,
    .likelihood = "gaussian",
    SHARED_SLOTS,
};

const Family wishart_posterior_family = {
    .name = "wishart",
    .kind = FAMILY_POSTERIOR,
    .likelihood = "gaussian",
    SHARED_SLOTS,
};

/* These two can only be beliefs about Gaussian data, so they need no likelihood row. */
const Family normal_gamma_family = {
    .name = "normal-gamma",
    .kind = FAMILY_POSTERIOR,
    .scalars = "strength shape rate",
    .vectors = "mean",
    SHARED_SLOTS,
};

const Family normal_wishart_family = {
    .name = "normal-wishart",
    .kind = FAMILY_POSTERIOR,
    .scalars = "strength dof",
    .vectors = "mean",
    .matrices = "scale",
    SHARED_SLOTS,
};
