/* Logistic posteriors in use (PRML 4.5.2). */
#include "family/glm/classifier.h"
#include "family/glm/gaussian_weights.h"
#include "num/matrix.h"

typedef struct {
    GlmClassifier *classifier;
    GaussianWeights gaussian;
    size_t *unknowns;   /* by weight, or NOT_FOUND */
    size_t own_scratch; /* where its own starts: a number for each unknown, and then for each weight */
    bool draws_weights;
} Laplace;

static void release(void *laplace) { gaussian_weights_free(&((Laplace *)laplace)->gaussian); }

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    Laplace *laplace = arena_object(&model->arena, sizeof *laplace, release);
    model->state = laplace;
    laplace->draws_weights = use == USE_DRAW && !drawing_options(options)->at;
    if (laplace->draws_weights && drawing_options(options)->predictive)
        return fail_usage(error, "--predictive draws classes for given rows; name their file with --at");
    laplace->classifier = glm_classifier_load(model, table, options, error);
    if (!laplace->classifier)
        return false;
    const Glm *glm = &laplace->classifier->glm;
    const GaussianWeights *gaussian = &laplace->gaussian;
    if (glm->likelihood.link->moderation == 0)
        return fail(error, "a posterior's link is logit or probit; correct the model");
    if (!gaussian_weights_load(&laplace->gaussian, glm, table, error))
        return false;
    laplace->unknowns =
        memset(ARENA_NEW(&model->arena, size_t, glm_size(glm)), 0xFF, glm_size(glm) * sizeof(size_t));
    for (size_t i = 0; i < gaussian->names.count; i++)
        laplace->unknowns[gaussian->weights[i]] = i;
    if (laplace->draws_weights)
        outputs_add_each(&model->outputs, "", &gaussian->names);
    else
        glm_classifier_open(model, laplace->classifier, table, use);
    laplace->own_scratch = model->scratch;
    model->scratch += gaussian->names.count + glm_size(glm);
    return glm_diagnosis_load(&laplace->classifier->diagnosis, model, glm, table, options, error);
}

/* The score's variance φᵀSφ. */
static double variance_of(const Laplace *laplace, const DesignRow *row, double *terms)
{
    const size_t n = laplace->gaussian.names.count;
    memset(terms, 0, n * sizeof *terms);
    for (size_t i = 0; i < row->count; i++) {
        const size_t unknown = laplace->unknowns[design_row_column(row, i)];
        if (unknown != NOT_FOUND)
            terms[unknown] = row->values[i];
    }
    solve_lower(laplace->gaussian.factor, n, terms);
    return dot(terms, terms, n);
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Laplace *laplace = model->state;
    const Glm *glm = &laplace->classifier->glm;
    DesignRow row;
    const QueryStatus status = glm_classifier_score(laplace->classifier, glm->weights, query, &row);
    if (status != QUERY_ANSWERED)
        return status;
    const double variance =
        glm->classes.count == 2 ? variance_of(laplace, &row, query->scratch + laplace->own_scratch) : 0;
    const GlmDiagnosis *diagnosis = &laplace->classifier->diagnosis;
    if (diagnosis->diagnostics.confidence)
        glm_put_bounds(diagnosis, glm, query->scratch[1], sqrt(variance), query->out);
    /* κ of PRML 4.154 */
    return glm_classifier_decide(laplace->classifier, query,
                                 1 / sqrt(1 + glm->likelihood.link->moderation * variance));
}

/* They lie in the scratch. */
static double *draw_weights(const Laplace *laplace, const Query *query)
{
    const GaussianWeights *gaussian = &laplace->gaussian;
    const Glm *glm = &laplace->classifier->glm;
    const size_t n = gaussian->names.count;
    double *noise = query->scratch + laplace->own_scratch, *weights = noise + n;
    random_normals(query->random, noise, n);
    solve_lower_transposed(gaussian->factor, n, noise);
    memcpy(weights, glm->weights, glm_size(glm) * sizeof *weights);
    for (size_t i = 0; i < n; i++)
        weights[gaussian->weights[i]] += noise[i];
    return weights;
}

static QueryStatus predict_drawn(const Model *model, const Query *query)
{
    const Laplace *laplace = model->state;
    DesignRow row;
    const QueryStatus status =
        glm_classifier_score(laplace->classifier, draw_weights(laplace, query), query, &row);
    return status == QUERY_ANSWERED ? glm_classifier_decide(laplace->classifier, query, 1) : status;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Laplace *laplace = model->state;
    const GaussianWeights *gaussian = &laplace->gaussian;
    const Glm *glm = &laplace->classifier->glm;
    double *weights = draw_weights(laplace, query);
    if (!laplace->draws_weights)
        return glm_classifier_draw(laplace->classifier, weights, query);
    for (size_t first = 0; first < glm_size(glm); first += design_width(&glm->design))
        design_move(&glm->design, glm->design.frame, NULL, weights + first, weights + first);
    for (size_t i = 0; i < gaussian->names.count; i++)
        query->out[i] = weights[gaussian->weights[i]];
    return QUERY_ANSWERED;
}

const Family logistic_posterior_family = {
    .name = "logistic-posterior",
    .kind = FAMILY_CLASSIFIER,
    .options = OPTIONS(OPTION(prediction, scores), OPTION(prediction, confidence), OPTION(drawing, at),
                       OPTION(drawing, predictive)),
    .load = load,
    .predict = predict,
    .predict_drawn = predict_drawn,
    .draw = draw};
