/* The EM algorithm for a mixture p(x) = Σₖ πₖ p(x | θₖ) of any kind of component (PRML 9.2.2 and 9.3). */
#pragma once

#include "solve/component.h"

typedef struct {
    const bool *fixed; /* by component: whether its density is held as it is; or NULL */
    size_t max_iterations;
    double tolerance;         /* of the gain in mean log likelihood */
    const Reporter *reporter; /* NULL only where em_run is to report no progress */
} EmSettings;

/* A mixture, and how far EM has brought it. An all-zero EmFit is empty. */
typedef struct {
    const Component *component;
    size_t count;
    double *proportions;
    void *densities;
    double log_likelihood;
    size_t iterations;
    bool converged;
    /* The part of each row that the E step shares out by the proportions alone, so that no count stays at 0.
     */
    double common_share;
} EmFit;

EmFit em_fit_new(const Component *component, size_t count);
void em_fit_free(EmFit *fit);
/* Frees `to`, and leaves `from` empty. */
void em_fit_move(EmFit *to, EmFit *from);
/* Refuses so many copies of a mixture if they would not fit in memory. */
bool em_admits(const Component *component, size_t count, size_t copies, Error *error);

/* The result of an E step: each component's share of the rows. An all-zero EmStatistics is empty. */
typedef struct {
    const Component *component;
    size_t count;
    void *summaries;
    double log_likelihood; /* of the parameters that shared the rows out */
} EmStatistics;

/* Replaces the statistics with those of no rows. */
bool em_statistics_start(EmStatistics *statistics, const EmFit *fit, Error *error);
void em_statistics_free(EmStatistics *statistics);
/* Adds every row to component k, with these weights in place of the rows' own. */
bool em_statistics_add(EmStatistics *statistics, size_t k, const Rows *rows, const double *weights,
                       Error *error);
bool em_statistics_merge(EmStatistics *statistics, const EmStatistics *other, Error *error);
double em_statistics_weight(const EmStatistics *statistics);
void em_statistics_save(const EmStatistics *statistics, const Names *names, Table *out);
bool em_statistics_restore(EmStatistics *statistics, const Names *names, const Table *table, Error *error);

/* The E step. It replaces the statistics with those of the rows under the fit. */
bool em_expect(const EmFit *fit, const Store *rows, EmStatistics *statistics, Error *error);
/* The M step. */
bool em_maximise(EmFit *fit, const EmStatistics *statistics, const bool *fixed, Error *error);
/* Iterates from the fit's parameters. The log likelihood is that of the parameters that it leaves. */
bool em_run(EmFit *fit, const Store *rows, const EmSettings *settings, Error *error);
void em_report_progress(const EmFit *fit, const Reporter *reporter);

/* The log likelihood of rows of total weight n, less what collapsing gained. Fits compete on this. */
double em_merit(const EmFit *fit, double n);
double em_bic(const EmFit *fit, const bool *fixed, double log_likelihood, double n);
/* Puts the proportions, the components' parameters and the fit's figures, and warns of any flaws. */
void em_write(const EmFit *fit, const EmSettings *settings, const Names *names, Table *out);

/* Finishes a step over shards, and writes it. `fit` holds the parameters of `previous`, the shards' model. */
bool em_finish_step(EmFit *fit, const EmStatistics *merged, const Table *previous, const EmSettings *settings,
                    const Names *names, Table *out, Error *error);
