/* --cv: out-of-fold predictions. One pass over the inputs learns the folds, and another predicts them. */
#include "driver/cross_validation.h"
#include "driver/drivers.h"
#include "family/decision_rule.h"

static void cross_validation_free(CrossValidation *cv)
{
    cv_forget(cv);
    input_copies_free(&cv->copies);
    free(cv->parts);
    names_free(&cv->pairs);
    folds_free(&cv->folds);
    sheet_free(&cv->sheet);
    appender_free(&cv->appender);
    fit_free(&cv->fit);
}

/* Only the columns tell whether `--cv loo` names one of them, and whether the fit has a closed form. */
static bool settle_scheme(void *context, const Layout *layout, Error *error)
{
    (void)layout;
    (void)error;
    CrossValidation *cv = context;
    const Fit *fit = &cv->fit;
    if (cv->folds.count || schema_has(&fit->roles.schema, ROLE_FOLD))
        return true;
    const bool closed =
        fit->estimator->holds_out && fit->estimator->holds_out(&fit->job) && !fit_places_by_rows(fit);
    cv->scheme = closed ? SCHEME_HELD_OUT : SCHEME_EACH_ROW;
    cv->folds.kind = closed ? FOLDS_SINGLED : FOLDS_BY_ROW;
    fitting_options_edit(&fit->task->options)->holds_out = closed;
    return true;
}

/* The block with the labels that this run is to see. */
static Block relabelled(const CrossValidation *cv, const Block *block)
{
    Block own = *block;
    if (cv->relabel)
        cv->relabel(cv->context, &own);
    return own;
}

static bool learn_block(void *context, Block *original, Error *error)
{
    const Block block = relabelled(context, original);
    return cv_learn_rows(context, &block.batch, error);
}

/* The models say which of the options of predictions they take. */
static bool review_models(CrossValidation *cv, Error *error)
{
    const Fit *fit = &cv->fit;
    const Model *model = &cv->appender.ensemble.members->model;
    if (fit->job.formula && formula_transforms_targets(fit->job.formula))
        cv->appender.observed = fit->job.schema;
    if (model->precision)
        cv->appender.precision = names_at(schema_numbers(&fit->roles.schema, ROLE_PRECISION), 0);
    const OptionSet *taken =
        OPTIONS(fit->estimator->options, model->family->options, FITTING_OPTIONS, APPENDING_OPTIONS,
                TAIL_OPTIONS, OPTION_GROUP(deciding), OPTION(fitting, permute));
    return options_allow(fit->job.options, taken, model->family->name, error);
}

static bool open_for_output(void *context, const Layout *layout, Error *error)
{
    return appender_open(&((CrossValidation *)context)->appender, layout, NULL, error);
}

/* Sets the row's member of the ensemble, from its part. */
static bool find_member(CrossValidation *cv, const Block *block, size_t row, uint32_t *index, Error *error)
{
    Ensemble *ensemble = &cv->appender.ensemble;
    if (*index == NO_LABEL)
        return true;
    if (cv->scheme != SCHEME_EACH_ROW) {
        const bool held_out = cv->scheme == SCHEME_HELD_OUT && cv->parts[*index].fold == 0;
        cv->appender.held_out = held_out ? cv->fit.job.schema : NULL;
        *index = (uint32_t)names_find_text(&ensemble->keys, names_text(&cv->pairs, *index));
        return true;
    }
    const size_t columns = ensemble->outputs.count;
    const bool fitted = cv_fit_without_row(cv, *index, error);
    if (ensemble->outputs.count > columns)
        return fail_usage(error, "--cv loo does not apply to this fit, whose columns change with its rows");
    if (!fitted && !cv->unfitted.count)
        cv->cause = *error;
    tally_add(&cv->unfitted, block, row, !fitted);
    ensemble_finish(ensemble);
    workspace_query(&cv->sheet.workspace, ensemble);
    *index = fitted ? 0 : NO_ANSWER;
    return fitted || error->status != STATUS_USAGE;
}

static bool predict_block(void *context, Block *original, Error *error)
{
    CrossValidation *cv = context;
    const Block block = relabelled(cv, original);
    OWNED uint32_t *ids = NEW(uint32_t, block.batch.rows.count);
    if (!cv_assign_parts(cv, &block.batch, ids, error))
        return false;
    appender_begin_sheet(&cv->appender, &block, &cv->sheet);
    for (size_t row = 0; row < block.batch.rows.count && !cv->sheet.failed.count; row++) {
        if (!find_member(cv, &block, row, &ids[row], error))
            return false;
        if (cv->take_row)
            cv->take_row(cv->context, &block, row,
                         appender_answer(&cv->appender, &block, row, ids[row], &cv->sheet));
        else
            appender_format_row(&cv->appender, &block, row, ids[row], &cv->sheet);
    }
    return appender_commit(&cv->appender, &block, &cv->sheet, error);
}

static bool bind_input(void *context, const Layout *layout, Error *error)
{
    (void)error;
    appender_bind(&((CrossValidation *)context)->appender, layout);
    return true;
}

/* A closed form takes a row out by subtraction. It gives up on one that outweighs all the others in some way.
 */
static bool single_out_rows(void *context, Block *original, Error *error)
{
    CrossValidation *cv = context;
    Folds *folds = &cv->folds;
    const Block block = relabelled(cv, original);
    OWNED uint32_t *ids = NEW(uint32_t, block.batch.rows.count);
    size_t number = folds->rows;
    if (!cv_assign_parts(cv, &block.batch, ids, error))
        return false;
    appender_begin_sheet(&cv->appender, &block, &cv->sheet);
    for (size_t row = 0; row < block.batch.rows.count && folds->singled_count < MOST_SINGLED_ROWS; row++) {
        if (!find_member(cv, &block, row, &ids[row], error))
            return false;
        if (ids[row] != NO_LABEL && !appender_answer(&cv->appender, &block, row, ids[row], &cv->sheet))
            folds->singled[folds->singled_count++] = number;
        number += !block.batch.incomplete[row];
    }
    folds->singled_next = folds->singled_count;
    return true;
}

static bool pass_over_inputs(CrossValidation *cv, bool (*commit)(void *, Block *, Error *),
                             bool (*opened)(void *, const Layout *, Error *), Error *error)
{
    folds_rewind(&cv->folds);
    return fit_read(&cv->fit, &(Consumer){cv, task_threads(cv->fit.task), .commit = commit},
                    cv->copies.descriptors, opened, error);
}

static bool learn(CrossValidation *cv, Error *error)
{
    return pass_over_inputs(cv, learn_block, settle_scheme, error) && cv_fit_models(cv, error);
}

bool cv_run(CrossValidation *cv, Error *error)
{
    cv->folds.singled_count = 0;
    if (!learn(cv, error) || !review_models(cv, error))
        return false;
    if (cv->scheme == SCHEME_HELD_OUT && !pass_over_inputs(cv, single_out_rows, bind_input, error))
        return false;
    if (cv->folds.singled_count) {
        cv_forget(cv);
        if (!learn(cv, error))
            return false;
    }
    return pass_over_inputs(cv, predict_block, cv->take_row ? bind_input : open_for_output, error);
}

void cv_report(const CrossValidation *cv)
{
    SCOPED(buffer_free) Buffer what = {0};
    buffer_printf(&what, "with empty results, since the other rows give no model (%.600s)",
                  cv->cause.message);
    tally_report(&cv->unfitted, buffer_string(&what), cv->fit.job.reporter);
    appender_report(&cv->appender);
}

bool run_cross_validation(Task *task, const Estimator *estimator, Error *error)
{
    const FittingOptions *fitting = fitting_options(&task->options);
    if (fitting->cv.count == 1)
        return fail_usage(error, "--cv needs two or more folds");
    SCOPED(cross_validation_free) CrossValidation cv = {.appender.task = task};
    fit_init(&cv.fit, task, estimator);
    folds_init(&cv.folds, fitting->cv.count, run_options(&task->options)->seed);
    if (!fit_configure(&cv.fit, error) || !input_copies_make(&cv.copies, task, NULL, error))
        return false;
    if (cv.fit.passes == PASS_SEQUENTIAL)
        cv.fit.passes = PASS_STORED;
    if (fitting->permute.given)
        return cv_test_by_permutation(&cv, error);
    if (!cv_run(&cv, error))
        return false;
    cv_report(&cv);
    return true;
}
