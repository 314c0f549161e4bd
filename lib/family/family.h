/*
 * What a family provides. An Estimator turns rows into a table; a Family turns a table into predictions and
 * draws. They see numbers and names, never a file or argv.
 */
#pragma once

#include <math.h>

#include "base/rows.h"
#include "base/schema.h"
#include "base/store.h"
#include "design/aliases.h"
#include "family/distribution/distribution.h"
#include "family/fit_options.h"
#include "family/use_options.h"
#include "num/normal.h"
#include "num/random.h"
#include "option/column_options.h"
#include "option/common.h"
#include "table/table.h"

/* What the sum of the weights cannot tell of rows with --precision-weights. It is all 0 without those. */
typedef struct {
    double rows;    /* with their copies */
    double log_sum; /* of their precisions */
} Precisions;

typedef struct {
    const Options *options;
    const Schema *schema;
    const Reporter *reporter;
    /* This group's prior, as `adopt` wrote it, or its --init model; or NULL. Not for `add` or `merge`. */
    const Table *given;
    const struct Formula *formula; /* of a fit with terms, whose schema and rows are its model frame */
    const double *placements;      /* of its bases, from this group's rows if they need those */
    const Names *clusters;         /* the columns of --cluster; an absorbed factor may stand for one */
    Precisions precisions;         /* of this group's rows, for `solve` and `iterate` */
    bool estimates_only;           /* nobody reads the model's figures, so its log likelihood may be wrong */
    const void *sibling; /* a summary that began from the same `given`, for `start` to borrow from */
} Job;

typedef enum { COMMAND_FIT, COMMAND_POSTERIOR, COMMAND_LDA } CommandKind;

typedef enum {
    VARIABLES_NUMERIC,
    VARIABLES_BINARY,  /* any column, as outcomes */
    VARIABLES_LABEL,   /* one column, as text */
    VARIABLES_LABELS,  /* any number of those */
    VARIABLES_FACTORS, /* a formula's: numeric, or text where -x or --factor says so; there may be none */
    VARIABLES_MIXED,   /* the same columns with no formula. `adapt` is asked again once they are known */
    VARIABLES_ANY,     /* like those, but text need not be named */
} VariableKind;

static inline bool variables_may_be_factors(VariableKind kind) { return kind >= VARIABLES_FACTORS; }

static inline bool variables_are_labels(VariableKind kind)
{
    return kind == VARIABLES_LABEL || kind == VARIABLES_LABELS;
}

typedef enum { TARGET_NONE, TARGET_LABEL, TARGET_NUMBERS } TargetKind;

typedef enum {
    PASS_PARALLEL,   /* summaries of blocks merge */
    PASS_SEQUENTIAL, /* one summary takes all rows, in order */
    PASS_STORED,     /* `iterate` passes over the rows as often as it likes */
} PassKind;

/*
 * Why a complete row lies outside the support, as the rest of a sentence about the cell `numbers[*column]`:
 * "is negative; counts are ...". NULL if it is fine.
 */
typedef const char *Rejection(const Options *options, const Schema *schema, const double *numbers,
                              size_t *column);

/* What --missing marginalize does. A missing number is then NaN, and a missing label is empty. */
typedef enum {
    GAPS_REFUSED,
    GAPS_BY_COLUMN, /* the columns are independent, and each uses its own cells */
    GAPS_BY_EM,     /* they are not, so the first step gets rows whose gaps hold their columns' means */
} GapHandling;

struct Outputs;

typedef struct Estimator {
    CommandKind command;
    const char *name;
    const char *summary, *example; /* for --help */
    const OptionSet *options;      /* its own, in the order in which a model records them */
    VariableKind variables;
    TargetKind target;
    GapHandling gaps;

    bool stepwise; /* it has no sufficient statistics, and climbs to the maximum as ascent.h describes */
    bool absorbs;  /* its formula may have effects after a | */
    bool init_has_terms; /* an --init model brings its terms, so no option can change them */
    double pseudo_count; /* what `smooth` gets by default */

    /* Optional. */
    void (*adapt)(struct Estimator *copy, const Options *options); /* swaps in the verbs that they call for */
    bool (*check)(const Options *options, Error *error);           /* what the options' rows cannot say */
    bool (*check_formula)(const Job *job, Error *error);           /* and what needs the formula */
    PassKind (*passes)(const Job *job);                            /* asked again once the schema is known */
    const char *(*unmergeable)(const Options *options);            /* the reason, or NULL */
    double (*summary_size)(const Job *job);                        /* in doubles; otherwise one a variable */
    Rejection *reject;
    bool (*holds_out)(const Job *job); /* its model of all the rows can answer a Query with `held_out` */
    /* For --online, which needs them before there is a model. Without this, there is just `log_density`. */
    void (*name_predictions)(const Job *job, const Names *classes, struct Outputs *outputs);
    /*
     * Posteriors: writes the prior in the form that `solve` reads, from the user's model or, with NULL, the
     * default. The driver records that table whole, so that merges and later runs have it.
     */
    bool (*adopt)(const Job *job, const Table *model, Table *prior, Error *error);

    /* The summary. `add` gets at least one row, and none of weight 0. `start` gives NULL on failure. */
    void *(*start)(const Job *job, Error *error);
    bool (*add)(const Job *job, void *summary, const Rows *rows, Error *error);
    bool (*merge)(const Job *job, void *summary, const void *other, Error *error);
    /* Multiplies the weight of all its rows. An exponential family has this, and so can take --step. */
    void (*scale)(const Job *job, void *summary, double factor);
    /* Adds so many pseudo-counts for --smooth. `pooled` has the rows of all the classes, and so every level.
     */
    void (*smooth)(const Job *job, void *summary, const void *pooled, double count);
    void (*destroy)(void *summary);
    /* Sets the table's family and puts the estimates. The driver adds n, dropped, target and the options. */
    bool (*solve)(const Job *job, const void *summary, Table *out, Error *error);
    /* The summary as entries named stat_*, and back into a new summary. */
    void (*save)(const Job *job, const void *summary, Table *out);
    bool (*restore)(const Job *job, void *summary, const Table *table, Error *error);

    /* PASS_STORED: does what `solve` does or, under --partial, one pass and what `save` does. */
    bool (*iterate)(const Job *job, const Store *rows, Table *out, Error *error);
} Estimator;

/* Holds the options to the rules in their rows, and to the estimator's own check. */
bool estimator_check(const Estimator *estimator, const Options *options, Error *error);
/* A copy that has suited itself to the options. */
Estimator estimator_adapted(const Estimator *estimator, const Options *options);
PassKind estimator_passes(const Estimator *estimator, const Job *job);
/* Why its shards cannot merge, or NULL. */
const char *estimator_unmergeable(const Estimator *estimator, const Options *options);
/* Whether --step makes it forget old rows. */
bool estimator_forgets(const Estimator *estimator, const Options *options);
/* The options that may shape its models. */
#define SHAPING_OPTIONS_OF(estimator) OPTIONS((estimator)->options, OPTION(reading, missing))

/* What an output column means. There is one column of a kind for each target, or for each class. */
typedef enum {
    OUTPUT_PREDICTION, /* of a number */
    OUTPUT_LOWER,      /* the bounds of its interval */
    OUTPUT_UPPER,
    OUTPUT_PROBABILITY,
    OUTPUT_SCORE,
    OUTPUT_RESIDUAL, /* under --residuals */
    OUTPUT_STANDARD_RESIDUAL,
    OUTPUT_KINDS
} OutputKind;

/* Evenly spaced columns. */
typedef struct {
    size_t first, step, count;
} OutputSeries;

/* The columns that a model writes. */
typedef struct Outputs {
    Names names;
    const Names **labels; /* by column: NULL for numbers, else the labels that its values index */
    size_t capacity;
    OutputSeries series[OUTPUT_KINDS];
} Outputs;

/* Appends a column named `prefix` then `name`. */
void outputs_add(Outputs *outputs, const char *prefix, const char *name, const Names *labels);
/* The same, where the name of the subject follows that of the column only if there are several subjects. */
void outputs_add_about(Outputs *outputs, const char *name, const Names *subjects, size_t subject,
                       const Names *labels);
void outputs_add_each(Outputs *outputs, const char *prefix, const Names *names);
void outputs_free(Outputs *outputs);

/* The column of a kind for one of the model's targets or classes, or NOT_FOUND. */
static inline size_t outputs_find(const Outputs *outputs, OutputKind kind, size_t index)
{
    const OutputSeries *series = &outputs->series[kind];
    return index < series->count ? series->first + index * series->step : NOT_FOUND;
}

/* A classifier's Gaussian for each class. */
typedef struct {
    const Names *classes, *variables;
    const Normal *normals;
    const double *priors; /* as the table has them */
    bool of_terms;        /* the variables are a formula's terms, and not just its inputs */
} ClassGaussians;

/* A linear classifier's discriminants δₖ = coefficients[k] · (1, terms). */
typedef struct {
    const Names *classes, *terms;
    const double *coefficients;
} Planes;

typedef enum { USE_PREDICT, USE_DRAW } Use;

/* What shows a density best. */
typedef enum {
    VIEW_MARGINALS,
    VIEW_ELLIPSES, /* it is one or more Gaussians of several variables, with `mean` and `covariance` rows */
    VIEW_CHANCES,  /* its `p` rows, each the chance of a success */
    VIEW_SHARES,   /* its `p` rows, which are the shares of categories */
} DensityView;

/* A mean and a precision. */
enum { MOST_UNKNOWNS = 2 };

/* A loaded model. It borrows nothing from its table, and does not change, so threads share it. */
typedef struct {
    const struct Family *family;
    Schema inputs;       /* the columns that it reads */
    bool unnamed;        /* the inputs have no names of the user's, so they bind in order */
    const Names *labels; /* the categories, if its one input is a label */
    Outputs outputs;
    size_t scratch;                  /* the doubles that a query needs */
    const Planes *planes;            /* if it is a linear classifier */
    const ClassGaussians *gaussians; /* if its classes have them */
    const Names *targets;            /* of a regression */
    ColumnOrCount trials;          /* if its target counts successes, and it predicts their share of these */
    const struct Formula *formula; /* of its terms, if it has any */
    const Names *levels;           /* by the formula's factor, unless the model leaves them open */
    const struct Formula *sibling; /* another group's formula, which it may borrow; or NULL */
    const Aliases *aliases;        /* which tell the rows that it cannot estimate; or NULL */
    const char *precision;         /* the column of its rows' precisions, if its outputs use them; or NULL */
    const char *warning;           /* what its user should be told, or NULL */
    const Names *variables;        /* those that have marginals, or NULL */
    /* If it was loaded to draw unknowns, not data, what is unknown of each variable, such as "mean". */
    const char *unknowns[MOST_UNKNOWNS];
    size_t unknown_count;
    DensityView view;
    Rejection *reject;               /* its family's, or that of a mixture's components */
    const struct Tails *tails;       /* the columns of --tail and --quantiles, or NULL */
    const struct DecisionRule *rule; /* of --loss, --threshold and --reject, or NULL */
    const void *state;
    Arena arena; /* owns the state */
} Model;

/* A row that the model was fitted to, and is to be answered as if it had not been. */
typedef struct {
    double weight, copies; /* the weight is the copies times their precision */
    Text label;            /* its class */
    const double *targets; /* or these, as the formula transforms them */
} HeldOut;

/* With less than this share left of a sum that the row is taken from, the answer is QUERY_UNKNOWN. */
#define LEAST_REMAINDER 1e-6

/* One row in, one row out. */
typedef struct {
    double *numbers;    /* as in Model.inputs. NaN is a missing target, or for --impute to fill in */
    const Text *labels; /* likewise; a missing target is empty */
    double *out;        /* by output column; NaN is an empty cell */
    double *scratch;
    Random *random;        /* for draws */
    const double *targets; /* the row's numeric targets, under --cv or if they are inputs; else NULL */
    Error *error;
    const RowCells *others;  /* if the row comes from a file */
    const HeldOut *held_out; /* or NULL */
} Query;

/* 1 unless the model and the data have the column; NaN if the cell is missing or negative. */
static inline double query_precision(const Query *query, const Model *model)
{
    const double precision =
        model->precision && query->others ? query->others->number(query->others, model->precision, 1) : 1;
    return precision >= 0 ? precision : NAN;
}

typedef enum {
    QUERY_ANSWERED,
    QUERY_PARTLY_ANSWERED, /* it is answered, with an empty first output; model_answer never gives this */
    QUERY_ANSWERED_WITHOUT_LEVEL, /* by its other cells, since the model has not seen some level */
    QUERY_UNKNOWN, /* the model cannot place the row: it gets empty cells, and counts for a warning */
    QUERY_FAILED,  /* the row is bad input, and the query's `error` says why */
} QueryStatus;

/* Chooses one of a model's marginals. */
typedef struct {
    size_t variable; /* among Model.variables */
    size_t unknown;  /* among Model.unknowns, or 0 */
    const double
        *numbers; /* a row of inputs, which may give the trials; with NULL they are the model's own */
    Arena *arena; /* comes to own a mixture's parts */
} MarginalQuery;

/* How far a row lies from the centre of a t or, at infinite dof, of a Gaussian. */
typedef struct {
    double squared_distance; /* Mahalanobis's */
    double cells, dof;
} Radius;

typedef enum {
    FAMILY_DENSITY,    /* a distribution of the data */
    FAMILY_POSTERIOR,  /* a distribution of a density's unknowns, which also predicts new data */
    FAMILY_REGRESSION, /* predicts numbers from its inputs */
    FAMILY_CLASSIFIER, /* predicts a class, which is its first output */
} FamilyKind;

typedef struct Family {
    const char *name;
    FamilyKind kind;
    /* If a density has the same name, the `likelihood` row that makes a table this posterior. */
    const char *likelihood;
    const char *prior_of; /* the unknown that a density describes when it serves as a prior, or NULL */
    bool prior_only;      /* it is a density that describes nothing else */
    const char *improper; /* "cause; remedy", if it is a density that is no distribution; else NULL */
    /* The parameters of its typed form, if it has one: single, one for each variable, and symmetric. */
    const char *scalars, *vectors, *matrices;
    const DistributionType *column_type; /* if its columns are independent; see independent.h */
    bool accepts_gaps;                   /* `predict` goes by the variables that a row has */
    const OptionSet *options;            /* the predicting and sampling options that apply to it */
    /* Validates the table, and sets up the inputs and outputs of one use. */
    bool (*load)(Model *model, const Table *table, const Options *options, Use use, Error *error);
    QueryStatus (*predict)(const Model *model, const Query *query);

    /* Optional. */
    QueryStatus (*draw)(const Model *model, const Query *query);
    Distribution (*marginal)(const Model *model, const MarginalQuery *query); /* if it sets Model.variables */
    void (*put_natural)(const Model *model, Table *out); /* an exponential family's `natural` rows */
    /* What `predict` gives at weights that a posterior draws. Equal `random`s draw equal weights. */
    QueryStatus (*predict_drawn)(const Model *model, const Query *query);
    Radius (*radius)(const Model *model, const Query *query);
    /* A regression's distribution of one target at a row. False if there is none. */
    bool (*conditional)(const Model *model, const Query *query, size_t target, Distribution *distribution);
    Rejection *reject;
} Family;

void model_add_unknown(Model *model, const char *name);
void model_free(Model *model);
/* Whether its terms come from a `formula` row. Any others are continuous, and finite everywhere. */
bool model_has_formula(const Model *model);
/* The levels of a text input that is a factor as it stands. NULL if it is none, or they are not known. */
const Names *model_levels(const Model *model, const char *input);

/*
 * The distribution of one variable in new data. A posterior that was loaded to draw without --predictive
 * gives that of one of the variable's unknowns instead.
 */
Distribution model_marginal(const Model *model, const MarginalQuery *query);
/* The column of a model's draws that a marginal describes. */
size_t model_column_of(const Model *model, const MarginalQuery *query);

/* Asks the family, and adds what the options ask of any model. */
QueryStatus model_answer(const Model *model, Use use, const Query *query);

/* Probabilities typed to two places, such as three of 0.33, are off by this much. */
#define ROUNDING_SLACK 0.0201

/* Reads probabilities that sum to 1 but for rounding, and renormalises them. */
bool table_get_probabilities(const Table *table, const char *parameter, Axes axes, size_t count,
                             double *values, Error *error);

/* The warnings for columns or terms that a fit leaves out. */
void warn_left_out(const Reporter *reporter, const Names *constant, const Names *dependent);
