/*
 * B-splines and natural cubic splines, as R's bs and ns define them. The knot sequence has each end of the
 * range degree + 1 times, with the interior knots between. On any interval of it degree + 1 B-splines are not
 * 0, and the recurrence of Cox and de Boor gives them. The first B-spline is left out, since the intercept
 * makes up for it. Past the ends, bs continues its end pieces.
 *
 * A natural spline has no curvature at the ends, and continues along its tangents there. Those are two
 * constraints on the cubic B-splines' weights. Two Householder reflections turn the constraints onto the
 * first two axes, so the other axes are a basis of the splines that meet them.
 */
#include <math.h>

#include "base/limits.h"
#include "design/basis.h"
#include "num/matrix.h"

enum { CUBIC = 3, MOST_SPLINE_DEGREE = 20, CONSTRAINTS = 2 };

/* The B-splines that are not 0 at a point. */
typedef struct {
    size_t first;
    double values[MOST_SPLINE_DEGREE + 1];
} Support;

/* After the ends and the interior knots, a placement has the knot sequence, and then ns's reflections. */
static size_t spline_count(const Basis *basis) { return basis->knots + basis->degree + 1; }
static size_t sequence_at(const Basis *basis) { return PLACEMENT_REST + basis->knots; }
static size_t sequence_length(const Basis *basis) { return spline_count(basis) + basis->degree + 1; }

static size_t reflection_at(const Basis *basis, size_t constraint)
{
    return sequence_at(basis) + sequence_length(basis) + constraint * spline_count(basis);
}

/* The first B-spline that is kept. */
static size_t first_kept(const Basis *basis) { return !basis->intercept; }

/* The interval that holds x, or the nearest one that is not empty. */
static size_t find_interval(const Basis *basis, const double *sequence, double x)
{
    size_t low = basis->degree, high = spline_count(basis);
    const double start = sequence[low], end = sequence[high];
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        if (sequence[middle] <= fmax(x, start) && sequence[middle] < end)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* The values, or their derivatives of some order. The recurrence's last steps are the ones that
 * differentiate. */
static Support support_at(const Basis *basis, const double *placement, double x, size_t derivative)
{
    const double *sequence = placement + sequence_at(basis);
    const size_t interval = find_interval(basis, sequence, x);
    Support support = {interval - basis->degree, {1}};
    for (size_t degree = 1; degree <= basis->degree; degree++) {
        const bool differentiates = degree + derivative > basis->degree;
        double carried = 0;
        for (size_t i = 0; i < degree; i++) {
            const double left = sequence[interval + 1 + i - degree], right = sequence[interval + 1 + i];
            const double share = support.values[i] / (right - left);
            support.values[i] = carried + share * (differentiates ? -(double)degree : right - x);
            carried = share * (differentiates ? (double)degree : x - left);
        }
        support.values[degree] = carried;
    }
    return support;
}

/* Adds the B-splines from `from` on to `out`. */
static void add_support(const Basis *basis, const Support *support, size_t from, double *out)
{
    for (size_t i = 0; i <= basis->degree; i++)
        if (support->first + i >= from)
            out[support->first + i - from] += support->values[i];
}

static void evaluate_b_spline(const Basis *basis, const double *placement, double x, double *out)
{
    const Support support = support_at(basis, placement, x, 0);
    memset(out, 0, basis->size * sizeof *out);
    add_support(basis, &support, first_kept(basis), out);
}

static void evaluate_natural(const Basis *basis, const double *placement, double x, double *out)
{
    const double inside = fmin(fmax(x, placement[PLACEMENT_LOW]), placement[PLACEMENT_HIGH]);
    Support support = support_at(basis, placement, inside, 0);
    if (x != inside) {
        const Support slopes = support_at(basis, placement, inside, 1);
        add_scaled(support.values, x - inside, slopes.values, CUBIC + 1);
    }
    const size_t first = first_kept(basis), kept = first + CONSTRAINTS;
    const double *u = placement + reflection_at(basis, 0), *v = placement + reflection_at(basis, 1);
    const double along_u = dot(u + support.first, support.values, CUBIC + 1) / u[first];
    const double along_v =
        (dot(v + support.first, support.values, CUBIC + 1) - along_u * dot(u, v, spline_count(basis))) /
        v[first + 1];
    for (size_t k = 0; k < basis->size; k++)
        out[k] = -along_u * u[kept + k] - along_v * v[kept + k];
    add_support(basis, &support, kept, out);
}

static bool place_b_spline(const Basis *basis, double *placement, Error *error)
{
    const double low = placement[PLACEMENT_LOW], high = placement[PLACEMENT_HIGH];
    if (!(low < high))
        return fail(error, "%.100s needs two or more distinct values; give more rows, or Boundary.knots",
                    basis->call);
    double *sequence = placement + sequence_at(basis);
    for (size_t i = 0; i < sequence_length(basis); i++) {
        const bool interior = i > basis->degree && i < spline_count(basis);
        sequence[i] = interior             ? placement[PLACEMENT_REST + i - basis->degree - 1]
                      : i <= basis->degree ? low
                                           : high;
        if (i && !(sequence[i - 1] <= sequence[i]))
            return fail(error,
                        "%.100s has a knot outside its range, %g to %g; move it, or give Boundary.knots",
                        basis->call, low, high);
    }
    return true;
}

/* Turns a vector into the reflection that takes it onto the axis `pivot`, scaled as LINPACK scales it. */
static void make_reflection(double *vector, size_t pivot, size_t count)
{
    memset(vector, 0, pivot * sizeof *vector);
    double length = 0;
    for (size_t i = pivot; i < count; i++)
        length = hypot(length, vector[i]);
    if (vector[pivot] < 0)
        length = -length;
    for (size_t i = pivot; i < count; i++)
        vector[i] /= length;
    vector[pivot] += 1;
}

static bool place_natural(const Basis *basis, double *placement, Error *error)
{
    if (!place_b_spline(basis, placement, error))
        return false;
    if (basis->knots && (placement[PLACEMENT_REST] == placement[PLACEMENT_LOW] ||
                         placement[sequence_at(basis) - 1] == placement[PLACEMENT_HIGH]))
        return fail(error, "%.100s has a knot at an end of its range; give other knots, or a smaller df",
                    basis->call);
    const size_t count = spline_count(basis), first = first_kept(basis);
    double *u = placement + reflection_at(basis, 0), *v = placement + reflection_at(basis, 1);
    const Support left = support_at(basis, placement, placement[PLACEMENT_LOW], 2);
    const Support right = support_at(basis, placement, placement[PLACEMENT_HIGH], 2);
    memset(u, 0, CONSTRAINTS * count * sizeof *u);
    add_support(basis, &left, 0, u);
    add_support(basis, &right, 0, v);
    make_reflection(u, first, count);
    add_scaled(v, -dot(u, v, count) / u[first], u, count);
    make_reflection(v, first + 1, count);
    return true;
}

static bool read_spline(Basis *basis, const Call *arguments, Arena *arena)
{
    basis->degree = CUBIC;
    double *knots = NULL;
    if (!call_count(arguments, "degree", 1, MOST_SPLINE_DEGREE, &basis->degree) ||
        !call_flag(arguments, "intercept", &basis->intercept) ||
        !call_sorted(arguments, "knots", arena, &knots, &basis->knots))
        return false;
    if (basis->knots && !isfinite(knots[basis->knots - 1] - knots[0]))
        return call_refuse(arguments, "knots", "finite");
    const size_t fewest = (basis->kind == &natural_spline_kind ? 1 : basis->degree) + basis->intercept;
    basis->size = fewest + basis->knots;
    if (!call_count(arguments, "df", basis->size, knots ? basis->size : MOST_VARIABLES, &basis->size))
        return false;
    basis->knots = basis->size - fewest;
    basis->saved = sequence_at(basis);
    basis->room = reflection_at(basis, CONSTRAINTS);
    if (!basis_read_range(basis, arguments, "Boundary.knots", arena))
        return false;
    if (knots)
        memcpy(basis->written + PLACEMENT_REST, knots, basis->knots * sizeof *knots);
    return true;
}

const BasisKind natural_spline_kind = {
    .function = "ns",
    .parameters = (const char *const[]){"x", "df", "knots", "intercept", "Boundary.knots", NULL},
    .required = 1,
    .stems = {"ns"},
    .read = read_spline,
    .place = place_natural,
    .evaluate = evaluate_natural,
};

const BasisKind b_spline_kind = {
    .function = "bs",
    .parameters = (const char *const[]){"x", "df", "knots", "degree", "intercept", "Boundary.knots", NULL},
    .required = 1,
    .stems = {"bs"},
    .read = read_spline,
    .place = place_b_spline,
    .evaluate = evaluate_b_spline,
};
