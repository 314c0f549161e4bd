#include "family/regression/bayes_wide.h"

#include "design/design_table.h"
#include "design/weights.h"
#include "family/regression/bayes_table.h"
#include "solve/wide_posterior.h"

/* Under the prior of all the rows. */
static bool log_evidence_of(const Job *job, const HeldRows *past, const ReducedRows *all, double alpha,
                            double beta, double *log_evidence, Error *error)
{
    const Rows rows = held_rows_view(past);
    SCOPED(reduced_rows_free) ReducedRows reduced = {0};
    SCOPED(wide_posterior_free) WidePosterior posterior = {0};
    if (rows.count &&
        !(reduced_rows_init(&reduced, all->design, &rows, penalty_options(job->options), all->units, error) &&
          wide_posterior_init(&posterior, &reduced, alpha, beta, error)))
        return false;
    *log_evidence = posterior.log_evidence;
    return true;
}

bool bayes_solve_wide(const Job *job, const HeldRows *past, const HeldRows *all, Table *out, Error *error)
{
    const Rows rows = held_rows_view(all);
    SCOPED(design_free) Design design = {0};
    SCOPED(reduced_rows_free) ReducedRows reduced = {0};
    SCOPED(wide_posterior_free) WidePosterior posterior = {0};
    if (!held_rows_design(all, job->formula, job->placements, &design, job->reporter, error) ||
        !reduced_rows_init(&reduced, &design, &rows, penalty_options(job->options), NULL, error))
        return false;
    bayes_put_heading(out);
    const EvidenceProblem problem = reduced_rows_evidence_problem(&reduced);
    double alpha = bayes_given_alpha(job), beta = bayes_given_beta(job), earlier;
    if ((isnan(alpha) || isnan(beta)) && !bayes_choose_precisions(job, &problem, &alpha, &beta, out, error))
        return false;
    if (!wide_posterior_init(&posterior, &reduced, alpha, beta, error) ||
        !log_evidence_of(job, past, &reduced, alpha, beta, &earlier, error))
        return false;
    table_put_value(out, "alpha", alpha);
    table_put_value(out, "beta", beta);
    table_put_value(out, "log_evidence",
                    rows.count > past->list.count ? posterior.log_evidence - earlier : 0);
    table_put_value(out, "effective_dof", posterior.effective_dof);
    OWNED bool *active = memset(NEW(bool, design_width(&design)), true, design_width(&design));
    active[0] = job->formula->intercept;
    weights_put(&design, NULL, active, schema_targets(job->schema), posterior.weights, out);
    low_rank_spread_put(&posterior.spread, &design.names, out);
    bayes_put_intervals(job, &design, posterior.weights, posterior.deviations, out);
    design_save(&design, NULL, out);
    held_rows_save(all, job->formula, out);
    return true;
}
