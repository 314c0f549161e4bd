#include "family/regression/lms.h"

#include "design/expansion.h"
#include "family/regression/least_squares.h"
#include "num/matrix.h"

enum { MOST_COPIES = 10000, ROWS_PER_TERM_AT_FULL_STEP = 100, AVERAGING_POWER = 10 };

/* Steps that overshoot have diverged if they leave this many times the squared error that they began with. */
#define DIVERGED 4

typedef struct {
    Grams *grams; /* for the residuals of the final weights */
    const Job *job;
    Design design;
    DesignBinding binding;
    double *weights, *initial, *average; /* by target and column */
    double *row, *scratch;
    double decay;         /* --ridge over the total weight */
    double seen, longest; /* the weight so far, and the largest ‖φ‖² */
    bool overshot;
} Learner;

void lms_destroy(void *summary)
{
    Learner *learner = summary;
    grams_destroy(learner->grams);
    design_free(&learner->design);
    free(learner->weights);
    design_binding_free(&learner->binding);
    free(learner);
}

static bool read_initial(Learner *learner, const Job *job, Error *error)
{
    const Axes axes = {schema_targets(job->schema), &learner->design.names, .sparse = true};
    if (!table_is(job->given, "linear"))
        return fail(error, "--init is a %s model; give a linear one", job->given->family);
    if (!table_get_array(job->given, "coefficient", axes, learner->weights, error))
        return fail_within(error, "--init has other terms or targets: ");
    return true;
}

static bool learner_init(Learner *learner, const Job *job, const Names *levels, Error *error)
{
    Design *design = &learner->design;
    if (!gram_design(learner->grams->grams[0], design, job->reporter, error) ||
        !design_bind(&learner->binding, design, job->formula, levels, error))
        return false;
    const size_t n = design_width(design), size = n * schema_targets(job->schema)->count;
    learner->weights = NEW(double, 3 * size + n + design_scratch(design));
    learner->initial = learner->weights + size;
    learner->average = learner->initial + size;
    learner->row = learner->average + size;
    learner->scratch = learner->row + n;
    if (job->given && !read_initial(learner, job, error))
        return false;
    memcpy(learner->initial, learner->weights, size * sizeof(double));
    memcpy(learner->average, learner->weights, size * sizeof(double));
    return true;
}

/* Takes over `grams`, whose levels are all that there will be. `levels` are the rows', if there are factors.
 */
static Learner *learner_new(const Job *job, Grams *grams, const Names *levels, Error *error)
{
    if (!grams)
        return NULL;
    Learner *learner = NEW(Learner, 1);
    learner->grams = grams;
    if (learner_init(learner, job, levels, error))
        return learner;
    lms_destroy(learner);
    return NULL;
}

/* Without --step, η‖φ‖² ≤ 1, so no step overshoots; it falls as 1/√N, so that the noise averages out. */
static double step_size(const Learner *learner, const Options *options)
{
    const double full_step_rows = ROWS_PER_TERM_AT_FULL_STEP * (double)design_width(&learner->design);
    return stepping_options(options)->step.given
               ? stepping_options(options)->step.value
               : 1 / ((learner->longest + learner->decay) * sqrt(1 + learner->seen / full_step_rows));
}

static void update(Learner *learner, const Job *job, const double *targets, double offset, double length,
                   double weight)
{
    const size_t n = design_width(&learner->design);
    const double step = step_size(learner, job->options);
    const bool averaging = !stepping_options(job->options)->step.given;
    /* Only a huge weight comes as several copies at a time. Their steps sum as a geometric series. */
    const double gain = weight <= 1 ? step * weight : (1 - pow(1 - step * length, round(weight))) / length;
    const double kept =
        weight <= 1 ? 1 - step * weight * learner->decay : pow(1 - step * learner->decay, round(weight));
    learner->overshot |= step * (length + learner->decay) > 2;
    learner->seen += weight;
    for (size_t t = 0; t < schema_targets(job->schema)->count; t++) {
        double *w = learner->weights + t * n;
        const double residual = targets[t] - offset - dot(w, learner->row, n);
        for (size_t j = !penalty_options(job->options)->penalize_intercept; learner->decay > 0 && j < n; j++)
            w[j] *= kept;
        add_scaled(w, gain * residual, learner->row, n);
    }
    /* The normalised rule reports an average that favours the latest weights (Shamir and Zhang 2013). */
    const double share = fmin(1, AVERAGING_POWER * weight / learner->seen);
    for (size_t at = 0; averaging && at < n * schema_targets(job->schema)->count; at++)
        learner->average[at] += share * (learner->weights[at] - learner->average[at]);
}

static void learn(Learner *learner, const Job *job, const Rows *rows)
{
    const Design *design = &learner->design;
    for (size_t i = 0; i < rows->count; i++) {
        DesignRow row;
        design_expand_bound(&learner->binding, NULL, rows, i, learner->scratch, &row);
        design_row_spread_out(&row, design_width(design), learner->row);
        learner->row[0] = job->formula->intercept;
        const double length = dot(learner->row, learner->row, design_width(design)),
                     weight = rows_weight(rows, i);
        const size_t copies = (size_t)fmin(ceil(weight), MOST_COPIES);
        learner->longest = fmax(learner->longest, length);
        for (size_t copy = 0; length > 0 && copy < copies; copy++)
            update(learner, job, rows_at(rows, i) + job->formula->variables.count, row.offset, length,
                   weight / (double)copies);
    }
}

void *lms_start(const Job *job, Error *error)
{
    return learner_new(job, grams_start(job, error), NULL, error);
}

static bool refuse_divergence(const Job *job, Error *error)
{
    return !stepping_options(job->options)->step.given
               ? fail(error, "the terms overflow; rescale the data")
               : fail(error, "LMS diverged; use a smaller --step, or leave it out for a normalised one");
}

static bool check_finite(const Learner *learner, const Job *job, Error *error)
{
    const size_t size = design_width(&learner->design) * schema_targets(job->schema)->count;
    if (!isfinite(dot(learner->weights, learner->weights, size)))
        return refuse_divergence(job, error);
    return true;
}

bool lms_add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    Learner *learner = summary;
    learn(learner, job, rows);
    return check_finite(learner, job, error) && grams_add(job, learner->grams, rows, error);
}

static double squared_error(const System *system, const double *weights, Wide *widened)
{
    for (size_t at = 0; at < system->width * system->targets; at++)
        widened[at] = wide(weights ? weights[at] : 0);
    return system_squared_error(system, widened);
}

/* That of the ridge which the steps approach; NaN without one. */
static double effective_dof_of(const Job *job, const System *system, const bool *active, const Wide *weights)
{
    const Penalty penalty = penalty_of(job->options);
    if (penalty_is_zero(penalty))
        return NAN;
    OWNED double *units = NEW(double, system->width);
    for (size_t j = 0; j < system->width; j++)
        units[j] = j > 0 || penalty_options(job->options)->penalize_intercept;
    return penalty_effective_dof(system, &(PenaltyProblem){active, units, penalty}, weights);
}

bool lms_solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Learner *learner = summary;
    const Gram *gram = learner->grams->grams[0];
    SCOPED(system_free) System system = {0};
    system_init(&system, &learner->design, gram, gram, FRAME_RAW, COLUMNS_FOR_SPARSITY);
    if (!system_is_finite(&system, error))
        return false;
    OWNED Wide *weights = NEW(Wide, system.width * system.targets);
    const double at_start =
        fmax(squared_error(&system, NULL, weights), squared_error(&system, learner->initial, weights));
    const double *final = !stepping_options(job->options)->step.given ? learner->average : learner->weights;
    if (!(squared_error(&system, final, weights) <= DIVERGED * at_start) && learner->overshot)
        return refuse_divergence(job, error);
    OWNED bool *active = memset(NEW(bool, system.width), true, system.width);
    active[0] = job->formula->intercept;
    linear_model_put(job, &system, active, weights, effective_dof_of(job, &system, active, weights), out);
    if (options_given(job->options, OPTION(penalty, ridge)))
        table_put_value(out, "lambda", penalty_options(job->options)->ridge.value);
    table_put_value(out, "iterations", (double)stepping_options(job->options)->epochs);
    return true;
}

static void learn_chunk(void *context, void *part, const Rows *rows)
{
    (void)part;
    learn(context, ((Learner *)context)->job, rows);
}

bool lms_iterate(const Job *job, const Store *rows, Table *out, Error *error)
{
    Learner *learner = learner_new(job, grams_of_store(job, rows, error), rows->levels, error);
    if (!learner)
        return false;
    learner->job = job;
    learner->decay = penalty_of(job->options).ridge / rows->weight;
    bool ok = true;
    for (size_t epoch = 0; ok && epoch < stepping_options(job->options)->epochs; epoch++) {
        report_progress(job->reporter, "epoch %zu", epoch + 1);
        ok = rows->run(rows, &(Pass){learner, .commit = learn_chunk}, error) &&
             check_finite(learner, job, error);
    }
    ok = ok && lms_solve(job, learner, out, error);
    lms_destroy(learner);
    return ok;
}
