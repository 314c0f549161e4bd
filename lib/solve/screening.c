#include "solve/screening.h"

#include "num/matrix.h"
#include "num/moments.h"

/* Products of variables, and uncentred columns, are nearly dependent by nature and still solve accurately. */
#define PRODUCT_TOLERANCE_FACTOR 1e-6
/* A column is part of a dependency if it has this share of the largest part's norm. */
#define LEAST_PART 1e-6

enum { MOST_NAMED_COLUMNS = 10 };

/* The sum of squares that rounding alone gives a feature's own column; waves round relative to 1. */
double screening_rounding(const System *system, size_t column)
{
    const Design *design = system->design;
    const Monomial monomial = monomials_at(&design->monomials, column);
    if (design->columns[column].block || monomial.degree != 1)
        return 0;
    const Basis *basis = design->formula->features[monomial.features[0]].basis;
    const Frame frame = system->frame[monomial.features[0]];
    const double mean =
        frame.centre / frame.scale + system_product(system, column, 0).high / system_weight(system);
    return system_weight(system) * rounding_variance(basis && basis->kind->periodic ? 8 / frame.scale : mean);
}

/* A column's sum of squares: about its mean if there is an intercept. */
static double spread_of(const System *system, size_t column)
{
    return system->design->formula->intercept ? system_scatter(system, column)
                                              : system_squares(system, column);
}

/* Sets each column's floor, under which its pivot means dependence; a constant column's is infinite. */
void screening_floors(const System *system, double tolerance, bool *constant, double *floors)
{
    const Design *design = system->design;
    const bool intercept = design->formula->intercept;
    /* A constant feature is 0 once it is centred, but for rounding, and so is any product with it. */
    OWNED bool *vanishes = NEW(bool, formula_features(design->formula));
    floors[0] = intercept ? tolerance * PRODUCT_TOLERANCE_FACTOR * system_weight(system) : INFINITY;
    for (size_t j = 1; j < system->width; j++) {
        const Monomial monomial = monomials_at(&design->monomials, j);
        const double scatter = spread_of(system, j);
        const double rounding = screening_rounding(system, j);
        constant[j] = !(scatter > rounding);
        if (constant[j] && monomial.degree == 1 && !design->columns[j].block)
            vanishes[monomial.features[0]] = !intercept || design->centrable[monomial.features[0]];
        for (size_t i = 0; i < monomial.degree; i++)
            constant[j] |= vanishes[monomial.features[i]];
        const double share =
            monomial.degree > 1 || !intercept ? tolerance * PRODUCT_TOLERANCE_FACTOR : tolerance;
        floors[j] = constant[j] ? INFINITY : fmax(share * scatter, rounding);
    }
}

void screening_factorise(const System *system, const double *floors, Screening *screening)
{
    wide_matrix_free(&screening->factor);
    screening->factor = wide_matrix_copy(&system->products, system->width);
    wide_cholesky(&screening->factor, floors);
}

typedef struct {
    const System *system;
    const WideMatrix *factor;
} Factored;

/*
 * `direction` comes with weights for columns that have no pivot. This gives the others the weights that
 * cancel them, and returns the sum of squares that is left.
 */
static double complete_direction(void *context, double *direction)
{
    const Factored *factored = context;
    const System *system = factored->system;
    const size_t n = system->width;
    OWNED Wide *weights = NEW(Wide, 2 * (n + system->targets));
    Wide *image = weights + n + system->targets;
    for (size_t j = 0; j < n; j++)
        weights[j] = wide(direction[j]);
    wide_multiply_symmetric(&system->products, weights, image);
    wide_solve(factored->factor, image);
    for (size_t j = 0; j < n; j++) {
        direction[j] -= image[j].high;
        weights[j] = wide(direction[j]);
    }
    wide_multiply_symmetric(&system->products, weights, image);
    return wide_dot(weights, image, n).high;
}

/* The same, with each column's part in units of its norm. */
static void complete_dependency(const System *system, const WideMatrix *factor, double *parts)
{
    for (size_t j = 0; j < system->width; j++)
        parts[j] = parts[j] == 0 ? 0 : parts[j] / sqrt(system_squares(system, j));
    complete_direction(&(Factored){system, factor}, parts);
    for (size_t j = 0; j < system->width; j++)
        parts[j] *= sqrt(system_squares(system, j));
}

/* A constant has no deviation, so a change is measured against 1, or against itself if that is less. */
static double size_of_constant(const System *system, size_t column)
{
    const Monomial monomial = monomials_at(&system->design->monomials, column);
    const Frame frame = monomial.degree == 1 ? system->frame[monomial.features[0]] : RAW_FRAME;
    return fmin(fabs(frame.centre / frame.scale), 1);
}

Dependencies screening_dependencies(const Screening *screening, const System *system, const System *whole,
                                    Arena *arena)
{
    double *deviations = ARENA_NEW(arena, double, system->width);
    Factored *factored = ARENA_NEW(arena, Factored, 1);
    *factored = (Factored){system, &screening->factor};
    for (size_t j = 1; j < system->width; j++)
        deviations[j] = screening->constant[j] ? size_of_constant(whole, j)
                                               : sqrt(spread_of(whole, j) / system_weight(whole));
    return (Dependencies){system->design, system->frame,      screening->active,
                          deviations,     complete_direction, factored};
}

void screening_put_aliases(const Screening *screening, const System *system, Table *out)
{
    SCOPED(arena_free) Arena arena = {0};
    const Dependencies dependencies = screening_dependencies(screening, system, system, &arena);
    aliases_put(&dependencies, out);
}

static void normalise(double *parts, size_t n)
{
    double largest = 0;
    for (size_t j = 0; j < n; j++)
        largest = fmax(largest, fabs(parts[j]));
    for (size_t j = 0; largest > 0 && j < n; j++)
        parts[j] /= largest;
}

/*
 * In an order chosen for sparsity, the column that loses its pivot need not be its dependency's last in the
 * design. Each such column gives a vector of the null space. Gaussian elimination from the last column back
 * then finds the columns at which those vectors can be made to end, and these are the ones to leave out. A
 * column that depends on its own cell's alone is last in either order, and stays out. Returns whether there
 * were others.
 */
static bool leave_out_latest(const System *system, const WideMatrix *factor, double *floors)
{
    const size_t n = system->width;
    OWNED double *vectors = NULL;
    size_t count = 0, capacity = 0;
    for (size_t j = 0; j < n; j++) {
        const bool in_cell = system->envelope->firsts[system->envelope->places[j]] > 0;
        if (!wide_has_pivot(factor, j) && in_cell)
            floors[j] = INFINITY;
        if (wide_has_pivot(factor, j) || isinf(floors[j]))
            continue;
        RESERVE(vectors, capacity, (count + 1) * n);
        double *parts = memset(vectors + count++ * n, 0, n * sizeof *parts);
        parts[j] = 1;
        complete_dependency(system, factor, parts);
        normalise(parts, n);
    }
    const bool any = count > 0;
    for (size_t j = n; count && j-- > 1;) {
        double *pivot = vectors;
        for (double *parts = vectors; parts < vectors + count * n; parts += n)
            if (fabs(parts[j]) > fabs(pivot[j]))
                pivot = parts;
        if (fabs(pivot[j]) < LEAST_PART)
            continue;
        floors[j] = INFINITY;
        for (double *parts = vectors; parts < vectors + count * n; parts += n) {
            if (parts == pivot || parts[j] == 0)
                continue;
            add_scaled(parts, -parts[j] / pivot[j], pivot, j);
            normalise(parts, j);
        }
        count--;
        memmove(pivot, vectors + count * n, n * sizeof *pivot);
    }
    return any;
}

void screening_init(Screening *screening, const System *system, double tolerance)
{
    const size_t n = system->width;
    *screening = (Screening){NEW(bool, n), NEW(bool, n), NEW(bool, n)};
    OWNED double *floors = NEW(double, n);
    screening_floors(system, tolerance, screening->constant, floors);
    if (tolerance > 0) {
        screening_factorise(system, floors, screening);
        if (system->envelope && leave_out_latest(system, &screening->factor, floors))
            screening_factorise(system, floors, screening);
    }
    for (size_t j = 0; j < n; j++)
        screening->active[j] = tolerance > 0 ? wide_has_pivot(&screening->factor, j) : !isinf(floors[j]);
}

void screening_free(Screening *screening)
{
    free(screening->active);
    free(screening->constant);
    free(screening->absorbed);
    wide_matrix_free(&screening->factor);
    *screening = (Screening){0};
}

/*
 * A centred product such as (x - c)·z is partly z. If z is left out, the raw coefficients would still have
 * one for it, so x loses its centre. Returns whether any feature did.
 */
bool screening_uncentre(Design *design, const bool *active)
{
    bool any = false;
    for (size_t i = 0; i < design->monomials.step_count; i++) {
        const ShiftStep step = design->monomials.steps[i];
        if (active[step.to] && step.from && !active[step.from] && design->frame[step.feature].centre != 0) {
            design->frame[step.feature].centre = 0;
            any = true;
        }
    }
    return any;
}

/* Lists the columns of all the dependencies or, if they are many, their terms. */
static void list_dependencies(const System *system, const Screening *screening, Buffer *out)
{
    const Design *design = system->design;
    const size_t n = system->width;
    OWNED double *parts = NEW(double, n);
    /* One solve serves them all. Uneven parts keep one from cancelling another. */
    for (size_t j = 1; j < n; j++)
        if (!screening->active[j] && !screening->constant[j] && !screening->absorbed[j])
            parts[j] = 1 + 1 / log((double)j + 2);
    complete_dependency(system, &screening->factor, parts);
    SCOPED(names_free) Names columns = {0}, terms = {0};
    for (size_t j = 1; j < n; j++) {
        if (screening->active[j] && fabs(parts[j]) > LEAST_PART) {
            names_add_text(&columns, names_text(&design->names, j));
            names_add(&terms, design->formula->terms[design->columns[j].term].name);
        }
    }
    const Names *named = columns.count <= MOST_NAMED_COLUMNS ? &columns : &terms;
    for (size_t i = 0; i < named->count; i++)
        buffer_printf(out, "%s\"%.*s\"", i ? ", " : "; the dependency involves ",
                      SHOWN(names_text(named, i)));
}

void screening_warn(const System *system, const Screening *screening, const Reporter *reporter)
{
    const Design *design = system->design;
    SCOPED(names_free) Names constant = {0}, absorbed = {0}, dependent = {0};
    for (size_t j = 1; j < system->width; j++)
        if (!screening->active[j])
            names_append(screening->constant[j]   ? &constant
                         : screening->absorbed[j] ? &absorbed
                                                  : &dependent,
                         names_text(&design->names, j));
    design_list_constant_factors(design, &constant);
    SCOPED(buffer_free) Buffer listed = {0}, others = {0};
    if (constant.count)
        report_warning(reporter, "left out as constant: %s", names_listed(&constant, &listed));
    if (absorbed.count)
        report_warning(reporter, "left out as absorbed by the effects after |: %s",
                       names_listed(&absorbed, &listed));
    if (!dependent.count)
        return;
    list_dependencies(system, screening, &others);
    report_warning(reporter, "left out as linearly dependent on the others%s: %s%s",
                   design->formula->absorbed.count ? " and the absorbed effects" : "",
                   names_listed(&dependent, &listed), buffer_string(&others));
}

bool screen_gram(const Gram *gram, double tolerance, const Reporter *reporter, Design *design, System *system,
                 Screening *screening, Error *error)
{
    const Formula *formula = gram->formula;
    if (!gram_design(gram, design, reporter, error))
        return false;
    /* Format 1 keeps its centres, and with them the coefficients that it has always had. */
    do {
        system_free(system);
        screening_free(screening);
        system_init(system, design, gram, gram, formula->intercept ? FRAME_CENTRED : FRAME_UNCENTRED,
                    COLUMNS_FOR_SPARSITY);
        if (!system_is_finite(system, error))
            return false;
        screening_init(screening, system, tolerance);
    } while (formula->intercept && !formula->recipe && screening_uncentre(design, screening->active));
    if (!memchr(screening->active, true, system->width))
        return fail(error, "no term is left to fit; give variables, or keep the intercept");
    screening_warn(system, screening, reporter);
    return true;
}
