#include "family/discriminant/decision.h"

#include <math.h>

#include "num/densities.h"
#include "num/kernels.h"
#include "num/normal.h"

const Names *classes_load(const Table *table, const char *parameter, Arena *arena, Error *error)
{
    Names *classes = arena_names(arena);
    table_names(table, parameter, FIELD_COMPONENT, classes);
    if (classes->count >= 2)
        return classes;
    error_set(error, STATUS_FAILED, "the model needs a \"%s\" for each of two or more classes; add them",
              parameter);
    return NULL;
}

void classes_name_draws(Outputs *outputs, const Table *table, const Names *classes)
{
    const char *target = table_text(table, "target");
    outputs_add(outputs, "", target && *target ? target : "label", classes);
}

bool priors_put(const Options *options, const Names *classes, const double *weights, Table *out, Error *error)
{
    OWNED double *priors = NEW(double, classes->count);
    const double total = sum_of(weights, classes->count);
    for (size_t k = 0; k < classes->count; k++)
        priors[k] = weights[k] / total;
    if (!priors_apply(options, classes, priors, error))
        return false;
    table_put_array(out, "prior", (Axes){classes}, priors);
    return true;
}

double *priors_load(const Table *table, const Options *options, const Names *classes, Arena *arena,
                    Error *error)
{
    double *priors = ARENA_NEW(arena, double, classes->count);
    const bool ok = table_get_probabilities(table, "prior", (Axes){classes}, classes->count, priors, error) &&
                    priors_apply(options, classes, priors, error);
    return ok ? priors : NULL;
}

bool priors_apply(const Options *options, const Names *classes, double *priors, Error *error)
{
    const ClassPriors *wanted = &classifier_options(options)->priors;
    const Assignments *given = &wanted->shares;
    if (!wanted->uniform && !given->names.count)
        return true;
    SCOPED(buffer_free) Buffer ours = {0}, theirs = {0};
    bool named = classifier_options(options)->of_subsets || given->names.count == classes->count;
    for (size_t k = 0; k < classes->count; k++)
        named &= names_find_text(&given->names, names_text(classes, k)) != NOT_FOUND;
    if (given->names.count && !named)
        return fail(error, "--priors names %s, but the classes are %s; give each class once",
                    names_listed(&given->names, &ours), names_listed(classes, &theirs));
    double sum = 0;
    for (size_t k = 0; k < classes->count; k++) {
        priors[k] = given->names.count ? given->values[names_find(&given->names, names_at(classes, k))] : 1;
        sum += priors[k];
    }
    if (sum == 0)
        return fail(error, "--priors gives 0 to all of %s; give one of them more",
                    names_listed(classes, &theirs));
    for (size_t k = 0; k < classes->count; k++)
        priors[k] /= sum;
    return true;
}

void discriminants_prepare(Discriminants *linear, Arena *arena)
{
    const size_t stride = panel_stride(linear->classes);
    double *panel = panel_aligned(ARENA_NEW(arena, double, (linear->width + 1) * stride + PANEL_ALIGNMENT));
    for (size_t k = 0; k < linear->classes; k++) {
        panel[k] = linear->offsets[k];
        for (size_t j = 0; j < linear->width; j++)
            panel[(j + 1) * stride + k] = linear->weights[k * linear->width + j];
    }
    linear->by_variable = panel;
}

void discriminants_at(const Discriminants *linear, const double *x, double *scores)
{
    const double *offsets = linear->by_variable, *weights = offsets + panel_stride(linear->classes);
    DISPATCH(kernel_centred_products)
    (weights, offsets, linear->centre, x, linear->width, linear->classes, scores);
}

BayesRule bayes_rule_of(const double *priors, size_t count, Arena *arena)
{
    double *logs = ARENA_NEW(arena, double, count), *totals = ARENA_NEW(arena, double, count);
    for (size_t k = 0; k < count; k++) {
        logs[k] = log(priors[k]);
        totals[k] = priors[k] + (k ? totals[k - 1] : 0);
    }
    return (BayesRule){.classes = count, .log_priors = logs, .cumulative_priors = totals};
}

void bayes_rule_at(const BayesRule *rule, Observation row, double *scratch, double *scores)
{
    const ComponentMethods *methods = rule->component->methods;
    for (size_t k = 0; k < rule->classes; k++)
        scores[k] = rule->log_priors[k] + methods->log_density(rule->densities, k, row, scratch);
}

static void add_series(Outputs *outputs, OutputKind kind, const char *prefix, const Names *classes)
{
    outputs->series[kind] = (OutputSeries){outputs->names.count, 1, classes->count};
    outputs_add_each(outputs, prefix, classes);
}

void decision_columns(const Decision *decision, Outputs *outputs)
{
    outputs_add(outputs, "", "predicted", decision->classes);
    if (decision->probabilities)
        add_series(outputs, OUTPUT_PROBABILITY, "p_", decision->classes);
    if (decision->scores)
        add_series(outputs, OUTPUT_SCORE, "score_", decision->classes);
    if (decision->scores && decision->planes)
        outputs_add(outputs, "", "margin", NULL);
}

void decision_name_predictions(const Job *job, const Names *classes, Outputs *outputs)
{
    const bool least_squares = classifier_options(job->options)->method == METHOD_LEAST_SQUARES;
    decision_columns(&(Decision){classes, .probabilities = !least_squares, .scores = least_squares}, outputs);
}

/* The distance to the nearest boundary of the best class: the least of (δ_best - δₖ) / ‖w_best - wₖ‖. */
static double margin(const Planes *planes, const double *scores, size_t best)
{
    const size_t width = planes->terms->count + 1;
    double nearest = INFINITY;
    for (size_t k = 0; k < planes->classes->count; k++) {
        double square = 0;
        for (size_t j = 1; j < width; j++) {
            const double gap = planes->coefficients[best * width + j] - planes->coefficients[k * width + j];
            square += gap * gap;
        }
        if (square > 0)
            nearest = fmin(nearest, (scores[best] - scores[k]) / sqrt(square));
    }
    return isinf(nearest) ? NAN : nearest;
}

static void put_probabilities(const double *scores, size_t count, size_t best, double *out)
{
    double sum = 0;
    for (size_t k = 0; k < count; k++) {
        out[k] = exp(scores[k] - scores[best]);
        sum += out[k];
    }
    for (size_t k = 0; k < count; k++)
        out[k] /= sum;
}

QueryStatus decide(const Decision *decision, const double *scores, double shift, double *out)
{
    const size_t count = decision->classes->count, best = index_of_largest(scores, count);
    if (!isfinite(scores[best]))
        return QUERY_UNKNOWN;
    out[0] = (double)best;
    double *next = out + 1;
    if (decision->probabilities) {
        put_probabilities(scores, count, best, next);
        next += count;
    }
    for (size_t k = 0; decision->scores && k < count; k++)
        next[k] = scores[k] + shift;
    if (decision->scores && decision->planes)
        next[count] = margin(decision->planes, scores, best);
    return QUERY_ANSWERED;
}
