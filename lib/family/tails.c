#include "family/tails.h"

#include "family/inference/diagnostics.h"

typedef struct Tails {
    const Names *subjects;
    size_t first; /* among the outputs */
    size_t pairs; /* of cdf and tail: none, one for each subject, or one for the radius */
    bool radial;
    size_t level_count;
    double *levels;
    Diagnostics observer; /* of a regression's targets */
} Tails;

static bool is_radial(const Family *family, const Names *subjects)
{
    return family->radius && subjects->count > 1;
}

void tails_name_columns(Outputs *outputs, const Family *family, const Names *subjects, const Options *options)
{
    const PredictionOptions *asked = prediction_options(options);
    const Names none = {0}, *tailed = is_radial(family, subjects) ? &none : subjects;
    for (size_t j = 0; asked->tail && j < larger(tailed->count, 1); j++) {
        outputs_add_about(outputs, "cdf", tailed, j, NULL);
        outputs_add_about(outputs, "tail", tailed, j, NULL);
    }
    for (size_t j = 0; j < subjects->count; j++) {
        for (size_t i = 0; i < asked->quantiles.count; i++) {
            SCOPED(buffer_free) Buffer room = {0};
            const char *name = table_numbered_name("quantile_", asked->quantiles.values[i], &room);
            outputs_add_about(outputs, name, subjects, j, NULL);
        }
    }
}

static bool refuse(const Family *family, const Options *options, Error *error)
{
    if (family->improper)
        return fail_usage(error, "a %s model has no quantiles or tails, since %s", family->name,
                          family->improper);
    return fail_usage(error, "--%s does not apply to this %s model, which gives no distribution of a number",
                      prediction_options(options)->tail ? "tail" : "quantiles", family->name);
}

bool tails_check(const Family *family, const Options *options, Error *error)
{
    if (options_given(options, TAIL_OPTIONS) && !family->conditional && !family->marginal)
        return refuse(family, options, error);
    return true;
}

bool tails_load(Model *model, const Options *options, Error *error)
{
    const PredictionOptions *asked = prediction_options(options);
    const Family *family = model->family;
    if (!options_given(options, TAIL_OPTIONS))
        return true;
    const Names *subjects = family->conditional ? model->targets : model->variables;
    if (!tails_check(family, options, error))
        return false;
    if (!subjects || model->unknown_count)
        return refuse(family, options, error);
    Tails *tails = ARENA_NEW(&model->arena, Tails, 1);
    *tails = (Tails){subjects, model->outputs.names.count, .radial = is_radial(family, subjects),
                     .level_count = asked->quantiles.count,
                     .levels = ARENA_NEW(&model->arena, double, asked->quantiles.count)};
    if (asked->tail)
        tails->pairs = tails->radial ? 1 : subjects->count;
    for (size_t i = 0; i < tails->level_count; i++)
        tails->levels[i] = asked->quantiles.values[i];
    tails_name_columns(&model->outputs, family, subjects, options);
    model->tails = tails;
    if (family->conditional && asked->tail)
        return diagnostics_read_targets(&tails->observer, model, subjects, error);
    return true;
}

/* A Gaussian's squared distance is χ². That of a t gives a beta variate, whose smaller side keeps its digits.
 */
static double radius_probability(Radius radius, Tail tail)
{
    const double distance = radius.squared_distance;
    if (radius.cells == 0)
        return NAN;
    if (isinf(radius.dof))
        return gamma_probability(distance / 2, radius.cells / 2, tail);
    if (distance < radius.dof)
        return beta_probability(distance / (radius.dof + distance), radius.cells / 2, radius.dof / 2, tail);
    return beta_probability(radius.dof / (radius.dof + distance), radius.dof / 2, radius.cells / 2,
                            tail_opposite(tail));
}

/* `distribution` is NULL if the row has none. */
static bool put_tails(const Model *model, const Query *query, size_t subject,
                      const Distribution *distribution)
{
    const Tails *tails = model->tails;
    double x, *out = query->out + tails->first + 2 * subject;
    if (!model->family->conditional)
        x = query->numbers[subject];
    else if (!diagnostics_observe(&tails->observer, model, query, subject, &x))
        return false;
    if (distribution && !isnan(x))
        x = support_wrap(distribution_support(distribution), x);
    for (Tail tail = TAIL_LOWER; tail <= TAIL_UPPER; tail++)
        out[tail] = distribution ? distribution_probability(distribution, x, tail) : NAN;
    return true;
}

static bool answer_subject(const Model *model, const Query *query, size_t subject)
{
    const Tails *tails = model->tails;
    SCOPED(arena_free) Arena arena = {0};
    Distribution distribution;
    bool known = true;
    if (model->family->conditional)
        known = model->family->conditional(model, query, subject, &distribution);
    else
        distribution = model_marginal(model, &(MarginalQuery){subject, 0, query->numbers, &arena});
    double *quantiles = query->out + tails->first + 2 * tails->pairs + subject * tails->level_count;
    for (size_t i = 0; i < tails->level_count; i++)
        quantiles[i] = known ? distribution_quantile(&distribution, tails->levels[i], TAIL_LOWER) : NAN;
    if (!tails->pairs || tails->radial)
        return true;
    return put_tails(model, query, subject, known ? &distribution : NULL);
}

bool tails_answer(const Model *model, const Query *query)
{
    const Tails *tails = model->tails;
    if (tails->pairs && tails->radial) {
        const Radius radius = model->family->radius(model, query);
        for (Tail tail = TAIL_LOWER; tail <= TAIL_UPPER; tail++)
            query->out[tails->first + tail] = radius_probability(radius, tail);
    }
    for (size_t j = 0; (tails->level_count || !tails->radial) && j < tails->subjects->count; j++)
        if (!answer_subject(model, query, j))
            return false;
    return true;
}
