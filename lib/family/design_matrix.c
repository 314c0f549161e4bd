#include "family/design_matrix.h"

#include "design/design_table.h"
#include "design/term_options.h"
#include "family/terms.h"

const OptionGroup design_matrix_option_group = {.defaults = &(const DesignMatrixOptions){0},
                                                .size = sizeof(DesignMatrixOptions)};

bool design_matrix_needs_levels(const Formula *formula)
{
    for (size_t f = 0; f < formula->factor_keys.count; f++)
        if (!formula->factors[f].intervals)
            return true;
    return false;
}

/* The summary is a design that has only its levels. */
static void *start(const Job *job, Error *error)
{
    (void)error;
    Design *design = NEW(Design, 1);
    design_begin(design, job->formula, job->placements);
    return design;
}

static void destroy(void *summary)
{
    design_free(summary);
    free(summary);
}

static bool add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    for (size_t f = 0; f < job->formula->factor_keys.count; f++)
        if (!rows_identify(rows, f, &((Design *)summary)->levels[f], ids, error))
            return false;
    return true;
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    for (size_t f = 0; f < job->formula->factor_keys.count; f++) {
        const Names *levels = &((const Design *)other)->levels[f];
        size_t index;
        for (size_t i = 0; i < levels->count; i++)
            if (!label_admit(&((Design *)summary)->levels[f], names_text(levels, i), &index, error))
                return false;
    }
    return true;
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const Formula *formula = job->formula;
    SCOPED(design_free) Design design = {0};
    if (formula->offsets.count)
        return fail_usage(error, "an offset has no column; leave it out, or write I() in its place");
    design_begin(&design, formula, job->placements);
    for (size_t f = 0; f < formula->factor_keys.count; f++) {
        const Names *intervals = formula->factors[f].intervals;
        names_add_all(&design.levels[f], intervals ? intervals : &((const Design *)summary)->levels[f]);
    }
    if (!design_sort_levels(&design, job->reporter, error) || !design_complete(&design, error))
        return false;
    SCOPED(names_free) Names constant = {0};
    SCOPED(buffer_free) Buffer listed = {0};
    design_list_constant_factors(&design, &constant);
    if (constant.count)
        report_warning(job->reporter, "left out as constant: %s", names_listed(&constant, &listed));
    design_save(&design, NULL, out);
    return true;
}

const Estimator design_matrix_estimator = {
    .name = "terms",
    .options = OPTION_GROUP(formula),
    .variables = VARIABLES_FACTORS,
    .start = start,
    .add = add,
    .merge = merge,
    .destroy = destroy,
    .solve = solve,
};

static bool is_input(const Design *design, size_t column)
{
    const Monomial monomial = monomials_at(&design->monomials, column);
    if (monomial.degree != 1 || design->columns[column].block)
        return false;
    const Feature *feature = &design->formula->features[monomial.features[0]];
    return !feature->basis && design->formula->variables.at[feature->variable].node->kind == NODE_NAME;
}

/* A fitted model's terms are those that it has estimates for. */
static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    (void)use;
    if (!table_has(table, "formula") && !table_has(table, "coefficient"))
        return fail(error, "this %s model has no terms; give a regression, or a model with a formula",
                    table->family);
    const Design *design = model_load_design(model, table, error);
    if (!design)
        return false;
    SCOPED(names_free) Names estimated = {0};
    table_names(table, "coefficient", FIELD_ROW, &estimated);
    table_names(table, "mean", FIELD_ROW, &estimated);
    ChosenTerms *terms = ARENA_NEW(&model->arena, ChosenTerms, 1);
    *terms = (ChosenTerms){design, 0, ARENA_NEW(&model->arena, size_t, design_width(design))};
    for (size_t j = 1; j < design_width(design); j++) {
        const bool left_out =
            estimated.count && names_find_text(&estimated, names_text(&design->names, j)) == NOT_FOUND;
        if (left_out || (design_matrix_options(options)->skips_inputs && is_input(design, j)))
            continue;
        terms->columns[terms->count++] = j;
        outputs_add(&model->outputs, "", names_at(&design->names, j), NULL);
    }
    model->state = terms;
    model->scratch = chosen_terms_scratch(terms);
    model_read_inputs(model, design);
    if (!terms->count)
        return fail(error,
                    "the terms add no column that the data lacks; give others, or use --prefix or --bare");
    return true;
}

static QueryStatus predict(const Model *model, const Query *query)
{
    return chosen_terms_evaluate(model->state, query, query->out);
}

const Family design_matrix_family = {
    .name = "terms", .kind = FAMILY_REGRESSION, .load = load, .predict = predict};
