#include "report/plot/marginal.h"

#include "family/registry.h"
#include "num/densities.h"
#include "num/matrix.h"
#include "num/normal.h"
#include "num/special.h"

#define TAIL 0.0005
#define HEAVY_TAIL 0.01
enum { SURVEYED_DRAWS = 2000 };

typedef struct {
    const Table *table;
    Marginals *out;
    const char *variable;
    size_t index;
    double total;                /* of a Dirichlet's alphas */
    const double *inverse_scale; /* of a normal-Wishart */
} Coordinate;

static double own(const Coordinate *coordinate, const char *parameter)
{
    return table_lookup(coordinate->table, parameter, NULL, coordinate->variable, coordinate->variable);
}

static Marginal *add(const Coordinate *coordinate, const char *unknown, Law law, double first, double second)
{
    Marginals *out = coordinate->out;
    RESERVE(out->at, out->capacity, out->count + 1);
    out->at[out->count] = (Marginal){law, first, second, INFINITY, 1, unknown, coordinate->variable, ""};
    return &out->at[out->count++];
}

static void of_beta(const Coordinate *c) { add(c, "p", LAW_BETA, own(c, "a"), own(c, "b")); }
static void of_dirichlet(const Coordinate *c)
{
    add(c, "p", LAW_BETA, own(c, "alpha"), c->total - own(c, "alpha"));
}
static void of_gaussian(const Coordinate *c)
{
    add(c, "mean", LAW_STUDENT, own(c, "mean"), sqrt(own(c, "covariance")));
}

static void of_gamma(const Coordinate *c)
{
    const char *unknown = table_text(c->table, "estimate");
    add(c, unknown ? unknown : "rate", LAW_GAMMA, own(c, "shape"), own(c, "rate"));
}

static void of_inverse_gamma(const Coordinate *c)
{
    add(c, "variance", LAW_INVERSE_GAMMA, own(c, "shape"), own(c, "scale"));
}

/* A Wishart's diagonal entry is Wⱼⱼ times a chi-squared. */
static void of_wishart(const Coordinate *c)
{
    add(c, "precision", LAW_GAMMA, own(c, "dof") / 2, 0.5 / own(c, "scale"));
}

static void of_normal_gamma(const Coordinate *c)
{
    const double shape = own(c, "shape"), rate = own(c, "rate");
    add(c, "mean", LAW_STUDENT, own(c, "mean"), sqrt(rate / (shape * own(c, "strength"))))->dof = 2 * shape;
    add(c, "precision", LAW_GAMMA, shape, rate);
}

/* The mean is Student's, with ν - D + 1 degrees of freedom and the scale matrix W⁻¹ / β(ν - D + 1). */
static void of_normal_wishart(const Coordinate *c)
{
    const size_t d = c->out->variables.count;
    const double dof = own(c, "dof") - (double)d + 1, spread = c->inverse_scale[c->index * (d + 1)];
    add(c, "mean", LAW_STUDENT, own(c, "mean"), sqrt(spread / (dof * own(c, "strength"))))->dof = dof;
    of_wishart(c);
}

static void of_mixture(const Coordinate *c)
{
    for (size_t k = 0; k < c->out->components.count; k++) {
        const char *component = names_at(&c->out->components, k);
        Marginal *part = add(c, "", LAW_STUDENT, table_lookup(c->table, "mean", component, c->variable, NULL),
                             sqrt(table_lookup(c->table, "covariance", component, c->variable, c->variable)));
        part->weight = table_lookup(c->table, "proportion", component, NULL, NULL);
        part->component = component;
    }
}

static const struct Recipe {
    const char *family, *naming; /* the rows of `naming` are the variables */
    void (*add)(const Coordinate *coordinate);
} recipes[] = {
    {"beta", "a", of_beta},
    {"dirichlet", "alpha", of_dirichlet},
    {"gamma", "shape", of_gamma},
    {"inverse-gamma", "shape", of_inverse_gamma},
    {"gaussian", "mean", of_gaussian},
    {"mixture", "mean", of_mixture},
    {"wishart", "scale", of_wishart},
    {"normal-gamma", "mean", of_normal_gamma},
    {"normal-wishart", "mean", of_normal_wishart},
};

static const struct Recipe *recipe_of(const Table *table)
{
    for (size_t i = 0; i < COUNT_OF(recipes); i++)
        if (table_is(table, recipes[i].family))
            return &recipes[i];
    return NULL;
}

bool has_closed_marginals(const Table *table) { return recipe_of(table); }

static bool invert_scale(const Table *table, const Names *variables, double **inverse, Error *error)
{
    const size_t d = variables->count;
    if (!memory_admits(2.0 * (double)d * (double)d, error))
        return false;
    OWNED double *factor = NEW(double, d *d);
    if (!table_get_array(table, "scale", (Axes){NULL, variables, variables, MATRIX_SYMMETRIC}, factor, error))
        return false;
    if (!cholesky(factor, d))
        return fail(error, "the scale is not positive definite; correct the model");
    cholesky_inverse(factor, d, *inverse = NEW(double, d *d));
    return true;
}

static void release_model(void *model) { model_free(model); }

/* The draws show where the density lies, and whether it is one of counts. */
static void survey(const Model *model, Marginal *marginal)
{
    OWNED double *out = NEW(double, model->outputs.names.count + model->scratch);
    Generator generator;
    Extent extent = NO_EXTENT;
    generator_init(&generator, 0);
    marginal->discrete = true;
    for (size_t i = 0; i < SURVEYED_DRAWS; i++) {
        Random random = random_at(&generator, i, 0);
        Error ignored;
        const Query query = {
            .out = out, .scratch = out + model->outputs.names.count, &random, .error = &ignored};
        if (model_answer(model, USE_DRAW, &query) != QUERY_ANSWERED)
            continue;
        extent_take(&extent, out[0]);
        marginal->discrete &= out[0] == floor(out[0]);
    }
    /* A rare count may not have been drawn. */
    marginal->first = marginal->discrete ? fmax(extent.low - 1, 0) : extent.low;
    marginal->second = marginal->discrete ? fmax(extent.high, 1) : extent.high;
}

/* The rows of one variable, with those of none, are a model of that variable. */
static bool of_family(const Coordinate *c, const Options *options, Error *error)
{
    SCOPED(table_free) Table part = {0};
    table_set_family(&part, c->table->family);
    for (size_t i = 0; i < c->table->count; i++) {
        const char *row = table_field(c->table, i, FIELD_ROW);
        if (!*row || strcmp(row, c->variable) == 0)
            table_put_entry(&part, NULL, c->table, i);
    }
    SCOPED(model_free) Model drawn = {0};
    Model *model = arena_object(&c->out->arena, sizeof *model, release_model);
    if (!model_load(model, &part, options, USE_PREDICT, error) ||
        !model_load(&drawn, &part, options, USE_DRAW, error))
        return false;
    Marginal *marginal = add(c, "", LAW_FAMILY, 0, 0);
    marginal->model = model;
    marginal->options = options;
    marginal->scratch = ARENA_NEW(&c->out->arena, double, model->outputs.names.count + model->scratch);
    survey(&drawn, marginal);
    return true;
}

static bool ask_family(Marginals *marginals, const Table *table, const Options *options, Error *error)
{
    SCOPED(model_free) Model whole = {0};
    if (!model_load(&whole, table, options, USE_PREDICT, error))
        return false;
    names_add_all(&marginals->variables, schema_variables(&whole.inputs));
    for (size_t j = 0; j < smaller(marginals->variables.count, MOST_PANELS + 1); j++)
        if (!of_family(&(Coordinate){table, marginals, names_at(&marginals->variables, j)}, options, error))
            return false;
    return true;
}

bool marginals_find(Marginals *marginals, const Table *table, const Options *options, Error *error)
{
    const struct Recipe *recipe = recipe_of(table);
    if (!recipe)
        return ask_family(marginals, table, options, error);
    table_variables(table, recipe->naming, &marginals->variables);
    table_names(table, "proportion", FIELD_COMPONENT, &marginals->components);
    OWNED double *inverse = NULL;
    if (recipe->add == of_normal_wishart && !invert_scale(table, &marginals->variables, &inverse, error))
        return false;
    Coordinate coordinate = {table, marginals, .inverse_scale = inverse};
    FOR_ENTRIES (i, table, "alpha")
        coordinate.total += table->entries[i].value;
    /* One more than can be drawn, so that the figure knows that it has overflowed. */
    const size_t most =
        1 + (table_has(table, "alpha") || table_has(table, "a") ? MOST_COMPARED : MOST_PANELS);
    for (; coordinate.index < smaller(marginals->variables.count, most); coordinate.index++) {
        coordinate.variable = names_at(&marginals->variables, coordinate.index);
        recipe->add(&coordinate);
    }
    return true;
}

void marginals_free(Marginals *marginals)
{
    free(marginals->at);
    names_free(&marginals->variables);
    names_free(&marginals->components);
    arena_free(&marginals->arena);
}

static double log_student(double z, double dof)
{
    return isinf(dof) ? -(LOG_TWO_PI + z * z) / 2
                      : -log_beta_function(dof / 2, 0.5) - log(dof) / 2 - (dof + 1) / 2 * log1p(z * z / dof);
}

static double log_predicted(const Marginal *marginal, double x)
{
    const Model *model = marginal->model;
    double *out = marginal->scratch;
    size_t column;
    if (model->family->reject && model->family->reject(marginal->options, &model->inputs, &x, &column))
        return -INFINITY;
    Error ignored;
    const Query query = {&x, .out = out, .scratch = out + model->outputs.names.count, .error = &ignored};
    return model_answer(model, USE_PREDICT, &query) == QUERY_ANSWERED ? out[0] : NAN;
}

static double log_density(const Marginal *marginal, double x)
{
    const double a = marginal->first, b = marginal->second;
    switch (marginal->law) {
    case LAW_BETA:
        return x < 0 || x > 1 ? -INFINITY : dirichlet_log_density((double[]){x, 1 - x}, (double[]){a, b}, 2);
    case LAW_GAMMA:
        return x < 0 ? -INFINITY : gamma_log_density(x, a, b);
    case LAW_INVERSE_GAMMA:
        return x < 0 ? -INFINITY : inverse_gamma_log_density(x, a, b);
    case LAW_STUDENT:
        return log_student((x - a) / b, marginal->dof) - log(b);
    default:
        return log_predicted(marginal, x);
    }
}

double marginal_density(const Marginal *marginal, double x)
{
    return marginal->weight * exp(log_density(marginal, x));
}

/* Rmath's beta quantile is slow and inexact for huge shapes, where the Gaussian serves. */
static Extent beta_extent(double a, double b)
{
    const double mean = a / (a + b), reach = 4 * sqrt(mean * (1 - mean) / (a + b + 1));
    if (fmax(a, b) > 1e9)
        return (Extent){fmax(0, mean - reach), fmin(1, mean + reach)};
    const Extent extent = {beta_quantile(TAIL, a, b, false), beta_quantile(TAIL, a, b, true)};
    return extent.high - extent.low > 0.4 ? (Extent){0, 1} : extent;
}

Extent marginal_extent(const Marginal *marginal)
{
    const double a = marginal->first, b = marginal->second;
    switch (marginal->law) {
    case LAW_BETA:
        return beta_extent(a, b);
    case LAW_GAMMA:
        return (Extent){a < 4 ? 0 : gamma_quantile(TAIL, a, b, false), gamma_quantile(TAIL, a, b, true)};
    case LAW_INVERSE_GAMMA:
        return (Extent){1 / gamma_quantile(TAIL, a, b, true),
                        fmin(1 / gamma_quantile(a < 10 ? HEAVY_TAIL : TAIL, a, b, false), 20 * b / (a + 1))};
    case LAW_FAMILY:
        return (Extent){a, b};
    default: {
        const double reach = b * fmin(student_quantile(TAIL, marginal->dof, true), 8);
        return (Extent){a - reach, a + reach};
    }
    }
}
