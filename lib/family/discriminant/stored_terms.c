#include "family/discriminant/stored_terms.h"

#include "base/mapped_store.h"
#include "design/design_table.h"
#include "family/discriminant/classifier_options.h"
#include "family/terms.h"

bool classifier_check_formula(const Job *job, Error *error)
{
    if (job->formula->offsets.count)
        return fail_usage(error, "a discriminant has no use for an offset; leave it out");
    return true;
}

void classifier_adapt_to_terms(Estimator *estimator, const Options *options)
{
    if (!classifier_has_terms(options))
        return;
    estimator->variables = VARIABLES_FACTORS;
    estimator->check_formula = classifier_check_formula;
    estimator->reject = NULL;
}

bool classifier_terms_schema(const Job *job, Design *design, Schema *schema, Error *error)
{
    if (design_width(design) == 1)
        return fail(error, "the formula gives no term that varies; a discriminant needs one");
    design_set_frame(design, NULL);
    for (size_t j = 1; j < design_width(design); j++)
        schema_add(schema, names_at(&design->names, j), ROLE_VARIABLE, COLUMN_NUMBER);
    schema_add_names(schema, schema_targets(job->schema), ROLE_TARGET, COLUMN_LABEL);
    return true;
}

/* Each row has the terms as its numbers, and the class as its one label. */
typedef struct {
    MappedStore mapped;
    const DesignBinding *binding;
    size_t target;
} TermStore;

static Rows expand(const MappedStore *store, const Rows *rows, ChunkRoom *room)
{
    const TermStore *terms = (const TermStore *)store;
    const Design *design = terms->binding->design;
    const size_t width = design_width(design);
    RESERVE(room->numbers, room->capacity, width + design_scratch(design));
    for (size_t row = 0; row < rows->count; row++) {
        DesignRow sparse;
        design_expand_bound(terms->binding, NULL, rows, row, room->numbers + width, &sparse);
        design_row_spread_out(&sparse, width, room->numbers);
        const Rows one = {1,
                          width - 1,
                          room->numbers + 1,
                          rows->weights ? rows->weights + row : NULL,
                          1,
                          rows->labels + row * rows->label_columns + terms->target};
        row_list_add(&room->list, &one, 0);
    }
    return row_list_view(&room->list, store->store.levels);
}

typedef struct {
    const Job *job;
    Rejection *reject;
    bool fine;
    Error *error;
} TermCheck;

static void check_chunk(void *context, void *part, const Rows *rows)
{
    (void)part;
    TermCheck *check = context;
    const Job *job = check->job;
    for (size_t at = 0; check->fine && at < rows->count * rows->stride; at++)
        if (!isfinite(rows->numbers[at]))
            check->fine = fail(check->error, "the term %.100s overflows; rescale the data",
                               schema_number_name(job->schema, at % rows->stride));
    for (size_t row = 0; check->fine && row < rows->count; row++)
        check->fine =
            terms_check_support(check->reject, job->options, job->schema, rows_at(rows, row), check->error);
}

static bool survey_design(const Job *job, const Store *rows, Design *design, Error *error)
{
    design_begin(design, job->formula, job->placements);
    for (size_t f = 0; f < job->formula->factor_keys.count; f++)
        if (!store_list_levels(rows, f, &design->levels[f], error))
            return false;
    return design_sort_levels(design, job->reporter, error) && design_complete(design, error);
}

bool classifier_fit_terms(ClassifierFit *fit, Rejection *reject, const Job *job, const Store *rows,
                          Table *out, Error *error)
{
    if (!job->formula)
        return fit(job, rows, out, error);
    SCOPED(design_free) Design design = {0};
    SCOPED(design_binding_free) DesignBinding binding = {0};
    SCOPED(schema_free) Schema schema = {0};
    if (!survey_design(job, rows, &design, error) || !classifier_terms_schema(job, &design, &schema, error) ||
        !design_bind(&binding, &design, job->formula, rows->levels, error))
        return false;
    TermStore terms = {mapped_store(rows, expand), &binding,
                       schema_place(job->schema, ROLE_TARGET, COLUMN_LABEL)};
    const Store *expanded = &terms.mapped.store;
    terms.mapped.store.levels += terms.target;
    const Job plain = {job->options, &schema, job->reporter, job->given,
                       .estimates_only = job->estimates_only};
    TermCheck check = {&plain, reject, true, error};
    if (!expanded->run(expanded, &(Pass){&check, .commit = check_chunk}, error) || !check.fine ||
        !fit(&plain, expanded, out, error))
        return false;
    design_save(&design, NULL, out);
    return true;
}
