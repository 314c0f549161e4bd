/* W(Λ | ν, W) = |Λ|^((ν - D - 1)/2) exp(-tr(W⁻¹Λ)/2) / (|2W|^(ν/2) Γ_D(ν/2)) (PRML 2.155), with mean νW. */
#include "family/distribution/wishart.h"

#include <math.h>

#include "base/limits.h"
#include "family/distribution/parameters.h"
#include "num/densities.h"
#include "num/matrix.h"
#include "num/normal.h"
#include "num/variates.h"

bool matrices_admitted(size_t width, size_t matrices, Error *error)
{
    return width <= MOST_VARIABLES ? memory_admits((double)(width * width * matrices), error)
                                   : fail(error, "the model passes the limit of 10,000 variables");
}

bool wishart_check_dof(double dof, size_t width, Error *error)
{
    return dof > (double)width - 1 ||
           fail(error, "\"dof\" is %g; it must be above %zu, one less than the variables", dof, width - 1);
}

bool wishart_name_columns(const Names *variables, Names *columns, Error *error)
{
    if (!matrices_admitted(variables->count, 16, error))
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

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    SCOPED(names_free) Names variables = {0}, columns = {0};
    model->unnamed = !table_variables(table, "scale", &variables);
    const size_t d = variables.count;
    if (!wishart_name_columns(&variables, &columns, error))
        return false;
    OWNED double *scale = NEW(double, d *d);
    double *factor = ARENA_NEW(&model->arena, double, d *d);
    Wishart *wishart = ARENA_NEW(&model->arena, Wishart, 1);
    *wishart = (Wishart){d, 0, factor};
    model->state = wishart;
    model->scratch = d * d + d;
    model_use_variables(model, &columns, use);
    return table_get_bounded(table, "dof", NULL, BOUND_NONE, &wishart->dof, error) &&
           wishart_check_dof(wishart->dof, d, error) &&
           table_get_definite(table, "scale", &variables, scale, factor, error);
}

/* With Λ = BBᵀ and W = LLᵀ, A = L⁻¹B has independent χ and normal entries (Bartlett); the rest is the
 * Jacobian. */
static QueryStatus predict(const Model *model, const Query *query)
{
    const Wishart *wishart = model->state;
    const size_t d = wishart->width;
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

const Family wishart_family = {
    .name = "wishart",
    .kind = FAMILY_DENSITY,
    .scalars = "dof",
    .matrices = "scale",
    .load = load,
    .predict = predict,
    .draw = draw,
};
