#include "family/regression/system.h"

/* Less variance than this share of the sum of squares is double-double rounding. */
#define WIDE_ROUNDING 1e-28
/* Powers of a variable, and uncentred columns, are nearly dependent by nature and still solve accurately. */
#define POWER_TOLERANCE_FACTOR 1e-6

void system_init(System *system, const Design *design, const Gram *gram, const Gram *whole, FrameKind kind)
{
    const Terms *terms = &gram->terms;
    const size_t n = design_width(design), features = design->terms.features, all = n + terms->targets;
    *system = (System){design, n, terms->targets, NEW(Frame, terms->features), NEW(Wide, packed_row(all))};
    for (size_t feature = 0; feature < terms->features; feature++) {
        const bool centred = kind == FRAME_CENTRED || (kind == FRAME_CENTRED_TARGET && feature >= features);
        system->frame[feature] = centred ? whole->frame[feature] : (Frame){0, 1};
    }
    OWNED Wide *moved = duplicate(gram->products, packed_row(gram->columns), sizeof(Wide));
    terms_move_products(terms, gram->frame, system->frame, moved, gram->columns);

    OWNED size_t *sources = NEW(size_t, all);
    for (size_t j = 0; j < all; j++)
        sources[j] = j < n ? j : design->terms.count + j - n;
    for (size_t f = 0; f < gram->factor_count; f++) {
        for (size_t level = 1; level < design->levels[f].count; level++) {
            const size_t own =
                names_find_text(&gram->factors[f].labels, names_text(&design->levels[f], level));
            sources[design->firsts[f] + level - 1] =
                own == NOT_FOUND ? NOT_FOUND : gram->factors[f].columns[own];
        }
    }
    for (size_t i = 0; i < all; i++)
        for (size_t j = 0; j <= i; j++)
            if (sources[i] != NOT_FOUND && sources[j] != NOT_FOUND)
                system->products[packed_at(i, j)] = moved[packed_at(sources[i], sources[j])];
}

void system_free(System *system)
{
    free(system->frame);
    free(system->products);
    *system = (System){0};
}

bool system_is_finite(const System *system, Error *error)
{
    for (size_t j = 0; j < system->width + system->targets; j++) {
        const double scale = j < system->width ? 1 : system_target(system, j - system->width).scale;
        if (!isfinite(system->products[packed_at(j, j)].high * scale * scale))
            return fail(error, "the squares of %s%.60s overflow; rescale the data",
                        j < system->width ? "the term " : "a target",
                        j < system->width ? names_at(&system->design->names, j) : "");
    }
    return true;
}

double system_spread(const System *system, size_t column)
{
    const Wide sum = system->products[packed_at(column, 0)],
               squares = system->products[packed_at(column, column)];
    const double spread =
        wide_add_product(squares, wide_negated(sum), wide_divide(sum, system->products[0])).high;
    return spread > WIDE_ROUNDING * squares.high ? spread : 0;
}

void system_moments(const System *system, size_t t, Wide *moments)
{
    for (size_t j = 0; j < system->width; j++)
        moments[j] = wide_multiply(system->products[packed_at(system->width + t, j)],
                                   wide(system_target(system, t).scale));
}

bool system_penalty_units(const System *raw, const Options *options, double *units, Error *error)
{
    units[0] = penalty_options(options)->penalize_intercept;
    for (size_t j = 1; j < raw->width; j++) {
        if (penalty_options(options)->standardize && system_weight(raw) <= 1 + 1e-9 &&
            system_spread(raw, j) > 0)
            return fail(error,
                        "--standardize divides by N - 1, and the weights sum to %g; scale them to count rows",
                        system_weight(raw));
        const double deviation = penalty_options(options)->standardize
                                     ? sqrt(system_spread(raw, j) / (system_weight(raw) - 1))
                                     : 1;
        units[j] = deviation > 0 && isfinite(deviation) ? deviation : 1;
    }
    return true;
}

bool refuse_lost_term(const Design *design, size_t term, const Options *options, Error *error)
{
    return fail(error,
                "the term \"%.60s\" is lost in rounding, since the penalty is on raw terms far from 0; "
                "centre the data%s",
                names_at(&design->names, term),
                penalty_options(options)->standardize ? "" : ", or use --standardize");
}

void system_residuals(const System *system, const Wide *weights, double *products)
{
    const size_t n = system->width, count = system->targets, all = n + count;
    OWNED Wide *vectors = NEW(Wide, (count + 1) * all);
    Wide *image = vectors + count * all;
    for (size_t t = 0; t < count; t++) {
        Wide *vector = memcpy(vectors + t * all, weights + t * n, n * sizeof *vector);
        const double scale = system_target(system, t).scale;
        vector[n + t] = wide(-scale);
        wide_multiply_symmetric(system->products, all, vector, image);
        for (size_t s = 0; s <= t; s++)
            products[s * count + t] = products[t * count + s] = wide_dot(vectors + s * all, image, all).high;
        if (products[t * count + t] < 1e-31 * system->products[packed_at(n + t, n + t)].high * scale * scale)
            products[t * count + t] = 0;
    }
}

void system_uncentre(const System *system, Wide *weights)
{
    for (size_t t = 0; t < system->targets; t++)
        weights[t * system->width] =
            wide_add(weights[t * system->width], wide(system_target(system, t).centre));
}

/* The sum of squares that rounding alone gives a term of degree 1; sines and cosines round relative to 1. */
static double rounding_of(const System *system, size_t term)
{
    const Terms *terms = &system->design->terms;
    if (term >= terms->count || terms->parents[term])
        return 0;
    const Frame frame = system->frame[terms->factors[term]];
    const double mean =
        frame.centre / frame.scale + system->products[packed_at(term, 0)].high / system_weight(system);
    return system_weight(system) *
           rounding_variance(terms->recipe.basis.kind == BASIS_FOURIER ? 8 / frame.scale : mean);
}

void system_screen(const System *system, bool intercept, double tolerance, Screening *screening)
{
    const Design *design = system->design;
    const Terms *terms = &design->terms;
    const size_t n = system->width;
    bool *active = screening->active = NEW(bool, n);
    OWNED double *floors = NEW(double, n);
    OWNED bool *flat =
        NEW(bool, terms->features + n); /* by feature, then by term: built on a constant feature */
    active[0] = intercept;
    floors[0] = intercept ? 0 : INFINITY;
    for (size_t j = 1; j < n; j++) {
        const double spread = intercept ? system_spread(system, j) : system->products[packed_at(j, j)].high;
        const bool monomial = j < terms->count, power = monomial && terms->parents[j];
        if (monomial && !power)
            flat[terms->factors[j]] = spread <= rounding_of(system, j);
        flat[terms->features + j] =
            monomial && (flat[terms->factors[j]] || flat[terms->features + terms->parents[j]]);
        active[j] = spread > 0 && !flat[terms->features + j];
        const double share = power || !intercept ? tolerance * POWER_TOLERANCE_FACTOR : tolerance;
        floors[j] = active[j] ? fmax(share * spread, rounding_of(system, j)) : INFINITY;
        if (!active[j])
            names_append(&screening->constant, names_text(&design->names, j));
    }
    for (size_t f = 0; f < design->factors.count; f++)
        if (design->levels[f].count < 2)
            names_append(&screening->constant, names_text(&design->factors, f));
    if (tolerance == 0)
        return;
    screening->factor = duplicate(system->products, packed_row(n), sizeof(Wide));
    wide_cholesky(screening->factor, n, floors);
    for (size_t j = 0; j < n; j++) {
        if (active[j] && !wide_has_pivot(screening->factor, j))
            names_append(&screening->dependent, names_text(&design->names, j));
        active[j] = wide_has_pivot(screening->factor, j);
    }
}

void screening_free(Screening *screening)
{
    free(screening->active);
    free(screening->factor);
    names_free(&screening->constant);
    names_free(&screening->dependent);
}

void name_spread_rows(size_t count, Names *names)
{
    for (size_t i = 0; i < count; i++)
        names_add_format(names, "%zu", i + 1);
}

void system_put_spread(const System *system, const Wide *factor, double *raw, Table *out)
{
    const Design *design = system->design;
    const size_t n = system->width;
    OWNED Wide *row = NEW(Wide, 2 * n);
    OWNED double *own = NEW(double, n *n);
    size_t rank = 0;
    for (size_t i = 0; i < n; i++) {
        if (!wide_has_pivot(factor, i))
            continue;
        wide_inverse_row(factor, n, i, row);
        terms_move_weights(&design->terms, system->frame, NULL, memcpy(row + n, row, n * sizeof *row));
        terms_move_weights(&design->terms, system->frame, design->frame, row);
        for (size_t j = 0; j < n; j++) {
            own[rank * n + j] = row[j].high;
            raw[j * n + rank] = row[n + j].high;
        }
        rank++;
    }
    SCOPED(names_free) Names numbers = {0};
    name_spread_rows(rank, &numbers);
    table_put_array(out, "term_spread", (Axes){&numbers, &design->names, .sparse = true}, own);
}
