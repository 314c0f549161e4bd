/* One query of a model, with the columns and decisions that are written once for all families. */
#include "family/decision_rule.h"
#include "family/tails.h"

QueryStatus model_answer(const Model *model, Use use, const Query *query)
{
    const Family *family = model->family;
    if (model->tails && !tails_answer(model, query))
        return QUERY_FAILED;
    const QueryStatus status = use == USE_DRAW ? family->draw(model, query) : family->predict(model, query);
    if (status == QUERY_PARTLY_ANSWERED)
        return QUERY_ANSWERED;
    if (status == QUERY_UNKNOWN || status == QUERY_FAILED)
        return status;
    if (isnan(query->out[0])) /* the family's arithmetic has broken down */
        return QUERY_UNKNOWN;
    if (model->rule)
        decision_rule_apply(model->rule, query->out);
    return status;
}
