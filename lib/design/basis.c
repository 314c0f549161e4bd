/* The table of bases, and those made of bumps, steps and waves. */
#include "design/basis.h"

#include <math.h>

#include "base/limits.h"

enum { PLACEMENT_WIDTH = PLACEMENT_REST };

bool basis_read_range(Basis *basis, const Call *arguments, const char *parameter, Arena *arena)
{
    basis->written = ARENA_NEW(arena, double, basis->room);
    for (size_t i = 0; i < basis->room; i++)
        basis->written[i] = NAN;
    double *ends = NULL;
    size_t count = 0;
    if (!call_sorted(arguments, parameter, arena, &ends, &count))
        return false;
    if (!ends)
        return true;
    if (count != 2 || !(ends[0] < ends[1]) || !isfinite(ends[1] - ends[0]))
        return call_refuse(arguments, parameter, "two different finite numbers, as in c(0, 10)");
    memcpy(basis->written, ends, count * sizeof *ends);
    return true;
}

bool basis_needs_rows(const Basis *basis)
{
    return isnan(basis->written[PLACEMENT_LOW]) || (basis->knots && isnan(basis->written[PLACEMENT_REST]));
}

static bool read_centred(Basis *basis, const Call *arguments, Arena *arena)
{
    basis->room = basis->saved = PLACEMENT_WIDTH + 1;
    return call_count(arguments, "m", 1, MOST_VARIABLES, &basis->size) &&
           basis_read_range(basis, arguments, "range", arena) &&
           call_positive(arguments, "width", &basis->written[PLACEMENT_WIDTH]);
}

/* The width is the centres' spacing, unless it is given. */
static bool place_centred(const Basis *basis, double *placement, Error *error)
{
    (void)error;
    const double spacing =
        (placement[PLACEMENT_HIGH] - placement[PLACEMENT_LOW]) / (double)larger(basis->size - 1, 1);
    if (isnan(placement[PLACEMENT_WIDTH]))
        placement[PLACEMENT_WIDTH] = spacing > 0 ? spacing : 1;
    return true;
}

static void evaluate_centred(const Basis *basis, const double *placement, double x, double *out)
{
    const double low = placement[PLACEMENT_LOW], high = placement[PLACEMENT_HIGH];
    for (size_t k = 0; k < basis->size; k++) {
        const double share = basis->size > 1 ? (double)k / (double)(basis->size - 1) : 0.5;
        out[k] = basis->kind->shape((x - (low + share * (high - low))) / placement[PLACEMENT_WIDTH]);
    }
}

static double bump(double a) { return exp(-a * a / 2); }
static double logistic_step(double a) { return 1 / (1 + exp(-a)); }

/* The range is one period. */
static bool read_fourier(Basis *basis, const Call *arguments, Arena *arena)
{
    basis->room = PLACEMENT_REST;
    basis->written = ARENA_NEW(arena, double, basis->room);
    if (!call_count(arguments, "m", 1, MOST_VARIABLES, &basis->size))
        return false;
    basis->size *= 2;
    return call_positive(arguments, "period", &basis->written[PLACEMENT_HIGH]);
}

/* Taking whole periods out first keeps the phase exact far from 0. */
static void evaluate_fourier(const Basis *basis, const double *placement, double x, double *out)
{
    const double period = placement[PLACEMENT_HIGH];
    for (size_t k = 0; k < basis->size / 2; k++) {
        const double turns = fmod((double)(k + 1) * fmod(x, period), period) / period;
        out[2 * k] = sin(2 * M_PI * turns);
        out[2 * k + 1] = cos(2 * M_PI * turns);
    }
}

static const char *const centred_parameters[] = {"x", "m", "range", "width", NULL};
static const char *const fourier_parameters[] = {"x", "m", "period", NULL};

#define CENTRED_KIND(name, shape)                                                                 \
    &(const BasisKind)                                                                            \
    {                                                                                             \
        name, centred_parameters, 2, {name}, read_centred, place_centred, evaluate_centred, shape \
    }

/* A new basis is a row here. */
static const BasisKind *const kinds[] = {
    CENTRED_KIND("gaussian", bump),
    CENTRED_KIND("sigmoid", logistic_step),
    CENTRED_KIND("tanh", tanh),
    &(const BasisKind){"fourier",
                       fourier_parameters,
                       3,
                       {"sin", "cos"},
                       read_fourier,
                       NULL,
                       evaluate_fourier,
                       .periodic = true},
    &natural_spline_kind,
    &b_spline_kind,
};

const BasisKind *basis_kind_of(const Node *call)
{
    if (node_calls(call, "tanh") && !(call->first && call->first->next))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (node_calls(call, kinds[i]->function))
            return kinds[i];
    return NULL;
}
