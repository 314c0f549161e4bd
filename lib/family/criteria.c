#include "family/criteria.h"

#include <math.h>

void criteria_put(Table *table)
{
    if (!table_has(table, "parameters") || !table_has(table, "log_likelihood"))
        return;
    const double parameters = table_value(table, "parameters");
    const double deviance = -2 * table_value(table, "log_likelihood");
    table_set_value(table, "aic", deviance + 2 * parameters);
    table_set_value(table, "bic", deviance + log(table_value(table, "n")) * parameters);
}
