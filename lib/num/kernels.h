/* The inner loops of the linear algebra. Matrices are stored by rows. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/isa.h"

/* A panel is a few rows, each padded with zeros to whole vectors. */
enum { PANEL_ROWS = 128, PANEL_ALIGNMENT = 8 };

static inline size_t panel_stride(size_t width)
{
    const size_t stride = (width + PANEL_ALIGNMENT - 1) / PANEL_ALIGNMENT * PANEL_ALIGNMENT;
    return stride % 256 ? stride : stride + PANEL_ALIGNMENT; /* or the rows share a few cache sets */
}

/* The first cache line in memory that was allocated with PANEL_ALIGNMENT doubles to spare. */
static inline double *panel_aligned(double *memory)
{
    return memory + (0 - (uintptr_t)memory / sizeof(double)) % PANEL_ALIGNMENT;
}

/* Adds AᵀB, for two panels, to the upper triangle of a width × width matrix; the rest is left undefined. */
DECLARE_KERNEL(void, kernel_gram, const double *a, const double *b, size_t rows, size_t width, double *sum);

/* Some rows of a table, with their weights. */
typedef struct {
    const double *numbers;
    size_t stride, count;
    const uint32_t *chosen; /* NULL for the first `count` rows */
    const double *weights;  /* by row of the table; NULL if all are 1 */
} Selection;

/* Adds Σ w (x - origin) to `sum`. */
DECLARE_KERNEL(void, kernel_sum, const Selection *rows, const double *origin, size_t width, double *sum);
/* It also sets the panel's rows to x - origin, and given weights, those of `weighted` to w times that. */
DECLARE_KERNEL(void, kernel_centre, const Selection *rows, const double *origin, size_t width, double *panel,
               double *weighted, double *sum);

/* Sets each row of a panel of width + 1 to 1, then x - origin. It writes up to a vector past the last row. */
DECLARE_KERNEL(void, kernel_centre_after_one, const double *numbers, size_t stride, size_t rows,
               const double *origin, size_t width, double *panel);

DECLARE_KERNEL(double, kernel_dot, const double *a, const double *b, size_t count);
/* y += a·x */
DECLARE_KERNEL(void, kernel_add_scaled, double *y, double a, const double *x, size_t count);
/* y = M·x, for a rows × count matrix whose rows lie `stride` apart. */
DECLARE_KERNEL(void, kernel_multiply, const double *matrix, size_t stride, size_t rows, const double *x,
               size_t count, double *y);
/* The same for each of the matrix's own first ROWS_TOGETHER rows as x, each with a run of `rows` in y. */
enum { ROWS_TOGETHER = 4 };
DECLARE_KERNEL(void, kernel_multiply_by_top, const double *matrix, size_t stride, size_t rows, size_t count,
               double *y);
/* Sets each row's ‖L⁻¹(x - centre)‖², for a lower triangular L. `room` has PANEL_ALIGNMENT doubles a column.
 */
DECLARE_KERNEL(void, kernel_whitened_squares, const double *factor, const double *centre, size_t width,
               const double *rows, size_t count, double *room, double *squares);
/* y = offsets + Mᵀ(x - centre), for a width × count matrix whose rows, like `offsets`, are padded as a
 * panel's. */
DECLARE_KERNEL(void, kernel_centred_products, const double *matrix, const double *offsets,
               const double *centre, const double *x, size_t width, size_t count, double *y);
