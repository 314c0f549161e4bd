#include "family/glm/classifier.h"

#include "family/terms.h"
#include "num/normal.h"

static void release(void *contents)
{
    GlmClassifier *classifier = contents;
    glm_free(&classifier->glm);
    names_free(&classifier->terms);
}

/* The log odds include those of the classes' shares of the rows, so other priors shift them (PRML 1.5.4). */
static bool move_intercepts(Glm *glm, const Table *table, const Options *options, Error *error)
{
    const size_t count = glm->classes.count;
    if (!likelihood_is_softmax(&glm->likelihood))
        return fail_usage(error,
                          "--priors moves log odds, and so needs the logit link; use --threshold or --loss");
    if (!table_has(table, "share"))
        return fail(error,
                    "--priors needs each class's \"share\" of the rows, which the model lacks; fit it again");
    OWNED double *shares = NEW(double, count);
    OWNED double *priors = NEW(double, count);
    if (!table_get_probabilities(table, "share", (Axes){&glm->classes}, count, shares, error) ||
        !priors_apply(options, &glm->classes, priors, error))
        return false;
    for (size_t k = 0; k < count; k++) {
        if (!(priors[k] > 0 && shares[k] > 0))
            return fail(error,
                        "the class \"%.60s\" has a %s of 0, which no intercept can express; give it some %s",
                        names_at(&glm->classes, k), priors[k] > 0 ? "share" : "prior",
                        priors[k] > 0 ? "rows" : "more");
        if (k > 0)
            glm->weights[(k - 1) * design_width(&glm->design)] +=
                log(priors[k] / shares[k]) - log(priors[0] / shares[0]);
    }
    return true;
}

GlmClassifier *glm_classifier_load(Model *model, const Table *table, const Options *options, Error *error)
{
    GlmClassifier *classifier = arena_object(&model->arena, sizeof *classifier, release);
    const Glm *glm = &classifier->glm;
    const Design *design = &glm->design;
    if (!glm_load(&classifier->glm, table, model->sibling, error))
        return NULL;
    if (table_is(table, "logistic") && options_given(options, OPTION(classifier, priors)) &&
        !move_intercepts(&classifier->glm, table, options, error))
        return NULL;
    model_adopt_design(model, design);
    const size_t n = design_width(design), count = glm->classes.count;
    double *raw = ARENA_NEW(&model->arena, double, count *n);
    for (size_t k = 1; k < count; k++)
        design_move(design, design->frame, NULL, glm->weights + (k - 1) * n, raw + k * n);
    classifier->even_score =
        likelihood_is_softmax(&glm->likelihood) ? 0 : glm->likelihood.link->score_of(0.5);
    raw[n] -= classifier->even_score;
    for (size_t j = 1; j < n; j++)
        names_append(&classifier->terms, names_text(&design->names, j));
    classifier->planes = (Planes){&glm->classes, &classifier->terms, raw};
    model->planes = &classifier->planes;
    classifier->decision =
        (Decision){&glm->classes, true, prediction_options(options)->scores, model->planes};
    return classifier;
}

void glm_classifier_open(Model *model, const GlmClassifier *classifier, const Table *table, Use use)
{
    const Glm *glm = &classifier->glm;
    model_read_inputs(model, &glm->design);
    model->scratch = glm->classes.count + design_scratch(&glm->design);
    if (use == USE_DRAW)
        classes_name_draws(&model->outputs, table, &glm->classes);
    else
        decision_columns(&classifier->decision, &model->outputs);
}

QueryStatus glm_classifier_score(const GlmClassifier *classifier, const double *weights, const Query *query,
                                 DesignRow *row)
{
    const Glm *glm = &classifier->glm;
    query->scratch[0] = 0;
    return glm_score_row(glm, weights, query, query->scratch + glm->classes.count, row, query->scratch + 1);
}

static void put_probabilities(const GlmClassifier *classifier, double score, double *out)
{
    const Mean mean = classifier->glm.likelihood.link->mean_of(score);
    out[0] = exp(mean.log_complement);
    out[1] = mean.value;
}

QueryStatus glm_classifier_decide(const GlmClassifier *classifier, const Query *query, double moderation)
{
    double *scores = query->scratch;
    const double score = scores[1];
    scores[1] -= classifier->even_score;
    const QueryStatus status = decide(&classifier->decision, scores, 0, query->out);
    if (moderation != 1 || !likelihood_is_softmax(&classifier->glm.likelihood))
        put_probabilities(classifier, moderation * score, query->out + 1);
    return status;
}

QueryStatus glm_classifier_draw(const GlmClassifier *classifier, const double *weights, const Query *query)
{
    const size_t count = classifier->glm.classes.count;
    double *scores = query->scratch;
    DesignRow row;
    const QueryStatus status = glm_classifier_score(classifier, weights, query, &row);
    if (status != QUERY_ANSWERED)
        return status;
    if (likelihood_is_softmax(&classifier->glm.likelihood))
        softmax(scores, count);
    else
        put_probabilities(classifier, scores[1], scores);
    for (size_t k = 1; k < count; k++)
        scores[k] += scores[k - 1];
    query->out[0] = (double)random_category(query->random, scores, count);
    return QUERY_ANSWERED;
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    GlmClassifier *classifier = glm_classifier_load(model, table, options, error);
    model->state = classifier;
    if (!classifier)
        return false;
    glm_classifier_open(model, classifier, table, use);
    return glm_diagnosis_load(&classifier->diagnosis, model, &classifier->glm, table, options, error);
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const GlmClassifier *classifier = model->state;
    DesignRow row;
    QueryStatus status = glm_classifier_score(classifier, classifier->glm.weights, query, &row);
    if (status == QUERY_ANSWERED)
        status =
            glm_diagnose(&classifier->diagnosis, model, &classifier->glm, query, &row, query->scratch[1]);
    return status == QUERY_ANSWERED ? glm_classifier_decide(classifier, query, 1) : status;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const GlmClassifier *classifier = model->state;
    return glm_classifier_draw(classifier, classifier->glm.weights, query);
}

const Family logistic_family = {.name = "logistic",
                                .kind = FAMILY_CLASSIFIER,
                                .options = OPTIONS(OPTION(prediction, scores), OPTION(classifier, priors),
                                                   DIAGNOSTIC_OPTIONS, OPTION(drawing, at)),
                                .load = load,
                                .predict = predict,
                                .draw = draw};
