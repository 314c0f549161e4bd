/*
 * A softmax's curvature diag(p) - ppᵀ is the sum over pairs of classes of pₖpₗ(eₖ - eₗ)(eₖ - eₗ)ᵀ, where the
 * baseline's e is 0. So a pass sums ΦᵀRΦ for each pair, with R = pₖpₗ, and only rows in which that counts.
 * One score is the case of one pair. Each pair's sums then go to the Hessian's blocks for its two classes.
 */
#include "solve/irls/hessian.h"

#include <math.h>

#include "num/matrix.h"

static Envelope *envelope_of(const Hessian *hessian)
{
    const ModelMatrix *matrix = hessian->matrix;
    const size_t size = hessian->scores * hessian->count;
    OWNED uint32_t *cells = NEW(uint32_t, size);
    for (size_t unknown = 0; unknown < size; unknown++)
        cells[unknown] = matrix->cells[hessian->columns[unknown % hessian->count]];
    return envelope_of_cells(cells, matrix->cell_count, size);
}

void hessian_init(Hessian *hessian, const ModelMatrix *matrix, size_t scores, const bool *chosen, bool sparse)
{
    hessian_free(hessian);
    *hessian = (Hessian){matrix, scores, .columns = NEW(size_t, matrix->width),
                         .places = NEW(size_t, matrix->width), .dense = NEW(size_t, matrix->dense_count)};
    for (size_t j = 0; j < matrix->width; j++) {
        hessian->places[j] = chosen[j] ? hessian->count : NOT_FOUND;
        if (chosen[j])
            hessian->columns[hessian->count++] = j;
    }
    for (size_t j = 0; j < matrix->dense_count; j++)
        if (chosen[matrix->dense_columns[j]])
            hessian->dense[hessian->dense_count++] = j;
    hessian->envelope = sparse && matrix->cells ? envelope_of(hessian) : NULL;
    hessian->sums = symmetric_new(scores * hessian->count, hessian->envelope);
}

void hessian_free(Hessian *hessian)
{
    free(hessian->columns);
    free(hessian->places);
    free(hessian->dense);
    free(hessian->envelope);
    symmetric_free(&hessian->sums);
    free(hessian->pairs);
    *hessian = (Hessian){0};
}

void hessian_gather(const Hessian *hessian, const double *by_weight, double *by_unknown)
{
    for (size_t k = 0; k < hessian->scores; k++)
        for (size_t place = 0; place < hessian->count; place++)
            by_unknown[k * hessian->count + place] =
                by_weight[k * hessian->matrix->width + hessian->columns[place]];
}

void hessian_scatter(const Hessian *hessian, const double *by_unknown, double *by_weight)
{
    memset(by_weight, 0, hessian->scores * hessian->matrix->width * sizeof *by_weight);
    for (size_t k = 0; k < hessian->scores; k++)
        for (size_t place = 0; place < hessian->count; place++)
            by_weight[k * hessian->matrix->width + hessian->columns[place]] =
                by_unknown[k * hessian->count + place];
}

/*
 * A pair's sums are a square of the chosen dense columns, and then a border. That has a run for each chosen
 * column, which holds an indicator's sums with all the dense columns, and then the indicators' squares.
 */
static size_t border_start(const Hessian *hessian) { return hessian->dense_count * hessian->dense_count; }

static size_t squares_start(const Hessian *hessian)
{
    return border_start(hessian) + hessian->count * panel_stride(hessian->matrix->dense_count);
}

static size_t pair_length(const Hessian *hessian)
{
    return hessian->matrix->indicator_count ? squares_start(hessian) + hessian->count : border_start(hessian);
}

size_t hessian_pairs_length(const Hessian *hessian)
{
    return packed_row(hessian->scores) * pair_length(hessian);
}

void hessian_begin(Hessian *hessian)
{
    memset(hessian->sums.values, 0, symmetric_length(&hessian->sums) * sizeof(double));
}

/* The panel's chosen dense columns, in the rows that have a curvature, each times the root of that. */
static PanelView weigh_rows(const Hessian *hessian, const Panel *panel, const double *curvatures,
                            double *room)
{
    const PanelView all = panel_view(panel, hessian->matrix);
    const size_t width = hessian->dense_count, stride = panel_stride(width);
    if (width == all.width)
        return (PanelView){room, DISPATCH(kernel_panel_weigh)(all, curvatures, room), width};
    size_t count = 0;
    for (size_t i = 0; i < panel->count; i++) {
        if (curvatures[i] <= 0)
            continue;
        const double *row = all.values + i * panel_stride(all.width), root = sqrt(curvatures[i]);
        double *out = room + count++ * stride;
        for (size_t j = 0; j < width; j++)
            out[j] = root * row[hessian->dense[j]];
        memset(out + width, 0, (stride - width) * sizeof *out);
    }
    return (PanelView){room, count, width};
}

void hessian_sum_pairs(const Hessian *hessian, const Panel *panel, const PanelFit *fit, double *scratch,
                       double *pairs)
{
    const Indicators indicators = {hessian->matrix->indicator_count, panel->columns, panel->values,
                                   hessian->places};
    double room[PANEL_ROWS];
    for (size_t k = 1; k <= hessian->scores; k++) {
        for (size_t l = 0; l < k; l++, pairs += pair_length(hessian)) {
            const double *curvatures = panel_fit_curvatures(fit, panel->count, k, l, room);
            const PanelView weighed = weigh_rows(hessian, panel, curvatures, scratch);
            if (weighed.rows)
                DISPATCH(kernel_gram)(weighed.values, weighed.values, weighed.rows, weighed.width, pairs);
            if (indicators.each)
                DISPATCH(kernel_panel_border)
            (panel_view(panel, hessian->matrix), &indicators, curvatures, pairs + border_start(hessian),
             pairs + squares_start(hessian));
        }
    }
}

void hessian_add_pairs(Hessian *hessian, const double *pairs)
{
    if (hessian->pairs)
        add_scaled(hessian->pairs, 1, pairs, hessian_pairs_length(hessian));
    else
        hessian->pairs = duplicate(pairs, hessian_pairs_length(hessian), sizeof *pairs);
}

/* Adds the sum that the pair of classes k > l has for the chosen columns a and b. */
static inline void add_sum(const Hessian *hessian, size_t k, size_t l, size_t a, size_t b, double sum)
{
    const size_t first = (k - 1) * hessian->count, second = (l - 1) * hessian->count;
    *symmetric_at(&hessian->sums, first + a, first + b) += sum;
    if (!l)
        return;
    *symmetric_at(&hessian->sums, second + a, second + b) += sum;
    *symmetric_at(&hessian->sums, first + a, second + b) -= sum;
    if (a != b)
        *symmetric_at(&hessian->sums, first + b, second + a) -= sum;
}

/* The products of two of the rows' indicators. */
typedef struct {
    size_t count;
    size_t firsts[PANEL_ROWS], seconds[PANEL_ROWS]; /* chosen columns */
    double products[PANEL_ROWS];
} Crossed;

/* The sums are far apart, so finding them all first lets the processor fetch many at once. */
static void scatter_crossed(const Hessian *hessian, const Crossed *crossed, size_t k, size_t l, double sign)
{
    const size_t first = (k - 1) * hessian->count, second = (l - 1) * hessian->count;
    double *sums[PANEL_ROWS];
    for (size_t i = 0; i < crossed->count; i++) {
        sums[i] = symmetric_at(&hessian->sums, first + crossed->firsts[i], second + crossed->seconds[i]);
        __builtin_prefetch(sums[i], 1);
    }
    for (size_t i = 0; i < crossed->count; i++)
        *sums[i] += sign * crossed->products[i];
}

static void list_crossed(const Hessian *hessian, const Panel *panel, size_t one, size_t other,
                         const double *curvatures, Crossed *crossed)
{
    const size_t each = hessian->matrix->indicator_count;
    size_t count = 0;
    for (size_t i = 0; i < panel->count; i++) {
        const size_t a = hessian->places[panel->columns[i * each + one]];
        const size_t b = hessian->places[panel->columns[i * each + other]];
        const double product =
            curvatures[i] * panel->values[i * each + one] * panel->values[i * each + other];
        crossed->firsts[count] = a;
        crossed->seconds[count] = b;
        crossed->products[count] = product;
        count += (a != NOT_FOUND) & (b != NOT_FOUND) & (product != 0);
    }
    crossed->count = count;
}

static void add_crossed(const Hessian *hessian, const Panel *panel, size_t k, size_t l,
                        const double *curvatures)
{
    Crossed crossed = {0};
    for (size_t one = 1; one < hessian->matrix->indicator_count; one++) {
        for (size_t other = 0; other < one; other++) {
            list_crossed(hessian, panel, one, other, curvatures, &crossed);
            scatter_crossed(hessian, &crossed, k, k, 1);
            if (!l)
                continue;
            scatter_crossed(hessian, &crossed, l, l, 1);
            scatter_crossed(hessian, &crossed, k, l, -1);
            scatter_crossed(hessian, &crossed, l, k, -1);
        }
    }
}

void hessian_add_crossed(Hessian *hessian, const Panel *panel, const PanelFit *fit)
{
    double room[PANEL_ROWS];
    for (size_t k = 1; k <= hessian->scores; k++)
        for (size_t l = 0; l < k; l++)
            add_crossed(hessian, panel, k, l, panel_fit_curvatures(fit, panel->count, k, l, room));
}

static size_t place_of_dense(const Hessian *hessian, size_t j)
{
    return hessian->places[hessian->matrix->dense_columns[hessian->dense[j]]];
}

static void finish_pair(const Hessian *hessian, size_t k, size_t l, const double *pair)
{
    const size_t width = hessian->dense_count, stride = panel_stride(hessian->matrix->dense_count);
    for (size_t j = 0; j < width; j++)
        for (size_t i = 0; i <= j; i++)
            add_sum(hessian, k, l, place_of_dense(hessian, j), place_of_dense(hessian, i),
                    pair[i * width + j]);
    for (size_t place = 0; hessian->matrix->indicator_count && place < hessian->count; place++) {
        const double *border = pair + border_start(hessian) + place * stride;
        add_sum(hessian, k, l, place, place, pair[squares_start(hessian) + place]);
        for (size_t j = 0; j < width; j++)
            add_sum(hessian, k, l, place, place_of_dense(hessian, j), border[hessian->dense[j]]);
    }
}

void hessian_finish(Hessian *hessian)
{
    const double *pair = hessian->pairs;
    for (size_t k = 1; pair && k <= hessian->scores; k++)
        for (size_t l = 0; l < k; l++, pair += pair_length(hessian))
            finish_pair(hessian, k, l, pair);
    free(hessian->pairs);
    hessian->pairs = NULL;
}
