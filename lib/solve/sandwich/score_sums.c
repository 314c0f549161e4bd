#include "solve/sandwich/score_sums.h"

#include <math.h>

static size_t column_of_way(const ScoreSums *sums, const Schema *schema, size_t way)
{
    const char *name = names_at(&sums->ways, way);
    const size_t own = names_find(schema_labels(schema, ROLE_CLUSTER), name);
    if (own != NOT_FOUND)
        return schema_place(schema, ROLE_CLUSTER, COLUMN_LABEL) + own;
    return schema_place(schema, ROLE_ABSORBED, COLUMN_LABEL) +
           names_find(schema_labels(schema, ROLE_ABSORBED), name);
}

static void open_partition(ScoreSums *sums, size_t index, size_t first, size_t second, const Store *rows)
{
    ClusterKey limits = {0};
    if (sums->levels)
        limits = (ClusterKey){(uint32_t)sums->levels[first].count,
                              second == NOT_FOUND ? 1 : (uint32_t)sums->levels[second].count};
    const size_t width = index < FIRST_NESTING_PARTITION ? design_width(sums->design) : 0;
    sums->partitions[index] =
        (Partition){true, first, second, cluster_sums_new(width, limits, rows->count, rows->spare_bytes / 2)};
}

/* As in fixest, the rows are asked only if some cluster column is not itself absorbed. */
static bool asks_rows_of_nesting(const ScoreSums *sums, size_t factor)
{
    const AbsorbedFactors *absorbed = &sums->design->formula->absorbed;
    bool asks = false;
    for (size_t way = 0; way < sums->ways.count; way++) {
        if (absorbed_has_column(&absorbed->at[factor], names_at(&sums->ways, way)))
            return false;
        asks |= absorbed_find_column(absorbed, names_at(&sums->ways, way)) == NOT_FOUND;
    }
    return asks;
}

bool score_sums_begin(ScoreSums *sums, const Schema *schema, const Store *rows, Error *error)
{
    const size_t width = design_width(sums->design), factors = sums->design->formula->absorbed.count;
    if (!memory_admits(8 * (double)width * (double)width, error))
        return false;
    if (sums->kind != ERRORS_CLUSTERED) {
        sums->meat = meat_new(width);
        return true;
    }
    sums->levels = schema ? rows->levels : NULL;
    sums->partition_count = nesting_partition(factors, 0);
    sums->partitions = NEW(Partition, sums->partition_count);
    const size_t first_absorbed = schema ? schema_place(schema, ROLE_ABSORBED, COLUMN_LABEL) : 0;
    for (size_t way = 0; way < sums->ways.count; way++) {
        const size_t column = schema ? column_of_way(sums, schema, way) : 0;
        open_partition(sums, way, column, NOT_FOUND, rows);
        if (way)
            open_partition(sums, PARTITION_BOTH_WAYS, sums->partitions[0].first, column, rows);
        for (size_t f = 0; f < factors; f++)
            if (asks_rows_of_nesting(sums, f))
                open_partition(sums, nesting_partition(f, way), first_absorbed + f, column, rows);
    }
    return true;
}

void score_sums_free(ScoreSums *sums)
{
    for (size_t i = 0; i < sums->partition_count; i++) {
        cluster_sums_free(&sums->partitions[i].sums);
        names_free(&sums->partitions[i].keys);
    }
    free(sums->partitions);
    meat_free(&sums->meat);
    names_free(&sums->ways);
}

typedef struct {
    ScoreSums *sums;
    const ScoreSource *source;
    WeightRuns weights;
    size_t dense, length; /* of a row of scores */
} ScorePass;

typedef struct {
    Panel panel;
    size_t capacity;
    double *values;  /* by row */
    size_t *columns; /* likewise, if there are indicators */
    ClusterKey *keys;
    Meat meat; /* unless there are indicators, whose sums are too many for each thread */
    double *image;
    double rows, squares, fitted_rows;
} ChunkScores;

static void release_chunk(void *context, void *part)
{
    (void)context;
    ChunkScores *chunk = part;
    panel_free(&chunk->panel);
    free(chunk->values);
    free(chunk->columns);
    free(chunk->keys);
    meat_free(&chunk->meat);
    free(chunk->image);
}

static void prepare_chunk(const ScorePass *pass, ChunkScores *chunk, size_t count)
{
    const bool sparse = pass->source->matrix->indicator_count > 0;
    if (count > chunk->capacity) {
        release_chunk(NULL, chunk);
        *chunk = (ChunkScores){.capacity = count,
                               .values = NEW(double, count * pass->length),
                               .columns = sparse ? NEW(size_t, count * pass->length) : NULL,
                               .keys = NEW(ClusterKey, count),
                               .meat = pass->sums->meat.sums && !sparse ? meat_new(pass->length) : (Meat){0},
                               .image = NEW(double, design_width(pass->sums->design))};
    }
    if (chunk->meat.sums)
        memset(chunk->meat.sums, 0, packed_row(pass->length) * sizeof(Wide));
    chunk->rows = chunk->squares = chunk->fitted_rows = 0;
}

/* Sets one of the chunk's rows to a multiple of the terms of the panel's row i. */
static inline DesignRow put_terms(const ScorePass *pass, ChunkScores *chunk, size_t row, size_t i,
                                  double multiple)
{
    const ModelMatrix *matrix = pass->source->matrix;
    const Panel *panel = &chunk->panel;
    const double *dense = panel->dense + i * panel_stride(matrix->dense_count);
    double *values = chunk->values + row * pass->length;
    for (size_t j = 0; j < pass->dense; j++)
        values[j] = multiple * dense[j];
    if (!chunk->columns)
        return (DesignRow){pass->length, NULL, values};
    size_t *columns =
        memcpy(chunk->columns + row * pass->length, matrix->dense_columns, pass->dense * sizeof(size_t));
    for (size_t j = 0; j < matrix->indicator_count; j++) {
        values[pass->dense + j] = multiple * panel->values[i * matrix->indicator_count + j];
        columns[pass->dense + j] = panel->columns[i * matrix->indicator_count + j];
    }
    return (DesignRow){pass->length, columns, values};
}

/* hc3's 1/(1 - h), for the leverage h of one copy of a row that has this curvature. */
static double inflation_of(const ScorePass *pass, ChunkScores *chunk, const Rows *rows, size_t row, size_t i,
                           double curvature)
{
    const ScoreSource *source = pass->source;
    const DesignRow terms = put_terms(pass, chunk, row, i, 1);
    const double copies = chunk->panel.copies[i];
    double own = 0;
    if (source->level_weights) {
        const size_t column = schema_place(source->schema, ROLE_ABSORBED, COLUMN_LABEL);
        own = curvature / copies / source->level_weights[rows->labels[row * rows->label_columns + column]];
    }
    const double left = 1 - own - curvature / copies * spread_variance(source->spread, &terms, chunk->image);
    /* A level's only row tells nothing of the terms, so nothing is lost with it. */
    if (left < NO_FREEDOM && 1 - own >= NO_FREEDOM)
        chunk->fitted_rows += copies;
    return left < NO_FREEDOM ? 0 : 1 / left;
}

/* Copies of a row are in one cluster. Without clusters each stands alone, and their squares add. */
static void score_panel(const ScorePass *pass, ChunkScores *chunk, const Rows *rows, size_t first)
{
    const ScoreSource *source = pass->source;
    const Panel *panel = &chunk->panel;
    const ErrorKind kind = pass->sums->kind;
    double scores[PANEL_ROWS], losses[PANEL_ROWS], slopes[PANEL_ROWS], curvatures[PANEL_ROWS];
    panel_scores(panel, source->matrix, &pass->weights, scores);
    for (size_t i = 0; source->matrix->has_offsets && i < panel->count; i++)
        scores[i] += panel->offsets[i];
    likelihood_of_panel(&source->likelihood, DERIVATIVES_FISHER, panel, scores,
                        &(PanelFit){panel->weights, losses, slopes, NULL, curvatures});
    for (size_t i = 0; i < panel->count; i++) {
        double multiple = slopes[i] / source->unit;
        if (panel->weights[i] > 0) {
            chunk->rows += panel->copies[i];
            chunk->squares += multiple * multiple / panel->weights[i];
        }
        if (kind == ERRORS_HC3)
            multiple *= inflation_of(pass, chunk, rows, first + i, i, curvatures[i]);
        put_terms(pass, chunk, first + i, i,
                  kind == ERRORS_CLUSTERED ? multiple : multiple / sqrt(panel->copies[i]));
    }
}

static void score_chunk(void *context, void *part, const Rows *rows)
{
    const ScorePass *pass = context;
    ChunkScores *chunk = part;
    prepare_chunk(pass, chunk, rows->count);
    for (size_t first = 0; first < rows->count; first += chunk->panel.count) {
        panel_fill(&chunk->panel, pass->source->matrix, rows, first, false);
        score_panel(pass, chunk, rows, first);
        for (size_t row = first; chunk->meat.sums && row < first + chunk->panel.count; row++)
            meat_add(&chunk->meat, &(DesignRow){pass->length, NULL, chunk->values + row * pass->length});
    }
    meat_flush(&chunk->meat);
}

static void add_to_partition(Partition *partition, const Rows *rows, ScoreRows scores, ClusterKey *keys)
{
    for (size_t row = 0; row < rows->count; row++) {
        const uint32_t *labels = rows->labels + row * rows->label_columns;
        keys[row] = (ClusterKey){labels[partition->first],
                                 partition->second == NOT_FOUND ? 0 : labels[partition->second]};
    }
    scores.length = partition->sums.width ? scores.length : 0;
    cluster_sums_add(&partition->sums, keys, &scores);
}

static void add_chunk(void *context, void *part, const Rows *rows)
{
    const ScorePass *pass = context;
    const ChunkScores *chunk = part;
    ScoreSums *sums = pass->sums;
    const ScoreRows scores = {rows->count, pass->length, chunk->values, chunk->columns};
    sums->rows += chunk->rows;
    sums->squares += chunk->squares;
    sums->fitted_rows += chunk->fitted_rows;
    if (chunk->meat.sums)
        meat_merge(&sums->meat, 1, &chunk->meat);
    for (size_t row = 0; sums->meat.sums && !chunk->meat.sums && row < rows->count; row++) {
        const DesignRow score = score_rows_at(&scores, row);
        meat_add(&sums->meat, &score);
    }
    for (size_t i = 0; i < sums->partition_count; i++)
        if (sums->partitions[i].used)
            add_to_partition(&sums->partitions[i], rows, scores, chunk->keys);
}

bool score_sums_add(ScoreSums *sums, const ScoreSource *source, Error *error)
{
    const ModelMatrix *matrix = source->matrix;
    ScorePass pass = {sums, source, .dense = smaller(matrix->dense_count, design_width(sums->design))};
    pass.length = pass.dense + matrix->indicator_count;
    weight_runs_add(&pass.weights, matrix, source->weights, 1);
    const bool ok = matrix->rows->run(
        matrix->rows, &(Pass){&pass, sizeof(ChunkScores), score_chunk, add_chunk, release_chunk}, error);
    weight_runs_free(&pass.weights);
    meat_flush(&sums->meat);
    return ok;
}
