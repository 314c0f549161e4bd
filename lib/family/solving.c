#include "family/solving.h"

#include "family/ascent.h"
#include "family/forgetting.h"
#include "family/stored.h"

bool estimator_solve_rows(const Estimator *estimator, const Job *job, const Store *rows, Table *out,
                          Error *error)
{
    if (estimator->stepwise)
        return ascent_fit(estimator, job, rows, out, error);
    if (estimator->iterate)
        return estimator->iterate(job, rows, out, error);
    return solve_from_store(estimator, job, rows, out, error);
}

bool estimator_solve_summary(const Estimator *estimator, const Job *job, const void *summary, Table *out,
                             Error *error)
{
    if (estimator->stepwise)
        return ascent_step_of_shards(estimator, job, summary, out, error);
    const bool forgets = estimator_forgets(estimator, job->options);
    if (!estimator->solve(job, summary, out, error))
        return forgets ? fail_within(error, "in the rows that --step remembers: ") : false;
    if (forgets)
        forgetting_amend(out);
    return true;
}
