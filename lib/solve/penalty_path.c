#include "solve/penalty_path.h"

#include <assert.h>
#include <float.h>
#include <math.h>

/* clang-format off */
const Parameter penalty_parameters[] = {
    {"effective_dof", PARAMETER_FIGURE, 1},
    {"cv_error", PARAMETER_CURVE, 1, .of_run = true},
    {"cv_std_error", PARAMETER_CURVE, 1, .of_run = true},
    {"path", PARAMETER_CURVE, 1, .of_run = true},
    {NULL},
};
/* clang-format on */

enum { STEPS_PER_DECADE = 8 };

/* The ratio of a grid's ends must be a double. */
#define LEAST_RATIO 1e-300

void penalty_path_space(PenaltyPath *path, double top, double bottom, size_t count)
{
    assert(count > 0);
    *path = (PenaltyPath){.count = count,
                          .values = NEW(double, count),
                          .errors = NEW(double, count),
                          .std_errors = NEW(double, count)};
    path->values[0] = top;
    for (size_t step = 1; step < count; step++)
        path->values[step] = top * pow(bottom / top, (double)step / (double)(count - 1));
}

/* The penalties at which each term alone would lose about half its weight set the range. */
void penalty_path_span(PenaltyPath *path, const LoneTerm *terms, size_t count, double power)
{
    double least = INFINITY, most = 0;
    for (const LoneTerm *term = terms; term < terms + count; term++) {
        const double halving =
            term->pull * term->pull / term->curvature / pow(term->unit * term->pull / term->curvature, power);
        if (halving > 0 && isfinite(halving)) {
            least = fmin(least, halving);
            most = fmax(most, halving);
        }
    }
    const double top = fmin((most > 0 ? most : 1) * (power > 1 ? 1e3 : 2), DBL_MAX);
    const double bottom = fmax(1e-5 * fmin(least, top), fmax(LEAST_RATIO * top, DBL_TRUE_MIN));
    penalty_path_space(path, top, bottom, larger((size_t)(STEPS_PER_DECADE * log10(top / bottom)), 1));
}

void penalty_path_free(PenaltyPath *path)
{
    free(path->values);
    free(path->errors);
    free(path->std_errors);
    free(path->coefficients);
    *path = (PenaltyPath){0};
}

/* The mean error of a row, and its standard error from the scatter of the folds' means, as in cv.glmnet. */
static void record(PenaltyPath *path, const PathPoint *point)
{
    double sum = 0, weight = 0, folds = 0, spread = 0;
    for (size_t fold = 0; fold < CV_FOLDS; fold++) {
        sum += point->errors[fold];
        weight += point->weights[fold];
        folds += point->weights[fold] > 0;
    }
    const double mean = sum / weight;
    for (size_t fold = 0; fold < CV_FOLDS; fold++) {
        const double own = point->weights[fold];
        if (own > 0)
            spread = hypot(spread, sqrt(own / weight) * (point->errors[fold] / own - mean));
    }
    path->errors[path->reached] = mean;
    path->std_errors[path->reached] = folds > 1 ? spread / sqrt(folds - 1) : NAN;
    path->reached++;
}

static size_t least_error(const PenaltyPath *path)
{
    size_t best = 0;
    for (size_t step = 1; step < path->reached; step++)
        if (path->errors[step] < path->errors[best] || isnan(path->errors[best]))
            best = step;
    return best;
}

static size_t first_within_one_error(const PenaltyPath *path, size_t best)
{
    for (size_t step = 0; step < best; step++)
        if (path->errors[step] <= path->errors[best] + path->std_errors[best])
            return step;
    return best;
}

static void warn_of_end(const PenaltyPath *path, size_t best, const Reporter *reporter)
{
    if (best == 0)
        report_warning(reporter,
                       "the best cv penalty is the largest tried, %.3g, so no term helps to predict; "
                       "try other terms, or --standardize",
                       path->values[best]);
    else if (best + 1 < path->reached && !isfinite(path->errors[best + 1]))
        report_warning(
            reporter,
            "the best cv penalty, %.3g, is the smallest at which every held-out row has a possible mean; "
            "use another --link",
            path->values[best]);
    else if (best + 1 == path->reached)
        report_warning(reporter,
                       "the best cv penalty is the smallest tried, %.3g; give a smaller number, or fit "
                       "without a penalty",
                       path->values[best]);
}

bool penalty_path_follow(PenaltyPath *path, size_t size, PathStep *step, void *context,
                         const PenaltyOptions *options, const Reporter *reporter, Error *error)
{
    if (!memory_admits((double)path->count * (double)size, error))
        return false;
    free(path->coefficients);
    path->coefficients = NEW(double, path->count *size);
    path->size = size;
    path->reached = 0;
    for (bool last = false; !last && path->reached < path->count;) {
        PathPoint point = {.coefficients = path->coefficients + path->reached * size};
        if (!step(context, path->values[path->reached], &point, error))
            return false;
        record(path, &point);
        last = point.last;
    }
    const size_t best = least_error(path);
    const bool cautious = options->ridge.cautious || options->lasso.cautious || options->bridge.cautious;
    path->chosen = cautious ? first_within_one_error(path, best) : best;
    warn_of_end(path, best, reporter);
    return true;
}

static void put_curve(const char *parameter, const uint32_t *labels, const double *values, size_t count,
                      Table *out)
{
    Entry entry = table_entry(out, parameter);
    for (size_t step = 0; step < count; step++) {
        entry.fields[FIELD_COLUMN] = labels[step];
        entry.value = values[step];
        table_append(out, entry);
    }
}

void penalty_path_put(const PenaltyPath *path, const Names *components, const Names *terms, Table *out)
{
    if (!path->reached)
        return;
    assert(path->size == components->count * terms->count);
    OWNED uint32_t *labels = NEW(uint32_t, path->reached);
    for (size_t step = 0; step < path->reached; step++)
        labels[step] = table_intern_number(out, path->values[step]);
    put_curve("cv_error", labels, path->errors, path->reached, out);
    put_curve("cv_std_error", labels, path->std_errors, path->reached, out);
    OWNED uint32_t *component_names = table_intern_all(out, components);
    OWNED uint32_t *term_names = table_intern_all(out, terms);
    Entry entry = table_entry(out, "path");
    for (size_t at = 0; at < path->reached * path->size; at++) {
        entry.value = path->coefficients[at];
        if (entry.value == 0)
            continue;
        entry.fields[FIELD_COMPONENT] = component_names[at % path->size / terms->count];
        entry.fields[FIELD_ROW] = term_names[at % terms->count];
        entry.fields[FIELD_COLUMN] = labels[at / path->size];
        table_append(out, entry);
    }
}
