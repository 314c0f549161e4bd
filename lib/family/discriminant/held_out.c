/*
 * LDA and QDA without one of their rows, in closed form. Take a row x of weight w out of class c, which has
 * the weight N. The mean moves away, so that x lies N/(N - w) times as far from it. The scatter loses
 * wN/(N - w) (x - μ)(x - μ)ᵀ. Where the covariance is that scatter over m, and has been whitened to I, it is
 * now (m/m')(I - b uuᵀ), for the whitened u = x - μ and b = wN/((N - w) m). Sherman and Morrison's formula
 * inverts that, and its determinant is (m/m')^D (1 - b‖u‖²).
 */
#include "family/discriminant/classifier.h"
#include "num/densities.h"
#include "num/matrix.h"

typedef struct ClassWeights {
    const double *weights;
    double total;
    bool unbiased, fixed_priors;
    const double *whitened_means; /* if the classes share their covariance */
} ClassWeights;

bool classifier_prepare_holding_out(Model *model, Classifier *classifier, const ClassMeans *means,
                                    const Table *table, const Options *options, Error *error)
{
    const Names *classes = classifier->decision.classes;
    ClassWeights *held = ARENA_NEW(&model->arena, ClassWeights, 1);
    double *weights = ARENA_NEW(&model->arena, double, classes->count);
    if (!table_get_array(table, "stat_weight", (Axes){classes}, weights, error))
        return false;
    *held = (ClassWeights){weights, sum_of(weights, classes->count), covariance_options(options)->unbiased,
                           options_given(options, OPTION(classifier, priors))};
    const double *centre;
    if (classifier->normals[0].factor == classifier->normals[1].factor)
        held->whitened_means = class_means_whiten(means, classifier->normals, &centre, &model->arena);
    classifier->class_weights = held;
    model->scratch += classifier->normals->shape.width;
    return true;
}

/* The covariance without the row. */
typedef struct {
    const double *u;
    double b, remainder, ratio; /* the last two are 1 - b‖u‖² and m'/m */
    double stretch;             /* N/(N - w), or infinite if the class had no other row */
} Downdate;

static Downdate downdate(const Classifier *classifier, size_t own, const Query *query, double *u)
{
    const ClassWeights *held = classifier->class_weights;
    const bool pooled = held->whitened_means != NULL;
    const double w = query->held_out->weight, weight = held->weights[own];
    const bool alone = weight - w <= 1e-12 * weight;
    const double means = pooled ? (double)classifier->rule.classes : 1;
    const double m = (pooled ? held->total : weight) - (held->unbiased ? means : 0);
    const double stretch = alone ? INFINITY : weight / (weight - w), b = alone ? 0 : w * stretch / m;
    const double remainder = 1 - b * normal_distance(&classifier->normals[own], query->numbers, u);
    return (Downdate){u, b, remainder, (m - w + (alone && held->unbiased)) / m, stretch};
}

/* Class k's squared distance before the downdate. It leaves the whitened x - μₖ in the scratch. */
static double distance_to(const Classifier *classifier, size_t k, size_t own, const double *u,
                          const Query *query)
{
    const size_t d = classifier->normals->shape.width;
    const double *means = classifier->class_weights->whitened_means;
    if (!means)
        return normal_distance(&classifier->normals[k], query->numbers, query->scratch);
    for (size_t j = 0; j < d; j++)
        query->scratch[j] = u[j] + (means[own * d + j] - means[k * d + j]);
    return dot(query->scratch, query->scratch, d);
}

bool classifier_score_held_out(const Classifier *classifier, const Query *query, double *scores)
{
    const ClassWeights *held = classifier->class_weights;
    const size_t count = classifier->rule.classes, d = classifier->normals->shape.width;
    const size_t found = names_find_text(classifier->decision.classes, query->held_out->label);
    const size_t own = found == NOT_FOUND ? 0 : found; /* only a row of weight 0 can have another class */
    const Downdate without = downdate(classifier, own, query, query->scratch + d);
    if (!(without.remainder > LEAST_REMAINDER && without.ratio > 0) || (isinf(without.stretch) && count == 2))
        return false;
    for (size_t k = 0; k < count; k++) {
        const Normal *normal = &classifier->normals[k];
        double distance = distance_to(classifier, k, own, without.u, query);
        double log_determinant = normal->log_determinant;
        if (normal->factor == classifier->normals[own].factor) {
            const double along = dot(query->scratch, without.u, d);
            distance = without.ratio * (distance + without.b * along * along / without.remainder);
            log_determinant += log(without.remainder) - (double)d * log(without.ratio);
        }
        scores[k] = classifier->rule.log_priors[k] - log_determinant / 2;
        if (k == own && isinf(without.stretch))
            scores[k] = -INFINITY;
        else if (k == own)
            scores[k] -= distance * without.stretch * without.stretch / 2 +
                         (held->fixed_priors ? 0 : log(without.stretch));
        else
            scores[k] -= distance / 2;
    }
    return true;
}
