/*
 * Past two variables, the points of a picture are a projection on its plane. A slice through the model's own
 * regions need not hold them: a class whose mean lies off the plane may have no region there at all. So the
 * regions classify the projection instead. Gaussians have exact marginals in the plane, and for LDA in
 * Fisher's plane that gives the reduced-rank rule (Hastie et al., ESL 4.3.3). For any other model, Gaussians
 * are fitted to the classes that it gives the rows or, if those do not suit, the rows vote. Its slice is kept
 * only if that agrees with it as often.
 */
#include "report/plot/plane_rule.h"

#include "family/discriminant/decision.h"
#include "num/matrix.h"

/* A vote has ragged regions, so it must agree with the model this much more often to be chosen. */
#define VOTE_HANDICAP 0.04

static double class_in_slice(const PlaneRule *rule, Place place)
{
    plane_point(rule->plane, place.u, place.v, rule->point);
    return fmax(scene_predict_near(rule->scene, rule->subject, rule->point, rule->held)[0], -1);
}

static void score_gaussians(const PlaneRule *rule, Place place)
{
    for (size_t k = 0; k < rule->class_count; k++) {
        const Bivariate *gaussian = &rule->gaussians[k];
        const double c = gaussian->c > 0 ? gaussian->c : 1; /* the plane may be only a line */
        const double first = (place.u - gaussian->u) / gaussian->a;
        const double second = (place.v - gaussian->v - gaussian->b * first) / c;
        rule->scores[k] = rule->log_priors[k] - log(gaussian->a * c) - (first * first + second * second) / 2;
    }
}

/* A vote weighs (1 + d²)⁻⁴, which is smooth, and does not vanish far from the rows. */
static void count_votes(const PlaneRule *rule, Place place)
{
    const double across = 1 / rule->reach.u, up = 1 / rule->reach.v;
    memset(rule->scores, 0, rule->class_count * sizeof *rule->scores);
    for (const Voter *voter = rule->voters; voter < rule->voters + rule->voter_count; voter++) {
        const double u = (voter->place.u - place.u) * across, v = (voter->place.v - place.v) * up;
        const double nearness = 1 / (1 + u * u + v * v), square = nearness * nearness;
        rule->scores[voter->class] += square * square;
    }
}

double plane_rule_class(const void *plane_rule, Place place)
{
    const PlaneRule *rule = plane_rule;
    if (rule->kind == RULE_SLICE)
        return class_in_slice(rule, place);
    if (rule->kind == RULE_VOTE)
        count_votes(rule, place);
    else
        score_gaussians(rule, place);
    return (double)index_of_largest(rule->scores, rule->class_count);
}

/* An earlier model's Gaussians may lack a variable of the plane. They then have no marginal in it. */
static bool has_marginals(const Plane *plane, const Ellipsoids *ellipsoids)
{
    OWNED bool *known = NEW(bool, plane->width);
    for (size_t j = 0; ellipsoids->count && j < ellipsoids->normals->shape.width; j++)
        known[ellipsoids->places[j]] = true;
    for (size_t j = 0; j < plane->width; j++)
        if (!known[j] && (plane->across[0][j] != 0 || plane->across[1][j] != 0))
            return false;
    return ellipsoids->count > 0;
}

static void take_gaussians(PlaneRule *rule, const Ellipsoids *ellipsoids)
{
    Arena *arena = &rule->scene->figure.arena;
    rule->kind = RULE_GAUSSIANS;
    rule->gaussians = ARENA_NEW(arena, Bivariate, ellipsoids->count);
    rule->log_priors = ARENA_NEW(arena, double, ellipsoids->count);
    memcpy(rule->log_priors, ellipsoids->priors, ellipsoids->count * sizeof(double));
    /* Loading the model has checked them. */
    priors_apply(&rule->scene->task->options, ellipsoids->components, rule->log_priors, &(Error){STATUS_OK});
    for (size_t k = 0; k < ellipsoids->count; k++) {
        rule->gaussians[k] = plane_marginal(rule->plane, ellipsoids, k);
        rule->log_priors[k] = log(rule->log_priors[k]);
    }
}

static void enrol_voters(PlaneRule *rule)
{
    Scene *scene = rule->scene;
    rule->voters = ARENA_NEW(&scene->figure.arena, Voter, scene->data.rows.count);
    FOR_ROWS (row, scene, rule->subject) {
        const double *x = scene_row(scene, row);
        const double class = scene_predict_at(scene, rule->subject, x, rule->held)[0];
        if (!isnan(class))
            rule->voters[rule->voter_count++] = (Voter){
                {plane_coordinate(rule->plane, 0, x), plane_coordinate(rule->plane, 1, x)}, (size_t) class};
    }
}

/* It shrinks as n^(-1/6), as a kernel's bandwidth does in two variables. The plane's origin is central. */
static Place reach_of_votes(const PlaneRule *rule)
{
    const double n = (double)rule->voter_count;
    Place length = {0, 0};
    for (const Voter *voter = rule->voters; voter < rule->voters + rule->voter_count; voter++)
        length = (Place){hypot(length.u, voter->place.u), hypot(length.v, voter->place.v)};
    const double scale = pow(n, -1.0 / 6) / sqrt(n);
    return (Place){length.u > 0 ? scale * length.u : 1, length.v > 0 ? scale * length.v : 1};
}

/* The classes share a covariance, so their boundaries are straight. A trace of the reach keeps it regular. */
static void fit_gaussians(PlaneRule *rule)
{
    Arena *arena = &rule->scene->figure.arena;
    rule->kind = RULE_FITTED;
    rule->gaussians = ARENA_NEW(arena, Bivariate, rule->class_count);
    rule->log_priors = ARENA_NEW(arena, double, rule->class_count);
    OWNED double *sizes = NEW(double, rule->class_count);
    double uu = 1e-4 * pow(rule->reach.u, 2), uv = 0, vv = 1e-4 * pow(rule->reach.v, 2);
    for (const Voter *voter = rule->voters; voter < rule->voters + rule->voter_count; voter++) {
        Bivariate *own = &rule->gaussians[voter->class];
        const double u = voter->place.u - own->u, v = voter->place.v - own->v;
        sizes[voter->class]++;
        own->u += u / sizes[voter->class];
        own->v += v / sizes[voter->class];
        uu += u * (voter->place.u - own->u);
        uv += u * (voter->place.v - own->v);
        vv += v * (voter->place.v - own->v);
    }
    const double n = (double)rule->voter_count, a = sqrt(uu / n), b = uv / n / a, c = sqrt(vv / n - b * b);
    for (size_t k = 0; k < rule->class_count; k++) {
        rule->gaussians[k] = (Bivariate){rule->gaussians[k].u, rule->gaussians[k].v, a, b, c};
        rule->log_priors[k] = log(sizes[k]);
    }
}

/* The share of the voters that it agrees with, as a mean in which a small class counts as much as any. */
static double measure_agreement(const PlaneRule *rule)
{
    OWNED double *rows = NEW(double, rule->class_count), *agreed = NEW(double, rule->class_count);
    for (const Voter *voter = rule->voters; voter < rule->voters + rule->voter_count; voter++) {
        rows[voter->class]++;
        agreed[voter->class] += plane_rule_class(rule, voter->place) == (double)voter->class;
    }
    double shares = 0, classes = 0;
    for (size_t k = 0; k < rule->class_count; k++) {
        shares += rows[k] != 0 ? agreed[k] / rows[k] : 0;
        classes += rows[k] > 0;
    }
    return shares / classes;
}

PlaneRule plane_rule_new(Scene *scene, const Subject *subject, const Plane *plane, const Text *held)
{
    PlaneRule rule = {scene, subject, plane, held, RULE_SLICE, scene_classes(scene, subject)->count};
    rule.point = ARENA_NEW(&scene->figure.arena, double, plane->width);
    rule.scores = ARENA_NEW(&scene->figure.arena, double, rule.class_count);
    if (plane->width <= 2)
        return rule;
    const Ellipsoids ellipsoids = ellipsoids_of_classes(scene, subject);
    if (has_marginals(plane, &ellipsoids)) {
        take_gaussians(&rule, &ellipsoids);
        return rule;
    }
    enrol_voters(&rule);
    if (!rule.voter_count)
        return rule;
    const double merit = measure_agreement(&rule);
    if (merit == 1)
        return rule;
    rule.reach = reach_of_votes(&rule);
    PlaneRule vote = rule, fitted = rule;
    vote.kind = RULE_VOTE;
    fit_gaussians(&fitted);
    const double vote_merit = measure_agreement(&vote), fitted_merit = measure_agreement(&fitted);
    if (vote_merit > fmax(merit, fitted_merit) + VOTE_HANDICAP)
        return vote;
    return fitted_merit > merit ? fitted : rule;
}

static bool has_points(const Scene *scene) { return scene->data.rows.count && !scene->data.stand_in; }

double plane_rule_percentage(const PlaneRule *rule)
{
    Scene *scene = rule->scene;
    if (!has_points(scene) || (rule->plane->width <= 2 && !schema_factors(&scene->ensemble.inputs)->count))
        return 100;
    double rows = 0, matched = 0;
    FOR_ROWS (row, scene, rule->subject) {
        const double *x = scene_row(scene, row);
        const double class = scene_predict(scene, rule->subject, x, scene_labels(scene, row))[0];
        const Place place = {plane_coordinate(rule->plane, 0, x), plane_coordinate(rule->plane, 1, x)};
        rows += !isnan(class);
        matched += plane_rule_class(rule, place) == class;
    }
    return rows > 0 ? floor(1000 * matched / rows) / 10 : 100;
}

void plane_rule_explain(const PlaneRule *rule, Panel *panel)
{
    static const char *const methods[] = {
        "regions are a slice, points a projection", "regions classify within this plane",
        "regions classify within this plane, by Gaussians", "regions classify within this plane, by a vote"};
    const bool projected = rule->plane->width > 2;
    const double matched = plane_rule_percentage(rule);
    if (projected)
        panel_remark(panel, has_points(rule->scene) || rule->kind != RULE_SLICE ? methods[rule->kind]
                                                                                : "regions are a slice");
    if (matched < 100)
        panel_remark(panel, figure_text(&rule->scene->figure, "%s match the model at %g%% of the points",
                                        projected ? "they" : "regions", matched));
}
