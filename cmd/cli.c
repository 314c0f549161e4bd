#include "cli.h"

#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/resources.h"
#include "base/system.h"
#include "diagnostics.h"
#include "driver/drivers.h"
#include "driver/loss_file.h"
#include "family/registry.h"
#include "family/synonyms.h"
#include "help.h"

enum { FIRST_LONG_OPTION = 256, OPERAND = 1 };

/* A command's options as getopt_long wants them. */
typedef struct {
    OptionList options;
    struct option *longs;
    Buffer shorts;
    const Option *by_letter[128];
} GetoptTables;

static void getopt_tables_free(GetoptTables *tables)
{
    option_list_free(&tables->options);
    free(tables->longs);
    buffer_free(&tables->shorts);
}

static void describe(const Command *command, GetoptTables *tables)
{
    command_list_options(command, &tables->options);
    tables->longs = NEW(struct option, tables->options.count + 1);
    /* "-" keeps operands in place, whatever POSIXLY_CORRECT says; ":" tells a missing argument apart. */
    buffer_printf(&tables->shorts, "-:");
    for (size_t i = 0; i < tables->options.count; i++) {
        const Option *option = tables->options.at[i];
        tables->longs[i] = (struct option){option->name, option->argument ? required_argument : no_argument,
                                           NULL, FIRST_LONG_OPTION + (int)i};
        if (option->letter) {
            tables->by_letter[(size_t)option->letter] = option;
            buffer_printf(&tables->shorts, "%c%s", option->letter, option->argument ? ":" : "");
        }
    }
}

/* `code` is what getopt_long made of `typed`. */
static bool find_option(const GetoptTables *tables, int code, const char *typed, const Option **found,
                        Error *error)
{
    const Text word = {typed, strcspn(typed, "=")};
    if (code == ':')
        return fail_usage(error, "%.*s needs an argument", SHOWN(word));
    if (code == '?' && optopt >= FIRST_LONG_OPTION)
        return fail_usage(error, "%.*s takes no argument", SHOWN(word));
    if (code == '?' && optopt)
        return fail_usage(error, "unknown option -%c", optopt);
    const bool is_long = code >= FIRST_LONG_OPTION;
    const Option *option = is_long ? tables->options.at[code - FIRST_LONG_OPTION] : tables->by_letter[code];
    if (!option || (is_long && word.length != 2 + strlen(option->name)))
        return fail_usage(error, "unknown option %.*s (options are spelled out in full)", SHOWN(word));
    *found = option;
    return true;
}

/* The family that the first operand names, or NULL. */
static const Estimator *named_family(const Command *command, const Task *task)
{
    const bool named = command->has_families && command->kind != COMMAND_LDA && task->operand_count;
    return named ? estimator_find(command->kind, task->operands[0]) : NULL;
}

typedef struct {
    const Option *option;
    bool by_letter;
    const char *argument;
} TypedOption;

/* Families may each have an option of one name or letter, as knn and mixture have -k. */
static const Option *as_family_has_it(TypedOption typed, const Estimator *family)
{
    SCOPED(option_list_free) OptionList own = {0};
    option_list_add(&own, family ? family->options : NULL);
    for (size_t i = 0; i < own.count; i++)
        if (typed.by_letter ? own.at[i]->letter == typed.option->letter
                            : strcmp(own.at[i]->name, typed.option->name) == 0)
            return own.at[i];
    return typed.option;
}

/* prml-lda's family is the density of --of, so a second --of is a mixture's. Without one, -k is that of knn.
 */
static const Estimator *family_of_classes(const Options *options)
{
    const char *density = classifier_options(options)->density;
    return density ? estimator_find(COMMAND_FIT, density) : estimator_find(COMMAND_LDA, "neighbours");
}

/* Those that name prml-lda's family come first. */
static bool set_options(const Command *command, const TypedOption *typed, size_t count, Task *task,
                        Error *error)
{
    const bool of_classes = command->has_families && command->kind == COMMAND_LDA;
    for (int naming = 1; naming >= 0; naming--) {
        for (size_t i = 0; i < count; i++) {
            const Estimator *family =
                of_classes ? family_of_classes(&task->options) : named_family(command, task);
            if ((typed[i].option == option_row(OPTION(classifier, density))) == naming &&
                !options_set(&task->options, as_family_has_it(typed[i], family), typed[i].argument, error))
                return false;
        }
    }
    return true;
}

static bool parse(const Command *command, int argc, char **argv, Task *task, const char **operands,
                  Error *error)
{
    SCOPED(getopt_tables_free) GetoptTables tables = {0};
    OWNED TypedOption *typed = NULL;
    size_t count = 0, capacity = 0;
    describe(command, &tables);
    while (optind < argc) {
        const char *word = argv[optind];
        if (strcmp(word, "-") == 0) { /* musl's getopt_long would stop here */
            operands[task->operand_count++] = argv[optind++];
            continue;
        }
        const int code = getopt_long(argc, argv, buffer_string(&tables.shorts), tables.longs, NULL);
        if (code == -1)
            break;
        if (code == OPERAND) {
            operands[task->operand_count++] = optarg;
            continue;
        }
        const Option *option;
        if (!find_option(&tables, code, word, &option, error))
            return false;
        RESERVE(typed, capacity, count + 1);
        typed[count++] = (TypedOption){option, code < FIRST_LONG_OPTION, optarg};
    }
    while (optind < argc)
        operands[task->operand_count++] = argv[optind++];
    if (!set_options(command, typed, count, task, error))
        return false;
    common_options_settle(&task->options);
    return options_check_exclusions(&task->options, error);
}

static bool explain(const Command *command, Task *task, Error *error)
{
    SCOPED(buffer_free) Buffer text = {0};
    if (run_options(&task->options)->help)
        help_write(command, named_family(command, task), &text);
    else
        buffer_printf(&text, "%s %s\n", command->name, PRML_VERSION);
    if (!output_open(&task->output, NULL, error))
        return false;
    return output_drain(&task->output, &text, error);
}

static bool work(const Command *command, Task *task, Error *error)
{
    if (!output_open(&task->output, run_options(&task->options)->output, error))
        return false;
    /* Results go through `output`. Rmath prints its warnings on stdout, and they must not join them. */
    if (!freopen("/dev/null", "w", stdout))
        return fail(error, "cannot open /dev/null");
    if (!command->has_families && options_marginalize(&task->options))
        return fail_usage(error, "--missing marginalize is for fitting and predicting; use drop or error");
    options_warn_repeated(&task->options, &task->reporter);
    if (!command->run(task, error))
        return false;
    return output_finish(&task->output, error);
}

/*
 * A closed standard stream would pass its number to the next file opened. Its stand-in is open the wrong way
 * round, so using it still fails.
 */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static void prepare_process(const Command *command)
{
    diagnostics_catch_exhaustion(command->name);
    signal(SIGPIPE, SIG_DFL); /* a closed pipe ends a filter quietly */
    signal(SIGXFSZ, SIG_IGN); /* a file past its size limit is a write error */
    fill_closed_streams();
    system_tune_allocator(resources_address_space());
}

int cli_main(const Command *command, int argc, char **argv)
{
    prepare_process(command);
    OWNED const char **operands = NEW(const char *, (size_t)argc);
    Task task = {.operands = operands, .output.descriptor = -1};
    Error error = {STATUS_OK};
    Diagnostics diagnostics;

    bool ok = parse(command, argc, argv, &task, operands, &error);
    const RunOptions *run = run_options(&task.options);
    diagnostics_init(&diagnostics, command->name, run->quiet, run->progress);
    task.reporter = diagnostics_reporter(&diagnostics);
    if (ok && (run->help || run->version))
        ok = explain(command, &task, &error);
    else if (ok)
        ok = work(command, &task, &error);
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
        !system_path_exists(first))
        return fail_usage(error, "--predict takes its family from the model; leave out \"%s\"", first);
    if (!options_allow(&task->options, PREDICT_MODE_OPTIONS, "--predict", error) ||
        !loss_file_read(task, error))
        return false;
    return run_predict(
        task, predicting_options(&task->options)->model,
        OPTIONS(OPTION_GROUP(predicting), APPENDING_OPTIONS, TAIL_OPTIONS, OPTION_GROUP(deciding)), error);
}

/* --permute writes scores, and so takes none of the options that shape predictions. */
static bool test_by_permutation(Task *task, const Estimator *estimator, const OptionSet *taken, Error *error)
{
    if (estimator->target != TARGET_LABEL)
        return fail_usage(error, "--permute shuffles classes, and %s has none", estimator->name);
    if (!options_given(&task->options, OPTION(fitting, cv)))
        return fail_usage(error, "--permute works only with --cv");
    if (options_given(&task->options, OPTION(deciding, reject)))
        return fail_usage(error,
                          "--reject does not apply to --permute, whose accuracies must be of the same rows");
    return options_allow(&task->options, OPTIONS(taken, OPTION(fitting, permute)), "--permute", error) &&
           loss_file_read(task, error) && run_cross_validation(task, estimator, error);
}

/* --cv and --online write predictions in place of a model. `name` is the estimator's, as the user gave it. */
static bool fit_and_predict(Task *task, const Estimator *estimator, const char *name, Error *error)
{
    const bool online = fitting_options(&task->options)->online,
               has_classes = estimator->target == TARGET_LABEL;
    const OptionSet *of_numbers = OPTIONS(OPTION(prediction, interval), OPTION(prediction, confidence));
    const OptionSet *of_folds = OPTIONS(OPTION(prediction, scores), of_numbers);
    const OptionSet *of_rows = estimator->target == TARGET_NUMBERS ? of_numbers : NULL;
    const OptionSet *of_classes = OPTIONS(OPTION_GROUP(deciding), OPTION(classifier, priors));
    const OptionSet *of_fit = OPTIONS(estimator->options, FITTING_OPTIONS, has_classes ? of_classes : NULL);
    const OptionSet *taken = OPTIONS(of_fit, APPENDING_OPTIONS, TAIL_OPTIONS, OPTION(fitting, permute),
                                     online ? of_rows : of_folds);
    SCOPED(buffer_free) Buffer what = {0};
    buffer_printf(&what, "%s%s", name, online ? " with --online" : "");
    if (!options_allow(&task->options, taken, buffer_string(&what), error))
        return false;
    if (fitting_options(&task->options)->permute.given)
        return test_by_permutation(task, estimator, of_fit, error);
    if (!estimator->target && options_given(&task->options, of_folds))
        return fail_usage(error,
                          "--interval, --confidence and --scores do not apply to a density's predictions; "
                          "use --quantiles");
    return loss_file_read(task, error) &&
           (online ? run_online : run_cross_validation)(task, estimator, error);
}

bool cli_run_estimator(Task *task, const Estimator *estimator, const char *name, Error *error)
{
    if (options_given(&task->options,
                      OPTIONS(OPTION(fitting, cv), OPTION(fitting, online), OPTION(fitting, permute))))
        return fit_and_predict(task, estimator, name, error);
    const OptionSet *taken = OPTIONS(estimator->options, FITTING_OPTIONS);
    SCOPED(buffer_free) Buffer what = {0};
    buffer_printf(&what, "%s%s", estimator->command == COMMAND_LDA ? "fitting a classifier with " : "", name);
    if (options_given(&task->options, OPTION_GROUP(deciding)))
        return fail_usage(error,
                          "--loss, --threshold and --reject are for predictions; add --cv, or use --predict");
    return options_allow(&task->options, taken, buffer_string(&what), error) &&
           run_fit(task, estimator, error);
}

/* The family that was meant may be another command's. */
static bool refuse_family(const char *name, CommandKind kind, const char *otherwise, Error *error)
{
    const char *meant = family_meant(name);
    const CommandKind kinds[] = {kind, COMMAND_FIT};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (estimator_find(kinds[i], meant))
            return fail_usage(error, "\"%.60s\" is no family%s; try %s %s", name,
                              kinds[i] == kind ? "" : " of this command", command_name(kinds[i]), meant);
    if (word_listed("lda qda least-squares naive perceptron", meant))
        return fail_usage(error, "\"%.60s\" is no family of this command; try prml-lda --method %s", name,
                          meant);
    return fail_usage(error, "\"%.60s\" is no family; name one%s", name, otherwise);
}

bool cli_fit(Task *task, CommandKind kind, Error *error)
{
    const char *name = task_shift(task, NULL);
    const Estimator *estimator = name ? estimator_find(kind, name) : NULL;
    const char *otherwise = kind == COMMAND_POSTERIOR
                                ? ", or use --quantiles, --best, --given, --marginal or --joint on a model"
                                : "";
    if (!name)
        return fail_usage(error, "name a family%s", otherwise);
    if (!estimator)
        return refuse_family(name, kind, otherwise, error);
    return cli_run_estimator(task, estimator, name, error);
}
