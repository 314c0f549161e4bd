/*
 * The vote of the K nearest rows, p(Cₖ | x) = Kₖ/K (PRML 2.256). Rows that tie at the last distance share the
 * votes that are left, so that their order does not matter. Priors other than the class shares multiply each
 * class's votes by its prior over its share.
 */
#include "family/discriminant/decision.h"
#include "family/distribution/parameters.h"
#include "family/nonparametric/nonparametric_options.h"
#include "family/nonparametric/points.h"
#include "family/nonparametric/spheres.h"
#include "num/densities.h"
#include "solve/neighbours/kd_tree.h"

typedef struct {
    double weight;
    size_t class;
} Voter;

typedef struct {
    const Options *options;
    const Names *classes;
    const KdTree *tree;
    Voter *voters;            /* by point */
    double neighbours, total; /* K and N */
    size_t usual;             /* the points that hold K votes, and one more to show that it is no tie */
    double *class_weights;
    const double *priors;       /* NULL if they are the class shares */
    double *means, *deviations; /* of --standardize, or NULL */
} Electorate;

static void place_voter(void *context, const size_t place[AXIS_COUNT], double weight)
{
    Voter *voter = &((Electorate *)context)->voters[place[AXIS_COMPONENT]];
    *voter = (Voter){voter->weight == 0 ? weight : NAN, place[AXIS_ROW]};
}

static bool load_voters(Electorate *vote, const Table *table, const Names *numbers, Arena *arena,
                        Error *error)
{
    vote->voters = ARENA_NEW(arena, Voter, numbers->count);
    vote->class_weights = ARENA_NEW(arena, double, vote->classes->count);
    if (!table_visit(table, "point_class", (Axes){numbers, vote->classes}, place_voter, vote, error))
        return false;
    for (size_t i = 0; i < numbers->count; i++) {
        if (!(vote->voters[i].weight > 0))
            return fail(error, "point %.60s needs one \"point_class\" row, with a weight above 0; correct it",
                        names_at(numbers, i));
        vote->class_weights[vote->voters[i].class] += vote->voters[i].weight;
    }
    vote->total = sum_of(vote->class_weights, vote->classes->count);
    if (!isfinite(vote->total) || !weight_reaches(vote->total, vote->neighbours))
        return fail(error, "\"neighbours\" is %.15g, and the points weigh %.15g; correct it",
                    vote->neighbours, vote->total);
    vote->usual = (size_t)ceil(vote->neighbours / vote->total * (double)numbers->count * (1 - 1e-12)) + 1;
    return true;
}

/* A constant column tells no rows apart. */
static double scale_of(double deviation) { return deviation > 0 ? 1 / deviation : 0; }

static bool plant_tree(Electorate *vote, const Table *table, const Names *variables, const Points *points,
                       Arena *arena, Error *error)
{
    OWNED double *scales = table_has(table, "sd") ? NEW(double, points->width) : NULL;
    if (scales) {
        vote->means = ARENA_NEW(arena, double, points->width);
        vote->deviations = ARENA_NEW(arena, double, points->width);
        if (!parameters_get(table, "sd", variables, BOUND_NONNEGATIVE, vote->deviations, error) ||
            !table_get_array(table, "mean", (Axes){.rows = variables, .sparse = true}, vote->means, error))
            return false;
    }
    for (size_t j = 0; scales && j < points->width; j++)
        scales[j] = scale_of(vote->deviations[j]);
    vote->tree = kd_tree_build(&(KdSource){points->numbers, points->count, points->width, scales}, arena);
    return true;
}

/* Rounding must not break a tie of votes. */
static bool are_shares(const Electorate *vote, const double *priors)
{
    for (size_t k = 0; k < vote->classes->count; k++)
        if (fabs(priors[k] - vote->class_weights[k] / vote->total) > 1e-12 * priors[k])
            return false;
    return true;
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)use;
    Arena *arena = &model->arena;
    Electorate *vote = ARENA_NEW(arena, Electorate, 1);
    Names *variables = &model->inputs.numbers[ROLE_VARIABLE];
    SCOPED(points_free) Points points = {0};
    SCOPED(names_free) Names numbers = {0};
    *vote = (Electorate){options, classes_load(table, "prior", arena, error)};
    model->unnamed = !table_variables(table, "point", variables);
    const double *priors = vote->classes ? priors_load(table, options, vote->classes, arena, error) : NULL;
    if (!priors || !parameters_get(table, "neighbours", NULL, BOUND_POSITIVE, &vote->neighbours, error) ||
        !points_load_places(&points, &numbers, table, variables, error) ||
        !load_voters(vote, table, &numbers, arena, error) ||
        !plant_tree(vote, table, variables, &points, arena, error))
        return false;
    const bool fixed =
        fitting_options(options)->holds_out && options_given(options, OPTION(classifier, priors));
    vote->priors = fixed || !are_shares(vote, priors) ? priors : NULL;
    model->state = vote;
    model->scratch = points.width + points.count * sizeof(Neighbour) / sizeof(double);
    decision_columns(&(Decision){vote->classes, true}, &model->outputs);
    return true;
}

/* One row's search. A row that is held out does not vote. */
typedef struct {
    const KdTree *tree;
    double neighbours;
    Voter absent;
    Neighbour *nearest;
    double *votes; /* by class */
} Poll;

/* False if these points may not be all that have a vote. */
static bool count_votes(const Electorate *vote, const Poll *poll, size_t count)
{
    const Neighbour *nearest = poll->nearest;
    double cast = 0;
    memset(poll->votes, 0, vote->classes->count * sizeof(double));
    for (size_t first = 0, end = 0; first < count && !weight_reaches(cast, poll->neighbours); first = end) {
        const double absent = first ? 0 : poll->absent.weight;
        double weight = -absent;
        for (; end < count && nearest[end].squared_distance == nearest[first].squared_distance; end++)
            weight += vote->voters[nearest[end].row].weight;
        if (end == count && count < poll->tree->count)
            return false;
        const double left = poll->neighbours - cast, share = weight > left ? left / weight : 1;
        for (size_t i = first; i < end; i++)
            poll->votes[vote->voters[nearest[i].row].class] += share * vote->voters[nearest[i].row].weight;
        if (absent > 0)
            poll->votes[poll->absent.class] = fmax(poll->votes[poll->absent.class] - share * absent, 0);
        cast += weight;
    }
    return true;
}

/* Without a row of weight w, a column's scatter falls by wN/(N - w) (x - mean)². */
static bool rescale_without(const Electorate *vote, const double *x, double weight, double *scales)
{
    const double rest = vote->total - weight;
    for (size_t j = 0; j < vote->tree->width; j++) {
        const double z = (x[j] - vote->means[j]) * scale_of(vote->deviations[j]),
                     kept = 1 - weight / rest * z * z;
        if (!(kept > LEAST_REMAINDER))
            return false;
        scales[j] = scale_of(vote->deviations[j] * sqrt(kept));
    }
    return true;
}

/* False if it takes a fit to the other rows. `tree` may come to be the one that is searched. */
static bool hold_out(const Electorate *vote, const Query *query, Poll *poll, KdTree *tree)
{
    const double weight = query->held_out->weight;
    if (weight == 0)
        return true;
    poll->absent = (Voter){weight, names_find_text(vote->classes, query->held_out->label)};
    poll->neighbours = neighbours_wanted(vote->options, vote->total - weight);
    if (vote->deviations) {
        *tree = *vote->tree;
        tree->scales = query->scratch;
        if (!rescale_without(vote, query->numbers, weight, tree->scales))
            return false;
        poll->tree = tree;
    }
    const bool alone = weight_reaches(weight, vote->class_weights[poll->absent.class]);
    return weight_reaches(vote->total - weight, poll->neighbours) && !(alone && vote->classes->count == 2);
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Electorate *vote = model->state;
    const size_t classes = vote->classes->count, points = vote->tree->count;
    Poll poll = {
        vote->tree, vote->neighbours, {0}, (Neighbour *)(query->scratch + vote->tree->width), query->out + 1};
    KdTree rescaled;
    if (query->held_out && !hold_out(vote, query, &poll, &rescaled))
        return QUERY_UNKNOWN;
    for (size_t count = vote->usual + (query->held_out != NULL);; count *= 2) {
        count = smaller(count, points);
        kd_tree_nearest(poll.tree, query->numbers, count, poll.nearest);
        if (!isfinite(poll.nearest->squared_distance))
            return QUERY_UNKNOWN;
        if (count_votes(vote, &poll, count))
            break;
    }
    for (size_t k = 0; vote->priors && k < classes; k++)
        if (poll.votes[k] > 0)
            poll.votes[k] *= vote->priors[k] /
                             (vote->class_weights[k] - (k == poll.absent.class ? poll.absent.weight : 0));
    const double total = sum_of(poll.votes, classes);
    query->out[0] = (double)index_of_largest(poll.votes, classes);
    for (size_t k = 0; k < classes; k++)
        poll.votes[k] /= total;
    return total > 0 ? QUERY_ANSWERED : QUERY_UNKNOWN;
}

const Family neighbours_family = {
    .name = "neighbours",
    .kind = FAMILY_CLASSIFIER,
    .options = OPTION(classifier, priors),
    .load = load,
    .predict = predict,
};
