/* prml-lda --method knn. The model holds the distinct rows of each class, with their weights. */
#include "family/discriminant/classes.h"
#include "family/discriminant/decision.h"
#include "family/discriminant/stored_classes.h"
#include "family/discriminant/stored_terms.h"
#include "family/nonparametric/nonparametric_options.h"
#include "family/nonparametric/points.h"
#include "family/nonparametric/spheres.h"

/* clang-format off */
const Parameter neighbours_parameters[] = {
    {"point_class", PARAMETER_INTERNAL, 2},
    {NULL},
};
/* clang-format on */

/* The rows with the index of their class as one more number. */
typedef struct {
    MappedStore mapped;
    const StoredClasses *classes;
    size_t width;
} NumberedStore;

static Rows number_classes(const MappedStore *store, const Rows *rows, ChunkRoom *room)
{
    const NumberedStore *numbered = (const NumberedStore *)store;
    const size_t d = numbered->width;
    RESERVE(room->numbers, room->capacity, rows->count * (d + 1));
    for (size_t row = 0; row < rows->count; row++) {
        memcpy(room->numbers + row * (d + 1), rows_at(rows, row), d * sizeof(double));
        room->numbers[row * (d + 1) + d] = (double)stored_class_of(numbered->classes, rows, row);
    }
    return (Rows){rows->count, d + 1, room->numbers, rows->weights};
}

/* A column that is constant but for rounding gets 0. */
static bool put_deviations(const Points *points, const Names *variables, Table *out, Error *error)
{
    const Shape shape = {variables->count, true};
    OWNED double *mean = NEW(double, mean_size(shape));
    OWNED double *deviations = NEW(double, shape.width);
    moments_add(shape, mean, deviations,
                &(Selection){points->numbers, points->width, points->count, NULL, points->weights});
    if (!scatter_is_finite(shape, deviations, variables, error))
        return false;
    for (size_t j = 0; j < shape.width; j++) {
        const double variance = deviations[j] / mean[0];
        deviations[j] = variance > rounding_variance(mean[1 + j]) ? sqrt(variance) : 0;
    }
    table_put_array(out, "mean", (Axes){.rows = variables}, mean + 1);
    table_put_array(out, "sd", (Axes){.rows = variables}, deviations);
    return true;
}

/* It takes the classes out of the points' numbers. */
static void put_points(Points *points, const Names *variables, const Names *classes, Table *out)
{
    const size_t d = variables->count;
    SCOPED(names_free) Names numbers = {0};
    names_add_numbers(&numbers, points->count);
    table_put_value(out, "points", (double)points->count);
    for (size_t i = 0; i < points->count; i++) {
        const char *label = names_at(classes, (size_t)points->numbers[i * (d + 1) + d]);
        table_put(out, "point_class", names_at(&numbers, i), label, NULL, points->weights[i]);
        memmove(points->numbers + i * d, points->numbers + i * (d + 1), d * sizeof(double));
    }
    table_put_array(out, "point", (Axes){&numbers, variables}, points->numbers);
}

static bool fit(const Job *job, const Store *rows, Table *out, Error *error)
{
    const Names *variables = schema_variables(job->schema);
    SCOPED(stored_classes_free) StoredClasses classes = {0};
    SCOPED(points_free) Points points = {0};
    const NumberedStore numbered = {mapped_store(rows, number_classes), &classes, variables->count};
    if (!stored_classes_survey(&classes, job, rows, error) ||
        !classes_check_several(job, &classes.labels, error) ||
        !points_gather(&points, &numbered.mapped.store, variables->count + 1, error))
        return false;
    const double total = points_total_weight(&points), neighbours = neighbours_wanted(job->options, total);
    if (!weight_reaches(total, neighbours))
        return fail(error, "K is %.15g, and n is only %.15g; give %s", neighbours, total,
                    total < 1 ? "larger weights" : "a smaller -k");
    table_set_family(out, "neighbours");
    table_put_value(out, "neighbours", neighbours);
    if (!priors_put(job->options, &classes.labels, classes.weights, out, error) ||
        (classifier_options(job->options)->standardize && !put_deviations(&points, variables, out, error)))
        return false;
    put_points(&points, variables, &classes.labels, out);
    return true;
}

static bool iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    return classifier_fit_terms(fit, NULL, job, rows, out, error);
}

static const char *unmergeable(const Options *options)
{
    (void)options;
    return "--method knn holds its rows; fit them in one run";
}

static bool holds_out(const Job *job)
{
    (void)job;
    return true;
}

const Estimator neighbours_estimator = {
    .command = COMMAND_LDA,
    .name = "neighbours",
    .options = OPTIONS(CLASSIFIER_OPTIONS, OPTION(nonparametric, neighbours), OPTION(classifier, standardize),
                       OPTION(classifier, priors), CLASSIFIER_TERM_OPTIONS, OPTION(fitting, memory)),
    .variables = VARIABLES_MIXED,
    .target = TARGET_LABEL,
    .adapt = classifier_adapt_to_terms,
    .unmergeable = unmergeable,
    .holds_out = holds_out,
    .iterate = iterate,
};
