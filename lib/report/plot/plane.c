#include "report/plot/plane.h"

#include "num/matrix.h"

enum { ELLIPSE_POINTS = 72 };

Plane plane_of_variables(Scene *scene)
{
    const Names *variables = schema_variables(&scene->ensemble.inputs);
    const size_t d = variables->count;
    double *room = ARENA_NEW(&scene->figure.arena, double, 5 * d);
    Plane plane = {d, room, {room + d, room + 2 * d}, {room + 3 * d, room + 4 * d}, {"", ""}};
    for (size_t axis = 0; axis < smaller(d, 2); axis++) {
        plane.across[axis][axis] = 1;
        plane.along[axis][axis] = 1;
        plane.labels[axis] = names_at(variables, axis);
    }
    return plane;
}

double plane_coordinate(const Plane *plane, size_t axis, const double *x)
{
    double sum = 0;
    for (size_t j = 0; j < plane->width; j++)
        sum += plane->across[axis][j] * (x[j] - plane->origin[j]);
    return sum;
}

void plane_point(const Plane *plane, double u, double v, double *x)
{
    for (size_t j = 0; j < plane->width; j++)
        x[j] = plane->origin[j] + u * plane->along[0][j] + v * plane->along[1][j];
}

Ellipsoids ellipsoids_of_classes(const Scene *scene, const Subject *subject)
{
    const ClassGaussians *gaussians = scene_model(scene, subject)->gaussians;
    if (!gaussians || gaussians->of_terms)
        return (Ellipsoids){0};
    return (Ellipsoids){gaussians->classes, gaussians->normals, gaussians->classes->count,
                        scene_member(scene, subject)->numbers, gaussians->priors};
}

/* Lᵀ · direction, for the covariance LLᵀ. */
static void factor_transposed(const Ellipsoids *ellipsoids, size_t k, const double *direction, double *out)
{
    const Normal *normal = &ellipsoids->normals[k];
    const size_t d = normal->shape.width;
    memset(out, 0, d * sizeof *out);
    for (size_t i = 0; i < d; i++) {
        if (normal->shape.diagonal)
            out[i] = normal->factor[i] * direction[ellipsoids->places[i]];
        else
            add_scaled(out, direction[ellipsoids->places[i]], normal->factor + i * d, i + 1);
    }
}

void ellipsoids_apply(const Ellipsoids *ellipsoids, size_t k, double weight, const double *direction,
                      double *out)
{
    const size_t d = ellipsoids->normals->shape.width;
    OWNED double *own = NEW(double, d);
    factor_transposed(ellipsoids, k, direction, own);
    normal_colour(&ellipsoids->normals[k], own);
    for (size_t j = 0; j < d; j++)
        out[ellipsoids->places[j]] += weight * own[j];
}

Bivariate plane_marginal(const Plane *plane, const Ellipsoids *ellipsoids, size_t k)
{
    const size_t d = ellipsoids->normals->shape.width;
    OWNED double *mean = duplicate(plane->origin, plane->width, sizeof(double)), *rows = NEW(double, 2 * d);
    for (size_t j = 0; j < d; j++)
        mean[ellipsoids->places[j]] = ellipsoids->normals[k].mean[j];
    factor_transposed(ellipsoids, k, plane->across[0], rows);
    factor_transposed(ellipsoids, k, plane->across[1], rows + d);
    const double a = sqrt(dot(rows, rows, d)), b = a > 0 ? dot(rows, rows + d, d) / a : 0;
    const double c = sqrt(fmax(dot(rows + d, rows + d, d) - b * b, 0));
    return (Bivariate){plane_coordinate(plane, 0, mean), plane_coordinate(plane, 1, mean), a, b, c};
}

void plane_ellipses(const Plane *plane, const Ellipsoids *ellipsoids, size_t k, Layer *layer, Panel *panel)
{
    const Bivariate seen = plane_marginal(plane, ellipsoids, k);
    for (int side = -1; side <= 1; side++) {
        axis_take(&panel->x, seen.u + 2.4 * side * seen.a);
        axis_take(&panel->y, seen.v + 2.4 * side * hypot(seen.b, seen.c));
    }
    for (int radius = 1; layer && radius <= 2; radius++) {
        for (size_t i = 0; i <= ELLIPSE_POINTS; i++) {
            const double angle = 2 * M_PI * (double)i / ELLIPSE_POINTS;
            layer_add_point(layer, seen.u + radius * seen.a * cos(angle),
                            seen.v + radius * (seen.b * cos(angle) + seen.c * sin(angle)));
        }
        layer_add_point(layer, NAN, NAN);
    }
}

void plane_add_point(const Plane *plane, const double *x, Layer *layer, Panel *panel)
{
    panel_add_point(panel, layer, plane_coordinate(plane, 0, x), plane_coordinate(plane, 1, x));
}

void plane_frame(const Plane *plane, Panel *panel)
{
    panel->x.label = plane->labels[0];
    axis_pad(&panel->x, 0.04);
    if (plane->width == 1)
        return;
    panel->y.label = plane->labels[1];
    axis_pad(&panel->y, 0.04);
}
