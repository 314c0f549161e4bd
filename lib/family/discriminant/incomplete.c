/*
 * A step of EM completes each row under its own class's Gaussian, and the plain estimator solves the expected
 * moments as if they had been seen. A step uses only the variables that the model before it kept.
 */
#include "family/discriminant/incomplete.h"

#include "family/component/gaussian.h"
#include "family/discriminant/classes.h"
#include "family/discriminant/over_terms.h"
#include "family/distribution/parameters.h"
#include "family/elliptical/expectation.h"

/* A model that a step starts from or arrives at. */
typedef struct {
    Schema schema;  /* its variables in the data's order, and the target */
    size_t *places; /* of those among the data's */
    Names *classes;
    Normal *normals;
    double *priors;
} StepModel;

typedef struct {
    Arena arena;
    const StepModel *from; /* NULL for a first guess */
    Classes *classes;
    double log_likelihood;
} Summary;

static void release_model(void *model) { schema_free(&((StepModel *)model)->schema); }

/* NULL on failure. */
static StepModel *read_model(const Job *job, const Table *table, Arena *arena, Error *error)
{
    if (!word_listed("lda qda naive", table->family) || table_has(table, "formula")) {
        error_set(error, STATUS_FAILED, "this is a %s model; give an lda or qda model without a formula",
                  table->family);
        return NULL;
    }
    const Names *all = schema_variables(job->schema);
    StepModel *model = arena_object(arena, sizeof *model, release_model);
    Names *kept = arena_names(arena);
    table_names(table, "mean", FIELD_ROW, kept);
    model->places = ARENA_NEW(arena, size_t, all->count);
    for (size_t j = 0; j < all->count; j++) {
        model->places[schema_variables(&model->schema)->count] = j;
        if (!kept->count || names_find_text(kept, names_text(all, j)) != NOT_FOUND)
            schema_add(&model->schema, names_at(all, j), ROLE_VARIABLE, COLUMN_NUMBER);
    }
    schema_add_names(&model->schema, schema_targets(job->schema), ROLE_TARGET, COLUMN_LABEL);
    model->classes = arena_names(arena);
    table_names(table, "prior", FIELD_COMPONENT, model->classes);
    const size_t count = model->classes->count;
    model->priors = ARENA_NEW(arena, double, count);
    if (!table_get_probabilities(table, "prior", (Axes){model->classes}, count, model->priors, error))
        return NULL;
    model->normals =
        normals_load(arena, table, model->classes, schema_variables(&model->schema), USE_PREDICT, error);
    return model->normals && normals_invert(arena, model->normals, count, error) ? model : NULL;
}

/* The job of the plain estimator. */
static Job plain_job(const Job *job, const Summary *summary)
{
    return (Job){job->options, summary->from ? &summary->from->schema : job->schema, job->reporter,
                 .estimates_only = job->estimates_only};
}

static void destroy(void *contents)
{
    Summary *summary = contents;
    if (summary->classes)
        classes_destroy(summary->classes);
    arena_free(&summary->arena);
    free(summary);
}

static void *start(const Job *job, Error *error)
{
    Summary *summary = NEW(Summary, 1);
    if (job->sibling)
        summary->from = ((const Summary *)job->sibling)->from;
    else if (job->given)
        summary->from = read_model(job, job->given, &summary->arena, error);
    const Job plain = plain_job(job, summary);
    if (job->given && !summary->from)
        error_prefix(error, "--init: ");
    else
        summary->classes = lda_estimator.start(&plain, error);
    if (summary->classes)
        return summary;
    destroy(summary);
    return NULL;
}

static bool expect_class(void *context, size_t k, const Rows *rows, const uint32_t *chosen, size_t count,
                         Error *error)
{
    Summary *summary = context;
    const StepModel *from = summary->from;
    const GaussianSummaries *moments = summary->classes->summaries;
    const size_t d = moments->shape.width,
                 own = names_find_text(from->classes, names_text(&summary->classes->labels, k));
    if (own == NOT_FOUND)
        return fail(error, "the --init model lacks the class \"%.60s\"; fit it to rows of every class",
                    names_at(&summary->classes->labels, k));
    OWNED double *numbers = allocate(count, (d + 1) * sizeof(double));
    double *weights = numbers + count * d;
    for (size_t i = 0; i < count; i++) {
        weights[i] = rows_weight(rows, chosen[i]);
        for (size_t j = 0; j < d; j++)
            numbers[i * d + j] = rows_at(rows, chosen[i])[from->places[j]];
    }
    EllipticalTotals totals = {0};
    elliptical_expect(&(Elliptical){&from->normals[own], INFINITY}, &(Rows){count, d, numbers, weights},
                      moments->shape, gaussian_summary_mean(moments, k), gaussian_summary_scatter(moments, k),
                      &totals);
    summary->log_likelihood += totals.log_likelihood + totals.weight * log(from->priors[own]);
    return true;
}

static bool add(const Job *job, void *contents, const Rows *rows, Error *error)
{
    Summary *summary = contents;
    if (!summary->from)
        return classes_add(job, summary->classes, rows, error);
    return classes_share_out(job, summary->classes, rows, expect_class, summary, error);
}

static bool merge(const Job *job, void *summary, const void *other, Error *error)
{
    Summary *ours = summary;
    const Summary *theirs = other;
    ours->log_likelihood += theirs->log_likelihood;
    return classes_merge(job, ours->classes, theirs->classes, error);
}

static bool has_settled(const Job *job, const StepModel *before, const Table *solved)
{
    SCOPED(arena_free) Arena arena = {0};
    Error ignored;
    const StepModel *after = before ? read_model(job, solved, &arena, &ignored) : NULL;
    bool settled = after && names_equal(before->classes, after->classes) &&
                   names_equal(schema_variables(&before->schema), schema_variables(&after->schema));
    for (size_t k = 0; settled && k < after->classes->count; k++)
        settled = normals_agree(&before->normals[k], &after->normals[k]) &&
                  fabs(after->priors[k] - before->priors[k]) < 1e-12;
    return settled;
}

static void warn_of_left_out(const Job *job, const Names *kept)
{
    const Names *all = schema_variables(job->schema);
    SCOPED(names_free) Names others = {0};
    SCOPED(buffer_free) Buffer listed = {0};
    for (size_t j = 0; j < all->count; j++)
        if (names_find_text(kept, names_text(all, j)) == NOT_FOUND)
            names_append(&others, names_text(all, j));
    if (others.count)
        report_warning(job->reporter, "left out as constant or dependent%s: %s",
                       iteration_options(job->options)->init ? ", or as absent from the --init model" : "",
                       names_listed(&others, &listed));
}

static bool solve(const Job *job, const void *contents, Table *out, Error *error)
{
    const Summary *summary = contents;
    const Job plain = plain_job(job, summary);
    if (!lda_estimator.solve(&plain, summary->classes, out, error))
        return false;
    warn_of_left_out(job, schema_variables(plain.schema));
    table_set_value(out, "log_likelihood", summary->log_likelihood);
    table_put_value(out, "converged", has_settled(job, summary->from, out));
    return true;
}

static void save(const Job *job, const void *contents, Table *out)
{
    const Summary *summary = contents;
    classes_save(job, summary->classes, out);
    table_put_value(out, "stat_log_likelihood", summary->log_likelihood);
}

static bool restore(const Job *job, void *contents, const Table *table, Error *error)
{
    Summary *summary = contents;
    return classes_restore(job, summary->classes, table, error) &&
           parameters_get(table, "stat_log_likelihood", NULL, BOUND_NONE, &summary->log_likelihood, error);
}

void lda_adapt_to_gaps(Estimator *estimator, const Options *options)
{
    if (!options_marginalize(options))
        return;
    estimator->stepwise = true;
    estimator->start = start;
    estimator->add = add;
    estimator->merge = merge;
    estimator->destroy = destroy;
    estimator->solve = solve;
    estimator->save = save;
    estimator->restore = restore;
}
