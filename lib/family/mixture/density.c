/* A mixture in use: responsibilities p(k|x) ∝ πₖ p(x | θₖ), densities and draws. */
#include "family/mixture/model.h"
#include "family/mixture/parameters.h"

static void release(void *contents)
{
    MixtureModel *mixture = contents;
    for (size_t k = 0; mixture->parts && k < mixture->count; k++)
        part_free(&mixture->parts[k]);
    free(mixture->parts);
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    Names *components = arena_names(&model->arena);
    double *weights = proportions_load(&model->arena, table, components, error);
    double *proportions = ARENA_NEW(&model->arena, double, components->count);
    if (!weights || !table_get_array(table, "proportion", (Axes){components}, proportions, error))
        return false;
    MixtureModel *mixture = arena_object(&model->arena, sizeof *mixture, release);
    *mixture =
        (MixtureModel){.count = components->count,
                       .components = components,
                       .proportions = proportions,
                       .weights = weights,
                       .labels = drawing_options(options)->labels,
                       .imputes = prediction_options(options)->impute,
                       .verbs = mixture_family_of(table) ? &any_component_verbs : &gaussian_component_verbs};
    model->state = mixture;
    if (!mixture->verbs->load(model, mixture, table, options, use, error))
        return false;
    if (use == USE_DRAW) {
        for (size_t k = 1; k < mixture->count; k++)
            weights[k] += weights[k - 1];
        if (mixture->labels)
            outputs_add(&model->outputs, "", "component", components);
        return true;
    }
    for (size_t k = 0; k < mixture->count; k++)
        weights[k] = log(weights[k]);
    outputs_add(&model->outputs, "", "component", components);
    outputs_add_each(&model->outputs, "p_", components);
    outputs_add(&model->outputs, "", "log_density", NULL);
    return true;
}

/* Where the density is 0 or has a pole, no component is responsible. A Gaussian's has only underflowed. */
static QueryStatus predict(const Model *model, const Query *query)
{
    const MixtureModel *mixture = model->state;
    double *shares = memcpy(query->out + 1, mixture->weights, mixture->count * sizeof(double));
    mixture->verbs->score(mixture, query, shares);
    const size_t likeliest = index_of_largest(shares, mixture->count);
    if (mixture->parts && isinf(shares[likeliest])) {
        shares[mixture->count] = shares[likeliest];
        for (size_t j = 0; j <= mixture->count; j++)
            query->out[j] = NAN;
        return QUERY_PARTLY_ANSWERED;
    }
    query->out[0] = (double)likeliest;
    shares[mixture->count] = softmax(shares, mixture->count);
    return isfinite(shares[mixture->count]) ? QUERY_ANSWERED : QUERY_UNKNOWN;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const MixtureModel *mixture = model->state;
    const size_t k = random_category(query->random, mixture->weights, mixture->count);
    if (mixture->labels)
        query->out[mixture->width] = (double)k;
    return mixture->verbs->draw(model, k, query);
}

static Distribution marginal(const Model *model, const MarginalQuery *query)
{
    const MixtureModel *mixture = model->state;
    MixturePart *parts = ARENA_NEW(query->arena, MixturePart, mixture->count);
    for (size_t k = 0; k < mixture->count; k++)
        parts[k] = (MixturePart){names_at(mixture->components, k), mixture->proportions[k],
                                 mixture->verbs->marginal(mixture, k, query)};
    return distribution_mix(parts, mixture->count);
}

const Family mixture_family = {
    .name = "mixture",
    .kind = FAMILY_DENSITY,
    .accepts_gaps = true,
    .options = OPTIONS(OPTION(prediction, impute), OPTION(drawing, labels), OPTION(drawing, at)),
    .load = load,
    .predict = predict,
    .draw = draw,
    .marginal = marginal,
};
