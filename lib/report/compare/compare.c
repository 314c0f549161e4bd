/*
 * prml-compare (PRML 3.4). With equal prior odds a model's probability is in proportion to its evidence, and
 * -BIC/2 approximates the logarithm of that (4.139). Each group is compared by itself.
 */
#include <stdarg.h>
#include <stdio.h>

#include "driver/model_source.h"
#include "family/registry.h"
#include "report/compare/nested_test.h"
#include "report/listing.h"
#include "report/report.h"

#define COLUMNS \
    "model family n parameters log_likelihood aic bic log_evidence probability statistic dof p_value"

typedef struct {
    Task *task;
    ModelFile *files;
    size_t capacity;
    Names names;  /* by model, as its row has it */
    Names titles; /* by model, for messages */
    Names keys;   /* of the groups that any model has */
    Names warned;
} Comparison;

static void comparison_free(Comparison *comparison)
{
    for (size_t i = 0; i < comparison->names.count; i++)
        model_file_free(&comparison->files[i]);
    free(comparison->files);
    names_free(&comparison->names);
    names_free(&comparison->titles);
    names_free(&comparison->keys);
    names_free(&comparison->warned);
}

/* Many groups would otherwise give the same warning. */
PRINTF_LIKE(2, 3) static void warn_once(Comparison *comparison, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const size_t known = comparison->warned.count;
    if (names_add(&comparison->warned, message) == known)
        report_warning(&comparison->task->reporter, "%s", message);
}

/*
 * A model goes by its file's name, with its number if the file has several. On standard input it has only
 * that.
 */
static void name_models(Comparison *comparison, const char *argument, size_t count)
{
    const bool piped = strcmp(argument, "-") == 0;
    for (size_t number = 1; number <= count; number++) {
        SCOPED(buffer_free) Buffer name = {0}, title = {0};
        buffer_printf(&name, "%s", piped ? "" : argument);
        if (piped || count > 1)
            buffer_printf(&name, "%s%zu", piped ? "" : ":", number);
        buffer_printf(&title, "%s%s", piped ? "model " : "", buffer_string(&name));
        names_append(&comparison->names, buffer_text(&name));
        names_append(&comparison->titles, buffer_text(&title));
    }
}

static bool read_models(Comparison *comparison, const char *argument, Error *error)
{
    SCOPED(model_source_close) ModelSource source;
    if (!model_source_open(&source, argument, error))
        return false;
    const size_t first = comparison->names.count;
    size_t end = first;
    Supply supply = SUPPLY_READY;
    while (supply == SUPPLY_READY) {
        RESERVE(comparison->files, comparison->capacity, end + 1);
        comparison->files[end] = (ModelFile){0};
        supply = model_source_next(&source, &comparison->files[end], error);
        end += supply == SUPPLY_READY;
    }
    name_models(comparison, argument, end - first);
    return supply == SUPPLY_ENDED;
}

static bool gather_keys(Comparison *comparison, Error *error)
{
    for (size_t i = 0; i < comparison->names.count; i++) {
        const ModelFile *file = &comparison->files[i];
        if (!names_equal(&file->key_names, &comparison->files[0].key_names))
            return fail(error, "%.100s and %.100s have different groups; fit them with the same -g",
                        names_at(&comparison->titles, 0), names_at(&comparison->titles, i));
        for (size_t group = 0; group < file->keys.count; group++)
            names_add_text(&comparison->keys, names_text(&file->keys, group));
    }
    return true;
}

/* The models that have one group. */
typedef struct {
    Text key;
    Candidate *at;
    size_t *models; /* by candidate */
    size_t count;
} Contest;

static void contest_free(Contest *contest)
{
    for (size_t i = 0; i < contest->count; i++)
        candidate_free(&contest->at[i]);
    free(contest->at);
    free(contest->models);
}

static bool contest_init(Contest *contest, const Comparison *comparison, size_t group, Error *error)
{
    const size_t models = comparison->names.count;
    *contest = (Contest){names_text(&comparison->keys, group), NEW(Candidate, models), NEW(size_t, models)};
    for (size_t model = 0; model < models; model++) {
        const ModelFile *file = &comparison->files[model];
        const size_t own = names_find_text(&file->keys, contest->key);
        if (own == NOT_FOUND)
            continue;
        const char *title = names_at(&comparison->titles, model);
        Candidate *candidate = &contest->at[contest->count];
        contest->models[contest->count++] = model;
        if (!candidate_init(candidate, title, &file->tables[own], error))
            return fail_within(error, "%.200s: ", title);
        if (candidates_agree(contest->at, candidate, error))
            continue;
        SCOPED(buffer_free) Buffer key = {0};
        if (file->key_names.count)
            error_prefix(error, "group \"%.60s\": ", key_shown(contest->key, &key));
        return false;
    }
    return true;
}

/* A flat prior's constant cancels only between intercepts that mean the same. */
static bool evidences_compare(const Candidate *first, const Candidate *other)
{
    const bool flat = candidate_has_flat_intercept(first);
    return flat == candidate_has_flat_intercept(other) && (!flat || candidates_share_link(first, other));
}

static double log_weight_of(const Candidate *candidate)
{
    return family_was_updated(candidate->table) ? candidate->log_evidence : -candidate->bic / 2;
}

/* If not, it warns why. */
static bool has_probabilities(Comparison *comparison, const Contest *contest)
{
    const Candidate *first = contest->at;
    if (contest->count < comparison->names.count) {
        warn_once(comparison, "no probability in the groups that some model lacks");
        return false;
    }
    for (const Candidate *other = first; other < first + contest->count; other++) {
        const bool posterior = family_was_updated(other->table);
        if (posterior != family_was_updated(first->table))
            warn_once(comparison, "no probability, since a posterior has no bic and a fit no log_evidence; "
                                  "compare fits with fits, or posteriors with posteriors");
        else if (isnan(log_weight_of(other)))
            warn_once(comparison, "no probability, since %.100s %s", other->name, candidate_lack(other));
        else if (posterior && !evidences_compare(first, other))
            warn_once(
                comparison,
                "no probability, since an intercept's flat prior leaves an arbitrary constant between the "
                "evidences of %.100s and %.100s; use --penalize-intercept",
                first->name, other->name);
        else
            continue;
        return false;
    }
    return true;
}

static void find_probabilities(Comparison *comparison, const Contest *contest, double *probabilities)
{
    const bool defined = has_probabilities(comparison, contest);
    double largest = -INFINITY, sum = 0;
    for (size_t i = 0; i < contest->count; i++)
        largest = fmax(largest, log_weight_of(&contest->at[i]));
    for (size_t i = 0; i < contest->count; i++) {
        probabilities[i] = defined ? exp(log_weight_of(&contest->at[i]) - largest) : NAN;
        sum += probabilities[i];
    }
    for (size_t i = 0; i < contest->count; i++)
        probabilities[i] /= sum;
}

/* It is the same in every group, so it is asked of one. */
static void warn_of_measures(Comparison *comparison, const Contest *contest)
{
    const bool discrete = candidate_is_discrete(contest->at);
    for (const Candidate *other = contest->at + 1; other < contest->at + contest->count; other++)
        if (candidate_is_discrete(other) != discrete)
            warn_once(
                comparison,
                "%.100s gives probabilities and %.100s a density, so their figures compare only roughly, "
                "and only for counts that spread over many values",
                (discrete ? contest->at : other)->name, (discrete ? other : contest->at)->name);
}

static bool test_against_previous(Comparison *comparison, const Contest *contest, size_t i, NestedTest *test,
                                  Error *error)
{
    *test = NO_TEST;
    if (!i || contest->models[i - 1] + 1 != contest->models[i])
        return true;
    const Candidate *small = &contest->at[i - 1], *large = &contest->at[i];
    if (!nested_test_of(test, small, large, error))
        return false;
    if (test->remark)
        warn_once(comparison, "%.100s and %.100s: %s", small->name, large->name, test->remark);
    return true;
}

static bool write_contest(Comparison *comparison, const Contest *contest, Listing *listing, Error *error)
{
    OWNED double *probabilities = NEW(double, contest->count);
    find_probabilities(comparison, contest, probabilities);
    for (size_t i = 0; i < contest->count; i++) {
        const Candidate *own = &contest->at[i];
        NestedTest test;
        if (!test_against_previous(comparison, contest, i, &test, error))
            return false;
        if (table_value(own->table, "converged") == 0)
            warn_once(comparison, "%.100s has not converged, so its figures may fall short", own->name);
        const double figures[] = {own->n,   own->parameters,   own->log_likelihood, own->aic,
                                  own->bic, own->log_evidence, probabilities[i],    test.statistic,
                                  test.dof, test.p_value};
        listing_begin_row(listing, contest->key);
        listing_put_text(listing, names_at(&comparison->names, contest->models[i]));
        listing_put_text(listing, own->table->family);
        listing_put_numbers(listing, figures, COUNT_OF(figures));
        if (!listing_end_row(listing, error))
            return false;
    }
    return true;
}

/* A refusal comes before any row is written. */
static bool check_contests(Comparison *comparison, Error *error)
{
    for (size_t group = 0; group < comparison->keys.count; group++) {
        SCOPED(contest_free) Contest contest = {0};
        if (!contest_init(&contest, comparison, group, error))
            return false;
        if (!group)
            warn_of_measures(comparison, &contest);
    }
    return true;
}

bool run_compare(Task *task, Error *error)
{
    SCOPED(comparison_free) Comparison comparison = {task};
    for (size_t i = 0; i < task_input_count(task); i++)
        if (!read_models(&comparison, task_input(task, i), error))
            return false;
    if (!gather_keys(&comparison, error) || !check_contests(&comparison, error))
        return false;
    SCOPED(listing_free)
    Listing listing = listing_begin_listed(task, &comparison.files[0].key_names, COLUMNS);
    for (size_t group = 0; group < comparison.keys.count; group++) {
        SCOPED(contest_free) Contest contest = {0};
        if (!contest_init(&contest, &comparison, group, error) ||
            !write_contest(&comparison, &contest, &listing, error))
            return false;
    }
    return listing_finish(&listing, error);
}
