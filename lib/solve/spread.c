#include "solve/spread.h"

#include "num/matrix.h"

void spread_put_row(const double *row, size_t width, size_t number, const uint32_t *names, Table *out)
{
    Entry entry = table_entry(out, "term_spread");
    entry.fields[FIELD_COMPONENT] = table_intern_number(out, (double)number);
    for (size_t j = 0; j < width; j++) {
        if (row[j] == 0)
            continue;
        entry.fields[FIELD_ROW] = names[j];
        entry.value = row[j];
        table_append(out, entry);
    }
}

/* Moves a row of S to the design's frame, and writes it. */
static void put_row(const System *system, Wide *row, size_t number, const uint32_t *names, Table *out)
{
    const Design *design = system->design;
    OWNED double *rounded = NEW(double, system->width);
    if (frames_differ(system->frame, design->frame, formula_features(design->formula)))
        monomials_move_weights(&design->monomials, system->frame, design->frame, row);
    for (size_t j = 0; j < system->width; j++)
        rounded[j] = row[j].high;
    spread_put_row(rounded, system->width, number, names, out);
}

void spread_put(const System *system, const WideMatrix *factor, double *norms, double *raw, Table *out)
{
    const size_t n = system->width;
    OWNED Wide *row = NEW(Wide, 2 * n);
    OWNED uint32_t *names = table_intern_all(out, &system->design->names);
    Wide *moved = row + n;
    memset(norms, 0, n * sizeof *norms);
    for (size_t place = 0, rank = 0; place < n; place++) {
        if (!wide_has_pivot(factor, wide_matrix_index(factor, place)))
            continue;
        wide_inverse_row(factor, place, row);
        memcpy(moved, row, n * sizeof *row);
        monomials_move_weights(&system->design->monomials, system->frame, NULL, moved);
        for (size_t j = 0; j < n; j++) {
            if (moved[j].high == 0)
                continue;
            /* The squares themselves may be out of range. */
            norms[j] = hypot(norms[j], moved[j].high);
            if (raw)
                raw[j * n + rank] = moved[j].high;
        }
        rank++;
        put_row(system, row, rank, names, out);
    }
}

/* The values of S as they come. */
typedef struct {
    uint32_t *rows, *columns;
    double *values;
    size_t count;
} Triplets;

static void triplets_free(Triplets *triplets)
{
    free(triplets->rows);
    free(triplets->columns);
    free(triplets->values);
}

static Triplets triplets_new(size_t capacity)
{
    return (Triplets){NEW(uint32_t, capacity), NEW(uint32_t, capacity), NEW(double, capacity)};
}

static void triplets_add(Triplets *triplets, size_t row, size_t column, double value)
{
    triplets->rows[triplets->count] = (uint32_t)row;
    triplets->columns[triplets->count] = (uint32_t)column;
    triplets->values[triplets->count++] = value;
}

static void make_runs(Spread *spread, const Triplets *triplets, size_t width, Arena *arena)
{
    OWNED size_t *starts = NEW(size_t, width + 1);
    OWNED uint32_t *order = order_by_id(triplets->columns, triplets->count, width, starts);
    OWNED SpreadRun *runs = NULL;
    size_t count = 0, capacity = 0;
    double *values = ARENA_NEW(arena, double, triplets->count);
    spread->starts = ARENA_NEW(arena, size_t, width + 1);
    for (size_t j = 0; j < width; j++) {
        for (size_t i = starts[j]; i < starts[j + 1]; i++) {
            const size_t row = triplets->rows[order[i]];
            values[i] = triplets->values[order[i]];
            if (i == starts[j] || triplets->rows[order[i - 1]] + 1 != row) {
                RESERVE(runs, capacity, count + 1);
                runs[count++] = (SpreadRun){row, 0, values + i};
            }
            runs[count - 1].length++;
        }
        spread->starts[j + 1] = count;
    }
    spread->runs = ARENA_NEW(arena, SpreadRun, count);
    for (size_t i = 0; i < count; i++)
        spread->runs[i] = runs[i];
}

/* Without factors S is a full triangle, and one product with it beats a pass down each column. */
static void arrange(Spread *spread, const Triplets *triplets, const Design *design, Arena *arena)
{
    const size_t width = design_width(design);
    make_runs(spread, triplets, width, arena);
    if (design->formula->block_count > 1 || spread->rank * width > 4 * triplets->count)
        return;
    spread->whole = ARENA_NEW(arena, double, spread->rank *width);
    for (size_t i = 0; i < triplets->count; i++)
        spread->whole[triplets->rows[i] * width + triplets->columns[i]] = triplets->values[i];
}

static void collect(void *context, const size_t place[AXIS_COUNT], double value)
{
    triplets_add(context, place[AXIS_COMPONENT], place[AXIS_ROW], value);
}

static bool load_low_rank(Spread *spread, const Design *design, const Table *table, Arena *arena,
                          Error *error)
{
    if (frames_differ(design->frame, NULL, formula_features(design->formula)))
        return fail(error, "the model's \"term_frame\" is damaged; fit it again");
    spread->rank = design_width(design);
    spread->low_rank = ARENA_NEW(arena, LowRankSpread, 1);
    return low_rank_spread_load(spread->low_rank, &design->names, table, arena, error);
}

bool spread_load(Spread *spread, const Design *design, const Table *table, Arena *arena, Error *error)
{
    if (table_has_low_rank_spread(table))
        return load_low_rank(spread, design, table, arena, error);
    SCOPED(names_free) Names rows = {0};
    table_names(table, "term_spread", FIELD_COMPONENT, &rows);
    SCOPED(triplets_free) Triplets triplets = triplets_new(table->count);
    if (!rows.count && table_has(table, "term_spread"))
        return fail(error, "the model's \"term_spread\" is damaged; fit it again");
    if (!table_visit(table, "term_spread", (Axes){&rows, &design->names}, collect, &triplets, error))
        return false;
    spread->rank = rows.count;
    arrange(spread, &triplets, design, arena);
    return true;
}

bool spread_of_covariance(Spread *spread, const Design *design, const Table *table, Arena *arena,
                          Error *error)
{
    const Names *names = &design->names;
    const size_t n = names->count;
    if (!table_has(table, "covariance"))
        return fail(error, "the model has no \"covariance\" rows; add them");
    if (!memory_admits(4 * (double)n * (double)n, error))
        return false;
    OWNED double *covariance = NEW(double, n *n);
    if (!table_get_array(table, "covariance", (Axes){NULL, names, names, MATRIX_SYMMETRIC, true}, covariance,
                         error))
        return false;
    OWNED double *factor = duplicate(covariance, n * n, sizeof *covariance);
    cholesky_revealing(factor, n, 0, NULL);
    SCOPED(triplets_free) Triplets triplets = triplets_new(packed_row(n));
    for (size_t j = 0; j < n; j++) {
        if (factor[j * n + j] == 0 && dot(covariance + j * n, covariance + j * n, n) != 0)
            return fail(error, "the covariance is not positive definite; correct it");
        for (size_t i = 0; i <= j; i++)
            triplets_add(&triplets, i, j, factor[j * n + i]);
    }
    spread->rank = n;
    arrange(spread, &triplets, design, arena);
    return true;
}

double spread_variance(const Spread *spread, const DesignRow *row, double *scratch)
{
    if (spread->low_rank)
        return low_rank_spread_variance(spread->low_rank, row, scratch);
    if (spread->whole) {
        multiply(spread->whole, spread->rank, row->count, row->values, scratch);
        return dot(scratch, scratch, spread->rank);
    }
    memset(scratch, 0, spread->rank * sizeof *scratch);
    for (size_t i = 0; i < row->count; i++) {
        const size_t j = design_row_column(row, i);
        for (const SpreadRun *run = spread->runs + spread->starts[j];
             run < spread->runs + spread->starts[j + 1]; run++)
            add_scaled(scratch + run->first_row, row->values[i], run->values, run->length);
    }
    return dot(scratch, scratch, spread->rank);
}

void spread_perturb(const Spread *spread, size_t width, const double *z, double *weights)
{
    if (spread->low_rank) {
        low_rank_spread_perturb(spread->low_rank, z, weights);
        return;
    }
    for (size_t j = 0; j < width; j++)
        for (const SpreadRun *run = spread->runs + spread->starts[j];
             run < spread->runs + spread->starts[j + 1]; run++)
            weights[j] += dot(run->values, z + run->first_row, run->length);
}

void spread_multiply(const Spread *spread, size_t width, const Wide *matrix, size_t length, Wide *out)
{
    memset(out, 0, spread->rank * length * sizeof *out);
    for (size_t j = 0; j < width; j++)
        for (const SpreadRun *run = spread->runs + spread->starts[j];
             run < spread->runs + spread->starts[j + 1]; run++)
            for (size_t i = 0; i < run->length; i++)
                wide_add_scaled(out + (run->first_row + i) * length, wide(run->values[i]),
                                matrix + j * length, length);
}
