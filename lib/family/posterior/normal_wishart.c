/* Reading and writing the belief, and its models. New data are Student's t with dof - D + 1 degrees of
 * freedom. */
#include "family/posterior/normal_wishart.h"

#include <math.h>

#include "family/distribution/parameters.h"
#include "family/distribution/wishart.h"
#include "num/matrix.h"
#include "num/special.h"
#include "num/variates.h"

static const Spelling spellings[] = {
    {"gamma", true, "rate"},         {"inverse-gamma", true, "scale"}, {"wishart", true, NULL},
    {"normal-gamma", false, "rate"}, {"normal-wishart", false, NULL},
};

const Spelling *spelling_of(const char *family)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcmp(spellings[i].family, family) == 0)
            return &spellings[i];
    return NULL;
}

NormalWishart normal_wishart_new(const Spelling *spelling, size_t width)
{
    const size_t size = width * width;
    double *mean = NEW(double, width + 3 * size), *matrices = mean + width;
    return (NormalWishart){spelling,
                           width,
                           spelling->known_mean ? INFINITY : 0,
                           0,
                           true,
                           mean,
                           matrices,
                           matrices + size,
                           matrices + 2 * size};
}

void normal_wishart_free(NormalWishart *belief) { free(belief->mean); }

const char *normal_wishart_key(const Spelling *spelling, const Table *table)
{
    if (!spelling->known_mean)
        return "mean";
    return table_has(table, "known_mean") ? "known_mean" : spelling->rate ? "shape" : "scale";
}

bool normal_wishart_is_proper(const NormalWishart *belief) { return !belief->flat && belief->strength > 0; }

bool normal_wishart_invert(NormalWishart *belief, const double *inverse_factor)
{
    const size_t d = belief->width;
    cholesky_inverse(inverse_factor, d, belief->scale);
    memcpy(belief->factor, belief->scale, d * d * sizeof(double));
    belief->flat = false;
    return cholesky(belief->factor, d);
}

static bool read_gamma(NormalWishart *belief, const Table *table, const Names *rows, Error *error)
{
    const Spelling *spelling = belief->spelling;
    double shape, rate;
    if (belief->width != 1)
        return fail(error, "a %s model is for one variable, not %zu; use %s", spelling->family, belief->width,
                    spelling->known_mean ? "wishart" : "normal-wishart");
    if (!table_get_bounded(table, spelling->rate, rows, BOUND_NONNEGATIVE, &rate, error) ||
        !table_get_bounded(table, "shape", rows, rate > 0 ? BOUND_POSITIVE : BOUND_NONE, &shape, error))
        return false;
    belief->dof = 2 * shape;
    belief->flat = rate == 0;
    belief->inverse_scale[0] = 2 * rate;
    belief->scale[0] = 0.5 / rate;
    belief->factor[0] = sqrt(0.5 / rate);
    return shape >= (spelling->known_mean ? 0 : -0.5) ||
           fail(error, "\"shape\" is %g; it must be above 0", shape);
}

/* No finite scale is flat, so the default prior says so in a row. */
static bool read_wishart(NormalWishart *belief, const Table *table, const Names *rows, Error *error)
{
    belief->flat = table_has(table, "flat");
    if (!table_get_bounded(table, "dof", NULL, BOUND_NONE, &belief->dof, error))
        return false;
    if (belief->flat)
        return true;
    if (!wishart_check_dof(belief->dof, belief->width, error) ||
        !table_get_definite(table, "scale", rows, belief->scale, belief->factor, error))
        return false;
    cholesky_inverse(belief->factor, belief->width, belief->inverse_scale);
    return true;
}

bool normal_wishart_read(NormalWishart *belief, const Table *table, const Names *rows, Error *error)
{
    return (belief->spelling->rate ? read_gamma : read_wishart)(belief, table, rows, error) &&
           (belief->spelling->known_mean ||
            (table_get_bounded(table, "mean", rows, BOUND_NONE, belief->mean, error) &&
             table_get_bounded(table, "strength", NULL, BOUND_NONNEGATIVE, &belief->strength, error)));
}

void normal_wishart_put(const NormalWishart *belief, const Names *variables, Table *out)
{
    const Spelling *spelling = belief->spelling;
    const char *row = spelling->rate ? names_at(variables, 0) : NULL;
    if (!spelling->known_mean) {
        table_put_array(out, "mean", (Axes){.rows = variables}, belief->mean);
        table_put(out, "strength", NULL, row, NULL, belief->strength);
    }
    if (spelling->rate) {
        table_put(out, "shape", NULL, row, NULL, belief->dof / 2);
        table_put(out, spelling->rate, NULL, row, NULL, belief->inverse_scale[0] / 2);
    } else {
        table_put_value(out, "dof", belief->dof);
        if (belief->flat)
            table_put_value(out, "flat", 1);
        else
            table_put_array(out, "scale", axes_of_shape((Shape){belief->width, false}, NULL, variables),
                            belief->scale);
    }
    if (spelling->known_mean)
        table_put_array(out, "known_mean", (Axes){.rows = variables}, belief->mean);
}

typedef struct {
    NormalWishart belief;
    bool predictive;
    double widening; /* 1 + 1/strength */
    double log_peak; /* of the predictive density */
} State;

static void release_state(void *state) { normal_wishart_free(&((State *)state)->belief); }

static bool name_unknowns(Model *model, const Spelling *spelling, const Names *variables, Error *error)
{
    SCOPED(names_free) Names pairs = {0};
    if (!spelling->known_mean)
        outputs_add_each(&model->outputs, "mean_", variables);
    if (spelling->rate)
        outputs_add_each(&model->outputs, spelling->known_mean ? "" : "precision_", variables);
    else if (!wishart_name_columns(variables, &pairs, error))
        return false;
    outputs_add_each(&model->outputs, "", &pairs);
    return true;
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    const Spelling *spelling = spelling_of(table->family);
    const char *likelihood = table_text(table, "likelihood");
    if (likelihood && strcmp(likelihood, "gaussian") != 0)
        return fail(error, "the likelihood of a %s model is gaussian, not \"%.60s\"; correct the model",
                    table->family, likelihood);
    SCOPED(names_free) Names variables = {0};
    model->unnamed = !table_variables(table, normal_wishart_key(spelling, table), &variables);
    const size_t d = variables.count;
    if (!matrices_admitted(d, 4, error))
        return false;
    State *state = arena_object(&model->arena, sizeof *state, release_state);
    NormalWishart *belief = &state->belief;
    *state =
        (State){normal_wishart_new(spelling, d), use == USE_PREDICT || drawing_options(options)->predictive};
    model->state = state;
    model->scratch = d * d;
    if (!normal_wishart_read(belief, table, &variables, error))
        return false;
    if (!normal_wishart_is_proper(belief))
        return fail(error, "\"%s\" must be above 0; an improper distribution serves only as a prior",
                    !belief->flat    ? "strength"
                    : spelling->rate ? spelling->rate
                                     : "scale");
    if (!state->predictive)
        return name_unknowns(model, spelling, &variables, error);
    state->widening = 1 + 1 / belief->strength;
    state->log_peak =
        log_rising((belief->dof - (double)(d - 1)) / 2, (double)d / 2) +
        (cholesky_log_determinant(belief->factor, d) - (double)d * log(M_PI * state->widening)) / 2;
    model_use_variables(model, &variables, use);
    return !spelling->known_mean ||
           table_get_bounded(table, "known_mean", &variables, BOUND_NONE, belief->mean, error);
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const State *state = model->state;
    const NormalWishart *belief = &state->belief;
    const size_t d = belief->width;
    double distance = 0;
    for (size_t j = 0; j < d; j++) {
        double sum = 0;
        for (size_t i = j; i < d; i++)
            sum += belief->factor[i * d + j] * (query->numbers[i] - belief->mean[i]);
        distance += sum * sum;
    }
    query->out[0] = state->log_peak - (belief->dof + 1) / 2 * log1p(distance / state->widening);
    return QUERY_ANSWERED;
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
    if (state->predictive) {
        const double chi = random_chi(query->random, belief->dof - (double)(d - 1));
        draw_about_mean(belief, belief->factor, sqrt(state->widening) / chi, query);
        return QUERY_ANSWERED;
    }
    const bool known_mean = belief->spelling->known_mean;
    wishart_draw(&(Wishart){d, belief->dof, belief->factor}, query->random, query->scratch,
                 query->out + (known_mean ? 0 : d));
    if (!known_mean)
        draw_about_mean(belief, query->scratch, 1 / sqrt(belief->strength), query);
    return QUERY_ANSWERED;
}

static QueryStatus draw_variance(const Model *model, const Query *query)
{
    draw(model, query);
    if (!((const State *)model->state)->predictive)
        query->out[0] = 1 / query->out[0];
    return QUERY_ANSWERED;
}

#define SHARED_SLOTS .options = OPTION(drawing, predictive), .load = load, .predict = predict

const Family precision_posterior_family = {
    .name = "gamma", .kind = FAMILY_POSTERIOR, .likelihood = "gaussian", SHARED_SLOTS, .draw = draw};
const Family variance_posterior_family = {.name = "inverse-gamma",
                                          .kind = FAMILY_POSTERIOR,
                                          .likelihood = "gaussian",
                                          SHARED_SLOTS,
                                          .draw = draw_variance};
const Family wishart_posterior_family = {
    .name = "wishart", .kind = FAMILY_POSTERIOR, .likelihood = "gaussian", SHARED_SLOTS, .draw = draw};

/* These two can only be beliefs about Gaussian data, so they need no likelihood row. */
const Family normal_gamma_family = {.name = "normal-gamma",
                                    .kind = FAMILY_POSTERIOR,
                                    .scalars = "strength shape rate",
                                    .vectors = "mean",
                                    SHARED_SLOTS,
                                    .draw = draw};
const Family normal_wishart_family = {.name = "normal-wishart",
                                      .kind = FAMILY_POSTERIOR,
                                      .scalars = "strength dof",
                                      .vectors = "mean",
                                      .matrices = "scale",
                                      SHARED_SLOTS,
                                      .draw = draw};
