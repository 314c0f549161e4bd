/*
 * Logistic and softmax regression by Newton's method (PRML 4.3.3), halving any step that lowers the penalised
 * likelihood. The sums at an --init model add over shards, so a merge of them is one exact step.
 */
#include "design/design_table.h"
#include "design/weights.h"
#include "family/regression/softmax.h"
#include "family/regression/summary.h"
#include "num/matrix.h"
#include "num/normal.h"
#include "solve/screening.h"

/* clang-format off */
const Parameter logistic_parameters[] = {
    {"baseline", PARAMETER_HEADING, 1},
    {NULL},
};
/* clang-format on */

enum { MOST_ITERATIONS = 100, MOST_HALVINGS = 40, IDLE_STEPS_WHEN_SEPARABLE = 3, CV_STEPS = 25 };
/* Newton's method works in doubles, so it needs more independence than least squares. */
#define NEWTON_RANK_TOLERANCE 1e-11
/* The fit has converged when a step moves no score by this share. The next would move it by the square. */
#define SETTLED 1e-7
#define LEAST_PIVOT 1e-12

typedef struct {
    Softmax model;
    double ridge;
    double *units;   /* see system_penalty_units */
    double *penalty; /* width × width: the ridge's matrix in the weights' frame, for a ridge of 1 */
    double *sums, *factor, *step;
    size_t iterations;
    bool converged;
} Newton;

static void destroy(void *summary)
{
    Newton *newton = summary;
    if (!newton)
        return;
    softmax_free(&newton->model);
    free(newton->units);
    free(newton->penalty);
    free(newton->sums);
    free(newton->factor);
    free(newton->step);
    free(newton);
}

static void release(Newton **newton) { destroy(*newton); }

/* With the model and the units in place. */
static bool prepare(Newton *newton, const Job *job, Error *error)
{
    const Design *design = &newton->model.design;
    const size_t n = design_width(design), size = softmax_size(&newton->model);
    if (!memory_admits((double)(3 + run_options(job->options)->threads) * (double)size * (double)size, error))
        return false;
    newton->ridge = penalty_of(job->options).ridge;
    const bool penalised = !penalty_is_zero(penalty_of(job->options));
    newton->sums = NEW(double, sums_length(size));
    newton->factor = NEW(double, size *size);
    newton->step = NEW(double, size);
    newton->penalty = NEW(double, n *n);
    OWNED double *images = NEW(double, n *n); /* by column: its raw weights, in their units */
    for (size_t j = 0; penalised && j < n; j++) {
        images[j * n + j] = 1;
        design_move(design, softmax_frame(&newton->model), NULL, images + j * n, images + j * n);
        for (size_t i = 0; i < n; i++)
            images[j * n + i] *= newton->units[i];
    }
    for (size_t j = 0; penalised && j < n; j++)
        multiply(images, n, n, images + j * n, newton->penalty + j * n);
    return true;
}

static bool load_units(Newton *newton, const Job *job, Error *error)
{
    const Names *terms = &newton->model.design.names;
    const PenaltyOptions *options = penalty_options(job->options);
    newton->units = NEW(double, terms->count);
    for (size_t j = 0; j < terms->count; j++)
        newton->units[j] = 1;
    if (options->standardize && options->ridge.tuning != TUNING_NONE) {
        if (!table_has(job->given, "term_unit"))
            return fail(error, "--standardize needs an --init model that was fitted with it");
        if (!table_get_array(job->given, "term_unit", (Axes){.rows = terms, .sparse = true}, newton->units,
                             error))
            return false;
    }
    newton->units[0] = options->penalize_intercept;
    return true;
}

static bool start_from_model(Newton *newton, const Job *job, Error *error)
{
    Softmax *model = &newton->model;
    if (!job->given)
        return fail(error, "a logistic step needs its --init model");
    if (!softmax_load(model, job->given, NULL, error) || !load_units(newton, job, error))
        return false;
    const size_t n = design_width(&model->design);
    model->raw = !model->active[0];
    for (size_t k = 0; model->raw && k < model->others.count; k++) {
        design_move(&model->design, model->design.frame, NULL, model->weights + k * n,
                    model->weights + k * n);
        model->weights[k * n] = 0;
    }
    return prepare(newton, job, error);
}

static void *start(const Job *job, Error *error)
{
    Newton *newton = NEW(Newton, 1);
    if (start_from_model(newton, job, error))
        return newton;
    destroy(newton);
    return NULL;
}

typedef struct {
    size_t column;
    Names seen;
} ClassList;

static void note_classes(void *context, void *part, const Rows *rows)
{
    (void)part;
    ClassList *list = context;
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    Error never; /* the store has already held the labels to their limit */
    rows_identify(rows, list->column, &list->seen, ids, &never);
}

static bool find_classes(Softmax *model, const Job *job, const Store *rows, Error *error)
{
    ClassList list = {schema_factors(job->schema)->count};
    const bool ok =
        rows->run(rows, &(Pass){&list, .commit = note_classes}, error) &&
        factor_sort_levels(job->formula->label, &list.seen, &model->classes, job->reporter, error);
    names_free(&list.seen);
    if (!ok)
        return false;
    for (size_t k = 1; k < model->classes.count; k++)
        names_append(&model->others, names_text(&model->classes, k));
    if (!model->others.count)
        return fail(error, "column \"%.60s\": every row has one class; a classifier needs two or more",
                    names_at(schema_targets(job->schema), 0));
    return true;
}

/* Finds the classes, the levels, the frame and the columns worth keeping, and starts from zero. */
static bool start_from_rows(Newton *newton, const Job *job, const Store *rows, Error *error)
{
    const Options *options = job->options;
    Softmax *model = &newton->model;
    SCOPED(grams_release)
    Grams *grams = find_classes(model, job, rows, error) ? grams_of_store(job, rows, error) : NULL;
    if (!grams)
        return false;
    Gram *gram = grams->grams[0];
    gram_recentre(gram);
    SCOPED(system_free) System system = {0}, raw = {0};
    SCOPED(screening_free) Screening screening = {0};
    const double tolerance = penalty_is_zero(penalty_of(options)) ? NEWTON_RANK_TOLERANCE : 0;
    if (!screen_gram(gram, tolerance, job->reporter, &model->design, &system, &screening, error) ||
        !softmax_check_offset(model, error))
        return false;
    model->raw = !job->formula->intercept;
    system_init(&raw, &model->design, gram, gram, FRAME_RAW, COLUMNS_FOR_SPARSITY);
    if (model->raw &&
        (!system_is_finite(&raw, error) || (tolerance > 0 && !system_keeps_digits(&raw, error))))
        return false;
    model->active = duplicate(screening.active, system.width, sizeof(bool));
    model->weights = NEW(double, softmax_size(model));
    newton->units = NEW(double, system.width);
    return system_penalty_units(&raw, penalty_options(options), newton->units, error) &&
           prepare(newton, job, error);
}

static double objective(const Newton *newton)
{
    const size_t n = design_width(&newton->model.design);
    double value = newton->sums[SUM_LOG_LIKELIHOOD];
    for (size_t a = 0; newton->ridge > 0 && a < softmax_size(&newton->model); a++)
        value -= newton->ridge / 2 * newton->model.weights[a] *
                 dot(newton->penalty + a % n * n, newton->model.weights + a / n * n, n);
    return value;
}

/* Sets the step and the Hessian's factor. Returns the gain that it promises; NaN if the Hessian is singular.
 */
static double find_step(Newton *newton)
{
    const Softmax *model = &newton->model;
    const size_t n = design_width(&model->design), size = softmax_size(model);
    OWNED double *gradient = duplicate(newton->sums + SUM_SCALARS, size, sizeof(double));
    OWNED double *floors = NEW(double, size);
    memcpy(newton->factor, newton->sums + SUM_SCALARS + size, size * size * sizeof(double));
    for (size_t a = 0; a < size; a++) {
        const double *penalty = newton->penalty + a % n * n;
        floors[a] = model->active[a % n] ? 0 : INFINITY;
        gradient[a] -= newton->ridge * dot(penalty, model->weights + a / n * n, n);
        add_scaled(newton->factor + a * size + a / n * n, newton->ridge, penalty, n);
    }
    cholesky_revealing(newton->factor, size, 1e-15, floors);
    memcpy(newton->step, gradient, size * sizeof(double));
    cholesky_solve(newton->factor, size, newton->step);
    for (size_t a = 0; newton->ridge == 0 && a < size; a++)
        if (model->active[a % n] && newton->factor[a * size + a] == 0)
            return NAN;
    return dot(gradient, newton->step, size) / 2;
}

/* After find_step. In this frame, the ridge on raw powers far from 0 can be so large as to hide the data. */
static bool check_pivots(const Newton *newton, const Job *job, Error *error)
{
    const size_t n = design_width(&newton->model.design), size = softmax_size(&newton->model);
    for (size_t a = 0; a < size; a++)
        if (newton->model.active[a % n] && pow(newton->factor[a * size + a], 2) <
                                               LEAST_PIVOT * newton->ridge * newton->penalty[a % n * (n + 1)])
            return refuse_lost_term(&newton->model.design, a % n, penalty_options(job->options), error);
    return true;
}

static bool refuse_separable(Error *error)
{
    return fail(
        error,
        "the terms separate some of the classes exactly, so the likelihood has no maximum; use --ridge");
}

static bool take_step(Newton *newton, Evaluation *evaluation, const Store *rows, Error *error)
{
    const size_t size = softmax_size(&newton->model);
    const double before = objective(newton);
    evaluation->step = newton->step;
    add_scaled(newton->model.weights, 1, newton->step, size);
    for (int halvings = 0; softmax_evaluate(evaluation, rows, error); halvings++) {
        if (objective(newton) >= before - 1e-11 * fabs(before) || halvings == MOST_HALVINGS)
            return true;
        add_scaled(newton->step, -0.5, newton->step, size);
        add_scaled(newton->model.weights, -1, newton->step, size);
    }
    return false;
}

/*
 * Steps until the scores stop moving. Without a ridge there may be no maximum. The classes are separable if
 * no row is mistaken, and some of them are if several steps in a row move the scores and gain nothing.
 */
static bool newton_maximise(Newton *newton, const Job *job, const Store *rows, size_t held_out, Error *error)
{
    const OptionalCount limit = iteration_options(job->options)->max_iterations;
    const size_t most = limit.given ? limit.value : MOST_ITERATIONS;
    Evaluation evaluation = {job, &newton->model, held_out, NULL, newton->sums};
    if (!softmax_evaluate(&evaluation, rows, error))
        return false;
    newton->converged = false;
    newton->iterations = 0;
    for (int idle = 0;; newton->iterations++) {
        const double gain = find_step(newton);
        if (newton->converged || newton->iterations == most)
            return true;
        idle = gain <= 1e-13 * fabs(objective(newton)) && evaluation.moved > 1e-3 ? idle + 1 : 0;
        if (newton->ridge == 0 &&
            (isnan(gain) || newton->sums[SUM_MISTAKES] == 0 || idle == IDLE_STEPS_WHEN_SEPARABLE))
            return refuse_separable(error);
        report_progress(job->reporter, "iteration %zu: log likelihood %.10g", newton->iterations,
                        newton->sums[SUM_LOG_LIKELIHOOD]);
        if (!take_step(newton, &evaluation, rows, error))
            return false;
        newton->converged = evaluation.moved <= SETTLED;
    }
}

/* Tries three ridges a decade, down from one that outweighs every term, each fit starting from the last. */
static bool choose_ridge(Newton *newton, const Job *job, const Store *rows, Error *error)
{
    const size_t n = design_width(&newton->model.design), size = softmax_size(&newton->model);
    if (!softmax_evaluate(&(Evaluation){job, &newton->model, NOT_FOUND, NULL, newton->sums}, rows, error))
        return false;
    double top = 0, fits[CV_STEPS] = {0};
    for (size_t j = 1; j < n; j++)
        if (newton->model.active[j])
            top =
                fmax(top, 10 * newton->sums[SUM_SCALARS + size + j * size + j] / newton->penalty[j * n + j]);
    top = top > 0 ? top : 1;
    OWNED double *initial = duplicate(newton->model.weights, size, sizeof(double));
    for (size_t fold = 0; fold < CV_FOLDS; fold++) {
        for (size_t step = 0; step < CV_STEPS; step++) {
            newton->ridge = (1 - 1.0 / CV_FOLDS) * top * pow(10, -(double)step / 3);
            if (!newton_maximise(newton, job, rows, fold, error))
                return false;
            fits[step] += newton->sums[SUM_HELD_OUT];
        }
        memcpy(newton->model.weights, initial, size * sizeof(double));
    }
    newton->ridge = top * pow(10, -(double)index_of_largest(fits, CV_STEPS) / 3);
    return true;
}

static void put_errors(const Newton *newton, Table *out)
{
    const Softmax *model = &newton->model;
    const Design *design = &model->design;
    const size_t n = design_width(design), size = softmax_size(model);
    OWNED double *errors = NEW(double, 2 * size);
    double *row = errors + size;
    for (size_t a = 0; a < size; a++) { /* the rows of L⁻¹, made raw */
        memset(row, 0, size * sizeof *row);
        row[a] = 1;
        solve_lower_transposed(newton->factor, size, row);
        for (size_t k = 0; k < model->others.count; k++)
            design_move(design, softmax_frame(model), NULL, row + k * n, row + k * n);
        for (size_t b = 0; b < size; b++)
            errors[b] = hypot(errors[b], row[b]);
    }
    for (size_t a = 0; a < size; a++)
        if (model->active[a % n])
            table_put(out, "std_error", names_at(&model->others, a / n), names_at(&design->names, a % n),
                      NULL, errors[a]);
}

static void put_model(const Newton *newton, const Job *job, Table *out)
{
    const Softmax *model = &newton->model;
    const Design *design = &model->design;
    OWNED Wide *weights = NEW(Wide, softmax_size(model));
    for (size_t a = 0; a < softmax_size(model); a++)
        weights[a] = wide(model->weights[a]);
    table_set_family(out, "logistic");
    table_put_text(out, "baseline", names_at(&model->classes, 0));
    weights_put(design, softmax_frame(model), model->active, &model->others, weights, out);
    if (newton->ridge == 0)
        put_errors(newton, out);
    if (options_given(job->options, OPTION(penalty, ridge)))
        table_put_value(out, "lambda", newton->ridge);
    table_put_value(out, "log_likelihood", newton->sums[SUM_LOG_LIKELIHOOD]);
    table_put_value(out, "iterations", (double)newton->iterations);
    table_put_value(out, "converged", newton->converged);
    design_save(design, model->active, out);
    for (size_t j = 0; penalty_options(job->options)->standardize && j < design_width(design); j++)
        if (model->active[j])
            table_put(out, "term_unit", NULL, names_at(&design->names, j), NULL, newton->units[j]);
    if (!newton->converged)
        report_warning(job->reporter,
                       "not converged after %zu iteration%s; continue from this model with --init",
                       newton->iterations, newton->iterations == 1 ? "" : "s");
}

/* Shards start from one model, so the sums need no names. */
static Axes axes_of_sums(const Newton *newton, Names *places)
{
    for (size_t i = 0; i < sums_length(softmax_size(&newton->model)); i++)
        names_add_format(places, "%zu", i + 1);
    return (Axes){.rows = places, .sparse = true};
}

static void save(const Job *job, const void *summary, Table *out)
{
    (void)job;
    SCOPED(names_free) Names places = {0};
    table_put_array(out, "stat_sum", axes_of_sums(summary, &places), ((const Newton *)summary)->sums);
}

static bool restore(const Job *job, void *summary, const Table *table, Error *error)
{
    (void)job;
    SCOPED(names_free) Names places = {0};
    return table_get_array(table, "stat_sum", axes_of_sums(summary, &places), ((Newton *)summary)->sums,
                           error);
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job, (void)error;
    Newton *newton = summary;
    add_scaled(newton->sums, 1, ((const Newton *)other)->sums, sums_length(softmax_size(&newton->model)));
    return true;
}

/* One whole step from --init. The likelihood and the standard errors are those at --init. */
static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    SCOPED(release) Newton *newton = start(job, error);
    if (!newton || !merge(job, newton, summary, error))
        return false;
    const double gain = find_step(newton), earlier = table_value(job->given, "iterations");
    if (newton->ridge == 0 && (isnan(gain) || newton->sums[SUM_MISTAKES] == 0))
        return refuse_separable(error);
    if (!check_pivots(newton, job, error))
        return false;
    newton->converged = gain <= SETTLED * SETTLED * fabs(objective(newton));
    newton->iterations = earlier >= 0 && earlier < 1e9 ? (size_t)earlier + 1 : 1;
    add_scaled(newton->model.weights, 1, newton->step, softmax_size(&newton->model));
    put_model(newton, job, out);
    return true;
}

static bool iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    SCOPED(release) Newton *newton = NEW(Newton, 1);
    if (!(job->given ? start_from_model(newton, job, error) : start_from_rows(newton, job, rows, error)))
        return false;
    if (fitting_options(job->options)->partial) {
        const bool ok =
            softmax_evaluate(&(Evaluation){job, &newton->model, NOT_FOUND, NULL, newton->sums}, rows, error);
        save(job, newton, out);
        return ok;
    }
    if ((penalty_of(job->options).open && !choose_ridge(newton, job, rows, error)) ||
        !newton_maximise(newton, job, rows, NOT_FOUND, error) || !check_pivots(newton, job, error))
        return false;
    put_model(newton, job, out);
    return true;
}

static const char *unmergeable(const Options *options)
{
    return !iteration_options(options)->init
               ? "logistic shards give one Newton step from a model; fit each with --init MODEL --partial"
           : penalty_options(options)->ridge.tuning == TUNING_AUTOMATIC
               ? "a cv penalty is chosen within one run; give a number"
               : NULL;
}

const Estimator logistic_estimator = {
    .command = COMMAND_FIT,
    .name = "logistic",
    .summary = "logistic and softmax regression",
    .example = "prml-fit logistic -y stimulus neurons.csv | prml-show\n"
               "prml-fit logistic -y Species --ridge 1 iris.csv",
    .options = OPTIONS(SUPERVISED_OPTIONS, TERM_OPTIONS, OPTION(penalty, ridge), OPTION_GROUP(iteration)),
    .variables = VARIABLES_FACTORS,
    .target = TARGET_LABEL,
    .init_has_terms = true,
    .check = term_options_check,
    .unmergeable = unmergeable,
    .summary_size = grams_size,
    .start = start,
    .merge = merge,
    .destroy = destroy,
    .solve = solve,
    .save = save,
    .restore = restore,
    .iterate = iterate,
};
