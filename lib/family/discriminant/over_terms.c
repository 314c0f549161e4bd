/*
 * With a formula, the variables of a discriminant are its terms, and those are not known until the last level
 * has been seen. So the summary is a Gram for each class. Solving turns them into the means and scatters of
 * the terms, which the plain estimator takes as if a shard had brought them.
 */
#include "family/discriminant/over_terms.h"

#include "design/design_table.h"
#include "family/covariance.h"
#include "family/discriminant/classifier_options.h"
#include "family/discriminant/stored_terms.h"
#include "solve/system.h"

typedef struct {
    Names labels;
    Gram **grams;
    size_t capacity;
} ClassGrams;

static void *start(const Job *job, Error *error)
{
    (void)job;
    (void)error;
    return NEW(ClassGrams, 1);
}

static void destroy(void *summary)
{
    ClassGrams *classes = summary;
    for (size_t k = 0; k < classes->labels.count; k++)
        gram_destroy(classes->grams[k]);
    names_free(&classes->labels);
    free(classes->grams);
    free(classes);
}

/* Finds a class's Gram, or adds it. NULL on failure. */
static Gram *gram_of(const Job *job, ClassGrams *classes, Text label, Error *error)
{
    const size_t known = classes->labels.count;
    const double dense = (double)job->formula->blocks[0].monomials.count;
    size_t k;
    const bool admitted = label_admit(&classes->labels, label, &k, error);
    if (k < known)
        return classes->grams[k];
    RESERVE(classes->grams, classes->capacity, k + 1);
    const bool fits = admitted && memory_admits((double)known * dense * dense, error);
    classes->grams[k] = fits ? gram_new(job->formula, job->placements, false, error) : NULL;
    return classes->grams[k];
}

static bool add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    SCOPED(names_free) Names seen = {0};
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    if (!rows_identify(rows, schema_place(job->schema, ROLE_TARGET, COLUMN_LABEL), &seen, ids, error))
        return false;
    OWNED size_t *starts = NEW(size_t, seen.count + 1);
    OWNED uint32_t *order = order_by_id(ids, rows->count, seen.count, starts);
    SCOPED(row_list_free) RowList list = {0};
    for (size_t k = 0; k < seen.count; k++) {
        list.count = 0;
        for (size_t i = starts[k]; i < starts[k + 1]; i++)
            row_list_add(&list, rows, order[i]);
        const Rows members = row_list_view(&list, rows->levels);
        Gram *gram = gram_of(job, summary, names_text(&seen, k), error);
        if (!gram || !gram_add(gram, &members, error))
            return false;
    }
    return true;
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    const ClassGrams *theirs = other;
    for (size_t k = 0; k < theirs->labels.count; k++) {
        Gram *gram = gram_of(job, summary, names_text(&theirs->labels, k), error);
        if (!gram || !gram_merge(gram, theirs->grams[k], error))
            return false;
    }
    return true;
}

/* A stat_class row gives each class a number, and its Gram's rows start with stat_NUMBER_. */
static void save(const Job *job, const void *summary, Table *out)
{
    (void)job;
    const ClassGrams *classes = summary;
    for (size_t k = 0; k < classes->labels.count; k++) {
        SCOPED(buffer_free) Buffer prefix = {0};
        buffer_printf(&prefix, "stat_%zu_", k + 1);
        table_put(out, "stat_class", names_at(&classes->labels, k), NULL, NULL, (double)k + 1);
        gram_save(classes->grams[k], buffer_string(&prefix), out);
    }
}

static bool restore(const Job *job, void *summary, const Table *table, Error *error)
{
    FOR_ENTRIES (i, table, "stat_class") {
        SCOPED(buffer_free) Buffer prefix = {0};
        buffer_printf(&prefix, "stat_%.0f_", table->entries[i].value);
        Gram *gram = gram_of(job, summary, text_of(table_field(table, i, FIELD_COMPONENT)), error);
        if (!gram || !gram_restore(gram, buffer_string(&prefix), table, error))
            return false;
    }
    if (!table_has(table, "stat_class"))
        return fail(error, "the model lacks its statistics; fit it again");
    return true;
}

/* Sets a class's mean, as moments.h has it, and adds its scatter about that. */
static void take_moments(const System *raw, Shape shape, double *mean, double *scatter)
{
    const size_t d = shape.width;
    mean[0] = system_weight(raw);
    for (size_t i = 0; i < d; i++) {
        const Wide average = wide_divide(system_product(raw, i + 1, 0), system_product(raw, 0, 0));
        mean[1 + i] = average.high;
        mean[1 + d + i] = average.low;
        scatter[shape_diagonal(shape, i)] += system_scatter(raw, i + 1);
        for (size_t j = i + 1; !shape.diagonal && j < d; j++)
            scatter[i * d + j] += wide_add_product(system_product(raw, i + 1, j + 1), wide_negated(average),
                                                   system_product(raw, j + 1, 0))
                                      .high;
    }
}

static bool put_moments(const Job *job, const ClassGrams *classes, const Design *design, const Names *terms,
                        Table *out, Error *error)
{
    const Shape shape = covariance_shape(covariance_options(job->options)->form, terms->count);
    const bool separate = !classifier_is_pooled(job->options);
    const size_t count = classes->labels.count, scatter_count = separate ? count : 1;
    /* An entry of a table is three doubles. */
    if (!memory_admits(4 * (double)scatter_count * (double)shape_size(shape), error))
        return false;
    OWNED double *means = NEW(double, count *mean_size(shape));
    OWNED double *scatters = NEW(double, scatter_count *shape_size(shape));
    for (size_t k = 0; k < count; k++) {
        SCOPED(system_free) System raw = {0};
        system_init(&raw, design, classes->grams[k], classes->grams[k], FRAME_RAW, COLUMNS_FOR_SPARSITY);
        if (!system_is_finite(&raw, error))
            return false;
        take_moments(&raw, shape, means + k * mean_size(shape),
                     scatters + (separate ? k : 0) * shape_size(shape));
    }
    means_save(out, &classes->labels, terms, means);
    table_put_array(out, "stat_scatter", axes_of_shape(shape, separate ? &classes->labels : NULL, terms),
                    scatters);
    return true;
}

static bool solve_plainly(const Job *job, const Table *moments, Table *out, Error *error)
{
    void *summary = lda_estimator.start(job, error);
    if (!summary)
        return false;
    const bool ok =
        lda_estimator.restore(job, summary, moments, error) && lda_estimator.solve(job, summary, out, error);
    lda_estimator.destroy(summary);
    return ok;
}

static bool solve(const Job *job, const void *summary, Table *out, Error *error)
{
    const ClassGrams *classes = summary;
    SCOPED(gram_release) Gram *all = gram_new(job->formula, job->placements, false, error);
    for (size_t k = 0; all && k < classes->labels.count; k++)
        if (!gram_merge(all, classes->grams[k], error))
            return false;
    SCOPED(design_free) Design design = {0};
    if (!all || !gram_design(all, &design, job->reporter, error))
        return false;
    SCOPED(schema_free) Schema schema = {0};
    if (!classifier_terms_schema(job, &design, &schema, error))
        return false;
    const Job plain = {job->options, &schema, job->reporter, .estimates_only = job->estimates_only};
    SCOPED(table_free) Table moments = {0};
    if (!put_moments(job, classes, &design, schema_variables(&schema), &moments, error) ||
        !solve_plainly(&plain, &moments, out, error))
        return false;
    design_save(&design, NULL, out);
    return true;
}

void lda_adapt_to_formula(Estimator *estimator, const Options *options)
{
    if (!classifier_has_terms(options))
        return;
    estimator->variables = VARIABLES_FACTORS;
    estimator->check_formula = classifier_check_formula;
    estimator->start = start;
    estimator->add = add;
    estimator->merge = merge;
    estimator->destroy = destroy;
    estimator->solve = solve;
    estimator->save = save;
    estimator->restore = restore;
}
