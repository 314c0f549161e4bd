#include "family/glm/step.h"

#include "family/glm/glm_options.h"
#include "family/glm/report.h"
#include "num/matrix.h"
#include "solve/irls/limit.h"

/*
 * A shard writes its sums by their places in an array, from 1: these scalars, the gradient, and the upper
 * triangle of a square Hessian. Shards start from one model, so the sums need no names.
 */
enum { SUM_LOG_LIKELIHOOD, SUM_DOUBTFUL, SUM_UNUSED, SUM_SCALARS };

/* The Hessians that a step may need, by Derivatives. A shard leaves out one that is the same as Newton's. */
enum { HESSIANS = DERIVATIVES_INEXACT + 1 };
static const char *const hessian_parameters[HESSIANS] = {NULL, "stat_expected", "stat_inexact"};

typedef struct {
    GlmFit fit; /* its IRLS has the totals and the gradient */
    Symmetric hessians[HESSIANS];
    Figures figures;
    Table lone_levels;
} Step;

/* The first release reads stat_sum as the sums of a logit without a lasso, for just the terms that --init
 * has. */
static const char *sums_parameter(const GlmFit *fit)
{
    const bool plain =
        likelihood_is_softmax(&fit->model.likelihood) && !glm_fit_has_lasso(fit) && !fit->regained.count;
    return plain ? "stat_sum" : "stat_step";
}

void glm_step_destroy(void *summary)
{
    Step *step = summary;
    if (!step)
        return;
    for (size_t kind = 0; kind < HESSIANS; kind++)
        symmetric_free(&step->hessians[kind]);
    table_free(&step->lone_levels);
    glm_fit_free(&step->fit);
    free(step);
}

static void step_release(Step **step) { glm_step_destroy(*step); }

static Step *step_new(const Job *job, const Store *rows, Error *error)
{
    Step *step = NEW(Step, 1);
    glm_fit_init(&step->fit, job, rows, likelihood_asked(job->options));
    if (!glm_resume(&step->fit, error) || !glm_fit_begin(&step->fit, error)) {
        glm_step_destroy(step);
        return NULL;
    }
    for (size_t kind = 0; kind < HESSIANS; kind++)
        symmetric_assign(&step->hessians[kind], 1, &step->fit.irls.hessian.sums);
    return step;
}

void *glm_step_start(const Job *job, Error *error) { return step_new(job, store_of_no_rows(), error); }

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
    (void)job;
    const Step *step = summary;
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
    table_put_value(out, "stat_rows", irls->totals.rows);
    table_put_value(out, "stat_weight", irls->totals.weight);
    table_put_value(out, "stat_exact", irls->totals.exact);
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++)
        put_sum(out, table_entry(out, "stat_figure"), figure, step->figures.sums[figure]);
    table_copy(out, &step->lone_levels, NULL);
}

static bool sum_derivatives(Step *step, Error *error)
{
    Irls *irls = &step->fit.irls;
    const bool penalised = irls_is_penalised(irls);
    if (!irls_evaluate(irls, DERIVATIVES_NEWTON, error))
        return false;
    if (!isfinite(irls->totals.loss))
        return glm_fit_check(&step->fit, error);
    for (size_t kind = 0; kind < HESSIANS; kind++)
        symmetric_assign(&step->hessians[kind], 1, &irls->hessian.sums);
    const Totals totals = irls->totals;
    const bool differs[HESSIANS] = {false, likelihood_has_two_informations(&irls->problem->likelihood),
                                    totals.exact > 0};
    for (Derivatives kind = 0; !penalised && kind <= DERIVATIVES_INEXACT; kind++) {
        if (!differs[kind])
            continue;
        if (!irls_evaluate_all(&irls, 1, kind, SUM_HESSIAN, error))
            return false;
        symmetric_assign(&step->hessians[kind], 1, &irls->hessian.sums);
    }
    irls->totals = totals;
    return true;
}

bool glm_step_sum(const Job *job, const Store *rows, Table *out, Error *error)
{
    SCOPED(step_release) Step *step = step_new(job, rows, error);
    if (!step || !glm_note_lone_levels(&step->fit, &step->lone_levels, error) ||
        !sum_derivatives(step, error))
        return false;
    if (!step->fit.model.classes.count && !glm_sum_figures(&step->fit, &step->figures, error))
        return false;
    glm_step_save(job, step, out);
    return true;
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
    (void)job;
    Step *step = summary;
    Irls *irls = &step->fit.irls;
    SCOPED(buffer_free) Buffer listed = {0};
    if (step->fit.regained.count && table_has(table, "stat_sum"))
        return fail(error, "the shard has no sums for %s, which its --init model left out; fit it again",
                    names_listed(&step->fit.regained, &listed));
    OWNED double *leading = NEW(double, SUM_SCALARS + irls_size(irls->problem));
    for (size_t kind = HESSIANS; kind-- > 0;) {
        const bool own = kind && table_has(table, hessian_parameters[kind]);
        const char *parameter = own ? hessian_parameters[kind] : sums_parameter(&step->fit);
        if (!table_has(table, parameter) && !table_has(table, "stat_rows"))
            return fail(error,
                        "the model has no sums for a step; fit each shard with --init MODEL --partial");
        if (!get_sums(irls, table, parameter, leading, &step->hessians[kind], error))
            return false;
    }
    const double weight = value_or(table, "stat_weight", table_value(table, "n"));
    irls->totals = (Totals){value_or(table, "stat_rows", weight), weight, -leading[SUM_LOG_LIKELIHOOD],
                            .exact = value_or(table, "stat_exact", 0), .doubtful = leading[SUM_DOUBTFUL]};
    memcpy(irls->gradient, leading + SUM_SCALARS, irls_size(irls->problem) * sizeof *leading);
    FOR_ENTRIES (entry, table, "stat_figure") {
        const size_t figure = place_of(table, entry, FIGURE_COUNT);
        if (figure == NOT_FOUND)
            return refuse_damaged("stat_figure", error);
        step->figures.sums[figure] = table->entries[entry].value;
    }
    table_copy(&step->lone_levels, table, "stat_lone_level");
    return true;
}

bool glm_step_merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    Step *step = summary;
    const Step *theirs = other;
    Irls *irls = &step->fit.irls;
    totals_add(&irls->totals, &theirs->fit.irls.totals);
    add_scaled(irls->gradient, 1, theirs->fit.irls.gradient, irls_size(irls->problem));
    for (size_t kind = 0; kind < HESSIANS; kind++)
        add_scaled(step->hessians[kind].values, 1, theirs->hessians[kind].values,
                   symmetric_length(&step->hessians[kind]));
    add_scaled(step->figures.sums, 1, theirs->figures.sums, FIGURE_COUNT);
    table_copy(&step->lone_levels, &theirs->lone_levels, NULL);
    return glm_check_lone_levels(&step->lone_levels, error);
}

static void use_hessian(Step *step, Derivatives kind)
{
    Irls *irls = &step->fit.irls;
    symmetric_assign(&irls->hessian.sums, 1, &step->hessians[kind]);
    irls->factored = false;
}

static void find_step(Step *step, Derivatives kind)
{
    use_hessian(step, kind);
    irls_find_step(&step->fit.irls);
}

/*
 * A term that was separated in the rows of the --init model need not be so in these. Its weight is then far
 * too large, and Newton's step would throw it further to the other side. All such terms start again from 0.
 */
static bool restart_separated(GlmFit *fit)
{
    const Table *given = fit->job->given;
    const Glm *model = &fit->model;
    const size_t width = design_width(&model->design), size = glm_size(model);
    OWNED double *separated = NEW(double, 3 * size);
    double *raw = separated + size, *raw_step = raw + size;
    Error ignored; /* a row that names no term marks none */
    table_get_array(given, "separated", (Axes){&model->components, &model->design.names, .sparse = true},
                    separated, &ignored);
    glm_fit_make_raw(fit, fit->irls.weights, raw);
    glm_fit_make_raw(fit, fit->irls.step, raw_step);
    double squares = 0, overlap = 0;
    for (size_t at = 0; at < size; at++) {
        squares += separated[at] * raw[at] * raw[at];
        overlap += separated[at] * raw[at] * raw_step[at];
        raw[at] = separated[at] == 0 ? raw[at] : at % width ? 0 : model->classes.count ? 0 : fit->null_score;
    }
    for (size_t first = 0; overlap < -squares && first < size; first += width)
        design_move(&model->design, NULL, fit->frame, raw + first, model->weights + first);
    return overlap < -squares;
}

bool glm_step_solve(const Job *job, const void *summary, Table *out, Error *error)
{
    SCOPED(step_release) Step *step = glm_step_start(job, error);
    if (!step || !glm_step_merge(job, step, summary, error))
        return false;
    GlmFit *fit = &step->fit;
    Irls *irls = &fit->irls;
    use_hessian(step, DERIVATIVES_FISHER);
    if (fit->dormant && !glm_wake_columns(fit, error))
        return false;
    find_step(step, DERIVATIVES_NEWTON);
    if (!irls_is_penalised(irls) && irls->totals.exact > 0 && limit_is_near(irls)) {
        use_hessian(step, DERIVATIVES_INEXACT);
        limit_freeze(irls);
        find_step(step, DERIVATIVES_NEWTON);
    }
    if (!glm_fit_check(fit, error))
        return false;
    const double objective = fmax(irls_objective(irls), SETTLED_MOVEMENT * irls->totals.weight);
    irls->converged = irls->gain <= SETTLED_MOVEMENT * SETTLED_MOVEMENT * objective;
    if (!restart_separated(fit))
        add_scaled(fit->model.weights, 1, irls->step, glm_size(&fit->model));
    if (!fit->model.classes.count) {
        irls->converged &= glm_step_null_score(fit, &step->figures);
        irls->converged &= glm_step_theta(fit, &step->figures, false);
    }
    const double earlier = table_value(job->given, "iterations");
    irls->iterations = earlier >= 0 && earlier < 1e9 ? (size_t)earlier + 1 : 1;
    find_step(step, DERIVATIVES_FISHER);
    glm_put(fit, &step->figures, out);
    return true;
}
