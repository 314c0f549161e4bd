/*
 * Adding rows to a Gram. A long run without factors is first summed in doubles, which is ten times faster,
 * and that sum is kept if the run is well conditioned. Any other run is summed in double-double, a panel of
 * rows at a time.
 */
#include "design/model_frame.h"
#include "num/densities.h"
#include "num/matrix.h"
#include "solve/gram.h"

enum { FRAME_SAMPLE = 64, FEWEST_QUICK_ROWS = 512 };

/* The least share of its variance that a term, or a target, must keep after those before it. */
#define TERM_SHARE 1e-2
#define TARGET_SHARE 1e-5
/* The same, of the uncentred sum of squares. */
#define UNCENTRED_SHARE 1e-6

/* Monomials stay within 2 to this power, or its inverse, so that their products and sums are in range. */
enum { MOST_EXPONENT = 400 };

/* Whether a row of the model frame starts with the features and the targets, just as they are. */
static bool rows_are_features(const Formula *formula)
{
    return !formula->basis_count && !formula->offsets.count;
}

/* A row's features, then its targets less the offset: `numbers` itself, or `scratch` filled. */
static inline const double *features_of(const Gram *gram, const double *numbers, double *scratch)
{
    const Formula *formula = gram->formula;
    if (rows_are_features(formula))
        return numbers;
    const double *targets = numbers + formula->variables.count;
    const double offset = formula->offsets.count ? targets[formula->targets.count] : 0;
    features_evaluate(formula, gram->placements, numbers, scratch);
    for (size_t t = 0; t < formula->targets.count; t++)
        scratch[formula_features(formula) + t] = targets[t] - offset;
    return scratch;
}

/* Rows at even steps of the running weight. */
static void sample_rows(const Rows *rows, size_t count, size_t *chosen)
{
    const double total = rows->weights ? sum_of(rows->weights, rows->count) : 0;
    double passed = 0;
    for (size_t i = 0, row = 0; i < count; i++) {
        while (rows->weights && row + 1 < rows->count &&
               passed + rows->weights[row] < total * (((double)i + 0.5) / (double)count))
            passed += rows->weights[row++];
        if (rows->weights)
            chosen[i] = row;
        else
            chosen[i] = count == rows->count ? i : i * rows->count / count;
    }
}

static void choose_frame(Gram *gram, const Rows *rows)
{
    const size_t width = formula_frame_size(gram->formula), count = smaller(rows->count, FRAME_SAMPLE);
    size_t chosen[FRAME_SAMPLE];
    sample_rows(rows, count, chosen);
    OWNED double *scratch = rows_are_features(gram->formula) ? NULL : NEW(double, count *width);
    const double *sample[FRAME_SAMPLE];
    for (size_t i = 0; i < count; i++)
        sample[i] = features_of(gram, rows_at(rows, chosen[i]), scratch ? scratch + i * width : NULL);
    for (size_t j = 0; count && j < width; j++) {
        const double first = sample[0][j];
        double sum = 0, distance = 0;
        for (size_t i = 0; i < count; i++)
            sum += sample[i][j] - first;
        const double shift = sum / (double)count;
        for (size_t i = 0; i < count; i++)
            distance += fabs(sample[i][j] - first - shift);
        /* A Gaussian's deviation is 1.25 times its mean distance from the mean. */
        gram->frame[j] = gram_frame_for(gram->formula, j, first + shift, 1.25 * distance / (double)count);
    }
}

/* Whether the columns are 1 and then a row's numbers less their centres. */
static bool is_plain(const Gram *gram)
{
    const Formula *formula = gram->formula;
    bool plain = rows_are_features(formula) && gram_dense_count(gram) == formula_frame_size(formula) + 1 &&
                 formula->blocks[0].monomials.plain == gram_dense_count(gram);
    for (size_t j = 0; j < formula_frame_size(formula); j++)
        plain &= gram->frame[j].scale == 1;
    return plain;
}

static void evaluate_quickly(const Gram *gram, const double *numbers, double *scratch, double *out)
{
    const double *features = features_of(gram, numbers, scratch);
    for (size_t j = 0; j < formula_frame_size(gram->formula); j++)
        scratch[j] = (features[j] - gram->frame[j].centre) / gram->frame[j].scale;
    monomials_evaluate(&gram->formula->blocks[0].monomials, gram_dense_count(gram), scratch, out);
}

/* The sums in doubles, with the constant first, in the upper triangle. */
static void sum_quickly(const Gram *gram, const Rows *rows, double *sums)
{
    const size_t n = gram_dense_count(gram), stride = panel_stride(n), size = PANEL_ROWS * stride;
    const size_t features = formula_frame_size(gram->formula);
    OWNED double *memory = NEW(double, (rows->weights ? 2 : 1) * size + 2 * PANEL_ALIGNMENT);
    OWNED double *centres = NEW(double, 2 * features);
    double *panel = panel_aligned(memory), *weighted = rows->weights ? panel + size : panel;
    const bool plain = is_plain(gram);
    for (size_t j = 0; j < features; j++)
        centres[j] = gram->frame[j].centre;
    for (size_t first = 0; first < rows->count; first += PANEL_ROWS) {
        const Rows part = rows_slice(rows, first, smaller(PANEL_ROWS, rows->count - first));
        if (plain)
            DISPATCH(kernel_centre_after_one)
        (part.numbers, part.stride, part.count, centres, features, panel);
        for (size_t i = 0; !plain && i < part.count; i++)
            evaluate_quickly(gram, rows_at(&part, i), centres + features, panel + i * stride);
        for (size_t i = 0; part.weights && i < part.count; i++) {
            memset(weighted + i * stride, 0, n * sizeof(double));
            add_scaled(weighted + i * stride, part.weights[i], panel + i * stride, n);
        }
        DISPATCH(kernel_gram)(weighted, panel, part.count, n, sums);
    }
}

/* Whether the frame's scales suit the rows, so that no column's squares are near overflow or underflow. */
static bool is_in_range(const double *sums, size_t n)
{
    for (size_t j = 1; j < n; j++) {
        const double size = sqrt(sums[j * n + j] / sums[0]);
        if (!(size < ldexp(1, MOST_EXPONENT)) || (size < ldexp(1, -MOST_EXPONENT) && sums[j] != 0))
            return false;
    }
    return true;
}

/* Of m rows, j columns take a share j/m of any other's variance by chance. */
static bool is_well_conditioned(const double *sums, size_t n, size_t targets, size_t rows)
{
    OWNED double *floors = NEW(double, n);
    OWNED double *factor = duplicate(sums, n * n, sizeof *sums);
    for (size_t j = 1; j < n; j++)
        floors[j] = (j < n - targets ? TERM_SHARE : TARGET_SHARE) * (1 - (double)j / (double)rows) *
                    (sums[j * n + j] - sums[j] * sums[j] / sums[0]);
    cholesky_revealing(factor, n, UNCENTRED_SHARE, floors);
    for (size_t j = 0; j < n; j++)
        if (sums[j * n + j] != 0 && !(factor[j * n + j] > 0))
            return false;
    return true;
}

static bool add_quickly(Gram *gram, const Rows *rows)
{
    const size_t n = gram_dense_count(gram);
    if (gram->block_count > 1 || rows->count < larger(FEWEST_QUICK_ROWS, n + n / 4))
        return false;
    OWNED double *sums = NEW(double, n *n);
    sum_quickly(gram, rows, sums);
    if (!is_in_range(sums, n) || !is_well_conditioned(sums, n, gram->formula->targets.count, rows->count))
        return false;
    const bool first = !(gram_weight(gram) > 0);
    for (size_t i = 0; i < n; i++) {
        Wide *row = gram->products + packed_row(i);
        for (size_t j = 0; j <= i; j++)
            row[j] = first ? wide(sums[j * n + i]) : wide_add(row[j], wide(sums[j * n + i]));
    }
    return true;
}

/* The memory for summing panels exactly. */
typedef struct {
    double *features; /* by row; it owns the two panels */
    WidePanel plain, weighted;
    Wide *framed;       /* by row: the features in the frame; it owns the next two */
    Wide *dense;        /* by row: the weighted panel again, as the border has its rows */
    Wide *values;       /* one row's indicators that are not 0, weighted */
    size_t *indicators; /* which those are */
    uint32_t *cells;    /* by row and block: the first indicator of its cell */
} ExactPanel;

static void exact_panel_free(ExactPanel *panel)
{
    free(panel->features);
    free(panel->framed);
    free(panel->indicators);
    free(panel->cells);
}

static void exact_panel_init(ExactPanel *panel, const Gram *gram, const Rows *rows)
{
    const Formula *formula = gram->formula;
    const size_t count = smaller(PANEL_ROWS, rows->count), features = formula_frame_size(formula);
    const size_t size = count * panel_stride(gram_dense_count(gram));
    size_t indicators = 0;
    for (size_t b = 1; b < gram->block_count; b++)
        indicators += formula->blocks[b].monomials.count;
    panel->features = NEW(double, count *features + (rows->weights ? 4 : 2) * size + PANEL_ALIGNMENT);
    double *start = panel_aligned(panel->features + count * features);
    panel->plain = (WidePanel){start, start + size};
    panel->weighted = rows->weights ? (WidePanel){start + 2 * size, start + 3 * size} : panel->plain;
    const size_t border = indicators ? count * gram_border_stride(gram) : 0;
    panel->framed = NEW(Wide, count * features + border + indicators);
    panel->dense = indicators ? panel->framed + count * features : NULL;
    panel->values = panel->framed + count * features + border;
    panel->indicators = indicators ? NEW(size_t, indicators) : NULL;
}

/* Finds each row's cell in one block. A lone factor's levels are looked up once each. */
static bool find_cells(Gram *gram, size_t b, const Rows *rows, uint32_t *cells, Error *error)
{
    const TermBlock *block = &gram->formula->blocks[b];
    const size_t levels = rows->levels[block->factors[0]].count, blocks = gram->block_count;
    OWNED uint32_t *memo =
        block->factor_count == 1 && levels / 16 < rows->count ? NEW(uint32_t, levels) : NULL;
    SCOPED(buffer_free) Buffer key = {0};
    for (size_t row = 0; row < rows->count; row++) {
        const uint32_t level = rows->labels[row * rows->label_columns + block->factors[0]];
        size_t first = memo ? (size_t)memo[level] - 1 : NOT_FOUND;
        if (first == NOT_FOUND) {
            gram_key_begin(&key, b);
            for (size_t i = 0; i < block->factor_count; i++)
                gram_key_add(&key, rows_label(rows, row, block->factors[i]));
            if (!gram_find_cell(gram, buffer_text(&key), &first, error))
                return false;
        }
        if (memo)
            memo[level] = (uint32_t)first + 1;
        cells[row * blocks + b] = (uint32_t)first;
    }
    return true;
}

static bool has_no_spread(const Gram *gram, size_t feature)
{
    const size_t term = gram->formula->lone_monomials[feature];
    return term != NOT_FOUND && gram->products[packed_at(term, term)].high == 0;
}

/*
 * The frame came from a sample, which may have missed the rows where a feature is large, as with a narrow
 * bump in a long tail. This changes the scale of any feature whose products in these rows would leave the
 * range.
 */
static void fit_scales(Gram *gram, const double *features, size_t count)
{
    const size_t width = formula_frame_size(gram->formula);
    const double most = ldexp(1, MOST_EXPONENT / (int)larger(gram->formula->degree, 1));
    OWNED Frame *frame = NULL;
    for (size_t j = 0; j < width; j++) {
        double reach = 0;
        for (size_t row = 0; row < count; row++) {
            const double distance = fabs(features[row * width + j] - gram->frame[j].centre);
            reach = distance > reach ? distance : reach;
        }
        const double size = reach / gram->frame[j].scale;
        if (size <= most && !(reach > 0 && size < 1 / most && has_no_spread(gram, j)))
            continue;
        if (!frame)
            frame = duplicate(gram->frame, width, sizeof *frame);
        frame[j].scale = gram_frame_for(gram->formula, j, 0, reach).scale;
    }
    if (frame)
        gram_move(gram, frame);
}

static inline Wide monomial_value(Monomial monomial, const Wide *features)
{
    Wide product = monomial.degree ? features[monomial.features[0]] : wide(1);
    for (size_t i = 1; i < monomial.degree; i++)
        product = wide_multiply(product, features[monomial.features[i]]);
    return product;
}

static void frame_exactly(const Gram *gram, ExactPanel *panel, size_t count)
{
    const size_t width = formula_frame_size(gram->formula);
    for (size_t j = 0; j < width; j++) {
        const double centre = gram->frame[j].centre, shrink = 1 / gram->frame[j].scale;
        for (size_t at = j; at < count * width; at += width) {
            const Wide gap = wide_sum_of(panel->features[at], -centre);
            panel->framed[at] = (Wide){gap.high * shrink, gap.low * shrink};
        }
    }
}

/* Fills the panels with the monomials of block 0, a column at a time. */
static void evaluate_exactly(const Gram *gram, const ExactPanel *panel, const Rows *rows)
{
    const Monomials *monomials = &gram->formula->blocks[0].monomials;
    const size_t width = formula_frame_size(gram->formula), stride = panel_stride(monomials->count);
    const size_t border_stride = gram_border_stride(gram);
    for (size_t m = 0; m < monomials->count; m++) {
        const Monomial monomial = monomials_at(monomials, m);
        for (size_t row = 0; row < rows->count; row++) {
            Wide value = monomial_value(monomial, panel->framed + row * width);
            panel->plain.high[row * stride + m] = value.high;
            panel->plain.low[row * stride + m] = value.low;
            if (rows->weights) {
                value = wide_multiply(value, wide(rows->weights[row]));
                panel->weighted.high[row * stride + m] = value.high;
                panel->weighted.low[row * stride + m] = value.low;
            }
            if (panel->dense)
                panel->dense[row * border_stride + m] = value;
        }
    }
}

/* Adds the products of a row's indicators with its monomials of block 0, and with each other. */
static void add_indicators(Gram *gram, const ExactPanel *panel, size_t row, const uint32_t *cells)
{
    const Formula *formula = gram->formula;
    const size_t stride = gram_border_stride(gram);
    const Wide *dense = panel->dense + row * stride,
               *framed = panel->framed + row * formula_frame_size(formula);
    size_t count = 0;
    for (size_t b = 1; b < gram->block_count; b++) {
        const Monomials *monomials = &formula->blocks[b].monomials;
        for (size_t m = 0; m < monomials->count; m++, count++) {
            const Wide value = m ? monomial_value(monomials_at(monomials, m), framed) : wide(1);
            const size_t indicator = cells[b] + m;
            panel->indicators[count] = indicator;
            panel->values[count] = m ? wide_multiply(value, dense[0]) : dense[0];
            wide_add_scaled(gram->border + indicator * stride, value, dense, stride);
            /* An absorbed level is no column, and needs no sum with itself. */
            for (size_t other = 0; other < count + (b < formula->block_count); other++) {
                Wide *sum = sparse_sums_at(&gram->crossed, indicator, panel->indicators[other]);
                *sum = wide_add(*sum, m ? wide_multiply(value, panel->values[other]) : panel->values[other]);
            }
        }
    }
}

static void gather_features(const Gram *gram, const Rows *rows, double *out)
{
    const size_t width = formula_frame_size(gram->formula);
    if (rows_are_features(gram->formula) && rows->stride == width) {
        memcpy(out, rows->numbers, rows->count * width * sizeof *out);
        return;
    }
    for (size_t row = 0; row < rows->count; row++, out += width)
        memmove(out, features_of(gram, rows_at(rows, row), out), width * sizeof *out);
}

static bool add_exactly(Gram *gram, const Rows *rows, Error *error)
{
    const size_t blocks = gram->block_count;
    SCOPED(exact_panel_free) ExactPanel panel = {0};
    exact_panel_init(&panel, gram, rows);
    panel.cells = blocks > 1 ? NEW(uint32_t, rows->count * blocks) : NULL;
    for (size_t b = 1; b < blocks; b++)
        if (!find_cells(gram, b, rows, panel.cells, error))
            return false;
    for (size_t first = 0; first < rows->count; first += PANEL_ROWS) {
        const Rows part = rows_slice(rows, first, smaller(PANEL_ROWS, rows->count - first));
        gather_features(gram, &part, panel.features);
        fit_scales(gram, panel.features, part.count);
        frame_exactly(gram, &panel, part.count);
        evaluate_exactly(gram, &panel, &part);
        for (size_t row = 0; blocks > 1 && row < part.count; row++)
            add_indicators(gram, &panel, row, panel.cells + (first + row) * blocks);
        DISPATCH(kernel_wide_gram)
        (panel.weighted, panel.plain, part.count, gram_dense_count(gram), gram->products);
    }
    return true;
}

bool gram_add(Gram *gram, const Rows *rows, Error *error)
{
    const size_t before = gram->rows;
    if (!(gram_weight(gram) > 0))
        choose_frame(gram, rows);
    if (!add_quickly(gram, rows) && !add_exactly(gram, rows, error))
        return false;
    gram->rows += rows->count;
    const bool passed_power_of_two = before && (before ^ gram->rows) > before;
    if (passed_power_of_two)
        gram_recentre(gram);
    return true;
}
