/*
 * Holds the marginals of the models on the command line to themselves: each cdf to its density, its quantiles
 * and its draws. Every registered density and posterior must be among the models, unless --only comes first.
 * Without arguments, it holds each type of distribution to R's figures.
 */
#include <float.h>
#include <stdio.h>

#include "driver/model_source.h"
#include "family/distribution/standard.h"
#include "family/registry.h"

enum { DRAWS = 4000 };

/* By the Dvoretzky-Kiefer-Wolfowitz bound, right draws stray so far with a chance under 3.1e-8. */
#define LARGEST_DISTANCE (3 / sqrt(DRAWS))

static const double levels[] = {1e-100, 1e-12, 1e-4, 0.03, 0.2, 0.35, 0.5};

static const char *subject;
static int failures;

static void expect(bool holds, const char *claim, double at)
{
    if (!holds) {
        fprintf(stderr, "%s: not so at %.17g: %s\n", subject, at, claim);
        failures++;
    }
}

static bool is_near(double value, double expected, double tolerance)
{
    return fabs(value - expected) <= tolerance * fabs(expected);
}

/* A tail, as a function that rises with x. */
static double rising(const Distribution *distribution, double x, Tail tail)
{
    const double probability = distribution_probability(distribution, x, tail);
    return tail == TAIL_LOWER ? probability : -probability;
}

static void check_quantile(const Distribution *distribution, double p, Tail tail)
{
    const double x = distribution_quantile(distribution, p, tail);
    const bool discrete = distribution_support(distribution).discrete;
    const double step = 1e-9 * fabs(x) + DBL_MIN;
    const double below = rising(distribution, discrete ? x - 1 : x - step, tail);
    const double above = rising(distribution, discrete ? x : x + step, tail);
    const double wanted = tail == TAIL_LOWER ? p : -p;
    expect(below <= wanted + 1e-9 * p && above >= wanted - 1e-9 * p, "the tail passes p at the quantile", p);
    const double sum = distribution_probability(distribution, x, TAIL_LOWER) +
                       distribution_probability(distribution, x, TAIL_UPPER);
    expect(is_near(sum, 1, 1e-12), "the tails sum to 1", x);
}

/* The slope is taken over a step in which the tail changes by at most a small share of itself. */
static void check_density(const Distribution *distribution, double p, Tail tail)
{
    const Support support = distribution_support(distribution);
    const double x = distribution_quantile(distribution, p, tail);
    const double density = exp(distribution_log_density(distribution, x));
    if (support.discrete) {
        const double jump = rising(distribution, x, tail) - rising(distribution, x - 1, tail);
        expect(is_near(jump, density, 1e-8), "the tail jumps by the probability", x);
        return;
    }
    const double step = 1e-4 * fmin(p / density, fmin(x - support.low, support.high - x));
    if (step < 1e-12 * fabs(x) + DBL_MIN) /* doubles are too coarse, so near an end of the support */
        return;
    const double low = x - step, high = x + step;
    const double slope = (rising(distribution, high, tail) - rising(distribution, low, tail)) / (high - low);
    expect(is_near(slope, density, 1e-3), "the tail's slope is the density", x);
}

static void check_draws(const Distribution *distribution, const double *draws, const char *claim)
{
    for (int i = 1; i < 20; i++) {
        const double x = distribution_quantile(distribution, i / 20.0, TAIL_LOWER);
        double count = 0;
        for (size_t row = 0; row < DRAWS; row++)
            count += draws[row] <= x;
        expect(fabs(count / DRAWS - distribution_probability(distribution, x, TAIL_LOWER)) < LARGEST_DISTANCE,
               claim, x);
    }
}

static void check_distribution(const Distribution *distribution, const Generator *generator)
{
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        for (Tail tail = TAIL_LOWER; tail <= TAIL_UPPER; tail++) {
            check_quantile(distribution, levels[i], tail);
            check_density(distribution, levels[i], tail);
        }
    }
    double draws[DRAWS];
    for (size_t row = 0; row < DRAWS; row++) {
        Random random = random_at(generator, row, 1);
        draws[row] = distribution_draw(distribution, &random);
    }
    check_draws(distribution, draws, "its own draws follow the cdf");
}

static void check_marginal(const Model *model, const MarginalQuery *which)
{
    Generator generator;
    generator_init(&generator, 1, RANDOM_DRAWS);
    const Distribution marginal = model_marginal(model, which);
    check_distribution(&marginal, &generator);
    const size_t column = model_column_of(model, which);
    OWNED double *out = NEW(double, model->outputs.names.count), *scratch = NEW(double, model->scratch);
    double draws[DRAWS];
    for (size_t row = 0; row < DRAWS; row++) {
        Random random = random_at(&generator, row, 0);
        Error error;
        const Query query = {.out = out, .scratch = scratch, .random = &random, .error = &error};
        draws[row] = model_answer(model, USE_DRAW, &query) == QUERY_ANSWERED ? out[column] : NAN;
    }
    check_draws(&marginal, draws, "the model's draws follow the cdf");
}

static bool check_model(const Table *table, bool predictive, Error *error)
{
    SCOPED(options_free) Options options = {0};
    drawing_options_edit(&options)->predictive = predictive;
    SCOPED(model_free) Model model = {0};
    if (!model_load(&model, table, &options, USE_DRAW, error))
        return false;
    if (model.labels) /* they have no order */
        return true;
    if (!model.variables || !model.family->marginal)
        return fail(error, "it has no marginals");
    SCOPED(arena_free) Arena arena = {0};
    for (size_t j = 0; j < model.variables->count; j++)
        for (size_t unknown = 0; unknown < larger(model.unknown_count, 1); unknown++)
            check_marginal(&model, &(MarginalQuery){j, unknown, .arena = &arena});
    return true;
}

static bool is_distribution(const Family *family)
{
    return (family->kind == FAMILY_DENSITY || family->kind == FAMILY_POSTERIOR) && !family->improper;
}

static size_t add_family(Names *families, const Family *family)
{
    return names_add_format(families, "%s %s", family->name, family->likelihood ? family->likelihood : "");
}

static bool check_file(const char *path, Names *families, Error *error)
{
    SCOPED(model_file_free) ModelFile file = {0};
    if (!model_source_read(&file, path, error))
        return false;
    const Family *family = family_of(file.tables);
    if (!family)
        return fail(error, "it has no family");
    if (!is_distribution(family))
        return true;
    add_family(families, family);
    if (family->kind == FAMILY_POSTERIOR && !check_model(file.tables, true, error))
        return false;
    return check_model(file.tables, false, error);
}

static void check_files(char **paths, bool needs_every_family)
{
    SCOPED(names_free) Names families = {0};
    for (; *paths; paths++) {
        Error error;
        subject = *paths;
        if (!check_file(*paths, &families, &error)) {
            fprintf(stderr, "%s: %s\n", *paths, error.message);
            failures++;
        }
    }
    const size_t checked = families.count;
    for (size_t i = 0; needs_every_family && family_at(i); i++)
        if (is_distribution(family_at(i)))
            add_family(&families, family_at(i));
    for (size_t i = checked; i < families.count; i++) {
        fprintf(stderr, "no model of the family %s\n", names_at(&families, i));
        failures++;
    }
}

/*
 * The figures are from R 4.5.3's d, p and q functions. The beta-binomial's are sums of choose() and beta(),
 * and the mixture's quantiles are from uniroot().
 */
static void check_against_r(void)
{
    const MixturePart parts[] = {{"1", 1, gaussian_distribution(0, 1)},
                                 {"2", 3, gaussian_distribution(5, 2)}};
    const struct {
        const char *name;
        Distribution distribution;
        double x, log_density;
        double tails[2], quantiles[2]; /* by Tail; the quantiles are those of 1e-10 */
    } rows[] = {
        /* clang-format off */
        {"beta", beta_distribution(2, 5), 0.999, -24.2308242346,
         {0.999999999999994, 5.99500000000004e-15}, {2.58199778641119e-06, 0.993003551336568}},
        {"gamma", gamma_distribution(3, 4), 30, -109.731869333876,
         {1, 5.61348515477188e-49}, {0.000210902640621182, 7.28647536970738}},
        {"inverse gamma", inverse_gamma_distribution(3, 4), 0.05, -64.5513350029843,
         {5.92171740352081e-32, 1}, {0.137240565466999, 4741.52432162372}},
        {"gaussian", gaussian_distribution(1, 2), -50, -326.737085713765,
         {9.85623651896393e-144, 1}, {-11.7226818048081, 13.7226818048081}},
        {"student", student_distribution(1, 2, 3), 1e4, -33.5651844385588,
         {0.999999999991176, 8.82390796391374e-12}, {-4450.53856936619, 4452.53856936619}},
        {"binomial", binomial_distribution(0.3, 200), 3, -59.7887526161691,
         {1.12076615230626e-26, 1}, {22, 103}},
        {"poisson", poisson_distribution(2.5), 40, -76.1690104397912,
         {1, 5.39494724843659e-35}, {0, 18}},
        {"negative binomial", negative_binomial_of_gamma(3, 0.25), 400, -82.7884679276206,
         {1, 4.55289656307392e-36}, {0, 129}},
        {"beta-binomial", beta_binomial_distribution(2, 30, 50), 45, -35.1326447065411,
         {0.999999999999957, 9.42900159748513e-17}, {0, 36}},
        {"mixture", distribution_mix(parts, 2), 25, -51.8997677862164,
         {1, 5.7148897681204e-24}, {-7.63403536404187, 17.6340265702622}},
        /* clang-format on */
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const Distribution *distribution = &rows[i].distribution;
        const double x = rows[i].x;
        subject = rows[i].name;
        expect(is_near(distribution_log_density(distribution, x), rows[i].log_density, 1e-12), "R's density",
               x);
        for (Tail tail = TAIL_LOWER; tail <= TAIL_UPPER; tail++) {
            expect(is_near(distribution_probability(distribution, x, tail), rows[i].tails[tail], 1e-11),
                   "R's tail", x);
            expect(is_near(distribution_quantile(distribution, 1e-10, tail), rows[i].quantiles[tail], 1e-11),
                   "R's quantile", 1e-10);
        }
    }
}

int main(int argc, char **argv)
{
    const bool only = argc > 1 && strcmp(argv[1], "--only") == 0;
    if (argc > 1)
        check_files(argv + 1 + only, !only);
    else
        check_against_r();
    return failures > 0;
}
