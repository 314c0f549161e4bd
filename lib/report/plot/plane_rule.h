/* The class of each place in the plane of a picture. */
#pragma once

#include "report/plot/partition.h"
#include "report/plot/plane.h"

typedef enum {
    RULE_SLICE,     /* the model's own answer at the point that the place stands for */
    RULE_GAUSSIANS, /* Bayes' rule over the marginals, in the plane, of the model's Gaussians */
    RULE_FITTED,    /* the same over Gaussians of the rows, by the classes that the model gives them */
    RULE_VOTE,      /* the class that the model gives most of the rows that are drawn nearby */
} PlaneRuleKind;

typedef struct {
    Place place;
    size_t class;
} Voter;

typedef struct {
    Scene *scene;
    const Subject *subject;
    const Plane *plane;
    const Text *held; /* the levels of the factors */
    PlaneRuleKind kind;

    size_t class_count;
    Bivariate *gaussians; /* by class */
    double *log_priors;
    Voter *voters;
    size_t voter_count;
    Place reach; /* of a vote, along each axis */
    double *point, *scores;
} PlaneRule;

/* Its memory is the figure's. */
PlaneRule plane_rule_new(Scene *scene, const Subject *subject, const Plane *plane, const Text *held);
/* A Partition's rule. The part is an index among the model's classes. */
double plane_rule_class(const void *plane_rule, Place place);
/* The percentage of the points in the region of the class predicted at their own levels, rounded down. */
double plane_rule_percentage(const PlaneRule *rule);
/* Says on the panel how its regions stand to the model. */
void plane_rule_explain(const PlaneRule *rule, Panel *panel);
