/*
 * Feature-sign search (Lee, Battle, Raina and Ng 2007). While the weights that are not 0 keep their signs,
 * the objective is a quadratic in them, and one Newton step reaches its minimum. A step stops where a weight
 * reaches 0, and that weight leaves the active set. After a whole step, the weights at 0 whose slopes exceed
 * their costs enter, a few at a time. The objective always falls, so no set of signs comes twice.
 *
 * The Cholesky factor of the active set gains or loses a column in O(k²). Its diagonal is slightly damped. So
 * where the active columns are dependent, the step is very long in the direction that leaves the fit as it
 * is, and runs to the nearest zero. Further steps on the exact gradient undo the damping's bias.
 */
#include "solve/lasso.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "num/matrix.h"

/* As a share of the diagonal. It must outweigh the rounding of a pivot. */
#define DAMPING 1e-13
/* A slope is rounding below this share of the terms that it sums. */
#define SLOPE_ROUNDING 1e-14
/* A weight enters if its slope exceeds its cost by this share, so that the copy of an active column stays
 * out. */
#define ENTRY_MARGIN 1e-11
/* A column that keeps less of its diagonal than this may be dependent, and enters only alone. */
#define LEAST_BATCH_PIVOT 1e-7

enum { SMALLEST_BATCH = 6, MOST_REFINEMENTS = 6, MOST_ROUNDS_PER_WEIGHT = 20 };

struct Lasso {
    const double *hessian;
    size_t size, count;
    double *ridges, *norms; /* by weight; a norm is the root of the diagonal of H + R */
    bool *active;           /* by weight */
    size_t *members;        /* the `count` active weights, in the factor's order */
    double *factor;         /* the upper triangle U of UᵀU, in rows of `size` */
    double *column;         /* scratch */
};

Lasso *lasso_new(const double *hessian, const double *ridges, size_t size)
{
    Lasso *lasso = NEW(Lasso, 1);
    *lasso = (Lasso){.hessian = hessian,
                     .size = size,
                     .ridges = duplicate(ridges, size, sizeof *ridges),
                     .norms = NEW(double, size),
                     .active = NEW(bool, size),
                     .members = NEW(size_t, size),
                     .factor = reallocate(NULL, size * size, sizeof(double)),
                     .column = NEW(double, size)};
    for (size_t j = 0; j < size; j++)
        lasso->norms[j] = sqrt(fmax(hessian[j * size + j] + ridges[j], 0));
    return lasso;
}

void lasso_destroy(Lasso *lasso)
{
    if (!lasso)
        return;
    free(lasso->ridges);
    free(lasso->norms);
    free(lasso->active);
    free(lasso->members);
    free(lasso->factor);
    free(lasso->column);
    free(lasso);
}

static double *factor_row(const Lasso *lasso, size_t place) { return lasso->factor + place * lasso->size; }

static double damping_of(const Lasso *lasso, size_t j) { return DAMPING * lasso->norms[j] * lasso->norms[j]; }

/* U⁻ᵀx, for an x that is 0 before `first`. */
static void solve_forward(const Lasso *lasso, size_t first, double *x)
{
    for (size_t i = first; i < lasso->count; i++) {
        const double *row = factor_row(lasso, i);
        x[i] /= row[i];
        add_scaled(x + i + 1, -x[i], row + i + 1, lasso->count - i - 1);
    }
}

/* U⁻¹x */
static void solve_backward(const Lasso *lasso, double *x)
{
    for (size_t i = lasso->count; i-- > 0;) {
        const double *row = factor_row(lasso, i);
        x[i] = (x[i] - dot(row + i + 1, x + i + 1, lasso->count - i - 1)) / row[i];
    }
}

/* Makes a weight active, unless its pivot keeps less than `least` of its diagonal. */
static bool enter(Lasso *lasso, size_t j, double least)
{
    const size_t count = lasso->count;
    const double diagonal = lasso->norms[j] * lasso->norms[j];
    double *column = lasso->column;
    for (size_t i = 0; i < count; i++)
        column[i] = lasso->hessian[j * lasso->size + lasso->members[i]];
    solve_forward(lasso, 0, column);
    const double pivot = fmax(diagonal - dot(column, column, count), 0) + damping_of(lasso, j);
    if (pivot < least * diagonal)
        return false;
    column[count] = sqrt(pivot);
    for (size_t i = 0; i <= count; i++)
        factor_row(lasso, i)[count] = column[i];
    lasso->members[count] = j;
    lasso->active[j] = true;
    lasso->count++;
    return true;
}

static void close_gap(void *items, size_t size, size_t place, size_t count)
{
    char *gap = (char *)items + place * size;
    memmove(gap, gap + size, (count - place - 1) * size);
}

/* Deletes a column of U. Givens rotations fold its row into those below, which move up by one. */
static void leave(Lasso *lasso, size_t place)
{
    const size_t count = lasso->count;
    double *restrict carried = memcpy(lasso->column, factor_row(lasso, place), count * sizeof(double));
    for (size_t i = 0; i < place; i++)
        close_gap(factor_row(lasso, i), sizeof(double), place, count);
    for (size_t i = place + 1; i < count; i++) {
        const double *restrict old = factor_row(lasso, i);
        double *restrict raised = factor_row(lasso, i - 1);
        const double length = hypot(old[i], carried[i]), cosine = old[i] / length, sine = carried[i] / length;
        for (size_t k = i; k < count; k++) {
            raised[k - 1] = cosine * old[k] + sine * carried[k];
            carried[k] = cosine * carried[k] - sine * old[k];
        }
    }
    lasso->active[lasso->members[place]] = false;
    close_gap(lasso->members, sizeof(size_t), place, count);
    lasso->count--;
}

/* One call of lasso_step. Its arrays are by weight, but for `direction`. */
typedef struct {
    Lasso *lasso;
    const double *weights, *gradient, *costs;
    double *step;
    double *slopes; /* g - (H + R)d */
    double *signs;  /* of the active weights; 0 for a free one */
    double
        *excesses; /* of an active weight, its slope less its signed cost; of another, how far it is over */
    double *direction; /* by place in the factor */
} Search;

/* The factor comes to hold just the weights that are free or not 0. */
static void start_search(Search *search)
{
    Lasso *lasso = search->lasso;
    for (size_t place = lasso->count; place-- > 0;) {
        const size_t j = lasso->members[place];
        if (search->costs[j] > 0 && search->weights[j] == 0)
            leave(lasso, place);
    }
    for (size_t j = 0; j < lasso->size; j++) {
        const bool is_free = !(search->costs[j] > 0), is_void = !(damping_of(lasso, j) > 0);
        search->signs[j] = is_free ? 0 : copysign(1, search->weights[j]);
        search->step[j] = is_void && !is_free ? -search->weights[j] : 0;
        if (!lasso->active[j] && !is_void && (is_free || search->weights[j] != 0))
            enter(lasso, j, 0);
    }
}

/* Sets the slopes and the excesses. Returns whether the active weights are at their minimum, to rounding. */
static bool measure_slopes(Search *search)
{
    const Lasso *lasso = search->lasso;
    const size_t size = lasso->size;
    double reach = 0;
    memcpy(search->slopes, search->gradient, size * sizeof(double));
    for (size_t j = 0; j < size; j++) {
        if (search->step[j] == 0)
            continue;
        add_scaled(search->slopes, -search->step[j], lasso->hessian + j * size, size);
        search->slopes[j] -= lasso->ridges[j] * search->step[j];
        reach += lasso->norms[j] * fabs(search->step[j]);
    }
    bool balanced = true;
    for (size_t j = 0; j < size; j++) {
        const double rounding = SLOPE_ROUNDING * (fabs(search->gradient[j]) + lasso->norms[j] * reach);
        if (lasso->active[j]) {
            search->excesses[j] = search->slopes[j] - search->signs[j] * search->costs[j];
            balanced &= !(fabs(search->excesses[j]) > rounding);
        } else {
            const double excess = fabs(search->slopes[j]) - search->costs[j];
            const bool over = excess > rounding + ENTRY_MARGIN * search->costs[j];
            search->excesses[j] = over && damping_of(lasso, j) > 0 ? excess : 0;
        }
    }
    return balanced;
}

/* The weight at 0 that would gain most by moving alone, or `size` if none would. */
static size_t worst_violator(const Search *search)
{
    const Lasso *lasso = search->lasso;
    size_t worst = lasso->size;
    double most = 0;
    for (size_t j = 0; j < lasso->size; j++) {
        if (!lasso->active[j] && search->excesses[j] > most * lasso->norms[j]) {
            most = search->excesses[j] / lasso->norms[j] * (1 + ENTRY_MARGIN);
            worst = j;
        }
    }
    return worst;
}

/* Returns whether there were any. */
static bool admit_violators(Search *search)
{
    Lasso *lasso = search->lasso;
    const size_t before = lasso->count, batch = SMALLEST_BATCH + before / 4;
    for (size_t tried = 0, refused = 0; tried < batch && refused < SMALLEST_BATCH; tried++) {
        const size_t j = worst_violator(search);
        if (j == lasso->size)
            break;
        search->signs[j] = copysign(1, search->slopes[j]);
        search->excesses[j] *= search->signs[j];
        if (!enter(lasso, j, tried ? LEAST_BATCH_PIVOT : 0)) {
            search->excesses[j] = 0;
            refused++;
        }
    }
    return lasso->count > before;
}

/* The share of the direction at which an active weight reaches 0. */
static double share_to_zero(const Search *search, size_t place)
{
    const size_t j = search->lasso->members[place];
    if (!(search->signs[j] * search->direction[place] < 0))
        return INFINITY;
    return fmax(-(search->weights[j] + search->step[j]) / search->direction[place], 0);
}

/* Takes Newton's step as far as the first zero. Returns whether a weight stopped it. */
static bool advance(Search *search)
{
    Lasso *lasso = search->lasso;
    const size_t count = lasso->count;
    for (size_t place = 0; place < count; place++)
        search->direction[place] = search->excesses[lasso->members[place]];
    solve_forward(lasso, 0, search->direction);
    solve_backward(lasso, search->direction);
    double share = 1;
    for (size_t place = 0; place < count; place++)
        share = fmin(share, share_to_zero(search, place));
    for (size_t place = count; place-- > 0;) {
        const size_t j = lasso->members[place];
        if (share_to_zero(search, place) <= share) {
            search->step[j] = -search->weights[j];
            leave(lasso, place);
            continue;
        }
        const double move = share * search->direction[place];
        search->step[j] += move;
        search->excesses[j] = (1 - share) * search->excesses[j] + damping_of(lasso, j) * move;
    }
    return lasso->count < count;
}

static void descend(Search *search)
{
    bool stopped = true;
    while (stopped)
        stopped = advance(search);
}

/* The smooth part falls by d·(g + slopes)/2. */
static double fall_of(const Search *search)
{
    double fall = 0;
    for (size_t j = 0; j < search->lasso->size; j++) {
        const double old = search->weights[j], step = search->step[j];
        const bool keeps_sign = old != 0 && signbit(old) == signbit(old + step);
        const double growth = keeps_sign ? copysign(1, old) * step : fabs(old + step) - fabs(old);
        if (step != 0)
            fall += step * (search->gradient[j] + search->slopes[j]) / 2 - search->costs[j] * growth;
    }
    return fall;
}

double lasso_step(Lasso *lasso, const double *weights, const double *gradient, const double *costs,
                  double *step)
{
    const size_t size = lasso->size;
    OWNED double *memory = NEW(double, 4 * size);
    Search search = {lasso, weights, gradient, costs};
    search.step = step;
    search.slopes = memory;
    search.signs = memory + size;
    search.excesses = memory + 2 * size;
    search.direction = memory + 3 * size;
    start_search(&search);
    measure_slopes(&search);
    size_t refinements = 0;
    for (size_t round = 0;; round++) {
        descend(&search);
        const bool balanced = measure_slopes(&search);
        if (round == MOST_ROUNDS_PER_WEIGHT * size)
            break;
        if (admit_violators(&search))
            continue;
        if (balanced || refinements == MOST_REFINEMENTS)
            break;
        refinements++;
    }
    return fall_of(&search);
}

double lasso_least_pivot(const Lasso *lasso)
{
    double least = 1;
    for (size_t place = 0; place < lasso->count; place++)
        least = fmin(least, pow(factor_row(lasso, place)[place] / lasso->norms[lasso->members[place]], 2));
    return least;
}

/* It is k - tr R(H + R)⁻¹. The damping counts as a ridge that takes 1 for each dependent column. */
double lasso_effective_dof(const Lasso *lasso)
{
    const size_t count = lasso->count;
    OWNED double *row = NEW(double, count);
    double shrunk = 0, dependent = 0;
    for (size_t place = 0; place < count; place++) {
        const size_t j = lasso->members[place];
        memset(row, 0, count * sizeof *row);
        row[place] = lasso->norms[j];
        solve_forward(lasso, place, row);
        const double inflation = dot(row + place, row + place, count - place);
        shrunk += inflation * lasso->ridges[j] / (lasso->norms[j] * lasso->norms[j]);
        dependent += inflation * DAMPING;
    }
    return fmax((double)count - shrunk - round(dependent), 0);
}
