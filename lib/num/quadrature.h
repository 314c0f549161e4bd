/* Gauss and Legendre's rule of ten points, which is exact for polynomials up to degree 19. */
#pragma once

#include <stddef.h>

enum { QUADRATURE_POINTS = 10 };

typedef struct {
    double x, weight;
} QuadraturePoint;

/* One of the points for the interval that starts at `low` and has this length. */
static inline QuadraturePoint quadrature_point(size_t index, double low, double length)
{
    static const QuadraturePoint half[QUADRATURE_POINTS / 2] = {
        {0.14887433898163122, 0.29552422471475287}, {0.4333953941292472, 0.26926671930999635},
        {0.6794095682990244, 0.21908636251598204},  {0.8650633666889845, 0.1494513491505806},
        {0.9739065285171717, 0.06667134430868814},
    };
    const QuadraturePoint point = half[index / 2];
    return (QuadraturePoint){low + length / 2 * (index % 2 ? 1 + point.x : 1 - point.x),
                             length / 2 * point.weight};
}
