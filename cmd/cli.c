#include "cli.h"

#include <fcntl.h>
#include <getopt.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "diagnostics.h"
#include "driver/drivers.h"
#include "family/registry.h"
#include "help.h"

enum { FIRST_LONG_OPTION = 256, OPERAND = 1, KEPT_FREE_BYTES = 16 << 20 };

typedef struct {
    struct option longs[MOST_OPTIONS + 1];
    char shorts[2 * MOST_OPTIONS + 3];
    size_t by_letter[128];
} Syntax;

/* The leading "-" keeps operands in place, whatever POSIXLY_CORRECT says; ":" tells a missing argument apart.
 */
static void describe(const Command *command, Syntax *syntax)
{
    struct option *next = syntax->longs;
    char *letters = stpcpy(syntax->shorts, "-:");
    for (size_t i = 0; option_at(i); i++) {
        const OptionSpec *spec = option_at(i);
        if (!command_takes(command, spec->name))
            continue;
        *next++ = (struct option){spec->name, spec->argument ? required_argument : no_argument, NULL,
                                  FIRST_LONG_OPTION + (int)i};
        if (spec->letter) {
            syntax->by_letter[(size_t)spec->letter] = i;
            *letters++ = spec->letter;
            letters = stpcpy(letters, spec->argument ? ":" : "");
        }
    }
}

static bool parse(const Command *command, int argc, char **argv, Task *task, const char **operands,
                  Error *error)
{
    Syntax syntax = {0};
    describe(command, &syntax);
    for (int before = optind, code; (code = getopt_long(argc, argv, syntax.shorts, syntax.longs, NULL)) != -1;
         before = optind) {
        const Text word = {argv[before], strcspn(argv[before], "=")};
        if (code == OPERAND) {
            operands[task->operand_count++] = optarg;
            continue;
        }
        if (code == ':')
            return fail_usage(error, "%.*s needs an argument", SHOWN(word));
        if (code == '?' && optopt >= FIRST_LONG_OPTION)
            return fail_usage(error, "%.*s takes no argument", SHOWN(word));
        if (code == '?' && optopt)
            return fail_usage(error, "unknown option -%c", optopt);
        const size_t index =
            code >= FIRST_LONG_OPTION ? (size_t)(code - FIRST_LONG_OPTION) : syntax.by_letter[code];
        if (code == '?' || (code >= FIRST_LONG_OPTION && word.length != 2 + strlen(option_at(index)->name)))
            return fail_usage(error, "unknown option %.*s (options are spelled out in full)", SHOWN(word));
        if (!options_set(&task->options, index, optarg, error))
            return false;
    }
    while (optind < argc)
        operands[task->operand_count++] = argv[optind++];
    return options_finish(&task->options, error);
}

static bool explain(const Command *command, Task *task, Error *error)
{
    SCOPED(buffer_free) Buffer text = {0};
    const bool named = command->has_families && command->kind != COMMAND_LDA && task->operand_count;
    if (task->options.help)
        help_write(command, named ? estimator_find(command->kind, task->operands[0]) : NULL, &text);
    else
        buffer_printf(&text, "%s %s\n", command->name, PRML_VERSION);
    return output_open(&task->output, NULL, error) && output_drain(&task->output, &text, error);
}

static bool work(const Command *command, Task *task, Error *error)
{
    if (!output_open(&task->output, task->options.output, error))
        return false;
    /* Results go through `output`. Rmath prints its warnings on stdout, and they must not join them. */
    if (!freopen("/dev/null", "w", stdout))
        return fail(error, "cannot open /dev/null");
    return command->run(task, error) && output_finish(&task->output, error);
}

int cli_main(const Command *command, int argc, char **argv)
{
    memory_on_exhaustion(diagnostics_out_of_memory);
    signal(SIGPIPE, SIG_DFL);              /* a closed pipe ends a filter quietly */
    signal(SIGXFSZ, SIG_IGN);              /* a file past its size limit is a write error */
    if (fcntl(STDERR_FILENO, F_GETFD) < 0) /* or the next file opened would get the warnings */
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    /* Each block's arrays are freed and allocated again; returning them to the system would cost page faults.
     */
    mallopt(M_MMAP_THRESHOLD, KEPT_FREE_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);

    OWNED const char **operands = NEW(const char *, (size_t)argc);
    Task task = {.operands = operands, .output.descriptor = -1};
    Error error = {STATUS_OK};
    Diagnostics diagnostics;
    options_init(&task.options);
    bool ok = parse(command, argc, argv, &task, operands, &error);
    diagnostics_init(&diagnostics, command->name, task.options.quiet, task.options.progress);
    task.reporter = diagnostics_reporter(&diagnostics);
    ok = ok && (task.options.help || task.options.version ? explain : work)(command, &task, &error);
    if (!ok && error.status == STATUS_USAGE) {
        const size_t used = strlen(error.message);
        snprintf(error.message + used, sizeof error.message - used, "; see %s --help", command->name);
    }
    diagnostics_finish(&diagnostics, ok ? NULL : &error);
    output_close(&task.output);
    options_free(&task.options);
    return ok ? STATUS_OK : (int)error.status;
}

bool cli_predict(Task *task, Error *error)
{
    const char *first = task_input(task, 0);
    if ((estimator_find(COMMAND_FIT, first) || estimator_find(COMMAND_POSTERIOR, first)) &&
        access(first, F_OK) != 0)
        return fail_usage(error, "--predict takes its family from the model; leave out \"%s\"", first);
    return options_allow(&task->options, PREDICT_MODE_OPTIONS, NULL, "--predict", error) &&
           run_predict(task, task->options.predict, "predict " PREDICTING_OPTIONS, error);
}

bool cli_fit(Task *task, CommandKind kind, Error *error)
{
    const char *name = kind == COMMAND_LDA ? "lda" : task_shift(task, NULL);
    const Estimator *estimator = name ? estimator_find(kind, name) : NULL;
    const char *otherwise =
        kind == COMMAND_POSTERIOR ? ", or use --given, --marginal or --joint on a model" : "";
    if (!estimator)
        return name ? fail_usage(error, "\"%.60s\" is no family; name one%s", name, otherwise)
                    : fail_usage(error, "name a family%s", otherwise);
    if (options_given(&task->options, "cv"))
        return options_allow(&task->options, estimator->options,
                             FITTING_OPTIONS " scores interval " PREDICTING_OPTIONS, name, error) &&
               run_cross_validation(task, estimator, error);
    return options_allow(&task->options, estimator->options, FITTING_OPTIONS " " READING_OPTIONS,
                         kind == COMMAND_LDA ? "fitting a classifier" : name, error) &&
           run_fit(task, estimator, error);
}
