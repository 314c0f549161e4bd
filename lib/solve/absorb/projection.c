/*
 * Projecting columns on several factors. Eliminating the largest factor from the normal equations leaves a
 * system in the other factors' levels; for two factors it is the Laplacian of the graph in which the largest
 * factor's levels tie them. Conjugate gradients solve it, scaled by its diagonal. They need about as many
 * steps as the graph is long, where alternating projections need the square of that, and a step visits only
 * the levels that move.
 *
 * The system is singular, and rounding makes it slightly inconsistent. Once the residual is down to that
 * rounding it starts to grow, so a column also stops there. Each thread takes four columns at a time, which
 * changes no digit.
 *
 * Three factors can depend on each other though each two are connected, as age, period and cohort do. The
 * intercept needs no projecting, so its lane looks for that: it starts from uneven effects and a column of 0,
 * and ends at what the rows cannot see.
 */
#include <math.h>

#include "base/pipeline.h"
#include "design/aliases.h"
#include "solve/absorb/crossing.h"

/*
 * The squared residual at which a column is done, as a share of its scatter. Where the largest factor
 * explains nearly all of that, a multiple of the first residual stands for it, down to the rounding of the
 * column's squares.
 */
#define SETTLED_RESIDUAL 1e-24
#define FIRST_RESIDUALS 1e6
#define SQUARES_ROUNDING 1e-31
/* A direction with less curvature than this, for its length, is one that the rows cannot see. */
#define NO_CURVATURE 1e-14
/* It is down to rounding if it has been below this share, and has grown by this factor since. */
#define SMALL_RESIDUAL 1e-17
#define RESIDUAL_GROWTH 1e4

enum { STEPS_BETWEEN_REPORTS = 100 };

typedef struct {
    const Crossing *crossing;
    Absorption *absorption;
    const System *whole;
    const AbsorbedRows *source;
    size_t next;
} Projecting;

typedef struct {
    double residual, least; /* rᵀD⁻¹r, now and at its best */
    double settled, small;
    bool done;
} Lane;

/* Some columns, from `first` on. The vectors are by unknown and lane. */
typedef struct {
    size_t first, steps;
    Lane lanes[LEVEL_LANES];
    double *effects, *residual, *direction, *image;
    double *scales; /* by unknown: D⁻¹ */
    Buffer scratch;
} LaneBatch;

static void add_minor(const Crossing *crossing, const double *effects, double *image)
{
    const size_t n = crossing_minor_unknowns(crossing), first = crossing->firsts[1] * LEVEL_LANES;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            for (size_t k = 0; k < LEVEL_LANES; k++)
                image[first + i * LEVEL_LANES + k] +=
                    crossing->minor[i * n + j] * effects[first + j * LEVEL_LANES + k];
}

/*
 * With `own` it visits all the cells, and updates the largest factor's effects. Otherwise it applies the
 * system.
 */
static bool sweep(const Projecting *projecting, LaneBatch *batch, const double *effects, bool own,
                  Error *error)
{
    const Crossing *crossing = projecting->crossing;
    const Absorption *absorption = projecting->absorption;
    const CellSweep sweep = {effects, batch->image,
                             own ? absorption->tables[crossing->largest].projections + batch->first : NULL,
                             absorption->stride};
    memset(batch->image, 0, crossing_unknowns(crossing) * LEVEL_LANES * sizeof(double));
    for (size_t index = 0; index < crossing->blocks.count / (own ? 1 : 2); index++) {
        CellBlock block;
        if (!crossing_read(crossing, index, &batch->scratch, &block, error))
            return false;
        DISPATCH(kernel_sweep_cells)(&block, &sweep);
    }
    if (!own && crossing->minor)
        add_minor(crossing, effects, batch->image);
    return true;
}

/* Copies the batch's lanes between a vector and the other factors' tables. */
static void exchange(const Projecting *projecting, const LaneBatch *batch, double *vector, bool to_tables)
{
    const Crossing *crossing = projecting->crossing;
    for (size_t other = 0; other + 1 < projecting->absorption->count; other++) {
        for (size_t unknown = crossing->firsts[other]; unknown < crossing->firsts[other + 1]; unknown++) {
            double *stored = absorption_of_level(projecting->absorption, crossing->factors[other],
                                                 unknown - crossing->firsts[other]) +
                             batch->first;
            double *own = vector + unknown * LEVEL_LANES;
            memcpy(to_tables ? stored : own, to_tables ? own : stored, LEVEL_LANES * sizeof(double));
        }
    }
}

static bool seeks_slack(const Projecting *projecting, const LaneBatch *batch)
{
    return !batch->first && projecting->absorption->count > 2;
}

static void set_own_intercepts(const Projecting *projecting, double value)
{
    const size_t largest = projecting->crossing->largest;
    for (size_t level = 0; level < projecting->absorption->tables[largest].levels->count; level++)
        *absorption_of_level(projecting->absorption, largest, level) = value;
}

static void begin_slack(const Projecting *projecting, LaneBatch *batch)
{
    for (size_t unknown = 0; unknown < crossing_unknowns(projecting->crossing); unknown++) {
        batch->effects[unknown * LEVEL_LANES] = alias_part(unknown);
        batch->residual[unknown * LEVEL_LANES] = 0;
    }
    set_own_intercepts(projecting, 0);
}

/* Takes the slack out of the intercept's lane, and puts back the intercept's own projections. */
static void end_slack(const Projecting *projecting)
{
    Absorption *absorption = projecting->absorption;
    for (size_t f = 0; f < absorption->count; f++) {
        LevelTable *table = &absorption->tables[f];
        table->slack = NEW(double, table->levels->count);
        for (size_t level = 0; level < table->levels->count; level++) {
            table->slack[level] = *absorption_of_level(absorption, f, level);
            *absorption_of_level(absorption, f, level) = f == projecting->crossing->largest;
        }
    }
}

static void begin_lanes(const Projecting *projecting, LaneBatch *batch, const double *residuals)
{
    for (size_t k = 0; k < LEVEL_LANES; k++) {
        const size_t column = batch->first + k;
        double scatter =
            column < projecting->absorption->width ? system_scatter(projecting->whole, column) : 0;
        double squares = scatter > 0 ? system_squares(projecting->whole, column) : 0;
        if (k == 0 && seeks_slack(projecting, batch))
            scatter = squares = system_weight(projecting->whole);
        const double settled = SETTLED_RESIDUAL * fmin(scatter, FIRST_RESIDUALS * residuals[k]);
        batch->lanes[k] =
            (Lane){.least = INFINITY,
                   .settled = fmax(settled, SQUARES_ROUNDING * fmin(squares, FIRST_RESIDUALS * scatter)),
                   .small = SMALL_RESIDUAL * squares,
                   .done = scatter == 0};
    }
}

/* Takes multiples of the image off the residual, and sets the new squares. */
static void update_residual(LaneBatch *batch, size_t unknowns, const double *lengths, double *squares)
{
    double sums[LEVEL_LANES] = {0};
    for (size_t unknown = 0; unknown < unknowns; unknown++) {
        for (size_t k = 0, at = unknown * LEVEL_LANES; k < LEVEL_LANES; k++, at++) {
            batch->residual[at] -= lengths[k] * batch->image[at];
            sums[k] += batch->scales[unknown] * batch->residual[at] * batch->residual[at];
        }
    }
    memcpy(squares, sums, sizeof sums);
}

/* Moves along the direction by these lengths, and turns it. Returns whether all the lanes are done. */
static bool advance(LaneBatch *batch, size_t unknowns, double *lengths, const double *squares)
{
    double kept[LEVEL_LANES] = {0};
    bool done = true;
    for (size_t k = 0; k < LEVEL_LANES; k++) {
        Lane *lane = &batch->lanes[k];
        const bool is_rounding = lane->least <= lane->small && !(squares[k] <= RESIDUAL_GROWTH * lane->least);
        lengths[k] = is_rounding ? 0 : lengths[k];
        lane->done |= is_rounding || squares[k] <= lane->settled;
        kept[k] = lane->done || !batch->steps ? 0 : squares[k] / lane->residual;
        lane->residual = squares[k];
        lane->least = fmin(lane->least, squares[k]);
        done &= lane->done;
    }
    for (size_t unknown = 0; unknown < unknowns; unknown++) {
        for (size_t k = 0, at = unknown * LEVEL_LANES; k < LEVEL_LANES; k++, at++) {
            batch->effects[at] += lengths[k] * batch->direction[at];
            batch->direction[at] =
                batch->scales[unknown] * batch->residual[at] + kept[k] * batch->direction[at];
        }
    }
    return done;
}

static void find_lengths(LaneBatch *batch, const double *diagonal, size_t unknowns, double *lengths)
{
    double curvatures[LEVEL_LANES] = {0}, squares[LEVEL_LANES] = {0};
    for (size_t unknown = 0; unknown < unknowns; unknown++) {
        for (size_t k = 0, at = unknown * LEVEL_LANES; k < LEVEL_LANES; k++, at++) {
            curvatures[k] += batch->direction[at] * batch->image[at];
            squares[k] += batch->direction[at] * batch->direction[at] * diagonal[unknown];
        }
    }
    for (size_t k = 0; k < LEVEL_LANES; k++) {
        Lane *lane = &batch->lanes[k];
        lane->done |= !(curvatures[k] > NO_CURVATURE * squares[k]) && lane->least <= lane->small;
        lengths[k] = lane->done || !(curvatures[k] > 0) ? 0 : lane->residual / curvatures[k];
    }
}

static bool iterate(const Projecting *projecting, LaneBatch *batch, Error *error)
{
    const size_t unknowns = crossing_unknowns(projecting->crossing);
    double lengths[LEVEL_LANES] = {1, 1, 1, 1}, squares[LEVEL_LANES];
    if (!sweep(projecting, batch, batch->effects, true, error))
        return false;
    for (batch->steps = 0;; batch->steps++) {
        update_residual(batch, unknowns, lengths, squares);
        if (!batch->steps)
            begin_lanes(projecting, batch, squares);
        if (advance(batch, unknowns, lengths, squares) || batch->steps == projecting->source->most_iterations)
            return true;
        if (!batch->first && batch->steps % STEPS_BETWEEN_REPORTS == STEPS_BETWEEN_REPORTS - 1)
            report_progress(projecting->source->reporter, "absorbing: step %zu", batch->steps + 1);
        if (!sweep(projecting, batch, batch->direction, false, error))
            return false;
        find_lengths(batch, projecting->crossing->diagonal, unknowns, lengths);
    }
}

static bool project_batch(void *context, void *slot, Error *error)
{
    const Projecting *projecting = context;
    const double *diagonal = projecting->crossing->diagonal;
    LaneBatch *batch = slot;
    const size_t unknowns = crossing_unknowns(projecting->crossing), length = unknowns * LEVEL_LANES;
    OWNED double *memory = NEW(double, 4 * length + unknowns + PANEL_ALIGNMENT);
    batch->effects = panel_aligned(memory);
    batch->residual = batch->effects + length;
    batch->direction = batch->residual + length;
    batch->image = batch->direction + length;
    batch->scales = batch->image + length;
    for (size_t unknown = 0; unknown < unknowns; unknown++)
        batch->scales[unknown] = diagonal[unknown] > 0 ? 1 / diagonal[unknown] : 0;
    exchange(projecting, batch, batch->residual, false);
    if (seeks_slack(projecting, batch))
        begin_slack(projecting, batch);
    if (!iterate(projecting, batch, error))
        return false;
    if (seeks_slack(projecting, batch))
        set_own_intercepts(projecting, 0);
    exchange(projecting, batch, batch->effects, true);
    if (!sweep(projecting, batch, batch->effects, true, error))
        return false;
    if (seeks_slack(projecting, batch))
        end_slack(projecting);
    return true;
}

static Supply take_batch(void *context, void *slot, Error *error)
{
    (void)error;
    Projecting *projecting = context;
    if (projecting->next >= projecting->absorption->stride)
        return SUPPLY_ENDED;
    ((LaneBatch *)slot)->first = projecting->next;
    projecting->next += LEVEL_LANES;
    return SUPPLY_READY;
}

static bool note_batch(void *context, void *slot, Error *error)
{
    (void)error;
    Absorption *absorption = ((Projecting *)context)->absorption;
    const LaneBatch *batch = slot;
    absorption->iterations = larger(absorption->iterations, batch->steps);
    for (size_t k = 0; k < LEVEL_LANES; k++)
        absorption->converged &= batch->lanes[k].done;
    return true;
}

static void release_batch(void *context, void *slot)
{
    (void)context;
    buffer_free(&((LaneBatch *)slot)->scratch);
}

bool crossing_project(const Crossing *crossing, Absorption *absorption, const System *whole,
                      const AbsorbedRows *source, Error *error)
{
    Projecting projecting = {crossing, absorption, whole, source};
    const Pipeline pipeline = {&projecting,   sizeof(LaneBatch), take_batch,
                               project_batch, note_batch,        release_batch};
    return pipeline_run(&pipeline, smaller(source->threads, absorption->stride / LEVEL_LANES), error);
}
