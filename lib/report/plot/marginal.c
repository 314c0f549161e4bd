#include "report/plot/marginal.h"

#include "family/nonparametric/knn.h"

enum { SURVEYED_DRAWS = 2000 };

const Names *marginal_variables(const Model *model)
{
    return model->variables ? model->variables : knn_variables(model);
}

bool marginal_is_of_chance(const Marginal *marginal)
{
    const Support support = distribution_support(&marginal->distribution);
    return support.low == 0 && support.high == 1 && !support.discrete;
}

size_t marginal_part_count(const Marginal *marginal) { return larger(marginal->distribution.part_count, 1); }

MixturePart marginal_part(const Marginal *marginal, size_t k)
{
    const Distribution *whole = &marginal->distribution;
    return whole->part_count ? whole->parts[k] : (MixturePart){"", 1, *whole};
}

/* Bars stand over the range of a seeded sample, widened for the rare count that it may have missed. */
static Extent extent_of_counts(const Distribution *distribution)
{
    Generator generator;
    generator_init(&generator, 0, RANDOM_DRAWS);
    Extent drawn = NO_EXTENT;
    for (size_t i = 0; i < SURVEYED_DRAWS; i++) {
        Random random = random_at(&generator, i, 0);
        extent_take(&drawn, distribution_draw(distribution, &random));
    }
    return (Extent){fmax(drawn.low - 1, 0), fmax(drawn.high, 1)};
}

/* A curve covers the bulk of every part, however small its weight. */
static Extent extent_of(const Marginal *marginal)
{
    if (distribution_support(&marginal->distribution).discrete)
        return extent_of_counts(&marginal->distribution);
    Extent extent = NO_EXTENT;
    for (size_t k = 0; k < marginal_part_count(marginal); k++) {
        const MixturePart part = marginal_part(marginal, k);
        const Interval bulk = distribution_bulk(&part.distribution);
        extent_take(&extent, bulk.low);
        extent_take(&extent, bulk.high);
    }
    return extent;
}

static const char *unknown_of(const Model *model, size_t unknown)
{
    if (model->unknown_count)
        return model->unknowns[unknown];
    return model->family->prior_of ? model->family->prior_of : "";
}

static void add(Marginals *marginals, const Model *model, size_t variable, size_t unknown)
{
    const MarginalQuery query = {variable, unknown, .arena = &marginals->arena};
    const Distribution distribution =
        model->variables ? model_marginal(model, &query) : knn_curve(model, variable, &marginals->arena);
    Marginal marginal = {distribution, names_at(marginal_variables(model), variable),
                         unknown_of(model, unknown)};
    marginal.extent = extent_of(&marginal);
    RESERVE(marginals->at, marginals->capacity, marginals->count + 1);
    marginals->at[marginals->count++] = marginal;
}

/* It takes one variable more than can be drawn, so that the figure knows that it has overflowed. */
void marginals_find(Marginals *marginals, const Model *model)
{
    marginals->variable_count = marginal_variables(model)->count;
    for (size_t j = 0; j < marginals->variable_count; j++) {
        for (size_t unknown = 0; unknown < larger(model->unknown_count, 1); unknown++)
            add(marginals, model, j, unknown);
        if (j == (marginal_is_of_chance(marginals->at) ? MOST_COMPARED : MOST_PANELS))
            break;
    }
}

void marginals_free(Marginals *marginals)
{
    free(marginals->at);
    arena_free(&marginals->arena);
}
