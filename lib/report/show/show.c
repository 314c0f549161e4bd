/* prml-show: a page for each group or, with --table, CSV. */
#include "driver/model_source.h"
#include "driver/provenance.h"
#include "family/registry.h"
#include "report/report.h"
#include "report/scorecard.h"
#include "report/show/page.h"
#include "report/show/tidy.h"

enum { DEFAULT_DIGITS = 6, P_VALUE_DIGITS = 3, FLUSH_BYTES = 1 << 16 };
/* Of more than MOST_PAGES groups, only the first CUT_PAGES are printed. */
enum { MOST_PAGES = 10, CUT_PAGES = 3 };

/* clang-format off */
static const Option show_rows[] = {
    {"table", 0, "coefficients|summary", &option_choice, "write that table as CSV, for scripts",
     OPTION_AT(show, table)},
    {"all", 0, NULL, &option_flag, "print large tables whole, and every group",
     OPTION_AT(show, all)},
};
/* clang-format on */

const OptionGroup show_option_group = {OPTION_TABLE(show, show_rows), SECTION_MODE};

/* A model is sound if it can predict or draw: a singular Gaussian does only the second. */
static bool validate(const Table *table, const Task *task, Error *error)
{
    if (scorecard_is_table(table) || table_has(table, "partial"))
        return true;
    SCOPED(model_free) Model predicting = {0}, drawing = {0};
    const bool draws = model_load(&drawing, table, &task->options, USE_DRAW, error);
    if (!draws && !model_load(&predicting, table, &task->options, USE_PREDICT, error))
        return false;
    const char *warning = draws ? drawing.warning : predicting.warning;
    if (warning)
        report_warning(&task->reporter, "%s", warning);
    return true;
}

static bool is_fitted_regression(const Table *model)
{
    const Estimator *estimator = provenance_estimator(model);
    return estimator && estimator->command == COMMAND_FIT && estimator->target != TARGET_NONE &&
           !table_has(model, "partial");
}

static void put_moments(const Model *model, bool has_means, Table *out)
{
    SCOPED(arena_free) Arena arena = {0};
    for (size_t j = 0; j < model->variables->count; j++) {
        const Distribution marginal = model_marginal(model, &(MarginalQuery){j, .arena = &arena});
        const DistributionSummary summary = distribution_summary(&marginal);
        if (!has_means)
            table_put(out, "mean", NULL, names_at(model->variables, j), NULL, summary.mean);
        table_put(out, "sd", NULL, names_at(model->variables, j), NULL, summary.sd);
    }
}

/* Copies a distribution that was typed or written by hand, with what follows from it. False if it is none. */
static bool explain_typed(const Task *task, const Table *table, Table *explained)
{
    const Family *family = family_of(table);
    if (!family || family->kind != FAMILY_DENSITY || !(family->vectors || family->matrices) ||
        table_has(table, "estimator") || table_has(table, "sd"))
        return false;
    SCOPED(model_free) Model model = {0};
    Error ignored;
    if (!model_load(&model, table, &task->options, USE_PREDICT, &ignored))
        return false;
    table_set_family(explained, table->family);
    table_copy(explained, table, NULL);
    if (model.variables)
        put_moments(&model, table_has(table, "mean"), explained);
    if (family->put_natural && !table_has(table, "natural"))
        family->put_natural(&model, explained);
    return true;
}

static void write_page(const Task *task, const ModelFile *file, size_t group, Buffer *out)
{
    SCOPED(table_free) Table explained = {0};
    const Table *model =
        explain_typed(task, &file->tables[group], &explained) ? &explained : &file->tables[group];
    const int digits = (int)task_style(task)->digits;
    const Page page = {model, digits ? digits : DEFAULT_DIGITS, digits ? digits : P_VALUE_DIGITS,
                       show_options(&task->options)->all, is_fitted_regression(model)};
    page_write_heading(&page, file, group, out);
    page_write_tables(&page, out);
    page_write_figures(&page, out);
}

static bool write_pages(Task *task, const ModelFile *file, Error *error)
{
    const size_t groups = file->keys.count;
    const size_t shown = show_options(&task->options)->all || groups <= MOST_PAGES ? groups : CUT_PAGES;
    SCOPED(buffer_free) Buffer text = {0};
    for (size_t group = 0; group < shown; group++) {
        buffer_printf(&text, "%s", group ? "\n" : "");
        write_page(task, file, group, &text);
        if (text.length >= FLUSH_BYTES && !output_drain(&task->output, &text, error))
            return false;
    }
    if (shown < groups)
        buffer_printf(&text, "\n(%zu of %zu groups; --all prints them all, and --table gives them as CSV)\n",
                      shown, groups);
    return output_drain(&task->output, &text, error);
}

static bool write_table(Task *task, const ModelFile *file, Error *error)
{
    if (table_has(&file->tables[0], "partial"))
        return fail(error, "%.200s: this is a partial model, with no estimates; finish it with prml-merge",
                    file->name);
    return show_options(&task->options)->table == TIDY_SUMMARY ? tidy_write_summary(task, file, error)
                                                               : tidy_write_coefficients(task, file, error);
}

static bool check_options(const Options *options, Error *error)
{
    const OptionSet *of_tables = OPTIONS(OPTION(show, table), OPTION_GROUP(writing));
    if (!options_given(options, OPTION(show, table)))
        return options_allow(options, OPTIONS(OPTION(show, all), OPTION(writing, digits)),
                             "prml-show without --table", error);
    if (show_options(options)->table == TIDY_SUMMARY)
        return options_allow(options, of_tables, "--table summary", error);
    return options_allow(options, OPTIONS(of_tables, OPTION(prediction, interval)), "--table coefficients",
                         error);
}

bool run_show(Task *task, const char *model, Error *error)
{
    SCOPED(model_file_free) ModelFile file = {0};
    if (!check_options(&task->options, error) || !model_source_read(&file, model, error))
        return false;
    for (size_t group = 0; group < file.keys.count; group++)
        if (!validate(&file.tables[group], task, error)) {
            error->status = STATUS_FAILED;
            return model_file_blame(&file, group, error);
        }
    return (options_given(&task->options, OPTION(show, table)) ? write_table : write_pages)(task, &file,
                                                                                            error);
}
