/* Logistic models in use: the scores are 0 for the baseline and wₖᵀφ for the other classes. */
#include "family/discriminant/decision.h"
#include "family/regression/softmax.h"
#include "num/matrix.h"
#include "num/normal.h"

void softmax_free(Softmax *model)
{
    design_free(&model->design);
    names_free(&model->classes);
    names_free(&model->others);
    free(model->active);
    free(model->weights);
}

/* A hand-written model may show its baseline as a first class of zeros, or not name it at all. */
static const char *baseline_of(const Table *table, const Names *listed)
{
    if (table_has(table, "baseline"))
        return table_text(table, "baseline");
    bool zeros = listed->count > 1;
    FOR_ENTRIES (i, table, "coefficient")
        zeros &= table->entries[i].value == 0 ||
                 strcmp(table_field(table, i, FIELD_COMPONENT), names_at(listed, 0)) != 0;
    return zeros ? names_at(listed, 0) : names_find(listed, "1") == 0 ? "0" : "other";
}

bool softmax_load(Softmax *model, const Table *table, Error *error)
{
    SCOPED(names_free) Names listed = {0};
    if (!table_is(table, "logistic"))
        return fail(error, "--init is a %s model; give a logistic one", table->family);
    table_names(table, "coefficient", FIELD_COMPONENT, &listed);
    if (listed.count)
        names_add(&model->classes, baseline_of(table, &listed));
    names_add_all(&model->classes, &listed);
    if (model->classes.count < 2)
        return fail(error, "the model needs \"coefficient\" rows for a class besides the baseline; add them");
    for (size_t k = 1; k < model->classes.count; k++)
        names_append(&model->others, names_text(&model->classes, k));
    if (!design_load(&model->design, table, error))
        return false;
    const size_t n = design_width(&model->design);
    if (!memory_admits((double)n * (double)model->classes.count, error))
        return false;
    OWNED double *all = NEW(double, n * model->classes.count);
    if (!design_get_weights(&model->design, table, &model->classes, all, error))
        return false;
    model->weights = duplicate(all + n, softmax_size(model), sizeof *all);
    for (size_t k = 0; k < model->others.count; k++)
        add_scaled(model->weights + k * n, -1, all, n);
    model->active = NEW(bool, n);
    FOR_ENTRIES (i, table, "coefficient") {
        const size_t column = names_find(&model->design.names, table_field(table, i, FIELD_ROW));
        if (column != NOT_FOUND)
            model->active[column] = true;
    }
    return true;
}

typedef struct {
    Softmax softmax;
    Decision decision;
    Names terms;
    Planes planes;
} Classifier;

static void release(void *contents)
{
    Classifier *classifier = contents;
    softmax_free(&classifier->softmax);
    names_free(&classifier->terms);
}

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    Classifier *classifier = arena_object(&model->arena, sizeof *classifier, release);
    const Softmax *softmax = &classifier->softmax;
    const Design *design = &softmax->design;
    model->state = classifier;
    if (!softmax_load(&classifier->softmax, table, error))
        return false;
    const size_t n = design_width(design), count = softmax->classes.count;
    double *raw = ARENA_NEW(&model->arena, double, count *n);
    for (size_t k = 1; k < count; k++)
        design_move(design, design->frame, NULL, softmax->weights + (k - 1) * n, raw + k * n);
    for (size_t j = 1; j < n; j++)
        names_append(&classifier->terms, names_text(&design->names, j));
    classifier->planes = (Planes){&softmax->classes, &classifier->terms, raw};
    classifier->decision = (Decision){&softmax->classes, true, prediction_options(options)->scores,
                                      model->planes = &classifier->planes};
    schema_add_names(&model->inputs, &design->variables, ROLE_VARIABLE, COLUMN_NUMBER);
    schema_add_names(&model->inputs, &design->factors, ROLE_VARIABLE, COLUMN_LABEL);
    model->scratch = n + larger(count, design_scratch(design));
    const char *target = table_text(table, "target");
    if (use == USE_DRAW)
        outputs_add(&model->outputs, "", target && *target ? target : "label", &softmax->classes);
    else
        decision_columns(&classifier->decision, &model->outputs);
    return true;
}

/* NULL for a level that the model lacks. */
static double *scores_of(const Softmax *model, const Query *query)
{
    const size_t n = design_width(&model->design);
    double *scores = query->scratch + n;

    if (!design_row(&model->design, model->design.frame, query->numbers, query->labels, scores,
                    query->scratch))
        return NULL;
    scores[0] = 0;
    multiply(model->weights, model->others.count, n, query->scratch, scores + 1);
    return scores;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Classifier *classifier = model->state;
    const double *scores = scores_of(&classifier->softmax, query);
    if (!scores)
        return QUERY_UNKNOWN;
    return decide(&classifier->decision, scores, 0, query->out);
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Softmax *parameters = &((const Classifier *)model->state)->softmax;
    double *scores = scores_of(parameters, query);
    if (!scores)
        return QUERY_UNKNOWN;
    softmax(scores, parameters->classes.count);
    for (size_t k = 1; k < parameters->classes.count; k++)
        scores[k] += scores[k - 1];
    query->out[0] = (double)random_category(query->random, scores, parameters->classes.count);
    return QUERY_ANSWERED;
}

const Family logistic_family = {.name = "logistic",
                                .kind = FAMILY_CLASSIFIER,
                                .options = OPTIONS(OPTION(prediction, scores), OPTION(drawing, at)),
                                .load = load,
                                .predict = predict,
                                .draw = draw};
