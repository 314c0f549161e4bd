/*
 * The perceptron (PRML 4.1.7). It goes through the rows in their order, from weights of 0. Where a row's own
 * class does not lead, φ/2 is added to that class's weights and taken from the leader's. With two classes the
 * difference of their weights therefore follows w ← w + φt (4.55). The model has each class less the first.
 */
#include "family/discriminant/classes.h"
#include "family/discriminant/classifier_options.h"
#include "family/discriminant/stored_classes.h"
#include "family/discriminant/stored_terms.h"
#include "num/matrix.h"

typedef struct {
    const StoredClasses *classes;
    size_t width;    /* of φ = (1, x) */
    double *weights; /* by class */
    bool learning;
    double mistakes; /* in this pass */
} Perceptron;

static double score(const Perceptron *perceptron, size_t k, const double *x)
{
    const double *weights = perceptron->weights + k * perceptron->width;
    return weights[0] + dot(weights + 1, x, perceptron->width - 1);
}

/* The best of the other classes, if it is at least level with the row's own; else NOT_FOUND. */
static size_t find_rival(const Perceptron *perceptron, size_t own, const double *x)
{
    size_t rival = NOT_FOUND;
    double best = score(perceptron, own, x);
    for (size_t k = 0; k < perceptron->classes->labels.count; k++) {
        const double theirs = k == own ? -INFINITY : score(perceptron, k, x);
        if (theirs > best || (theirs == best && rival == NOT_FOUND)) {
            rival = k;
            best = theirs;
        }
    }
    return rival;
}

static void move(Perceptron *perceptron, size_t k, double step, const double *x)
{
    double *weights = perceptron->weights + k * perceptron->width;
    weights[0] += step;
    add_scaled(weights + 1, step, x, perceptron->width - 1);
}

/* A row of weight 3 is met three times running. */
static void take_chunk(void *context, void *part, const Rows *rows)
{
    (void)part;
    Perceptron *perceptron = context;
    for (size_t row = 0; row < rows->count; row++) {
        const double *x = rows_at(rows, row), copies = rows_weight(rows, row);
        const size_t own = stored_class_of(perceptron->classes, rows, row);
        size_t rival = find_rival(perceptron, own, x);
        perceptron->mistakes += rival == NOT_FOUND ? 0 : copies;
        for (size_t met = 0; perceptron->learning && rival != NOT_FOUND && (double)met < copies; met++) {
            const double step = fmin(copies - (double)met, 1) / 2;
            move(perceptron, own, step, x);
            move(perceptron, rival, -step, x);
            rival = (double)met + 1 < copies ? find_rival(perceptron, own, x) : NOT_FOUND;
        }
    }
}

static bool run_epoch(Perceptron *perceptron, Error *error)
{
    const Store *rows = perceptron->classes->rows;
    perceptron->mistakes = 0;
    if (!rows->run(rows, &(Pass){perceptron, .commit = take_chunk}, error))
        return false;
    for (size_t k = 0; k < perceptron->classes->labels.count; k++) {
        const double *weights = perceptron->weights + k * perceptron->width;
        if (!isfinite(dot(weights, weights, perceptron->width)))
            return fail(error, "the perceptron's weights overflow; rescale the data");
    }
    return true;
}

static bool fit(const Job *job, const Store *rows, Table *out, Error *error)
{
    SCOPED(stored_classes_free) StoredClasses classes = {0};
    SCOPED(names_free) Names terms = {0};
    names_add(&terms, "(intercept)");
    names_add_all(&terms, schema_variables(job->schema));
    if (terms.count == schema_variables(job->schema)->count)
        return fail(error, "a column is called (intercept); rename it");
    if (!stored_classes_survey(&classes, job, rows, error) ||
        !classes_check_several(job, &classes.labels, error) ||
        !memory_admits((double)classes.labels.count * (double)terms.count, error))
        return false;
    OWNED double *weights = allocate(classes.labels.count, terms.count * sizeof(double));
    Perceptron perceptron = {&classes, terms.count, weights, true};
    size_t epochs = 0;
    do {
        if (!run_epoch(&perceptron, error))
            return false;
        report_progress(job->reporter, "epoch %zu, %.15g mistakes", ++epochs, perceptron.mistakes);
    } while (perceptron.mistakes > 0 && epochs < classifier_options(job->options)->epochs);

    for (size_t k = classes.labels.count; k-- > 0;)
        add_scaled(weights + k * terms.count, -1, weights, terms.count);
    perceptron.learning = false;
    if (!run_epoch(&perceptron, error))
        return false;
    table_set_family(out, "perceptron");
    table_put_array(out, "coefficient", (Axes){&classes.labels, &terms}, weights);
    table_put_value(out, "iterations", (double)epochs);
    table_put_value(out, "converged", perceptron.mistakes == 0);
    if (perceptron.mistakes > 0)
        report_warning(
            job->reporter,
            "the perceptron has not converged at epoch %zu, and it cannot unless hyperplanes separate the "
            "classes; raise --epochs, or use --method lda",
            epochs);
    return true;
}

static bool iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    return classifier_fit_terms(fit, NULL, job, rows, out, error);
}

static const char *unmergeable(const Options *options)
{
    (void)options;
    return "the perceptron depends on the order of the rows";
}

const Estimator perceptron_estimator = {
    .command = COMMAND_LDA,
    .name = "perceptron",
    .options = OPTIONS(CLASSIFIER_OPTIONS, OPTION(classifier, epochs), CLASSIFIER_TERM_OPTIONS,
                       OPTION(fitting, memory)),
    .variables = VARIABLES_MIXED,
    .target = TARGET_LABEL,
    .adapt = classifier_adapt_to_terms,
    .unmergeable = unmergeable,
    .iterate = iterate,
};
