#include "solve/irls/evaluation.h"

#include <math.h>

#include "num/matrix.h"

/* With less loss than this, a label's score is on its own side of 0 under any link. */
#define SURE_LOSS 0.35
/* As in glmnet, a held-out label's probability counts as at least 1e-5, since its class may be in no other
 * fold. */
#define MOST_HELD_OUT_LOSS 11.512925464970229

/* What a softmax's Hessian may lack; see PanelFit. */
#define FINE_SHARE 1e-9
#define COARSE_SHARE 1e-2

typedef struct {
    const ModelMatrix *matrix;
    const Likelihood *likelihood;
    Derivatives derivatives;
    const Evaluation *evaluations;
    size_t count, scores;
    WeightRuns runs; /* all the weights, and then the steps that there are */
    bool softmax, folded, has_gradients;
    bool keeps_panels; /* for the products of the Hessians' indicators with each other */
    size_t pairs_length, scratch_length;
    double *gradient_sums;
    double ones[PANEL_ROWS];
} EvaluationPass;

/* A panel, and the runs that its PanelFits have. */
typedef struct {
    Panel panel;
    double *runs;
} FittedPanel;

typedef struct {
    FittedPanel *panels;
    size_t panel_count, capacity;
    Arena arena;
    Totals *totals;
    double *scores, *gradient_sums, *pairs, *scratch;
} ChunkSums;

/*
 * The slopes of all the evaluations lie together, so that one product gives their gradients. After them each
 * has its weights, its losses, and a run for each class.
 */
static size_t own_runs(const EvaluationPass *pass) { return 3 + pass->scores; }

static double *own_weights(const EvaluationPass *pass, const FittedPanel *fitted, size_t index)
{
    return fitted->runs + (pass->count * pass->scores + index * own_runs(pass)) * PANEL_ROWS;
}

static PanelFit fit_of(const EvaluationPass *pass, const FittedPanel *fitted, size_t index)
{
    double *weights = own_weights(pass, fitted, index), *rest = weights + 2 * PANEL_ROWS;
    return (PanelFit){
        pass->evaluations[index].fold == NO_FOLD ? fitted->panel.weights : weights,
        weights + PANEL_ROWS,
        fitted->runs + index * pass->scores * PANEL_ROWS,
        pass->softmax ? rest : NULL,
        rest,
        pass->evaluations[index].coarse ? COARSE_SHARE : FINE_SHARE,
        pass->derivatives == DERIVATIVES_INEXACT ? EXACT_GAP * pass->evaluations[index].least_weight : 0};
}

static void chunk_begin(ChunkSums *chunk, const EvaluationPass *pass)
{
    const size_t gradients = panel_sums_length(pass->matrix, pass->count * pass->scores);
    if (!chunk->totals) {
        chunk->totals = ARENA_NEW(&chunk->arena, Totals, pass->count);
        chunk->scores = ARENA_NEW(&chunk->arena, double, pass->runs.count *PANEL_ROWS);
        chunk->gradient_sums = ARENA_NEW(&chunk->arena, double, gradients);
        chunk->pairs = ARENA_NEW(&chunk->arena, double, pass->pairs_length);
        chunk->scratch =
            panel_aligned(ARENA_NEW(&chunk->arena, double, pass->scratch_length + PANEL_ALIGNMENT));
        return;
    }
    memset(chunk->totals, 0, pass->count * sizeof(Totals));
    memset(chunk->gradient_sums, 0, gradients * sizeof(double));
    memset(chunk->pairs, 0, pass->pairs_length * sizeof(double));
}

static FittedPanel *panel_at(ChunkSums *chunk, const EvaluationPass *pass, size_t index)
{
    if (index == chunk->panel_count) {
        RESERVE(chunk->panels, chunk->capacity, ++chunk->panel_count);
        chunk->panels[index] =
            (FittedPanel){.runs = ARENA_NEW(&chunk->arena, double,
                                            pass->count *(pass->scores + own_runs(pass)) * PANEL_ROWS)};
    }
    return &chunk->panels[index];
}

static void note_movement(const EvaluationPass *pass, const Panel *panel, const double *scores,
                          const double *changes, Totals *totals)
{
    double moved = totals->moved;
    for (size_t first = 0; first < pass->scores * PANEL_ROWS; first += PANEL_ROWS) {
        for (size_t at = first; at < first + panel->count; at++) {
            const double size = pass->likelihood->scale + fabs(scores[at]);
            if (fabs(changes[at]) > moved * size)
                moved = fabs(changes[at]) / size;
        }
    }
    totals->moved = moved;
}

/* Their losses become 0, since one that is not finite would spoil the others' sum. */
static void total_held_out(const EvaluationPass *pass, const Panel *panel, const PanelFit *fit, uint32_t fold,
                           Totals *totals)
{
    const double most = pass->likelihood->classes ? MOST_HELD_OUT_LOSS : INFINITY;
    for (size_t at = panel->fold_starts[fold]; at < panel->fold_starts[fold + 1]; at++) {
        const size_t i = panel->by_fold[at];
        totals->held_out_weight += panel->row_weights[i];
        totals->held_out_loss += panel->weights[i] * (fit->losses[i] < most ? fit->losses[i] : most);
        fit->losses[i] = 0;
    }
}

static void hold_out(const Panel *panel, uint32_t fold, double *weights)
{
    memcpy(weights, panel->weights, sizeof panel->weights);
    for (size_t at = panel->fold_starts[fold]; at < panel->fold_starts[fold + 1]; at++)
        weights[panel->by_fold[at]] = 0;
}

static inline double least_above_zero(double a, double b) { return a == 0 || (b < a && b > 0) ? b : a; }

static void total_exact(const EvaluationPass *pass, const Panel *panel, const PanelFit *fit, Totals *totals)
{
    const Likelihood *likelihood = pass->likelihood;
    const bool sides_suffice = likelihood->classes && !pass->matrix->has_offsets;
    const size_t sure = likelihood_count_exact(likelihood, panel, fit, sides_suffice ? SURE_LOSS : EXACT_GAP);
    totals->ruled_out += (double)likelihood_count_ruled_out(likelihood, panel, fit);
    totals->doubtful += (double)(panel->count - sure);
    for (size_t i = 0; i < panel->count; i++)
        totals->least_weight = least_above_zero(totals->least_weight, panel->row_weights[i]);
}

static void fit_panel(const EvaluationPass *pass, ChunkSums *chunk, const FittedPanel *fitted)
{
    const Panel *panel = &fitted->panel;
    const size_t each = pass->scores * PANEL_ROWS;
    const double *changes = chunk->scores + pass->count * each;
    double *pairs = chunk->pairs;
    panel_scores(panel, pass->matrix, &pass->runs, chunk->scores);
    for (size_t index = 0; index < pass->count; index++) {
        const Evaluation *evaluation = &pass->evaluations[index];
        const PanelFit fit = fit_of(pass, fitted, index);
        double *scores = chunk->scores + index * each;
        Totals *totals = &chunk->totals[index];
        if (pass->matrix->has_offsets)
            add_scaled(scores, 1, panel->offsets, panel->count);
        if (evaluation->step) {
            note_movement(pass, panel, scores, changes, totals);
            changes += each;
        }
        if (evaluation->fold != NO_FOLD)
            hold_out(panel, evaluation->fold, own_weights(pass, fitted, index));
        likelihood_of_panel(pass->likelihood, pass->derivatives, panel, scores, &fit);
        if (evaluation->fold != NO_FOLD)
            total_held_out(pass, panel, &fit, evaluation->fold, totals);
        else if (evaluation->hessian)
            total_exact(pass, panel, &fit, totals);
        totals->weight += dot(fit.weights, pass->ones, panel->count);
        totals->loss += dot(fit.weights, fit.losses, panel->count);
        if (evaluation->hessian) {
            hessian_sum_pairs(evaluation->hessian, panel, &fit, chunk->scratch, pairs);
            pairs += hessian_pairs_length(evaluation->hessian);
        }
    }
    if (pass->has_gradients)
        panel_add_sums(panel, pass->matrix, fitted->runs, pass->count * pass->scores, chunk->gradient_sums);
}

static void sum_chunk(void *context, void *part, const Rows *rows)
{
    const EvaluationPass *pass = context;
    ChunkSums *chunk = part;
    const size_t capacity = panel_capacity(pass->matrix);
    chunk_begin(chunk, pass);
    for (size_t first = 0; first < rows->count; first += capacity) {
        FittedPanel *fitted = panel_at(chunk, pass, pass->keeps_panels ? first / capacity : 0);
        panel_fill(&fitted->panel, pass->matrix, rows, first, pass->folded);
        fit_panel(pass, chunk, fitted);
    }
}

void totals_add(Totals *totals, const Totals *other)
{
    totals->weight += other->weight;
    totals->loss += other->loss;
    totals->held_out_weight += other->held_out_weight;
    totals->held_out_loss += other->held_out_loss;
    totals->least_weight = least_above_zero(totals->least_weight, other->least_weight);
    totals->ruled_out += other->ruled_out;
    totals->doubtful += other->doubtful;
    totals->moved = fmax(totals->moved, other->moved);
}

static void add_chunk(void *context, void *part, const Rows *rows)
{
    const EvaluationPass *pass = context;
    const ChunkSums *chunk = part;
    const double *pairs = chunk->pairs;
    add_scaled(pass->gradient_sums, 1, chunk->gradient_sums,
               panel_sums_length(pass->matrix, pass->count * pass->scores));
    for (size_t index = 0; index < pass->count; index++) {
        const Evaluation *evaluation = &pass->evaluations[index];
        totals_add(evaluation->totals, &chunk->totals[index]);
        if (!evaluation->hessian)
            continue;
        hessian_add_pairs(evaluation->hessian, pairs);
        pairs += hessian_pairs_length(evaluation->hessian);
        for (size_t i = 0; pass->keeps_panels && i * panel_capacity(pass->matrix) < rows->count; i++) {
            const PanelFit fit = fit_of(pass, &chunk->panels[i], index);
            hessian_add_crossed(evaluation->hessian, &chunk->panels[i].panel, &fit);
        }
    }
}

static void release_chunk(void *context, void *part)
{
    (void)context;
    ChunkSums *chunk = part;
    for (size_t i = 0; i < chunk->panel_count; i++)
        panel_free(&chunk->panels[i].panel);
    free(chunk->panels);
    arena_free(&chunk->arena);
}

static void pass_begin(EvaluationPass *pass)
{
    const ModelMatrix *matrix = pass->matrix;
    for (size_t i = 0; i < PANEL_ROWS; i++)
        pass->ones[i] = 1;
    pass->softmax = likelihood_is_softmax(pass->likelihood);
    for (size_t index = 0; index < pass->count; index++) {
        const Evaluation *evaluation = &pass->evaluations[index];
        *evaluation->totals = (Totals){0};
        weight_runs_add(&pass->runs, matrix, evaluation->weights, pass->scores);
        pass->folded |= evaluation->fold != NO_FOLD;
        pass->has_gradients |= evaluation->gradient != NULL;
        if (!evaluation->hessian)
            continue;
        hessian_begin(evaluation->hessian);
        pass->keeps_panels = matrix->indicator_count > 1;
        pass->pairs_length += hessian_pairs_length(evaluation->hessian);
        pass->scratch_length = larger(
            pass->scratch_length, panel_capacity(matrix) * panel_stride(evaluation->hessian->dense_count));
    }
    for (size_t index = 0; index < pass->count; index++)
        if (pass->evaluations[index].step)
            weight_runs_add(&pass->runs, matrix, pass->evaluations[index].step, pass->scores);
    pass->gradient_sums = NEW(double, panel_sums_length(matrix, pass->count * pass->scores));
}

static void pass_finish(EvaluationPass *pass)
{
    for (size_t index = 0; index < pass->count; index++) {
        const Evaluation *evaluation = &pass->evaluations[index];
        for (size_t k = 0; evaluation->gradient && k < pass->scores; k++)
            panel_sums_get(pass->matrix, pass->gradient_sums, pass->count * pass->scores,
                           index * pass->scores + k, evaluation->gradient + k * pass->matrix->width);
        if (evaluation->hessian)
            hessian_finish(evaluation->hessian);
    }
    weight_runs_free(&pass->runs);
    free(pass->gradient_sums);
}

bool evaluate(const ModelMatrix *matrix, const Likelihood *likelihood, Derivatives derivatives,
              const Evaluation *evaluations, size_t count, Error *error)
{
    EvaluationPass pass = {matrix,      likelihood, derivatives,
                           evaluations, count,      likelihood_scores(likelihood)};
    pass_begin(&pass);
    const bool ok = matrix->rows->run(
        matrix->rows, &(Pass){&pass, sizeof(ChunkSums), sum_chunk, add_chunk, release_chunk}, error);
    pass_finish(&pass);
    return ok;
}
