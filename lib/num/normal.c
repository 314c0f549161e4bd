#include "num/normal.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "num/matrix.h"

#define SETTLED_SHARE 1e-10
#define SETTLED_LOG_DETERMINANT 1e-3

bool normal_init(Normal *normal, Shape shape, const double *mean, double *covariance)
{
    *normal = (Normal){.shape = shape, .mean = mean, .factor = covariance};
    if (!shape.diagonal) {
        if (!cholesky(covariance, shape.width))
            return false;
    }
    for (size_t j = 0; j < shape.width; j++) {
        if (shape.diagonal)
            covariance[j] = sqrt(covariance[j]);
        normal->log_determinant += 2 * log(covariance[shape_diagonal(shape, j)]);
    }
    return isfinite(normal->log_determinant);
}

void normal_whiten(const Normal *normal, double *x)
{
    if (!normal->shape.diagonal) {
        solve_lower(normal->factor, normal->shape.width, x);
        return;
    }
    for (size_t j = 0; j < normal->shape.width; j++)
        x[j] /= normal->factor[j];
}

void normal_whiten_transposed(const Normal *normal, double *x)
{
    if (normal->shape.diagonal)
        normal_whiten(normal, x);
    else
        solve_lower_transposed(normal->factor, normal->shape.width, x);
}

void normal_colour(const Normal *normal, double *x)
{
    const size_t d = normal->shape.width;
    for (size_t i = d; i-- > 0;) {
        double sum = normal->factor[shape_diagonal(normal->shape, i)] * x[i];
        for (size_t j = 0; !normal->shape.diagonal && j < i; j++)
            sum += normal->factor[i * d + j] * x[j];
        x[i] = sum;
    }
}

double normal_distance(const Normal *normal, const double *x, double *scratch)
{
    for (size_t j = 0; j < normal->shape.width; j++)
        scratch[j] = x[j] - normal->mean[j];
    normal_whiten(normal, scratch);
    return dot(scratch, scratch, normal->shape.width);
}

void normal_distances(const Normal *normal, const double *rows, size_t count, double *distances)
{
    const size_t d = normal->shape.width;
    if (!normal->shape.diagonal) {
        OWNED double *room = allocate(d, PANEL_ALIGNMENT * sizeof(double));
        DISPATCH(kernel_whitened_squares)(normal->factor, normal->mean, d, rows, count, room, distances);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        distances[i] = 0;
        for (size_t j = 0; j < d; j++) {
            const double z = (rows[i * d + j] - normal->mean[j]) / normal->factor[j];
            distances[i] += z * z;
        }
    }
}

double normal_log_density(const Normal *normal, double squared_distance)
{
    return -((double)normal->shape.width * LOG_TWO_PI + normal->log_determinant + squared_distance) / 2;
}

double normal_deviation(const Normal *normal, size_t variable)
{
    if (normal->shape.diagonal)
        return normal->factor[variable];
    const double *row = normal->factor + variable * normal->shape.width;
    return sqrt(dot(row, row, variable + 1));
}

void normal_draw(const Normal *normal, Random *random, double *out)
{
    random_normals(random, out, normal->shape.width);
    normal_colour(normal, out);
    for (size_t j = 0; j < normal->shape.width; j++)
        out[j] += normal->mean[j];
}

bool has_gaps(const double *x, size_t width)
{
    bool gaps = false;
    for (size_t j = 0; j < width; j++)
        gaps |= isnan(x[j]) != 0;
    return gaps;
}

/*
 * Let a be a row's unknown cells, b its known ones, δ = x - μ and Λ the precision. This sets δa, which must
 * be 0 on entry, to its conditional mean -Λaa⁻¹Λab δb (PRML 2.75), and returns ln |Λaa|. Only Λaa is
 * factored, so the work is cubic in the number of gaps and not in the width.
 */
static double regress_gaps(const Normal *normal, const double *x, size_t gaps, double *delta, double *scratch)
{
    const size_t d = normal->shape.width;
    assert(gaps == 0 || normal->precision);
    assert(2 * d + gaps * gaps <= normal_completion_room(normal->shape)); /* δ, the shift and Λaa */
    double *shift = scratch, *block = scratch + d, *next = block;
    for (size_t i = 0, a = 0; i < d; i++) {
        if (!isnan(x[i]))
            continue;
        shift[a++] = -dot(normal->precision + i * d, delta, d);
        for (size_t j = 0; j < d; j++)
            if (isnan(x[j]))
                *next++ = normal->precision[i * d + j];
    }
    cholesky_revealing(block, gaps, 0, NULL);
    cholesky_solve(block, gaps, shift);
    for (size_t i = 0, a = 0; i < d; i++)
        if (isnan(x[i]))
            delta[i] = shift[a++];
    return cholesky_log_determinant(block, gaps);
}

/*
 * The marginal density of the known cells needs no factor of their own covariance Σbb. Once the gaps hold
 * their conditional means, the whole row's Mahalanobis distance equals that of the known cells under their
 * marginal, and the determinant follows from |Σbb| = |Σ| |Λaa|.
 */
Observed normal_complete(const Normal *normal, const double *x, double *completed, double *scratch)
{
    const size_t d = normal->shape.width;
    double *delta = scratch, log_determinant = normal->log_determinant;
    size_t gaps = 0;
    for (size_t j = 0; j < d; j++) {
        gaps += isnan(x[j]) != 0;
        delta[j] = isnan(x[j]) ? 0 : x[j] - normal->mean[j];
        if (normal->shape.diagonal && isnan(x[j]))
            log_determinant -= 2 * log(normal->factor[j]);
    }
    if (!normal->shape.diagonal && gaps < d)
        log_determinant += regress_gaps(normal, x, gaps, delta, scratch + d);
    for (size_t j = 0; j < d; j++)
        completed[j] = isnan(x[j]) ? normal->mean[j] + delta[j] : x[j];
    normal_whiten(normal, delta);
    return (Observed){d - gaps, dot(delta, delta, d), gaps < d ? log_determinant : 0};
}

Observed normal_observe(const Normal *normal, const double *x, double *completed, double *scratch)
{
    if (has_gaps(x, normal->shape.width))
        return normal_complete(normal, x, completed, scratch);
    return (Observed){normal->shape.width, normal_distance(normal, x, scratch), normal->log_determinant};
}

void fill_by_posterior(double *x, size_t width, const double *completions, const double *scores, size_t count,
                       double *shares)
{
    softmax(memcpy(shares, scores, count * sizeof *shares), count);
    for (size_t j = 0; j < width; j++) {
        if (!isnan(x[j]))
            continue;
        x[j] = 0;
        for (size_t k = 0; k < count; k++)
            x[j] += shares[k] * completions[k * width + j];
    }
}

void normals_complete(const Normal *normals, size_t count, double *x, double *scores, double *scratch)
{
    const size_t d = normals->shape.width;
    double *completions = scratch, *shares = completions + count * d;
    for (size_t k = 0; k < count; k++)
        scores[k] +=
            observed_log_density(normal_complete(&normals[k], x, completions + k * d, shares + count));
    fill_by_posterior(x, d, completions, scores, count, shares);
}

static double factor_at(const Normal *normal, size_t i, size_t j)
{
    if (normal->shape.diagonal)
        return i == j ? normal->factor[i] : 0;
    return normal->factor[i * normal->shape.width + j];
}

/*
 * Each variable's mean and row of the factor may move by a small share of its deviation, and by what rounding
 * gives far from 0. A determinant that still falls tells of a covariance on its way to being singular.
 */
bool normals_agree(const Normal *before, const Normal *after)
{
    bool agree = fabs(after->log_determinant - before->log_determinant) < SETTLED_LOG_DETERMINANT;
    for (size_t i = 0; agree && i < after->shape.width; i++) {
        double variance = 0, moved = fabs(after->mean[i] - before->mean[i]);
        for (size_t j = 0; j <= i; j++) {
            variance += factor_at(after, i, j) * factor_at(after, i, j);
            moved = fmax(moved, fabs(factor_at(after, i, j) - factor_at(before, i, j)));
        }
        agree = moved <= SETTLED_SHARE * sqrt(variance) + sqrt(rounding_variance(after->mean[i]));
    }
    return agree;
}

size_t index_of_largest(const double *values, size_t count)
{
    size_t best = 0;
    for (size_t k = 1; k < count; k++)
        best = values[k] > values[best] ? k : best;
    return best;
}

double softmax(double *values, size_t count)
{
    const double largest = values[index_of_largest(values, count)];
    double sum = 0;
    for (size_t k = 0; k < count; k++) {
        values[k] = exp(values[k] - largest);
        sum += values[k];
    }
    for (size_t k = 0; k < count; k++)
        values[k] /= sum;
    return isinf(largest) ? largest : largest + log(sum);
}
