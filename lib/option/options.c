#include "option/options.h"

#include <assert.h>

struct OptionUse {
    char *argument; /* as typed, "" for a flag, or NULL */
    bool overridden, inherited;
};

const OptionSet option_set_end = {0};

static bool covers(const OptionSet *leaf, const Option *option)
{
    return leaf->group == option->group && (leaf->offset == WHOLE_GROUP || leaf->offset == option->offset);
}

const OptionSet *option_set_member(const OptionSet *set, size_t index)
{
    if (set->member_at)
        return set->member_at(index);
    return set->members ? set->members[index] : &option_set_end;
}

bool option_set_has(const OptionSet *set, const Option *option)
{
    if (!set)
        return false;
    for (size_t i = 0; option_set_member(set, i) != &option_set_end; i++)
        if (option_set_has(option_set_member(set, i), option))
            return true;
    return covers(set, option);
}

static void add_once(OptionList *list, const Option *option)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i] == option)
            return;
    list->at = reserve(list->at, &list->capacity, list->count + 1, sizeof(const Option *));
    list->at[list->count++] = option;
}

void option_list_add(OptionList *list, const OptionSet *set)
{
    if (!set)
        return;
    for (size_t i = 0; option_set_member(set, i) != &option_set_end; i++)
        option_list_add(list, option_set_member(set, i));
    for (size_t row = 0; set->group && row < set->group->count; row++)
        if (covers(set, &set->group->rows[row]))
            add_once(list, &set->group->rows[row]);
}

void option_list_free(OptionList *list)
{
    free(list->at);
    *list = (OptionList){0};
}

const Option *option_named(const OptionSet *set, const char *name)
{
    SCOPED(option_list_free) OptionList list = {0};
    option_list_add(&list, set);
    for (size_t i = 0; i < list.count; i++)
        if (strcmp(option_recorded_name(list.at[i]), name) == 0)
            return list.at[i];
    return NULL;
}

const Option *option_row(const OptionSet *single)
{
    const Option *row = single->group->rows;
    while (row->offset != single->offset) {
        row++;
        assert(row < single->group->rows + single->group->count);
    }
    return row;
}

void *options_edit(Options *options, const OptionGroup *group)
{
    for (size_t i = 0; i < options->count; i++)
        if (options->groups[i].group == group)
            return options->groups[i].values;
    void *values = duplicate(group->defaults, 1, group->size);
    RESERVE(options->groups, options->capacity, options->count + 1);
    options->groups[options->count++] =
        (struct OptionValues){group, values, NEW(struct OptionUse, group->count)};
    return values;
}

/* NULL if its group has not been touched. */
static struct OptionUse *use_of(const Options *options, const Option *option)
{
    for (size_t i = 0; i < options->count; i++)
        if (options->groups[i].group == option->group)
            return &options->groups[i].uses[option - option->group->rows];
    return NULL;
}

static void reset(const struct OptionValues *held, size_t row)
{
    const Option *option = &held->group->rows[row];
    void *value = (char *)held->values + option->offset;
    if (option->type->release)
        option->type->release(value);
    memcpy(value, (const char *)held->group->defaults + option->offset, option->size);
    free(held->uses[row].argument);
    held->uses[row] = (struct OptionUse){0};
}

void options_withdraw(Options *options, const OptionSet *set)
{
    for (size_t i = 0; i < options->count; i++) {
        const struct OptionValues *held = &options->groups[i];
        for (size_t row = 0; row < held->group->count; row++)
            if (option_set_has(set, &held->group->rows[row]))
                reset(held, row);
    }
}

void options_free(Options *options)
{
    for (size_t i = 0; i < options->count; i++) {
        const struct OptionValues *held = &options->groups[i];
        for (size_t row = 0; row < held->group->count; row++)
            reset(held, row);
        free(held->values);
        free(held->uses);
    }
    free(options->groups);
    *options = (Options){0};
}

const char *options_argument(const Options *options, const Option *option)
{
    const struct OptionUse *use = use_of(options, option);
    return use ? use->argument : NULL;
}

bool options_overridden(const Options *options, const Option *option)
{
    const struct OptionUse *use = use_of(options, option);
    return use && use->overridden;
}

bool options_inherited(const Options *options, const Option *option)
{
    const struct OptionUse *use = use_of(options, option);
    return use && use->inherited;
}

/* The option has been given. Uses and returns `into`'s string. */
static const char *canonical(const Options *options, const Option *option, Buffer *into)
{
    into->length = 0;
    if (option->type->spell)
        option->type->spell(options_member(options, option), into);
    else
        buffer_add(into, text_of(options_argument(options, option)));
    return buffer_string(into);
}

bool options_set(Options *options, const Option *option, const char *argument, Error *error)
{
    assert(option->size == option->type->size);
    void *value = (char *)options_edit(options, option->group) + option->offset;
    struct OptionUse *use = use_of(options, option);
    const char *text = argument ? argument : "";
    const bool replaces = use->argument && !option->type->accumulates;
    SCOPED(buffer_free) Buffer typed = {0}, before = {0}, after = {0};
    if (replaces)
        canonical(options, option, &before);
    else if (use->argument)
        buffer_printf(&typed, "%s,", use->argument);
    if (!option->type->parse(option, text, value, error))
        return false;
    buffer_add(&typed, text_of(text));
    free(use->argument);
    use->argument = duplicate_string(buffer_string(&typed));
    if (replaces && strcmp(buffer_string(&before), canonical(options, option, &after)) != 0)
        use->overridden = true;
    return true;
}

bool options_inherit(Options *options, const Option *option, const char *argument, Error *error)
{
    if (!options_set(options, option, argument, error))
        return false;
    use_of(options, option)->inherited = true;
    return true;
}

bool options_given(const Options *options, const OptionSet *set)
{
    if (!set)
        return false;
    for (size_t i = 0; option_set_member(set, i) != &option_set_end; i++)
        if (options_given(options, option_set_member(set, i)))
            return true;
    for (size_t row = 0; set->group && row < set->group->count; row++)
        if (covers(set, &set->group->rows[row]) && options_argument(options, &set->group->rows[row]))
            return true;
    return set->holds && set->holds(options);
}

const char *options_recorded(const Options *options, const Option *option, Buffer *scratch)
{
    if (option->record == OPTION_UNRECORDED || !options_argument(options, option))
        return NULL;
    if (option->type->is_implied && option->type->is_implied(options_member(options, option)))
        return NULL;
    return canonical(options, option, scratch);
}

void options_list_given(const Options *options, OptionList *list)
{
    for (size_t i = 0; i < options->count; i++) {
        const struct OptionValues *held = &options->groups[i];
        for (size_t row = 0; row < held->group->count; row++)
            if (held->uses[row].argument)
                add_once(list, &held->group->rows[row]);
    }
}
