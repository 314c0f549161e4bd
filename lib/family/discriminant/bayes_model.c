/*
 * The models of --of and --method naive in use: p(Cₖ | x) ∝ πₖ p(x | Cₖ), where each class's density is a
 * model of its own family. Naive Bayes has two such densities in a class, of the numbers and of the labels.
 */
#include "family/discriminant/class_tables.h"
#include "family/discriminant/decision.h"
#include "family/discriminant/over_frame.h"
#include "family/distribution/categories.h"
#include "family/distribution/independent.h"
#include "family/registry.h"

enum { MOST_DENSITIES = 2 };

typedef struct {
    Decision decision;
    BayesRule rule;
    size_t densities;
    Part *parts[MOST_DENSITIES]; /* each by class */
    Names **levels;              /* by column of labels: those that some class has */
    size_t room;                 /* for a query of any part */
} BayesModel;

static void release(void *contents)
{
    BayesModel *bayes = contents;
    for (size_t i = 0; i < bayes->densities; i++) {
        for (size_t k = 0; k < bayes->rule.classes; k++)
            part_free(&bayes->parts[i][k]);
        free(bayes->parts[i]);
    }
}

static bool check_family(const char *name, const Options *options, Use use, Error *error)
{
    if (!name || !family_is_fitted_density(name))
        return fail(error, "the model needs an \"of\" row that names a density of prml-fit; correct it");
    const Family *family = family_find(name);
    if (use == USE_DRAW && !family->draw)
        return fail(error, "a %s density gives no distribution to draw from; fit another kind", name);
    return parts_check_use(family, "a classifier", options, error);
}

/* The first class names the variables. */
static bool load_part(Part *parts, size_t k, const Options *options, Use use, Error *error)
{
    if (!part_load(&parts[k], k ? part_variables(parts) : NULL, options, use, error))
        return false;
    if (parts[k].numbers != parts->numbers)
        return fail(error, "its trials differ from the first class's; give them alike");
    if (use == USE_PREDICT && !options_given(options, OPTIONS(OPTION(fitting, cv), OPTION(fitting, online))))
        independent_tabulate(&parts[k].model);
    return true;
}

static bool load_density(Model *model, BayesModel *bayes, const char *family, const Table *table,
                         const Options *options, Use use, Error *error)
{
    const Names *classes = bayes->decision.classes;
    SCOPED(class_tables_free) ClassTables tables = {0};
    if (!check_family(family, options, use, error) ||
        !class_tables_split(&tables, classes, family, table, error))
        return false;
    Part *parts = bayes->parts[bayes->densities++] = NEW(Part, classes->count);
    for (size_t k = 0; k < classes->count; k++) {
        parts[k].table = tables.tables[k];
        tables.tables[k] = (Table){0};
        if (!load_part(parts, k, options, use, error))
            return error->status == STATUS_USAGE
                       ? false
                       : fail_within(error, "class \"%.60s\": ", names_at(classes, k));
        bayes->room = larger(bayes->room, part_room(&parts[k]));
        model->warning = model->warning ? model->warning : parts[k].model.warning;
    }
    schema_add_all(&model->inputs, &parts->model.inputs);
    model->unnamed |= parts->model.unnamed;
    model->reject = model->reject ? model->reject : parts->model.reject;
    if (use == USE_DRAW)
        parts_name_draws(model, parts, classes->count);
    return true;
}

static void list_levels(Model *model, BayesModel *bayes, const Table *table)
{
    const Names *columns = schema_factors(&model->inputs);
    bayes->levels = ARENA_NEW(&model->arena, Names *, columns->count);
    for (size_t j = 0; j < columns->count; j++) {
        SCOPED(table_free) Table own = {0};
        categories_select(table, "p", columns->count > 1 ? names_at(columns, j) : "", &own);
        bayes->levels[j] = arena_names(&model->arena);
        table_names(&own, "p", FIELD_ROW, bayes->levels[j]);
    }
}

static bool load_densities(Model *model, BayesModel *bayes, const Table *table, const Options *options,
                           Use use, Error *error)
{
    if (!table_is(table, "naive"))
        return load_density(model, bayes, table_text(table, "of"), table, options, use, error);
    const bool has_labels = table_has(table, "p"), has_numbers = table_has(table, "mean") || !has_labels;
    return (!has_numbers || load_density(model, bayes, "gaussian", table, options, use, error)) &&
           (!has_labels || load_density(model, bayes, "categorical", table, options, use, error));
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    const Names *classes = classes_load(table, "prior", &model->arena, error);
    const double *priors = classes ? priors_load(table, options, classes, &model->arena, error) : NULL;
    if (!priors)
        return false;
    BayesModel *bayes = arena_object(&model->arena, sizeof *bayes, release);
    bayes->decision = (Decision){classes, true, prediction_options(options)->scores};
    bayes->rule = bayes_rule_of(priors, classes->count, &model->arena);
    model->state = bayes;
    if (!load_densities(model, bayes, table, options, use, error))
        return false;
    list_levels(model, bayes, table);
    model->scratch = bayes->room + classes->count + DOUBLES_IN_TEXT * schema_factors(&model->inputs)->count;
    if (use == USE_DRAW)
        classes_name_draws(&model->outputs, table, classes);
    else
        decision_columns(&bayes->decision, &model->outputs);
    const bool has_frame = use == USE_PREDICT && table_is(table, "naive") && table_has(table, "formula");
    return !has_frame || model_put_over_frame(model, table, error);
}

/* A level that no class has tells nothing of the class, so it is taken as missing. Returns whether there is
 * one. */
static bool blank_new_levels(const Model *model, const Text *labels, double *room)
{
    const BayesModel *bayes = model->state;
    bool any = false;
    for (size_t j = 0; j < schema_factors(&model->inputs)->count; j++) {
        const bool is_new = labels[j].length && names_find_text(bayes->levels[j], labels[j]) == NOT_FOUND;
        const Text label = is_new ? text_of("") : labels[j];
        memcpy(room + DOUBLES_IN_TEXT * j, &label, sizeof label);
        any |= is_new;
    }
    return any;
}

/* The scratch has a part's room, the scores, and then the labels. */
static QueryStatus predict(const Model *model, const Query *query)
{
    const BayesModel *bayes = model->state;
    double *scores = query->scratch + bayes->room, *labels = scores + bayes->rule.classes;
    const bool has_new_level = blank_new_levels(model, query->labels, labels);
    const Observation row = {query->numbers, (const Text *)(void *)labels};
    for (size_t k = 0; k < bayes->rule.classes; k++) {
        scores[k] = bayes->rule.log_priors[k];
        for (size_t i = 0; i < bayes->densities && scores[k] > -INFINITY; i++) {
            const Query own = part_query(&bayes->parts[i][k], row, query->scratch);
            scores[k] += part_log_density(&bayes->parts[i][k], &own);
        }
        if (isnan(scores[k]))
            return QUERY_UNKNOWN;
    }
    const QueryStatus status = decide(&bayes->decision, scores, 0, query->out);
    return status == QUERY_ANSWERED && has_new_level ? QUERY_ANSWERED_WITHOUT_LEVEL : status;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const BayesModel *bayes = model->state;
    const size_t k = bayes_rule_draw(&bayes->rule, query->random);
    QueryStatus status = QUERY_ANSWERED;
    size_t column = 0;
    for (size_t i = 0; status == QUERY_ANSWERED && i < bayes->densities; i++) {
        status = part_draw(&bayes->parts[i][k], model, column, query);
        column += part_variables(bayes->parts[i])->count;
    }
    query->out[column] = (double)k;
    return status;
}

#define BAYES_VERBS \
    .kind = FAMILY_CLASSIFIER, .accepts_gaps = true, .load = load, .predict = predict, .draw = draw
#define BAYES_OPTIONS OPTION(prediction, scores), OPTION(classifier, priors)

const Family bayes_family = {
    .name = "bayes", .options = OPTIONS(BAYES_OPTIONS, OPTION(drawing, at)), BAYES_VERBS};
const Family naive_family = {.name = "naive", .options = OPTIONS(BAYES_OPTIONS), BAYES_VERBS};
