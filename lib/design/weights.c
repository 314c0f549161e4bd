#include "design/weights.h"

/* The rounding that a coefficient may have from all that it sums; a spreadsheet keeps 15 digits of each. */
#define WEIGHT_ROUNDING 1e-13
#define UNDERFLOW_ROUNDING 1e-300

void weights_put(const Design *design, const Frame *frame, const bool *active, const Names *components,
                 const Wide *weights, Table *out)
{
    const size_t n = design_width(design);
    OWNED Wide *moved = NEW(Wide, n);
    for (int own = 0; own < 2; own++) {
        for (size_t k = 0; k < components->count; k++) {
            memcpy(moved, weights + k * n, n * sizeof *moved);
            monomials_move_weights(&design->monomials, frame, own ? design->frame : NULL, moved);
            /* Absorbed effects stand for the intercept, and leave only rounding of it. */
            for (size_t j = !own && design->formula->absorbed.count; j < n; j++)
                if (moved[j].high != 0 || (!own && (!active || active[j])))
                    table_put(out, own ? "term_weight" : "coefficient", names_at(components, k),
                              names_at(&design->names, j), NULL, moved[j].high);
        }
    }
}

/* The first column whose coefficient is not what the weights give, or NOT_FOUND. */
static size_t find_disagreement(const Design *design, const double *weights, const double *coefficients)
{
    const size_t n = design_width(design);
    const double share = WEIGHT_ROUNDING * (double)(1 + design->monomials.degree);
    OWNED double *raw = NEW(double, n);
    OWNED Wide *slack = NEW(Wide, n);
    for (size_t j = 0; j < n; j++)
        slack[j] = wide(share * fabs(weights[j]) + UNDERFLOW_ROUNDING);
    design_move(design, design->frame, NULL, weights, raw);
    monomials_move_bounds(&design->monomials, design->frame, NULL, slack);
    for (size_t j = 0; j < n; j++)
        if (isfinite(raw[j]) && fabs(raw[j] - coefficients[j]) > slack[j].high + UNDERFLOW_ROUNDING)
            return j;
    return NOT_FOUND;
}

bool weights_get(const Design *design, const Table *table, const Names *components, double *weights,
                 Error *error)
{
    const size_t n = design_width(design);
    const bool has_own = table_has(table, "term_weight");
    /* A raw coefficient may have overflowed, and is then an empty cell. */
    Axes axes = {components, &design->names, .sparse = true, .empty_is_absent = has_own};
    OWNED double *coefficients = NEW(double, components->count *n);
    if (!table_get_array(table, "coefficient", axes, coefficients, error))
        return false;
    axes.empty_is_absent = false;
    if (has_own && !table_get_array(table, "term_weight", axes, weights, error))
        return false;
    for (size_t k = 0; k < components->count; k++) {
        if (!has_own) {
            design_move(design, NULL, design->frame, coefficients + k * n, weights + k * n);
            continue;
        }
        const size_t column = find_disagreement(design, weights + k * n, coefficients + k * n);
        if (column != NOT_FOUND)
            return fail(
                error,
                "the row \"coefficient,%.60s,%.60s\" disagrees with the term_weight rows; to use edited "
                "coefficients, delete those rows",
                names_at(components, k), names_at(&design->names, column));
    }
    return true;
}
