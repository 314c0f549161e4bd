/* Each build of the EM kernel equals the formulas, evaluated plainly, for any width and number of rows. */
#include <math.h>
#include <stdio.h>

#include "family/component/sweep.h"
#include "num/random.h"

enum { MOST_WIDTH = 49, MOST_COMPONENTS = 9, MOST_ROWS = 300 };
#define TOLERANCE 1e-12

typedef struct {
    const char *name;
    size_t (*room)(const Sweep *sweep);
    double (*run)(const Sweep *sweep, const Rows *rows, double *workspace, double *sums);
} Build;

static double *uniforms(Arena *arena, Random *random, size_t count, double low, double high)
{
    double *values = ARENA_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = low + (high - low) * random_uniform(random);
    return values;
}

static long double joint_density(const Sweep *sweep, size_t k, const double *x)
{
    const size_t d = sweep->shape.width;
    const double *w = sweep->whiteners + k * shape_size(sweep->shape), *mean = sweep->means + k * d;
    long double score = sweep->offsets[k];
    for (size_t i = 0; i < d; i++) {
        long double z = w[shape_diagonal(sweep->shape, i)] * (x[i] - mean[i]);
        for (size_t j = 0; !sweep->shape.diagonal && j < i; j++)
            z += w[i * d + j] * (x[j] - mean[j]);
        score -= z * z;
    }
    return exp2l(score);
}

static void add_row(Shape shape, const double *x, const double *origin, double weight, double *sums)
{
    const size_t d = shape.width;
    sums[0] += weight;
    for (size_t i = 0; i < d; i++) {
        sums[1 + i] += weight * (x[i] - origin[i]);
        for (size_t j = i; j < (shape.diagonal ? i + 1 : d); j++)
            sums[1 + d + shape_diagonal(shape, i) + j - i] +=
                weight * (x[i] - origin[i]) * (x[j] - origin[j]);
    }
}

static double sweep_plainly(const Sweep *sweep, const Rows *rows, double *sums)
{
    long double likelihood = 0, densities[MOST_COMPONENTS];
    for (size_t n = 0; n < rows->count; n++) {
        long double total = 0;
        for (size_t k = 0; k < sweep->count; k++)
            total += densities[k] = joint_density(sweep, k, rows_at(rows, n));
        likelihood += rows_weight(rows, n) * logl(total);
        for (size_t k = 0; k < sweep->count; k++)
            add_row(sweep->shape, rows_at(rows, n), sweep->origins + k * sweep->shape.width,
                    (double)(rows_weight(rows, n) * densities[k] / total),
                    sums + k * sweep_sums_size(sweep->shape));
    }
    return (double)likelihood;
}

/* Twice, since a workspace is used again. */
static bool agrees(const Build *build, const Sweep *sweep, const Rows *rows)
{
    const size_t d = sweep->shape.width, size = sweep_sums_size(sweep->shape), all = sweep->count * size;
    OWNED double *expected = NEW(double, all);
    OWNED double *workspace = NEW(double, build->room(sweep));
    const double likelihood = sweep_plainly(sweep, rows, expected);
    bool same = true;
    for (int round = 0; round < 2; round++) {
        OWNED double *sums = NEW(double, all);
        same &= fabs(build->run(sweep, rows, workspace, sums) - likelihood) <= TOLERANCE * fabs(likelihood);
        for (size_t at = 0; at < all; at++) {
            const size_t cell = at % size - 1 - d;
            const bool lower = at % size > d && !sweep->shape.diagonal && cell / d > cell % d;
            same &= lower || fabs(sums[at] - expected[at]) <= TOLERANCE * (1 + expected[at / size * size]);
        }
    }
    return same;
}

static bool try_shape(const Build *build, Shape shape, Random random)
{
    SCOPED(arena_free) Arena arena = {0};
    const size_t count = 1 + random_below(&random, MOST_COMPONENTS), d = shape.width;
    const double sharpness = random_below(&random, 3) ? 0.5 : 4;
    Sweep sweep = {shape, count};
    sweep.offsets = uniforms(&arena, &random, count, -9, -5);
    sweep.means = uniforms(&arena, &random, count * d, -1, 1);
    sweep.origins = uniforms(&arena, &random, count * d, -1, 1);
    sweep.whiteners = uniforms(&arena, &random, count * shape_size(shape), -sharpness, sharpness);
    Rows rows = {1 + random_below(&random, MOST_ROWS), d + random_below(&random, 2)};
    rows.numbers = uniforms(&arena, &random, rows.count * rows.stride, -1, 1);
    rows.weights = random_below(&random, 2) ? uniforms(&arena, &random, rows.count, 0, 3) : NULL;
    if (agrees(build, &sweep, &rows))
        return true;
    fprintf(stderr, "%s differs: %zu rows, %zu variables, %zu components%s\n", build->name, rows.count, d,
            count, shape.diagonal ? ", diagonal" : "");
    return false;
}

int main(void)
{
    Build builds[3] = {{"portable", kernel_sweep_room_portable, kernel_sweep_portable}};
#ifdef HAS_AVX2
    if (HAS_AVX2)
        builds[1] = (Build){"avx2", kernel_sweep_room_avx2, kernel_sweep_avx2};
    if (HAS_AVX512)
        builds[2] = (Build){"avx512", kernel_sweep_room_avx512, kernel_sweep_avx512};
#endif
    Generator generator;
    generator_init(&generator, 1, RANDOM_DRAWS);
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(builds) && builds[i].name; i++)
        for (size_t width = 1; width <= MOST_WIDTH; width++)
            for (size_t trial = 0; trial < 4; trial++)
                ok &= try_shape(&builds[i], (Shape){width, trial % 2}, random_at(&generator, width, trial));
    return !ok;
}
