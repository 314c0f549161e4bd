#include "family/posterior/prior.h"

#include <math.h>

static bool check_prior(const Job *job, const Table *model, const Conjugacy *conjugacy, Error *error)
{
    const char *likelihood = table_text(model, "likelihood");
    const bool conjugate = word_listed(conjugacy->conjugates, model->family),
               fitted = word_listed(conjugacy->fitted, model->family) && !likelihood,
               weighed = prior_options(job->options)->strength.given;
    const int first_word = (int)strcspn(conjugacy->conjugates, " ");
    if (weighed ? fitted : conjugate && (!likelihood || word_listed(conjugacy->fitted, likelihood)))
        return true;
    if (conjugate && weighed)
        return fail_usage(error, "--strength does not apply to this %s model, which is a prior as it stands",
                          model->family);
    if (conjugate)
        return fail(error,
                    "this %s model is a posterior of %.60s data, so it is no prior for %s; give another",
                    model->family, likelihood, conjugacy->unknown);
    if (fitted)
        return fail(error, "a %s model is no prior for %s as it stands; add --strength, or give a %.*s model",
                    model->family, conjugacy->unknown, first_word, conjugacy->conjugates);
    return fail(error, "a %s model is no prior for %s; give a %.*s model", model->family, conjugacy->unknown,
                first_word, conjugacy->conjugates);
}

PriorKind prior_kind(const Job *job, const Table *model, const Conjugacy *conjugacy, Error *error)
{
    if (!model)
        return PRIOR_DEFAULT;
    if (!check_prior(job, model, conjugacy, error))
        return PRIOR_WRONG;
    return prior_options(job->options)->strength.given ? PRIOR_FITTED : PRIOR_CONJUGATE;
}

bool prior_rows(const Job *job, const Table *model, const char *parameter, Names *rows, Error *error)
{
    const Names *variables = schema_variables(job->schema);
    if (!table_has(model, parameter))
        return fail(error, "the model lacks \"%s\"; add it", parameter);
    SCOPED(names_free) Names own = {0};
    OWNED size_t *index = NEW(size_t, variables->count);
    const bool named = table_variables(model, parameter, &own);
    if (!bind_names(&own, named, variables, "variables", index, error))
        return false;
    for (size_t j = 0; j < variables->count; j++)
        names_append(rows, names_text(&own, index[j]));
    return true;
}

bool prior_get_each(const Job *job, const Table *model, const char *parameter, Bound bound, double *values,
                    Error *error)
{
    SCOPED(names_free) Names own = {0}, rows = {0};
    if (table_variables(model, parameter, &own) || own.count > 1)
        return prior_rows(job, model, parameter, &rows, error) &&
               parameters_get(model, parameter, &rows, bound, values, error);
    if (!parameters_get(model, parameter, NULL, bound, values, error))
        return false;
    for (size_t j = 1; j < schema_variables(job->schema)->count; j++)
        values[j] = values[0];
    return true;
}

bool prior_refuse_too_few_rows(double needed, double given, Error *error)
{
    return fail(error,
                "the posterior would be improper: it needs at least %g row%s, and has %g; give more rows, or "
                "a proper --prior",
                needed, needed == 1 ? "" : "s", given);
}
