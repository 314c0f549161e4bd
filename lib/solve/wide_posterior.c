/*
 * In the prior's units all directions of the weights are alike, so the rows move only those that they span.
 * With the weighted, centred design matrix written as CQ (row_space.h), the regression on the columns of C
 * has the same evidence and no more terms than rows. Its weights z are those of the whole along the axes: w =
 * Qᵀz.
 */
#include "solve/wide_posterior.h"

#include <float.h>

#include "num/matrix.h"
#include "num/row_space.h"

/* Raw terms are doubles here. Their rounding may move the fit by this share of the targets' deviation. */
#define MOST_ROUNDING 1e-6

/* The rows of the design matrix, and of the targets less the offset. */
typedef struct {
    const Rows *rows;
    size_t width, targets;
    double *terms, *values;
} DenseRows;

static void dense_rows_free(DenseRows *dense)
{
    free(dense->terms);
    free(dense->values);
}

static bool expand_rows(DenseRows *dense, const Design *design, const Rows *rows, Error *error)
{
    const Formula *formula = design->formula;
    const size_t width = design_width(design), targets = formula->targets.count;
    *dense =
        (DenseRows){rows, width, targets, NEW(double, rows->count *width), NEW(double, rows->count *targets)};
    SCOPED(design_binding_free) DesignBinding binding = {0};
    if (rows->count && !design_bind(&binding, design, formula, rows->levels, error))
        return false;
    OWNED double *scratch = NEW(double, design_scratch(design));
    for (size_t i = 0; i < rows->count; i++) {
        DesignRow row;
        if (!design_expand_bound(&binding, NULL, rows, i, scratch, &row))
            return fail(error, "a row has a level that its factor lacks; use the same terms");
        design_row_spread_out(&row, width, dense->terms + i * width);
        for (size_t t = 0; t < targets; t++)
            dense->values[i * targets + t] = rows_at(rows, i)[formula->variables.count + t] - row.offset;
    }
    return true;
}

typedef struct {
    double mean, scatter, squares;
} ColumnMoments;

/* Of a column whose entries lie `stride` apart. It is centred if asked, and weighted by the weights' roots.
 */
static ColumnMoments prepare_column(double *column, size_t stride, const Rows *rows, double weight,
                                    bool centre)
{
    Wide sum = {0};
    for (size_t i = 0; i < rows->count; i++)
        sum =
            wide_add_product(sum, wide(rows_weight(rows, i) / weight), wide(column[i * stride] - column[0]));
    const Wide mean = rows->count ? wide_add(sum, wide(column[0])) : wide(0);
    ColumnMoments moments = {centre ? mean.high : 0};
    for (size_t i = 0; i < rows->count; i++) {
        const double root = sqrt(rows_weight(rows, i)), raw = root * column[i * stride];
        const double centred = root * (column[i * stride] - mean.high - mean.low);
        moments.squares += raw * raw;
        moments.scatter += centred * centred;
        column[i * stride] = centre ? centred : raw;
    }
    if (!(moments.scatter > WIDE_ROUNDING * moments.squares))
        moments.scatter = 0;
    return moments;
}

static bool prepare_terms(ReducedRows *reduced, const DenseRows *dense, const PenaltyOptions *options,
                          const double *units, Error *error)
{
    const Design *design = reduced->design;
    const bool flat = has_free_intercept(design->formula, options);
    for (size_t j = 0; j < dense->width; j++) {
        double *column = dense->terms + j, *unit = &reduced->units[j];
        const ColumnMoments moments =
            prepare_column(column, dense->width, dense->rows, reduced->weight, flat);
        const char *name = names_at(&design->names, j);
        if (!isfinite(moments.squares))
            return fail(error, "the squares of the term %.60s overflow; rescale the data", name);
        if (options->standardize && moments.squares < DBL_MIN / DBL_EPSILON && dense->rows->count &&
            column[0] != 0)
            return fail(error, "the squares of the term %.60s underflow; rescale the data", name);
        if (units)
            *unit = units[j];
        else if (j == 0)
            *unit = design->formula->intercept && !flat;
        else if (!penalty_unit(options, moments.scatter, reduced->weight, unit, error))
            return false;
        for (size_t i = 0; i < dense->rows->count; i++)
            column[i * dense->width] = *unit > 0 ? column[i * dense->width] / *unit : 0;
        if (moments.scatter > 0)
            reduced->weakest = fmin(reduced->weakest, moments.scatter / (*unit * *unit));
        reduced->means[j] = j ? moments.mean : 0;
        reduced->norms[j] = sqrt(moments.squares);
    }
    return true;
}

static bool prepare_targets(ReducedRows *reduced, const DenseRows *dense, bool flat, Error *error)
{
    for (size_t t = 0; t < dense->targets; t++) {
        const ColumnMoments moments =
            prepare_column(dense->values + t, dense->targets, dense->rows, reduced->weight, flat);
        if (!isfinite(moments.squares))
            return fail(error, "the squares of a target overflow; rescale the data");
        reduced->means[dense->width + t] = moments.mean;
        reduced->norms[dense->width + t] = sqrt(moments.squares);
    }
    return true;
}

/* The sums of products of the coordinates, which are rows × rows, and the targets. */
static PenalisedSums sums_of(const DenseRows *dense, const double *coordinates, size_t rank)
{
    const size_t count = dense->rows->count, targets = dense->targets;
    OWNED Wide *columns = NEW(Wide, (rank + targets) * count);
    Wide *values = columns + rank * count;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < rank; k++)
            columns[k * count + i] = wide(coordinates[i * count + k]);
        for (size_t t = 0; t < targets; t++)
            values[t * count + i] = wide(dense->values[i * targets + t]);
    }
    PenalisedSums sums = penalised_sums_new(rank, targets);
    for (size_t k = 0; k < rank; k++) {
        for (size_t other = 0; other <= k; other++)
            *wide_matrix_at(&sums.matrix, k, other) =
                wide_dot(columns + k * count, columns + other * count, count);
        for (size_t t = 0; t < targets; t++)
            sums.moments[t * rank + k] = wide_dot(columns + k * count, values + t * count, count);
        sums.squares[k] = wide_matrix_diagonal(&sums.matrix, k)->high;
        sums.units[k] = 1;
    }
    for (size_t t = 0; t < targets; t++) {
        sums.totals[t] = wide_dot(values + t * count, values + t * count, count);
        sums.squares[rank + t] = sums.totals[t].high;
        sums.spreads[t] = sqrt(sums.totals[t].high);
    }
    return sums;
}

bool reduced_rows_init(ReducedRows *reduced, const Design *design, const Rows *rows,
                       const PenaltyOptions *options, const double *units, Error *error)
{
    const size_t width = design_width(design), targets = design->formula->targets.count;
    const bool flat = has_free_intercept(design->formula, options);
    *reduced = (ReducedRows){.design = design,
                             .weight = rows_total_weight(rows),
                             .weakest = INFINITY,
                             .units = NEW(double, width),
                             .means = NEW(double, width + targets),
                             .norms = NEW(double, width + targets)};
    SCOPED(dense_rows_free) DenseRows dense = {0};
    if (!expand_rows(&dense, design, rows, error) || !prepare_terms(reduced, &dense, options, units, error) ||
        !prepare_targets(reduced, &dense, flat, error))
        return false;
    OWNED double *coordinates = NEW(double, rows->count * rows->count);
    const size_t rank = row_space(dense.terms, rows->count, width, coordinates);
    reduced->sums = sums_of(&dense, coordinates, rank);
    reduced->sums.centred = flat;
    reduced->axes = dense.terms;
    dense.terms = NULL;
    return true;
}

void reduced_rows_free(ReducedRows *reduced)
{
    free(reduced->units);
    free(reduced->means);
    free(reduced->norms);
    free(reduced->axes);
    penalised_sums_free(&reduced->sums);
    *reduced = (ReducedRows){0};
}

EvidenceProblem reduced_rows_evidence_problem(const ReducedRows *reduced)
{
    return (EvidenceProblem){&reduced->sums, NULL, reduced->weight, design_width(reduced->design),
                             reduced->weakest};
}

static void find_weights(const ReducedRows *reduced, const WideMatrix *factor, size_t t, Wide *weights)
{
    const size_t width = design_width(reduced->design), rank = reduced->sums.count;
    OWNED Wide *along = duplicate(reduced->sums.moments + t * rank, rank, sizeof(Wide));
    OWNED double *scaled = NEW(double, width);
    wide_solve(factor, along);
    for (size_t k = 0; k < rank; k++)
        add_scaled(scaled, along[k].high, reduced->axes + k * width, width);
    Wide intercept = wide(reduced->means[width + t]);
    for (size_t j = 0; j < width; j++) {
        weights[j] = wide(reduced->units[j] > 0 ? scaled[j] / reduced->units[j] : 0);
        intercept = wide_add_product(intercept, wide(-reduced->means[j]), weights[j]);
    }
    if (reduced->sums.centred)
        weights[0] = intercept;
}

/* Along the axes the covariance is α(α + βCᵀC)⁻¹ times the prior's, so S is the factor's inverse times
 * √(α/β). */
static LowRankSpread spread_of(const ReducedRows *reduced, const WideMatrix *factor, double alpha,
                               double beta)
{
    const size_t width = design_width(reduced->design), rank = reduced->sums.count;
    const LowRankSpread spread = {.width = width,
                                  .rank = rank,
                                  .deviations = NEW(double, width),
                                  .means = reduced->means,
                                  .mean_deviation =
                                      reduced->sums.centred ? 1 / sqrt(beta * reduced->weight) : 0,
                                  .axes = reduced->axes,
                                  .within = NEW(double, rank *rank)};
    for (size_t j = 0; j < width; j++)
        spread.deviations[j] = reduced->units[j] > 0 ? 1 / (sqrt(alpha) * reduced->units[j]) : 0;
    OWNED Wide *row = NEW(Wide, rank);
    for (size_t k = 0; k < rank; k++) {
        wide_inverse_row(factor, k, row);
        for (size_t other = 0; other <= k; other++)
            spread.within[k * rank + other] = sqrt(alpha / beta) * row[other].high;
    }
    return spread;
}

/* Terms far from 0 cancel in a prediction, and raw powers of them are dependent but for their rounding. */
static bool check_rounding(const WidePosterior *posterior, const ReducedRows *reduced, double beta,
                           Error *error)
{
    const size_t width = design_width(reduced->design);
    for (size_t t = 0; t < reduced->sums.targets; t++) {
        const double deviation = sqrt(fmax(reduced->sums.totals[t].high, reduced->weight / beta));
        for (size_t j = 1; j < width; j++) {
            const double weight = fabs(posterior->weights[t * width + j].high) + posterior->deviations[j];
            if (DBL_EPSILON * reduced->norms[j] * weight > MOST_ROUNDING * deviation)
                return refuse_lost_in_posterior(names_at(&reduced->design->names, j), error);
        }
    }
    return true;
}

bool wide_posterior_init(WidePosterior *posterior, const ReducedRows *reduced, double alpha, double beta,
                         Error *error)
{
    const PenalisedSums *sums = &reduced->sums;
    const size_t width = design_width(reduced->design);
    if (sums->centred && !(reduced->weight > 0))
        return refuse_flat_without_rows(error);
    const RidgeFigures figures = ridge_figures_exactly(sums, alpha / beta);
    if (figures.lost != NOT_FOUND)
        return fail(error, "the posterior is lost in rounding; use --standardize, or a larger --alpha");
    const EvidenceProblem problem = reduced_rows_evidence_problem(reduced);
    SCOPED(wide_matrix_free) WideMatrix factor = ridge_factor(sums, alpha / beta);
    *posterior = (WidePosterior){.weights = NEW(Wide, sums->targets * width),
                                 .deviations = NEW(double, width),
                                 .spread = spread_of(reduced, &factor, alpha, beta),
                                 .log_evidence = evidence_of(&problem, &figures, alpha, beta),
                                 .effective_dof = figures.dof + sums->centred};
    for (size_t t = 0; t < sums->targets; t++)
        find_weights(reduced, &factor, t, posterior->weights + t * width);
    low_rank_spread_deviations(&posterior->spread, posterior->deviations);
    return check_rounding(posterior, reduced, beta, error);
}

void wide_posterior_free(WidePosterior *posterior)
{
    free(posterior->weights);
    free(posterior->deviations);
    free(posterior->spread.deviations);
    free(posterior->spread.within);
    *posterior = (WidePosterior){0};
}
