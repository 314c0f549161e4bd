/* What users type. Each line is a distribution, or an option's long name, a space and its argument. */
#include "driver/arguments.h"
#include "driver/typed.h"
#include "family/registry.h"
#include "uses.h"

static const char table[] = "a,b,2,\"d,e\",label,key\n1,2,3,1,u,k\n2,1,5,2,u,k\n4,4,1,1,u,k\n0,7,2,3,u,k\n"
                            "5,2,2,1,v,k\n7,1,4,0,v,k\n6,3,NA,2,v,l\n9,9,1,1,v,k\n8,0,0,2,v,k\n";

/* Leaves out the options that name files. */
static bool take_line(Task *task, char *line)
{
    Error error;
    if (is_typed_distribution(line)) {
        use_model(line);
        return true;
    }
    const size_t index = option_index(strsep(&line, " "));
    return index == NOT_FOUND || option_at(index)->parse == parse_text ||
           options_set(&task->options, index, line, &error);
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
    if (options_finish(&task.options, &error) &&
        options_allow(&task.options, lda->options, FITTING_OPTIONS " " READING_OPTIONS, "lda", &error))
        (options_given(&task.options, "cv") ? run_cross_validation : run_fit)(&task, lda, &error);
    return 0;
}
