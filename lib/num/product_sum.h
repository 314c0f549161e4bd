/* The sum of `dof` products of two standard normals with correlation ρ: an entry off a Wishart's diagonal. */
#pragma once

/* The value with probability `tail`, at most ½, below it. For dof > 1. */
double product_sum_quantile(double tail, double dof, double rho);
