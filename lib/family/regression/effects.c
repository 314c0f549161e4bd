#include "family/regression/effects.h"

#include "num/matrix.h"

bool effects_load(Effects *effects, const Design *design, const Names *targets, const Table *table,
                  double *weights, Error *error)
{
    LevelValues *values = &effects->values;
    const size_t width = effects->width = design_width(design);
    if (!level_values_load(values, design->formula, targets, table, "effect", error))
        return false;
    for (size_t f = 0; f < values->count; f++)
        if (!values->at[f].levels.count)
            return fail(error, "the model has no \"effect\" rows for %.60s; add them",
                        values->factors[f].name);
    for (size_t t = 0; values->count && t < targets->count; t++) {
        for (size_t level = 0; level < values->at->levels.count; level++)
            level_values_at(values, 0, level)[t] += weights[t * width];
        weights[t * width] = 0;
    }
    return level_values_load(values, design->formula, targets, table, "term_effect_low", error);
}

static void place_mean(void *context, const size_t place[AXIS_COUNT], double value)
{
    Effects *effects = context;
    effects->means[place[AXIS_COLUMN] * effects->width + place[AXIS_ROW]] = value;
}

bool effects_load_means(Effects *effects, const Design *design, const Table *table, Error *error)
{
    const Names *levels = &effects->values.at->levels;
    if (!memory_admits((double)levels->count * (double)effects->width, error))
        return false;
    effects->means = NEW(double, levels->count * effects->width);
    return table_visit(table, "term_level_mean", (Axes){NULL, &design->names, levels}, place_mean, effects,
                       error);
}

void effects_free(Effects *effects)
{
    level_values_free(&effects->values);
    free(effects->means);
}

QueryStatus effects_add(const Effects *effects, const Query *query, double *sums, size_t *level)
{
    const LevelValues *values = &effects->values;
    for (size_t f = 0; f < values->count; f++) {
        if (!level_values_find(values, f, &(Cells){query->numbers, query->labels}, level, query->error))
            return QUERY_FAILED;
        if (*level == NOT_FOUND)
            return QUERY_UNKNOWN;
        for (size_t t = 0; t < values->components; t++)
            sums[t] += level_values_at(values, f, *level)[t];
    }
    return QUERY_ANSWERED;
}

void effects_absorb(const Effects *effects, const Design *design, const double *weights, const Names *levels,
                    Absorption *absorption)
{
    const size_t n = effects->width, targets = effects->values.components,
                 features = formula_features(design->formula);
    OWNED Frame *frame = NEW(Frame, features + targets);
    for (size_t j = 0; j < features + targets; j++)
        frame[j] = j < features ? design->frame[j] : RAW_FRAME;
    absorption_init(absorption, design, targets, frame);
    absorption_set_levels(absorption, 0, levels);
    for (size_t level = 0; level < levels->count; level++) {
        const size_t own = names_find_text(&effects->values.at->levels, names_text(levels, level));
        double *projections = absorption_of_level(absorption, 0, level);
        for (size_t t = 0; own == NOT_FOUND && t < targets; t++)
            projections[n + t] = NAN;
        if (own == NOT_FOUND)
            continue;
        memcpy(projections, effects->means + own * n, n * sizeof *projections);
        absorption->tables->weights[level] = projections[0];
        projections[0] = 1;
        for (size_t t = 0; t < targets; t++)
            projections[n + t] =
                level_values_at(&effects->values, 0, own)[t] + dot(projections, weights + t * n, n);
    }
}
