/*
 * Fitting a generalised linear model. A fit gets its terms from the rows or from an --init model, is posed as
 * a problem for IRLS, is solved in one run or by steps over shards, and is written.
 */
#pragma once

#include "family/glm/model.h"
#include "solve/irls/design_panels.h"
#include "solve/irls/maximum.h"
#include "solve/irls/reduction.h"
#include "solve/penalty.h"

/* It holds pointers to its own members, so it stays where it is. */
typedef struct {
    const Job *job;
    const Store *rows;
    size_t target;          /* among the job's */
    Penalty asked, penalty; /* the second has the value that cross-validation chose */

    Glm model;             /* its weights are in `frame`. They are the start, and then the result */
    Frame *frame;          /* by feature */
    double *units;         /* by column: see system_penalty_units */
    double *scatters;      /* by raw column: its sum of squares about its mean, if the survey took that */
    bool *dormant;         /* by column: --init left it out, and these rows may need it. NULL if none is */
    Names regained;        /* the variables that the --init model had no terms for */
    Table aliases;         /* the rows that tell of the columns left out */
    double *class_weights; /* of the rows, once they are weighed */
    double null_score;     /* the intercept of the model without terms */

    DesignPanels panels;
    Precision precision;
    double *costs;
    IrlsProblem problem;
    Reduction reduction; /* if it has a wide problem, `irls` solves the reduced one */
    Irls irls;
    PenaltyPath path;
} GlmFit;

/* fit.c: posing and solving. */

void glm_fit_init(GlmFit *fit, const Job *job, const Store *rows, Likelihood likelihood);
void glm_fit_free(GlmFit *fit);

static inline bool glm_fit_has_lasso(const GlmFit *fit)
{
    return fit->asked.strength > 0 || fit->asked.open == PENALTY_STRENGTH;
}

/* Whether a ridge is better solved in the space of the rows. */
bool glm_fit_is_wide(const GlmFit *fit);
/* Sets the frame. In a `diagonal` one, each weight is a multiple of its raw weight, but for a free intercept.
 */
void glm_fit_choose_frame(GlmFit *fit, bool diagonal);
/* Binds the rows to the design, in the fit's frame. */
bool glm_fit_make_panels(const GlmFit *fit, DesignPanels *panels, Error *error);
/* With the terms and the frame in place: makes the penalties, the problem, and its reduction if it is wide.
 */
bool glm_fit_pose(GlmFit *fit, bool reduced, Error *error);

static inline const IrlsProblem *glm_fit_problem(const GlmFit *fit)
{
    return fit->reduction.wide ? &fit->reduction.problem : &fit->problem;
}

/* From weights of that problem to the model's. */
void glm_fit_expand(const GlmFit *fit, const double *solved, double *weights);
/* From weights in the frame to raw ones. `raw` may be `weights`. */
void glm_fit_make_raw(const GlmFit *fit, const double *weights, double *raw);
/* The sample of the rows whose fit starts that of them all, for so many weights; interval 0 if they are too
 * few. */
SampledStore glm_fit_sample(const GlmFit *fit, size_t size);
/* Starts from the model's weights, of which a reduced problem takes only the intercepts. */
void glm_fit_start(const GlmFit *fit, const IrlsProblem *problem, Irls *irls);
/* Puts `irls` at its start, with the fit's penalty. */
bool glm_fit_begin(GlmFit *fit, Error *error);
/* Iterates from there, with what is left of --max-iter, and refuses what has no estimate. */
bool glm_fit_maximise(GlmFit *fit, Pace pace, size_t steps_taken, Error *error);
/* The same, from a sample's fit if the rows are many. */
bool glm_fit_solve(GlmFit *fit, Error *error);
/* After a step is found: refuses rows that are all separated, and terms that rounding has lost. */
bool glm_fit_check(const GlmFit *fit, Error *error);

/* survey.c: the terms, from the rows. */

/* Adds the rows' classes, in order, to any that the model has. */
bool glm_survey_classes(GlmFit *fit, Error *error);
/* Sets `class_weights`, if the model has classes. */
bool glm_weigh_classes(GlmFit *fit, Error *error);
/* Makes the design, with `known` levels by factor before the rows' own, and its frame. `known` may be NULL.
 */
bool glm_survey_design(GlmFit *fit, const Names *known, Error *error);
/* Finds the columns' scatters and units. Sets `constant`, by column. */
bool glm_survey_columns(GlmFit *fit, bool *constant, Error *error);
/* All that a fit needs: classes, design, the columns worth keeping, and their units. */
bool glm_survey(GlmFit *fit, Error *error);

/* resume.c: the terms, from an --init model. */

bool glm_resume(GlmFit *fit, Error *error);
/* Adds a row with the level of each factor that the model has no terms for. Refuses one with two levels. */
bool glm_note_lone_levels(const GlmFit *fit, Table *out, Error *error);
bool glm_check_lone_levels(const Table *noted, Error *error);

/* dormant.c */

/* With the Hessian in place: takes in the dormant columns that the others do not determine, and warns of the
 * rest. */
bool glm_wake_columns(GlmFit *fit, Error *error);

/* fill_values.c */

bool glm_warn_of_fill_values(const GlmFit *fit, Error *error);

/* choice.c */

/* Gives the open penalty its value by cross-validation, for several targets' fits together. The first has the
 * path. */
bool glm_choose_penalty(GlmFit *fits, size_t count, const Reporter *reporter, Error *error);
