/* Which of the columns that an --init model left out these rows can tell from the others. */
#include "design/aliases.h"
#include "family/glm/fit.h"
#include "num/matrix.h"

/* As for the screening of a fit from rows. */
#define LEAST_OWN_SHARE 1e-11

/* What the awake unknowns leave of the sums among the dormant ones: their Schur complement. */
static void sums_left(const Symmetric *sums, const bool *dormant, const size_t *listed, size_t count,
                      double *left)
{
    SCOPED(symmetric_free) Symmetric factor = {0};
    symmetric_assign(&factor, 1, sums);
    symmetric_cholesky(&factor, DEPENDENCE_TOLERANCE, dormant);
    OWNED double *column = NEW(double, 2 * sums->size);
    double *image = column + sums->size;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < sums->size; j++)
            column[j] = -symmetric_get(sums, listed[i], j);
        symmetric_solve(&factor, column);
        column[listed[i]] = 1;
        symmetric_multiply(sums, column, image);
        for (size_t other = 0; other < count; other++)
            left[i * count + other] = image[listed[other]];
    }
}

typedef struct {
    const Hessian *hessian;
    Symmetric factor;
} FactoredHessian;

static double complete_direction(void *context, double *direction)
{
    const FactoredHessian *factored = context;
    const Hessian *hessian = factored->hessian;
    OWNED double *unknowns = NEW(double, 2 * hessian->sums.size);
    double *image = unknowns + hessian->sums.size;
    for (size_t place = 0; place < hessian->count; place++)
        unknowns[place] = direction[hessian->columns[place]];
    symmetric_multiply(&hessian->sums, unknowns, image);
    symmetric_solve(&factored->factor, image);
    add_scaled(unknowns, -1, image, hessian->sums.size);
    for (size_t place = 0; place < hessian->count; place++)
        direction[hessian->columns[place]] = unknowns[place];
    symmetric_multiply(&hessian->sums, unknowns, image);
    return dot(unknowns, image, hessian->sums.size);
}

/* The Hessian has the dependencies that the rows have. */
static void note_aliases(GlmFit *fit)
{
    const Hessian *hessian = &fit->irls.hessian;
    const Design *design = &fit->model.design;
    OWNED bool *left_out = NEW(bool, hessian->sums.size);
    OWNED double *deviations = NEW(double, design_width(design));
    for (size_t j = 0; j < hessian->sums.size; j++)
        left_out[j] = !fit->model.active[hessian->columns[j % hessian->count]];
    for (size_t place = 0; place < hessian->count; place++) {
        const double squares = symmetric_diagonal(&hessian->sums, place),
                     sum = symmetric_get(&hessian->sums, place, 0);
        const double scatter =
            squares - (fit->model.active[0] ? sum * sum / symmetric_diagonal(&hessian->sums, 0) : 0);
        deviations[hessian->columns[place]] =
            scatter > LEAST_OWN_SHARE * squares ? sqrt(scatter / fit->irls.totals.weight) : 0;
    }
    FactoredHessian factored = {hessian};
    symmetric_assign(&factored.factor, 1, &hessian->sums);
    symmetric_cholesky(&factored.factor, DEPENDENCE_TOLERANCE, left_out);
    aliases_put(
        &(Dependencies){design, fit->frame, fit->model.active, deviations, complete_direction, &factored},
        &fit->aliases);
    symmetric_free(&factored.factor);
}

bool glm_wake_columns(GlmFit *fit, Error *error)
{
    Irls *irls = &fit->irls;
    const Hessian *hessian = &irls->hessian;
    const Design *design = &fit->model.design;
    OWNED bool *dormant = NEW(bool, hessian->sums.size);
    OWNED size_t *listed = NEW(size_t, hessian->count); /* the first score's, which stand for the others */
    size_t count = 0;
    for (size_t j = 0; j < hessian->sums.size; j++) {
        dormant[j] = fit->dormant[hessian->columns[j % hessian->count]];
        if (dormant[j] && j < hessian->count)
            listed[count++] = j;
    }
    OWNED double *left = NEW(double, (count + 1) * count);
    double *floors = left + count * count;
    sums_left(&hessian->sums, dormant, listed, count, left);
    for (size_t i = 0; i < count; i++)
        floors[i] = LEAST_OWN_SHARE * symmetric_diagonal(&hessian->sums, listed[i]);
    cholesky_revealing(left, count, 0, floors);

    SCOPED(names_free) Names still_out = {0};
    for (size_t i = 0; i < count; i++) {
        const size_t column = hessian->columns[listed[i]];
        if (left[i * count + i] > 0 && fit->units[column] == 0)
            return fail(error,
                        "--standardize has no deviation for \"%.60s\", which was constant in the rows of the "
                        "--init model; start from a fit to rows in which it varies",
                        names_at(&design->names, column));
        if (left[i * count + i] > 0)
            continue;
        fit->model.active[column] = false;
        for (size_t at = column; at < glm_size(&fit->model); at += design_width(design))
            irls->frozen[at] = true;
        names_append(&still_out, names_text(&design->names, column));
    }
    if (still_out.count && penalty_is_zero(fit->penalty))
        note_aliases(fit);
    SCOPED(buffer_free) Buffer text = {0};
    if (still_out.count)
        report_warning(fit->job->reporter, "left out as constant, or linearly dependent on the others: %s",
                       names_listed(&still_out, &text));
    return true;
}
