#include "solve/irls/irls.h"

#include <math.h>

#include "num/matrix.h"
#include "num/order.h"

/* A pivot below this share of its diagonal is rounding. */
#define PIVOT_ROUNDING 1e-15
/* Where one is, the diagonal grows by this share, so that a slope in that direction still shows in the gain.
 */
#define DAMPING 1e-12
/* What rounding may add to the objective, as shares of it and of the rows' weight. */
#define OBJECTIVE_ROUNDING 1e-11
#define LOSS_ROUNDING 1e-13
/* A working set admits columns whose slope is this share of their cost, up to a number that grows with it. */
#define NEARLY_IN 0.8
enum { FEWEST_CANDIDATES = 32 };

static bool is_zero(const Irls *irls, size_t column)
{
    for (size_t at = column; at < irls_size(irls->problem); at += irls->problem->matrix->width)
        if (irls->weights[at] != 0)
            return false;
    return true;
}

/* Whether the Hessian needs a column whatever its slope. */
static bool is_in(const Irls *irls, size_t column)
{
    const IrlsProblem *problem = irls->problem;
    return problem->active[column] &&
           (problem->hessian != HESSIAN_WORKING_SET || problem->costs[column] == 0 || !is_zero(irls, column));
}

static void choose_columns(Irls *irls, const bool *chosen)
{
    const IrlsProblem *problem = irls->problem;
    hessian_init(&irls->hessian, problem->matrix, likelihood_scores(&problem->likelihood), chosen,
                 problem->hessian == HESSIAN_SPARSE);
    irls->factored = false;
}

void irls_init(Irls *irls, const IrlsProblem *problem, const double *weights)
{
    const size_t size = irls_size(problem);
    irls_free(irls);
    *irls = (Irls){problem,
                   .fold = NO_FOLD,
                   .weights = weights ? duplicate(weights, size, sizeof *weights) : NEW(double, size),
                   .frozen = NEW(bool, size),
                   .gradient = NEW(double, size),
                   .step = NEW(double, size)};
    OWNED bool *chosen = NEW(bool, problem->matrix->width);
    for (size_t j = 0; j < problem->matrix->width; j++)
        chosen[j] = is_in(irls, j);
    choose_columns(irls, chosen);
}

void irls_free(Irls *irls)
{
    free(irls->weights);
    free(irls->frozen);
    free(irls->gradient);
    hessian_free(&irls->hessian);
    free(irls->step);
    symmetric_free(&irls->factor);
    free(irls->square);
    lasso_destroy(irls->solver);
    free(irls->drift);
    *irls = (Irls){0};
}

void irls_set_penalties(Irls *irls, double ridge, double lasso)
{
    irls->factored &= ridge == irls->ridge && (lasso > 0) == (irls->lasso > 0);
    irls->ridge = ridge;
    irls->lasso = lasso;
}

double irls_objective(const Irls *irls)
{
    const IrlsProblem *problem = irls->problem;
    const size_t width = problem->matrix->width;
    double value = irls->totals.loss;
    if (irls->ridge > 0)
        value += irls->ridge * precision_loss(problem->precision, irls->weights, 0, NULL);
    for (size_t first = 0; irls->lasso > 0 && first < irls_size(problem); first += width)
        for (size_t j = 0; j < width; j++)
            value += irls->lasso * problem->costs[j] * fabs(irls->weights[first + j]);
    return value;
}

bool irls_evaluate_all(Irls *const *fits, size_t count, Derivatives derivatives, unsigned sums, Error *error)
{
    OWNED Evaluation *evaluations = NEW(Evaluation, count);
    for (size_t i = 0; i < count; i++) {
        Irls *irls = fits[i];
        evaluations[i] = (Evaluation){irls->weights,
                                      irls->fold,
                                      sums & SUM_MOVEMENT ? irls->step : NULL,
                                      &irls->totals,
                                      sums & SUM_GRADIENT ? irls->gradient : NULL,
                                      sums & SUM_HESSIAN ? &irls->hessian : NULL,
                                      irls->totals.least_weight,
                                      sums & SUM_COARSELY};
        irls->factored &= !(sums & SUM_HESSIAN);
    }
    return !count || evaluate(fits[0]->problem->matrix, &fits[0]->problem->likelihood, derivatives,
                              evaluations, count, error);
}

bool irls_evaluate(Irls *irls, Derivatives derivatives, Error *error)
{
    return irls_evaluate_all(&irls, 1, derivatives, SUM_GRADIENT | SUM_HESSIAN, error);
}

/* A column's steepest slope over its cost. */
static double urge_of(const Irls *irls, size_t column)
{
    double slope = 0;
    for (size_t at = column; at < irls_size(irls->problem); at += irls->problem->matrix->width)
        slope = fabs(irls->gradient[at]) > slope ? fabs(irls->gradient[at]) : slope;
    return slope / (irls->lasso * irls->problem->costs[column]);
}

bool irls_revise_working_set(Irls *irls)
{
    const IrlsProblem *problem = irls->problem;
    const size_t width = problem->matrix->width;
    if (problem->hessian != HESSIAN_WORKING_SET)
        return false;
    OWNED bool *chosen = NEW(bool, width);
    OWNED double *urges = NEW(double, width);
    size_t inside = 0, candidates;
    bool incomplete = false;
    for (size_t j = 0; j < width; j++) {
        chosen[j] = is_in(irls, j);
        inside += chosen[j];
        urges[j] = problem->active[j] && !chosen[j] ? urge_of(irls, j) : 0;
        incomplete |= urges[j] > 1 + OBJECTIVE_ROUNDING && irls->hessian.places[j] == NOT_FOUND;
    }
    if (!incomplete)
        return false;
    OWNED size_t *order = order_above(urges, width, NEARLY_IN, &candidates);
    for (size_t i = 0; i < smaller(candidates, FEWEST_CANDIDATES + inside / 2); i++)
        chosen[order[i]] = true;
    choose_columns(irls, chosen);
    return true;
}

/* `frozen` is by unknown. */
static void factor_with_ridge(Irls *irls, const bool *frozen, double damping)
{
    const Hessian *hessian = &irls->hessian;
    const Precision *precision = irls->problem->precision;
    Symmetric *factor = &irls->factor;
    symmetric_assign(factor, 1, &hessian->sums);
    for (size_t at = 0; irls->ridge > 0 && at < precision->count; at++) {
        const PrecisionEntry entry = precision->entries[at];
        const size_t i = hessian_unknown(hessian, entry.row), j = hessian_unknown(hessian, entry.column);
        if (i != NOT_FOUND && j != NOT_FOUND)
            *symmetric_at(factor, i, j) += irls->ridge * entry.value;
    }
    for (size_t j = 0; damping > 0 && j < factor->size; j++)
        *symmetric_at(factor, j, j) *= 1 + damping;
    symmetric_cholesky(factor, PIVOT_ROUNDING, frozen);
}

static void prepare_newton(Irls *irls, const bool *frozen)
{
    factor_with_ridge(irls, frozen, 0);
    irls->singular = false;
    for (size_t j = 0; j < irls->factor.size; j++)
        irls->singular |= !frozen[j] && symmetric_diagonal(&irls->factor, j) == 0;
    if (irls->singular && irls->ridge == 0)
        factor_with_ridge(irls, frozen, DAMPING);
}

static void prepare_lasso(Irls *irls, const bool *frozen)
{
    const Hessian *hessian = &irls->hessian;
    const size_t size = hessian->sums.size;
    irls->square = reallocate(irls->square, size * size, sizeof(double));
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j <= i; j++) {
            const double sum = frozen[i] || frozen[j] ? 0 : symmetric_get(&hessian->sums, i, j);
            irls->square[i * size + j] = sum;
            irls->square[j * size + i] = sum;
        }
    }
    OWNED double *ridges = NEW(double, size + irls_size(irls->problem));
    if (irls->ridge > 0)
        precision_add_diagonal(irls->problem->precision, irls->ridge, ridges + size);
    hessian_gather(hessian, ridges + size, ridges);
    lasso_destroy(irls->solver);
    irls->solver = lasso_new(irls->square, ridges, size);
}

void irls_find_step(Irls *irls)
{
    const IrlsProblem *problem = irls->problem;
    const Hessian *hessian = &irls->hessian;
    const size_t size = hessian->sums.size;
    OWNED double *all_slopes = duplicate(irls->gradient, irls_size(problem), sizeof(double));
    if (irls->ridge > 0)
        precision_loss(problem->precision, irls->weights, -irls->ridge, all_slopes);
    OWNED double *slopes = NEW(double, 4 * size);
    OWNED bool *frozen = NEW(bool, size);
    double *step = slopes + size, *weights = step + size, *costs = weights + size;
    for (size_t j = 0; j < size; j++) {
        const size_t at = hessian_weight(hessian, j);
        frozen[j] = irls->frozen[at];
        slopes[j] = frozen[j] ? 0 : all_slopes[at];
        weights[j] = irls->weights[at];
        costs[j] = irls->lasso > 0 ? irls->lasso * problem->costs[at % problem->matrix->width] : 0;
    }
    if (!irls->factored)
        (irls->lasso > 0 ? prepare_lasso : prepare_newton)(irls, frozen);
    irls->factored = true;
    if (irls->lasso > 0) {
        irls->gain = lasso_step(irls->solver, weights, slopes, costs, step);
    } else {
        memcpy(step, slopes, size * sizeof *step);
        symmetric_solve(&irls->factor, step);
        irls->gain = dot(slopes, step, size) / 2;
    }
    hessian_scatter(hessian, step, irls->step);
}

/* A fit whose step is on trial. */
typedef struct {
    const double *origin;
    double ceiling; /* of the objective */
} Trial;

bool irls_take_steps(Irls *const *fits, size_t count, unsigned sums, int most_halvings, Error *error)
{
    const size_t size = count ? irls_size(fits[0]->problem) : 0;
    OWNED Irls **pending = duplicate(fits, count, sizeof(Irls *));
    OWNED Trial *trials = NEW(Trial, count);
    OWNED double *origins = NEW(double, count *size);
    for (size_t i = 0; i < count; i++) {
        const double objective = irls_objective(fits[i]);
        const double rounding = OBJECTIVE_ROUNDING * fabs(objective) + LOSS_ROUNDING * fits[i]->totals.weight;
        trials[i] = (Trial){memcpy(origins + i * size, fits[i]->weights, size * sizeof(double)),
                            objective + rounding};
    }
    for (int halvings = 0; count; halvings++) {
        for (size_t i = 0; i < count; i++) {
            Irls *irls = pending[i];
            irls->halved = halvings > 0;
            for (size_t at = 0; at < size; at++) {
                irls->step[at] = halvings > most_halvings ? 0 : irls->step[at] / (irls->halved ? 2 : 1);
                irls->weights[at] = trials[i].origin[at] + irls->step[at];
            }
        }
        if (!irls_evaluate_all(pending, count, DERIVATIVES_NEWTON, sums, error))
            return false;
        size_t failed = 0;
        for (size_t i = 0; halvings <= most_halvings && i < count; i++) {
            if (irls_objective(pending[i]) <= trials[i].ceiling)
                continue;
            pending[failed] = pending[i];
            trials[failed++] = trials[i];
        }
        count = failed;
    }
    return true;
}

/* tr H(H + P)⁻¹ is the number of weights less tr P(H + P)⁻¹. */
double irls_effective_dof(const Irls *irls)
{
    if (irls->lasso > 0)
        return lasso_effective_dof(irls->solver);
    const Symmetric *factor = &irls->factor;
    OWNED double *row = NEW(double, factor->size + irls_size(irls->problem));
    double *by_weight = row + factor->size, dof = 0;
    for (size_t place = 0; place < factor->size; place++) {
        if (symmetric_diagonal(factor, envelope_index(factor->envelope, place)) == 0)
            continue;
        symmetric_inverse_row(factor, place, row);
        hessian_scatter(&irls->hessian, row, by_weight);
        dof += 1 - irls->ridge * precision_form(irls->problem->precision, by_weight);
    }
    /* Rounding can take a fit through every row past their number. A merge has no rows to count. */
    const size_t most = irls->problem->matrix->rows->count * irls->hessian.scores;
    return most ? fmin(dof, (double)most) : dof;
}

RidgeRange irls_ridge_range(const Irls *irls)
{
    OWNED double *ridges = NEW(double, irls_size(irls->problem));
    precision_add_diagonal(irls->problem->precision, 1, ridges);
    RidgeRange range = {INFINITY, 0};
    for (size_t place = 0; place < irls->hessian.count; place++) {
        const size_t column = irls->hessian.columns[place];
        const double halving = symmetric_diagonal(&irls->hessian.sums, place) / ridges[column];
        if (column && halving > 0 && isfinite(halving))
            range = (RidgeRange){fmin(range.least, halving), fmax(range.most, halving)};
    }
    return range.most > 0 ? range : (RidgeRange){0.1, 0.1};
}
