#include "family/discriminant/over_frame.h"

#include "design/model_frame.h"
#include "family/component/part.h"
#include "family/terms.h"

static bool is_one_column(const Formula *formula, const Term *term)
{
    const Atom *atom = term->parts->atom;
    if (term->part_count > 1 || atom->logical)
        return false;
    return atom->factor != NOT_FOUND || (atom->piece_count == 1 && atom->pieces->monomial.degree == 1 &&
                                         !formula->features[atom->pieces->monomial.features[0]].basis);
}

bool frame_check_terms(const Formula *formula, Error *error)
{
    for (const Term *term = formula->terms; term < formula->terms + formula->term_count; term++)
        if (!is_one_column(formula, term))
            return fail_usage(
                error,
                "naive Bayes takes no products, powers, bases or bare comparisons, such as %.100s; "
                "use factor() or cut(), or write the columns with prml-terms",
                term->name);
    if (!formula->term_count || formula->offsets.count)
        return fail_usage(error,
                          "naive Bayes needs some terms, and has no use for an offset; correct the formula");
    return true;
}

typedef struct {
    Formula formula;
    Model inner; /* it borrows all that it has from the outer one, but for its inputs */
    Family family;
    const size_t *variables, *factors; /* by the inner model's: the formula's */
    size_t room;                       /* for the inner query's cells */
} OverFrame;

enum { DOUBLES_IN_NUMBER = (NUMBER_ROOM + sizeof(double) - 1) / sizeof(double) };

static void release(void *state)
{
    formula_free(&((OverFrame *)state)->formula);
    schema_free(&((OverFrame *)state)->inner.inputs);
}

/* The scratch has all the formula's variables, the chosen ones, their labels, and room to spell those. */
static QueryStatus predict(const Model *model, const Query *query)
{
    const OverFrame *over = model->state;
    const Formula *formula = &over->formula;
    const Cells cells = {query->numbers, query->labels};
    const size_t numbers = schema_variables(&over->inner.inputs)->count,
                 labels = schema_factors(&over->inner.inputs)->count;
    Query inner = *query;
    inner.numbers = query->scratch + formula->variables.count;
    double *texts = inner.numbers + numbers, *spellings = texts + DOUBLES_IN_TEXT * labels;
    inner.labels = (const Text *)(void *)texts;
    inner.scratch = query->scratch + over->room;
    if (!variables_evaluate(&formula->variables, &cells, query->scratch, query->error))
        return QUERY_FAILED;
    for (size_t j = 0; j < numbers; j++)
        inner.numbers[j] = query->scratch[over->variables[j]];
    for (size_t j = 0; j < labels; j++) {
        Text level;
        if (!factor_level(&formula->factors[over->factors[j]], &cells,
                          (char *)(spellings + DOUBLES_IN_NUMBER * j), &level, query->error))
            return QUERY_FAILED;
        memcpy(texts + DOUBLES_IN_TEXT * j, &level, sizeof level);
    }
    return over->inner.family->predict(&over->inner, &inner);
}

bool model_put_over_frame(Model *model, const Table *table, Error *error)
{
    OverFrame *over = arena_object(&model->arena, sizeof *over, release);
    over->inner = *model;
    model->inputs = (Schema){0};
    const Names *variables = schema_variables(&over->inner.inputs),
                *factors = schema_factors(&over->inner.inputs);
    SCOPED(inputs_free) Inputs known = {0};
    FOR_ENTRIES (i, table, "variable")
        names_add(strcmp(table_field(table, i, FIELD_COMPONENT), "text") == 0 ? &known.labels
                                                                              : &known.numbers,
                  table_field(table, i, FIELD_ROW));
    names_add_all(&known.labels, factors);
    Formula *formula = &over->formula;
    if (!formula_init(formula, table_text(table, "formula"), &known, TARGETS_IGNORED, error)) {
        error->status = STATUS_FAILED;
        return false;
    }
    over->variables = terms_locate(variables, &formula->variable_keys, &model->arena, error);
    over->factors = terms_locate(factors, &formula->factor_keys, &model->arena, error);
    over->room =
        formula->variables.count + variables->count + (DOUBLES_IN_TEXT + DOUBLES_IN_NUMBER) * factors->count;
    over->family = *model->family;
    over->family.predict = predict;
    model->family = &over->family;
    model->state = over;
    model->formula = formula;
    model->scratch += over->room;
    model_read_inputs(model, &(Design){formula});
    return over->variables && over->factors;
}
