#include "family/discriminant/classes.h"

Classes *classes_new(Component *component, Error *error)
{
    void *summaries = component->methods->start(component, error);
    if (!summaries) {
        free(component);
        return NULL;
    }
    Classes *classes = NEW(Classes, 1);
    classes->component = component;
    classes->summaries = summaries;
    return classes;
}

bool classes_check_several(const Job *job, const Names *labels, Error *error)
{
    if (labels->count < 2)
        return fail(error, "column \"%.60s\": every row has one class; a classifier needs two or more",
                    names_at(schema_targets(job->schema), 0));
    return true;
}

/* Gives each label that has been added a summary. */
static bool make_room(Classes *classes, Error *error)
{
    return classes->component->methods->grow(classes->summaries, classes->labels.count, error);
}

bool classes_share_out(const Job *job, Classes *classes, const Rows *rows, ClassAdder *add, void *context,
                       Error *error)
{
    const size_t target = schema_place(job->schema, ROLE_TARGET, COLUMN_LABEL);
    OWNED uint32_t *ids = NEW(uint32_t, rows->count);
    if (!rows_identify(rows, target, &classes->labels, ids, error) || !make_room(classes, error))
        return false;
    OWNED size_t *starts = NEW(size_t, classes->labels.count + 1);
    OWNED uint32_t *order = order_by_id(ids, rows->count, classes->labels.count, starts);
    for (size_t k = 0; k < classes->labels.count; k++) {
        const size_t members = starts[k + 1] - starts[k];
        if (members && !add(context, k, rows, order + starts[k], members, error))
            return false;
    }
    return true;
}

bool classes_add(const Job *job, void *summary, const Rows *rows, Error *error)
{
    Classes *classes = summary;
    return classes_share_out(job, classes, rows, classes->component->methods->add, classes->summaries, error);
}

bool classes_merge(const Job *job, void *summary, const void *other, Error *error)
{
    (void)job;
    Classes *ours = summary;
    const Classes *theirs = other;
    OWNED size_t *places = NEW(size_t, theirs->labels.count);
    for (size_t i = 0; i < theirs->labels.count; i++)
        if (!label_admit(&ours->labels, names_text(&theirs->labels, i), &places[i], error))
            return false;
    if (!make_room(ours, error))
        return false;
    return ours->component->methods->merge(ours->summaries, theirs->summaries, places, error);
}

void classes_destroy(void *summary)
{
    Classes *classes = summary;
    classes->component->methods->free_summaries(classes->summaries);
    names_free(&classes->labels);
    free(classes->component);
    free(classes);
}

void classes_save(const Job *job, const void *summary, Table *out)
{
    (void)job;
    const Classes *classes = summary;
    classes->component->methods->save(classes->component, classes->summaries, &classes->labels, out);
}

bool classes_restore(const Job *job, void *summary, const Table *table, Error *error)
{
    (void)job;
    Classes *classes = summary;
    const Component *component = classes->component;
    table_names(table, "stat_weight", FIELD_COMPONENT, &classes->labels);
    if (!make_room(classes, error))
        return false;
    return component->methods->restore(component, classes->summaries, &classes->labels, table, error);
}
