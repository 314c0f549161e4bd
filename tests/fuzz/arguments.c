/* What users type. Each line is a distribution, or an option's long name, a space and its argument. */
#include "driver/typed.h"
#include "family/registry.h"
#include "option/types.h"
#include "uses.h"

static const char table[] = "a,b,2,\"d,e\",label,key\n1,2,3,1,u,k\n2,1,5,2,u,k\n4,4,1,1,u,k\n0,7,2,3,u,k\n"
                            "5,2,2,1,v,k\n7,1,4,0,v,k\n6,3,NA,2,v,l\n9,9,1,1,v,k\n8,0,0,2,v,k\n";

static const Option *find_option(const char *name)
{
    const Option *option = option_named(OPTIONS(FUZZED_OPTIONS, OPTION_GROUP(conditioning)), name);
    for (size_t i = 0; !option && estimator_at(i); i++)
        option = option_named(estimator_at(i)->options, name);
    return option;
}

/* Leaves out the options that name files. */
static bool take_line(Task *task, char *line)
{
    Error error;
    if (typed_matches(line)) {
        use_model(line);
        return true;
    }
    const Option *option = find_option(strsep(&line, " "));
    if (!option || option->type == &option_path)
        return true;
    return options_set(&task->options, option, line, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(memory_file_close) MemoryFile file = memory_file(text_of(table));
    const char *const operand = file.path;
    SCOPED(task_close) Task task = quiet_task(&operand, 1);
    OWNED char *lines = memcpy(allocate(size + 1, 1), data, size);
    Error error;
    for (char *rest = lines; rest;)
        if (!take_line(&task, strsep(&rest, "\n")))
            return 0;
    const Estimator *lda = estimator_find(COMMAND_LDA, "lda");
    common_options_settle(&task.options);
    if (!options_allow(&task.options, OPTIONS(lda->options, FITTING_OPTIONS), "lda", &error))
        return 0;
    if (!options_given(&task.options, OPTION(run, threads)))
        run_options_edit(&task.options)->threads = 1;
    if (options_given(&task.options, OPTION(fitting, cv)))
        run_cross_validation(&task, lda, &error);
    else
        run_fit(&task, lda, &error);
    return 0;
}
