/*
 * prml-lda's models in use. With c the priors' mean of the class means, LDA's discriminant is
 * δₖ = (μₖ - c)ᵀΣ⁻¹(x - c) - ½(μₖ - c)ᵀΣ⁻¹(μₖ - c) + ln πₖ, plus cᵀΣ⁻¹(x - c) + ½cᵀΣ⁻¹c, which no class
 * changes.
 */
#include <math.h>

#include "family/covariance.h"
#include "family/discriminant/decision.h"
#include "num/matrix.h"

typedef struct {
    Decision decision;
    Discriminants linear; /* no weights for QDA; under --project, Fisher's directions */
    bool projecting;
    const double *common;  /* Σ⁻¹c, then ½cᵀΣ⁻¹c */
    const Normal *normals; /* by class */
    const double *log_priors, *cumulative_priors;
    Planes planes;
} Classifier;

/* Sets planes from the discriminants, for margins and boundaries. */
static void expose_planes(Model *model, Classifier *classifier)
{
    const Discriminants *linear = &classifier->linear;
    const size_t d = linear->width;
    double *coefficients = ARENA_NEW(&model->arena, double, (d + 1) * linear->classes);
    for (size_t k = 0; k < linear->classes; k++) {
        coefficients[k * (d + 1)] = linear->offsets[k] - dot(linear->weights + k * d, linear->centre, d);
        memcpy(coefficients + k * (d + 1) + 1, linear->weights + k * d, d * sizeof(double));
    }
    Names *terms = arena_names(&model->arena);
    names_add_all(terms, schema_variables(&model->inputs));
    classifier->planes = (Planes){classifier->decision.classes, terms, coefficients};
    model->planes = classifier->decision.planes = &classifier->planes;
}

/* The rows L⁻¹(μₖ - c), for a covariance LLᵀ; sets the discriminants' centre to c. */
static double *whitened_means(Model *model, Classifier *classifier, const Normal *within,
                              const double *priors)
{
    const size_t d = within->shape.width, count = classifier->decision.classes->count;
    double *centre = ARENA_NEW(&model->arena, double, d), *rows = ARENA_NEW(&model->arena, double, count *d);
    for (size_t k = 0; k < count; k++)
        add_scaled(centre, priors[k], classifier->normals[k].mean, d);
    for (size_t k = 0; k < count; k++) {
        for (size_t j = 0; j < d; j++)
            rows[k * d + j] = classifier->normals[k].mean[j] - centre[j];
        normal_whiten(within, rows + k * d);
    }
    classifier->linear = (Discriminants){count, d, centre, rows, NULL};
    return rows;
}

static void prepare_linear(Model *model, Classifier *classifier, const double *priors)
{
    const Normal *shared = classifier->normals;
    const size_t d = shared->shape.width, count = classifier->decision.classes->count;
    double *weights = whitened_means(model, classifier, shared, priors);
    double *offsets = ARENA_NEW(&model->arena, double, count),
           *common = ARENA_NEW(&model->arena, double, d + 1);
    for (size_t k = 0; k < count; k++) {
        offsets[k] = classifier->log_priors[k] - dot(weights + k * d, weights + k * d, d) / 2;
        normal_whiten_transposed(shared, weights + k * d);
    }
    normal_whiten(shared, memcpy(common, classifier->linear.centre, d * sizeof *common));
    common[d] = dot(common, common, d) / 2;
    normal_whiten_transposed(shared, common);
    classifier->linear.offsets = offsets;
    classifier->common = common;
    expose_planes(model, classifier);
}

/* Σ πₖΣₖ, factored. */
static Normal pool(Model *model, const Normal *normals, const double *priors, size_t count)
{
    const Shape shape = normals->shape;
    double *covariance = ARENA_NEW(&model->arena, double, shape_size(shape));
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

/* Fisher's directions are the principal axes of the whitened class means (PRML 4.1.6). */
static void prepare_projection(Model *model, Classifier *classifier, const Normal *within,
                               const double *priors)
{
    const size_t d = within->shape.width, count = classifier->decision.classes->count;
    const double *means = whitened_means(model, classifier, within, priors);
    const size_t rows = smaller(count, d), wanted = smaller(count - 1, d);
    double *axes = ARENA_NEW(&model->arena, double, rows *d);
    OWNED double *lengths = NEW(double, rows);
    for (size_t k = 0; k < count; k++) {
        if (count > d)
            scatter_add_outer((Shape){d, false}, axes, priors[k], means + k * d);
        else
            add_scaled(axes + k * d, sqrt(priors[k]), means + k * d, d);
    }
    if (count > d)
        mirror_upper(axes, d);
    orthogonalise_rows(axes, rows, d, lengths);
    size_t rank = 0;
    for (; rank < wanted && lengths[rank] > 1e-12 * lengths[0]; rank++) {
        double *axis = axes + rank * d;
        const double scale =
            (dot(axis, means, d) > 0 ? -1 : 1) / lengths[rank]; /* the first class lies below 0 */
        for (size_t j = 0; j < d; j++)
            axis[j] *= scale;
        normal_whiten_transposed(within, axis);
        SCOPED(buffer_free) Buffer number = {0};
        buffer_printf(&number, "%zu", rank + 1);
        outputs_add(&model->outputs, "ld", buffer_string(&number), NULL);
    }
    classifier->linear =
        (Discriminants){rank, d, classifier->linear.centre, axes, ARENA_NEW(&model->arena, double, rank)};
    classifier->projecting = true;
}

static Classifier *begin_loading(Model *model, const Table *table, const char *parameter,
                                 const Options *options, Error *error)
{
    Classifier *classifier = ARENA_NEW(&model->arena, Classifier, 1);
    Names *classes = arena_names(&model->arena);
    table_names(table, parameter, FIELD_COMPONENT, classes);
    classifier->decision = (Decision){.classes = classes, .scores = prediction_options(options)->scores};
    model->state = classifier;
    if (classes->count >= 2)
        return classifier;
    error_set(error, STATUS_FAILED, "the model needs a \"%s\" for each of two or more classes; add them",
              parameter);
    return NULL;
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
    double *priors = ARENA_NEW(&model->arena, double, 3 * count), *logs = priors + count,
           *totals = logs + count;
    if (!table_get_probabilities(table, "prior", (Axes){classes}, count, priors, error) ||
        !priors_apply(options, classes, priors, error))
        return false;
    const Normal *normals = classifier->normals =
        normals_load(&model->arena, table, classes, variables, use, error);
    if (!normals)
        return false;
    for (size_t k = 0; k < count; k++) {
        logs[k] = log(priors[k]);
        totals[k] = priors[k] + (k ? totals[k - 1] : 0);
    }
    classifier->log_priors = logs;
    classifier->cumulative_priors = totals;
    const bool shared = normals[0].factor == normals[1].factor;
    if (use == USE_DRAW) {
        const char *target = table_text(table, "target");
        outputs_add_each(&model->outputs, "", variables);
        outputs_add(&model->outputs, "", target && *target ? target : "label", classes);
    } else if (discriminant_options(options)->project) {
        const Normal within = shared ? normals[0] : pool(model, normals, priors, count);
        prepare_projection(model, classifier, &within, priors);
    } else {
        if (shared)
            prepare_linear(model, classifier, priors);
        classifier->decision.probabilities = true;
        decision_columns(&classifier->decision, &model->outputs);
    }
    return model->outputs.names.count ||
           fail(error, "the classes have one mean, so there is nothing to project on");
}

static bool load_least_squares(Model *model, const Table *table, const Options *options, Use use,
                               Error *error)
{
    (void)use;
    Classifier *classifier = begin_loading(model, table, "coefficient", options, error);
    if (!classifier)
        return false;
    const Names *classes = classifier->decision.classes;
    SCOPED(names_free) Names terms = {0};
    names_add(&terms, "(intercept)");
    table_names(table, "coefficient", FIELD_ROW, &terms);
    for (size_t j = 1; j < terms.count; j++)
        schema_add(&model->inputs, names_at(&terms, j), ROLE_VARIABLE, COLUMN_NUMBER);
    const size_t d = terms.count - 1, count = classes->count;
    if (!memory_admits((double)count * (double)terms.count, error))
        return false;
    double *weights = ARENA_NEW(&model->arena, double, count *terms.count);
    double *centre = ARENA_NEW(&model->arena, double, d), *offsets = ARENA_NEW(&model->arena, double, count);
    if (!table_get_array(table, "coefficient", (Axes){classes, &terms}, weights, error))
        return false;
    for (size_t k = 0; k < count; k++) {
        offsets[k] = weights[k * terms.count];
        memmove(weights + k * d, weights + k * terms.count + 1, d * sizeof *weights);
    }
    if (table_has(table, "centre") &&
        !(table_get_array(table, "centre", (Axes){.rows = schema_variables(&model->inputs)}, centre, error) &&
          table_get_array(table, "score_at_centre", (Axes){classes}, offsets, error)))
        return false;
    classifier->linear = (Discriminants){count, d, centre, weights, offsets};
    classifier->decision.scores = true;
    model->scratch = d + count;
    expose_planes(model, classifier);
    if (!prediction_options(options)->scores)
        classifier->decision.planes = NULL;
    decision_columns(&classifier->decision, &model->outputs);
    return true;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Classifier *classifier = model->state;
    const size_t d = schema_variables(&model->inputs)->count;
    double *scores = classifier->projecting ? query->out : query->scratch + d, shift = 0;
    if (classifier->linear.weights)
        discriminants_at(&classifier->linear, query->numbers, query->scratch, scores);
    if (classifier->projecting)
        return QUERY_ANSWERED;
    if (classifier->common && classifier->decision.scores)
        shift = dot(classifier->common, query->scratch, d) + classifier->common[d];
    for (size_t k = 0; !classifier->linear.weights && k < classifier->decision.classes->count; k++) {
        const Normal *normal = &classifier->normals[k];
        scores[k] = classifier->log_priors[k] -
                    (normal->log_determinant + normal_distance(normal, query->numbers, query->scratch)) / 2;
    }
    return decide(&classifier->decision, scores, shift, query->out);
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Classifier *classifier = model->state;
    const size_t k =
        random_category(query->random, classifier->cumulative_priors, classifier->decision.classes->count);
    normal_draw(&classifier->normals[k], query->random, query->out);
    query->out[classifier->normals->shape.width] = (double)k;
    return QUERY_ANSWERED;
}

const Family lda_family = {
    .name = "lda",
    .kind = FAMILY_CLASSIFIER,
    .options = OPTIONS(OPTION(prediction, scores), OPTION(classifier, priors), OPTION(discriminant, project)),
    .load = load_gaussians,
    .predict = predict,
    .draw = draw};
const Family qda_family = {
    .name = "qda",
    .kind = FAMILY_CLASSIFIER,
    .options = OPTIONS(OPTION(prediction, scores), OPTION(classifier, priors), OPTION(discriminant, project)),
    .load = load_gaussians,
    .predict = predict,
    .draw = draw};
const Family least_squares_family = {.name = "least-squares",
                                     .kind = FAMILY_CLASSIFIER,
                                     .options = OPTION(prediction, scores),
                                     .load = load_least_squares,
                                     .predict = predict};
