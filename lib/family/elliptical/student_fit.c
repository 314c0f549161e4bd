/*
 * Fitting Student's t of any number of variables. A step takes the mean and the scatter of the rows, each
 * weighted by its expected precision. Dividing the scatter by the sum of those weights, and not by N, has the
 * same fixed point and reaches it sooner (Kent, Tyler and Vardi 1994). The dof take a step of their own on
 * the likelihood itself.
 */
#include "family/ascent.h"
#include "family/distribution/parameters.h"
#include "family/elliptical/expectation.h"
#include "family/elliptical/student_options.h"
#include "num/matrix.h"

#define FIRST_DOF 4
/* An outlier's hold on the scale is loosening while a step shrinks the determinant by this much. */
#define LOOSENING_LOG_DETERMINANT 0.1

/* clang-format off */
static const Option student_rows[] = {
    {"dof", 0, "V", &option_positive, "hold a t's degrees of freedom at V",
     OPTION_AT(student, dof), .record = OPTION_CARRIED},
};
/* clang-format on */

const OptionGroup student_option_group = {OPTION_TABLE(student, student_rows)};

static void *start(const Job *job, Error *error)
{
    const OptionalReal held = student_options(job->options)->dof;
    EllipticalSummary *summary =
        elliptical_start(job, "student", (Shape){schema_variables(job->schema)->count, false}, error);
    if (!summary || job->sibling)
        return summary;
    summary->from.dof = held.given ? held.value : FIRST_DOF;
    summary->from.scores_dof = !held.given;
    if (held.given || !job->given ||
        parameters_get(job->given, "dof", NULL, BOUND_POSITIVE_OR_INFINITE, &summary->from.dof, error))
        return summary;
    elliptical_destroy(summary);
    error_prefix(error, "--init: ");
    return NULL;
}

/* Sets the next dof, and returns whether they have settled. */
static bool step_dof(const EllipticalSummary *summary, double *dof)
{
    const HiddenShapeScore score = summary->totals.dof_score;
    const double from = fmin(summary->from.dof, MOST_DOF);
    *dof = summary->from.dof;
    if (!summary->from.scores_dof || !summary->from.normal)
        return true;
    const double next = hidden_shape_step(from, score);
    *dof = next >= MOST_DOF ? INFINITY : next;
    if (isinf(*dof) || isinf(summary->from.dof))
        return *dof == summary->from.dof;
    return fabs(score.gain / score.loss - 1) < 1e-10 + 1e-14 * from;
}

/*
 * A wild outlier makes the columns look dependent until the scale has shrunk away from it. So the first guess
 * is diagonal, and so is each step that would be singular while the diagonal still shrinks.
 */
static bool keeps_to_diagonal(const EllipticalSummary *summary, const double *scale)
{
    const Shape shape = summary->shape;
    const Normal *before = summary->from.normal;
    if (!before)
        return true;
    double log_determinant = 0;
    for (size_t j = 0; j < shape.width; j++)
        log_determinant += log(scale[shape_diagonal(shape, j)]);
    return before->shape.diagonal && log_determinant < before->log_determinant - LOOSENING_LOG_DETERMINANT &&
           covariance_first_degenerate(shape, summary->moments + 1, scale) < shape.width;
}

static bool find_scale(const Job *job, const EllipticalSummary *summary, double *scale, Error *error)
{
    const Shape shape = summary->shape;
    const Names *variables = schema_variables(job->schema);
    add_scaled(scale, 1 / summary->moments[0], summary->moments + mean_size(shape), shape_size(shape));
    if (!summary->from.normal && !scatter_is_finite(shape, scale, variables, error))
        return false;
    covariance_constrain(keeps_to_diagonal(summary, scale) ? COVARIANCE_DIAGONAL : COVARIANCE_FULL, shape,
                         scale);
    const size_t degenerate = covariance_first_degenerate(shape, summary->moments + 1, scale);
    if (degenerate == shape.width && isfinite(summary->totals.log_likelihood))
        return true;
    return fail(error,
                "column \"%.60s\" is constant%s in so large a share of the rows that a t's scale shrinks to "
                "nothing; give more rows that differ, or hold --dof high",
                names_at(variables, degenerate % shape.width),
                shape.width > 1 ? ", or a combination of others," : "");
}

static bool solve(const Job *job, const void *contents, Table *out, Error *error)
{
    const EllipticalSummary *summary = contents;
    const Names *variables = schema_variables(job->schema);
    const size_t d = variables->count;
    OWNED double *scale = NEW(double, shape_size(summary->shape));
    if (!find_scale(job, summary, scale, error))
        return false;
    double dof;
    const bool dof_settled = step_dof(summary, &dof);
    if (isinf(dof))
        report_warning(job->reporter,
                       "the tails are no heavier than a Gaussian's, so the dof are infinite and "
                       "the fit is that Gaussian");
    table_set_family(out, "student");
    table_put_array(out, "mean", (Axes){.rows = variables}, summary->moments + 1);
    table_put_array(out, "scale", axes_of_shape(summary->shape, NULL, variables), scale);
    table_put_value(out, "dof", dof);
    parameters_put_maximum(out, summary->totals.log_likelihood,
                           d + d * (d + 1) / 2 + summary->from.scores_dof);
    table_put_value(out, "converged", dof_settled && elliptical_has_settled(job, summary, out));
    return true;
}

const Estimator student_estimator = {
    .command = COMMAND_FIT,
    .name = "student",
    .summary = "mean, scale and degrees of freedom, for heavy tails",
    .example = "prml-sample -n 1000 student:mean=0:scale=4:dof=3 | prml-fit student",
    .options = OPTIONS(OPTION_GROUP(student), STEPWISE_OPTIONS),
    .gaps = GAPS_BY_EM,
    .stepwise = true,
    .summary_size = covariance_summary_size,
    .start = start,
    .add = elliptical_add,
    .merge = elliptical_merge,
    .destroy = elliptical_destroy,
    .solve = solve,
    .save = elliptical_save,
    .restore = elliptical_restore,
};
