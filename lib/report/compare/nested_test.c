#include "report/compare/nested_test.h"

#include "num/special.h"
#include "report/compare/span.h"

/* The share of a log likelihood by which a larger model's may fall short, from rounding and tolerances. */
#define LIKELIHOOD_SLACK 1e-8

static bool is_maximum(const Table *model)
{
    FOR_ENTRIES (i, model, "lambda")
        if (model->entries[i].value != 0)
            return false;
    return !table_option(model, "lms");
}

/* Why the two cannot be tested although their terms are nested, or NULL. */
static const char *obstacle_of(const Candidate *small, const Candidate *large)
{
    if (!candidates_share_link(small, large))
        return "no test, since their families or links differ";
    if (!candidates_share_option(small, large, "trials"))
        return "no test, since their --trials differ";
    if (!candidates_share_option(small, large, "precision-weights"))
        return "no test, since their --precision-weights differ";
    if (!is_maximum(small->table) || !is_maximum(large->table))
        return "no test, since a penalty or --lms keeps a fit from its maximum likelihood";
    return NULL;
}

/*
 * Wilks' Λ, the ratio of the determinants of the residuals' scatters, is exp(-2 gain / n). Rao's F is a
 * function of it, and for one target it is exactly the F of the two sums of squares.
 */
static NestedTest f_test(const Candidate *small, const Candidate *large, double gain)
{
    const double p = (double)large->subjects.count, dof = large->parameters - small->parameters, q = dof / p;
    const double power = p * p + q * q > 5 ? sqrt((dof * dof - 4) / (p * p + q * q - 5)) : 1;
    /* Absorbed effects may count for more in the model's own rank. */
    const double rank = large->parameters / p - (p + 1) / 2;
    const double residual_dof = power * (large->n - rank - (p - q + 1) / 2) - (dof - 2) / 2;
    if (!(residual_dof > 0))
        return NO_TEST;
    const double log_ratio = 2 * gain / large->n / power;
    return (NestedTest){expm1(log_ratio) * residual_dof / dof, dof,
                        beta_probability(-expm1(-log_ratio), dof / 2, residual_dof / 2, TAIL_UPPER)};
}

static NestedTest chi_squared_test(double statistic, double dof)
{
    return (NestedTest){statistic, dof, gamma_probability(statistic / 2, dof / 2, TAIL_UPPER)};
}

/* Where a dispersion is estimated, R holds it at the larger model's, so the gain comes from the deviances. */
static double gain_of(const Candidate *small, const Candidate *large)
{
    const double dispersion = table_value(large->table, "dispersion");
    if (!table_has(large->table, "dispersion") || candidate_is_discrete(large))
        return large->log_likelihood - small->log_likelihood;
    return (table_value(small->table, "deviance") - table_value(large->table, "deviance")) / dispersion / 2;
}

static NestedTest without_test(const char *remark) { return (NestedTest){NAN, NAN, NAN, remark}; }

static NestedTest test_of_nested(const Candidate *small, const Candidate *large)
{
    const char *obstacle = obstacle_of(small, large);
    const double gain = gain_of(small, large), dof = large->parameters - small->parameters;
    if (obstacle)
        return without_test(obstacle);
    if (dof == 0)
        return without_test("no test, since the second has no more free parameters than the first");
    if (dof < 0 || gain < -LIKELIHOOD_SLACK * (fabs(large->log_likelihood) + large->n))
        return without_test("no test, since the second has less than the first although it contains it; fit "
                            "both to the same rows");
    if (isnan(gain + dof))
        return without_test("no test, since a log_likelihood or a count of parameters is missing");
    NestedTest test = table_is(large->table, "linear") ? f_test(small, large, fmax(gain, 0))
                                                       : chi_squared_test(2 * fmax(gain, 0), dof);
    if (table_has(small->table, "errors") || table_has(large->table, "errors"))
        test.remark = "the test is the classical one, and takes no account of robust or clustered errors";
    return test;
}

bool nested_test_of(NestedTest *test, const Candidate *small, const Candidate *large, Error *error)
{
    *test = NO_TEST;
    if (!small->is_regression_fit || !large->is_regression_fit)
        return true;
    SCOPED(span_free) Span narrow = {0}, wide = {0};
    if (!span_load(&narrow, small->table, error))
        return fail_within(error, "%.200s: ", small->name);
    if (!span_load(&wide, large->table, error))
        return fail_within(error, "%.200s: ", large->name);
    const bool grows = span_contains(&wide, &narrow), shrinks = span_contains(&narrow, &wide);
    const bool has_more = large->parameters > small->parameters;
    /* The same terms, as under two links, are compared by their criteria alone. */
    if (grows && shrinks && !has_more)
        return true;
    if (grows)
        *test = test_of_nested(small, large);
    else if (shrinks)
        test->remark = "no test, since the first contains the second; give the smaller one first";
    else if (has_more)
        test->remark =
            "no test, since their terms and offsets do not show that the second contains the first";
    return true;
}
