/*
 * With one variable the sphere is an interval, and holds a run of the sorted points. The shortest run from
 * each point is found beforehand, so a search only looks for the run that is centred best. With more
 * variables a k-d tree gives the nearest points, as many as should be enough, and more if they are too light.
 */
#include "family/nonparametric/spheres.h"

#include <math.h>

#include "family/nonparametric/rising.h"
#include "num/special.h"
#include "solve/neighbours/kd_tree.h"

struct Spheres {
    size_t width;
    double wanted;
    double log_unit_volume;

    /* With one variable, by run. */
    size_t runs;
    double *lows, *highs, *middles;

    /* With more. */
    const KdTree *tree;
    double *weights;
    size_t usual, most; /* the points that a sphere holds */
};

static void find_runs(Spheres *spheres, const Points *points, Arena *arena)
{
    spheres->lows = ARENA_NEW(arena, double, points->count);
    spheres->highs = ARENA_NEW(arena, double, points->count);
    spheres->middles = ARENA_NEW(arena, double, points->count);
    long double weight = 0;
    for (size_t first = 0, end = 0; first < points->count; first++) {
        for (; end < points->count && !weight_reaches((double)weight, spheres->wanted); end++)
            weight += points->weights[end];
        if (first > 0 && !weight_reaches((double)weight, spheres->wanted))
            break;
        spheres->lows[first] = points->numbers[first];
        spheres->highs[first] = points->numbers[end - 1];
        spheres->middles[first] = spheres->lows[first] / 2 + spheres->highs[first] / 2;
        spheres->runs++;
        weight = first + 1 < end ? weight - points->weights[first] : 0;
    }
}

/* Runs whose middle is below x get nearer as they rise, and the others get farther. Rounding may move one. */
static double radius_on_line(const Spheres *spheres, double x)
{
    const size_t above = count_below(spheres->middles, spheres->runs, x);
    double radius = INFINITY;
    for (size_t run = above ? above - 1 : 0; run < smaller(above + 2, spheres->runs); run++)
        radius = fmin(radius, fmax(x - spheres->lows[run], spheres->highs[run] - x));
    return radius;
}

static void plant_tree(Spheres *spheres, const Points *points, Arena *arena)
{
    const double count = (double)points->count;
    double lightest = INFINITY;
    spheres->weights = ARENA_NEW(arena, double, points->count);
    for (size_t i = 0; i < points->count; i++) {
        spheres->weights[i] = points->weights[i];
        lightest = fmin(lightest, points->weights[i]);
    }
    spheres->most = (size_t)fmin(floor(spheres->wanted / lightest) + 1, count);
    const double usual = ceil(spheres->wanted / (points_total_weight(points) / count));
    spheres->usual = (size_t)fmin(fmax(usual, 1), (double)spheres->most);
    spheres->tree = kd_tree_build(&(KdSource){points->numbers, points->count, points->width}, arena);
}

static double squared_radius_in_space(const Spheres *spheres, const double *x, Neighbour *nearest)
{
    for (size_t count = spheres->usual;; count = smaller(2 * count, spheres->most)) {
        kd_tree_nearest(spheres->tree, x, count, nearest);
        double weight = 0;
        for (size_t i = 0; i < count; i++) {
            weight += spheres->weights[nearest[i].row];
            if (weight_reaches(weight, spheres->wanted) || i + 1 == spheres->most)
                return nearest[i].squared_distance;
        }
    }
}

/* A sphere of radius 1 has the volume π^(D/2) / Γ(D/2 + 1). */
const Spheres *spheres_new(const Points *points, double wanted, Arena *arena)
{
    const double half = (double)points->width / 2;
    Spheres *spheres = ARENA_NEW(arena, Spheres, 1);
    *spheres = (Spheres){points->width, wanted, half * log(M_PI) - log_rising(1, half)};
    if (points->width == 1)
        find_runs(spheres, points, arena);
    else
        plant_tree(spheres, points, arena);
    return spheres;
}

size_t spheres_scratch(const Spheres *spheres) { return spheres->most * sizeof(Neighbour) / sizeof(double); }

double spheres_log_volume(const Spheres *spheres, const double *x, double *scratch)
{
    if (spheres->width == 1)
        return M_LN2 + log(radius_on_line(spheres, *x));
    const double squared_radius = squared_radius_in_space(spheres, x, (Neighbour *)scratch);
    return spheres->log_unit_volume + (double)spheres->width / 2 * log(squared_radius);
}
