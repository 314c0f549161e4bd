/* The sums of a step as rows of a shard. */
#include "family/glm/step.h"

/*
 * A shard writes its sums by their places in an array, from 1: these scalars, the gradient, and the upper
 * triangle of a square Hessian. Shards start from one model, so the sums need no names.
 */
enum { SUM_LOG_LIKELIHOOD, SUM_DOUBTFUL, SUM_UNUSED, SUM_SCALARS };

/* A shard leaves out a Hessian that is the same as Newton's. */
static const char *const hessian_parameters[HESSIANS] = {NULL, "stat_expected", "stat_inexact"};

/* The first release reads stat_sum as the sums of a logit without a lasso, for just the terms that --init
 * has. */
static const char *sums_parameter(const GlmFit *fit)
{
    const bool plain =
        likelihood_is_softmax(&fit->model.likelihood) && !glm_fit_has_lasso(fit) && !fit->regained.count;
    return plain ? "stat_sum" : "stat_step";
}

static void put_sum(Table *out, Entry entry, size_t place, double value)
{
    if (value == 0)
        return;
    entry.fields[FIELD_ROW] = table_intern_number(out, (double)place + 1);
    entry.value = value;
    table_append(out, entry);
}

static void put_hessian(const Irls *irls, const Symmetric *sums, const char *parameter, Table *out)
{
    const size_t size = irls_size(irls->problem);
    const Entry entry = table_entry(out, parameter);
    for (size_t i = 0; i < sums->size; i++) {
        const size_t row = SUM_SCALARS + size + hessian_weight(&irls->hessian, i) * size;
        for (size_t j = i; j < sums->size; j++)
            put_sum(out, entry, row + hessian_weight(&irls->hessian, j), symmetric_get(sums, i, j));
    }
}

void glm_step_save(const Job *job, const void *summary, Table *out)
{
    const GlmStep *step = summary;
    const Irls *irls = &step->fit.irls;
    const Symmetric *newton = &step->hessians[DERIVATIVES_NEWTON];
    const Entry entry = table_entry(out, sums_parameter(&step->fit));
    put_sum(out, entry, SUM_LOG_LIKELIHOOD, -irls->totals.loss);
    put_sum(out, entry, SUM_DOUBTFUL, irls->totals.doubtful);
    for (size_t at = 0; at < irls_size(irls->problem); at++)
        put_sum(out, entry, SUM_SCALARS + at, irls->gradient[at]);
    put_hessian(irls, newton, sums_parameter(&step->fit), out);
    for (size_t kind = DERIVATIVES_NEWTON + 1; kind < HESSIANS; kind++) {
        if (memcmp(step->hessians[kind].values, newton->values, symmetric_length(newton) * sizeof(double)) ==
            0)
            continue;
        table_put_value(out, hessian_parameters[kind], 0); /* all its sums may be 0 */
        put_hessian(irls, &step->hessians[kind], hessian_parameters[kind], out);
    }
    table_put_value(out, "stat_least_weight", irls->totals.least_weight);
    table_put_value(out, "stat_weight", irls->totals.weight);
    table_put_value(out, "stat_ruled_out", irls->totals.ruled_out);
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++)
        put_sum(out, table_entry(out, "stat_figure"), figure, step->figures.sums[figure]);
    for (size_t k = 0; k < step->fit.model.classes.count; k++)
        table_put(out, "stat_class_weight", names_at(&step->fit.model.classes, k), NULL, NULL,
                  step->fit.class_weights[k]);
    table_copy(out, &step->lone_levels, NULL);
    if (step->robust.sums)
        robust_sums_save(&step->robust, job, out);
}

/* The place of an entry, or NOT_FOUND unless that is below `count`. */
static size_t place_of(const Table *table, size_t entry, size_t count)
{
    const size_t place = argument_count(text_of(table_field(table, entry, FIELD_ROW))) - 1;
    return place < count ? place : NOT_FOUND;
}

static bool refuse_damaged(const char *parameter, Error *error)
{
    return fail(error, "the shard's \"%s\" is damaged; fit it again", parameter);
}

/* `leading` takes the scalars and the gradient. */
static bool get_sums(const Irls *irls, const Table *table, const char *parameter, double *leading,
                     Symmetric *sums, Error *error)
{
    const size_t size = irls_size(irls->problem), lead = SUM_SCALARS + size;
    FOR_ENTRIES (entry, table, parameter) {
        const double value = table->entries[entry].value;
        const size_t place = place_of(table, entry, lead + size * size);
        if (value == 0)
            continue;
        if (place == NOT_FOUND || !isfinite(value))
            return refuse_damaged(parameter, error);
        if (place < lead) {
            leading[place] = value;
            continue;
        }
        const size_t i = hessian_unknown(&irls->hessian, (place - lead) / size);
        const size_t j = hessian_unknown(&irls->hessian, (place - lead) % size);
        if (i == NOT_FOUND || j == NOT_FOUND)
            continue;
        if (envelope_at(sums->envelope, i, j) == NOT_FOUND)
            return refuse_damaged(parameter, error);
        *symmetric_at(sums, i, j) = value;
    }
    return true;
}

static double value_or(const Table *table, const char *parameter, double otherwise)
{
    return table_has(table, parameter) ? table_value(table, parameter) : otherwise;
}

bool glm_step_restore(const Job *job, void *summary, const Table *table, Error *error)
{
    GlmStep *step = summary;
    Irls *irls = &step->fit.irls;
    SCOPED(buffer_free) Buffer listed = {0};
    if (step->fit.regained.count && table_has(table, "stat_sum"))
        return fail(error, "the shard has no sums for %s, which its --init model left out; fit it again",
                    names_listed(&step->fit.regained, &listed));
    OWNED double *leading = NEW(double, SUM_SCALARS + irls_size(irls->problem));
    for (size_t kind = HESSIANS; kind-- > 0;) {
        const bool own = kind && table_has(table, hessian_parameters[kind]);
        const char *parameter = own ? hessian_parameters[kind] : sums_parameter(&step->fit);
        if (!table_has(table, parameter) && !table_has(table, "stat_weight"))
            return fail(error,
                        "the model has no sums for a step; fit each shard with --init MODEL --partial");
        if (!get_sums(irls, table, parameter, leading, &step->hessians[kind], error))
            return false;
    }
    irls->totals = (Totals){.weight = value_or(table, "stat_weight", table_value(table, "n")),
                            .loss = -leading[SUM_LOG_LIKELIHOOD],
                            .ruled_out = value_or(table, "stat_ruled_out", 0),
                            .doubtful = leading[SUM_DOUBTFUL],
                            .least_weight = value_or(table, "stat_least_weight", 1)};
    memcpy(irls->gradient, leading + SUM_SCALARS, irls_size(irls->problem) * sizeof *leading);
    FOR_ENTRIES (entry, table, "stat_figure") {
        const size_t figure = place_of(table, entry, FIGURE_COUNT);
        if (figure == NOT_FOUND)
            return refuse_damaged("stat_figure", error);
        step->figures.sums[figure] = table->entries[entry].value;
    }
    /* An earlier release's shard has none, and then the model has no shares. */
    const Names *classes = &step->fit.model.classes;
    if (classes->count && !table_has(table, "stat_class_weight"))
        step->fit.class_weights[0] = NAN;
    else if (classes->count &&
             !table_get_array(table, "stat_class_weight", (Axes){classes}, step->fit.class_weights, error))
        return false;
    table_copy(&step->lone_levels, table, "stat_lone_level");
    return !errors_are_robust(job->options) ||
           (glm_step_begin_robust(step, error) && robust_sums_restore(&step->robust, job, table, error));
}
