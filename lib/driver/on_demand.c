/*
 * The columns that a group reads and writes follow from the names in its rows, which are its outline. So the
 * first group of each outline is loaded at the start, in the order of the keys, and these give the columns
 * that all the groups would. Any other group borrows its formula from the first of its outline.
 */
#include "driver/on_demand.h"

#include "base/labels.h"
#include "family/registry.h"

static Text outline_bytes(const uint64_t *outline) { return (Text){(const char *)outline, sizeof *outline}; }

bool on_demand_begin(OnDemand *demand, Ensemble *ensemble, Error *error)
{
    const ModelFile *file = demand->file;
    OWNED size_t *order = labels_order(&file->keys);
    SCOPED(table_free) Table table = {0};
    for (size_t i = 0; i < file->keys.count; i++) {
        const uint64_t outline = shelf_outline(file->shelf, order[i]);
        if (names_add_text(&demand->outlines, outline_bytes(&outline)) < ensemble->keys.count)
            continue;
        if (!model_file_fetch(file, order[i], &table, error))
            return false;
        if (!ensemble_add(ensemble, names_text(&file->keys, order[i]), &table, demand->options, demand->use,
                          error))
            return model_file_blame_unless_usage(file, order[i], error);
    }
    ensemble_finish(ensemble);
    ensemble->by_group = NEW(Member * _Atomic, file->keys.count);
    for (size_t i = 0; i < ensemble->keys.count; i++)
        ensemble->by_group[names_find_text(&file->keys, names_text(&ensemble->keys, i))] =
            &ensemble->members[i];
    return true;
}

static const Member *first_of_outline(const OnDemand *demand, const Ensemble *ensemble, size_t group)
{
    const uint64_t outline = shelf_outline(demand->file->shelf, group);
    return &ensemble->members[names_find_text(&demand->outlines, outline_bytes(&outline))];
}

static bool has_same_columns(const Model *model, const Model *other)
{
    bool same = names_equal(&model->outputs.names, &other->outputs.names);
    for (ColumnRole role = 0; role < ROLE_COUNT; role++)
        same = same && names_equal(&model->inputs.numbers[role], &other->inputs.numbers[role]) &&
               names_equal(&model->inputs.labels[role], &other->inputs.labels[role]);
    return same;
}

static bool load_member(const OnDemand *demand, const Ensemble *ensemble, size_t group, Member *member,
                        Error *error)
{
    SCOPED(table_free) Table table = {0};
    if (!model_file_fetch(demand->file, group, &table, error))
        return false;
    const Member *first = first_of_outline(demand, ensemble, group);
    *member = *first; /* for the places of its columns */
    member->model = (Model){.family = ensemble->family, .sibling = first->model.formula};
    if (!model_finish_loading(&member->model, &table, demand->options, demand->use, error))
        return model_file_blame_unless_usage(demand->file, group, error);
    if (has_same_columns(&member->model, &first->model))
        return true;
    error_set(error, STATUS_FAILED,
              "its values give it other columns than the groups with the same rows; correct the model");
    return model_file_blame(demand->file, group, error);
}

static void member_free(Member *member)
{
    model_free(&member->model);
    free(member);
}

/* Two threads may load one group at once. Their results are equal, and the first is kept. */
const Member *on_demand_load(const OnDemand *demand, const Ensemble *ensemble, size_t group, Error *error)
{
    Member *known = ensemble->by_group[group];
    if (known)
        return known;
    Member *member = NEW(Member, 1);
    if (load_member(demand, ensemble, group, member, error) &&
        atomic_compare_exchange_strong(&ensemble->by_group[group], &known, member))
        return member;
    member_free(member);
    return known;
}

void on_demand_warn(const OnDemand *demand, const Ensemble *ensemble, const Reporter *reporter)
{
    for (size_t group = 0; ensemble->by_group && group < demand->file->keys.count; group++) {
        const Member *member = ensemble->by_group[group];
        if (member && member->model.warning && member != first_of_outline(demand, ensemble, group))
            report_warning(reporter, "%s", member->model.warning);
    }
}

void on_demand_free(OnDemand *demand, Ensemble *ensemble)
{
    for (size_t group = 0; ensemble->by_group && group < demand->file->keys.count; group++) {
        Member *member = ensemble->by_group[group];
        if (member && member != first_of_outline(demand, ensemble, group))
            member_free(member);
    }
    free(ensemble->by_group);
    ensemble->by_group = NULL;
    names_free(&demand->outlines);
}
