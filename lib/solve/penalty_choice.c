/* Choosing a penalty by ten-fold cross-validation, from the folds' summaries. */
#include "solve/penalty.h"

enum { STEPS_PER_DECADE = 8, MOST_STEPS = 120 };

size_t fold_of_row(const Formula *formula, uint64_t seed, const Rows *rows, size_t row)
{
    const size_t numbers = formula->variables.count + formula->targets.count + (formula->offsets.count > 0);
    uint64_t hash = hash_bytes((Text){(const char *)rows_at(rows, row), numbers * sizeof(double)}, seed);
    for (size_t j = 0; j < formula->factor_keys.count + (formula->label != NULL); j++)
        hash = hash_bytes(rows_label(rows, row, j), hash);
    return hash % CV_FOLDS;
}

static Penalty with_open_part(Penalty penalty, double value)
{
    return (Penalty){penalty.open == PENALTY_RIDGE ? value : penalty.ridge,
                     penalty.open == PENALTY_STRENGTH ? value : penalty.strength, penalty.power};
}

/* The penalties at which each term alone would lose about half its weight set the range to search. */
static void search_range(const System *system, const PenaltyProblem *problem, double power, double *top,
                         double *bottom)
{
    OWNED Wide *moments = NEW(Wide, system->width);
    double least = INFINITY, most = 0;
    for (size_t t = 0; t < system->targets; t++) {
        system_moments(system, t, moments);
        for (size_t j = 1; j < system->width; j++) {
            const double spread = system_scatter(system, j);
            const Wide mean = wide_divide(system_product(system, j, 0), system_product(system, 0, 0));
            const double pull = fabs(wide_add_product(moments[j], wide_negated(mean), moments[0]).high);
            const double halving = pull * pull / spread / pow(problem->units[j] * pull / spread, power);
            if (problem->active[j] && halving > 0 && isfinite(halving)) {
                least = fmin(least, halving);
                most = fmax(most, halving);
            }
        }
    }
    *top = (most > 0 ? most : 1) * (power > 1 ? 1e3 : 2);
    *bottom = fmax(1e-5 * fmin(least, *top), 1e-18 * *top);
}

static bool add_fold_errors(const System *whole, const Gram *all, Gram *const *folds, size_t held_out,
                            FrameKind kind, const PenaltyProblem *problem, const double *grid, size_t steps,
                            double *errors, Error *error)
{
    SCOPED(system_free) System training = {0}, test = {0};
    system_init(&training, whole->design, all, all, kind, COLUMNS_FOR_SPARSITY);
    system_init(&test, whole->design, folds[held_out], all, kind, COLUMNS_FOR_SPARSITY);
    wide_add_scaled(training.products.values, wide(-1), test.products.values,
                    wide_matrix_length(&test.products));
    const double share = system_weight(&training) / system_weight(whole);
    if (!(share > 1e-12))
        return fail(error,
                    "a cv penalty needs distinct rows in two or more folds; give more rows, or a number");
    OWNED bool *active = NEW(bool, whole->width);
    for (size_t j = 0; j < whole->width; j++) /* a term may vary in the held-out rows alone */
        active[j] = problem->active[j] && (!j || !problem->active[0] ||
                                           system_scatter(&training, j) > 1e-24 * system_scatter(whole, j));
    OWNED Wide *weights = NEW(Wide, whole->width * whole->targets);
    for (size_t step = 0; step < steps; step++) {
        const Penalty full = with_open_part(problem->penalty, grid[step]);
        const Penalty penalty = {share * full.ridge, share * full.strength, full.power};
        penalty_solve(&training, &(PenaltyProblem){active, problem->units, penalty}, weights, NULL);
        errors[step] += system_squared_error(&test, weights);
    }
    return true;
}

bool penalty_choose(const System *whole, const Gram *all, Gram *const *folds, FrameKind kind,
                    PenaltyProblem *problem, Error *error)
{
    Penalty *penalty = &problem->penalty;
    double top, bottom, grid[MOST_STEPS], errors[MOST_STEPS] = {0};
    search_range(whole, problem, penalty->open == PENALTY_RIDGE ? 2 : penalty->power, &top, &bottom);
    const double wanted = STEPS_PER_DECADE * log10(top / bottom);
    const size_t steps = wanted > 2 && wanted < MOST_STEPS ? (size_t)wanted : MOST_STEPS;
    for (size_t step = 0; step < steps; step++)
        grid[step] = top * pow(bottom / top, (double)step / (double)(steps - 1));
    for (size_t fold = 0; fold < CV_FOLDS; fold++)
        if (gram_weight(folds[fold]) > 0 &&
            !add_fold_errors(whole, all, folds, fold, kind, problem, grid, steps, errors, error))
            return false;
    size_t best = 0;
    for (size_t step = 1; step < steps; step++)
        if (errors[step] < errors[best])
            best = step;
    *penalty = with_open_part(*penalty, grid[best]);
    return true;
}
