#include "design/level_values.h"

#include <math.h>

static size_t find_factor(const LevelValues *values, const char *name)
{
    for (size_t f = 0; f < values->count; f++)
        if (strcmp(values->factors[f].name, name) == 0)
            return f;
    return NOT_FOUND;
}

static double *add_level(LevelValues *values, size_t factor, const char *name)
{
    FactorValues *own = &values->at[factor];
    const size_t known = own->levels.count, level = names_add(&own->levels, name);
    RESERVE(own->values, own->capacity, own->levels.count * values->components);
    if (level == known)
        memset(level_values_at(values, factor, level), 0, values->components * sizeof(double));
    return level_values_at(values, factor, level);
}

bool level_values_load(LevelValues *values, const Formula *formula, const Names *components,
                       const Table *table, const char *parameter, Error *error)
{
    if (!values->at) {
        *values =
            (LevelValues){formula->absorbed.at, formula->absorbed.count, components ? components->count : 1};
        values->at = NEW(FactorValues, values->count);
    }
    FOR_ENTRIES (i, table, parameter) {
        const char *component = table_field(table, i, FIELD_COMPONENT),
                   *factor = table_field(table, i, FIELD_ROW), *level = table_field(table, i, FIELD_COLUMN);
        const size_t f = find_factor(values, factor);
        const size_t k =
            !components || (components->count == 1 && !*component) ? 0 : names_find(components, component);
        if (f == NOT_FOUND || k == NOT_FOUND || !isfinite(table->entries[i].value))
            return fail(
                error,
                "the row \"%s,%.60s,%.60s,%.60s\" needs a target, a factor after the formula's |, a level "
                "and a value; correct it",
                parameter, component, factor, level);
        add_level(values, f, level)[k] += table->entries[i].value;
    }
    return true;
}

void level_values_free(LevelValues *values)
{
    for (size_t f = 0; f < values->count; f++) {
        names_free(&values->at[f].levels);
        free(values->at[f].values);
    }
    free(values->at);
}

bool level_values_find(const LevelValues *values, size_t factor, const Cells *cells, size_t *level,
                       Error *error)
{
    SCOPED(buffer_free) Buffer room = {0};
    Text name;
    if (!absorbed_level(&values->factors[factor], cells, &room, &name, error))
        return false;
    *level = names_find_text(&values->at[factor].levels, name);
    return true;
}
