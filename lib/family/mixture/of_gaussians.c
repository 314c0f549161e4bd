/* The components of a mixture of Gaussians, in use. They may share a covariance. */
#include "family/covariance.h"
#include "family/distribution/standard.h"
#include "family/mixture/model.h"

static bool load(Model *model, MixtureModel *mixture, const Table *table, const Options *options, Use use,
                 Error *error)
{
    if (drawing_options(options)->at)
        return fail_usage(error, "--at does not apply to drawing from a mixture of Gaussians");
    Names *variables = arena_names(&model->arena);
    model->unnamed = !table_variables(table, "mean", variables);
    Normal *normals = normals_load(&model->arena, table, mixture->components, variables, use, error);
    const bool gaps = predictions_take_gaps(options);
    if (!normals || (gaps && !normals_invert(&model->arena, normals, mixture->count, error)))
        return false;
    mixture->normals = normals;
    mixture->width = variables->count;
    model->variables = variables;
    model->view = variables->count > 1 ? VIEW_ELLIPSES : VIEW_MARGINALS;
    model->scratch = gaps ? normals_completion_room(normals->shape, mixture->count) : mixture->width;
    if (use == USE_DRAW)
        outputs_add_each(&model->outputs, "", variables);
    else
        schema_add_names(&model->inputs, variables, ROLE_VARIABLE, COLUMN_NUMBER);
    return true;
}

static void score(const MixtureModel *mixture, const Query *query, double *scores)
{
    if (has_gaps(query->numbers, mixture->width)) {
        normals_complete(mixture->normals, mixture->count, query->numbers, scores, query->scratch);
        return;
    }
    for (size_t k = 0; k < mixture->count; k++) {
        const Normal *normal = &mixture->normals[k];
        scores[k] += normal_log_density(normal, normal_distance(normal, query->numbers, query->scratch));
    }
}

static QueryStatus draw(const Model *model, size_t k, const Query *query)
{
    normal_draw(&((const MixtureModel *)model->state)->normals[k], query->random, query->out);
    return QUERY_ANSWERED;
}

static Distribution marginal(const MixtureModel *mixture, size_t k, const MarginalQuery *query)
{
    return gaussian_marginal(&mixture->normals[k], query->variable);
}

const ComponentVerbs gaussian_component_verbs = {load, score, draw, marginal};
