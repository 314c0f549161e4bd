/*
 * --table summary: a row for each group, and a column for each single figure. A figure is single if its
 * parameter has one entry, and that names nothing but the model's lone target or variable. A figure that each
 * of several targets, absorbed factors, penalties or classes has is called NAME_WHICH.
 */
#include "report/listing.h"
#include "report/scorecard.h"
#include "report/show/page.h"
#include "report/show/tidy.h"

/* They belong to terms or levels, however few those are and whatever they are called. */
#define NEVER_SINGLE "coefficient std_error separated effect confusion precision recall"
#define ALWAYS_NAMED "lambda levels clusters auc"

typedef struct {
    double value;
    bool repeated;
} NamedValue;

/* One group's figures. */
typedef struct {
    const Table *model;
    Names subjects; /* the targets or, without any, the variables */
    bool of_targets;
    Names names;
    NamedValue *figures;
    size_t capacity;
} Summary;

static void summary_free(Summary *summary)
{
    names_free(&summary->subjects);
    names_free(&summary->names);
    free(summary->figures);
}

static void find_subjects(Summary *summary)
{
    const Table *model = summary->model;
    table_names(model, scorecard_is_table(model) ? "rmse" : "target", FIELD_COMPONENT, &summary->subjects);
    summary->of_targets = summary->subjects.count > 0;
    if (summary->of_targets)
        return;
    FOR_ENTRIES (i, model, "variable")
        if (word_listed("numeric text", table_field(model, i, FIELD_COMPONENT)))
            names_add(&summary->subjects, table_field(model, i, FIELD_ROW));
    /* A typed or hand-written model has only its parameters to name them. */
    const bool recorded = table_has(model, "variable");
    for (size_t i = 0; !recorded && i < model->count; i++)
        if (*table_field(model, i, FIELD_ROW))
            names_add(&summary->subjects, table_field(model, i, FIELD_ROW));
}

/* Spells an entry's column. False if it has none. */
static bool name_entry(const Summary *summary, size_t entry, Buffer *name)
{
    const Table *model = summary->model;
    const char *parameter = table_field(model, entry, FIELD_PARAMETER), *label = NULL;
    size_t labels = 0, subjects = 0;
    /* The component of a posterior's figure is the unknown. */
    for (Field field = word_listed(POSTERIOR_FIGURES, parameter) ? FIELD_ROW : FIELD_COMPONENT;
         field < FIELD_COUNT; field++) {
        if (!*table_field(model, entry, field))
            continue;
        label = table_field(model, entry, field);
        labels++;
        subjects += names_find(&summary->subjects, label) != NOT_FOUND;
    }
    name->length = 0;
    buffer_add(name, text_of(parameter));
    const bool always_named = word_listed(ALWAYS_NAMED, parameter);
    if (!labels || (!always_named && summary->subjects.count == 1 && subjects == labels))
        return true;
    if (labels > 1 || !(always_named || (summary->of_targets && subjects)))
        return false;
    buffer_printf(name, "_%s", label);
    return true;
}

static void add_run(Summary *summary, size_t first)
{
    const Table *model = summary->model;
    SCOPED(buffer_free) Buffer name = {0};
    for (size_t i = first, end = table_run_end(model, first); i < end; i++) {
        if (!name_entry(summary, i, &name))
            continue;
        const size_t known = summary->names.count,
                     index = names_add_text(&summary->names, buffer_text(&name));
        RESERVE(summary->figures, summary->capacity, summary->names.count);
        summary->figures[index] = (NamedValue){model->entries[i].value, index != known};
    }
}

static Summary summary_of(const Table *model)
{
    Summary summary = {model};
    find_subjects(&summary);
    for (size_t first = 0; first < model->count; first = table_run_end(model, first)) {
        const char *parameter = table_field(model, first, FIELD_PARAMETER);
        if (is_shown_number(model, parameter) && !word_listed(NEVER_SINGLE, parameter))
            add_run(&summary, first);
    }
    return summary;
}

static bool write_group(Listing *listing, Text key, const Table *model, const Names *columns, Error *error)
{
    SCOPED(summary_free) Summary summary = summary_of(model);
    listing_begin_row(listing, key);
    for (size_t j = 0; j < columns->count; j++) {
        const size_t i = names_find_text(&summary.names, names_text(columns, j));
        const double value = i == NOT_FOUND || summary.figures[i].repeated ? NAN : summary.figures[i].value;
        listing_put_numbers(listing, &value, 1);
    }
    return listing_end_row(listing, error);
}

bool tidy_write_summary(Task *task, const ModelFile *file, Error *error)
{
    SCOPED(names_free) Names columns = {0};
    for (size_t group = 0; group < file->keys.count; group++) {
        SCOPED(summary_free) Summary summary = summary_of(&file->tables[group]);
        for (size_t i = 0; i < summary.names.count; i++)
            if (!summary.figures[i].repeated)
                names_add_text(&columns, names_text(&summary.names, i));
    }
    if (!columns.count)
        return fail(error, "%.200s: the model has no single figure; leave out --table", file->name);
    SCOPED(listing_free) Listing listing = listing_begin(task, &file->key_names, &columns);
    for (size_t group = 0; group < file->keys.count; group++)
        if (!write_group(&listing, names_text(&file->keys, group), &file->tables[group], &columns, error))
            return false;
    return listing_finish(&listing, error);
}
