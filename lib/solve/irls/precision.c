#include "solve/irls/precision.h"

#include "base/rows.h"

void precision_add(Precision *precision, size_t row, size_t column, double value)
{
    if (value == 0)
        return;
    RESERVE(precision->entries, precision->capacity, precision->count + 1);
    precision->entries[precision->count++] = (PrecisionEntry){row, column, value};
}

/* The non-zeros of the matrix that takes weights to raw weights in their units, as entries by its columns. */
static void list_images(const Design *design, const Frame *frame, const double *units, Precision *images)
{
    const size_t width = design_width(design);
    OWNED double *image = NEW(double, width);
    OWNED bool *mixes = NEW(bool, width);
    for (size_t i = 0; i < design->monomials.step_count; i++) {
        const ShiftStep step = design->monomials.steps[i];
        mixes[step.to] |= frame_at(frame, step.feature).centre != 0 && (step.from || units[0] > 0);
    }
    for (size_t j = 0; j < width; j++) {
        if (!mixes[j]) {
            precision_add(images, j, j, units[j] / design_scale(design, frame, j));
            continue;
        }
        memset(image, 0, width * sizeof *image);
        image[j] = 1;
        design_move(design, frame, NULL, image, image);
        for (size_t i = 0; i < width; i++)
            precision_add(images, i, j, units[i] * image[i]);
    }
}

void precision_add_ridge(Precision *precision, const Design *design, const Frame *frame, const double *units,
                         size_t first)
{
    const size_t width = design_width(design);
    SCOPED(precision_free) Precision images = {0};
    list_images(design, frame, units, &images);
    OWNED uint32_t *rows = NEW(uint32_t, images.count);
    OWNED size_t *starts = NEW(size_t, width + 1);
    for (size_t at = 0; at < images.count; at++)
        rows[at] = (uint32_t)images.entries[at].row;
    OWNED uint32_t *order = order_by_id(rows, images.count, width, starts);
    for (size_t at = 0; at < images.count; at++) {
        const PrecisionEntry a = images.entries[order[at]];
        for (size_t other = starts[a.row]; other <= at; other++) {
            const PrecisionEntry b = images.entries[order[other]];
            precision_add(precision, first + a.column, first + b.column, a.value * b.value);
        }
    }
}

void precision_free(Precision *precision)
{
    free(precision->entries);
    free(precision->mean);
    *precision = (Precision){0};
}

double precision_form(const Precision *precision, const double *x)
{
    const Precision about_zero = {precision->entries, precision->count};
    return 2 * precision_loss(&about_zero, x, 0, NULL);
}

double precision_loss(const Precision *precision, const double *weights, double multiple, double *slopes)
{
    const double *mean = precision->mean;
    double loss = 0;
    for (size_t at = 0; at < precision->count; at++) {
        const PrecisionEntry entry = precision->entries[at];
        const double a = weights[entry.row] - (mean ? mean[entry.row] : 0);
        const double b = weights[entry.column] - (mean ? mean[entry.column] : 0);
        const double value = entry.row == entry.column ? entry.value / 2 : entry.value;
        loss += value * a * b;
        if (slopes) {
            slopes[entry.row] += multiple * value * b;
            slopes[entry.column] += multiple * value * a;
        }
    }
    return loss;
}

void precision_add_diagonal(const Precision *precision, double multiple, double *diagonal)
{
    for (size_t at = 0; at < precision->count; at++)
        if (precision->entries[at].row == precision->entries[at].column)
            diagonal[precision->entries[at].row] += multiple * precision->entries[at].value;
}
