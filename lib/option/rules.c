#include "option/rules.h"

bool options_allow(const Options *options, const OptionSet *taken, const char *what, Error *error)
{
    SCOPED(option_list_free) OptionList given = {0};
    options_list_given(options, &given);
    for (size_t i = 0; i < given.count; i++) {
        const Option *option = given.at[i];
        if (option->group->section == SECTION_COMMON || option_set_has(taken, option))
            continue;
        if (option->letter)
            return fail_usage(error, "-%c (--%s) does not apply to %s", option->letter, option->name, what);
        return fail_usage(error, "--%s does not apply to %s", option->name, what);
    }
    return true;
}

/* What meets a set: a given option or a case that holds. Both are NULL if nothing does. */
typedef struct {
    const Option *option;
    const char *phrase;
} Witness;

static Witness find_witness(const Options *options, const OptionSet *set)
{
    if (!options_given(options, set))
        return (Witness){0};
    for (size_t i = 0; option_set_member(set, i) != &option_set_end; i++)
        if (options_given(options, option_set_member(set, i)))
            return find_witness(options, option_set_member(set, i));
    for (size_t row = 0; set->group && row < set->group->count; row++) {
        const Option *option = &set->group->rows[row];
        if (option_set_has(set, option) && options_argument(options, option))
            return (Witness){.option = option};
    }
    return (Witness){.phrase = set->phrase};
}

/* Adds the words for each way in which a mode could meet the set. */
static void list_ways(const OptionSet *set, const OptionSet *taken, Names *ways)
{
    for (size_t i = 0; option_set_member(set, i) != &option_set_end; i++)
        list_ways(option_set_member(set, i), taken, ways);
    for (size_t row = 0; set->group && row < set->group->count; row++) {
        const Option *option = &set->group->rows[row];
        if (option_set_has(set, option) && option_set_has(taken, option))
            names_add_format(ways, "--%s", option->name);
    }
    if (set->phrase)
        names_add(ways, set->phrase);
}

/* Whether the mode could meet the set and does not. If so, `wanted` gets "--a, --b or --c". */
static bool is_unmet(const Options *options, const OptionSet *set, const OptionSet *taken, Buffer *wanted)
{
    if (!set || options_given(options, set))
        return false;
    SCOPED(names_free) Names ways = {0};
    list_ways(set, taken, &ways);
    for (size_t i = 0; i < ways.count; i++) {
        if (i)
            buffer_add(wanted, text_of(i + 1 < ways.count ? ", " : " or "));
        buffer_add(wanted, names_text(&ways, i));
    }
    return ways.count > 0;
}

bool options_check_exclusions(const Options *options, Error *error)
{
    SCOPED(option_list_free) OptionList given = {0};
    options_list_given(options, &given);
    for (size_t i = 0; i < given.count; i++) {
        const char *name = given.at[i]->name;
        const Witness other = find_witness(options, given.at[i]->excludes);
        if (other.option)
            return fail_usage(error, "--%s and --%s do not go together; give one", name, other.option->name);
        if (other.phrase)
            return fail_usage(error, "--%s does not apply to %s", name, other.phrase);
    }
    return true;
}

bool options_check(const Options *options, const OptionSet *taken, Error *error)
{
    if (!options_check_exclusions(options, error))
        return false;
    SCOPED(option_list_free) OptionList given = {0};
    options_list_given(options, &given);
    for (size_t i = 0; i < given.count; i++) {
        SCOPED(buffer_free) Buffer wanted = {0};
        if (is_unmet(options, given.at[i]->requires, taken, &wanted))
            return fail_usage(error, "--%s works only with %s", given.at[i]->name, buffer_string(&wanted));
    }
    return true;
}

void options_warn_idle(const Options *options, const OptionSet *taken, const Reporter *reporter)
{
    SCOPED(option_list_free) OptionList given = {0};
    options_list_given(options, &given);
    for (size_t i = 0; i < given.count; i++) {
        const Option *option = given.at[i];
        if (options_inherited(options, option))
            continue;
        SCOPED(buffer_free) Buffer wanted = {0};
        const Witness other = find_witness(options, option->idle_with);
        if (other.option)
            report_warning(reporter, "--%s has no effect with --%s", option->name, other.option->name);
        else if (other.phrase)
            report_warning(reporter, "--%s has no effect with %s", option->name, other.phrase);
        else if (is_unmet(options, option->idle_unless, taken, &wanted))
            report_warning(reporter, "--%s has no effect without %s", option->name, buffer_string(&wanted));
    }
}

void options_warn_repeated(const Options *options, const Reporter *reporter)
{
    SCOPED(option_list_free) OptionList given = {0};
    options_list_given(options, &given);
    for (size_t i = 0; i < given.count; i++)
        if (options_overridden(options, given.at[i]))
            report_warning(reporter, "--%s is given more than once; the last one, \"%.60s\", is used",
                           given.at[i]->name, options_argument(options, given.at[i]));
}
