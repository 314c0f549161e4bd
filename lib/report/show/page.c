#include "report/show/page.h"

#include "driver/provenance.h"
#include "io/number.h"
#include "report/scorecard.h"

ParameterRole shown_role(const Table *model, const char *parameter)
{
    if (scorecard_is_table(model))
        return strcmp(parameter, "roc") == 0 ? PARAMETER_CURVE : PARAMETER_FIGURE;
    const Parameter *declared = provenance_parameter(parameter);
    return declared ? declared->role : PARAMETER_FIGURE;
}

double recorded_level(const Table *model)
{
    const char *level = table_option(model, "interval");
    return level ? number_parse(level, strlen(level), '.')
                 : prediction_options(&(Options){0})->interval.value;
}

bool page_omits_loadings(const Page *page)
{
    enum { MOST_LOADED_VARIABLES = 60 };
    SCOPED(names_free) Names variables = {0};
    table_names(page->model, "scaling", FIELD_ROW, &variables);
    return !page->whole && variables.count > MOST_LOADED_VARIABLES;
}
