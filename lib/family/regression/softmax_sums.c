#include "design/expansion.h"
#include "family/regression/softmax.h"
#include "num/matrix.h"
#include "num/normal.h"
#include "solve/penalty.h"

typedef struct {
    Evaluation *evaluation;
    size_t *classes; /* by level of the stored label: its class */
    const DesignBinding *binding;
    bool unknown_level;
} SoftmaxPass;

typedef struct {
    Arena arena;
    double *sums, *blocks; /* blocks: the Hessian's, one for each pair of classes */
    double *panel, *weighted, *probabilities, *complements, *scratch;
    double moved;
    bool unknown_level;
} ChunkSums;

static size_t block_count(const Softmax *model) { return packed_row(model->others.count); }

static void part_prepare(ChunkSums *part, const Softmax *model)
{
    const Design *design = &model->design;
    const size_t n = design_width(design), panel = PANEL_ROWS * panel_stride(n),
                 classes = model->classes.count;
    const size_t summed = SUM_SCALARS + softmax_size(model) + block_count(model) * n * n;
    if (!part->sums) {
        part->sums = ARENA_NEW(&part->arena, double, summed);
        part->blocks = part->sums + SUM_SCALARS + softmax_size(model);
        part->panel = panel_aligned(ARENA_NEW(&part->arena, double, 2 * panel + PANEL_ALIGNMENT));
        part->weighted = part->panel + panel;
        part->probabilities = ARENA_NEW(&part->arena, double, PANEL_ROWS *classes);
        part->complements = ARENA_NEW(&part->arena, double, PANEL_ROWS *classes);
        part->scratch = ARENA_NEW(&part->arena, double, larger(design_scratch(design), classes));
    }
    memset(part->sums, 0, summed * sizeof(double));
    part->moved = 0;
}

/* Returns the row's offset. */
static double expand(const SoftmaxPass *pass, ChunkSums *part, const Rows *rows, size_t index,
                     double *columns)
{
    const Softmax *model = pass->evaluation->model;
    DesignRow row;
    if (!design_expand_bound(pass->binding, softmax_frame(model), rows, index, part->scratch, &row)) {
        part->unknown_level = true;
        return 0;
    }
    design_row_spread_out(&row, design_width(&model->design), columns);
    return row.offset;
}

/* Turns scores into probabilities and their exact complements. Returns the label's log probability. */
static double to_probabilities(double *p, double *complements, size_t classes, size_t label)
{
    const size_t best = index_of_largest(p, classes);
    const double top = p[best], gap = p[label] - top;
    double rest = 0;
    for (size_t k = 0; k < classes; k++) {
        p[k] = k == best ? 1 : exp(p[k] - top);
        rest += k == best ? 0 : p[k];
    }
    for (size_t k = 0; k < classes; k++) {
        p[k] /= 1 + rest;
        complements[k] = k == best ? rest / (1 + rest) : 1 - p[k];
    }
    return gap - log1p(rest);
}

/* Returns the row's weight in the Hessian. */
static double add_row(const SoftmaxPass *pass, ChunkSums *part, const Rows *rows, size_t row, size_t at)
{
    const Evaluation *evaluation = pass->evaluation;
    const Softmax *model = evaluation->model;
    const size_t n = design_width(&model->design), classes = model->classes.count;
    const size_t label = pass->classes[rows->labels[row * rows->label_columns +
                                                    schema_factors(evaluation->job->schema)->count]];
    double *columns = part->panel + at * panel_stride(n), *p = part->probabilities + at * classes;
    double *complements = part->complements + at * classes;
    const double weight = rows_weight(rows, row);
    const double offset = expand(pass, part, rows, row, columns);
    p[0] = 0;
    multiply(model->weights, classes - 1, n, columns, p + 1);
    if (evaluation->step)
        multiply(evaluation->step, classes - 1, n, columns, part->scratch);
    bool mistaken = false;
    for (size_t k = 0; k < classes; k++) {
        mistaken |= k != label && p[k] >= p[label];
        if (k && evaluation->step && fabs(part->scratch[k - 1]) > part->moved * (1 + fabs(p[k])))
            part->moved = fabs(part->scratch[k - 1]) / (1 + fabs(p[k]));
    }
    /* The offset comes after the test for mistakes, which asks whether the terms separate the classes. */
    p[1] += offset;
    const double log_probability = to_probabilities(p, complements, classes, label);
    if (evaluation->held_out != NOT_FOUND &&
        fold_of_row(evaluation->job->formula, run_options(evaluation->job->options)->seed, rows, row) ==
            evaluation->held_out) {
        part->sums[SUM_HELD_OUT] += weight * log_probability;
        return 0;
    }
    part->sums[SUM_LOG_LIKELIHOOD] += weight * log_probability;
    part->sums[SUM_MISTAKES] += mistaken;
    for (size_t k = 1; k < classes; k++)
        add_scaled(part->sums + SUM_SCALARS + (k - 1) * n, weight * (k == label ? complements[k] : -p[k]),
                   columns, n);
    return weight;
}

static void sum_chunk(void *context, void *contents, const Rows *rows)
{
    const SoftmaxPass *pass = context;
    const Softmax *model = pass->evaluation->model;
    const size_t n = design_width(&model->design), stride = panel_stride(n), classes = model->classes.count;
    ChunkSums *part = contents;
    part_prepare(part, model);
    for (size_t first = 0; first < rows->count; first += PANEL_ROWS) {
        const size_t count = smaller(PANEL_ROWS, rows->count - first);
        double weights[PANEL_ROWS];
        for (size_t i = 0; i < count; i++)
            weights[i] = add_row(pass, part, rows, first + i, i);
        for (size_t k = 1; k < classes; k++) {
            for (size_t l = 1; l <= k; l++) {
                memset(part->weighted, 0, count * stride * sizeof(double));
                for (size_t i = 0; i < count; i++) {
                    const double *p = part->probabilities + i * classes;
                    const double curvature = p[k] * (k == l ? part->complements[i * classes + k] : -p[l]);
                    add_scaled(part->weighted + i * stride, weights[i] * curvature, part->panel + i * stride,
                               stride);
                }
                DISPATCH(kernel_gram)
                (part->weighted, part->panel, count, n, part->blocks + packed_at(k - 1, l - 1) * n * n);
            }
        }
    }
}

static void merge_chunk(void *context, void *contents, const Rows *rows)
{
    (void)rows;
    SoftmaxPass *pass = context;
    Evaluation *evaluation = pass->evaluation;
    const ChunkSums *part = contents;
    const size_t n = design_width(&evaluation->model->design), size = softmax_size(evaluation->model);
    double *hessian = evaluation->sums + SUM_SCALARS + size;
    add_scaled(evaluation->sums, 1, part->sums, SUM_SCALARS + size);
    for (size_t a = 0; a < size; a++)
        for (size_t b = a; b < size; b++)
            hessian[a * size + b] += part->blocks[packed_at(a / n, b / n) * n * n +
                                                  smaller(a % n, b % n) * n + larger(a % n, b % n)];
    evaluation->moved = fmax(evaluation->moved, part->moved);
    pass->unknown_level |= part->unknown_level;
}

static void release_part(void *context, void *part)
{
    (void)context;
    arena_free(&((ChunkSums *)part)->arena);
}

static void note_unknown_class(void *context, void *part, const Rows *rows)
{
    (void)part;
    SoftmaxPass *pass = context;
    const size_t column = schema_factors(pass->evaluation->job->schema)->count;
    for (size_t row = 0; row < rows->count; row++)
        pass->unknown_level |= pass->classes[rows->labels[row * rows->label_columns + column]] == NOT_FOUND;
}

bool softmax_evaluate(Evaluation *evaluation, const Store *rows, Error *error)
{
    const Softmax *model = evaluation->model;
    const Design *design = &model->design;
    const Schema *schema = evaluation->job->schema;
    const Names *levels = &rows->levels[schema_factors(schema)->count];
    OWNED size_t *classes = NEW(size_t, levels->count);
    SCOPED(design_binding_free) DesignBinding binding = {0};
    SoftmaxPass pass = {evaluation, classes, &binding};
    bool all_known = true; /* other groups' classes are among the levels too */
    for (size_t level = 0; level < levels->count; level++) {
        classes[level] = names_find_text(&model->classes, names_text(levels, level));
        all_known &= classes[level] != NOT_FOUND;
    }
    if (!design_bind(&binding, design, evaluation->job->formula, rows->levels, error) ||
        (!all_known && !rows->run(rows, &(Pass){&pass, .commit = note_unknown_class}, error)))
        return false;
    memset(evaluation->sums, 0, sums_length(softmax_size(model)) * sizeof(double));
    evaluation->moved = 0;
    if (!pass.unknown_level &&
        !rows->run(rows, &(Pass){&pass, sizeof(ChunkSums), sum_chunk, merge_chunk, release_part}, error))
        return false;
    if (pass.unknown_level)
        return fail(error, "the data has a class or level that the --init model lacks; start from a fit to "
                           "rows of all of them");
    return true;
}
