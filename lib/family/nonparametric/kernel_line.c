/*
 * Where the points are dense, a sum has hundreds of kernels. Such stretches of the line are cut into cells of
 * a quarter of a bandwidth, and each cell has the density's Taylor series about its centre, as in the fast
 * Gauss transform (Greengard and Strain 1991). The series is good to about 1e-11, and its integral gives the
 * tails. Anywhere else the kernels are few, and are summed as they are.
 */
#include "family/nonparametric/kernel_line.h"

#include <math.h>

#include "family/nonparametric/kernel_sums.h"
#include "family/nonparametric/rising.h"

/* Points are dense where DENSE_POINTS lie within DENSE_SPAN bandwidths. The cells go on for MARGIN more. */
enum { DENSE_POINTS = 12, DENSE_SPAN = 4, MARGIN = 2, CELLS_IN_BANDWIDTH = 4 };

#define HALF_CELL (0.5 / CELLS_IN_BANDWIDTH)

typedef struct {
    double series[KERNEL_SERIES_TERMS];
    KernelTails tails; /* at its centre */
} Cell;

/* Its cells begin MARGIN bandwidths below its first point. */
typedef struct {
    double first_point;
    size_t count;
    Cell *cells;
} Stretch;

struct KernelLine {
    KernelSums sums;
    double log_bandwidth;
    size_t count;
    Stretch *stretches;
    double *starts; /* by stretch */
};

static KernelPlace place_in(const Stretch *stretch, double cells)
{
    return (KernelPlace){stretch->first_point, cells / CELLS_IN_BANDWIDTH - MARGIN};
}

/* The even and odd terms are summed apart, so that neither waits for the other. */
static double series_at(const Cell *cell, double t)
{
    double even = 0, odd = 0;
#pragma GCC unroll 8
    for (size_t k = KERNEL_SERIES_TERMS; k > 0; k -= 2) {
        even = even * (t * t) + cell->series[k - 2];
        odd = odd * (t * t) + cell->series[k - 1];
    }
    return even + t * odd;
}

/* From the centre to t bandwidths above it. */
static double integral_to(const Cell *cell, double t)
{
    double sum = 0;
    for (size_t k = KERNEL_SERIES_TERMS; k > 0; k--)
        sum = (sum + cell->series[k - 1] / (double)k) * t;
    return sum;
}

/* Each tail grows from its own end of the stretch, so nothing cancels. */
static void fill_cells(const KernelSums *sums, const Stretch *stretch)
{
    double lower = kernel_sums_tails(sums, place_in(stretch, 0)).lower;
    for (size_t i = 0; i < stretch->count; i++) {
        Cell *cell = &stretch->cells[i];
        kernel_sums_series(sums, place_in(stretch, (double)i + 0.5), cell->series);
        cell->tails.lower = lower - integral_to(cell, -HALF_CELL);
        lower = cell->tails.lower + integral_to(cell, HALF_CELL);
    }
    double upper = kernel_sums_tails(sums, place_in(stretch, (double)stretch->count)).upper;
    for (size_t i = stretch->count; i-- > 0;) {
        Cell *cell = &stretch->cells[i];
        cell->tails.upper = upper + integral_to(cell, HALF_CELL);
        upper = cell->tails.upper - integral_to(cell, -HALF_CELL);
    }
}

static double bandwidths_between(const KernelSums *sums, size_t first, size_t last)
{
    return (sums->numbers[last] - sums->numbers[first]) * sums->scale;
}

static bool is_dense_from(const KernelSums *sums, size_t first)
{
    return first + DENSE_POINTS <= sums->count &&
           bandwidths_between(sums, first, first + DENSE_POINTS - 1) <= DENSE_SPAN;
}

/* The last point of the dense runs that follow on from the one at `first`, with no gap between their cells.
 */
static size_t stretch_end(const KernelSums *sums, size_t first)
{
    size_t last = first + DENSE_POINTS - 1;
    for (size_t i = first + 1; i < sums->count && bandwidths_between(sums, last, i) <= 2 * MARGIN; i++)
        if (is_dense_from(sums, i))
            last = i + DENSE_POINTS - 1;
    return last;
}

static void add_stretch(KernelLine *line, size_t first, size_t last, Arena *arena)
{
    const KernelSums *sums = &line->sums;
    const size_t count = (size_t)((bandwidths_between(sums, first, last) + 2 * MARGIN) * CELLS_IN_BANDWIDTH);
    const Stretch stretch = {sums->numbers[first], count, ARENA_NEW(arena, Cell, count)};
    fill_cells(sums, &stretch);
    line->starts[line->count] = stretch.first_point - MARGIN * sums->bandwidth;
    line->stretches[line->count++] = stretch;
}

const KernelLine *kernel_line_new(const Points *points, double bandwidth, Arena *arena)
{
    const size_t most = points->count / DENSE_POINTS;
    KernelLine *line = ARENA_NEW(arena, KernelLine, 1);
    *line = (KernelLine){kernel_sums_of(points, bandwidth, arena), log(bandwidth), 0,
                         ARENA_NEW(arena, Stretch, most), ARENA_NEW(arena, double, most)};
    for (size_t first = 0; first < points->count; first++) {
        if (!is_dense_from(&line->sums, first))
            continue;
        const size_t last = stretch_end(&line->sums, first);
        add_stretch(line, first, last, arena);
        first = last;
    }
    return line;
}

/* NULL if x is in none. Otherwise x lies *t bandwidths above its centre. */
static inline const Cell *cell_at(const KernelLine *line, double x, double *t)
{
    const size_t begun = count_below(line->starts, line->count, x);
    if (!begun)
        return NULL;
    const Stretch *stretch = &line->stretches[begun - 1];
    const double cells = ((x - stretch->first_point) * line->sums.scale + MARGIN) * CELLS_IN_BANDWIDTH;
    if (!(cells >= 0 && cells < (double)stretch->count))
        return NULL;
    const int64_t index = (int64_t)cells;
    *t = (cells - (double)index - 0.5) / CELLS_IN_BANDWIDTH;
    return &stretch->cells[index];
}

double kernel_line_log_density(const KernelLine *line, double x)
{
    double t;
    const Cell *cell = cell_at(line, x, &t);
    const double density = cell ? series_at(cell, t) : 0;
    return density > 0 ? log(density) - line->log_bandwidth : kernel_sums_log_density(&line->sums, x);
}

static double log_density(const Distribution *kernel, double x)
{
    return kernel_line_log_density(kernel->data, x);
}

static KernelTails tails_at(const KernelLine *line, double x)
{
    double t;
    const Cell *cell = cell_at(line, x, &t);
    if (!cell)
        return kernel_sums_tails(&line->sums, (KernelPlace){x});
    const double part = integral_to(cell, t);
    return (KernelTails){cell->tails.lower + part, cell->tails.upper - part};
}

/* Dividing by their sum keeps the two within 1. */
static double probability(const Distribution *kernel, double x, Tail tail)
{
    const KernelTails tails = tails_at(kernel->data, x);
    return (tail == TAIL_LOWER ? tails.lower : tails.upper) / (tails.lower + tails.upper);
}

static double draw(const Distribution *kernel, Random *random)
{
    const KernelSums *sums = &((const KernelLine *)kernel->data)->sums;
    const size_t point = random_category(random, sums->below + 1, sums->count);
    return sums->numbers[point] + (sums->remainders[point] + sums->bandwidth * random_normal(random));
}

static const DistributionType kernel_type = {
    .support = distribution_on_reals,
    .log_density = log_density,
    .probability = probability,
    .draw = draw,
};

Distribution kernel_line_distribution(const KernelLine *line)
{
    return (Distribution){&kernel_type, .data = line};
}

bool kernel_line_is_distribution(const Distribution *distribution)
{
    return distribution->type == &kernel_type;
}
