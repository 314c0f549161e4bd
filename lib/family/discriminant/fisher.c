/*
 * Whitening by the covariance within classes turns Fisher's criterion into the variance of the class means,
 * so his directions are the principal axes of the whitened means. They are found from the K weighted means
 * themselves or, if the classes outnumber the variables, from their smaller scatter. Each axis is signed so
 * that the first class lies below 0, and is then taken back to the data's coordinates.
 */
#include "family/discriminant/fisher.h"

#include <math.h>

#include "num/matrix.h"

double *class_means_whiten(const ClassMeans *classes, const Normal *within, const double **centre,
                           Arena *arena)
{
    const size_t d = within->shape.width;
    double *mean = ARENA_NEW(arena, double, d),
           *rows = arena_allocate(arena, classes->count, d * sizeof *rows);
    for (size_t k = 0; k < classes->count; k++)
        add_scaled(mean, classes->priors[k], classes->means + k * d, d);
    for (size_t k = 0; k < classes->count; k++) {
        for (size_t j = 0; j < d; j++)
            rows[k * d + j] = classes->means[k * d + j] - mean[j];
        normal_whiten(within, rows + k * d);
    }
    *centre = mean;
    return rows;
}

FisherAxes fisher_axes(const Normal *within, const ClassMeans *classes, Arena *arena)
{
    const size_t d = within->shape.width, count = classes->count;
    const size_t rows = smaller(count, d), wanted = smaller(count - 1, d);
    const double *centre, *means = class_means_whiten(classes, within, &centre, arena);
    double *axes = arena_allocate(arena, rows, d * sizeof *axes), *shares = ARENA_NEW(arena, double, rows);
    OWNED double *lengths = NEW(double, rows);
    for (size_t k = 0; k < count; k++) {
        if (count > d)
            scatter_add_outer((Shape){d, false}, axes, classes->priors[k], means + k * d);
        else
            add_scaled(axes + k * d, sqrt(classes->priors[k]), means + k * d, d);
    }
    if (count > d)
        mirror_upper(axes, d);
    orthogonalise_rows(axes, rows, d, lengths);
    Names *names = arena_names(arena);
    double trace = 0;
    for (size_t i = 0; i < wanted && lengths[i] > 1e-12 * lengths[0]; i++) {
        double *axis = axes + i * d;
        const double scale = (dot(axis, means, d) > 0 ? -1 : 1) / lengths[i];
        for (size_t j = 0; j < d; j++)
            axis[j] *= scale;
        normal_whiten_transposed(within, axis);
        names_add_format(names, "ld%zu", i + 1);
        shares[i] = pow(lengths[i] / lengths[0], count > d ? 1 : 2);
        trace += shares[i];
    }
    for (size_t i = 0; i < names->count; i++)
        shares[i] /= trace;
    return (FisherAxes){names, centre, axes, shares};
}
