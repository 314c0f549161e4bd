/*
 * prml-show. An entry goes into a table that depends on which of its cells are filled, whatever the family.
 */

#include "base/labels.h"
#include "driver/model_source.h"
#include "driver/provenance.h"
#include "family/coefficient_tests.h"
#include "family/family.h"
#include "family/registry.h"
#include "report/report.h"
#include "report/scorecard.h"
#include "report/tabulation.h"

enum { DEFAULT_DIGITS = 6, P_VALUE_DIGITS = 3, FLUSH_BYTES = 1 << 16 };

#define SUMMARY_PARAMETERS "estimate mode sd lower upper"

/* The tables of one group. A title that starts with a space only keeps its table apart. */
typedef struct {
    const Table *model;
    int digits, p_digits;
    bool has_errors, has_summary;
    Names titles;
    Tabulation *sections;
    size_t capacity;
} Page;

static void page_free(Page *page)
{
    for (size_t i = 0; i < page->titles.count; i++)
        tabulation_free(&page->sections[i]);
    names_free(&page->titles);
    free(page->sections);
}

static Tabulation *section(Page *page, const char *title, const char *joint, const char *component)
{
    SCOPED(buffer_free) Buffer name = {0};
    buffer_printf(&name, "%s%s%s", title, *component ? joint : "", component);
    const size_t known = page->titles.count, index = names_add_text(&page->titles, buffer_text(&name));
    RESERVE(page->sections, page->capacity, page->titles.count);
    if (index == known)
        page->sections[index] = (Tabulation){0};
    return &page->sections[index];
}

/* Scores, and rows that a user has added, have no declaration. They are shown as figures. */
static ParameterRole role_of(const char *name)
{
    const Parameter *parameter = provenance_parameter(name);
    return parameter ? parameter->role : PARAMETER_FIGURE;
}

static bool is_tabulated(const char *name)
{
    const ParameterRole role = role_of(name);
    return role == PARAMETER_ESTIMATE || role == PARAMETER_FIGURE;
}

static Tabulation *coefficients_section(Page *page, const char *component)
{
    return section(page, "coefficients", " of ", component);
}

static void place_tests(Page *page)
{
    SCOPED(coefficient_tests_free) CoefficientTests tests = coefficient_tests_of(page->model);
    for (size_t i = 0; i < tests.count; i++) {
        const CoefficientTest *test = &tests.at[i];
        Tabulation *table = coefficients_section(page, test->component);
        tabulation_put(table, test->term, tests.student ? "t value" : "z value", test->statistic,
                       page->digits);
        tabulation_put(table, test->term, tests.student ? "Pr(>|t|)" : "Pr(>|z|)", test->p_value,
                       page->p_digits);
    }
}

static void place_summary(Page *page, const char *const *fields, double value)
{
    const char *level = table_option(page->model, "interval");
    SCOPED(buffer_free) Buffer title = {0}, row = {0};
    buffer_printf(&title, "posterior of %s, with its central %.10g%% interval", fields[FIELD_COMPONENT],
                  100 * (level ? number_parse(level, strlen(level), '.') : 0.95));
    buffer_printf(&row, "%s%s%s", fields[FIELD_ROW], *fields[FIELD_COLUMN] ? ", " : "", fields[FIELD_COLUMN]);
    tabulation_put(section(page, buffer_string(&title), "", ""), buffer_string(&row), fields[FIELD_PARAMETER],
                   value, page->digits);
}

static void place_entry(Page *page, size_t entry)
{
    const char *fields[FIELD_COUNT];
    for (Field field = 0; field < FIELD_COUNT; field++)
        fields[field] = table_field(page->model, entry, field);
    const char *parameter = fields[FIELD_PARAMETER], *component = fields[FIELD_COMPONENT],
               *row = fields[FIELD_ROW], *column = fields[FIELD_COLUMN];
    const double value = page->model->entries[entry].value;
    const bool coefficient = strcmp(parameter, "coefficient") == 0;
    if (!is_tabulated(parameter) || (coefficient && page->has_summary))
        return;
    if (page->has_summary && word_listed(SUMMARY_PARAMETERS, parameter)) {
        place_summary(page, fields, value);
    } else if (page->has_errors && (coefficient || strcmp(parameter, "std_error") == 0)) {
        tabulation_put(coefficients_section(page, component), row, coefficient ? "Estimate" : "Std. Error",
                       value, page->digits);
    } else if (*column) {
        const bool confusion = strcmp(parameter, "confusion") == 0;
        Tabulation *matrix = section(page, confusion ? "confusion (rows true, columns predicted)" : parameter,
                                     " of ", component);
        matrix->square = true;
        matrix->symmetric = !confusion;
        tabulation_put(matrix, row, column, value, page->digits);
    } else if (*component && *row) {
        tabulation_put(section(page, parameter, "", " "), row, component, value, page->digits);
    } else if (*component || *row) {
        tabulation_put(section(page, *row ? " rows" : " components", "", ""), *row ? row : component,
                       parameter, value, page->digits);
    } else {
        tabulation_put(section(page, " scalars", "", ""), parameter, "", value, page->digits);
    }
}

static void write_page(const Table *model, size_t digits, Buffer *out)
{
    SCOPED(page_free)
    Page page = {model, digits ? (int)digits : DEFAULT_DIGITS, digits ? (int)digits : P_VALUE_DIGITS,
                 table_has(model, "std_error"), table_has(model, "estimate")};
    for (size_t entry = 0; entry < model->count; entry++)
        place_entry(&page, entry);
    place_tests(&page);
    for (size_t i = 0; i < page.titles.count; i++) {
        const Text title = names_text(&page.titles, i);
        buffer_add_byte(out, '\n');
        if (title.bytes[0] != ' ') {
            label_display(text_trim(title), out);
            buffer_printf(out, ":\n");
        }
        tabulation_write(&page.sections[i], out);
    }
}

/* What follows the family's name in a heading. A prior that was typed is a model like any other. */
static const char *noun_of(const Table *model)
{
    if (scorecard_is_table(model))
        return "";
    const Family *family = family_of(model);
    return family && family->kind == FAMILY_POSTERIOR && family_was_updated(model) ? " posterior" : " model";
}

static void write_heading(const ModelFile *file, size_t group, Buffer *out)
{
    const Table *model = &file->tables[group];
    const bool partial = table_has(model, "partial");
    SCOPED(buffer_free) Buffer line = {0};
    buffer_printf(&line, "%s%s%s", partial ? "partial " : "", model->family, noun_of(model));
    for (size_t i = 0; i < model->count; i++) {
        const char *parameter = table_field(model, i, FIELD_PARAMETER);
        if (role_of(parameter) == PARAMETER_HEADING && strcmp(parameter, "formula") != 0)
            buffer_printf(&line, ", %s %s", parameter, table_field(model, i, FIELD_COMPONENT));
    }
    const Text key = names_text(&file->keys, group);
    const char *part = key.bytes;
    for (size_t j = 0; key.length && j < file->key_names.count; j++) {
        buffer_printf(&line, "%s%s = %s", j ? ", " : ", for ", names_at(&file->key_names, j), part);
        part += strlen(part) + 1;
    }
    if (partial)
        buffer_printf(&line, "; prml-merge gives its estimates");
    label_display(buffer_text(&line), out);
    buffer_add_byte(out, '\n');
}

static void write_formula(const Table *model, Buffer *out)
{
    const char *formula = table_text(model, "formula");
    if (!formula)
        return;
    buffer_printf(out, "formula: ");
    label_display(text_of(formula), out);
    buffer_add_byte(out, '\n');
}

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

bool run_show(Task *task, const char *model, Error *error)
{
    SCOPED(model_file_free) ModelFile file = {0};
    if (!model_source_read(&file, model, error))
        return false;
    for (size_t group = 0; group < file.keys.count; group++)
        if (!validate(&file.tables[group], task, error)) {
            error->status = STATUS_FAILED;
            return model_file_blame(&file, group, error);
        }
    SCOPED(buffer_free) Buffer text = {0};
    for (size_t group = 0; group < file.keys.count; group++) {
        buffer_printf(&text, "%s", group ? "\n" : "");
        write_heading(&file, group, &text);
        write_formula(&file.tables[group], &text);
        write_page(&file.tables[group], task_style(task)->digits, &text);
        if (text.length >= FLUSH_BYTES && !output_drain(&task->output, &text, error))
            return false;
    }
    return output_drain(&task->output, &text, error);
}
