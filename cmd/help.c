#include "help.h"

#include "family/registry.h"

enum { HELP_COLUMN = 30 };

static bool is_family_of(const Command *command, const Estimator *estimator)
{
    return command->has_families && estimator->command == command->kind;
}

void command_list_options(const Command *command, OptionList *list)
{
    option_list_add(list, command->options);
    for (size_t i = 0; estimator_at(i); i++)
        if (is_family_of(command, estimator_at(i)))
            option_list_add(list, estimator_at(i)->options);
    option_list_add(list, OPTION_GROUP(run));
}

static void family_list_options(const Estimator *family, OptionList *list)
{
    option_list_add(list, OPTIONS(FITTING_OPTIONS, family->options, OPTION_GROUP(run)));
}

static void write_lines(Buffer *out, const char *first_prefix, const char *prefix, const char *name,
                        const char *lines)
{
    for (const char *line = lines; *line;) {
        const size_t length = strcspn(line, "\n");
        buffer_printf(out, "%s%s%s%.*s\n", line == lines ? first_prefix : prefix, name, *name ? " " : "",
                      (int)length, line);
        line += length + (line[length] == '\n');
    }
}

static void write_option(const Option *option, Buffer *out)
{
    const size_t start = out->length;
    if (option->letter)
        buffer_printf(out, "  -%c, ", option->letter);
    buffer_printf(out, "%s--%s%s%s", option->letter ? "" : "      ", option->name,
                  option->argument ? " " : "", option->argument ? option->argument : "");
    const size_t used = out->length - start;
    const bool fits = used + 2 <= HELP_COLUMN;
    buffer_printf(out, "%s%*s%s\n", fits ? "" : "\n", (int)(HELP_COLUMN - (fits ? used : 0)), "",
                  option->help);
}

/* Whether no earlier option of the list is of this one's group. */
static bool opens_group(const OptionList *list, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (list->at[i]->group == list->at[index]->group)
            return false;
    return true;
}

static void write_group(const OptionGroup *group, const OptionList *list, const OptionSet *hidden,
                        Buffer *out)
{
    for (const Option *option = group->rows; option < group->rows + group->count; option++)
        for (size_t i = 0; i < list->count; i++)
            if (list->at[i] == option && !option_set_has(hidden, option))
                write_option(option, out);
}

static void write_options(const Command *command, const Estimator *family, Buffer *out)
{
    SCOPED(option_list_free) OptionList list = {0};
    if (family)
        family_list_options(family, &list);
    else
        command_list_options(command, &list);
    const OptionSet *of_one_pass = OPTIONS(OPTION(fitting, every), OPTION(fitting, online));
    const OptionSet *hidden = family && (!family->add || family->stepwise) ? of_one_pass : NULL;
    for (OptionSection section = SECTION_MODE; section <= SECTION_COMMON; section++)
        for (size_t i = 0; i < list.count; i++)
            if (list.at[i]->group->section == section && opens_group(&list, i))
                write_group(list.at[i]->group, &list, hidden, out);
}

void help_write(const Command *command, const Estimator *family, Buffer *out)
{
    if (family) {
        buffer_printf(out, "usage: %s %s [OPTION...] [FILE...]\n\n%s: %s.\n", command->name, family->name,
                      family->name, family->summary);
    } else {
        write_lines(out, "usage: ", "       ", command->name, command->usage);
        buffer_printf(out, "\n%s\n", command->summary);
    }
    if (!family && command->has_families && command->kind != COMMAND_LDA) {
        buffer_printf(out, "\nFamilies (%s FAMILY --help shows one):\n", command->name);
        for (size_t i = 0; estimator_at(i); i++)
            if (is_family_of(command, estimator_at(i)))
                buffer_printf(out, "  %-19s%s\n", estimator_at(i)->name, estimator_at(i)->summary);
    }
    buffer_printf(out, "\nOptions:\n");
    write_options(command, family, out);
    buffer_printf(out, "\nExamples:\n");
    write_lines(out, "  ", "  ", "", family ? family->example : command->examples);
    buffer_printf(out, "\nSee %s(1), and prml(7) for a tour and a map of the manual.\n", command->name);
}
