#include "report/plot/picture.h"

#include "family/discriminant/classifier_options.h"
#include "family/registry.h"
#include "report/plot/marginal.h"
#include "report/plot/options.h"
#include "report/scorecard.h"

/* NULL if it has none. */
static const Picture *picture_of_model(const Model *model)
{
    if (model->family->kind == FAMILY_CLASSIFIER)
        return &classes_picture;
    if (model->family->kind == FAMILY_REGRESSION)
        return &regression_picture;
    if (model->view == VIEW_ELLIPSES)
        return &clusters_picture;
    if (model->view == VIEW_CHANCES || model->view == VIEW_SHARES)
        return &shares_picture;
    return marginal_variables(model) ? &density_picture : NULL;
}

static bool is_of_unknowns(const Family *family)
{
    return family->kind == FAMILY_POSTERIOR || family->prior_only;
}

static bool has_residuals(const Family *family)
{
    return family->kind == FAMILY_REGRESSION ||
           option_set_has(family->options, option_row(OPTION(prediction, residuals)));
}

static bool has_quantiles(const Family *family) { return family->marginal && !family->prior_only; }
static bool draws_functions(const Family *family) { return family->predict_drawn; }

static bool takes_priors(const Family *family)
{
    return option_set_has(family->options, option_row(OPTION(classifier, priors)));
}

/* The first subject whose family fails the test, or NULL. A family that is unknown is refused as it loads. */
static const Subject *first_without(const Scene *scene, bool (*test)(const Family *))
{
    FOR_SUBJECTS (subject, scene) {
        const Family *family = family_of(subject->table);
        if (scorecard_is_table(subject->table) || (family && !test(family)))
            return subject;
    }
    return NULL;
}

static bool require(const Scene *scene, bool (*test)(const Family *), const char *option, const char *needs,
                    Error *error)
{
    const Subject *subject = first_without(scene, test);
    if (subject)
        return fail_usage(error, "%s does not apply to a %s model; it needs %s", option,
                          subject->table->family, needs);
    return true;
}

/* The models load with the options that give the most: a band, or discriminants, where they have them. */
static bool load_fully(Scene *scene, Error *error)
{
    const Options *given = &scene->task->options;
    const Option *priors = option_row(OPTION(classifier, priors));
    SCOPED(options_free) Options options = {0};
    if (options_argument(given, priors) &&
        (!require(scene, takes_priors, "--priors", "a classifier with class priors", error) ||
         !options_set(&options, priors, options_argument(given, priors), error)))
        return false;
    const OptionalReal interval = prediction_options(given)->interval;
    PredictionOptions *prediction = prediction_options_edit(&options);
    prediction->scores = true;
    prediction->interval = (OptionalReal){interval.value, true};
    if (scene_load(scene, &options, error))
        return true;
    prediction->interval = interval;
    return scene_load(scene, &options, error);
}

static const Picture *choose_by_loaded_models(Scene *scene, Error *error)
{
    const Picture *picture = NULL;
    if (!load_fully(scene, error))
        return NULL;
    FOR_SUBJECTS (subject, scene) {
        const Picture *own = picture_of_model(scene_model(scene, subject));
        if (!own || (picture && own != picture)) {
            error_set(error, STATUS_FAILED,
                      own ? "the %s model does not fit in one picture with the others; draw it apart"
                          : "a %s model has no picture; read it with prml-show",
                      subject->table->family);
            scene_blame(scene, subject, error);
            return NULL;
        }
        picture = own;
    }
    return picture;
}

/* A prior may be a plain density, so one posterior makes all the models distributions of unknowns. */
static const Picture *choose_by_models(Scene *scene, Error *error)
{
    const Picture *picture = NULL;
    FOR_SUBJECTS (subject, scene) {
        const Family *family = family_of(subject->table);
        if (family && is_of_unknowns(family))
            picture = &posterior_picture;
        else if (scorecard_is_table(subject->table))
            picture = table_has(subject->table, "null_accuracy") ? &by_group_picture : &confusion_picture;
    }
    return picture ? picture : choose_by_loaded_models(scene, error);
}

/* The warnings of --residuals are about columns that no picture has, so those of a plain load are given. */
static bool load_with_residuals(Scene *scene, Error *error)
{
    SCOPED(options_free) Options options = {0};
    return scene_load(scene, &options, error) &&
           options_set(&options, option_row(OPTION(prediction, residuals)), NULL, error) &&
           scene_load(scene, &options, error);
}

static const Picture *choose_residuals(Scene *scene, Error *error)
{
    if (!require(scene, has_residuals, "--kind residuals", "a regression, or a model of prml-fit logistic",
                 error))
        return NULL;
    return load_with_residuals(scene, error) ? &residuals_picture : NULL;
}

static const Picture *choose_quantiles(Scene *scene, Error *error)
{
    if (!first_without(scene, has_residuals))
        return load_with_residuals(scene, error) ? &residual_quantiles_picture : NULL;
    if (!require(scene, has_quantiles, "--kind qq", "only regressions, or only distributions of numbers",
                 error))
        return NULL;
    return scene_load(scene, &(Options){0}, error) ? &quantiles_picture : NULL;
}

static const Picture *choose_drawn(Scene *scene, Error *error)
{
    if (!require(scene, draws_functions, "--kind curves", "the posterior of a linear or logistic model",
                 error))
        return NULL;
    const Picture *picture = choose_by_loaded_models(scene, error);
    if (!picture)
        return NULL;
    return picture == &classes_picture ? &drawn_classes_picture : &drawn_curves_picture;
}

const Picture *picture_choose(Scene *scene, Error *error)
{
    switch (plot_options(&scene->task->options)->kind) {
    case KIND_RESIDUALS:
        return choose_residuals(scene, error);
    case KIND_QQ:
        return choose_quantiles(scene, error);
    case KIND_PATH:
        return &path_picture;
    case KIND_CURVES:
        return choose_drawn(scene, error);
    case KIND_JOINT:
        return &joint_picture;
    case KIND_ROC:
        return &roc_picture;
    case KIND_BY_GROUP:
        return &by_group_picture;
    default:
        return choose_by_models(scene, error);
    }
}
