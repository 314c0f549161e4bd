/* The lines that say what a model is, before any of its numbers. */
#include "base/labels.h"
#include "design/recipe.h"
#include "driver/provenance.h"
#include "family/coefficient_tests.h"
#include "family/registry.h"
#include "report/scorecard.h"
#include "report/show/page.h"
#include "report/show/tabulation.h"

enum { MOST_LINE_BYTES = 4 * LINE_WIDTH, MOST_TARGETS = 10 };

/* A line of thousands of terms is cut short at a space. */
static void write_line(const Page *page, Text line, Buffer *out)
{
    const char *cut = NULL;
    if (!page->whole && line.length > MOST_LINE_BYTES)
        cut = text_find_last((Text){line.bytes, MOST_LINE_BYTES}, ' ');
    label_display(cut ? (Text){line.bytes, (size_t)(cut - line.bytes)} : line, out);
    buffer_printf(out, "%s\n", cut ? " ... (--all prints it all)" : "");
}

/* What follows the family's name in a heading. A prior that was typed is a model like any other. */
static const char *noun_of(const Table *model)
{
    if (scorecard_is_table(model))
        return "";
    const Family *family = family_of(model);
    return family && family->kind == FAMILY_POSTERIOR && family_was_updated(model) ? " posterior" : " model";
}

static void spell_run(const Page *page, size_t first, Buffer *line)
{
    const Table *model = page->model;
    const char *parameter = table_field(model, first, FIELD_PARAMETER);
    const size_t count = table_run_end(model, first) - first,
                 shown = page->whole ? count : smaller(count, MOST_TARGETS);
    for (size_t i = first; i < first + shown; i++)
        buffer_printf(line, ", %s %s", parameter, table_field(model, i, FIELD_COMPONENT));
    if (shown < count)
        buffer_printf(line, " and %zu more", count - shown);
}

static void write_title(const Page *page, const ModelFile *file, size_t group, Buffer *out)
{
    const Table *model = page->model;
    const bool partial = table_has(model, "partial");
    SCOPED(buffer_free) Buffer line = {0};
    buffer_printf(&line, "%s%s%s", partial ? "partial " : "", model->family, noun_of(model));
    for (size_t first = 0; first < model->count; first = table_run_end(model, first)) {
        const char *parameter = table_field(model, first, FIELD_PARAMETER);
        if (shown_role(model, parameter) == PARAMETER_HEADING && !word_listed("formula errors", parameter))
            spell_run(page, first, &line);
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

/* A fit by -y, -x and their kin records those, and here they are written out as its formula. */
static void spell_recipe(const Table *model, Buffer *line)
{
    SCOPED(options_free) Options options = {0};
    SCOPED(schema_free) Schema schema = {0};
    SCOPED(formula_free) Formula formula = {0};
    Error ignored;
    provenance_schema(model, &schema);
    if (provenance_options(model, OPTION_RECORDED, OPTION_GROUP(term), &options, &ignored) &&
        recipe_formula(&formula, term_options(&options), &schema, true, &ignored))
        buffer_printf(line, "formula: %s%s", formula.syntax.text, formula.intercept ? "" : " - 1");
}

static void spell_formula_line(const Table *model, Buffer *line)
{
    if (table_has(model, "formula"))
        buffer_printf(line, "formula: %s", table_text(model, "formula"));
    else if (table_has(model, "term_basis") && provenance_estimator(model))
        spell_recipe(model, line);
}

/* As in "firm (100 levels) and week (52 levels)". The parameter is its own unit. */
static void spell_counts(const Table *model, const char *parameter, Buffer *line)
{
    const size_t first = table_next(model, parameter, 0);
    FOR_ENTRIES (i, model, parameter) {
        const bool last = table_next(model, parameter, i + 1) == model->count;
        const double count = model->entries[i].value;
        buffer_printf(line, "%s%s (%s %.*s)",
                      i == first ? ""
                      : last     ? " and "
                                 : ", ",
                      table_field(model, i, FIELD_ROW), numeral_of(count, 0).text,
                      (int)strlen(parameter) - (count == 1), parameter);
    }
}

static void spell_absorbed(const Table *model, Buffer *line)
{
    if (!table_has(model, "levels"))
        return;
    buffer_printf(line, "absorbed: ");
    spell_counts(model, "levels", line);
}

static void spell_weights(const Table *model, Buffer *line)
{
    const char *column = table_option(model, "precision-weights");
    if (column)
        buffer_printf(line, "precision weights: %s", column);
}

static void spell_errors(const Table *model, Buffer *line)
{
    if (!table_has(model, "std_error"))
        return;
    const char *kind = table_text(model, "errors");
    if (table_has(model, "clusters")) {
        buffer_printf(line, "errors: clustered by ");
        spell_counts(model, "clusters", line);
    } else {
        buffer_printf(line, kind ? "errors: robust (%s)" : "errors: %s", kind ? kind : "classical");
    }
    if (table_has(model, "test_dof") && isfinite(coefficient_tests_dof(model)))
        buffer_printf(line, ", with t on %.15g degrees of freedom", coefficient_tests_dof(model));
}

void page_write_heading(const Page *page, const ModelFile *file, size_t group, Buffer *out)
{
    static void (*const spellers[])(const Table *, Buffer *) = {spell_formula_line, spell_absorbed,
                                                                spell_weights, spell_errors};
    write_title(page, file, group, out);
    for (size_t i = 0; i < COUNT_OF(spellers); i++) {
        SCOPED(buffer_free) Buffer line = {0};
        spellers[i](page->model, &line);
        if (line.length)
            write_line(page, buffer_text(&line), out);
    }
    if (!page->whole && table_has(page->model, "effect"))
        buffer_printf(out, "(--all prints the absorbed effects)\n");
    if (page_omits_loadings(page))
        buffer_printf(out, "(--all prints the loadings)\n");
    if (!page->whole && scorecard_is_table(page->model) && table_has(page->model, "roc"))
        buffer_printf(out, "(--all prints the ROC curve, and prml-plot --kind roc draws it)\n");
}
