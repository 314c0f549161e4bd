/*
 * Each curve's rows are swept from the highest score down. Rows that tie make one step, which is diagonal if
 * they are of both kinds, so the trapezoids under the steps count a tied pair as half. The end of a step is a
 * corner unless the next step has the same direction.
 */
#include "report/roc.h"

#include <math.h>

enum { BUCKET_ROWS, BUCKET_POINTS, BUCKET_COUNT };

/* The weights of the rows that have one score. */
typedef struct {
    double negatives, positives;
} RocStep;

typedef struct {
    long double negatives, positives; /* of the closed steps */
    RocStep last_step;
    double threshold; /* of the last step */
    long double area; /* the weight of the pairs that are in the right order */
} Trace;

typedef struct {
    Roc *roc;
    bool keep_points;
    size_t point_count;
    RocCurve *curve; /* the open one, or NULL */
    Trace trace;
    uint64_t key; /* of the open step */
    RocStep step;
} Sweep;

void roc_open(Roc *roc, size_t budget)
{
    roc->store = buckets_new(BUCKET_COUNT, budget);
    roc->sorter = sorter_new(&roc->store, BUCKET_ROWS);
}

void roc_free(Roc *roc)
{
    sorter_free(&roc->sorter);
    buckets_free(&roc->store);
    free(roc->curves);
}

static void keep_point(Sweep *sweep)
{
    const Trace *trace = &sweep->trace;
    const RocPoint point = {trace->threshold, (double)trace->negatives, (double)trace->positives};
    memcpy(buckets_extend(&sweep->roc->store, BUCKET_POINTS, sizeof point), &point, sizeof point);
    sweep->point_count++;
    sweep->curve->point_count++;
}

static bool are_parallel(RocStep a, RocStep b)
{
    return (long double)a.negatives * b.positives == (long double)a.positives * b.negatives;
}

static void close_step(Sweep *sweep)
{
    Trace *trace = &sweep->trace;
    const RocStep step = sweep->step;
    if (sweep->keep_points && (!sweep->curve->point_count || !are_parallel(trace->last_step, step)))
        keep_point(sweep);
    trace->area += step.negatives * (trace->positives + step.positives / 2);
    trace->negatives += step.negatives;
    trace->positives += step.positives;
    trace->last_step = step;
    trace->threshold = sortable_value(~sweep->key);
    sweep->step = (RocStep){0};
}

static void close_curve(Sweep *sweep)
{
    if (!sweep->curve)
        return;
    close_step(sweep);
    if (sweep->keep_points)
        keep_point(sweep);
    const long double pairs = sweep->trace.negatives * sweep->trace.positives;
    if (pairs > 0)
        sweep->curve->area = (double)(sweep->trace.area / pairs);
}

static void sweep_rows(void *context, const SortItem *rows, size_t count)
{
    Sweep *sweep = context;
    for (size_t i = 0; i < count; i++) {
        RocCurve *curve = &sweep->roc->curves[rows[i].major];
        if (curve != sweep->curve) {
            close_curve(sweep);
            sweep->curve = curve;
            sweep->trace = (Trace){.threshold = INFINITY};
            curve->first_point = sweep->point_count;
        } else if (rows[i].minor != sweep->key) {
            close_step(sweep);
        }
        sweep->key = rows[i].minor;
        const double weight = fabs(rows[i].value), if_positive = weight * (rows[i].value > 0);
        sweep->step.positives += if_positive;
        sweep->step.negatives += weight - if_positive;
    }
}

bool roc_finish(Roc *roc, size_t curve_count, bool keep_points, Error *error)
{
    roc->curves = NEW(RocCurve, curve_count);
    for (size_t i = 0; i < curve_count; i++)
        roc->curves[i].area = NAN;
    Sweep sweep = {roc, keep_points};
    if (!sorter_merge(&roc->sorter, sweep_rows, &sweep, error))
        return false;
    close_curve(&sweep);
    return buckets_check(&roc->store, error);
}

bool roc_read_points(const Roc *roc, const RocCurve *curve, size_t first, size_t count, RocPoint *points,
                     Error *error)
{
    return buckets_read_part(&roc->store, BUCKET_POINTS, (curve->first_point + first) * sizeof *points,
                             count * sizeof *points, points, error);
}
