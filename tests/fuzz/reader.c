/* Data: the scanner against libcsv, then the whole reader in fitting and predicting. Two bytes choose
 * options. */
#include "../property/csv_oracle.h"
#include "family/registry.h"
#include "harness.h"

static void set_reading(Task *task, uint8_t choice)
{
    static const char *const options[][2] = {{"header"},           {"no-header"},          {"decimal-comma"},
                                             {"names", "a,b"},     {"skip", "1"},          {"na", "-1,x"},
                                             {"missing", "error"}, {"delimiter", "space"}, {"columns", "1"},
                                             {"skip-below", "2"},  {"skip-footer", "2"},   {"no-comments"},
                                             {"literal", "1-"},    {"bad-rows", "skip"}};
    if (choice % 16 < COUNT_OF(options))
        set_option(task, options[choice % 16][0], options[choice % 16][1]);
}

static void fit(const char *const *files, uint8_t choice)
{
    static const char *const options[][2] = {
        {"group", "2"}, {"weights", "2"}, {"every", "2"}, {"method", "qda"}, {"shrink", "auto"}};
    SCOPED(task_close) Task task = quiet_task(files, 1 + (choice >> 7));
    Error error;
    set_reading(&task, choice);
    set_option(&task, "target", "1");
    if (choice / 16 % 8 < COUNT_OF(options))
        set_option(&task, options[choice / 16 % 8][0], options[choice / 16 % 8][1]);
    run_fit(&task, estimator_find(COMMAND_LDA, "lda"), &error);
}

static void predict(const char *const *files, uint8_t choice)
{
    SCOPED(task_close) Task task = quiet_task(files, 1 + (choice >> 7));
    Error error;
    set_reading(&task, choice);
    writing_options_edit(&task.options)->spreadsheet = choice & 16;
    prediction_options_edit(&task.options)->impute = choice & 32;
    run_predict(&task, "gaussian:mean=0,0:covariance=2,1,1,2:names=a,b", APPENDING_OPTIONS, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    const Text text = {(const char *)data + 2, size - 2};
    /* The grid departs from libcsv on purpose after a BOM. */
    if (!memmem(text.bytes, text.length, "\xEF\xBB\xBF", 3) &&
        !agrees_with_libcsv(text, ",;|\t "[data[0] % 5], 1 + data[0]))
        abort();
    SCOPED(memory_file_close) MemoryFile file = memory_file(text);
    const char *const files[] = {file.path, file.path};
    fit(files, data[1]);
    predict(files, data[1]);
    return 0;
}
