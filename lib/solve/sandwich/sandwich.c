#include "solve/sandwich/sandwich.h"

#include "num/matrix.h"

/* Rounding may take this share of a variance, and this share of the largest one. */
#define OWN_ROUNDING 1e-9
#define SHARED_ROUNDING 1e-14

typedef struct {
    double *meat;
    size_t width;
    double sign, count;
} ClusterScatter;

static void add_cluster(void *context, ClusterKey key, const DesignRow *sum)
{
    (void)key;
    ClusterScatter *scatter = context;
    meat_add(scatter->meat, scatter->width, scatter->sign, sum);
    scatter->count++;
}

/* Two ways count the rows that share both clusters twice (Cameron, Gelbach and Miller 2011). */
static bool sum_clusters(const ScoreSums *sums, double *meat, double *counts, Error *error)
{
    for (size_t i = 0; i < sums->partition_count; i++) {
        ClusterScatter scatter = {meat, design_width(sums->design), i == PARTITION_BOTH_WAYS ? -1 : 1};
        if (!cluster_sums_visit(&sums->partitions[i].sums, add_cluster, &scatter, error))
            return false;
        counts[i] = scatter.count;
    }
    return true;
}

/* A factor is nested in a way if each of its levels meets just one cluster. */
static bool is_nested(const ScoreSums *sums, size_t factor, double levels, const double *counts)
{
    for (size_t way = 0; way < sums->ways.count; way++)
        if (absorbed_has_column(&sums->design->formula->absorbed.at[factor], names_at(&sums->ways, way)) ||
            counts[nesting_partition(factor, way)] == levels)
            return true;
    return false;
}

/* Effects that are nested in the clusters cost them no freedom. */
static double parameter_count(const ScoreSums *sums, double terms, const double *levels, const double *counts)
{
    const size_t factors = sums->design->formula->absorbed.count;
    double count = terms + (factors > 0);
    for (size_t f = 0; f < factors; f++)
        count += is_nested(sums, f, levels[f], counts) ? 0 : levels[f] - 1;
    return count;
}

static double correction_of(const ScoreSums *sums, double parameters, double clusters)
{
    const double n = sums->rows;
    if (!(n > parameters))
        return NAN;
    if (sums->kind == ERRORS_CLUSTERED)
        return clusters / (clusters - 1) * (n - 1) / (n - parameters);
    return sums->kind == ERRORS_HC1 ? n / (n - parameters) : 1;
}

static void transpose(double *matrix, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++) {
            const double below = matrix[i * n + j];
            matrix[i * n + j] = matrix[j * n + i];
            matrix[j * n + i] = below;
        }
    }
}

static void apply_bread(const Spread *bread, double *matrix, size_t n)
{
    OWNED double *image = NEW(double, bread->rank);
    for (int side = 0; side < 2; side++) {
        for (double *row = matrix; row < matrix + n * n; row += n) {
            spread_variance(bread, &(DesignRow){n, NULL, row}, image);
            memset(row, 0, n * sizeof *row);
            spread_perturb(bread, n, image, row);
        }
        transpose(matrix, n);
    }
}

/* With absorbed effects the intercept is no coefficient, and has no variance in any frame. */
static void move_covariance(const Design *design, const Frame *from, const Frame *to, double *covariance)
{
    const size_t n = design_width(design);
    for (int side = 0; side < 2; side++) {
        for (double *row = covariance; row < covariance + n * n; row += n) {
            design_move(design, from, to, row, row);
            row[0] = design->formula->absorbed.count ? 0 : row[0];
        }
        transpose(covariance, n);
    }
}

static bool is_semidefinite(const double *covariance, size_t n)
{
    OWNED double *factor = duplicate(covariance, n * n, sizeof *covariance);
    double largest = 0;
    for (size_t j = 0; j < n; j++)
        largest = fmax(largest, fabs(covariance[j * n + j]));
    for (size_t j = 0; j < n; j++)
        factor[j * n + j] += OWN_ROUNDING * fabs(factor[j * n + j]) + SHARED_ROUNDING * largest;
    return largest == 0 || cholesky_revealing(factor, n, 0, NULL) == n;
}

/* Sets the negative eigenvalues to 0. That is (V + |V|)/2, where |V| = Σ σvvᵀ over V's singular vectors. */
static void drop_negative_part(double *covariance, size_t n)
{
    OWNED double *rows = duplicate(covariance, n * n, sizeof *covariance);
    OWNED double *lengths = NEW(double, n);
    orthogonalise_rows(rows, n, n, lengths);
    for (size_t k = 0; k < n && lengths[k] > 0; k++)
        for (size_t i = 0; i < n; i++)
            add_scaled(covariance + i * n, rows[k * n + i] / lengths[k], rows + k * n, n);
    for (size_t at = 0; at < n * n; at++)
        covariance[at] /= 2;
}

/* The raw variances may be out of range, so the frame's scales are taken off the errors alone. */
static void find_errors(const Design *design, const double *covariance, double *errors)
{
    const size_t n = design_width(design), features = formula_features(design->formula);
    OWNED Frame *uncentred = NEW(Frame, features);
    OWNED double *moved = duplicate(covariance, n * n, sizeof *covariance);
    for (size_t feature = 0; feature < features; feature++)
        uncentred[feature] = (Frame){0, design->frame[feature].scale};
    move_covariance(design, design->frame, uncentred, moved);
    for (size_t j = 0; j < n; j++)
        errors[j] = (moved[j * n + j] < 0 ? 0 : sqrt(moved[j * n + j])) / design_scale(design, uncentred, j);
}

bool sandwich_make(Sandwich *sandwich, const ScoreSums *sums, const Spread *bread, double terms,
                   const double *levels, Error *error)
{
    const Design *design = sums->design;
    const size_t n = design_width(design);
    double *covariance = sums->meat ? duplicate(sums->meat, n * n, sizeof(double)) : NEW(double, n *n);
    *sandwich = (Sandwich){covariance, NEW(double, n), .fewest_clusters = INFINITY};
    OWNED double *counts = NEW(double, sums->partition_count);
    if (!sum_clusters(sums, covariance, counts, error))
        return false;
    for (size_t way = 0; way < sums->ways.count; way++) {
        if (counts[way] < 2)
            return fail(error,
                        "every row has the same \"%.60s\", and --cluster needs two or more clusters; name "
                        "another column",
                        names_at(&sums->ways, way));
        sandwich->clusters[way] = counts[way];
        sandwich->fewest_clusters = fmin(sandwich->fewest_clusters, counts[way]);
    }
    mirror_upper(covariance, n);
    apply_bread(bread, covariance, n);
    sandwich->mended = sums->ways.count > 1 && !is_semidefinite(covariance, n);
    if (sandwich->mended) {
        move_covariance(design, design->frame, NULL, covariance);
        drop_negative_part(covariance, n);
        move_covariance(design, NULL, design->frame, covariance);
    }
    const double correction =
        correction_of(sums, parameter_count(sums, terms, levels, counts), sandwich->fewest_clusters);
    for (size_t at = 0; at < n * n; at++)
        covariance[at] *= correction;
    find_errors(design, covariance, sandwich->errors);
    return true;
}

void sandwich_free(Sandwich *sandwich)
{
    free(sandwich->covariance);
    free(sandwich->errors);
}
