/* prml-posterior --quantiles: a row for each group and probability, and a column for each marginal. */
#include "base/labels.h"
#include "driver/model_source.h"
#include "report/report.h"
#include "report/unknowns.h"

enum { FLUSH_BYTES = 1 << 16 };

/* Groups may differ in their categories or terms, so the columns are those of them all. */
static bool list_columns(const Task *task, const ModelFile *file, Names *columns, Error *error)
{
    for (size_t group = 0; group < file->keys.count; group++) {
        SCOPED(named_marginals_free) NamedMarginals marginals = {0};
        if (!named_marginals_load(&marginals, &file->tables[group], &task->options, error))
            return model_file_blame_unless_usage(file, group, error);
        names_add_all(columns, &marginals.names);
    }
    return true;
}

static bool write_group(const Task *task, const ModelFile *file, size_t group, const Names *columns,
                        Buffer *text, Error *error)
{
    const Numbers *levels = &prediction_options(&task->options)->quantiles;
    Style exact = *task_style(task);
    exact.digits = 0;
    SCOPED(named_marginals_free) NamedMarginals marginals = {0};
    if (!named_marginals_load(&marginals, &file->tables[group], &task->options, error))
        return false;
    for (size_t i = 0; i < levels->count; i++) {
        const size_t start = text->length;
        write_key(text, task_style(task), names_text(&file->keys, group), file->key_names.count);
        write_number(text, &exact, levels->values[i]);
        for (size_t j = 0; j < columns->count; j++) {
            const size_t own = names_find_text(&marginals.names, names_text(columns, j));
            write_number(text, task_style(task),
                         own == NOT_FOUND
                             ? NAN
                             : distribution_quantile(&marginals.at[own], levels->values[i], TAIL_LOWER));
        }
        write_row_end(text, start);
    }
    return true;
}

bool run_quantiles(Task *task, const char *model, Error *error)
{
    SCOPED(model_file_free) ModelFile file = {0};
    SCOPED(names_free) Names columns = {0};
    if (!model_source_read(&file, model, error) || !list_columns(task, &file, &columns, error))
        return false;
    SCOPED(buffer_free) Buffer text = {0};
    write_names(&text, task_style(task), &file.key_names);
    write_text(&text, task_style(task), text_of("probability"));
    write_names(&text, task_style(task), &columns);
    write_row_end(&text, 0);
    OWNED size_t *order = labels_order(&file.keys);
    for (size_t i = 0; i < file.keys.count; i++) {
        if (!write_group(task, &file, order[i], &columns, &text, error))
            return false;
        if (text.length >= FLUSH_BYTES && !output_drain(&task->output, &text, error))
            return false;
    }
    return output_drain(&task->output, &text, error);
}
