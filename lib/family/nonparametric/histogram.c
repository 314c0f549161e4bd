/* A histogram as a distribution: its density is constant in each bin, so its tails are straight there. */
#include "family/nonparametric/histogram.h"

#include "family/distribution/variables.h"
#include "family/nonparametric/rising.h"

/* clang-format off */
const Parameter histogram_parameters[] = {
    {"bins", PARAMETER_ESTIMATE, 1},
    {"bin_lower", PARAMETER_ESTIMATE, 1},
    {"bin_upper", PARAMETER_ESTIMATE, 1},
    {"bin_count", PARAMETER_ESTIMATE, 1},
    {"bin_density", PARAMETER_ESTIMATE, 1},
    {"outside", PARAMETER_FIGURE, 1},
    {NULL},
};
/* clang-format on */

BinTable bin_table_new(size_t count)
{
    double *memory = NEW(double, 4 * count);
    return (BinTable){count, memory, memory + count, memory + 2 * count, memory + 3 * count};
}

void bin_table_free(BinTable *bins) { free(bins->lowers); }

void bin_table_put(const BinTable *bins, const char *variable, Table *out)
{
    SCOPED(names_free) Names numbers = {0};
    names_add_numbers(&numbers, bins->count);
    table_put(out, "bins", NULL, variable, NULL, (double)bins->count);
    table_put_array(out, "bin_lower", (Axes){&numbers}, bins->lowers);
    table_put_array(out, "bin_upper", (Axes){&numbers}, bins->uppers);
    table_put_array(out, "bin_count", (Axes){&numbers}, bins->counts);
    table_put_array(out, "bin_density", (Axes){&numbers}, bins->densities);
}

static size_t bin_of(const Histogram *histogram, double x)
{
    return count_below(histogram->edges + 1, histogram->count - 1, x);
}

static Support support(const Distribution *distribution)
{
    const Histogram *histogram = distribution->data;
    return (Support){histogram->occupied.low, histogram->occupied.high, false};
}

static double log_density(const Distribution *distribution, double x)
{
    const Histogram *histogram = distribution->data;
    const size_t bin = bin_of(histogram, x);
    return log(histogram->shares[bin] / histogram_width(histogram, bin));
}

static double probability(const Distribution *distribution, double x, Tail tail)
{
    const Histogram *histogram = distribution->data;
    const size_t bin = bin_of(histogram, x);
    const double beyond = tail == TAIL_LOWER ? histogram->below[bin] : histogram->above[bin + 1];
    const double part = tail == TAIL_LOWER ? x - histogram->edges[bin] : histogram->edges[bin + 1] - x;
    return fmin(beyond + histogram->shares[bin] * (part / histogram_width(histogram, bin)), 1);
}

static double lower_quantile(const Histogram *histogram, double p)
{
    const size_t bin = count_below(histogram->below + 1, histogram->count - 1, p);
    const double part = (p - histogram->below[bin]) / histogram->shares[bin];
    return fmin(histogram->edges[bin] + part * histogram_width(histogram, bin), histogram->edges[bin + 1]);
}

static double upper_quantile(const Histogram *histogram, double p)
{
    size_t bin = 0, last = histogram->count - 1;
    while (bin < last) {
        const size_t middle = (bin + last) / 2;
        if (histogram->above[middle + 1] <= p)
            last = middle;
        else
            bin = middle + 1;
    }
    const double part = (p - histogram->above[bin + 1]) / histogram->shares[bin];
    return fmax(histogram->edges[bin + 1] - part * histogram_width(histogram, bin), histogram->edges[bin]);
}

static double quantile(const Distribution *distribution, double p, Tail tail)
{
    return tail == TAIL_LOWER ? lower_quantile(distribution->data, p) : upper_quantile(distribution->data, p);
}

static double draw_one(const Distribution *distribution, Random *random)
{
    return lower_quantile(distribution->data, random_uniform(random));
}

static Interval bulk(const Distribution *distribution)
{
    const Histogram *histogram = distribution->data;
    return (Interval){histogram->edges[0], histogram->edges[histogram->count]};
}

static const DistributionType histogram_type = {
    .support = support,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw_one,
    .bulk = bulk,
};

const Histogram *histogram_of(const Distribution *distribution)
{
    return distribution->type == &histogram_type ? distribution->data : NULL;
}

static bool check_bin(const BinTable *bins, size_t k, const char *name, Error *error)
{
    if (!isnormal(fmax(bins->uppers[k] - bins->lowers[k], 0)))
        return fail(error, "bin %.60s has no finite width above 0; correct its edges", name);
    if (k > 0 && bins->uppers[k - 1] != bins->lowers[k])
        return fail(error, "bin %.60s does not begin where the one before it ends; correct its edges", name);
    if (bins->counts[k] < 0)
        return fail(error, "the count of bin %.60s is %g; it must be 0 or more", name, bins->counts[k]);
    return true;
}

static bool read_bins(const BinTable *bins, const Table *table, const Names *numbers, Error *error)
{
    const Axes axes = {numbers};
    if (!table_get_array(table, "bin_lower", axes, bins->lowers, error) ||
        !table_get_array(table, "bin_upper", axes, bins->uppers, error) ||
        !table_get_array(table, "bin_count", axes, bins->counts, error))
        return false;
    for (size_t k = 0; k < bins->count; k++)
        if (!check_bin(bins, k, names_at(numbers, k), error))
            return false;
    return true;
}

/* Counts are summed from each end, so that both tails keep their digits. */
static bool fill(Histogram *histogram, const BinTable *bins, Error *error)
{
    const size_t count = histogram->count;
    histogram->edges[0] = bins->lowers[0];
    histogram->occupied = (Interval){INFINITY, -INFINITY};
    for (size_t k = 0; k < count; k++) {
        histogram->edges[k + 1] = bins->uppers[k];
        histogram->shares[k] = bins->counts[k];
        histogram->below[k + 1] = histogram->below[k] + bins->counts[k];
        if (bins->counts[k] > 0)
            histogram->occupied = (Interval){fmin(histogram->occupied.low, bins->lowers[k]), bins->uppers[k]};
    }
    for (size_t k = count; k-- > 0;)
        histogram->above[k] = histogram->above[k + 1] + histogram->shares[k];
    const double total = histogram->below[count], total_from_above = histogram->above[0];
    if (!(total > 0) || !isfinite(total))
        return fail(error, "the bins' counts sum to %g; correct them", total);
    for (size_t k = 0; k < count; k++) {
        histogram->shares[k] /= total;
        histogram->below[k + 1] /= total;
        histogram->above[k] /= total_from_above;
    }
    return true;
}

/* The counts define the model, so an edited density would otherwise be shown and then ignored. */
static bool check_densities(const Histogram *histogram, const Table *table, const Names *numbers,
                            Error *error)
{
    if (!table_has(table, "bin_density"))
        return true;
    OWNED double *shown = NEW(double, histogram->count);
    if (!table_get_array(table, "bin_density", (Axes){numbers}, shown, error))
        return false;
    for (size_t k = 0; k < histogram->count; k++) {
        const double density = histogram->shares[k] / histogram_width(histogram, k);
        if (fabs(shown[k] - density) > 1e-3 * density)
            return fail(error,
                        "the density of bin %.60s is not the %g that the counts give; correct it, or "
                        "remove the \"bin_density\" rows",
                        names_at(numbers, k), density);
    }
    return true;
}

static Histogram *histogram_new(Arena *arena, size_t count)
{
    Histogram *histogram = ARENA_NEW(arena, Histogram, 1);
    *histogram = (Histogram){count, ARENA_NEW(arena, double, count + 1), ARENA_NEW(arena, double, count),
                             ARENA_NEW(arena, double, count + 1), ARENA_NEW(arena, double, count + 1)};
    return histogram;
}

static bool load_bins(Model *model, const Table *table, Error *error)
{
    SCOPED(names_free) Names numbers = {0};
    table_names(table, "bin_lower", FIELD_COMPONENT, &numbers);
    if (!numbers.count)
        return fail(error, "the model has no numbered bins, with rows such as \"bin_lower,1,,,0\"; add them");
    if (table_has(table, "bins") && table_value(table, "bins") != (double)numbers.count)
        return fail(error,
                    "\"bins\" is %g, and the model has %zu; restore those that are lost, or correct it",
                    table_value(table, "bins"), numbers.count);
    SCOPED(bin_table_free) BinTable bins = bin_table_new(numbers.count);
    Histogram *histogram = histogram_new(&model->arena, numbers.count);
    model->state = histogram;
    return read_bins(&bins, table, &numbers, error) && fill(histogram, &bins, error) &&
           check_densities(histogram, table, &numbers, error);
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    Names *variables = arena_names(&model->arena);
    model->unnamed = !table_variables(table, "bins", variables);
    if (variables->count > 1)
        return fail(error, "the \"bins\" rows name %zu variables, and a histogram has one; correct the model",
                    variables->count);
    variables_use(model, variables, use);
    return load_bins(model, table, error);
}

static Distribution distribution_of(const Model *model)
{
    return (Distribution){&histogram_type, .data = model->state};
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Distribution histogram = distribution_of(model);
    query->out[0] = distribution_log_density(&histogram, query->numbers[0]);
    return QUERY_ANSWERED;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Distribution histogram = distribution_of(model);
    query->out[0] = draw_one(&histogram, query->random);
    return QUERY_ANSWERED;
}

static Distribution marginal(const Model *model, const MarginalQuery *query)
{
    (void)query;
    return distribution_of(model);
}

const Family histogram_family = {
    .name = "histogram",
    .kind = FAMILY_DENSITY,
    .load = load,
    .predict = predict,
    .draw = draw,
    .marginal = marginal,
};
