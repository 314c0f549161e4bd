#include "num/normal.h"

#include <math.h>

#include "num/matrix.h"

bool normal_init(Normal *normal, Shape shape, const double *mean, double *covariance)
{
    *normal = (Normal){shape, mean, covariance, 0};
    if (!shape.diagonal && !cholesky(covariance, shape.width))
        return false;
    for (size_t j = 0; j < shape.width; j++) {
        if (shape.diagonal)
            covariance[j] = sqrt(covariance[j]);
        normal->log_determinant += 2 * log(covariance[shape_diagonal(shape, j)]);
    }
    return isfinite(normal->log_determinant);
}

void normal_whiten(const Normal *normal, double *x)
{
    if (!normal->shape.diagonal)
        solve_lower(normal->factor, normal->shape.width, x);
    for (size_t j = 0; normal->shape.diagonal && j < normal->shape.width; j++)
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

double normal_log_density(const Normal *normal, double squared_distance)
{
    return -((double)normal->shape.width * LOG_TWO_PI + normal->log_determinant + squared_distance) / 2;
}

void normal_draw(const Normal *normal, Random *random, double *out)
{
    random_normals(random, out, normal->shape.width);
    normal_colour(normal, out);
    for (size_t j = 0; j < normal->shape.width; j++)
        out[j] += normal->mean[j];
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
    for (size_t k = 0; k < count; k++)
        sum += values[k] = exp(values[k] - largest);
    for (size_t k = 0; k < count; k++)
        values[k] /= sum;
    return isinf(largest) ? largest : largest + log(sum);
}
