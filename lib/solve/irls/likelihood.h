/* The likelihood of a panel's targets, and its derivatives in their scores. */
#pragma once

#include "solve/irls/panel.h"
#include "solve/irls/response.h"

typedef struct {
    const Response *response;
    const Link *link;
    double theta;
    size_t classes; /* of a label, whose response is binomial; or 0 */
    double scale;   /* a size of score that counts as ordinary, or 0 if only their ratios count */
} Likelihood;

Likelihood likelihood_of(const Response *response, const Link *link);

/* A label has a score for each class but the first. */
static inline size_t likelihood_scores(const Likelihood *likelihood)
{
    return likelihood->classes ? likelihood->classes - 1 : 1;
}

/* Whether the link is logit and the target a label, of any number of classes (PRML 4.3.4). */
bool likelihood_is_softmax(const Likelihood *likelihood);
/* Whether the observed information differs from the expected. */
bool likelihood_has_two_informations(const Likelihood *likelihood);
/* Whether some scores give a mean that the response cannot have. */
bool likelihood_bounds_scores(const Likelihood *likelihood);
RowFit likelihood_of_row(const Likelihood *likelihood, double target, double score);

/* A row is exact if its target is an end of the range, which its mean has come this close to. */
#define EXACT_GAP 1e-6

typedef enum {
    DERIVATIVES_NEWTON,  /* the observed information */
    DERIVATIVES_FISHER,  /* the expected information */
    DERIVATIVES_INEXACT, /* as Newton's, of the rows and classes that are not exact */
    DERIVATIVES_START,   /* those whose step from 0 is R's first, which takes the means from the targets */
} Derivatives;

/* Runs of PANEL_ROWS. The slopes and the curvatures are times the rows' weights. */
typedef struct {
    const double *weights;
    double *losses;
    double *slopes;        /* by score */
    double *probabilities; /* of a softmax, by class; NULL for any other likelihood */
    double *curvatures;    /* of those others */
    /*
     * The pairs that two classes each make with the likeliest have a curvature in the same direction as their
     * own. Where both are this unlikely, theirs is at most such a share of that, whatever the row's terms,
     * and is left out.
     */
    double unlikely;
    double negligible; /* an exact row or class whose weighted loss is below this has no derivatives */
} PanelFit;

/* `fit` comes with its weights. The scores have their offsets. */
void likelihood_of_panel(const Likelihood *likelihood, Derivatives derivatives, const Panel *panel,
                         const double *scores, const PanelFit *fit);
/* How many of the panel's rows are exact, or would be at another `gap`. */
size_t likelihood_count_exact(const Likelihood *likelihood, const Panel *panel, const PanelFit *fit,
                              double gap);
/* How many outcomes the rows rule out. With more than two classes, a row can do that and not be exact. */
size_t likelihood_count_ruled_out(const Likelihood *likelihood, const Panel *panel, const PanelFit *fit);

/* The rows' curvatures between two classes, in `room` if need be. A single score is between 1 and 0. */
const double *panel_fit_curvatures(const PanelFit *fit, size_t rows, size_t k, size_t l, double *room);
