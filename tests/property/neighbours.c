/* Holds each build of the k-d tree's searches to a scan of all the rows. */
#include <math.h>
#include <stdio.h>

#include "num/random.h"
#include "solve/neighbours/search.h"

enum { QUERIES = 12, MOST_WIDTH = 9 };

typedef enum { DATA_GAUSSIAN, DATA_TIED, DATA_HEAVY, DATA_FAR, DATA_CONSTANT, DATA_KINDS } DataKind;

typedef struct {
    void (*nearest)(const KdTree *, const double *, size_t, Neighbour *);
    double (*kernels)(const KdTree *, const double *, bool);
} Build;

static size_t list_builds(Build *builds)
{
    size_t count = 0;
    builds[count++] = (Build){kd_search_nearest_portable, kd_search_kernels_portable};
#ifdef HAS_AVX2
    if (HAS_AVX2)
        builds[count++] = (Build){kd_search_nearest_avx2, kd_search_kernels_avx2};
    if (HAS_AVX512)
        builds[count++] = (Build){kd_search_nearest_avx512, kd_search_kernels_avx512};
#endif
    return count;
}

static double draw(DataKind kind, Random *random)
{
    const double z = random_normal(random);
    switch (kind) {
    case DATA_TIED:
        return round(z);
    case DATA_HEAVY:
        return z / pow(random_normal(random), 3);
    case DATA_FAR:
        return 1.7e12 + z;
    case DATA_CONSTANT:
        return 3;
    default:
        return z;
    }
}

static int compare_neighbours(const void *left, const void *right)
{
    const Neighbour *a = left, *b = right;
    if (a->squared_distance != b->squared_distance)
        return a->squared_distance < b->squared_distance ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static Neighbour *scan(const KdSource *source, const double *x)
{
    Neighbour *all = NEW(Neighbour, source->count);
    for (size_t i = 0; i < source->count; i++) {
        all[i].row = i;
        for (size_t j = 0; j < source->width; j++) {
            const double gap = (source->numbers[i * source->width + j] - x[j]) * source->scales[j];
            all[i].squared_distance += gap * gap;
        }
    }
    qsort(all, source->count, sizeof *all, compare_neighbours);
    return all;
}

static double log_kernel_mean(const KdSource *source, const Neighbour *all, bool leave_out)
{
    double total = 0, sum = 0, nearest = INFINITY;
    for (size_t i = 0; i < source->count; i++) {
        total += source->weights[all[i].row];
        if (leave_out && all[i].squared_distance == 0)
            continue;
        nearest = fmin(nearest, all[i].squared_distance);
        sum += source->weights[all[i].row] * exp((nearest - all[i].squared_distance) / 2);
    }
    return log(sum / total) - nearest / 2;
}

static bool agrees(const Build *build, const KdTree *tree, const KdSource *source, const double *x,
                   const Neighbour *all)
{
    /* These lie on both sides of the length of each build's shortlist. */
    const size_t counts[] = {1, 6, 7, 9, 12, 13, 16, 17, 100};
    OWNED Neighbour *found = NEW(Neighbour, source->count);
    for (size_t c = 0; c < COUNT_OF(counts); c++) {
        const size_t k = smaller(counts[c], source->count);
        build->nearest(tree, x, k, found);
        for (size_t i = 0; i < k; i++)
            if (compare_neighbours(&found[i], &all[i]) != 0)
                return false;
    }
    for (int leave_out = 0; leave_out < 2; leave_out++) {
        const double exact = log_kernel_mean(source, all, leave_out),
                     mean = build->kernels(tree, x, leave_out);
        if (mean != exact && !(fabs(mean - exact) <= KD_KERNEL_TOLERANCE + 1e-14 * fabs(exact)))
            return false;
    }
    return true;
}

/* Every other query is one of the rows. */
static bool check(DataKind kind, size_t count, size_t width, Random *random)
{
    OWNED double *numbers = NEW(double, count *width), *weights = NEW(double, count);
    double scales[MOST_WIDTH], x[MOST_WIDTH];
    for (size_t j = 0; j < width; j++)
        scales[j] = kind == DATA_TIED ? 1 : 10 * random_uniform(random);
    for (size_t at = 0; at < count * width; at++)
        numbers[at] = draw(kind, random);
    for (size_t i = 0; i < count; i++)
        weights[i] = exp(3 * random_normal(random));
    SCOPED(arena_free) Arena arena = {0};
    const KdSource source = {numbers, count, width, scales, weights};
    const KdTree *tree = kd_tree_build(&source, &arena);
    Build builds[3];
    const size_t build_count = list_builds(builds);
    for (size_t query = 0; query < QUERIES; query++) {
        for (size_t j = 0; j < width; j++)
            x[j] = query % 2 ? numbers[query % count * width + j] : draw(kind, random) + (double)query / 4;
        OWNED Neighbour *all = scan(&source, x);
        for (size_t b = 0; b < build_count; b++)
            if (!agrees(&builds[b], tree, &source, x, all))
                return false;
    }
    return true;
}

int main(void)
{
    static const size_t counts[] = {1, 2, 31, 32, 33, 256, 257, 2049, 5000}, widths[] = {1, 2, MOST_WIDTH};
    Generator generator;
    generator_init(&generator, 1, RANDOM_DRAWS);
    Random random = random_at(&generator, 0, 0);
    int failures = 0;
    for (DataKind kind = 0; kind < DATA_KINDS; kind++) {
        for (size_t i = 0; i < COUNT_OF(counts) * COUNT_OF(widths); i++) {
            const size_t count = counts[i / COUNT_OF(widths)], width = widths[i % COUNT_OF(widths)];
            if (check(kind, count, width, &random))
                continue;
            fprintf(stderr, "data of kind %d, %zu by %zu: a search differs from the scan\n", kind, count,
                    width);
            failures++;
        }
    }
    return failures > 0;
}
