/* The components of a mixture of any other family, in use. Each is a model of that family. */
#include "family/distribution/independent.h"
#include "family/mixture/model.h"
#include "family/mixture/parameters.h"
#include "family/registry.h"

static Distribution marginal(const MixtureModel *mixture, size_t k, const MarginalQuery *query)
{
    const Part *part = &mixture->parts[k];
    MarginalQuery own = *query;
    own.variable = 0;
    while (part->places[own.variable] != query->variable)
        own.variable++;
    return model_marginal(&part->model, &own);
}

static Support support_of(const MixtureModel *mixture, size_t k)
{
    const Distribution first = marginal(mixture, k, &(MarginalQuery){0});
    return distribution_support(&first);
}

/* The first component has named the variables. */
static bool load_part(MixtureModel *mixture, size_t k, const Options *options, Use use, Error *error)
{
    const Part *first = mixture->parts;
    Part *part = &mixture->parts[k];
    if (!part_load(part, k ? part_variables(first) : NULL, options, use, error))
        return false;
    const bool circular = part->model.variables && support_of(mixture, k).circular;
    if (part->numbers != first->numbers ||
        (circular && support_of(mixture, k).high != support_of(mixture, 0).high))
        return fail(error, "its trials or its period differ from the first component's; give them alike");
    if (mixture->imputes && (circular || !part->model.variables))
        return fail_usage(error,
                          "--impute fills in means, which angles and labels lack; use --missing marginalize");
    if (use == USE_PREDICT)
        independent_tabulate(&part->model);
    return true;
}

static bool load(Model *model, MixtureModel *mixture, const Table *table, const Options *options, Use use,
                 Error *error)
{
    const char *of = mixture_family_of(table);
    if (!family_is_parametric(of))
        return fail(error, "a mixture cannot be of \"%.60s\"; prml-fit(1) lists the distributions", of);
    mixture->parts = NEW(Part, mixture->count);
    if (!parts_check_use(family_find(of), "a mixture", options, error) ||
        !parts_split(table, of, mixture->components, mixture->parts, error))
        return false;
    for (size_t k = 0; k < mixture->count; k++) {
        if (load_part(mixture, k, options, use, error))
            model->scratch = larger(model->scratch, part_room(&mixture->parts[k]));
        else
            return error->status == STATUS_USAGE
                       ? false
                       : fail_within(error, "component %.60s: ", names_at(mixture->components, k));
    }
    const Model *first = &mixture->parts->model;
    mixture->width = part_variables(mixture->parts)->count;
    schema_add_all(&model->inputs, &first->inputs);
    model->unnamed = first->unnamed;
    model->labels = first->labels;
    model->variables = first->variables;
    model->view = first->view;
    model->reject = first->reject;
    if (mixture->imputes)
        model->scratch += mixture->count * (mixture->width + 1);
    if (use == USE_DRAW)
        parts_name_draws(model, mixture->parts, mixture->count);
    return true;
}

/* What the component expects in a gap. One whose columns depend on each other has filled that in. */
static double expected_at(const Part *part, const Query *query, size_t j)
{
    if (!isnan(query->numbers[j]))
        return query->numbers[j];
    const Distribution column = model_marginal(&part->model, &(MarginalQuery){j, .numbers = query->numbers});
    return distribution_summary(&column).mean;
}

/* To impute, the scratch starts with each component's completion of the row, and the responsibilities. */
static void score(const MixtureModel *mixture, const Query *query, double *scores)
{
    const size_t d = mixture->width;
    const bool fills = mixture->imputes && has_gaps(query->numbers, d);
    double *completions = query->scratch, *room = completions + (fills ? mixture->count * (d + 1) : 0);
    for (size_t k = 0; k < mixture->count; k++) {
        const Part *part = &mixture->parts[k];
        const Query own = part_query(part, (Observation){query->numbers, query->labels}, room);
        scores[k] += part_log_density(part, &own);
        for (size_t j = 0; fills && j < d; j++)
            completions[k * d + part->places[j]] = expected_at(part, &own, j);
    }
    if (fills)
        fill_by_posterior(query->numbers, d, completions, scores, mixture->count,
                          completions + mixture->count * d);
}

static QueryStatus draw(const Model *model, size_t k, const Query *query)
{
    const MixtureModel *mixture = model->state;
    return part_draw(&mixture->parts[k], model, 0, query);
}

const ComponentVerbs any_component_verbs = {load, score, draw, marginal};
