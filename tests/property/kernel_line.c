/* Holds the binned kernel density of one variable, and its tails, to the exact sums over the rows. */
#include "family/nonparametric/kernel_line.h"

#include <math.h>
#include <stdio.h>

#include "family/nonparametric/kernel_bins.h"

enum { ROWS = 2000, QUERIES = 400 };

static double gaussian(Random *random) { return random_normal(random); }
static double cauchy(Random *random) { return random_normal(random) / random_normal(random); }
static double rounded(Random *random) { return round(3 * random_normal(random)); }
static double nanoseconds(Random *random) { return 1.7e18 + 1e5 * random_normal(random); }
static double minute(Random *random) { return 1e-200 * random_normal(random); }

static double wild(Random *random)
{
    return random_normal(random) * (random_uniform(random) < 0.01 ? 1e15 : 1);
}

static double bursts(Random *random)
{
    return 1.7e9 + 3600 * floor(20 * random_uniform(random)) + random_uniform(random) / 100;
}

/* The arcsine distribution over one whole bin is the worst that two points can stand for. */
static double one_bin(Random *random) { return (1 + cos(M_PI * random_uniform(random))) / 32; }

typedef struct {
    const char *name;
    double (*draw)(Random *random);
    double bandwidth, log_weight_sd;
} Case;

static const Case cases[] = {
    {"gaussian", gaussian, 0.1}, {"weighted", gaussian, 0.2, 6}, {"cauchy", cauchy, 0.05},
    {"rounded", rounded, 0.3},   {"wild", wild, 0.01},           {"nanoseconds", nanoseconds, 3e4},
    {"bursts", bursts, 0.001},   {"minute", minute, 1e-201},     {"one bin", one_bin, 0.75},
};

typedef struct {
    double x, density, tails[2];
} Exact;

static Exact exact_at(const Points *rows, double bandwidth, double x)
{
    const double total = points_total_weight(rows);
    Exact exact = {x};
    for (size_t i = 0; i < rows->count; i++) {
        const double z = (x - rows->numbers[i]) / bandwidth, share = rows->weights[i] / total;
        exact.density += share * exp(-z * z / 2) / (sqrt(2 * M_PI) * bandwidth);
        exact.tails[TAIL_LOWER] += share * erfc(-z * M_SQRT1_2) / 2;
        exact.tails[TAIL_UPPER] += share * erfc(z * M_SQRT1_2) / 2;
    }
    return exact;
}

/* The promise is 1e-4 within 1e-6 of the peak. Tails of 1e-20 keep three digits, and any keeps one. */
static bool agrees(const Distribution *kernel, const Exact *exact, double peak)
{
    const double log_density = distribution_log_density(kernel, exact->x);
    if (!isfinite(log_density))
        return false;
    if (exact->density > 1e-6 * peak && fabs(log_density - log(exact->density)) > 3e-5)
        return false;
    for (Tail tail = TAIL_LOWER; tail <= TAIL_UPPER; tail++) {
        const double p = exact->tails[tail], tolerance = p > 1e-7 ? 3e-5 : p > 1e-20 ? 1e-3 : 0.1;
        if (p > 1e-290 && !(fabs(distribution_probability(kernel, exact->x, tail) - p) <= tolerance * p))
            return false;
    }
    return true;
}

static bool check(const Case *own, Random *random)
{
    SCOPED(points_free) Points rows = {ROWS, 1, NEW(double, ROWS), NEW(double, ROWS)};
    for (size_t i = 0; i < ROWS; i++) {
        rows.numbers[i] = own->draw(random);
        rows.weights[i] = exp(own->log_weight_sd * random_normal(random));
    }
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(points_free) Points binned = kernel_bins_condense(&rows, 0, own->bandwidth);
    const Distribution kernel = kernel_line_distribution(kernel_line_new(&binned, own->bandwidth, &arena));
    Exact exact[QUERIES];
    double peak = 0;
    for (size_t i = 0; i < QUERIES; i++) {
        const double reach = (i % 4 ? 7 : 50) * own->bandwidth;
        const double x = rows.numbers[i] + reach * (2 * random_uniform(random) - 1);
        exact[i] = exact_at(&rows, own->bandwidth, i < 2 ? (i ? 1.7e308 : -1.7e308) : x);
        peak = fmax(peak, exact[i].density);
    }
    for (size_t i = 0; i < QUERIES; i++) {
        if (!agrees(&kernel, &exact[i], peak)) {
            fprintf(stderr, "%s: it differs from the exact sum at %.17g\n", own->name, exact[i].x);
            return false;
        }
    }
    return true;
}

int main(void)
{
    Generator generator;
    generator_init(&generator, 1, RANDOM_DRAWS);
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Random random = random_at(&generator, i, 0);
        failures += !check(&cases[i], &random);
    }
    return failures > 0;
}
