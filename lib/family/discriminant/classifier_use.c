/* What a loaded classifier does with a row: it scores the classes, projects the row, or draws one. */
#include <math.h>

#include "family/discriminant/classifier.h"

/*
 * The classes are scored by the marginals of the row's cells, and its gaps are filled. Returns what makes
 * those scores the textbook's discriminants for these cells.
 */
static double score_cells(const Classifier *classifier, const Query *query, double *scores)
{
    const size_t count = classifier->decision.classes->count;
    const Normal *origin = classifier->at_origin ? classifier->at_origin : classifier->normals;
    Observed seen = {0};
    if (classifier->decision.scores)
        seen = normal_complete(origin, query->numbers, query->scratch, query->scratch + origin->shape.width);
    memcpy(scores, classifier->rule.log_priors, count * sizeof *scores);
    normals_complete(classifier->normals, count, query->numbers, scores, query->scratch);
    return -observed_log_density(classifier->at_origin ? seen : (Observed){seen.cells});
}

/* Such a row has other boundaries than the model's, so it has no margin. */
static QueryStatus decide_by_cells(const Classifier *classifier, const double *scores, double shift,
                                   double *out)
{
    Decision decision = classifier->decision;
    decision.planes = NULL;
    if (decision.scores && classifier->decision.planes)
        out[1 + 2 * decision.classes->count] = NAN;
    return decide(&decision, scores, shift, out);
}

QueryStatus classifier_predict(const Model *model, const Query *query)
{
    const Classifier *classifier = model->state;
    const Discriminants *linear = &classifier->linear;
    /* The scores take the end of the scratch. */
    double *scores = query->scratch + model->scratch - classifier->decision.classes->count;
    if (query->held_out)
        return classifier_score_held_out(classifier, query, scores)
                   ? decide(&classifier->decision, scores, 0, query->out)
                   : QUERY_UNKNOWN;
    if (classifier->takes_gaps && has_gaps(query->numbers, classifier->normals->shape.width)) {
        const double own_shift = score_cells(classifier, query, scores);
        if (!classifier->projecting)
            return decide_by_cells(classifier, scores, own_shift, query->out);
    }
    if (classifier->projecting) {
        discriminants_at(linear, query->numbers, query->out);
        return QUERY_ANSWERED;
    }
    if (linear->weights)
        discriminants_at(linear, query->numbers, scores);
    else
        bayes_rule_at(&classifier->rule, (Observation){query->numbers, query->labels}, query->scratch,
                      scores);
    double shift = classifier->shift;
    for (size_t j = 0; classifier->decision.scores && classifier->gradient && j < linear->width; j++)
        shift += classifier->gradient[j] * (query->numbers[j] - linear->centre[j]);
    return decide(&classifier->decision, scores, shift, query->out);
}

QueryStatus classifier_draw(const Model *model, const Query *query)
{
    const Classifier *classifier = model->state;
    const size_t k = bayes_rule_draw(&classifier->rule, query->random);
    normal_draw(&classifier->normals[k], query->random, query->out);
    query->out[classifier->normals->shape.width] = (double)k;
    return QUERY_ANSWERED;
}
