#include "report/show/page.h"

#include "driver/provenance.h"
#include "io/number.h"

ParameterRole shown_role(const char *parameter)
{
    const Parameter *declared = provenance_parameter(parameter);
    return declared ? declared->role : PARAMETER_FIGURE;
}

double recorded_level(const Table *model)
{
    const char *level = table_option(model, "interval");
    return level ? number_parse(level, strlen(level), '.')
                 : prediction_options(&(Options){0})->interval.value;
}
