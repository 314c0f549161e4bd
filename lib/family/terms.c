#include "family/terms.h"

#include "design/design_table.h"

void model_adopt_design(Model *model, const Design *design)
{
    model->formula = design->formula;
    model->levels = design->open_levels ? NULL : design->levels;
}

Design *model_load_design(Model *model, const Table *table, Error *error)
{
    Design *design = arena_design(&model->arena);
    if (!design_load(design, table, model->sibling, error))
        return NULL;
    model_adopt_design(model, design);
    return design;
}

bool model_has_formula(const Model *model) { return model->formula && !model->formula->recipe; }

const Names *model_levels(const Model *model, const char *input)
{
    for (size_t f = 0; model->levels && f < model->formula->factor_keys.count; f++) {
        const Node *node = model->formula->factors[f].node;
        if (node->kind == NODE_NAME && node->is_text && strcmp(node->text, input) == 0)
            return model->levels[f].count ? &model->levels[f] : NULL;
    }
    return NULL;
}

static void release_formula(void *formula) { formula_free(formula); }

const Formula *model_whole_formula(const Model *model, TargetUse use, Arena *arena, Error *error)
{
    const Formula *terms = model->formula;
    Formula *whole = arena_object(arena, sizeof *whole, release_formula);
    return formula_init(whole, terms->syntax.text, &terms->inputs, use, error) ? whole : NULL;
}

void regression_targets(const Table *table, Names *targets)
{
    const char *named = table_text(table, "target");
    table_names(table, "coefficient", FIELD_COMPONENT, targets);
    if (!targets->count && table_has(table, "levels"))
        table_names(table, "target", FIELD_COMPONENT, targets);
    if (!targets->count)
        names_add(targets, named && *named ? named : "y");
}

void model_read_inputs(Model *model, const Design *design)
{
    schema_add_names(&model->inputs, &design->formula->inputs.numbers, ROLE_VARIABLE, COLUMN_NUMBER);
    schema_add_names(&model->inputs, &design->formula->inputs.labels, ROLE_VARIABLE, COLUMN_LABEL);
}

QueryStatus query_expand(const Query *query, const Design *design, const Frame *frame, double *scratch,
                         DesignRow *row)
{
    const Cells cells = {query->numbers, query->labels};
    const ExpansionStatus status = design_expand(design, frame, &cells, scratch, row, query->error);
    return status == EXPANSION_DONE     ? QUERY_ANSWERED
           : status == EXPANSION_FAILED ? QUERY_FAILED
                                        : QUERY_UNKNOWN;
}

size_t chosen_terms_scratch(const ChosenTerms *terms)
{
    return design_width(terms->design) + design_scratch(terms->design);
}

QueryStatus chosen_terms_evaluate(const ChosenTerms *terms, const Query *query, double *out)
{
    const size_t width = design_width(terms->design);
    DesignRow row;
    const QueryStatus status = query_expand(query, terms->design, NULL, query->scratch + width, &row);
    if (status != QUERY_ANSWERED)
        return status;
    design_row_spread_out(&row, width, query->scratch);
    for (size_t j = 0; j < terms->count; j++) {
        out[j] = query->scratch[terms->columns[j]];
        if (!isfinite(out[j])) {
            error_set(query->error, STATUS_FAILED, "the term %.100s overflows in this row; rescale the data",
                      names_at(&terms->design->names, terms->columns[j]));
            return QUERY_FAILED;
        }
    }
    return QUERY_ANSWERED;
}

size_t *terms_locate(const Names *wanted, const Names *terms, Arena *arena, Error *error)
{
    size_t *places = ARENA_NEW(arena, size_t, wanted->count);
    for (size_t j = 0; j < wanted->count; j++) {
        places[j] = names_find_text(terms, names_text(wanted, j));
        if (places[j] == NOT_FOUND) {
            error_set(error, STATUS_FAILED, "\"%.60s\" is none of the formula's terms; correct the model",
                      names_at(wanted, j));
            return NULL;
        }
    }
    return places;
}

bool terms_check_support(Rejection *reject, const Options *options, const Schema *schema,
                         const double *numbers, Error *error)
{
    size_t column;
    const char *cause = reject ? reject(options, schema, numbers, &column) : NULL;
    if (cause)
        return fail(error, "%.100s is %.15g, which %s", schema_number_name(schema, column), numbers[column],
                    cause);
    return true;
}

typedef struct {
    ChosenTerms terms;
    Model inner; /* it borrows all that it has from the outer one, but for its inputs */
    Family family;
    ClassGaussians gaussians;
    const Options *options;
} OverTerms;

static void release_over_terms(void *state) { schema_free(&((OverTerms *)state)->inner.inputs); }

static QueryStatus predict_over_terms(const Model *model, const Query *query)
{
    const OverTerms *over = model->state;
    Query inner = *query;
    inner.numbers = query->scratch + chosen_terms_scratch(&over->terms);
    inner.scratch = inner.numbers + over->terms.count;
    const QueryStatus status = chosen_terms_evaluate(&over->terms, query, inner.numbers);
    if (status != QUERY_ANSWERED)
        return status;
    if (!terms_check_support(over->inner.reject, over->options, &over->inner.inputs, inner.numbers,
                             query->error))
        return QUERY_FAILED;
    return over->inner.family->predict(&over->inner, &inner);
}

bool model_put_over_terms(Model *model, const Table *table, const Options *options, Error *error)
{
    OverTerms *over = arena_object(&model->arena, sizeof *over, release_over_terms);
    over->inner = *model;
    over->options = options;
    model->inputs = (Schema){0};
    model->reject = NULL;
    const Names *variables = schema_variables(&over->inner.inputs);
    const Design *design = model_load_design(model, table, error);
    if (!design)
        return false;
    over->terms = (ChosenTerms){design, variables->count,
                                terms_locate(variables, &design->names, &model->arena, error)};
    if (!over->terms.columns)
        return false;
    over->family = *model->family;
    over->family.predict = predict_over_terms;
    model->family = &over->family;
    model->state = over;
    model->scratch += chosen_terms_scratch(&over->terms) + variables->count;
    model_read_inputs(model, design);
    if (model->gaussians) {
        over->gaussians = *model->gaussians;
        over->gaussians.of_terms = schema_factors(&model->inputs)->count ||
                                   !names_equal(variables, schema_variables(&model->inputs));
        model->gaussians = &over->gaussians;
    }
    return true;
}
