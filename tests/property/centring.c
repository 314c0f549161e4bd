/* Every build of the centring kernels gives the plain loop's very bits, at every width. */
#include <stdio.h>

#include "base/memory.h"
#include "dice.h"
#include "num/kernels.h"

enum { MOST_WIDTH = 60, TABLE_ROWS = 9, CHOSEN_ROWS = 5 };

typedef struct {
    __typeof__(kernel_sum_portable) *sum;
    __typeof__(kernel_centre_portable) *centre;
} Build;

static double *draw(size_t count, Dice *dice)
{
    double *numbers = NEW(double, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = dice_signed(dice);
    return numbers;
}

static bool centres(Build build, size_t width, bool weighs, bool chooses)
{
    static const uint32_t chosen[CHOSEN_ROWS] = {7, 0, 3, 2, 8};
    Dice dice = {width};
    const size_t stride = panel_stride(width);
    OWNED double *numbers = draw(TABLE_ROWS * width, &dice), *origin = draw(width, &dice);
    OWNED double *weights = draw(TABLE_ROWS, &dice), *sums = NEW(double, 2 * width);
    OWNED double *panel = NEW(double, CHOSEN_ROWS *stride), *weighted = NEW(double, CHOSEN_ROWS *stride);
    const Selection rows = {numbers, width, CHOSEN_ROWS, chooses ? chosen : NULL, weighs ? weights : NULL};
    build.sum(&rows, origin, width, sums);
    build.centre(&rows, origin, width, panel, weighted, sums + width);
    bool same = true;
    for (size_t j = 0; j < width; j++) {
        double sum = 0;
        for (size_t i = 0; i < CHOSEN_ROWS; i++) {
            const size_t row = chooses ? chosen[i] : i;
            const double x = numbers[row * width + j] - origin[j];
            sum += weighs ? x * weights[row] : x;
            same &= panel[i * stride + j] == x && (!weighs || weighted[i * stride + j] == x * weights[row]);
        }
        same &= sums[j] == sum && sums[width + j] == sum;
    }
    return same;
}

int main(void)
{
    Build builds[3] = {{kernel_sum_portable, kernel_centre_portable}};
    size_t count = 1;
#ifdef HAS_AVX2
    if (HAS_AVX2)
        builds[count++] = (Build){kernel_sum_avx2, kernel_centre_avx2};
    if (HAS_AVX512)
        builds[count++] = (Build){kernel_sum_avx512, kernel_centre_avx512};
#endif
    int status = 0;
    for (size_t b = 0; b < count; b++) {
        for (size_t width = 1; width <= MOST_WIDTH; width++) {
            for (int kind = 0; kind < 4; kind++) {
                if (centres(builds[b], width, kind & 1, kind & 2))
                    continue;
                fprintf(stderr, "build %zu differs at width %zu, case %d\n", b, width, kind);
                status = 1;
            }
        }
    }
    return status;
}
