#include "family/mixture/em.h"

#include <float.h>
#include <math.h>

#include "num/matrix.h"

/* A component's variance in a column, given the columns before it, is at least this share of the column's. */
#define RELATIVE_FLOOR 1e-10
#define LEAST_ATOM_SHARE 0.2
#define LEAST_ATOM_WEIGHT 10

void climb_free(Climb *climb)
{
    mixture_free(&climb->mixture);
    free(climb->floored);
    *climb = (Climb){0};
}

void climb_sort(Climb *climb)
{
    OWNED size_t *order = mixture_sort(&climb->mixture);
    OWNED size_t *floored = duplicate(climb->floored, climb->mixture.count, sizeof *floored);
    for (size_t k = 0; k < climb->mixture.count; k++)
        climb->floored[k] = floored[order[k]];
}

double column_scale(double mean, double variance)
{
    return variance > fmax(rounding_variance(mean), DBL_MIN / RELATIVE_FLOOR) ? variance : 1;
}

/* The components' moments add up to those of all the rows, so shards need bring nothing else. */
static bool find_floors(const Statistics *statistics, const Rules *rules, double *floors, double *weight,
                        Error *error)
{
    const Shape columns = {statistics->shape.width, true};
    OWNED double *mean = NEW(double, mean_size(columns));
    for (size_t k = 0; k < statistics->count; k++) {
        moments_merge(columns, mean, floors, statistics_mean(statistics, k));
        for (size_t j = 0; j < columns.width; j++)
            floors[j] += statistics_scatter(statistics, k)[shape_diagonal(statistics->shape, j)];
    }
    if (!scatter_is_finite(columns, floors, rules->variables, error))
        return false;
    *weight = mean[0];
    double average = 0;
    for (size_t j = 0; j < columns.width; j++) {
        average += floors[j] / *weight / (double)columns.width;
        floors[j] = RELATIVE_FLOOR * column_scale(mean[1 + j], floors[j] / *weight);
    }
    for (size_t j = 0; rules->form == COVARIANCE_SPHERICAL && j < columns.width; j++)
        floors[j] = RELATIVE_FLOOR * column_scale(0, average);
    return true;
}

static size_t floor_variances(Shape shape, double *covariance, const double *floors)
{
    size_t raised = 0;
    for (size_t j = 0; j < shape.width; j++) {
        double *variance = &covariance[shape_diagonal(shape, j)];
        raised += *variance <= floors[j];
        *variance = fmax(*variance, floors[j]);
    }
    return raised;
}

/* Adds the floor wherever the columns before leave less; and more, should rounding have left a deficit. */
static size_t floor_pivots(size_t d, double *covariance, const double *floors)
{
    OWNED double *factor = duplicate(covariance, d * d, sizeof(double));
    if (cholesky_revealing(factor, d, DEPENDENCE_TOLERANCE, floors) == d)
        return 0;
    OWNED double *lifts = NEW(double, d);
    size_t raised = 0;
    for (size_t j = 0; j < d; j++) {
        if (factor[j * d + j] == 0)
            lifts[j] = fmax(floors[j], DEPENDENCE_TOLERANCE * covariance[j * d + j]);
        raised += lifts[j] > 0;
    }
    enum { MOST_ROUNDS = 12 };
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        for (size_t j = 0; j < d; j++) {
            covariance[j * d + j] += lifts[j];
            lifts[j] = 10 * fmax(lifts[j], floors[j]);
        }
        if (cholesky(memcpy(factor, covariance, d * d * sizeof *factor), d))
            break;
    }
    return raised;
}

/* Returns how many variances it raised to the floor. */
static size_t set_covariance(Shape shape, CovarianceForm form, const double *scatter, double weight,
                             const double *floors, double *covariance)
{
    for (size_t at = 0; at < shape_size(shape); at++)
        covariance[at] = scatter[at] / weight;
    covariance_constrain(form, shape, covariance);
    return covariance_is_diagonal(form) ? floor_variances(shape, covariance, floors)
                                        : floor_pivots(shape.width, covariance, floors);
}

static bool is_free(const Rules *rules, size_t k) { return !rules->fixed || !rules->fixed[k]; }

/* The components that are not fixed share one covariance. */
static void tie_covariances(Climb *climb, const Statistics *statistics, const Rules *rules,
                            const double *floors)
{
    const size_t size = shape_size(statistics->shape);
    OWNED double *pooled = NEW(double, size);
    double weight = 0;
    for (size_t k = 0; k < statistics->count; k++) {
        if (is_free(rules, k)) {
            add_scaled(pooled, 1, statistics_scatter(statistics, k), size);
            weight += statistics_mean(statistics, k)[0];
        }
    }
    if (!(weight > 0))
        return;
    const size_t floored = set_covariance(statistics->shape, rules->form, pooled, weight, floors, pooled);
    for (size_t k = 0; k < statistics->count; k++) {
        if (is_free(rules, k)) {
            memcpy(mixture_covariance(&climb->mixture, k), pooled, size * sizeof *pooled);
            climb->floored[k] = floored;
        }
    }
}

bool maximise(Climb *climb, const Statistics *statistics, const Rules *rules, Error *error)
{
    const Shape shape = statistics->shape;
    Mixture *mixture = &climb->mixture;
    OWNED double *floors = NEW(double, shape.width);
    double total;
    if (!find_floors(statistics, rules, floors, &total, error))
        return false;
    if (!climb->floored)
        climb->floored = NEW(size_t, mixture->count);
    for (size_t k = 0; k < mixture->count; k++) {
        const double *mean = statistics_mean(statistics, k), weight = mean[0];
        mixture->proportions[k] = weight / total;
        if (!is_free(rules, k) || !(weight > 0))
            continue;
        memcpy(mixture_mean(mixture, k), mean + 1, shape.width * sizeof *mean);
        if (rules->form != COVARIANCE_TIED)
            climb->floored[k] = set_covariance(shape, rules->form, statistics_scatter(statistics, k), weight,
                                               floors, mixture_covariance(mixture, k));
    }
    if (rules->form == COVARIANCE_TIED)
        tie_covariances(climb, statistics, rules, floors);
    return true;
}

bool climb_run(Climb *climb, const Store *rows, const Rules *rules, Error *error)
{
    SCOPED(statistics_free) Statistics statistics = {0};
    if (!expect(&climb->mixture, rows, &statistics, error))
        return false;
    climb->converged = false;
    for (climb->iterations = 0; !climb->converged && climb->iterations < rules->max_iterations;) {
        const double before = statistics.log_likelihood;
        if (!maximise(climb, &statistics, rules, error) || !expect(&climb->mixture, rows, &statistics, error))
            return false;
        climb->log_likelihood = statistics.log_likelihood;
        /* A start outside the covariance form may lose at the first step; later only rounding can. */
        const double gain = (climb->log_likelihood - before) / rows->weight;
        climb->converged = (climb->iterations++ ? fmax(gain, 0) : fabs(gain)) < rules->tolerance;
        if (rules->reporter)
            climb_report(climb, rules->reporter);
    }
    return true;
}

bool is_atom(double weight, double total)
{
    return weight >= fmax(LEAST_ATOM_SHARE * total, LEAST_ATOM_WEIGHT);
}

/*
 * A component that shrinks onto a few rows, or onto a plane of rounded values, gains likelihood that only the
 * floor bounds (PRML 9.2.1). So each floored variance is scored as if it were the column's, but for an
 * atom's.
 */
double climb_merit(const Climb *climb, double weight)
{
    double merit = climb->log_likelihood;
    for (size_t k = 0; k < climb->mixture.count; k++) {
        const double own = climb->mixture.proportions[k] * weight;
        if (climb->floored[k] < climb->mixture.shape.width || !is_atom(own, weight))
            merit += own * (double)climb->floored[k] * log(RELATIVE_FLOOR) / 2;
    }
    return merit;
}

void climb_report(const Climb *climb, const Reporter *reporter)
{
    report_progress(reporter, "K = %zu, iteration %zu, log likelihood %.10g", climb->mixture.count,
                    climb->iterations, climb->log_likelihood);
}
