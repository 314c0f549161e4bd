#include "report/unknowns.h"

#include "family/distribution/standard.h"
#include "family/registry.h"

static void add(NamedMarginals *marginals, const char *name, Distribution distribution)
{
    const size_t index = names_append(&marginals->names, text_of(name));
    RESERVE(marginals->at, marginals->capacity, index + 1);
    marginals->at[index] = distribution;
}

/* The weights of a regression's posterior are Gaussian, and it has a row of each one's mean and deviation. */
static bool add_weights(NamedMarginals *marginals, const Table *table, Error *error)
{
    SCOPED(buffer_free) Buffer name = {0};
    size_t sd = table_next(table, "sd", 0);
    FOR_ENTRIES (i, table, "estimate") {
        if (sd == table->count || table->entries[sd].fields[FIELD_ROW] != table->entries[i].fields[FIELD_ROW])
            break;
        const char *owner = table_field(table, i, FIELD_COLUMN);
        name.length = 0;
        buffer_printf(&name, "%s%s%s", owner, *owner ? "_" : "", table_field(table, i, FIELD_ROW));
        add(marginals, buffer_string(&name),
            gaussian_distribution(table->entries[i].value, table->entries[sd].value));
        sd = table_next(table, "sd", sd + 1);
    }
    if (marginals->names.count != marginals->model.outputs.names.count)
        return fail(error, "the model lacks an \"estimate\" and an \"sd\" row for each weight; give it to "
                           "prml-posterior as a --prior, which writes them");
    return true;
}

static bool needs_rows(const Model *model)
{
    return schema_width(&model->inputs, COLUMN_NUMBER) || schema_width(&model->inputs, COLUMN_LABEL);
}

bool named_marginals_load(NamedMarginals *marginals, const Table *table, const Options *options, Error *error)
{
    Model *model = &marginals->model;
    const Family *family = family_of(table);
    const bool predictive = drawing_options(options)->predictive;
    const bool of_weights = family && family->kind != FAMILY_POSTERIOR && family_was_updated(table);
    if (family && predictive && family->kind == FAMILY_DENSITY)
        return fail_usage(error, "--predictive does not apply to a %s model, which is no posterior",
                          family->name);
    if (family && family->conditional && (predictive || !of_weights))
        return fail_usage(error,
                          "a regression's quantiles depend on the row; use --predict MODEL --quantiles");
    if (!model_load(model, table, options, USE_DRAW, error))
        return false;
    if (of_weights && family->kind != FAMILY_DENSITY)
        return add_weights(marginals, table, error);
    if (!model->variables)
        return fail(error, "a %s model gives labels, which have no order; give a distribution of numbers",
                    table->family);
    if (needs_rows(model))
        return fail_usage(error, "the trials differ from row to row; use --predict MODEL --quantiles");
    for (size_t unknown = 0; unknown < larger(model->unknown_count, 1); unknown++) {
        for (size_t j = 0; j < model->variables->count; j++) {
            const MarginalQuery query = {j, unknown, .arena = &model->arena};
            add(marginals, names_at(&model->outputs.names, model_column_of(model, &query)),
                model_marginal(model, &query));
        }
    }
    return true;
}

void named_marginals_free(NamedMarginals *marginals)
{
    names_free(&marginals->names);
    free(marginals->at);
    model_free(&marginals->model);
}
