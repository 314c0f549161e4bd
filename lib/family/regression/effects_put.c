#include <float.h>

#include "base/labels.h"
#include "family/regression/effects.h"
#include "num/matrix.h"

/*
 * A raw effect needs more digits than a double has if its rounding passes this share of the effect in the
 * frame.
 */
#define EFFECT_ROUNDING 1e-13
/* Sets that no row links get parts in the alias that differ by far more than the 1 which it allows. */
#define PART_OF_SET 1e9
/* Slack comes from iterating, so its part must leave its errors within that. */
#define PART_OF_SLACK 1e5

/* clang-format off */
const Parameter effects_parameters[] = {
    {"effect", PARAMETER_ESTIMATE, 2},
    {"levels", PARAMETER_FIGURE, 2},
    {"connected_sets", PARAMETER_FIGURE, 2},
    {"within_r_squared", PARAMETER_FIGURE, 2},
    {NULL},
};
/* clang-format on */

/* One factor's levels as they are written. */
typedef struct {
    size_t count;
    size_t *order;   /* of those that have rows */
    uint32_t *names; /* by place in that, among the table's strings */
    double *values;  /* by level */
} WrittenLevels;

typedef struct {
    const Absorption *absorption;
    WrittenLevels *factors;
    Table *out;
} EffectWriter;

static void writer_free(EffectWriter *writer)
{
    for (size_t f = 0; f < writer->absorption->count; f++) {
        free(writer->factors[f].order);
        free(writer->factors[f].names);
        free(writer->factors[f].values);
    }
    free(writer->factors);
}

static void order_levels(EffectWriter *writer, size_t f, const Reporter *reporter)
{
    const LevelTable *table = &writer->absorption->tables[f];
    WrittenLevels *written = &writer->factors[f];
    *written = (WrittenLevels){0, labels_order(table->levels), NEW(uint32_t, table->levels->count),
                               NEW(double, table->levels->count)};
    labels_review(table->levels, reporter);
    for (size_t i = 0; i < table->levels->count; i++) {
        const size_t level = written->order[i];
        if (!(table->weights[level] > 0))
            continue;
        written->names[written->count] = table_intern(writer->out, names_at(table->levels, level));
        written->order[written->count++] = level;
    }
}

/* Sets each level's value to its projections times a weight for each column. */
static void combine(EffectWriter *writer, const double *weights)
{
    const Absorption *absorption = writer->absorption;
    for (size_t f = 0; f < absorption->count; f++)
        for (size_t level = 0; level < absorption->tables[f].levels->count; level++)
            writer->factors[f].values[level] =
                dot(absorption_of_level(absorption, f, level), weights, absorption->width);
}

static const uint32_t *sets_with_first(const Absorption *absorption, size_t factor)
{
    for (size_t i = 0; i < absorption->linkage_count; i++)
        if (absorption->linkages[i].factors[0] == 0 && absorption->linkages[i].factors[1] == factor)
            return absorption->linkages[i].sets;
    return NULL;
}

/* In each set that it makes with the first factor, a later factor's first level gets the effect 0. */
static void choose_references(EffectWriter *writer, size_t f)
{
    const Absorption *absorption = writer->absorption;
    const uint32_t *sets = sets_with_first(absorption, f);
    const size_t offset = absorption->tables->levels->count;
    const WrittenLevels *first = writer->factors, *later = &writer->factors[f];
    OWNED double *shifts = NEW(double, sets ? offset + absorption->tables[f].levels->count : 1);
    for (size_t i = later->count; i-- > 0;)
        shifts[sets ? sets[offset + later->order[i]] : 0] = later->values[later->order[i]];
    for (size_t i = 0; i < later->count; i++)
        later->values[later->order[i]] -= shifts[sets ? sets[offset + later->order[i]] : 0];
    for (size_t level = 0; level < offset; level++)
        first->values[level] += shifts[sets ? sets[level] : 0];
}

static Entry entry_of(const EffectWriter *writer, const char *parameter, const char *component, size_t f)
{
    Entry entry = table_entry(writer->out, parameter);
    entry.fields[FIELD_COMPONENT] = table_intern(writer->out, component);
    entry.fields[FIELD_ROW] =
        table_intern(writer->out, writer->absorption->design->formula->absorbed.at[f].name);
    return entry;
}

static void put_level(const EffectWriter *writer, Entry entry, uint32_t name, double value)
{
    entry.fields[FIELD_COLUMN] = name;
    entry.value = value;
    table_append(writer->out, entry);
}

/* Terms far from 0 make the raw effects cancel against them, so those may need a low part. */
static void put_factor(const EffectWriter *writer, const char *target, size_t f, Wide shift)
{
    const WrittenLevels *written = &writer->factors[f];
    double size = 0;
    for (size_t i = 0; i < written->count; i++)
        size = fmax(size, fabs(written->values[written->order[i]]));
    for (int low = 0; low < 1 + (DBL_EPSILON * fabs(shift.high) > EFFECT_ROUNDING * size); low++) {
        const Entry entry = entry_of(writer, low ? "term_effect_low" : "effect", target, f);
        for (size_t i = 0; i < written->count; i++) {
            const Wide effect = wide_add(wide(written->values[written->order[i]]), shift);
            put_level(writer, entry, written->names[i], low ? effect.low : effect.high);
        }
    }
}

static void put_target(EffectWriter *writer, const char *name, size_t t, const Wide *weights)
{
    const Absorption *absorption = writer->absorption;
    const size_t n = design_width(absorption->design);
    const Frame frame = absorption->frame[formula_features(absorption->design->formula) + t];
    OWNED double *residual = NEW(double, absorption->width);
    for (size_t j = 1; j < n; j++)
        residual[j] = -weights[j].high;
    residual[n + t] = frame.scale;
    combine(writer, residual);
    for (size_t f = 1; f < absorption->count; f++)
        choose_references(writer, f);
    for (size_t f = 0; f < absorption->count; f++)
        put_factor(writer, name, f, f ? wide(0) : wide_sum_of(frame.centre, -weights[0].high));
}

/* Adding a number to one factor's effects in a set, and taking it off the other's, changes no fitted row. */
static void add_parts_of_sets(EffectWriter *writer, const Linkage *linkage)
{
    const uint32_t *sets = linkage->sets;
    for (size_t side = 0; side < 2; side++) {
        const size_t f = linkage->factors[side], count = writer->absorption->tables[f].levels->count;
        const size_t salt = (size_t)(linkage - writer->absorption->linkages + 1) << 32;
        for (size_t level = 0; level < count; level++)
            writer->factors[f].values[level] +=
                (side ? -1 : 1) * round(PART_OF_SET * alias_part(salt + sets[level]));
        sets += count;
    }
}

/* Slack that only adds a constant to each factor is no matter to any row. */
static bool has_slack(const Absorption *absorption)
{
    for (const LevelTable *table = absorption->tables;
         absorption->converged && table < absorption->tables + absorption->count; table++) {
        double least = INFINITY, most = -INFINITY;
        for (size_t level = 0; table->slack && level < table->levels->count; level++) {
            least = table->weights[level] > 0 ? fmin(least, table->slack[level]) : least;
            most = table->weights[level] > 0 ? fmax(most, table->slack[level]) : most;
        }
        if (PART_OF_SLACK * (most - least) > 1)
            return true;
    }
    return false;
}

/* A term that is left out is matched by effects too. */
static void put_aliases(EffectWriter *writer, const Dependencies *dependencies)
{
    const Absorption *absorption = writer->absorption;
    OWNED double *direction = NEW(double, absorption->width);
    const bool slack = has_slack(absorption);
    if (!alias_direction(dependencies, ALIAS_OF_INPUTS, direction) && !absorption->linkage_count && !slack)
        return;
    alias_put(absorption->design, absorption->frame, ALIAS_OF_INPUTS, direction, writer->out);
    for (size_t j = 0; j < absorption->width; j++)
        direction[j] = -direction[j];
    combine(writer, direction);
    for (size_t i = 0; i < absorption->linkage_count; i++)
        add_parts_of_sets(writer, &absorption->linkages[i]);
    for (size_t f = 0; f < absorption->count; f++) {
        const WrittenLevels *written = &writer->factors[f];
        const Entry entry = entry_of(writer, "term_alias_effect", NULL, f);
        if (slack)
            add_scaled(written->values, PART_OF_SLACK, absorption->tables[f].slack,
                       absorption->tables[f].levels->count);
        for (size_t i = 0; i < written->count; i++)
            put_level(writer, entry, written->names[i], written->values[written->order[i]]);
    }
}

static void put_means(const EffectWriter *writer)
{
    const Absorption *absorption = writer->absorption;
    const WrittenLevels *written = writer->factors;
    OWNED uint32_t *terms = table_intern_all(writer->out, &absorption->design->names);
    Entry entry = table_entry(writer->out, "term_level_mean");
    for (size_t i = 0; i < written->count; i++) {
        const size_t level = written->order[i];
        for (size_t j = 0; j < design_width(absorption->design); j++) {
            const double value =
                j ? absorption_of_level(absorption, 0, level)[j] : absorption->tables->weights[level];
            entry.fields[FIELD_ROW] = terms[j];
            if (value != 0)
                put_level(writer, entry, written->names[i], value);
        }
    }
}

void effects_put(const Job *job, const Absorption *absorption, const Wide *weights,
                 const Dependencies *dependencies, Table *out)
{
    const Names *targets = schema_targets(job->schema);
    const bool detailed = table_has(out, "shards") || fitting_options(job->options)->holds_out;
    SCOPED(writer_free) EffectWriter writer = {absorption, NEW(WrittenLevels, absorption->count), out};
    for (size_t f = 0; f < absorption->count; f++)
        order_levels(&writer, f, job->reporter);
    for (size_t t = 0; t < targets->count; t++)
        put_target(&writer, names_at(targets, t), t, weights + t * design_width(absorption->design));
    put_aliases(&writer, dependencies);
    if (absorption->count == 1 && (detailed || writer.factors->count <= MOST_DETAILED_LEVELS))
        put_means(&writer);
}
