/*
 * What the legend calls each subject. The models of a stream go by what tells them apart: their families,
 * the options and variables of their fits, their rows and, failing all that, their typed parameters or
 * priors.
 */
#include "family/registry.h"
#include "report/plot/scene.h"
#include "report/scorecard.h"

/* A parameter with more values than this is too long for a legend. */
enum { MOST_SPELLED_VALUES = 4 };

/* Of one model. */
typedef struct {
    const Table *table;
    Names settings, parameters; /* phrases, such as "--ridge 2" and "a = 1" */
} Description;

typedef struct {
    Description *at;
    size_t count;
} Descriptions;

static void descriptions_free(Descriptions *all)
{
    for (size_t i = 0; i < all->count; i++) {
        names_free(&all->at[i].settings);
        names_free(&all->at[i].parameters);
    }
    free(all->at);
}

static bool is_fitted(const Table *table) { return table_has(table, "estimator"); }

static void list_settings(const Table *table, Names *phrases)
{
    FOR_ENTRIES (i, table, "option") {
        const char *name = table_field(table, i, FIELD_ROW), *value = table_field(table, i, FIELD_COMPONENT);
        if (strcmp(name, "formula") == 0)
            names_add(phrases, value);
        else if (strcmp(value, table->family) != 0)
            names_add_format(phrases, "--%s%s%s", name, *value ? " " : "", value);
    }
    SCOPED(names_free) Names components = {0}, variables = {0};
    table_names(table, "proportion", FIELD_COMPONENT, &components);
    if (components.count)
        names_add_format(phrases, "-k %zu", components.count);
    table_names(table, "variable", FIELD_ROW, &variables);
    SCOPED(buffer_free) Buffer listed = {0};
    for (size_t j = 0; j < variables.count; j++)
        buffer_printf(&listed, "%s%s", j ? "," : "-x ", names_at(&variables, j));
    if (variables.count && !table_option(table, "formula"))
        names_add(phrases, buffer_string(&listed));
}

/* Those of a typed model, or of a fitted one's prior. */
static void list_parameters(const Table *table, Names *phrases)
{
    const bool fitted = is_fitted(table);
    for (size_t first = 0, end; first < table->count; first = end) {
        const char *name = table_field(table, first, FIELD_PARAMETER);
        end = table_run_end(table, first);
        if (end - first > MOST_SPELLED_VALUES || isnan(table->entries[first].value) ||
            (fitted && !text_starts_with(text_of(name), "prior_")))
            continue;
        SCOPED(buffer_free) Buffer phrase = {0};
        buffer_printf(&phrase, "%s =", name);
        for (size_t i = first; i < end; i++)
            buffer_printf(&phrase, "%c%.4g", i == first ? ' ' : ',', table->entries[i].value);
        names_add(phrases, buffer_string(&phrase));
    }
}

static bool have_same_rows(const Table *a, const Table *b)
{
    const double left = table_value(a, "n"), right = table_value(b, "n");
    return left == right || (isnan(left) && isnan(right));
}

static bool is_common_setting(const Descriptions *all, Text phrase)
{
    for (const Description *other = all->at; other < all->at + all->count; other++)
        if (is_fitted(other->table) && names_find_text(&other->settings, phrase) == NOT_FOUND)
            return false;
    return true;
}

/* Whether a model that is otherwise described alike lacks it. */
static bool is_telling_parameter(const Descriptions *all, const Description *own, Text phrase)
{
    for (const Description *other = all->at; other < all->at + all->count; other++)
        if (table_is(other->table, own->table->family) && names_equal(&other->settings, &own->settings) &&
            names_find_text(&other->parameters, phrase) == NOT_FOUND &&
            have_same_rows(other->table, own->table))
            return true;
    return false;
}

/* Each phrase follows a comma. */
static const char *differences(Figure *figure, const Descriptions *all, const Description *own)
{
    SCOPED(buffer_free) Buffer text = {0};
    for (size_t i = 0; i < own->settings.count; i++)
        if (!is_common_setting(all, names_text(&own->settings, i)))
            buffer_printf(&text, ", %s", names_at(&own->settings, i));
    for (size_t i = 0; i < own->parameters.count; i++)
        if (is_telling_parameter(all, own, names_text(&own->parameters, i)))
            buffer_printf(&text, ", %s", names_at(&own->parameters, i));
    return figure_text(figure, "%s", buffer_string(&text));
}

/* Snapshots go by their rows, and other models by their place in the stream. */
static const char *model_title(Scene *scene, const Subject *subject, const char *phrases, bool with_rows)
{
    Figure *figure = &scene->figure;
    const double n = table_value(subject->table, "n");
    const bool updated = family_was_updated(scene->subjects[scene->count - 1].table);
    if (table_has(subject->table, "snapshot"))
        return figure_text(figure, "n = %.10g", n);
    if (updated && !(n > 0))
        return scene->file_count == 2 && !(subject->file && *phrases)
                   ? "prior"
                   : figure_text(figure, "%zu: prior%s", subject->file + 1, phrases);
    if (updated && scene->file_count == 2 && !(table_value(scene->subjects->table, "n") > 0))
        return figure_text(figure, "posterior (n = %.10g)", n);
    const char *title = figure_text(figure, "%zu: %s%s", subject->file + 1, subject->table->family, phrases);
    return with_rows && !isnan(n) ? figure_text(figure, "%s (n = %.10g)", title, n) : title;
}

void scene_name_subjects(Scene *scene)
{
    Figure *figure = &scene->figure;
    SCOPED(descriptions_free) Descriptions all = {NEW(Description, scene->file_count), scene->file_count};
    bool rows_differ = false, phrases_differ = false;
    for (size_t i = 0; i < all.count; i++) {
        all.at[i].table = scene->files[i].tables;
        list_settings(all.at[i].table, &all.at[i].settings);
        if (!scorecard_is_table(all.at[i].table))
            list_parameters(all.at[i].table, &all.at[i].parameters);
        rows_differ |= !have_same_rows(all.at[i].table, all.at->table);
    }
    OWNED const char **phrases = NEW(const char *, all.count);
    for (size_t i = 0; i < all.count; i++) {
        phrases[i] = differences(figure, &all, &all.at[i]);
        phrases_differ |= *phrases[i] != '\0';
    }
    for (Subject *subject = scene->subjects; subject < scene->subjects + scene->count; subject++) {
        const char *key = scene_key_title(scene, subject->key);
        const char *model = all.count > 1 ? model_title(scene, subject, phrases[subject->file],
                                                        rows_differ || !phrases_differ)
                                          : "";
        subject->title = figure_joined(figure, key, model);
        subject->ink = (Ink){(size_t)(subject - scene->subjects), scene->count};
    }
}
