/* Logistic models in use: the scores are 0 for the baseline and wₖᵀφ for the other classes. */
#include "design/design_table.h"
#include "design/weights.h"
#include "family/discriminant/decision.h"
#include "family/regression/softmax.h"
#include "family/terms.h"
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

bool softmax_check_offset(const Softmax *model, Error *error)
{
    if (model->design.formula->offsets.count && model->classes.count > 2)
        return fail(error, "an offset is for two classes, and there are %zu; leave it out",
                    model->classes.count);
    return true;
}

bool softmax_load(Softmax *model, const Table *table, const Formula *sibling, Error *error)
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
    if (!design_load(&model->design, table, sibling, error) || !softmax_check_offset(model, error))
        return false;
    const size_t n = design_width(&model->design);
    if (!memory_admits((double)n * (double)model->classes.count, error))
        return false;
    OWNED double *all = NEW(double, n * model->classes.count);
    if (!weights_get(&model->design, table, &model->classes, all, error))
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
    if (!softmax_load(&classifier->softmax, table, model->sibling, error))
        return false;
    model_adopt_design(model, design);
    const size_t n = design_width(design), count = softmax->classes.count;
    double *raw = ARENA_NEW(&model->arena, double, count *n);
    for (size_t k = 1; k < count; k++)
        design_move(design, design->frame, NULL, softmax->weights + (k - 1) * n, raw + k * n);
    for (size_t j = 1; j < n; j++)
        names_append(&classifier->terms, names_text(&design->names, j));
    classifier->planes = (Planes){&softmax->classes, &classifier->terms, raw};
    model->planes = &classifier->planes;
    classifier->decision =
        (Decision){&softmax->classes, true, prediction_options(options)->scores, model->planes};
    model_read_inputs(model, design);
    model->scratch = count + design_scratch(design);
    const char *target = table_text(table, "target");
    if (use == USE_DRAW)
        outputs_add(&model->outputs, "", target && *target ? target : "label", &softmax->classes);
    else
        decision_columns(&classifier->decision, &model->outputs);
    return true;
}

/* Leaves the classes' scores at the start of the scratch. */
static QueryStatus score_row(const Softmax *model, const Query *query)
{
    const Design *design = &model->design;
    double *scores = query->scratch;
    DesignRow row;
    const QueryStatus status =
        query_expand(query, design, design->frame, scores + model->classes.count, &row);
    scores[0] = 0;
    for (size_t k = 0; status == QUERY_ANSWERED && k < model->others.count; k++)
        scores[k + 1] = design_row_dot(&row, model->weights + k * design_width(design)) + row.offset;
    return status;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Classifier *classifier = model->state;
    const QueryStatus status = score_row(&classifier->softmax, query);
    return status == QUERY_ANSWERED ? decide(&classifier->decision, query->scratch, 0, query->out) : status;
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Softmax *parameters = &((const Classifier *)model->state)->softmax;
    const QueryStatus status = score_row(parameters, query);
    double *scores = query->scratch;
    if (status != QUERY_ANSWERED)
        return status;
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
