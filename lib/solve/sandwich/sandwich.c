#include "solve/sandwich/sandwich.h"

#include "num/matrix.h"

/* Rounding may take this share of the core's largest variance from any other. */
#define ROUNDING 1e-10
/* A singular value below this share of the largest has no sign to trust. */
#define LEAST_SINGULAR_SHARE 1e-15

typedef struct {
    Meat meat;
    double count;
} ClusterScatter;

static void add_cluster(void *context, ClusterKey key, const DesignRow *sum)
{
    (void)key;
    ClusterScatter *scatter = context;
    if (scatter->meat.sums)
        meat_add(&scatter->meat, sum);
    scatter->count++;
}

/* Two ways count the rows that share both clusters twice (Cameron, Gelbach and Miller 2011). */
static bool sum_clusters(const ScoreSums *sums, Meat *meat, double *counts, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < sums->partition_count; i++) {
        const ClusterSums *clusters = &sums->partitions[i].sums;
        ClusterScatter scatter = {clusters->width ? meat_new(meat->width) : (Meat){0}};
        ok = cluster_sums_visit(clusters, add_cluster, &scatter, error);
        counts[i] = scatter.count;
        meat_flush(&scatter.meat);
        if (scatter.meat.sums)
            meat_merge(meat, i == PARTITION_BOTH_WAYS ? -1 : 1, &scatter.meat);
        meat_free(&scatter.meat);
    }
    return ok;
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

static double *core_of(const Spread *bread, const Meat *meat)
{
    const size_t n = meat->width, rank = bread->rank;
    OWNED Wide *matrix = NEW(Wide, n * n);
    OWNED Wide *product = NEW(Wide, rank * n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            matrix[i * n + j] = matrix[j * n + i] = meat->sums[packed_at(i, j)];
    spread_multiply(bread, n, matrix, n, product);
    for (size_t at = 0; at < rank * n; at++)
        matrix[at % n * rank + at / n] = product[at];
    spread_multiply(bread, n, matrix, rank, product);
    double *core = NEW(double, rank *rank);
    for (size_t at = 0; at < rank * rank; at++)
        core[at] = product[at].high;
    return core;
}

/*
 * Sᵀ for the raw weights, each times its column's scale, since raw variances may be out of range. With
 * absorbed effects the intercept is no coefficient.
 */
static double *raw_spread(const Design *design, const Spread *bread)
{
    const size_t n = design_width(design), rank = bread->rank, features = formula_features(design->formula);
    OWNED Frame *uncentred = NEW(Frame, features);
    OWNED double *unit = NEW(double, rank + n);
    double *raw = NEW(double, n *rank), *row = unit + rank;
    for (size_t feature = 0; feature < features; feature++)
        uncentred[feature] = (Frame){0, design->frame[feature].scale};
    for (size_t i = 0; i < rank; i++) {
        memset(unit, 0, (rank + n) * sizeof *unit);
        unit[i] = 1;
        spread_perturb(bread, n, unit, row);
        design_move(design, design->frame, uncentred, row, row);
        for (size_t j = design->formula->absorbed.count > 0; j < n; j++)
            raw[j * rank + i] = row[j];
    }
    return raw;
}

static bool is_semidefinite(const double *core, size_t n)
{
    OWNED double *factor = duplicate(core, n * n, sizeof *core);
    double largest = 0;
    for (size_t j = 0; j < n; j++)
        largest = fmax(largest, fabs(core[j * n + j]));
    for (size_t j = 0; j < n; j++)
        factor[j * n + j] += ROUNDING * largest;
    return largest == 0 || cholesky_revealing(factor, n, 0, NULL) == n;
}

/*
 * Sets the negative eigenvalues of the raw covariance V = RCRᵀ to 0. An eigenvector v is R times c = CRᵀv/λ,
 * so adding |λ|ccᵀ to the core adds |λ|vvᵀ to V. The eigenvectors are V's singular vectors.
 */
static void drop_negative_part(const Design *design, const double *raw, double *core, size_t rank)
{
    const size_t n = design_width(design);
    OWNED double *spread = NEW(double, 2 * n * rank + rank);
    OWNED double *vectors = NEW(double, n *n + n);
    double *images = spread + n * rank, *image = images + n * rank, *lengths = vectors + n * n;
    for (size_t j = 0; j < n; j++) {
        add_scaled(spread + j * rank, 1 / design_scale(design, design->frame, j), raw + j * rank, rank);
        multiply(core, rank, rank, spread + j * rank, images + j * rank);
    }
    for (size_t j = 0; j < n; j++)
        multiply(spread, n, rank, images + j * rank, vectors + j * n);
    orthogonalise_rows(vectors, n, n, lengths);
    for (size_t k = 0; k < n && lengths[k] > LEAST_SINGULAR_SHARE * lengths[0]; k++) {
        const double *vector = vectors + k * n;
        double eigenvalue = 0;
        memset(image, 0, rank * sizeof *image);
        for (size_t j = 0; j < n; j++)
            add_scaled(image, vector[j] / lengths[k], images + j * rank, rank);
        for (size_t j = 0; j < n; j++)
            eigenvalue += vector[j] / lengths[k] * dot(spread + j * rank, image, rank);
        for (size_t i = 0; eigenvalue < 0 && i < rank; i++)
            add_scaled(core + i * rank, image[i] / lengths[k], image, rank);
    }
}

/* Under a large factor most of z is 0. */
static double quadratic_form(const double *core, size_t rank, const double *z)
{
    double sum = 0;
    for (size_t i = 0; i < rank; i++)
        sum += z[i] == 0 ? 0 : z[i] * dot(core + i * rank, z, rank);
    return sum;
}

double sandwich_variance(const double *core, size_t rank, const double *z)
{
    const double variance = quadratic_form(core, rank, z);
    if (variance >= 0)
        return variance;
    double largest = 0;
    for (size_t i = 0; i < rank; i++)
        largest = fmax(largest, core[i * rank + i]);
    return -variance <= ROUNDING * largest * dot(z, z, rank) ? 0 : NAN;
}

static bool count_clusters(Sandwich *sandwich, const ScoreSums *sums, const double *counts, Error *error)
{
    for (size_t way = 0; way < sums->ways.count; way++) {
        if (counts[way] < 2)
            return fail(error,
                        "every row has the same \"%.60s\", and --cluster needs two or more clusters; name "
                        "another column",
                        names_at(&sums->ways, way));
        sandwich->clusters[way] = counts[way];
        sandwich->fewest_clusters = fmin(sandwich->fewest_clusters, counts[way]);
    }
    return true;
}

bool sandwich_make(Sandwich *sandwich, const ScoreSums *sums, const Spread *bread, double terms,
                   const double *levels, Error *error)
{
    const Design *design = sums->design;
    const size_t n = design_width(design), rank = bread->rank;
    *sandwich = (Sandwich){rank, .errors = NEW(double, n), .fewest_clusters = INFINITY};
    if (rank > n || bread->low_rank)
        return fail(error, "the model's \"term_spread\" is damaged; fit it again");
    SCOPED(meat_free) Meat clustered = sums->meat.sums ? (Meat){0} : meat_new(n);
    OWNED double *counts = NEW(double, sums->partition_count);
    if (!sum_clusters(sums, &clustered, counts, error) || !count_clusters(sandwich, sums, counts, error))
        return false;
    double *core = sandwich->core = core_of(bread, sums->meat.sums ? &sums->meat : &clustered);
    OWNED double *raw = raw_spread(design, bread);
    sandwich->mended = sums->ways.count > 1 && !is_semidefinite(core, rank);
    OWNED double *unmended = sandwich->mended ? duplicate(core, rank * rank, sizeof *core) : NULL;
    if (sandwich->mended)
        drop_negative_part(design, raw, core, rank);
    for (size_t j = 0; j < n; j++) {
        const double *z = raw + j * rank, variance = sandwich_variance(core, rank, z);
        /* A variance that was all in the negative part is unknown, and not 0. */
        const bool lost = unmended && variance < -ROUNDING * quadratic_form(unmended, rank, z);
        sandwich->errors[j] = lost ? NAN : sqrt(variance) / design_scale(design, design->frame, j);
    }
    const double correction =
        correction_of(sums, parameter_count(sums, terms, levels, counts), sandwich->fewest_clusters);
    for (size_t at = 0; at < rank * rank; at++)
        core[at] *= correction;
    for (size_t j = 0; j < n; j++)
        sandwich->errors[j] *= sqrt(correction);
    return true;
}

void sandwich_free(Sandwich *sandwich)
{
    free(sandwich->core);
    free(sandwich->errors);
}
