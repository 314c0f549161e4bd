#include "solve/low_rank_spread.h"

#include "num/matrix.h"

/* clang-format off */
const Parameter low_rank_spread_parameters[] = {
    {"term_prior_sd", PARAMETER_INTERNAL, 2},
    {"term_mean", PARAMETER_INTERNAL, 2},
    {"term_mean_sd", PARAMETER_INTERNAL, 2},
    {"term_axis", PARAMETER_INTERNAL, 2},
    {"term_axis_spread", PARAMETER_INTERNAL, 2},
    {NULL},
};
/* clang-format on */

/* What is left of a vector is partly rounding along the axes if its square has fallen below this share. */
#define TRUSTED_SHARE 1e-12

enum { MOST_PROJECTIONS = 12 };

void low_rank_spread_put(const LowRankSpread *spread, const Names *terms, Table *out)
{
    SCOPED(names_free) Names axes = {0};
    names_add_numbers(&axes, spread->rank);
    table_put_array(out, "term_prior_sd", (Axes){NULL, terms}, spread->deviations);
    table_put_array(out, "term_mean", (Axes){NULL, terms}, spread->means);
    table_put_value(out, "term_mean_sd", spread->mean_deviation);
    if (!spread->rank)
        return;
    table_put_array(out, "term_axis", (Axes){&axes, terms, .sparse = true}, spread->axes);
    table_put_array(out, "term_axis_spread", (Axes){&axes, &axes, .sparse = true}, spread->within);
}

bool table_has_low_rank_spread(const Table *table) { return table_has(table, "term_prior_sd"); }

bool low_rank_spread_load(LowRankSpread *spread, const Names *terms, const Table *table, Arena *arena,
                          Error *error)
{
    SCOPED(names_free) Names axes = {0}, spread_axes = {0};
    table_names(table, "term_axis", FIELD_COMPONENT, &axes);
    table_names(table, "term_axis_spread", FIELD_COMPONENT, &spread_axes);
    const size_t width = terms->count, rank = axes.count;
    const double mean_deviation = table_value(table, "term_mean_sd");
    if (rank > width || !names_same_set(&axes, &spread_axes) || !(mean_deviation >= 0))
        return fail(error, "the model's \"term_axis\" is damaged; fit it again");
    if (!memory_admits(2 * (double)rank * (double)width, error))
        return false;
    *spread = (LowRankSpread){.width = width,
                              .rank = rank,
                              .deviations = ARENA_NEW(arena, double, width),
                              .means = ARENA_NEW(arena, double, width),
                              .mean_deviation = mean_deviation,
                              .axes = ARENA_NEW(arena, double, rank *width),
                              .within = ARENA_NEW(arena, double, rank *rank)};
    if (!table_get_array(table, "term_prior_sd", (Axes){NULL, terms}, spread->deviations, error) ||
        !table_get_array(table, "term_mean", (Axes){NULL, terms}, spread->means, error))
        return false;
    if (!rank)
        return true;
    return table_get_array(table, "term_axis", (Axes){&axes, terms, .sparse = true}, spread->axes, error) &&
           table_get_array(table, "term_axis_spread", (Axes){&axes, &axes, .sparse = true}, spread->within,
                           error);
}

/* Takes the axes out of a vector, and adds how much there was of each to `coordinates`. */
static void take_out_axes(const LowRankSpread *spread, double *vector, double *coordinates)
{
    for (size_t k = 0; k < spread->rank; k++) {
        const double *axis = spread->axes + k * spread->width;
        const double coordinate = dot(axis, vector, spread->width);
        add_scaled(vector, -coordinate, axis, spread->width);
        coordinates[k] += coordinate;
    }
}

/* ‖v - QᵀQv‖² + ‖SQv‖². The vector is used up. */
static double quadratic_form(const LowRankSpread *spread, double *vector)
{
    OWNED double *coordinates = NEW(double, 2 * spread->rank);
    double *image = coordinates + spread->rank, outside = dot(vector, vector, spread->width);
    for (int pass = 0; pass < MOST_PROJECTIONS; pass++) {
        const double before = outside;
        take_out_axes(spread, vector, coordinates);
        outside = dot(vector, vector, spread->width);
        if (outside >= TRUSTED_SHARE * before)
            break;
    }
    multiply(spread->within, spread->rank, spread->rank, coordinates, image);
    return outside + dot(image, image, spread->rank);
}

/* The row is used up. */
static double variance_at(const LowRankSpread *spread, double *row)
{
    for (size_t j = 0; j < spread->width; j++)
        row[j] = (row[j] - spread->means[j]) * spread->deviations[j];
    return quadratic_form(spread, row) + spread->mean_deviation * spread->mean_deviation;
}

double low_rank_spread_variance(const LowRankSpread *spread, const DesignRow *row, double *scratch)
{
    design_row_spread_out(row, spread->width, scratch);
    return variance_at(spread, scratch);
}

/* Weight j keeps the share 1 - ‖Qeⱼ‖² + ‖SQeⱼ‖² of its variance. Where that would cancel, eⱼ is projected. */
void low_rank_spread_deviations(const LowRankSpread *spread, double *deviations)
{
    const size_t width = spread->width, rank = spread->rank;
    OWNED double *vector = NEW(double, width + 2 * rank);
    double *coordinates = vector + width, *image = coordinates + rank;
    for (size_t j = 0; j < width; j++) {
        for (size_t k = 0; k < rank; k++)
            coordinates[k] = spread->axes[k * width + j];
        multiply(spread->within, rank, rank, coordinates, image);
        const double outside = 1 - dot(coordinates, coordinates, rank);
        double share = outside + dot(image, image, rank);
        if (outside < 0.01) {
            memset(vector, 0, width * sizeof *vector);
            vector[j] = 1;
            share = quadratic_form(spread, vector);
        }
        deviations[j] = spread->deviations[j] * sqrt(share);
    }
    if (spread->mean_deviation > 0) {
        memset(vector, 0, width * sizeof *vector);
        deviations[0] = sqrt(variance_at(spread, vector));
    }
}

/* The axes are taken out twice, so that a weight which the rows have fixed keeps its digits. */
void low_rank_spread_perturb(const LowRankSpread *spread, const double *normals, double *weights)
{
    const size_t width = spread->width, rank = spread->rank;
    OWNED double *draw = duplicate(normals, width, sizeof *normals);
    OWNED double *coordinates = NEW(double, 2 * rank);
    double *image = coordinates + rank;
    take_out_axes(spread, draw, coordinates);
    take_out_axes(spread, draw, coordinates);
    for (size_t k = 0; k < rank; k++)
        add_scaled(image, coordinates[k], spread->within + k * rank, rank);
    for (size_t k = 0; k < rank; k++)
        add_scaled(draw, image[k], spread->axes + k * width, width);
    for (size_t j = 0; j < width; j++)
        draw[j] *= spread->deviations[j];
    add_scaled(weights, 1, draw, width);
    weights[0] += spread->mean_deviation * normals[0] - dot(spread->means, draw, width);
}
