/*
 * The Nth row moves the means of the sufficient statistics a share max(A, 1/N) of the way to its own. So they
 * are plain means at first, and later means whose weights fall by 1 - A with each newer row. A block of rows
 * is therefore added with those weights, once the summary has been scaled down to match. The summary's whole
 * weight is kept at min(N, 1/A), which is what a posterior takes for the number of rows.
 */
#include "family/forgetting.h"

/* A weight so small is about to underflow. */
#define FORGOTTEN 1e-290

/* The logarithm of the share of a mean that stays, when a row that counts as so many copies follows `seen`.
 */
static double log_kept(double step, double seen, double copies)
{
    const double plain = fmin(fmax(floor(1 / step) - seen, 0), copies);
    const double forgetful = copies > plain ? (copies - plain) * log1p(-step) : 0;
    return forgetful - (plain > 0 ? log1p(plain / seen) : 0);
}

bool forgetting_add(const Estimator *estimator, const Job *job, void *summary, double seen, const Rows *rows,
                    Error *error)
{
    const double step = stepping_options(job->options)->step.value, before = fmin(seen, 1 / step);
    OWNED double *weights = NEW(double, rows->count);
    for (size_t i = 0; i < rows->count; i++) {
        weights[i] = log_kept(step, seen, rows_weight(rows, i));
        seen += rows_weight(rows, i);
    }
    double left = fmin(seen, 1 / step);
    size_t first = rows->count;
    while (first > 0 && left > 0) {
        first--;
        const double own = weights[first];
        weights[first] = -left * expm1(own);
        left *= exp(own);
        left = left > FORGOTTEN ? left : 0;
    }
    estimator->scale(job, summary, before > 0 ? left / before : 0);
    Rows weighted = *rows;
    weighted.weights = weights;
    const Rows remembered = rows_slice(&weighted, first, rows->count - first);
    Job without_likelihood = *job;
    without_likelihood.estimates_only = true;
    return estimator->add(&without_likelihood, summary, &remembered, error);
}

void forgetting_amend(Table *solved)
{
    table_remove(solved, "parameters log_evidence");
    if (table_has(solved, "log_likelihood"))
        table_set_value(solved, "log_likelihood", NAN);
}
