/*
 * A page's tables. An entry goes into one that depends on which of its cells are filled, whatever the family.
 */
#include "base/labels.h"
#include "family/coefficient_tests.h"
#include "report/show/page.h"
#include "report/show/tabulation.h"

/*
 * Of more than MOST_ALIKE tables, such as a covariance for each class, only the first CUT_ALIKE are printed.
 */
enum { MOST_ALIKE = 10, CUT_ALIKE = 3 };

typedef struct {
    Tabulation table;
    size_t kind, place; /* among the kinds, and among the sections of its kind */
} Section;

/* A title that starts with a space only keeps its table apart. */
typedef struct {
    const Page *page;
    bool has_errors, has_posterior;
    double level;
    Names titles, kinds;
    Section *at;
    size_t *counts; /* by kind */
    size_t capacity, counts_capacity;
    Names natural_parts;
    Buffer title;
} Sections;

static void sections_free(Sections *sections)
{
    for (size_t i = 0; i < sections->titles.count; i++)
        tabulation_free(&sections->at[i].table);
    names_free(&sections->titles);
    names_free(&sections->kinds);
    names_free(&sections->natural_parts);
    buffer_free(&sections->title);
    free(sections->at);
    free(sections->counts);
}

static Section section_new(Sections *sections, const char *kind)
{
    const size_t known = sections->kinds.count, index = names_add(&sections->kinds, kind);
    RESERVE(sections->counts, sections->counts_capacity, sections->kinds.count);
    if (index == known)
        sections->counts[index] = 0;
    return (Section){.kind = index, .place = sections->counts[index]++};
}

/* The table whose title is "KIND of COMPONENT", or just the kind. */
static Tabulation *section(Sections *sections, const char *kind, const char *component)
{
    Buffer *title = &sections->title;
    title->length = 0;
    buffer_add(title, text_of(kind));
    buffer_add(title, text_of(*component ? " of " : ""));
    buffer_add(title, text_of(component));
    const size_t known = sections->titles.count,
                 index = names_add_text(&sections->titles, buffer_text(title));
    RESERVE(sections->at, sections->capacity, sections->titles.count);
    if (index == known)
        sections->at[index] = section_new(sections, kind);
    return &sections->at[index].table;
}

typedef struct {
    const char *parameter, *component, *row, *column;
    double value;
    int digits;
} Item;

typedef void Placer(Sections *sections, const Item *item);

static void put(Tabulation *table, const char *row, const char *column, const Item *item)
{
    tabulation_put(table, row, column, item->value, item->digits);
}

static void put_in_matrix(Sections *sections, const char *kind, const Item *item)
{
    Tabulation *matrix = section(sections, kind, item->component);
    matrix->square = true;
    matrix->symmetric = strcmp(item->parameter, "confusion") != 0;
    put(matrix, item->row, item->column, item);
}

static void place_by_cells(Sections *sections, const Item *item)
{
    if (*item->column) {
        put_in_matrix(sections, item->parameter, item);
    } else if (*item->component && *item->row) {
        /* The space keeps it apart from a matrix of the same name. */
        SCOPED(buffer_free) Buffer kind = {0};
        buffer_printf(&kind, "%s ", item->parameter);
        put(section(sections, buffer_string(&kind), ""), item->row, item->component, item);
    } else if (*item->row) {
        put(section(sections, " rows", ""), item->row, item->parameter, item);
    } else if (*item->component) {
        put(section(sections, " components", ""), item->component, item->parameter, item);
    } else {
        put(section(sections, " scalars", ""), item->parameter, "", item);
    }
}

static void place_confusion(Sections *sections, const Item *item)
{
    put_in_matrix(sections, "confusion (rows true, columns predicted)", item);
}

static void place_auc(Sections *sections, const Item *item)
{
    if (*item->component)
        put(section(sections, "auc (each class against the rest)", ""), item->component, "", item);
    else
        place_by_cells(sections, item);
}

static void place_roc(Sections *sections, const Item *item)
{
    put(section(sections, "roc", item->component), item->row, item->column, item);
}

static void place_coefficient(Sections *sections, const Item *item)
{
    const char *column = strcmp(item->parameter, "coefficient") == 0 ? "Estimate" : "Std. Error";
    put(section(sections, "coefficients", item->component), item->row, column, item);
}

static void place_effect(Sections *sections, const Item *item)
{
    put(section(sections, "effects", item->row), item->column, item->component, item);
}

/* A model names each part of η after the parameter that it comes from, but they are not those parameters. */
static void place_natural(Sections *sections, const Item *item)
{
    if (*item->column) {
        put_in_matrix(sections, "natural parameters, eta2", item);
        return;
    }
    const size_t part = 1 + names_add(&sections->natural_parts, item->component);
    const bool has_parts = *item->component || table_has(sections->page->model, "covariance");
    SCOPED(buffer_free) Buffer column = {0};
    buffer_printf(&column, "eta%s", has_parts ? numeral_of((double)part, 0).text : "");
    put(section(sections, "natural parameters", ""), item->row, buffer_string(&column), item);
}

static void place_loading(Sections *sections, const Item *item)
{
    put(section(sections, "scaling", ""), *item->row ? item->row : "(trace_share)", item->component, item);
}

static void place_candidate(Sections *sections, const Item *item)
{
    put(section(sections, "by the number of components", ""), item->component, "bic", item);
}

/* The chances in a latent class model, which has a column of labels in each `column`. */
static void place_label(Sections *sections, const Item *item)
{
    if (*item->column)
        put(section(sections, item->parameter, item->column), item->row, item->component, item);
    else
        place_by_cells(sections, item);
}

static void place_posterior(Sections *sections, const Item *item)
{
    SCOPED(buffer_free) Buffer unknown = {0}, row = {0};
    buffer_printf(&unknown, "%s, with its central %.10g%% interval", item->component, 100 * sections->level);
    buffer_printf(&row, "%s%s%s", item->row, *item->column ? ", " : "", item->column);
    put(section(sections, "posterior", buffer_string(&unknown)), buffer_string(&row), item->parameter, item);
}

/* NULL if the parameter is in no table. */
static Placer *placer_of(const Sections *sections, const char *parameter)
{
    const Page *page = sections->page;
    if (strcmp(parameter, "roc") == 0)
        return page->whole ? place_roc : NULL;
    if (!is_shown_number(page->model, parameter) || word_listed("levels clusters test_dof", parameter) ||
        page_has_figure(page, parameter))
        return NULL;
    if (sections->has_posterior && word_listed(POSTERIOR_FIGURES " coefficient", parameter))
        return strcmp(parameter, "coefficient") == 0 ? NULL : place_posterior;
    if ((page->regression || sections->has_errors) && word_listed("coefficient std_error p_value", parameter))
        return strcmp(parameter, "p_value") == 0 ? NULL : place_coefficient;
    if (word_listed("scaling trace_share", parameter))
        return page_omits_loadings(page) ? NULL : place_loading;
    if (strcmp(parameter, "effect") == 0)
        return page->whole ? place_effect : NULL;
    if (word_listed("candidate_bic p", parameter))
        return strcmp(parameter, "p") == 0 ? place_label : place_candidate;
    if (strcmp(parameter, "auc") == 0)
        return place_auc;
    if (strcmp(parameter, "natural") == 0)
        return place_natural;
    return strcmp(parameter, "confusion") == 0 ? place_confusion : place_by_cells;
}

static void place_run(Sections *sections, size_t first)
{
    const Page *page = sections->page;
    const Table *model = page->model;
    const char *parameter = table_field(model, first, FIELD_PARAMETER);
    Placer *place = placer_of(sections, parameter);
    const int digits = strcmp(parameter, "f_p_value") == 0 ? page->p_digits : page->digits;
    for (size_t i = first, end = table_run_end(model, first); place && i < end; i++)
        place(sections,
              &(Item){parameter, table_field(model, i, FIELD_COMPONENT), table_field(model, i, FIELD_ROW),
                      table_field(model, i, FIELD_COLUMN), model->entries[i].value, digits});
}

static void place_tests(Sections *sections)
{
    const Page *page = sections->page;
    SCOPED(coefficient_tests_free) CoefficientTests tests = coefficient_tests_of(page->model);
    for (size_t i = 0; i < tests.count; i++) {
        const CoefficientTest *test = &tests.at[i];
        Tabulation *table = section(sections, "coefficients", test->component);
        tabulation_put(table, test->term, tests.student ? "t value" : "z value", test->statistic,
                       page->digits);
        tabulation_put(table, test->term, tests.student ? "Pr(>|t|)" : "Pr(>|z|)", test->p_value,
                       page->p_digits);
    }
}

static void write_section(const Sections *sections, size_t index, Buffer *out)
{
    const Section *own = &sections->at[index];
    const size_t alike = sections->counts[own->kind];
    if (!sections->page->whole && alike > MOST_ALIKE && own->place >= CUT_ALIKE) {
        if (own->place == CUT_ALIKE)
            buffer_printf(out, "\n(%d of %zu such tables; --all prints them all)\n", CUT_ALIKE, alike);
        return;
    }
    const Text title = names_text(&sections->titles, index);
    buffer_add_byte(out, '\n');
    if (title.bytes[0] != ' ') {
        label_display(text_trim(title), out);
        buffer_printf(out, ":\n");
    }
    tabulation_write(&own->table, sections->page->whole, out);
}

void page_write_tables(const Page *page, Buffer *out)
{
    const Table *model = page->model;
    SCOPED(sections_free)
    Sections sections = {page, table_has(model, "std_error"), table_has(model, "estimate"),
                         recorded_level(model)};
    for (size_t first = 0; first < model->count; first = table_run_end(model, first))
        place_run(&sections, first);
    place_tests(&sections);
    for (size_t i = 0; i < sections.titles.count; i++)
        write_section(&sections, i, out);
}
