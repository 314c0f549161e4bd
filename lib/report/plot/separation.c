/*
 * Fisher's directions (PRML 4.1.6) for a classifier that has no Gaussians, from the rows and its answers for
 * them. With the scatter within classes as LLᵀ, they are L⁻ᵀv, for the leading right singular vectors v of
 * the matrix whose rows are √Nₖ L⁻¹(mₖ - m).
 */
#include "report/plot/separation.h"

#include "num/matrix.h"

/* Past so many variables the scatter is taken as diagonal, and further classes have no say. */
enum { MOST_CORRELATED = 500, MOST_CLASSES = 100 };

/* This share of each variable's whole scatter is added, so that constant and dependent ones do no harm. */
#define RIDGE 0.001

typedef struct {
    Scene *scene;
    size_t width, class_count;
    size_t *classes;       /* by row; NOT_FOUND for one that takes no part */
    double *means, *sizes; /* by class */
    double *centre;
    double *factor; /* L, or only its diagonal */
    Arena arena;
} Separation;

static void separation_free(Separation *separation) { arena_free(&separation->arena); }

static bool is_diagonal(const Separation *separation) { return separation->width > MOST_CORRELATED; }

static void move_mean(double *mean, double size, const double *x, size_t width)
{
    for (size_t j = 0; j < width; j++)
        mean[j] += (x[j] - mean[j]) / size;
}

static void find_means(Separation *separation, const Subject *subject)
{
    Scene *scene = separation->scene;
    const size_t d = separation->width;
    const Text *held = scene_held_labels(scene, subject);
    SCOPED(names_free) Names met = {0};
    double total = 0;
    memset(separation->classes, 0xFF, scene->data.rows.count * sizeof(size_t));
    FOR_ROWS (row, scene, subject) {
        const double *x = scene_row(scene, row), class = scene_predict_at(scene, subject, x, held)[0];
        if (isnan(class))
            continue;
        const size_t k = names_add_text(&met, names_text(scene_classes(scene, subject), (size_t) class));
        if (k >= MOST_CLASSES)
            continue;
        separation->classes[row] = k;
        separation->sizes[k]++;
        total++;
        move_mean(separation->means + k * d, separation->sizes[k], x, d);
        move_mean(separation->centre, total, x, d);
    }
    separation->class_count = smaller(met.count, MOST_CLASSES);
}

static void factor_scatter(Separation *separation)
{
    const size_t d = separation->width, pitch = is_diagonal(separation) ? 1 : d + 1;
    double *scatter = separation->factor;
    OWNED double *gap = NEW(double, d);
    for (size_t row = 0; row < separation->scene->data.rows.count; row++) {
        if (separation->classes[row] == NOT_FOUND)
            continue;
        const double *x = scene_row(separation->scene, row);
        memcpy(gap, x, d * sizeof *gap);
        add_scaled(gap, -1, separation->means + separation->classes[row] * d, d);
        for (size_t j = 0; j < d; j++) {
            add_scaled(scatter + j * pitch, gap[j], gap + j, is_diagonal(separation) ? 1 : d - j);
            scatter[j * pitch] += RIDGE * pow(x[j] - separation->centre[j], 2);
        }
    }
    if (!is_diagonal(separation))
        cholesky_revealing(scatter, d, DEPENDENCE_TOLERANCE, NULL);
    for (size_t j = 0; is_diagonal(separation) && j < d; j++)
        scatter[j] = sqrt(scatter[j]);
}

static void divide(const Separation *separation, void (*solve)(const double *, size_t, double *), double *x)
{
    if (!is_diagonal(separation))
        solve(separation->factor, separation->width, x);
    for (size_t j = 0; is_diagonal(separation) && j < separation->width; j++)
        x[j] = separation->factor[j] > 0 ? x[j] / separation->factor[j] : 0;
}

void separation_directions(Scene *scene, const Subject *subject, double *directions)
{
    const size_t d = schema_variables(&scene->ensemble.inputs)->count;
    SCOPED(separation_free) Separation separation = {scene, d};
    separation.classes = ARENA_NEW(&separation.arena, size_t, scene->data.rows.count);
    separation.means = ARENA_NEW(&separation.arena, double, d *MOST_CLASSES);
    separation.sizes = ARENA_NEW(&separation.arena, double, MOST_CLASSES);
    separation.centre = ARENA_NEW(&separation.arena, double, d);
    separation.factor = ARENA_NEW(&separation.arena, double, is_diagonal(&separation) ? d : d *d);
    find_means(&separation, subject);
    factor_scatter(&separation);
    for (size_t k = 0; k < separation.class_count; k++) {
        double *mean = separation.means + k * d;
        for (size_t j = 0; j < d; j++)
            mean[j] = sqrt(separation.sizes[k]) * (mean[j] - separation.centre[j]);
        divide(&separation, solve_lower, mean);
    }
    double lengths[MOST_CLASSES];
    orthogonalise_rows(separation.means, separation.class_count, d, lengths);
    memset(directions, 0, 2 * d * sizeof *directions);
    for (size_t axis = 0; axis < 2 && axis + 1 < separation.class_count; axis++) {
        memcpy(directions + axis * d, separation.means + axis * d, d * sizeof *directions);
        divide(&separation, solve_lower_transposed, directions + axis * d);
    }
}
