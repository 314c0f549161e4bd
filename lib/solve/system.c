#include "solve/system.h"

#include <float.h>

/* NULL without a large factor. The targets follow the design's columns. */
static Envelope *envelope_of(const Design *design, size_t size)
{
    size_t cell_count;
    OWNED uint32_t *cells = design_sparse_cells(design, size, &cell_count);
    return cells ? envelope_of_cells(cells, cell_count, size) : NULL;
}

typedef struct {
    const WideMatrix *products;
    const size_t *columns;
} Gathering;

static void gather_sum(void *context, size_t row, size_t column, Wide sum)
{
    const Gathering *gathering = context;
    const size_t i = gathering->columns[row], j = gathering->columns[column];
    Wide *product = i == NOT_FOUND || j == NOT_FOUND ? NULL : wide_matrix_at(gathering->products, i, j);
    if (product)
        *product = sum;
}

static Frame frame_of_kind(Frame own, FrameKind kind, bool is_target)
{
    if (kind == FRAME_CENTRED || (kind == FRAME_CENTRED_TARGET && is_target))
        return own;
    return kind == FRAME_UNCENTRED ? (Frame){0, own.scale} : RAW_FRAME;
}

void system_init(System *system, const Design *design, const Gram *gram, const Gram *whole, FrameKind kind,
                 ColumnOrder order)
{
    const Formula *formula = gram->formula;
    const size_t features = formula_features(formula), size = design_width(design) + formula->targets.count;
    *system = (System){design, design_width(design), formula->targets.count,
                       NEW(Frame, formula_frame_size(formula))};
    for (size_t feature = 0; feature < formula_frame_size(formula); feature++) {
        const bool is_target = feature >= features;
        system->frame[feature] =
            frame_of_kind(is_target ? whole->frame[feature] : design->frame[feature], kind, is_target);
    }
    system->envelope = order == COLUMNS_FOR_SPARSITY ? envelope_of(design, size) : NULL;
    system->products = wide_matrix_new(size, system->envelope);

    SCOPED(gram_release) Gram *moved = NULL;
    if (frames_differ(gram->frame, system->frame, formula_frame_size(formula))) {
        moved = gram_copy(gram);
        gram_move(moved, system->frame);
    }
    OWNED size_t *columns = gram_design_columns(gram, design);
    gram_visit(moved ? moved : gram, gather_sum, &(Gathering){&system->products, columns});
}

void system_free(System *system)
{
    wide_matrix_free(&system->products);
    free(system->frame);
    free(system->envelope);
    *system = (System){0};
}

bool system_is_finite(const System *system, Error *error)
{
    for (size_t j = 0; j < system->width; j++)
        if (!isfinite(system_squares(system, j)))
            return fail(error, "the squares of the term %.60s overflow; rescale the data",
                        names_at(&system->design->names, j));
    for (size_t t = 0; t < system->targets; t++) {
        const double scale = system_target(system, t).scale;
        if (!isfinite(system_squares(system, system->width + t) * scale * scale))
            return fail(error, "the squares of a target overflow; rescale the data");
    }
    return true;
}

double system_scatter(const System *system, size_t column)
{
    const Wide sum = system_product(system, column, 0), squares = system_product(system, column, column);
    const Wide mean = wide_divide(sum, system_product(system, 0, 0));
    const double scatter = wide_add_product(squares, wide_negated(sum), mean).high;
    return scatter > WIDE_ROUNDING * squares.high ? scatter : 0;
}

void system_moments(const System *system, size_t t, Wide *moments)
{
    const Wide scale = wide(system_target(system, t).scale);
    for (size_t j = 0; j < system->width; j++)
        moments[j] = wide_multiply(system_product(system, system->width + t, j), scale);
}

bool system_keeps_digits(const System *raw, Error *error)
{
    const Design *design = raw->design;
    for (size_t j = 1; j < raw->width; j++) {
        const double scale = design_scale(design, design->frame, j);
        if (scale * scale < DBL_MIN / DBL_EPSILON)
            return fail(error, "the squares of the term %.60s underflow; rescale the data",
                        names_at(&design->names, j));
    }
    return true;
}

bool penalty_unit(const PenaltyOptions *options, double scatter, double weight, double *unit, Error *error)
{
    *unit = 1;
    if (!options->standardize)
        return true;
    if (scatter > 0 && weight <= 1 + 1e-9 && !options->relative_weights)
        return fail(error,
                    "--standardize divides by N - 1, and the weights sum to %g; scale them to count rows",
                    weight);
    const double deviation = sqrt(scatter / (weight - !options->relative_weights));
    *unit = deviation > 0 && isfinite(deviation) ? deviation : 1;
    return true;
}

bool system_penalty_units(const System *raw, const PenaltyOptions *options, double *units, Error *error)
{
    if (options->standardize && !system_keeps_digits(raw, error))
        return false;
    units[0] = options->penalize_intercept;
    for (size_t j = 1; j < raw->width; j++) {
        if (!penalty_unit(options, system_scatter(raw, j), system_weight(raw), &units[j], error))
            return false;
    }
    return true;
}

bool refuse_lost_term(const Design *design, size_t term, const PenaltyOptions *options, Error *error)
{
    return fail(error,
                "the term \"%.60s\" is lost in rounding, since the penalty is on raw terms far from 0; "
                "centre the data%s",
                names_at(&design->names, term), options->standardize ? "" : ", or use --standardize");
}

void system_residuals(const System *system, const Wide *weights, double *products)
{
    const size_t n = system->width, count = system->targets, all = n + count;
    OWNED Wide *vectors = NEW(Wide, (count + 1) * all);
    Wide *image = vectors + count * all;
    for (size_t t = 0; t < count; t++) {
        Wide *vector = vectors + t * all;
        wide_add_scaled(vector, wide(1 / system_target(system, t).scale), weights + t * n, n);
        vector[n + t] = wide(-1);
        wide_multiply_symmetric(&system->products, vector, image);
        for (size_t s = 0; s <= t; s++)
            products[s * count + t] = products[t * count + s] = wide_dot(vectors + s * all, image, all).high;
        double reach = 0;
        for (size_t j = 0; j < all; j++)
            reach += fabs(vector[j].high) * sqrt(system_squares(system, j));
        if (products[t * count + t] < RESIDUAL_ROUNDING * reach * reach)
            products[t * count + t] = 0;
    }
    for (size_t at = 0; at < count * count; at++)
        if (products[at / count * (count + 1)] == 0 || products[at % count * (count + 1)] == 0)
            products[at] = 0;
}

double system_squared_error(const System *system, const Wide *weights)
{
    OWNED double *residuals = NEW(double, system->targets * system->targets);
    system_residuals(system, weights, residuals);
    double sum = 0;
    for (size_t t = 0; t < system->targets; t++) {
        const double scale = system_target(system, t).scale;
        sum += residuals[t * system->targets + t] * scale * scale;
    }
    return sum;
}

void system_uncentre(const System *system, Wide *weights)
{
    for (size_t t = 0; t < system->targets; t++)
        weights[t * system->width] =
            wide_add(weights[t * system->width], wide(system_target(system, t).centre));
}
