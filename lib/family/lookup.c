#include "family/lookup.h"

#include <math.h>

double table_lookup(const Table *table, const char *parameter, const char *component, const char *row,
                    const char *column)
{
    const char *const wanted[FIELD_COUNT] = {parameter, component, row, column};
    FOR_ENTRIES (i, table, parameter) {
        bool matches = true;
        for (Field field = FIELD_COMPONENT; matches && field < FIELD_COUNT; field++)
            matches = !wanted[field] || !*table_field(table, i, field) ||
                      strcmp(wanted[field], table_field(table, i, field)) == 0;
        if (matches)
            return table->entries[i].value;
    }
    return NAN;
}
