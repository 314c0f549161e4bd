#include "help.h"

#include "family/registry.h"

enum { HELP_COLUMN = 30 };

static const Estimator *next_family(const Command *command, size_t *index)
{
    for (const Estimator *estimator; command->has_families && (estimator = estimator_at(*index));)
        if (++*index, estimator->command == command->kind)
            return estimator;
    return NULL;
}

bool command_takes(const Command *command, const char *option)
{
    size_t index = 0;
    for (const Estimator *family; (family = next_family(command, &index));)
        if (word_listed(family->options, option))
            return true;
    return word_listed(COMMON_OPTIONS, option) || word_listed(command->options, option);
}

static void write_lines(Buffer *out, const char *first_prefix, const char *prefix, const char *name,
                        const char *lines)
{
    for (const char *line = lines; *line; first_prefix = prefix) {
        const size_t length = strcspn(line, "\n");
        buffer_printf(out, "%s%s%s%.*s\n", first_prefix, name, *name ? " " : "", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

static void write_option(const OptionSpec *spec, Buffer *out)
{
    const size_t start = out->length;
    if (spec->letter)
        buffer_printf(out, "  -%c, ", spec->letter);
    buffer_printf(out, "%s--%s%s%s", spec->letter ? "" : "      ", spec->name, spec->argument ? " " : "",
                  spec->argument ? spec->argument : "");
    const size_t used = out->length - start;
    const bool fits = used + 2 <= HELP_COLUMN;
    buffer_printf(out, "%s%*s%s\n", fits ? "" : "\n", (int)(HELP_COLUMN - (fits ? used : 0)), "", spec->help);
}

static bool family_takes(const Estimator *family, const char *option)
{
    if (strcmp(option, "every") == 0)
        return family->add;
    return word_listed(family->options, option) ||
           word_listed(FITTING_OPTIONS " " READING_OPTIONS " " COMMON_OPTIONS, option);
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
    size_t index = 0;
    if (!family && command->has_families && command->kind != COMMAND_LDA) {
        buffer_printf(out, "\nFamilies (%s FAMILY --help shows one):\n", command->name);
        for (const Estimator *listed; (listed = next_family(command, &index));)
            buffer_printf(out, "  %-13s%s\n", listed->name, listed->summary);
    }
    buffer_printf(out, "\nOptions:\n");
    for (size_t i = 0; option_at(i); i++)
        if (family ? family_takes(family, option_at(i)->name) : command_takes(command, option_at(i)->name))
            write_option(option_at(i), out);
    buffer_printf(out, "\nExamples:\n");
    write_lines(out, "  ", "  ", "", family ? family->example : command->examples);
    buffer_printf(out, "\nSee %s(1), and prml(7) for a tour.\n", command->name);
}
