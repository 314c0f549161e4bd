#include "family/gaps.h"

#include "family/covariance.h"
#include "family/discriminant/classifier_options.h"

enum { WORD_BITS = 64 };

/* Which variables have shared a row, in each class. A fit without classes has one. */
typedef struct {
    const Schema *schema;
    size_t width, words, classes;
    uint64_t *together;          /* by class and variable: a bit for each variable */
    double *counts;              /* by class: its rows */
    long double *sums, *weights; /* by variable */
} Coverage;

static void coverage_free(Coverage *coverage)
{
    free(coverage->together);
    free(coverage->counts);
    free(coverage->sums);
    free(coverage->weights);
}

static uint64_t *partners_of(const Coverage *coverage, size_t k, size_t variable)
{
    return coverage->together + (k * coverage->width + variable) * coverage->words;
}

static bool have_met(const Coverage *coverage, size_t k, size_t i, size_t j)
{
    return partners_of(coverage, k, i)[j / WORD_BITS] >> j % WORD_BITS & 1;
}

static void note_rows(void *context, void *part, const Rows *rows)
{
    const Coverage *coverage = context;
    const size_t label = schema_place(coverage->schema, ROLE_TARGET, COLUMN_LABEL);
    uint64_t *present = part;
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows_at(rows, i);
        const size_t k =
            schema_has_classes(coverage->schema) ? rows->labels[i * rows->label_columns + label] : 0;
        coverage->counts[k]++;
        memset(present, 0, coverage->words * sizeof *present);
        for (size_t j = 0; j < coverage->width; j++)
            present[j / WORD_BITS] |= (uint64_t)!isnan(row[j]) << j % WORD_BITS;
        for (size_t j = 0; j < coverage->width; j++) {
            if (isnan(row[j]))
                continue;
            coverage->sums[j] += rows_weight(rows, i) * row[j];
            coverage->weights[j] += rows_weight(rows, i);
            for (size_t word = 0; word < coverage->words; word++)
                partners_of(coverage, k, j)[word] |= present[word];
        }
    }
}

bool gaps_refuse_column(const char *name, Error *error)
{
    return fail(error, "column \"%.60s\" has no cell at all; leave it out with -X", name);
}

static bool check_columns(const Coverage *coverage, const Names *classes, Error *error)
{
    const Names *variables = schema_variables(coverage->schema);
    for (size_t j = 0; j < coverage->width; j++) {
        if (coverage->weights[j] == 0)
            return gaps_refuse_column(names_at(variables, j), error);
        for (size_t k = 0; classes && k < classes->count; k++)
            if (coverage->counts[k] > 0 && !have_met(coverage, k, j, j))
                return fail(
                    error,
                    "column \"%.60s\" has no cell in class \"%.60s\", whose mean is therefore unknown; "
                    "leave it out with -X",
                    names_at(variables, j), names_at(classes, k));
    }
    return true;
}

/* A covariance that the classes share needs the pair in one of them. One for each class needs it in all. */
static bool is_unknown(const Coverage *coverage, bool by_class, size_t i, size_t j)
{
    size_t met = 0, unmet = 0;
    for (size_t k = 0; k < coverage->classes; k++) {
        met += have_met(coverage, k, i, j);
        unmet += coverage->counts[k] > 0 && !have_met(coverage, k, i, j);
    }
    return by_class ? unmet > 0 : met == 0;
}

static void warn_of_pairs(const Job *job, const Coverage *coverage)
{
    enum { MOST_NAMED = 5 };
    const Names *variables = schema_variables(job->schema);
    const bool by_class = classifier_options(job->options)->method == METHOD_QDA;
    SCOPED(buffer_free) Buffer pairs = {0};
    size_t count = 0;
    for (size_t i = 0; i < coverage->width; i++) {
        for (size_t j = i + 1; j < coverage->width; j++) {
            if (!is_unknown(coverage, by_class, i, j))
                continue;
            if (count < MOST_NAMED)
                buffer_printf(&pairs, "%s\"%.60s\" and \"%.60s\"", count ? ", " : "", names_at(variables, i),
                              names_at(variables, j));
            count++;
        }
    }
    if (count > MOST_NAMED)
        buffer_printf(&pairs, ", and %zu more pairs", count - MOST_NAMED);
    if (count)
        report_warning(job->reporter,
                       "never seen together%s, so their covariance is arbitrary: %s; give rows with both, or "
                       "leave one out with -X",
                       by_class ? " in some class" : "", buffer_string(&pairs));
}

double *gaps_review(const Job *job, bool dependent, const Store *rows, Error *error)
{
    const Schema *schema = job->schema;
    const Names *classes =
        schema_has_classes(schema) ? &rows->levels[schema_place(schema, ROLE_TARGET, COLUMN_LABEL)] : NULL;
    const size_t width = schema_variables(schema)->count, words = (width + WORD_BITS - 1) / WORD_BITS;
    SCOPED(coverage_free) Coverage coverage = {schema, width, words, classes ? classes->count : 1};
    if (!memory_admits((double)coverage.classes * (double)(width * words), error))
        return NULL;
    coverage.together = allocate(coverage.classes, width * words * sizeof(uint64_t));
    coverage.counts = NEW(double, coverage.classes);
    coverage.sums = NEW(long double, width);
    coverage.weights = NEW(long double, width);
    if (!rows->run(rows, &(Pass){&coverage, words * sizeof(uint64_t), .commit = note_rows}, error) ||
        !check_columns(&coverage, classes, error))
        return NULL;
    if (dependent && !covariance_is_diagonal(covariance_options(job->options)->form))
        warn_of_pairs(job, &coverage);
    double *means = NEW(double, width);
    for (size_t j = 0; j < width; j++)
        means[j] = (double)(coverage.sums[j] / coverage.weights[j]);
    return means;
}
