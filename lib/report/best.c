/* prml-posterior --best: each group's chance of having the largest unknown, and the loss from choosing it. */
#include "base/labels.h"
#include "driver/model_source.h"
#include "family/distribution/largest.h"
#include "family/registry.h"
#include "report/report.h"
#include "report/unknowns.h"

static bool find_unknown(const Task *task, const Table *table, Distribution *unknown, Error *error)
{
    const Family *family = family_of(table);
    if (family && family->kind != FAMILY_POSTERIOR && !family->prior_of && !family_was_updated(table))
        return fail(error, "a %s model is no posterior; make one with prml-posterior", table->family);
    if (family && family->kind == FAMILY_DENSITY && table_has(table, "estimator"))
        return fail(error, "this is a fit, and no posterior; make one with prml-posterior");
    SCOPED(named_marginals_free) NamedMarginals marginals = {0};
    SCOPED(buffer_free) Buffer listed = {0};
    if (!named_marginals_load(&marginals, table, &task->options, error))
        return false;
    if (marginals.names.count != 1)
        return fail(error,
                    "--best compares one unknown, and the model has %s; choose one column with -x, and for a "
                    "Gaussian's mean give --known-covariance",
                    names_listed(&marginals.names, &listed));
    *unknown = marginals.at[0];
    return true;
}

bool run_best(Task *task, const char *model, Error *error)
{
    SCOPED(model_file_free) ModelFile file = {0};
    if (!model_source_read(&file, model, error))
        return false;
    if (!file.key_names.count)
        return fail(error, "%.200s: --best compares groups, and the model has none; make it with -g",
                    file.name);
    const size_t count = file.keys.count;
    OWNED size_t *order = labels_order(&file.keys);
    OWNED Distribution *unknowns = NEW(Distribution, count);
    for (size_t i = 0; i < count; i++)
        if (!find_unknown(task, &file.tables[order[i]], &unknowns[i], error))
            return model_file_blame_unless_usage(&file, order[i], error);
    OWNED double *chances = NEW(double, count), *losses = NEW(double, count);
    distributions_compare(unknowns, count, chances, losses);

    const Style *style = task_style(task);
    SCOPED(buffer_free) Buffer text = {0};
    write_names(&text, style, &file.key_names);
    write_text(&text, style, text_of("p_best"));
    write_text(&text, style, text_of("expected_loss"));
    write_row_end(&text, 0);
    for (size_t i = 0; i < count; i++) {
        write_key(&text, style, names_text(&file.keys, order[i]), file.key_names.count);
        write_numbers(&text, style, (const double[]){chances[i], losses[i]}, 2);
        write_row_end(&text, 0);
    }
    return output_drain(&task->output, &text, error);
}
