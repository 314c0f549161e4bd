/*
 * The Wishart distribution (PRML 2.155), whose mean is νW. Its density is W(Λ | ν, W) = |Λ|^((ν - D - 1)/2)
 * exp(-tr(W⁻¹Λ)/2) / (|2W|^(ν/2) Γ_D(ν/2)).
 */
#include "family/distribution/wishart.h"

#include <assert.h>
#include <math.h>

#include "base/limits.h"
#include "family/distribution/parameters.h"
#include "family/distribution/standard.h"
#include "family/distribution/variables.h"
#include "num/densities.h"
#include "num/matrix.h"
#include "num/normal.h"
#include "num/variates.h"

bool wishart_matrices_admitted(size_t width, size_t matrices, Error *error)
{
    if (width > MOST_VARIABLES)
        return fail(error, "the model passes the limit of 10,000 variables");
    return memory_admits((double)(width * width * matrices), error);
}

bool wishart_check_dof(double dof, size_t width, Error *error)
{
    if (!(dof > (double)width - 1))
        return fail(error, "\"dof\" is %g; it must be above %zu, one less than the variables", dof,
                    width - 1);
    return true;
}

bool wishart_name_columns(const Names *variables, Names *columns, Error *error)
{
    if (!wishart_matrices_admitted(variables->count, 16, error))
        return false;
    for (size_t i = 0; i < variables->count; i++) {
        for (size_t j = i; j < variables->count; j++) {
            const size_t next = columns->count;
            const size_t index =
                names_add_format(columns, "precision_%s_%s", names_at(variables, i), names_at(variables, j));
            if (index != next)
                return fail(error, "two columns would be called \"%.60s\"; rename a variable",
                            names_at(columns, index));
        }
    }
    return true;
}

void wishart_draw(const Wishart *wishart, Random *random, double *factor, double *triangle)
{
    const size_t d = wishart->width;
    random_wishart_factor(random, wishart->dof, wishart->factor, d, factor);
    for (size_t i = 0; i < d; i++)
        for (size_t j = i; j < d; j++)
            *triangle++ = dot(factor + i * d, factor + j * d, i + 1);
}

Distribution wishart_diagonal(const Wishart *wishart, size_t variable)
{
    const double *row = wishart->factor + variable * wishart->width;
    return gamma_distribution(wishart->dof / 2, 0.5 / dot(row, row, variable + 1));
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    Names *variables = arena_names(&model->arena), *columns = arena_names(&model->arena);
    model->unnamed = !table_variables(table, "scale", variables);
    const size_t d = variables->count;
    if (!wishart_name_columns(variables, columns, error))
        return false;
    OWNED double *scale = NEW(double, d *d);
    double *factor = ARENA_NEW(&model->arena, double, d *d);
    Wishart *wishart = ARENA_NEW(&model->arena, Wishart, 1);
    *wishart = (Wishart){d, 0, factor};
    model->state = wishart;
    model->scratch = d * d + d;
    variables_use(model, columns, use);
    /* Only the diagonal has marginals, and they go by their variables' names. */
    model->variables = variables;
    model_add_unknown(model, "precision");
    return parameters_get(table, "dof", NULL, BOUND_NONE, &wishart->dof, error) &&
           wishart_check_dof(wishart->dof, d, error) &&
           parameters_get_definite(table, "scale", variables, scale, factor, error);
}

/*
 * With Λ = BBᵀ and W = LLᵀ, the matrix A = L⁻¹B has independent entries, χ on its diagonal and normal below
 * (Bartlett's decomposition). The density of Λ is the product of theirs and the Jacobian of that change.
 */
static QueryStatus predict(const Model *model, const Query *query)
{
    const Wishart *wishart = model->state;
    const size_t d = wishart->width;
    assert(model->scratch >= d * d + d);
    double *factor = query->scratch, *column = factor + d * d;
    for (size_t i = 0, at = 0; i < d; i++)
        for (size_t j = i; j < d; j++)
            factor[i * d + j] = query->numbers[at++];
    query->out[0] = -INFINITY;
    if (!cholesky(factor, d))
        return QUERY_ANSWERED;
    double sum = -(double)(d + 1) / 2 * cholesky_log_determinant(wishart->factor, d);
    for (size_t j = 0; j < d; j++) {
        for (size_t i = 0; i < d; i++)
            column[i] = factor[i * d + j];
        solve_lower(wishart->factor, d, column);
        const size_t below = d - j - 1;
        sum += gamma_log_density(column[j] * column[j], (wishart->dof - (double)j) / 2, 0.5) -
               (double)below * (log(column[j]) + LOG_TWO_PI / 2) -
               dot(column + j + 1, column + j + 1, below) / 2;
    }
    query->out[0] = sum;
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    wishart_draw(model->state, query->random, query->scratch, query->out);
    return QUERY_ANSWERED;
}

static Distribution marginal(const Model *model, const MarginalQuery *query)
{
    return wishart_diagonal(model->state, query->variable);
}

const Family wishart_family = {
    .name = "wishart",
    .kind = FAMILY_DENSITY,
    .prior_of = "precision",
    .prior_only = true,
    .scalars = "dof",
    .matrices = "scale",
    .load = load,
    .predict = predict,
    .draw = draw,
    .marginal = marginal,
};
