/* Loading prml-lda's models. */
#include "family/discriminant/classifier.h"

#include <assert.h>
#include <math.h>

#include "num/matrix.h"

#define INTERCEPT "(intercept)"

/* A spreadsheet keeps 15 digits, so a product of two of its numbers may be off by half of this share. */
#define SPREADSHEET_ROUNDING 4e-14
/* The same, with room for the rounding of a Cholesky factorisation. */
#define FACTORED_ROUNDING 1e-12

static double *doubles(Model *model, size_t count) { return ARENA_NEW(&model->arena, double, count); }

/* Sets planes from the discriminants, for margins and boundaries. */
static void expose_planes(Model *model, Classifier *classifier)
{
    const Discriminants *linear = &classifier->linear;
    const size_t d = linear->width;
    double *coefficients = doubles(model, (d + 1) * linear->classes);
    for (size_t k = 0; k < linear->classes; k++) {
        coefficients[k * (d + 1)] = linear->offsets[k] - dot(linear->weights + k * d, linear->centre, d);
        memcpy(coefficients + k * (d + 1) + 1, linear->weights + k * d, d * sizeof(double));
    }
    Names *terms = arena_names(&model->arena);
    names_add_all(terms, schema_variables(&model->inputs));
    classifier->planes = (Planes){classifier->decision.classes, terms, coefficients};
    classifier->decision.planes = &classifier->planes;
    model->planes = &classifier->planes;
}

static ClassMeans class_means(Model *model, const Classifier *classifier, const double *priors)
{
    const size_t d = classifier->normals->shape.width, count = classifier->decision.classes->count;
    double *means = doubles(model, count * d);
    for (size_t k = 0; k < count; k++)
        memcpy(means + k * d, classifier->normals[k].mean, d * sizeof *means);
    return (ClassMeans){count, priors, means};
}

static void prepare_linear(Model *model, Classifier *classifier, const ClassMeans *means)
{
    const Normal *shared = classifier->normals;
    const size_t d = shared->shape.width, count = classifier->decision.classes->count;
    const double *centre;
    double *weights = class_means_whiten(means, shared, &centre, &model->arena);
    double *offsets = doubles(model, count), *gradient = doubles(model, d);
    for (size_t k = 0; k < count; k++) {
        offsets[k] = classifier->rule.log_priors[k] - dot(weights + k * d, weights + k * d, d) / 2;
        normal_whiten_transposed(shared, weights + k * d);
    }
    memcpy(gradient, centre, d * sizeof *gradient);
    normal_whiten(shared, gradient);
    classifier->shift = dot(gradient, gradient, d) / 2;
    normal_whiten_transposed(shared, gradient);
    classifier->gradient = gradient;
    classifier->linear = (Discriminants){count, d, centre, weights, offsets};
    discriminants_prepare(&classifier->linear, &model->arena);
    expose_planes(model, classifier);
}

/* The textbook's quadratic discriminant lacks the constant of the Gaussian's density. */
static void prepare_quadratic(Model *model, Classifier *classifier, Normal *normals)
{
    GaussianComponent *gaussian = ARENA_NEW(&model->arena, GaussianComponent, 1);
    GaussianDensities *densities = ARENA_NEW(&model->arena, GaussianDensities, 1);
    *gaussian = gaussian_component(&model->inputs, COVARIANCE_FULL, normals->shape, false);
    densities->normals = normals;
    assert(gaussian->base.scratch + classifier->rule.classes <= model->scratch);
    classifier->rule.component = &gaussian->base;
    classifier->rule.densities = densities;
    classifier->shift = (double)normals->shape.width * LOG_TWO_PI / 2;
}

/* Σ πₖΣₖ, factored. Each Σₖ is the sum of the outer products of its factor's columns. */
static Normal pool(Model *model, const Normal *normals, const double *priors, size_t count)
{
    const Shape shape = normals->shape;
    double *covariance = doubles(model, shape_size(shape));
    OWNED double *column = NEW(double, shape.width);
    for (size_t k = 0; k < count; k++) {
        for (size_t j = 0; j < (shape.diagonal ? 1 : shape.width); j++) {
            for (size_t i = 0; i < shape.width; i++)
                column[i] = normals[k].factor[shape.diagonal ? i : i * shape.width + j];
            scatter_add_outer(shape, covariance, priors[k], column);
        }
    }
    Normal pooled;
    normal_init(&pooled, shape, NULL, covariance);
    return pooled;
}

static void prepare_projection(Model *model, Classifier *classifier, const Normal *within,
                               const ClassMeans *means)
{
    const FisherAxes fisher = fisher_axes(within, means, &model->arena);
    const size_t rank = fisher.names->count;
    outputs_add_each(&model->outputs, "", fisher.names);
    classifier->linear =
        (Discriminants){rank, within->shape.width, fisher.centre, fisher.directions, doubles(model, rank)};
    discriminants_prepare(&classifier->linear, &model->arena);
    classifier->projecting = true;
}

static Classifier *begin_loading(Model *model, const Table *table, const char *parameter,
                                 const Options *options, Error *error)
{
    Classifier *classifier = ARENA_NEW(&model->arena, Classifier, 1);
    const Names *classes = classes_load(table, parameter, &model->arena, error);
    classifier->decision = (Decision){.classes = classes, .scores = prediction_options(options)->scores};
    model->state = classifier;
    return classes ? classifier : NULL;
}

/*
 * Whether `coefficients`, an intercept b and weights w, are this class's discriminant. The test is that
 * Σw = μ and b = ln π - w·μ/2, to the rounding of the terms. Solving for w instead would magnify the rounding
 * of an ill-conditioned Σ. The size of the terms is bounded through |Σᵢⱼ| ≤ σᵢσⱼ.
 */
static bool is_discriminant(const Normal *normal, double prior, const double *coefficients)
{
    const size_t d = normal->shape.width;
    const double *weights = coefficients + 1;
    OWNED double *sds = NEW(double, d);
    OWNED double *product = NEW(double, d);
    double size = 0;
    for (size_t i = 0; i < d; i++) {
        const size_t length = normal->shape.diagonal ? 1 : i + 1, first = i + 1 - length;
        const double *row = normal->factor + shape_diagonal(normal->shape, i) + 1 - length;
        sds[i] = sqrt(dot(row, row, length));
        size += sds[i] * fabs(weights[i]);
        add_scaled(product + first, weights[i], row, length);
    }
    normal_colour(normal, product);
    for (size_t i = 0; i < d; i++)
        if (fabs(product[i] - normal->mean[i]) > FACTORED_ROUNDING * sds[i] * size)
            return false;
    if (prior == 0)
        return true;
    const double intercept = log(prior) - dot(weights, normal->mean, d) / 2;
    return fabs(coefficients[0] - intercept) <= FACTORED_ROUNDING * (1 - log(prior) + size * size);
}

/* Whether the `coefficient` rows follow from the rest of the model. */
static bool coefficients_agree(const Table *table, const Names *classes, const Names *variables,
                               const Normal *normals, const double *priors)
{
    SCOPED(names_free) Names terms = {0};
    names_add(&terms, INTERCEPT);
    names_add_all(&terms, variables);
    if (terms.count != variables->count + 1)
        return true; /* a variable has the intercept's name, so the rows cannot be told apart */
    /* A class whose prior is 0 has an empty intercept. */
    SCOPED(table_free) Table known = {0};
    FOR_ENTRIES (i, table, "coefficient")
        if (!isnan(table->entries[i].value))
            table_put_entry(&known, NULL, table, i);
    OWNED double *coefficients = allocate(classes->count, terms.count * sizeof(double));
    Error ignored;
    if (!table_get_array(&known, "coefficient", (Axes){classes, &terms, .sparse = true}, coefficients,
                         &ignored))
        return false;
    for (size_t k = 0; k < classes->count; k++)
        if (!is_discriminant(&normals[k], priors[k], coefficients + k * terms.count))
            return false;
    return true;
}

static bool expose_gaussians(Model *model, const Classifier *classifier, const Names *variables,
                             const Table *table, Error *error)
{
    const Names *classes = classifier->decision.classes;
    ClassGaussians *gaussians = ARENA_NEW(&model->arena, ClassGaussians, 1);
    Names *names = arena_names(&model->arena);
    double *priors = doubles(model, classes->count);
    names_add_all(names, variables);
    *gaussians = (ClassGaussians){classes, names, classifier->normals, priors};
    model->gaussians = gaussians;
    return table_get_array(table, "prior", (Axes){classes}, priors, error);
}

static bool prepare_for_gaps(Model *model, Classifier *classifier, Normal *normals, Error *error)
{
    const size_t count = classifier->decision.classes->count;
    if (!normals_invert(&model->arena, normals, count, error))
        return false;
    classifier->takes_gaps = true;
    model->scratch = normals_completion_room(normals->shape, count) + count;
    if (normals[0].factor == normals[1].factor) {
        Normal *at_origin = ARENA_NEW(&model->arena, Normal, 1);
        *at_origin = normals[0];
        at_origin->mean = doubles(model, normals->shape.width);
        classifier->at_origin = at_origin;
    }
    return true;
}

static bool load_gaussians(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    Classifier *classifier = begin_loading(model, table, "prior", options, error);
    if (!classifier)
        return false;
    const Names *classes = classifier->decision.classes;
    const size_t count = classes->count;
    Names *variables = use == USE_DRAW ? arena_names(&model->arena) : &model->inputs.numbers[ROLE_VARIABLE];
    model->unnamed = !table_variables(table, "mean", variables);
    model->scratch = variables->count + count;
    double *priors = doubles(model, count);
    if (!table_get_probabilities(table, "prior", (Axes){classes}, count, priors, error))
        return false;
    Normal *normals = normals_load(&model->arena, table, classes, variables, use, error);
    if (!normals)
        return false;
    classifier->normals = normals;
    if (!expose_gaussians(model, classifier, variables, table, error))
        return false;
    if (table_has(table, "coefficient") && !coefficients_agree(table, classes, variables, normals, priors))
        model->warning =
            "the \"coefficient\" rows disagree with the \"prior\", \"mean\" and \"covariance\" rows, "
            "which are the ones that predictions use; edit those, and delete the \"coefficient\" rows";
    if (!priors_apply(options, classes, priors, error))
        return false;
    classifier->rule = bayes_rule_of(priors, count, &model->arena);
    const ClassMeans means = class_means(model, classifier, priors);
    if (fitting_options(options)->holds_out &&
        !classifier_prepare_holding_out(model, classifier, &means, table, options, error))
        return false;
    if (predictions_take_gaps(options) && !prepare_for_gaps(model, classifier, normals, error))
        return false;
    const bool shared = normals[0].factor == normals[1].factor;
    if (use == USE_DRAW) {
        outputs_add_each(&model->outputs, "", variables);
        classes_name_draws(&model->outputs, table, classes);
    } else if (discriminant_options(options)->project) {
        const Normal within = shared ? normals[0] : pool(model, normals, priors, count);
        prepare_projection(model, classifier, &within, &means);
        if (!model->outputs.names.count)
            return fail(error, "the classes have one mean, so there is nothing to project on");
    } else {
        if (shared)
            prepare_linear(model, classifier, &means);
        else
            prepare_quadratic(model, classifier, normals);
        classifier->decision.probabilities = true;
        decision_columns(&classifier->decision, &model->outputs);
    }
    return true;
}

/*
 * Far from 0 an intercept cancels against its weights, so a fitted model also has each class's score at a
 * centre, and predictions start from there. That would silently undo an edit of the coefficients, so the two
 * must agree, to the rounding of the terms. `offsets` holds the intercepts, and is given the scores.
 */
static bool read_centre(const Table *table, const Names *classes, const Names *variables,
                        const double *weights, double *centre, double *offsets, Error *error)
{
    const size_t d = variables->count;
    OWNED double *scores = NEW(double, classes->count);
    if (!table_get_array(table, "centre", (Axes){.rows = variables}, centre, error) ||
        !table_get_array(table, "score_at_centre", (Axes){classes}, scores, error))
        return false;
    for (size_t k = 0; k < classes->count; k++) {
        const double implied = offsets[k] + dot(weights + k * d, centre, d);
        double size = fabs(offsets[k]) + fabs(scores[k]);
        for (size_t j = 0; j < d; j++)
            size += fabs(weights[k * d + j] * centre[j]);
        if (fabs(implied - scores[k]) > SPREADSHEET_ROUNDING * size)
            return fail(error,
                        "the \"coefficient\" rows of class \"%.60s\" disagree with the \"centre\" and "
                        "\"score_at_centre\" rows; to use edited coefficients, delete those rows",
                        names_at(classes, k));
        offsets[k] = scores[k];
    }
    return true;
}

static bool load_coefficients(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)use;
    Classifier *classifier = begin_loading(model, table, "coefficient", options, error);
    if (!classifier)
        return false;
    const Names *classes = classifier->decision.classes;
    SCOPED(names_free) Names terms = {0};
    names_add(&terms, INTERCEPT);
    table_names(table, "coefficient", FIELD_ROW, &terms);
    for (size_t j = 1; j < terms.count; j++)
        schema_add(&model->inputs, names_at(&terms, j), ROLE_VARIABLE, COLUMN_NUMBER);
    const size_t d = terms.count - 1, count = classes->count;
    if (!memory_admits((double)count * (double)terms.count, error))
        return false;
    double *weights = doubles(model, count * terms.count);
    double *centre = doubles(model, d), *offsets = doubles(model, count);
    if (!table_get_array(table, "coefficient", (Axes){classes, &terms}, weights, error))
        return false;
    for (size_t k = 0; k < count; k++) {
        offsets[k] = weights[k * terms.count];
        memmove(weights + k * d, weights + k * terms.count + 1, d * sizeof *weights);
    }
    if (table_has(table, "centre") &&
        !read_centre(table, classes, schema_variables(&model->inputs), weights, centre, offsets, error))
        return false;
    classifier->linear = (Discriminants){count, d, centre, weights, offsets};
    classifier->decision.scores = true;
    model->scratch = d + count;
    discriminants_prepare(&classifier->linear, &model->arena);
    expose_planes(model, classifier);
    if (!prediction_options(options)->scores)
        classifier->decision.planes = NULL;
    decision_columns(&classifier->decision, &model->outputs);
    return true;
}

#define GAUSSIAN_CLASS_OPTIONS                                                                  \
    OPTIONS(OPTION(prediction, scores), OPTION(prediction, impute), OPTION(classifier, priors), \
            OPTION(discriminant, project))

const Family lda_family = {.name = "lda",
                           .kind = FAMILY_CLASSIFIER,
                           .accepts_gaps = true,
                           .options = GAUSSIAN_CLASS_OPTIONS,
                           .load = load_gaussians,
                           .predict = classifier_predict,
                           .draw = classifier_draw};
const Family qda_family = {.name = "qda",
                           .kind = FAMILY_CLASSIFIER,
                           .accepts_gaps = true,
                           .options = GAUSSIAN_CLASS_OPTIONS,
                           .load = load_gaussians,
                           .predict = classifier_predict,
                           .draw = classifier_draw};
const Family least_squares_family = {.name = "least-squares",
                                     .kind = FAMILY_CLASSIFIER,
                                     .options = OPTION(prediction, scores),
                                     .load = load_coefficients,
                                     .predict = classifier_predict};
const Family perceptron_family = {.name = "perceptron",
                                  .kind = FAMILY_CLASSIFIER,
                                  .options = OPTION(prediction, scores),
                                  .load = load_coefficients,
                                  .predict = classifier_predict};
