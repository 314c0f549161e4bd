/*
 * The nearest-neighbour density K/NV (PRML 2.246, 2.5.2), where V is the volume of the least sphere about x
 * that holds K of the N rows. Far off it falls only as 1/V, so its integral diverges (exercise 2.61).
 */
#include "family/nonparametric/knn.h"

#include "family/distribution/parameters.h"
#include "family/distribution/variables.h"
#include "family/nonparametric/nonparametric_options.h"
#include "family/nonparametric/spheres.h"

/* clang-format off */
const Parameter knn_parameters[] = {
    {"neighbours", PARAMETER_ESTIMATE, 1},
    {NULL},
};
/* clang-format on */

#define INFINITE_AT_TIES \
    "K or more rows lie at one place, where the density is infinite; fit with a larger -k"

/* Whether one place has the whole weight of a sphere, which then has no volume. */
static bool has_full_point(const Points *points, double neighbours)
{
    for (size_t i = 0; i < points->count; i++)
        if (weight_reaches(points->weights[i], neighbours))
            return true;
    return false;
}

static const char *unmergeable(const Options *options)
{
    (void)options;
    return "a knn density holds its rows; fit them in one run";
}

static bool iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    const Names *variables = schema_variables(job->schema);
    SCOPED(points_free) Points points = {0};
    if (!points_gather(&points, rows, variables->count, error))
        return false;
    const double total = points_total_weight(&points), neighbours = neighbours_wanted(job->options, total);
    if (!weight_reaches(total, neighbours))
        return fail(error, "no sphere holds K = %.15g rows, since n is %.15g; give %s", neighbours, total,
                    total < 1 ? "larger weights" : "a smaller -k");
    if (has_full_point(&points, neighbours))
        report_warning(job->reporter, INFINITE_AT_TIES);
    table_set_family(out, "knn");
    table_put_value(out, "neighbours", neighbours);
    points_put(&points, variables, out);
    return true;
}

const Estimator knn_estimator = {
    .command = COMMAND_FIT,
    .name = "knn",
    .summary = "a density from the distance to the K nearest rows",
    .example = "prml-fit knn -k 10 faithful.csv",
    .options = OPTIONS(OPTION(nonparametric, neighbours), OPTION(fitting, memory)),
    .unmergeable = unmergeable,
    .iterate = iterate,
};

typedef struct {
    const Names *variables;
    Points points;
    double neighbours, log_share; /* K, and ln K/N */
    const Spheres *spheres;
} Knn;

static void release_knn(void *knn) { points_free(&((Knn *)knn)->points); }

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)options;
    Names *variables = arena_names(&model->arena);
    model->unnamed = !table_variables(table, "point", variables);
    Knn *knn = arena_object(&model->arena, sizeof *knn, release_knn);
    if (!parameters_get(table, "neighbours", NULL, BOUND_POSITIVE, &knn->neighbours, error) ||
        !points_load(&knn->points, table, variables, error))
        return false;
    const double total = points_total_weight(&knn->points);
    if (!weight_reaches(total, knn->neighbours))
        return fail(error, "\"neighbours\" is %.15g, and the points weigh only %.15g; lower it",
                    knn->neighbours, total);
    knn->variables = variables;
    knn->log_share = log(knn->neighbours) - log(total);
    knn->spheres = spheres_new(&knn->points, knn->neighbours, &model->arena);
    model->state = knn;
    model->scratch = spheres_scratch(knn->spheres);
    model->warning = has_full_point(&knn->points, knn->neighbours) ? INFINITE_AT_TIES : NULL;
    variables_use(model, variables, use);
    model->variables = NULL; /* none has a marginal */
    return true;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Knn *knn = model->state;
    query->out[0] = knn->log_share - spheres_log_volume(knn->spheres, query->numbers, query->scratch);
    return QUERY_ANSWERED;
}

const Family knn_family = {
    .name = "knn",
    .kind = FAMILY_DENSITY,
    .improper = "K/NV does not integrate to 1; fit a kernel density instead",
    .load = load,
    .predict = predict,
};

enum { LOG_SHARE, LOW, HIGH };

static double curve_log_density(const Distribution *curve, double x)
{
    return curve->parameters[LOG_SHARE] - spheres_log_volume(curve->data, &x, NULL);
}

static Interval curve_bulk(const Distribution *curve)
{
    const double low = curve->parameters[LOW], high = curve->parameters[HIGH], margin = (high - low) / 10;
    return (Interval){low - margin, high + margin};
}

static const DistributionType curve_type = {
    .support = distribution_on_reals,
    .log_density = curve_log_density,
    .bulk = curve_bulk,
};

const Names *knn_variables(const Model *model)
{
    return model->family == &knn_family ? ((const Knn *)model->state)->variables : NULL;
}

Distribution knn_curve(const Model *model, size_t variable, Arena *arena)
{
    const Knn *knn = model->state;
    SCOPED(points_free) Points column = points_column(&knn->points, variable);
    return (Distribution){&curve_type,
                          {knn->log_share, column.numbers[0], column.numbers[column.count - 1]},
                          .data = spheres_new(&column, knn->neighbours, arena)};
}

bool knn_is_curve(const Distribution *distribution) { return distribution->type == &curve_type; }
