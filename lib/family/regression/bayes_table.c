#include "family/regression/bayes_table.h"

#include "num/special.h"

/* clang-format off */
static const Option precision_rows[] = {
    {"alpha", 0, "A", &option_positive, "the precision of the weights' prior",
     OPTION_AT(precision, alpha), .record = OPTION_RECORDED},
    {"beta", 0, "B", &option_positive, "the precision of the noise",
     OPTION_AT(precision, beta), .record = OPTION_RECORDED},
};
/* clang-format on */

const OptionGroup precision_option_group = {OPTION_TABLE(precision, precision_rows)};

double bayes_given_alpha(const Job *job)
{
    const OptionalReal alpha = precision_options(job->options)->alpha;
    return alpha.given ? alpha.value : table_value(job->given, "alpha");
}

double bayes_given_beta(const Job *job)
{
    const OptionalReal beta = precision_options(job->options)->beta;
    return beta.given ? beta.value : table_value(job->given, "beta");
}

bool bayes_choose_precisions(const Job *job, const EvidenceProblem *problem, double *alpha, double *beta,
                             Table *out, Error *error)
{
    Convergence convergence;
    if (!evidence_maximise(problem, alpha, beta, &convergence, job->reporter, error))
        return false;
    table_put_value(out, "iterations", (double)convergence.iterations);
    table_put_value(out, "converged", convergence.converged);
    return true;
}

void bayes_put_heading(Table *out)
{
    table_set_family(out, "linear-posterior");
    table_put_text(out, "likelihood", "linear");
}

void bayes_put_interval(const Job *job, const char *term, const char *component, double mean,
                        double deviation, Table *out)
{
    static const char *const kinds[] = {"estimate", "mode", "sd", "lower", "upper"};
    const double level = prediction_options(job->options)->interval.value;
    const double reach = student_quantile((1 - level) / 2, INFINITY, TAIL_UPPER) * deviation;
    const double figures[] = {mean, mean, deviation, mean - reach, mean + reach};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        table_put(out, kinds[kind], "coefficient", term, component, figures[kind]);
}

void bayes_put_intervals(const Job *job, const Design *design, const Wide *weights, const double *deviations,
                         Table *out)
{
    const Names *targets = schema_targets(job->schema), *terms = &design->names;
    for (size_t t = 0; t < targets->count; t++)
        for (size_t j = !job->formula->intercept; j < terms->count; j++)
            bayes_put_interval(job, names_at(terms, j), targets->count > 1 ? names_at(targets, t) : NULL,
                               weights[t * terms->count + j].high, deviations[j], out);
}
