#include "design/placement.h"

#include <math.h>

#include "design/quantiles.h"

/* A knot that falls on an end moves in by this share of the way to the next knot, as in R. */
#define KNOT_SHOVE 0.125

static void name_fields(const Basis *basis, Names *fields)
{
    names_add(fields, "low");
    names_add(fields, "high");
    for (size_t k = 0; k < basis->knots; k++)
        names_add_format(fields, "knot%zu", k + 1);
    names_add(fields, "width");
}

void placements_save(const Formula *formula, const double *placements, Table *out)
{
    for (const Basis *basis = formula->bases; basis < formula->bases + formula->basis_count; basis++) {
        SCOPED(names_free) Names fields = {0};
        name_fields(basis, &fields);
        for (size_t i = 0; i < basis->saved; i++)
            table_put(out, "term_basis_at", NULL, basis->name, names_at(&fields, i),
                      placements[basis->at + i]);
    }
}

/* Fills what the formula has left open. */
static bool restore(const Basis *basis, const Table *table, double *placement, Error *error)
{
    SCOPED(names_free) Names fields = {0};
    name_fields(basis, &fields);
    FOR_ENTRIES (entry, table, "term_basis_at") {
        if (strcmp(table_field(table, entry, FIELD_ROW), basis->name) != 0)
            continue;
        const size_t i = names_find(&fields, table_field(table, entry, FIELD_COLUMN));
        if (i < basis->saved && isnan(placement[i]))
            placement[i] = table->entries[entry].value;
    }
    for (size_t i = 0; i < basis->saved; i++)
        if (isnan(placement[i]))
            return fail(error, "the model lacks the row \"term_basis_at,,%.60s,%s\"; add it", basis->name,
                        names_at(&fields, i));
    return true;
}

typedef struct {
    const Formula *formula;
    double *placements;
    bool splines_only;
} RangeSearch;

static void widen_ranges(void *context, void *part, const Rows *rows)
{
    (void)part;
    const RangeSearch *search = context;
    const Formula *formula = search->formula;
    for (const Basis *basis = formula->bases; basis < formula->bases + formula->basis_count; basis++) {
        double *placement = search->placements + basis->at;
        if (!isnan(basis->written[PLACEMENT_LOW]) || (search->splines_only && !basis->degree))
            continue;
        for (size_t row = 0; row < rows->count; row++) {
            placement[PLACEMENT_LOW] = fmin(placement[PLACEMENT_LOW], rows_at(rows, row)[basis->variable]);
            placement[PLACEMENT_HIGH] = fmax(placement[PLACEMENT_HIGH], rows_at(rows, row)[basis->variable]);
        }
    }
}

static bool find_ranges(const Formula *formula, const PlacingRows *rows, double *placements, Error *error)
{
    const Store *const stores[] = {rows->complete, rows->incomplete};
    for (size_t i = 0; i < COUNT_OF(stores); i++) {
        RangeSearch search = {formula, placements, stores[i] == rows->incomplete};
        if (stores[i] && !stores[i]->run(stores[i], &(Pass){&search, .commit = widen_ranges}, error))
            return false;
    }
    return true;
}

typedef struct {
    Store store;
    PlacingRows rows;
} AllRows;

static bool run_over_all(const Store *store, const Pass *pass, Error *error)
{
    const PlacingRows *rows = &((const AllRows *)store)->rows;
    return rows->complete->run(rows->complete, pass, error) &&
           (!rows->incomplete || rows->incomplete->run(rows->incomplete, pass, error));
}

/* `knots` starts at one end, and `step` leads away from it. */
static void shove_knots(double *knots, size_t count, ptrdiff_t step, double end)
{
    ptrdiff_t tied = 0;
    while ((size_t)tied < count && knots[tied * step] == end)
        tied++;
    for (ptrdiff_t k = 0; (size_t)tied < count && k < tied; k++)
        knots[k * step] += KNOT_SHOVE * (knots[tied * step] - end);
}

static bool find_knots(const Basis *basis, const PlacingRows *rows, double *placement, Error *error)
{
    const QuantileSource source = {basis->variable, placement[PLACEMENT_LOW], placement[PLACEMENT_HIGH]};
    double *knots = placement + PLACEMENT_REST;
    if (!basis->knots || !isnan(knots[0]))
        return true;
    const AllRows all = {{rows->complete->count, rows->complete->weight, NULL, run_over_all}, *rows};
    if (!quantiles_evenly(&all.store, source, basis->knots, knots, error))
        return fail_within(error, "%.100s: ", basis->call);
    shove_knots(knots, basis->knots, 1, source.low);
    shove_knots(knots + basis->knots - 1, basis->knots, -1, source.high);
    return true;
}

static bool place_all(const Formula *formula, const Table *earlier, const PlacingRows *rows,
                      double *placements, Error *error)
{
    const bool from_rows = !earlier && rows && formula_needs_rows(formula);
    if (from_rows && !find_ranges(formula, rows, placements, error))
        return false;
    for (const Basis *basis = formula->bases; basis < formula->bases + formula->basis_count; basis++) {
        double *placement = placements + basis->at;
        const bool open = basis_needs_rows(basis);
        if (open && earlier && !restore(basis, earlier, placement, error))
            return false;
        if (open && from_rows && !find_knots(basis, rows, placement, error))
            return false;
        if ((!open || earlier || from_rows) && basis->kind->place &&
            !basis->kind->place(basis, placement, error))
            return false;
    }
    return true;
}

double *placements_choose(const Formula *formula, const Table *earlier, const PlacingRows *rows, Error *error)
{
    double *placements = NEW(double, formula->placement_size);
    for (const Basis *basis = formula->bases; basis < formula->bases + formula->basis_count; basis++)
        memcpy(placements + basis->at, basis->written, basis->room * sizeof *placements);
    if (place_all(formula, earlier && table_has(earlier, "term_basis_at") ? earlier : NULL, rows, placements,
                  error))
        return placements;
    free(placements);
    return NULL;
}

bool placements_are_known(const Formula *formula, const double *placements)
{
    for (const Basis *basis = formula->bases; basis < formula->bases + formula->basis_count; basis++)
        for (size_t i = 0; i < basis->saved; i++)
            if (isnan(placements[basis->at + i]))
                return false;
    return true;
}
