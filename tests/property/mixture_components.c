/*
 * EM knows components only through their interface. A Poisson, defined here with just the required methods,
 * gets restarts, the choice of K, fixed components and steps over shards. The Gaussian's optional sweep gives
 * what its required methods give.
 */
#include <math.h>
#include <stdio.h>

#include "family/component/gaussian.h"
#include "num/variates.h"
#include "solve/em_search.h"

/* There are more rows than a search takes as its sample. */
enum { ROWS = 10000, CHUNK_ROWS = 700, KINDS = 3, MOST = 4, MOST_COUNT = 200 };
static const double true_rates[KINDS] = {2, 20, 70}, true_proportions[KINDS] = {0.5, 0.3, 0.2};

/* The Poisson component. Its one variable is a number, or a label that spells one. */

typedef struct {
    size_t count;
    double weights[MOST], totals[MOST];
} Sums;

static void *start(const Component *component, Error *error)
{
    (void)component;
    (void)error;
    return NEW(Sums, 1);
}

static bool grow(void *summaries, size_t count, Error *error)
{
    if (count > MOST)
        return fail(error, "too many components");
    ((Sums *)summaries)->count = count;
    return true;
}

static double spelled(Text label)
{
    double count = 0;
    for (size_t i = 0; i < label.length; i++)
        count = 10 * count + (label.bytes[i] - '0');
    return count;
}

static bool add(void *summaries, size_t k, const Rows *rows, const uint32_t *chosen, size_t count,
                Error *error)
{
    (void)error;
    Sums *sums = summaries;
    for (size_t i = 0; i < count; i++) {
        const size_t row = chosen[i];
        const double x = rows->label_columns ? spelled(rows_label(rows, row, 0)) : rows_at(rows, row)[0];
        sums->weights[k] += rows_weight(rows, row);
        sums->totals[k] += rows_weight(rows, row) * x;
    }
    return true;
}

static bool merge(void *summaries, const void *other, const size_t *places, Error *error)
{
    (void)error;
    Sums *ours = summaries;
    const Sums *theirs = other;
    for (size_t i = 0; i < theirs->count; i++) {
        ours->weights[places ? places[i] : i] += theirs->weights[i];
        ours->totals[places ? places[i] : i] += theirs->totals[i];
    }
    return true;
}

static double weight(const void *summaries, size_t k) { return ((const Sums *)summaries)->weights[k]; }

static void save(const Component *component, const void *summaries, const Names *names, Table *out)
{
    (void)component;
    const Sums *sums = summaries;
    table_put_array(out, "stat_weight", (Axes){names}, sums->weights);
    table_put_array(out, "stat_count", (Axes){names}, sums->totals);
}

static bool restore(const Component *component, void *summaries, const Names *names, const Table *table,
                    Error *error)
{
    (void)component;
    Sums *sums = summaries;
    if (!table_get_array(table, "stat_weight", (Axes){names}, sums->weights, error))
        return false;
    return table_get_array(table, "stat_count", (Axes){names}, sums->totals, error);
}

typedef struct {
    bool labelled;
    double rates[MOST];
} Rates;

static void *new_densities(const Component *component, size_t count)
{
    (void)count;
    Rates *rates = NEW(Rates, 1);
    rates->labelled = schema_factors(component->schema)->count > 0;
    return rates;
}

static double *rates_of(const EmFit *fit) { return ((Rates *)fit->densities)->rates; }

static bool solve(const Component *component, const void *summaries, const bool *fixed, void *densities,
                  Error *error)
{
    (void)component;
    (void)error;
    const Sums *sums = summaries;
    for (size_t k = 0; k < sums->count; k++)
        if (component_is_free(fixed, k) && sums->weights[k] > 0)
            ((Rates *)densities)->rates[k] = sums->totals[k] / sums->weights[k];
    return true;
}

static double log_factorials[MOST_COUNT];

static double poisson(double x, double rate) { return x * log(rate) - rate - log_factorials[(size_t)x]; }

static double log_density(const void *densities, size_t k, Observation row, double *scratch)
{
    (void)scratch;
    const Rates *rates = densities;
    return poisson(rates->labelled ? spelled(row.labels[0]) : row.numbers[0], rates->rates[k]);
}

static double parameter_count(const Component *component, const void *densities, size_t count)
{
    (void)densities;
    (void)component;
    return (double)count;
}

static void write_rates(const Component *component, const void *densities, const Names *names, Table *out)
{
    (void)component;
    table_put_array(out, "rate", (Axes){names}, ((const Rates *)densities)->rates);
}

static const ComponentMethods poisson_methods = {.start = start,
                                                 .grow = grow,
                                                 .add = add,
                                                 .merge = merge,
                                                 .weight = weight,
                                                 .save = save,
                                                 .restore = restore,
                                                 .free_summaries = free,
                                                 .new_densities = new_densities,
                                                 .solve = solve,
                                                 .log_density = log_density,
                                                 .parameter_count = parameter_count,
                                                 .write = write_rates,
                                                 .free_densities = free};

/* Rows in memory, passed over in chunks. */

typedef struct {
    Store store;
    Rows rows;
} Memory;

static bool pass_over(const Store *store, const Pass *pass, Error *error)
{
    (void)error;
    const Rows *rows = &((const Memory *)store)->rows;
    OWNED void *part = allocate(1, pass->part_size);
    for (size_t first = 0; first < rows->count; first += CHUNK_ROWS) {
        const Rows chunk = rows_slice(rows, first, smaller(CHUNK_ROWS, rows->count - first));
        if (pass->work)
            pass->work(pass->context, part, &chunk);
        pass->commit(pass->context, part, &chunk);
    }
    if (pass->release)
        pass->release(pass->context, part);
    return true;
}

static Memory memory_of(Rows rows)
{
    return (Memory){{rows.count, rows_total_weight(&rows), rows.levels, pass_over}, rows};
}

/* The checks. */

static int failures;
static Error error;
static const Reporter silent;
static const EmSettings settings = {.max_iterations = 50, .tolerance = 1e-8, .reporter = &silent};

static void require(bool succeeded)
{
    if (succeeded)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

static void expect_near(const char *what, double got, double expected, double tolerance)
{
    if (fabs(got - expected) <= tolerance)
        return;
    fprintf(stderr, "%s is %.17g, not %.17g\n", what, got, expected);
    failures++;
}

/* The components are far enough apart to have the standard errors of labelled rows. Four are allowed. */
static void check_search(const Component *component, const Memory *memory, const double *counts)
{
    SCOPED(em_fit_free) EmFit fit = {0};
    const EmSearch search = {.fewest = 2, .most = MOST, .restarts = 4, .seed = 1, .threads = 2};
    require(em_search(&fit, component, &memory->store, &search, &settings, &error));
    expect_near("K", (double)fit.count, KINDS, 0);
    const double n = memory->store.weight, *rates = rates_of(&fit);
    for (size_t kind = 0; kind < KINDS; kind++) {
        const double rate = true_rates[kind], p = true_proportions[kind];
        size_t k = 0;
        for (size_t other = 1; other < fit.count; other++)
            if (fabs(rates[other] - rate) < fabs(rates[k] - rate))
                k = other;
        expect_near("a rate", rates[k], rate, 4 * sqrt(rate / (n * p)));
        expect_near("a proportion", fit.proportions[k], p, 4 * sqrt(p * (1 - p) / n));
    }
    double log_likelihood = 0;
    for (size_t i = 0; i < memory->rows.count; i++) {
        double density = 0;
        for (size_t k = 0; k < fit.count; k++)
            density += fit.proportions[k] * exp(poisson(counts[i], rates[k]));
        log_likelihood += log(density);
    }
    expect_near("the BIC", em_bic(&fit, NULL, fit.log_likelihood, n),
                -2 * log_likelihood + (2 * KINDS - 1) * log(n), 1e-6);
}

/* Two shards, saved and merged, take the step that the formulas give. The first component is fixed. */
static void check_step(const Component *component, const Rows *rows)
{
    const double before[2] = {3, 40};
    SCOPED(em_fit_free) EmFit fit = em_fit_new(component, 2);
    SCOPED(names_free) Names names = {0};
    for (size_t k = 0; k < 2; k++) {
        fit.proportions[k] = 0.5;
        rates_of(&fit)[k] = before[k];
        names_add_format(&names, "%zu", k + 1);
    }
    SCOPED(em_statistics_free) EmStatistics merged = {0}, shard = {0};
    require(em_statistics_start(&merged, &fit, &error));
    for (size_t half = 0; half < 2; half++) {
        const Memory memory = memory_of(rows_slice(rows, half * ROWS / 2, ROWS / 2));
        SCOPED(table_free) Table saved = {0};
        require(em_expect(&fit, &memory.store, &shard, &error));
        em_statistics_save(&shard, &names, &saved);
        require(em_statistics_start(&shard, &fit, &error));
        require(em_statistics_restore(&shard, &names, &saved, &error));
        require(em_statistics_merge(&merged, &shard, &error));
    }
    EmSettings fixing = settings;
    fixing.fixed = (const bool[]){true, false};
    SCOPED(table_free) Table previous = {0}, out = {0};
    require(em_finish_step(&fit, &merged, &previous, &fixing, &names, &out, &error));

    double share = 0, total = 0, log_likelihood = 0, rates[2], proportions[2];
    for (size_t i = 0; i < ROWS; i++) {
        const double x = rows_at(rows, i)[0];
        const double first = exp(poisson(x, before[0])) / 2, second = exp(poisson(x, before[1])) / 2;
        share += second / (first + second);
        total += second / (first + second) * x;
        log_likelihood += log(first + second);
    }
    require(table_get_array(&out, "rate", (Axes){&names}, rates, &error));
    require(table_get_array(&out, "proportion", (Axes){&names}, proportions, &error));
    expect_near("the fixed rate", rates[0], before[0], 0);
    expect_near("the free rate", rates[1], total / share, 1e-9);
    expect_near("the free proportion", proportions[1], share / ROWS, 1e-12);
    expect_near("the log likelihood", table_value(&out, "log_likelihood"), log_likelihood, 5e-7);
    expect_near("the free parameters", table_value(&out, "parameters"), 2, 0);
}

/* Takes a few steps from one start. */
static EmFit fit_gaussians(const Component *component, const Memory *memory)
{
    EmFit fit = {0};
    const EmSearch search = {.fewest = 2, .most = 2, .restarts = 1, .seed = 1, .threads = 1};
    const EmSettings brief = {.max_iterations = 5, .reporter = &silent};
    require(em_search(&fit, component, &memory->store, &search, &brief, &error));
    return fit;
}

/* The counts are read in threes, as two variables and a column to pass over, with uneven weights. */
static void check_gaussian_sweep(const double *counts)
{
    SCOPED(schema_free) Schema schema = {0};
    schema_add(&schema, "x", ROLE_VARIABLE, COLUMN_NUMBER);
    schema_add(&schema, "y", ROLE_VARIABLE, COLUMN_NUMBER);
    static double weights[ROWS / 3];
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        weights[i] = 0.5 + (double)(i % 4);
    const Memory memory = memory_of((Rows){COUNT_OF(weights), 3, counts, weights});
    const GaussianComponent fast = gaussian_component(&schema, COVARIANCE_FULL, (Shape){2, false}, false);
    ComponentMethods methods = *fast.base.methods;
    methods.sweep = NULL;
    GaussianComponent plain = fast;
    plain.base.methods = &methods;
    SCOPED(em_fit_free) EmFit swept = fit_gaussians(&fast.base, &memory);
    SCOPED(em_fit_free) EmFit stepped = fit_gaussians(&plain.base, &memory);
    const GaussianDensities *ours = swept.densities, *theirs = stepped.densities;
    expect_near("the Gaussians' log likelihood", swept.log_likelihood, stepped.log_likelihood, 1e-6);
    for (size_t at = 0; at < ours->count * ours->shape.width; at++)
        expect_near("a mean", ours->means[at], theirs->means[at], 1e-9);
    for (size_t at = 0; at < ours->count * shape_size(ours->shape); at++)
        expect_near("a covariance", ours->covariances[at], theirs->covariances[at], 1e-8);
}

int main(void)
{
    static double counts[ROWS];
    static uint32_t labels[ROWS];
    SCOPED(names_free) Names levels = {0};
    for (size_t x = 0; x < MOST_COUNT; x++) {
        log_factorials[x] = lgamma((double)x + 1);
        names_add_format(&levels, "%zu", x);
    }
    double cumulative[KINDS];
    for (size_t k = 0; k < KINDS; k++)
        cumulative[k] = true_proportions[k] + (k ? cumulative[k - 1] : 0);
    Generator generator;
    generator_init(&generator, 7, RANDOM_DRAWS);
    for (size_t i = 0; i < ROWS; i++) {
        Random random = random_at(&generator, i, 0);
        counts[i] = random_poisson(&random, true_rates[random_category(&random, cumulative, KINDS)]);
        labels[i] = (uint32_t)counts[i];
    }

    SCOPED(schema_free) Schema numeric = {0}, textual = {0};
    schema_add(&numeric, "x", ROLE_VARIABLE, COLUMN_NUMBER);
    schema_add(&textual, "x", ROLE_VARIABLE, COLUMN_LABEL);
    const Component of_numbers = {&poisson_methods, &numeric, 1}, of_labels = {&poisson_methods, &textual, 1};
    const Memory numbers = memory_of((Rows){ROWS, 1, counts});
    const Memory texts = memory_of((Rows){ROWS, 0, counts, NULL, 1, labels, &levels});
    check_search(&of_numbers, &numbers, counts);
    check_search(&of_labels, &texts, counts);
    check_step(&of_numbers, &numbers.rows);
    check_gaussian_sweep(counts);
    return failures > 0;
}
