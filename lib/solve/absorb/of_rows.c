/*
 * Absorption from stored rows takes two passes. The first sums each level's rows, and notes how the factors
 * cross. Once the projections are known, the second sums the products of what they leave of each row. An
 * error in the projections enters those only as its square.
 */
#include "num/matrix.h"
#include "solve/absorb/crossing.h"

/* Sums in doubles do if each column keeps this share of its variance after those before it. */
#define LEAST_QUICK_SHARE 1e-4
/* A column that keeps less than this share of its scatter is absorbed, whatever the digits of its sums. */
#define ABSORBED_SHARE 1e-20

typedef struct {
    Absorption *absorption;
    WithinPanels panels;
    size_t column;      /* the first factor's, among the labels */
    Crossing *crossing; /* NULL for one factor */
    bool exact;
    Wide *products;
} AbsorbingPass;

typedef struct {
    Panel panel;
    double *memory;
    size_t capacity;
    Wide *products;
} ChunkRoom;

static void release_chunk(void *context, void *part)
{
    (void)context;
    ChunkRoom *chunk = part;
    panel_free(&chunk->panel);
    free(chunk->memory);
    free(chunk->products);
}

static void expand_chunk(void *context, void *part, const Rows *rows)
{
    const ModelMatrix *matrix = &((const AbsorbingPass *)context)->panels.matrix;
    const size_t stride = panel_stride(matrix->width);
    ChunkRoom *chunk = part;
    RESERVE(chunk->memory, chunk->capacity, rows->count * stride);
    for (size_t first = 0; first < rows->count; first += chunk->panel.count) {
        panel_fill(&chunk->panel, matrix, rows, first, false);
        memcpy(chunk->memory + first * stride, chunk->panel.dense,
               chunk->panel.count * stride * sizeof(double));
    }
}

static void add_to_levels(void *context, void *part, const Rows *rows)
{
    const AbsorbingPass *pass = context;
    const Absorption *absorption = pass->absorption;
    for (size_t f = 0; f < absorption->count; f++) {
        const RowsOfLevels own = {((ChunkRoom *)part)->memory,
                                  rows->count,
                                  panel_stride(absorption->width),
                                  rows->labels + pass->column + f,
                                  rows->label_columns,
                                  absorption->tables[f].projections,
                                  absorption->stride};
        DISPATCH(kernel_add_to_levels)(&own, rows->weights);
    }
    if (pass->crossing)
        crossing_add(pass->crossing, rows, pass->column);
}

/* The intercept's sum is the level's weight. */
static void take_means(Absorption *absorption, size_t averaged)
{
    for (size_t f = 0; f < absorption->count; f++) {
        for (size_t level = 0; level < absorption->tables[f].levels->count; level++) {
            double *sums = absorption_of_level(absorption, f, level);
            const double weight = absorption->tables[f].weights[level] = sums[0];
            for (size_t j = 0; f == averaged && weight > 0 && j < absorption->width; j++)
                sums[j] /= weight;
        }
    }
}

static bool project(AbsorbingPass *pass, const AbsorbedRows *source, const System *whole, Error *error)
{
    Absorption *absorption = pass->absorption;
    SCOPED(crossing_free) Crossing crossing = {0};
    if (absorption->count > 1)
        crossing_init(&crossing, absorption, source->rows);
    AbsorbingPass summing = *pass;
    summing.crossing = absorption->count > 1 ? &crossing : NULL;
    summing.panels.factors = 0;
    if (!source->rows->run(source->rows,
                           &(Pass){&summing, sizeof(ChunkRoom), expand_chunk, add_to_levels, release_chunk},
                           error))
        return false;
    take_means(absorption, crossing.largest);
    return !summing.crossing ||
           (crossing_sort(&crossing, source->threads, error) && crossing_link(&crossing, absorption, error) &&
            crossing_project(&crossing, absorption, whole, source, error));
}

/* The memory is a weighted panel, a panel of zeros for its low parts, and the sums in doubles. */
static void multiply_chunk(void *context, void *part, const Rows *rows)
{
    const AbsorbingPass *pass = context;
    const ModelMatrix *matrix = &pass->panels.matrix;
    const size_t n = matrix->width, size = panel_capacity(matrix) * panel_stride(n);
    ChunkRoom *chunk = part;
    if (!chunk->memory) {
        chunk->memory = NEW(double, 2 * size + n * n + PANEL_ALIGNMENT);
        chunk->products = NEW(Wide, packed_row(n));
    }
    double *weighed = panel_aligned(chunk->memory),
           *sums = memset(weighed + 2 * size, 0, n * n * sizeof(double));
    memset(chunk->products, 0, packed_row(n) * sizeof(Wide));
    for (size_t first = 0; first < rows->count; first += chunk->panel.count) {
        const Panel *panel = &chunk->panel;
        panel_fill(&chunk->panel, matrix, rows, first, false);
        const size_t count =
            rows->weights ? DISPATCH(kernel_panel_weigh)(panel_view(panel, matrix), panel->weights, weighed)
                          : panel->count;
        const WidePanel values = {rows->weights ? weighed : panel->dense, weighed + size};
        if (pass->exact)
            DISPATCH(kernel_wide_gram)(values, values, count, n, chunk->products);
        else
            DISPATCH(kernel_gram)(values.high, values.high, count, n, sums);
    }
    for (size_t i = 0; !pass->exact && i < n; i++)
        for (size_t j = 0; j <= i; j++)
            chunk->products[packed_at(i, j)] = wide(sums[j * n + i]);
}

static void add_products(void *context, void *part, const Rows *rows)
{
    (void)rows;
    const AbsorbingPass *pass = context;
    wide_add_scaled(pass->products, wide(1), ((const ChunkRoom *)part)->products,
                    packed_row(pass->absorption->width));
}

static bool sum_products(AbsorbingPass *pass, Error *error)
{
    const Store *rows = pass->panels.matrix.rows;
    memset(pass->products, 0, packed_row(pass->absorption->width) * sizeof(Wide));
    return rows->run(rows, &(Pass){pass, sizeof(ChunkRoom), multiply_chunk, add_products, release_chunk},
                     error);
}

static bool is_well_conditioned(const Wide *products, const System *whole)
{
    const size_t n = whole->products.size;
    SCOPED(wide_matrix_free) WideMatrix factor = {n, NULL, duplicate(products, packed_row(n), sizeof(Wide))};
    OWNED double *floors = NEW(double, n);
    for (size_t j = 0; j < n; j++) {
        const double squares = products[packed_at(j, j)].high;
        floors[j] =
            j && squares > ABSORBED_SHARE * system_scatter(whole, j) ? LEAST_QUICK_SHARE * squares : INFINITY;
    }
    wide_cholesky(&factor, floors);
    for (size_t j = 0; j < n; j++)
        if (isfinite(floors[j]) && !wide_has_pivot(&factor, j))
            return false;
    return true;
}

bool absorption_of_rows(Absorption *absorption, const AbsorbedRows *source, System *within, Error *error)
{
    const size_t column = schema_place(source->schema, ROLE_ABSORBED, COLUMN_LABEL), n = absorption->width;
    double levels = 0;
    for (size_t f = 0; f < absorption->count; f++)
        levels += (double)source->rows->levels[column + f].count;
    if (!memory_admits(levels * (double)absorption->stride, error))
        return false;
    for (size_t f = 0; f < absorption->count; f++)
        absorption_set_levels(absorption, f, &source->rows->levels[column + f]);
    OWNED Wide *products = NEW(Wide, packed_row(n));
    AbsorbingPass pass = {absorption, .column = column, .products = products};
    bool ok = within_panels_init(&pass.panels, absorption, absorption->design->formula, source->schema,
                                 source->rows, error) &&
              project(&pass, source, within, error) && sum_products(&pass, error);
    pass.exact = ok && !is_well_conditioned(products, within);
    if (pass.exact)
        ok = sum_products(&pass, error);
    within_panels_free(&pass.panels);
    for (size_t j = 0; j < n; j++)
        products[packed_at(j, 0)] = j ? wide(0) : within->products.values[0];
    memcpy(within->products.values, products, packed_row(n) * sizeof(Wide));
    return ok;
}
