/*
 * A fit without a penalty must leave out dependent terms, which takes their Gram. A penalised fit of many
 * terms needs only each one's mean and scatter.
 */
#include "design/model_frame.h"
#include "family/glm/fit.h"
#include "family/regression/summary.h"
#include "num/moments.h"
#include "solve/screening.h"

/* Newton's method works in doubles, so it needs more independence than least squares. */
#define NEWTON_RANK_TOLERANCE 1e-11

enum { MOST_SCREENED_FEATURES = 100 };

static void warn_of_numbers(const GlmFit *fit)
{
    const Names *classes = &fit->model.classes;
    bool numbers =
        classes->count > 2 && !text_starts_with(text_of(fit->job->formula->syntax.text), "factor(");
    for (size_t k = 0; numbers && k < classes->count; k++)
        numbers = number_parse(names_at(classes, k), names_text(classes, k).length, '.') >= 0;
    if (numbers)
        report_warning(
            fit->job->reporter,
            "the %zu numbers in \"%.60s\" are taken as classes; for counts or proportions use prml-fit glm "
            "--family poisson or binomial",
            classes->count, fit->job->formula->label->name);
}

/* Adds the levels of a label column that `levels` lacks, in their order. */
static bool add_levels(const GlmFit *fit, const Factor *factor, size_t column, Names *levels, Error *error)
{
    SCOPED(names_free) Names seen = {0}, sorted = {0};
    names_add_all(&seen, levels);
    if (!store_list_levels(fit->rows, column, &seen, error))
        return false;
    if (seen.count > levels->count && !factor_sort_levels(factor, &seen, &sorted, fit->job->reporter, error))
        return false;
    names_add_all(levels, &sorted);
    return true;
}

bool glm_survey_classes(GlmFit *fit, Error *error)
{
    const Job *job = fit->job;
    if (!add_levels(fit, job->formula->label, schema_factors(job->schema)->count, &fit->model.classes, error))
        return false;
    if (fit->model.classes.count < 2)
        return fail(error, "column \"%.60s\": every row has one class; a classifier needs two or more",
                    names_at(schema_targets(job->schema), 0));
    warn_of_numbers(fit);
    return true;
}

bool glm_weigh_classes(GlmFit *fit, Error *error)
{
    const Names *classes = &fit->model.classes;
    fit->class_weights = NEW(double, classes->count);
    if (!classes->count || !fit->rows->count)
        return true;
    const size_t column = schema_place(fit->job->schema, ROLE_TARGET, COLUMN_LABEL);
    OWNED LevelTotals *totals = store_total_levels(fit->rows, column, error);
    for (size_t k = 0; totals && k < classes->count; k++) {
        const size_t level = names_find_text(&fit->rows->levels[column], names_text(classes, k));
        fit->class_weights[k] = level == NOT_FOUND ? 0 : totals[level].weight;
    }
    return totals != NULL;
}

/* Means and scatters of some numbers. */
typedef struct {
    Shape shape;
    double *mean, *scatter;
} Moments;

static Moments moments_new(size_t width)
{
    const Shape shape = {width, true};
    return (Moments){shape, NEW(double, mean_size(shape)), NEW(double, width)};
}

static void moments_free(Moments *moments)
{
    free(moments->mean);
    free(moments->scatter);
}

typedef struct {
    const Job *job;
    Moments moments;
} FeatureSurvey;

static void add_features(void *context, void *part, const Rows *rows)
{
    (void)part;
    FeatureSurvey *survey = context;
    const Formula *formula = survey->job->formula;
    const size_t width = formula_features(formula);
    OWNED double *features = formula->basis_count ? NEW(double, rows->count *width) : NULL;
    for (size_t i = 0; features && i < rows->count; i++)
        features_evaluate(formula, survey->job->placements, rows_at(rows, i), features + i * width);
    const Selection all = {features ? features : rows->numbers, features ? width : rows->stride, rows->count,
                           NULL, rows->weights};
    moments_add(survey->moments.shape, survey->moments.mean, survey->moments.scatter, &all);
}

static bool survey_frame(GlmFit *fit, Error *error)
{
    const Formula *formula = fit->job->formula;
    const size_t width = formula_features(formula);
    FeatureSurvey survey = {fit->job, moments_new(width)};
    const Moments *moments = &survey.moments;
    const bool ok = !width || fit->rows->run(fit->rows, &(Pass){&survey, .commit = add_features}, error);
    OWNED Frame *frame = NEW(Frame, width);
    for (size_t j = 0; j < width; j++)
        frame[j] =
            gram_frame_for(formula, j, moments->mean[1 + j], sqrt(moments->scatter[j] / moments->mean[0]));
    design_set_frame(&fit->model.design, frame);
    moments_free(&survey.moments);
    return ok;
}

bool glm_survey_design(GlmFit *fit, const Names *known, Error *error)
{
    const Formula *formula = fit->job->formula;
    Design *design = &fit->model.design;
    design_begin(design, formula, fit->job->placements);
    for (size_t f = 0; f < formula->factor_keys.count; f++) {
        if (known)
            names_add_all(&design->levels[f], &known[f]);
        if (!add_levels(fit, &formula->factors[f], f, &design->levels[f], error))
            return false;
    }
    if (!design_complete(design, error))
        return false;
    fit->model.active = memset(NEW(bool, design_width(design)), true, design_width(design));
    fit->model.active[0] = formula->intercept;
    return survey_frame(fit, error);
}

typedef struct {
    const ModelMatrix *matrix;
    Panel panel;
    Moments dense;
    double *sums, *squares; /* by column, of the indicators */
} ColumnSurvey;

static void column_survey_free(ColumnSurvey *survey)
{
    panel_free(&survey->panel);
    moments_free(&survey->dense);
    free(survey->sums);
    free(survey->squares);
}

static void add_columns(void *context, void *part, const Rows *rows)
{
    (void)part;
    ColumnSurvey *survey = context;
    const ModelMatrix *matrix = survey->matrix;
    const Panel *panel = &survey->panel;
    for (size_t first = 0; first < rows->count; first += panel->count) {
        panel_fill(&survey->panel, matrix, rows, first, false);
        const Selection all = {panel->dense, panel_stride(matrix->dense_count), panel->count, NULL,
                               rows->weights ? panel->row_weights : NULL};
        moments_add(survey->dense.shape, survey->dense.mean, survey->dense.scatter, &all);
        for (size_t at = 0; at < panel->count * matrix->indicator_count; at++) {
            const double weighted = panel->row_weights[at / matrix->indicator_count] * panel->values[at];
            survey->sums[panel->columns[at]] += weighted;
            survey->squares[panel->columns[at]] += weighted * panel->values[at];
        }
    }
}

/* By column, in the panels' frame. */
static bool sum_columns(const GlmFit *fit, double *means, double *scatters, Error *error)
{
    SCOPED(design_panels_free) DesignPanels panels = {0};
    if (!glm_fit_make_panels(fit, &panels, error))
        return false;
    const ModelMatrix *matrix = &panels.matrix;
    SCOPED(column_survey_free)
    ColumnSurvey survey = {matrix,
                           {0},
                           moments_new(matrix->dense_count),
                           NEW(double, matrix->width),
                           NEW(double, matrix->width)};
    if (!fit->rows->run(fit->rows, &(Pass){&survey, .commit = add_columns}, error))
        return false;
    for (size_t j = 0; fit->rows->count && j < matrix->width; j++) {
        means[j] = survey.sums[j] / fit->rows->weight;
        scatters[j] = fmax(survey.squares[j] - survey.sums[j] * means[j], 0);
    }
    for (size_t j = 0; j < matrix->dense_count; j++) {
        means[matrix->dense_columns[j]] = survey.dense.mean[1 + j];
        scatters[matrix->dense_columns[j]] = survey.dense.scatter[j];
    }
    return true;
}

bool glm_survey_columns(GlmFit *fit, bool *constant, Error *error)
{
    const Design *design = &fit->model.design;
    const size_t width = design_width(design);
    OWNED double *means = NEW(double, width);
    fit->scatters = NEW(double, width);
    fit->units = NEW(double, width);
    const PenaltyOptions *options = penalty_options(fit->job->options);
    fit->units[0] = options->penalize_intercept;
    glm_fit_choose_frame(fit, true);
    if (!sum_columns(fit, means, fit->scatters, error))
        return false;
    for (size_t j = 1; j < width; j++) {
        const Monomial monomial = monomials_at(&design->monomials, j);
        const double scale = design_scale(design, fit->frame, j);
        const double mean =
            means[j] + (monomial.degree == 1 ? fit->frame[monomial.features[0]].centre / scale : 0);
        const bool varies = fit->scatters[j] > fit->rows->weight * rounding_variance(mean);
        if (!isfinite(fit->scatters[j] * scale * scale))
            return fail(error, "the squares of the term %.60s overflow; rescale the data",
                        names_at(&design->names, j));
        fit->scatters[j] = varies ? fit->scatters[j] * scale * scale : 0;
        constant[j] = !varies && (fit->model.active[0] || mean == 0);
        if (!penalty_unit(options, fit->scatters[j], fit->rows->weight, &fit->units[j], error))
            return false;
    }
    return true;
}

static bool survey_by_moments(GlmFit *fit, Error *error)
{
    if (!glm_survey_design(fit, NULL, error))
        return false;
    const Design *design = &fit->model.design;
    OWNED bool *constant = NEW(bool, design_width(design));
    if (!glm_survey_columns(fit, constant, error))
        return false;
    SCOPED(names_free) Names left_out = {0};
    for (size_t j = 1; j < design_width(design); j++) {
        fit->model.active[j] = !constant[j];
        if (constant[j])
            names_append(&left_out, names_text(&design->names, j));
    }
    design_list_constant_factors(design, &left_out);
    warn_left_out(fit->job->reporter, &left_out, &(Names){0});
    return true;
}

static bool screen(GlmFit *fit, const Gram *gram, const Reporter *reporter, Error *error)
{
    Glm *model = &fit->model;
    SCOPED(system_free) System system = {0}, raw = {0};
    SCOPED(screening_free) Screening screening = {0};
    const double tolerance = penalty_is_zero(fit->penalty) ? NEWTON_RANK_TOLERANCE : 0;
    design_free(&model->design);
    if (!screen_gram(gram, tolerance, reporter, &model->design, &system, &screening, error))
        return false;
    table_clear(&fit->aliases);
    if (tolerance > 0)
        screening_put_aliases(&screening, &system, &fit->aliases);
    system_init(&raw, &model->design, gram, gram, FRAME_RAW, COLUMNS_FOR_SPARSITY);
    if (!fit->job->formula->intercept &&
        (!system_is_finite(&raw, error) || (tolerance > 0 && !system_keeps_digits(&raw, error))))
        return false;
    free(model->active);
    free(fit->units);
    model->active = duplicate(screening.active, system.width, sizeof(bool));
    fit->units = NEW(double, system.width);
    return system_penalty_units(&raw, penalty_options(fit->job->options), fit->units, error);
}

static bool screen_rows(GlmFit *fit, const Store *rows, const Reporter *reporter, Error *error)
{
    SCOPED(grams_release) Grams *grams = grams_of_store(fit->job, rows, error);
    if (!grams)
        return false;
    gram_recentre(grams->grams[0]);
    return screen(fit, grams->grams[0], reporter, error);
}

static void note_warning(void *warned, const char *message)
{
    (void)message;
    *(bool *)warned = true;
}

/* Terms that are independent in a sample are so in all the rows, which saves a pass if it has every level. */
static bool sample_suffices(GlmFit *fit)
{
    const Formula *formula = fit->job->formula;
    size_t columns = formula->blocks[0].monomials.count;
    for (size_t f = 0; f < formula->factor_keys.count; f++)
        columns += fit->rows->levels[f].count;
    const SampledStore sample = glm_fit_sample(fit, columns);
    bool warned = false;
    Error ignored; /* all the rows give it again, if it holds for them */
    if (!sample.interval || !penalty_is_zero(fit->penalty) ||
        !screen_rows(fit, &sample.store, &(Reporter){note_warning, NULL, &warned}, &ignored))
        return false;
    for (size_t f = 0; f < formula->factor_keys.count; f++)
        if (fit->model.design.levels[f].count < fit->rows->levels[f].count)
            return false;
    return !warned;
}

bool glm_survey(GlmFit *fit, Error *error)
{
    const Job *job = fit->job;
    Glm *model = &fit->model;
    if (job->formula->label && !glm_survey_classes(fit, error))
        return false;
    const bool many =
        job->formula->blocks[0].monomials.count - job->formula->targets.count > MOST_SCREENED_FEATURES + 1;
    if (many && !penalty_is_zero(fit->penalty)) {
        if (!survey_by_moments(fit, error))
            return false;
    } else if (!sample_suffices(fit) && !screen_rows(fit, fit->rows, job->reporter, error)) {
        return false;
    }
    if (!job->formula->label)
        names_append(&model->components, names_text(schema_targets(job->schema), fit->target));
    else if (!glm_settle_classes(model, error))
        return false;
    model->weights = NEW(double, glm_size(model));
    const bool reduced = !penalty_is_zero(fit->penalty) && !glm_fit_has_lasso(fit) && glm_fit_is_wide(fit);
    glm_fit_choose_frame(fit, reduced || glm_fit_has_lasso(fit));
    return glm_fit_pose(fit, reduced, error);
}
