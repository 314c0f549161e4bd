/*
 * A t is a Gaussian whose precision each row multiplies by a hidden gamma variate (PRML 2.161). For a row of
 * d cells at the squared distance Δ², that has the expectation u = (ν + d)/(ν + Δ²), so EM weights the row by
 * u. With D(x) = ln x - ψ(x), twice the slope of the log likelihood in ν is the sum of the gains D(ν/2) -
 * D((ν + d)/2), less that of the losses u - 1 - ln u.
 */
#include "family/elliptical/expectation.h"

#include "family/ascent.h"
#include "family/posterior/prior.h"
#include "num/completion.h"
#include "num/densities.h"

static void score_dof(double dof, double cells, const double *distances, const double *weights, size_t count,
                      HiddenShapeScore *score)
{
    double weight = 0, loss = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double precision = (dof + cells) / (dof + distances[i]);
        weight += weights[i];
        loss += weights[i] * half_deviance(1, 1, precision);
        squares += weights[i] * (1 - precision) * (1 - precision);
    }
    score->gain += weight * (digamma_remainder(dof / 2) - digamma_remainder((dof + cells) / 2));
    score->gain_slope +=
        weight * (trigamma_remainder((dof + cells) / 2) / (dof + cells) - trigamma_remainder(dof / 2) / dof);
    score->loss += loss;
    score->loss_slope -= squares / (dof + cells);
}

/* Sets the weights of one pattern's rows, times u. */
static void expect_pattern(const Elliptical *from, const Completion *completion, size_t pattern,
                           double *weights, EllipticalTotals *totals)
{
    const GapPatterns *patterns = completion->patterns;
    const size_t first = patterns->starts[pattern], end = patterns->starts[pattern + 1];
    const double dof = from->dof, cells = (double)(patterns->width - pattern_gap_count(patterns, pattern));
    const double peak = student_log_peak(dof, cells) - completion->log_determinants[pattern] / 2;
    double weight = 0, fall = 0;
    for (size_t i = first; i < end; i++) {
        const double own = patterns->weights[i], distance = completion->distances[i];
        weight += own;
        fall += own * student_log_fall(dof, cells, distance);
        weights[i] = isinf(dof) ? own : own * (dof + cells) / (dof + distance);
    }
    totals->weight += weight;
    totals->log_likelihood += weight * peak - fall;
    if (from->scores_dof)
        score_dof(fmin(dof, MOST_DOF), cells, completion->distances + first, patterns->weights + first,
                  end - first, &totals->dof_score);
}

void elliptical_expect(const Elliptical *from, const Rows *rows, Shape shape, double *mean, double *scatter,
                       EllipticalTotals *totals)
{
    SCOPED(gap_patterns_free) GapPatterns patterns = gap_patterns_of(rows, shape.width);
    SCOPED(completion_free) Completion completion = completion_of(&patterns, from->normal);
    OWNED double *weights = NEW(double, rows->count);
    for (size_t pattern = 0; pattern < patterns.patterns; pattern++)
        expect_pattern(from, &completion, pattern, weights, totals);
    completion_add_moments(&completion, weights, patterns.weights, shape, mean, scatter);
}

/* In the order of the data's variables. NULL on failure. */
static Normal *read_normal(const Job *job, const Table *table, Arena *arena, Error *error)
{
    SCOPED(names_free) Names rows = {0};
    if (!prior_rows(job, table, "mean", &rows, error))
        return NULL;
    return normals_load(arena, table, NULL, &rows, USE_PREDICT, error);
}

static bool read_given(const Job *job, const char *family, EllipticalSummary *summary, Error *error)
{
    if (!ascent_check_family(job->given, family, error))
        return false;
    Normal *normal = read_normal(job, job->given, &summary->arena, error);
    summary->from.normal = normal;
    return normal &&
           (!options_marginalize(job->options) || normals_invert(&summary->arena, normal, 1, error));
}

EllipticalSummary *elliptical_start(const Job *job, const char *family, Shape shape, Error *error)
{
    const size_t size = mean_size(shape) + shape_size(shape);
    if (!memory_admits((double)size, error))
        return NULL;
    EllipticalSummary *summary = allocate(1, sizeof *summary + size * sizeof(double));
    summary->shape = shape;
    summary->from =
        job->sibling ? ((const EllipticalSummary *)job->sibling)->from : (Elliptical){NULL, INFINITY};
    if (job->sibling || !job->given || read_given(job, family, summary, error))
        return summary;
    elliptical_destroy(summary);
    error_prefix(error, "--init: ");
    return NULL;
}

bool elliptical_add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    (void)job;
    (void)error;
    EllipticalSummary *ours = summary;
    double *scatter = ours->moments + mean_size(ours->shape);
    if (ours->from.normal) {
        elliptical_expect(&ours->from, rows, ours->shape, ours->moments, scatter, &ours->totals);
        return true;
    }
    const Selection all = rows_selection(rows);
    moments_add(ours->shape, ours->moments, scatter, &all);
    ours->totals.weight = ours->moments[0];
    return true;
}

/* The totals, as a model names them. */
static const struct {
    const char *name;
    size_t offset;
} totals[] = {
    {"stat_rows", offsetof(EllipticalTotals, weight)},
    {"stat_log_likelihood", offsetof(EllipticalTotals, log_likelihood)},
    {"stat_gain", offsetof(EllipticalTotals, dof_score.gain)},
    {"stat_loss", offsetof(EllipticalTotals, dof_score.loss)},
    {"stat_gain_slope", offsetof(EllipticalTotals, dof_score.gain_slope)},
    {"stat_loss_slope", offsetof(EllipticalTotals, dof_score.loss_slope)},
};

static double *total_at(EllipticalTotals *all, size_t index)
{
    return (double *)((char *)all + totals[index].offset);
}

bool elliptical_merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    (void)error;
    EllipticalSummary *ours = summary;
    const EllipticalSummary *theirs = other;
    EllipticalTotals added = theirs->totals;
    moments_pool(ours->shape, ours->moments, theirs->moments);
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        *total_at(&ours->totals, i) += *total_at(&added, i);
    return true;
}

void elliptical_destroy(void *summary)
{
    arena_free(&((EllipticalSummary *)summary)->arena);
    free(summary);
}

void elliptical_save(const Job *job, const void *summary, Table *out)
{
    const EllipticalSummary *ours = summary;
    EllipticalTotals saved = ours->totals;
    moments_save(out, ours->shape, schema_variables(job->schema), ours->moments);
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        table_put_value(out, totals[i].name, *total_at(&saved, i));
}

bool elliptical_restore(const Job *job, void *summary, const Table *table, Error *error)
{
    EllipticalSummary *ours = summary;
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        if (!parameters_get(table, totals[i].name, NULL, i ? BOUND_NONE : BOUND_POSITIVE,
                            total_at(&ours->totals, i), error))
            return false;
    return moments_restore(table, ours->shape, schema_variables(job->schema), ours->moments, error);
}

bool elliptical_has_settled(const Job *job, const EllipticalSummary *summary, const Table *solved)
{
    SCOPED(arena_free) Arena arena = {0};
    Error ignored;
    const Normal *after = summary->from.normal ? read_normal(job, solved, &arena, &ignored) : NULL;
    return after && normals_agree(summary->from.normal, after);
}

bool elliptical_check_options(const Options *options, Error *error)
{
    if (!options_marginalize(options)) {
        if (options_given(options, OPTION_GROUP(iteration)))
            return fail_usage(error, "--%s does not apply to this fit without --missing marginalize",
                              iteration_options(options)->init ? "init" : "max-iter");
        return true;
    }
    if (covariance_options(options)->unbiased)
        return fail_usage(
            error, "--unbiased does not apply to --missing marginalize, which maximises the likelihood");
    if (stepping_options(options)->step.given)
        return fail_usage(error, "--step needs whole rows of a Gaussian; leave out --missing marginalize");
    return true;
}
