/* --table coefficients: a row for each coefficient of a fit, or for each unknown of a posterior. */
#include "family/coefficient_tests.h"
#include "report/listing.h"
#include "report/show/page.h"
#include "report/show/tidy.h"

#define COLUMNS "component term estimate std_error statistic p_value lower upper"
enum { ESTIMATE, STD_ERROR, STATISTIC, P_VALUE, LOWER, UPPER, FIGURE_COUNT };

/* One group's rows. A key is a component, a NUL and a term. */
typedef struct {
    Names keys;
    double (*figures)[FIGURE_COUNT];
    size_t capacity;
    Buffer key;
} Estimates;

static void estimates_free(Estimates *estimates)
{
    names_free(&estimates->keys);
    buffer_free(&estimates->key);
    free(estimates->figures);
}

/* An entry of a matrix has a `column` too, and otherwise that is empty. */
static double *figures_of(Estimates *estimates, const char *component, const char *term, const char *column)
{
    Buffer *key = &estimates->key;
    key->length = 0;
    buffer_add(key, (Text){component, strlen(component) + 1});
    buffer_printf(key, "%s%s%s", term, *column ? "," : "", column);
    const size_t known = estimates->keys.count, index = names_add_text(&estimates->keys, buffer_text(key));
    RESERVE(estimates->figures, estimates->capacity, estimates->keys.count);
    for (size_t i = 0; index == known && i < FIGURE_COUNT; i++)
        estimates->figures[index][i] = NAN;
    return estimates->figures[index];
}

static void gather(Estimates *estimates, const Table *model, const char *parameter, size_t figure)
{
    FOR_ENTRIES (i, model, parameter)
        figures_of(estimates, table_field(model, i, FIELD_COMPONENT), table_field(model, i, FIELD_ROW),
                   table_field(model, i, FIELD_COLUMN))[figure] = model->entries[i].value;
}

static void gather_tests(Estimates *estimates, const Table *model)
{
    SCOPED(coefficient_tests_free) CoefficientTests tests = coefficient_tests_of(model);
    for (const CoefficientTest *test = tests.at; test < tests.at + tests.count; test++) {
        double *figures = figures_of(estimates, test->component, test->term, "");
        figures[STD_ERROR] = test->std_error;
        figures[STATISTIC] = test->statistic;
        figures[P_VALUE] = test->p_value;
    }
}

/* A posterior's `sd` rows name the target or class last, and only if there are several. */
static void gather_deviations(Estimates *estimates, const Table *model)
{
    const char *lone = table_text(model, "coefficient");
    FOR_ENTRIES (i, model, "sd") {
        const char *component = table_field(model, i, FIELD_COLUMN);
        figures_of(estimates, *component ? component : lone, table_field(model, i, FIELD_ROW),
                   "")[STD_ERROR] = model->entries[i].value;
    }
}

/* The posteriors of coefficients are Gaussian, so their intervals are those of z. */
static void gather_coefficients(Estimates *estimates, const Table *model, double level)
{
    gather(estimates, model, "coefficient", ESTIMATE);
    gather_tests(estimates, model);
    gather_deviations(estimates, model);
    const double reach = coefficient_tests_quantile(model, level);
    for (size_t i = 0; i < estimates->keys.count; i++) {
        double *figures = estimates->figures[i];
        figures[LOWER] = figures[ESTIMATE] - reach * figures[STD_ERROR];
        figures[UPPER] = figures[ESTIMATE] + reach * figures[STD_ERROR];
    }
}

static void gather_unknowns(Estimates *estimates, const Table *model)
{
    gather(estimates, model, "estimate", ESTIMATE);
    gather(estimates, model, "sd", STD_ERROR);
    gather(estimates, model, "lower", LOWER);
    gather(estimates, model, "upper", UPPER);
}

static bool has_terms(const Table *model)
{
    return table_has(model, "coefficient") || table_has(model, "effect");
}

static bool check(const Table *model, OptionalReal level, Error *error)
{
    if (has_terms(model))
        return true;
    if (!table_has(model, "estimate"))
        return fail(error, "there are no coefficients here; use --table summary");
    if (level.given && level.value != recorded_level(model))
        return fail(error, "this posterior has its interval at %g; give --interval to prml-posterior instead",
                    recorded_level(model));
    return true;
}

static bool write_group(Listing *listing, Text key, const Table *model, OptionalReal level, Error *error)
{
    SCOPED(estimates_free) Estimates estimates = {0};
    if (has_terms(model))
        gather_coefficients(&estimates, model, level.given ? level.value : recorded_level(model));
    else
        gather_unknowns(&estimates, model);
    for (size_t i = 0; i < estimates.keys.count; i++) {
        const char *component = names_at(&estimates.keys, i);
        listing_begin_row(listing, key);
        listing_put_text(listing, component);
        listing_put_text(listing, component + strlen(component) + 1);
        listing_put_numbers(listing, estimates.figures[i], FIGURE_COUNT);
        if (!listing_end_row(listing, error))
            return false;
    }
    return true;
}

static bool has_any_errors(const ModelFile *file)
{
    for (size_t group = 0; group < file->keys.count; group++)
        if (table_has(&file->tables[group], "std_error") || table_has(&file->tables[group], "sd"))
            return true;
    return false;
}

bool tidy_write_coefficients(Task *task, const ModelFile *file, Error *error)
{
    const OptionalReal level = prediction_options(&task->options)->interval;
    for (size_t group = 0; group < file->keys.count; group++)
        if (!check(&file->tables[group], level, error))
            return model_file_blame(file, group, error);
    if (level.given && !has_any_errors(file))
        report_warning(&task->reporter, "--interval has no effect with a model that has no standard errors");
    SCOPED(listing_free) Listing listing = listing_begin_listed(task, &file->key_names, COLUMNS);
    for (size_t group = 0; group < file->keys.count; group++)
        if (!write_group(&listing, names_text(&file->keys, group), &file->tables[group], level, error))
            return false;
    return listing_finish(&listing, error);
}
