#include "report/plot/partition.h"

enum { BISECTIONS = 10 };

/* How far along an axis a cell's centre lies. The outermost are on the frame, so boundaries reach it. */
static double grid_share(size_t cell, size_t count)
{
    if (cell == 0)
        return 0;
    return cell + 1 == count ? 1 : ((double)cell + 0.5) / (double)count;
}

static Place grid_place(const Partition *partition, size_t column, size_t row)
{
    return (Place){axis_at(partition->x, grid_share(column, REGION_COLUMNS)),
                   axis_at(partition->y, grid_share(row, REGION_ROWS))};
}

/* Finds by bisection where a part ends, between a place inside it and one outside. */
static Place crossing(const Partition *partition, Place inside, Place outside, double part)
{
    Place middle = inside;
    for (size_t i = 0; i < BISECTIONS; i++) {
        middle = (Place){(inside.u + outside.u) / 2, (inside.v + outside.v) / 2};
        if (partition->part_at(partition->rule, middle) == part)
            inside = middle;
        else
            outside = middle;
    }
    return middle;
}

/*
 * Traces the boundaries through one square of the grid, by marching squares. A boundary crosses each side
 * whose ends have different parts. Two crossings are joined to each other. Where there are more, several
 * parts meet in the square, and each crossing is joined to the mean of them all. Where the
 * parts end there is no boundary.
 */
static void trace_square(const Partition *partition, const double *grid, size_t column, size_t row,
                         Layer *layer)
{
    static const size_t right[] = {0, 1, 1, 0, 0}, up[] = {0, 0, 1, 1, 0};
    Place found[4], sum = {0, 0};
    size_t count = 0;
    for (size_t i = 0; i < 4; i++) {
        const double part = grid[(row + up[i]) * REGION_COLUMNS + column + right[i]];
        const double next = grid[(row + up[i + 1]) * REGION_COLUMNS + column + right[i + 1]];
        if (part == next || part < 0 || next < 0)
            continue;
        found[count] = crossing(partition, grid_place(partition, column + right[i], row + up[i]),
                                grid_place(partition, column + right[i + 1], row + up[i + 1]), part);
        sum = (Place){sum.u + found[count].u, sum.v + found[count].v};
        count++;
    }
    for (size_t i = count <= 2; i < count; i++) {
        const Place end = count == 2 ? found[0] : (Place){sum.u / (double)count, sum.v / (double)count};
        layer_add_point(layer, found[i].u, found[i].v);
        layer_add_point(layer, end.u, end.v);
        layer_add_point(layer, NAN, NAN);
    }
}

double *partition_survey(const Partition *partition)
{
    double *grid = NEW(double, REGION_CELLS);
    for (size_t at = 0; at < REGION_CELLS; at++)
        grid[at] = partition->part_at(partition->rule,
                                      grid_place(partition, at % REGION_COLUMNS, at / REGION_COLUMNS));
    return grid;
}

void partition_trace(const Partition *partition, const double *grid, Layer *layer)
{
    for (size_t row = 0; row + 1 < REGION_ROWS; row++)
        for (size_t column = 0; column + 1 < REGION_COLUMNS; column++)
            trace_square(partition, grid, column, row, layer);
}
