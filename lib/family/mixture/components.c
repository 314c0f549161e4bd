#include "family/mixture/components.h"

#include "base/resources.h"
#include "family/component/any.h"
#include "family/component/gaussian.h"
#include "family/mixture/mixture_options.h"
#include "family/mixture/parameters.h"
#include "family/registry.h"

static const Estimator *component_estimator(const Options *options)
{
    const char *of = mixture_options(options)->of;
    return estimator_find(COMMAND_FIT, of ? of : "gaussian");
}

void components_adapt(Estimator *mixture, const Options *options)
{
    const Estimator *own = component_estimator(options);
    mixture->variables = own->variables == VARIABLES_LABEL ? VARIABLES_LABELS : own->variables;
    mixture->gaps = own->gaps;
    mixture->reject = own->reject;
    mixture->summary_size = own->summary_size;
}

bool components_check(const Options *options, Error *error)
{
    const Estimator *own = component_estimator(options);
    SCOPED(option_list_free) OptionList list = {0};
    option_list_add(&list, COMPONENT_OPTIONS);
    for (size_t i = 0; i < list.count; i++)
        if (options_argument(options, list.at[i]) && !options_inherited(options, list.at[i]) &&
            !option_set_has(own->options, list.at[i]))
            return fail_usage(error, "--%s does not apply to a mixture --of %s", list.at[i]->name, own->name);
    return mixture_options(options)->of && own->check ? own->check(options, error) : true;
}

/* A start with correlations needs whole covariances, whatever their form after the first step. */
static Component *new_gaussian(const Job *job, bool correlated_start)
{
    const CovarianceForm form = covariance_options(job->options)->form;
    const Shape shape = {schema_variables(job->schema)->count,
                         covariance_is_diagonal(form) && !correlated_start};
    GaussianComponent *gaussian = NEW(GaussianComponent, 1);
    *gaussian = gaussian_component(job->schema, form, shape, false);
    gaussian->base.has_gaps = options_marginalize(job->options);
    gaussian->base.starts_filled = true;
    return &gaussian->base;
}

Component *components_new(const Job *job)
{
    if (!mixture_options(job->options)->of)
        return new_gaussian(job, false);
    AnyComponent *any = NEW(AnyComponent, 1);
    *any = any_component(job, component_estimator(job->options));
    return &any->base;
}

static bool begin_fit(const Job *job, const Component *component, const double *proportions, size_t count,
                      EmFit *fit, Error *error)
{
    if (!em_admits(component, count, 6 + resources_trim_threads(run_options(job->options)->threads), error))
        return false;
    *fit = em_fit_new(component, count);
    memcpy(fit->proportions, proportions, count * sizeof(double));
    return true;
}

/* The variables come in the data's order. */
static bool read_gaussians(const Job *job, Component **component, Names *components, EmFit *fit, Error *error)
{
    const Names *variables = schema_variables(job->schema);
    SCOPED(mixture_free) Mixture given = {0};
    SCOPED(mixture_names_free) MixtureNames names = {0};
    OWNED size_t *order = NEW(size_t, variables->count);
    if (!mixture_read(&given, &names, job->given, USE_PREDICT, error) ||
        !bind_names(&names.variables, !names.unnamed, variables, "variables", order, error))
        return fail_within(error, "--init: ");
    names_add_all(components, &names.components);
    *component = new_gaussian(job, !given.shape.diagonal);
    if (!begin_fit(job, *component, given.proportions, given.count, fit, error))
        return false;
    GaussianDensities *densities = fit->densities;
    const Shape shape = densities->shape;
    mixture_replace(&given, mixture_select(&given, order, shape));
    memcpy(densities->means, given.means, given.count * shape.width * sizeof(double));
    memcpy(densities->covariances, given.covariances, given.count * shape_size(shape) * sizeof(double));
    return gaussian_factor(densities, error);
}

bool components_read(const Job *job, Component **component, Names *names, EmFit *fit, Error *error)
{
    const char *of = mixture_options(job->options)->of, *theirs = mixture_family_of(job->given);
    if (!of && !theirs)
        return read_gaussians(job, component, names, fit, error);
    if (!of || !theirs || strcmp(of, theirs) != 0)
        return fail(error, "--init: this is no mixture of %s components; give one, or another --of",
                    of ? of : "gaussian");
    SCOPED(arena_free) Arena arena = {0};
    const double *proportions = proportions_load(&arena, job->given, names, error);
    *component = components_new(job);
    if (!proportions || !begin_fit(job, *component, proportions, names->count, fit, error) ||
        !any_component_read(*component, job->given, names, fit->densities, error))
        return fail_within(error, "--init: ");
    return true;
}
