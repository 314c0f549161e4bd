/*
 * Each pass over the rows serves all the fits that have not yet settled. A fit starts from its weights for
 * the penalty before, and keeps its Hessian for as long as its gains fall quickly, so most passes sum only
 * gradients.
 */
#include "solve/irls/folds.h"

#include <math.h>

#include "base/pipeline.h"
#include "solve/irls/maximum.h"

enum { ROWS_PER_WEIGHT_TO_SHARE = 100, FEWEST_PARALLEL_UNKNOWNS = 48 };

/* A Hessian is stale if a step leaves more than this share of the gain. */
#define SLOW_FALL 0.01
/*
 * A fit has settled when its next step would gain less than a share of the first loss. A ridge's curve is
 * very flat about its minimum, and the weights of the fit to all rows are written.
 */
#define SETTLED_GAIN_OF_RIDGE 1e-14
#define SETTLED_GAIN_OF_WHOLE 1e-11
#define SETTLED_GAIN_OF_FOLD 1e-7

bool irls_folds_share_hessian(size_t rows, size_t size) { return rows >= ROWS_PER_WEIGHT_TO_SHARE * size; }

typedef struct {
    Irls *at[FOLD_FITS];
    size_t count;
} FitList;

static FitList all_fits(IrlsFolds *folds)
{
    FitList list = {.count = FOLD_FITS};
    for (size_t i = 0; i < FOLD_FITS; i++)
        list.at[i] = &folds->fits[i];
    return list;
}

bool irls_folds_begin(IrlsFolds *folds, const IrlsProblem *problem, const double *weights, Error *error)
{
    for (uint32_t i = 0; i < FOLD_FITS; i++) {
        irls_init(&folds->fits[i], problem, weights);
        folds->fits[i].fold = i == FIT_OF_ALL_ROWS ? NO_FOLD : i;
        folds->stale[i] = true;
    }
    folds->share_hessian = problem->hessian != HESSIAN_WORKING_SET &&
                           irls_folds_share_hessian(problem->matrix->rows->count, irls_size(problem));
    const FitList all = all_fits(folds);
    if (!irls_evaluate_all(all.at, all.count, DERIVATIVES_NEWTON, SUM_GRADIENT, error))
        return false;
    folds->first_loss = folds->fits[FIT_OF_ALL_ROWS].totals.loss;
    return true;
}

void irls_folds_free(IrlsFolds *folds)
{
    for (size_t i = 0; i < FOLD_FITS; i++)
        irls_free(&folds->fits[i]);
}

static double share_of_rows(const IrlsFolds *folds, const Irls *irls)
{
    return irls->totals.weight / folds->fits[FIT_OF_ALL_ROWS].totals.weight;
}

static bool lend_hessian(IrlsFolds *folds, Error *error)
{
    Irls *whole = &folds->fits[FIT_OF_ALL_ROWS];
    if (!irls_evaluate_all(&whole, 1, DERIVATIVES_NEWTON, SUM_HESSIAN, error))
        return false;
    for (Irls *irls = folds->fits; irls < whole; irls++) {
        for (size_t at = 0; at < symmetric_length(&whole->hessian.sums); at++)
            irls->hessian.sums.values[at] = share_of_rows(folds, irls) * whole->hessian.sums.values[at];
        irls->factored = false;
    }
    memset(folds->stale, 0, sizeof folds->stale);
    return true;
}

static bool renew_hessians(IrlsFolds *folds, const FitList *moving, Error *error)
{
    FitList renewed = {0};
    for (size_t i = 0; i < moving->count; i++) {
        bool *stale = &folds->stale[moving->at[i] - folds->fits];
        if (irls_revise_working_set(moving->at[i]) || *stale)
            renewed.at[renewed.count++] = moving->at[i];
        *stale = false;
    }
    if (renewed.count && folds->share_hessian)
        return lend_hessian(folds, error);
    return irls_evaluate_all(renewed.at, renewed.count, DERIVATIVES_NEWTON, SUM_HESSIAN, error);
}

static void find_step_at(void *list, size_t index) { irls_find_step(((FitList *)list)->at[index]); }

static bool has_settled(const IrlsFolds *folds, const Irls *irls)
{
    const double of_lasso = irls->fold == NO_FOLD ? SETTLED_GAIN_OF_WHOLE : SETTLED_GAIN_OF_FOLD;
    const double share = irls->lasso > 0 ? of_lasso : SETTLED_GAIN_OF_RIDGE;
    return !(irls->gain > share * folds->first_loss);
}

static bool settle(IrlsFolds *folds, Error *error)
{
    const IrlsProblem *problem = folds->fits->problem;
    const bool curvature_varies = problem->likelihood.response != &gaussian_response;
    double gains[FOLD_FITS];
    FitList moving = all_fits(folds);
    for (size_t round = 0; moving.count && round < IRLS_ITERATIONS; round++) {
        if (!renew_hessians(folds, &moving, error))
            return false;
        const bool large = moving.at[0]->hessian.sums.size >= FEWEST_PARALLEL_UNKNOWNS;
        parallel_for(moving.count, large ? problem->threads : 1, find_step_at, &moving);
        FitList unsettled = {0};
        for (size_t i = 0; i < moving.count; i++) {
            Irls *irls = moving.at[i];
            const size_t index = (size_t)(irls - folds->fits);
            if (has_settled(folds, irls))
                continue;
            folds->stale[index] =
                curvature_varies && round && (irls->halved || irls->gain > SLOW_FALL * gains[index]);
            gains[index] = irls->gain;
            unsettled.at[unsettled.count++] = irls;
        }
        moving = unsettled;
        if (!irls_take_steps(moving.at, moving.count, SUM_GRADIENT, MOST_HALVINGS_OF_STEP, error))
            return false;
    }
    folds->unsettled |= moving.count > 0;
    return true;
}

bool irls_folds_move(IrlsFolds *folds, double ridge, double lasso, PathPoint *point, Error *error)
{
    for (Irls *irls = folds->fits; irls < folds->fits + FOLD_FITS; irls++) {
        /* A fit's penalty goes with its share of the rows. A classifier takes every fold for a tenth. */
        const bool even = irls->problem->likelihood.classes && irls->fold != NO_FOLD;
        const double share = even ? 1 - 1.0 / CV_FOLDS : share_of_rows(folds, irls);
        irls_set_penalties(irls, share * ridge, share * lasso);
    }
    if (!settle(folds, error))
        return false;
    for (size_t fold = 0; fold < CV_FOLDS; fold++) {
        point->errors[fold] += 2 * folds->fits[fold].totals.held_out_loss;
        point->weights[fold] = folds->fits[fold].totals.held_out_weight;
    }
    return true;
}
