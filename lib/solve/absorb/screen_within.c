#include "solve/absorb/screen_within.h"

#include <float.h>

/*
 * Projections may leave this share of a column that the effects determine, besides the rounding of their
 * sums.
 */
#define PROJECTION_ROUNDING 1e-18

/*
 * What is left of an absorbed column is rounding, which may be negative, and which a change of frame would
 * magnify.
 */
static bool clear_if_absorbed(System *within, size_t column, double noise)
{
    if (system_squares(within, column) > noise)
        return false;
    for (size_t i = 0; i < within->products.size; i++)
        *wide_matrix_at(&within->products, i, column) = wide(0);
    return true;
}

static double noise_within(const Gram *gram, const System *whole, size_t column)
{
    return (PROJECTION_ROUNDING + pow(DBL_EPSILON * (double)gram->rows, 2) / 16) *
           system_scatter(whole, column);
}

/* A column is measured against what the effects leave of it. */
static void screen_once_within(const Gram *gram, const System *whole, System *within, Screening *screening)
{
    const size_t n = within->width;
    *screening = (Screening){NEW(bool, n), NEW(bool, n), NEW(bool, n)};
    OWNED double *floors = NEW(double, n);
    screening_floors(whole, RANK_TOLERANCE, screening->constant, floors);
    floors[0] = INFINITY;
    for (size_t j = 1; j < n; j++) {
        if (screening->constant[j])
            continue;
        const double noise = fmax(noise_within(gram, whole, j), screening_rounding(whole, j));
        screening->absorbed[j] = clear_if_absorbed(within, j, noise);
        floors[j] = fmax(floors[j] * (system_squares(within, j) / system_scatter(whole, j)), noise);
    }
    screening_factorise(within, floors, screening);
    for (size_t j = 0; j < n; j++)
        screening->active[j] = wide_has_pivot(&screening->factor, j);
}

void screen_within(const Gram *gram, const Reporter *reporter, Design *design, Absorption *absorption,
                   System *whole, System *within, Screening *screening)
{
    for (size_t t = 0; t < within->targets; t++)
        if (clear_if_absorbed(within, within->width + t, noise_within(gram, whole, within->width + t)))
            report_warning(reporter,
                           "the effects after | leave nothing of \"%.60s\" for the terms to explain",
                           design->formula->targets.at[t].name);
    screen_once_within(gram, whole, within, screening);
    while (screening_uncentre(design, screening->active)) {
        absorption_follow_frame(absorption, within);
        system_free(whole);
        screening_free(screening);
        system_init(whole, design, gram, gram, FRAME_CENTRED, COLUMNS_IN_ORDER);
        screen_once_within(gram, whole, within, screening);
    }
    screening_warn(within, screening, reporter);
}
