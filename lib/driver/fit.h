/*
 * A fit in progress, which holds a summary or the rows themselves for each group. Fitting, merging and --cv
 * all fill one.
 */
#pragma once

#include "driver/backlog.h"
#include "driver/roles.h"
#include "driver/spool.h"
#include "driver/task.h"
#include "io/reader.h"
#include "table/model_file.h"

typedef struct {
    long double weight;
    Precisions precisions;
    double dropped;
    size_t rows;
    void *summary;        /* NULL until it is needed */
    SpooledRows *spooled; /* PASS_STORED */
    SpooledRows *gaps;    /* the variables of the rows with a missing cell, where splines need them */
    Table *given;         /* merging: the prior or --init model, where it is not the fit's `first` */
} Group;

typedef struct {
    Task *task;
    const Estimator *estimator; /* `adapted`, once the options are known */
    Estimator adapted;
    Job job;
    PassKind passes;
    Roles roles;
    bool has_roles;
    Schema frame;       /* the job's, if there is a formula */
    Names clusters;     /* the job's */
    double *placements; /* as far as the formula gives them */
    bool nameless; /* an empty input, and no option or prior, left a posterior's variables without names */
    const char *source; /* the input's name, if there is just one */

    Names keys;
    Group *groups;
    size_t capacity;
    size_t admitted; /* so many groups' summaries are known to fit in memory */
    Backlog backlog;
    Spool spool, gap_spool;
    Tally dropped;

    ModelFile given;  /* --prior or --init */
    Table first;      /* what a group starts from if `given` has nothing for it; it may have no family */
    Table provenance; /* the rows that every group repeats, while the model is being written */
    double shards;    /* 0 unless merging */
    size_t snapshots;
    atomic_bool fractional; /* some weight of -w is no whole number */
} Fit;

/* fit_groups.c: the groups, and their summaries. */

void fit_init(Fit *fit, Task *task, const Estimator *estimator);
/* Lets the estimator suit itself to the options, and to the columns if those are known. */
void fit_adapt(Fit *fit);
/* The groups stay, and are empty. */
void fit_forget_rows(Fit *fit);
void fit_free(Fit *fit);
/* Finds the group or adds it. NULL past the limit. */
Group *fit_group(Fit *fit, Text key, Error *error);
/* Sets `job` to the fit's job with the prior or --init model of a key; `scratch` may come to hold that. */
bool fit_job(const Fit *fit, Text key, const Group *group, Table *scratch, Job *job, Error *error);
/* Adds rows to a group's totals. */
void fit_count_rows(Fit *fit, Group *group, const Rows *rows);
/* The group's summary, started if need be. NULL on failure. */
void *fit_summary(Fit *fit, Group *group, Error *error);
/* Counts rows, of positive weight, and adds them to that summary. */
bool fit_add_rows(Fit *fit, Group *group, const Rows *rows, Error *error);

/* Refuses more summaries than there is memory for. */
bool fit_admits_summaries(const Fit *fit, size_t count, Error *error);
/* The same, of one for each group so far. Threads may then start the summaries of different groups. */
bool fit_admit_groups(Fit *fit, Error *error);

/* grouped_rows.c: adding rows to their groups. */

/*
 * One block's rows, sorted by key. The block numbers its own keys from 0 to `key_count`. An all-zero
 * GroupedRows is ready for use.
 */
typedef struct {
    Rows unsorted;
    uint32_t *row_keys; /* by unsorted row; NO_LABEL if it is skipped */
    size_t row_keys_capacity;
    bool may_wait;  /* its rows may go to the backlog */
    RowList sorted; /* empty if they all will */
    Rows rows;
    size_t key_count, *starts, starts_capacity;
    void **summaries; /* by key: where its rows were enough to summarise in parallel */
    size_t summaries_capacity;
} GroupedRows;

/*
 * Thread-safe. groups[row] is below `key_count`, and NULL means one group. It skips the rows that are
 * `left_out` or of weight 0. The rows must last until they are committed.
 */
bool grouped_rows_prepare(GroupedRows *grouped, const Fit *fit, const Rows *rows, const uint32_t *groups,
                          size_t key_count, const bool *left_out, Error *error);
/* `keys` holds their names; it is ignored where it is empty. */
bool grouped_rows_commit(GroupedRows *grouped, Fit *fit, const Names *keys, Error *error);
void grouped_rows_free(GroupedRows *grouped, const Fit *fit);
/* A group's totals and summary lack some of the rows that were committed, until this adds them. */
bool fit_drain_backlog(Fit *fit, Error *error);
/* The same, after the last input. */
bool fit_finish_adding(Fit *fit, Error *error);

/* fit_terms.c: the formula. */

/* Takes over the options that a --prior or --init model carries, and withdraws those that it overrules. */
bool fit_carry_options(Fit *fit, const Table *model, Error *error);
/* Leaves out the chosen variables that the --init model has no terms for. */
void fit_limit_variables(Fit *fit);
/* Once the columns are chosen, gives the job its formula. `source` is the model it continues, or NULL. */
bool fit_settle_formula(Fit *fit, const Table *source, Error *error);
/* Whether each group's rows must be stored to place the bases. */
bool fit_places_by_rows(const Fit *fit);
/* Why shards of this fit cannot merge, or NULL. */
const char *fit_unmergeable(const Fit *fit);

/* fit_given.c: priors and --init models. */

/* Reads --prior or --init, takes over the options that it carries, and checks the options. */
bool fit_configure(Fit *fit, Error *error);
/* Chooses the columns on the first file, and settles the first prior. */
bool fit_choose_columns(Fit *fit, const Layout *layout, Error *error);

/* fit_solve.c: from groups to a model. */

/* A group's model with just what loading it needs. `rows` stands in for its own rows, unless it is NULL. */
bool fit_table_to_use(Fit *fit, const Job *job, Group *group, const Store *rows, Table *out, Error *error);
/* A group's whole model, as it is written. Different groups may be solved at once; see fit_admit_groups. */
bool fit_table_to_write(Fit *fit, size_t index, const Reporter *reporter, Table *scratch, Table *out,
                        Error *error);

/* fit_write.c: the model of all the groups. */

/* Writes one whole model. With `skipped`, one that cannot be solved yet sets that and is no error. */
bool fit_write(Fit *fit, bool *skipped, Error *error);

/* fit_read.c: reading the inputs. */

/*
 * Runs the consumer over every input, with the fit's columns. With `copies`, one descriptor an input, those
 * are read instead. `opened`, if not NULL, is told of each input before its rows.
 */
bool fit_read(Fit *fit, const Consumer *consumer, const int *copies,
              bool (*opened)(void *context, const Layout *layout, Error *error), Error *error);
/* Adds all the inputs' rows to their groups. */
bool fit_summarise(Fit *fit, const int *copies, Error *error);
/* Counts an incomplete row for its group. */
bool fit_count_dropped(Fit *fit, const Batch *batch, size_t row, Error *error);
/* Puts the block's file before an error. Returns false. */
bool fit_blame_block(const Block *block, Error *error);
/* The error for a group that has no rows left. */
bool fit_refuse_no_rows(const Fit *fit, const Group *group, Error *error);
/* Warns of the rows that were dropped. */
void fit_report_dropped(const Fit *fit);

/* fit_snapshots.c: --every. */

/* Reads the inputs, and writes a model after each so many rows and after the last. */
bool fit_write_snapshots(Fit *fit, Error *error);
