#include "solve/evidence.h"

#include <assert.h>

#include "num/normal.h"

void posterior_free(Posterior *posterior)
{
    wide_matrix_free(&posterior->factor);
    free(posterior->weights);
    *posterior = (Posterior){0};
}

bool refuse_flat_without_rows(Error *error)
{
    return fail(error, "the posterior needs 1 row, since the intercept's prior is flat; give one, or use "
                       "--penalize-intercept");
}

bool refuse_lost_in_posterior(const char *term, Error *error)
{
    return fail(error, "the term \"%.60s\" is lost in rounding; centre the data, or use a larger --alpha",
                term);
}

static bool factorise(const System *system, const Prior *prior, Posterior *posterior, Error *error)
{
    const size_t n = system->width;
    WideMatrix *factor = &posterior->factor;
    OWNED double *floors = NEW(double, n);
    assert(!system->envelope && !prior->precision.envelope);
    *factor = wide_matrix_copy(&prior->precision, n);
    wide_add_scaled(factor->values, wide(prior->beta), system->products.values, wide_matrix_length(factor));
    for (size_t j = 0; j < n; j++) {
        Wide *diagonal = wide_matrix_diagonal(factor, j);
        if (prior->units[j] > 0)
            *diagonal = wide_add(*diagonal, wide(prior->alpha * prior->units[j] * prior->units[j]));
        floors[j] = prior->active[j] ? LOST_PIVOT * diagonal->high : INFINITY;
    }
    wide_cholesky(factor, floors);
    if (prior->active[0] && !wide_has_pivot(factor, 0))
        return refuse_flat_without_rows(error);
    for (size_t j = 1; j < n; j++)
        if (prior->active[j] && !wide_has_pivot(factor, j))
            return refuse_lost_in_posterior(names_at(&system->design->names, j), error);
    return true;
}

/* PRML 3.86, for each target. A flat intercept has density 1. */
bool posterior_at(const System *system, const Prior *prior, Posterior *posterior, Error *error)
{
    const size_t n = system->width, targets = system->targets;
    posterior_free(posterior);
    if (!factorise(system, prior, posterior, error))
        return false;
    posterior->weights = NEW(Wide, n * targets);
    OWNED Wide *work = NEW(Wide, 2 * n);
    double misfit = 0, log_ratio = prior->log_determinant - (double)prior->written * LOG_TWO_PI;
    for (size_t t = 0; t < targets; t++) {
        Wide *w = posterior->weights + t * n;
        wide_multiply_symmetric(&prior->precision, prior->means + t * n, w);
        system_moments(system, t, work);
        wide_add_scaled(w, wide(prior->beta), work, n);
        wide_solve(&posterior->factor, w);
        memcpy(work, w, n * sizeof *w);
        wide_add_scaled(work, wide(-1), prior->means + t * n, n);
        wide_multiply_symmetric(&prior->precision, work, work + n);
        misfit += wide_dot(work, work + n, n).high;
        for (size_t j = 0; j < n; j++)
            posterior->squared_weights += pow(prior->units[j] * w[j].high, 2);
    }
    posterior->squared_error = system_squared_error(system, posterior->weights);
    for (size_t j = 0; j < n; j++) {
        if (prior->active[j])
            log_ratio += LOG_TWO_PI - 2 * log(wide_matrix_diagonal(&posterior->factor, j)->high);
        if (prior->active[j] && prior->units[j] > 0)
            log_ratio += log(prior->alpha * prior->units[j] * prior->units[j]) - LOG_TWO_PI;
    }
    misfit += prior->beta * posterior->squared_error +
              (posterior->squared_weights > 0 ? prior->alpha * posterior->squared_weights : 0);
    posterior->log_evidence =
        ((double)targets * (log_ratio + system_weight(system) * (log(prior->beta) - LOG_TWO_PI)) - misfit) /
        2;
    return true;
}
