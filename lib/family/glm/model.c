#include "family/glm/model.h"

#include "design/design_table.h"
#include "design/weights.h"
#include "family/terms.h"
#include "num/matrix.h"

/* clang-format off */
const Parameter glm_parameters[] = {
    {"baseline", PARAMETER_HEADING, 1},
    {"response", PARAMETER_HEADING, 2},
    {"link", PARAMETER_HEADING, 2},
    {"share", PARAMETER_INTERNAL, 1},
    {"separated", PARAMETER_ESTIMATE, 1},
    {"dispersion", PARAMETER_ESTIMATE, 2},
    {"theta", PARAMETER_ESTIMATE, 2},
    {"deviance", PARAMETER_FIGURE, 2},
    {"null_deviance", PARAMETER_FIGURE, 2},
    {"term_precision", PARAMETER_INTERNAL, 2},
    {"stat_step", PARAMETER_STATISTIC, 2},
    {NULL},
};
/* clang-format on */

void glm_free(Glm *model)
{
    design_free(&model->design);
    names_free(&model->classes);
    names_free(&model->components);
    free(model->active);
    free(model->weights);
}

bool glm_settle_classes(Glm *model, Error *error)
{
    const size_t count = model->classes.count;
    for (size_t k = 1; k < count; k++)
        names_append(&model->components, names_text(&model->classes, k));
    model->likelihood.classes = count;
    if (count > 2 && model->design.formula->offsets.count)
        return fail(error, "an offset is for two classes, and there are %zu; leave it out", count);
    if (count > 2 && !likelihood_is_softmax(&model->likelihood))
        return fail(error, "the link %s is for two classes, and there are %zu; leave it out",
                    model->likelihood.link->name, count);
    return true;
}

void glm_put_likelihood(const Glm *model, Table *out)
{
    if (model->classes.count)
        table_put_text(out, "baseline", names_at(&model->classes, 0));
    else
        table_put_text(out, "response", model->likelihood.response->name);
    if (!likelihood_is_softmax(&model->likelihood))
        table_put_text(out, "link", model->likelihood.link->name);
}

static bool load_likelihood(Glm *model, const Table *table, Error *error)
{
    const bool of_labels = !table_is(table, "glm");
    const char *name = of_labels ? "binomial" : table_text(table, "response");
    const Response *response = name ? response_named(name) : NULL;
    if (!response)
        return fail(error, "the model needs a \"response\" row with one of %s; add it", RESPONSE_NAMES);
    const char *named = table_text(table, "link");
    const Link *link = named ? link_named(named) : response_default_link(response);
    if (!link || !word_listed(response->links, link->name) || (of_labels && !link->gives_probability))
        return fail(error, "\"%.60s\" is no link for this model; correct it", named);
    model->likelihood = likelihood_of(response, link);
    if (!response->has_theta)
        return true;
    const double theta = table_value(table, "theta");
    if (!table_has(table, "theta") || theta <= 0)
        return fail(error, "a negative binomial model needs a \"theta\" above 0; correct it");
    model->likelihood.theta = isnan(theta) ? INFINITY : theta;
    return true;
}

/* A hand-written model may show its baseline as a first class of zeros, or not name it at all. */
static const char *baseline_of(const Table *table, const Names *listed)
{
    if (table_has(table, "baseline"))
        return table_text(table, "baseline");
    bool zeros = listed->count > 1;
    FOR_ENTRIES (i, table, "coefficient")
        zeros &= table->entries[i].value == 0 ||
                 strcmp(table_field(table, i, FIELD_COMPONENT), names_at(listed, 0)) != 0;
    return zeros ? names_at(listed, 0) : names_find(listed, "1") == 0 ? "0" : "other";
}

static bool load_classes(Glm *model, const Table *table, Error *error)
{
    SCOPED(names_free) Names listed = {0};
    table_names(table, "coefficient", FIELD_COMPONENT, &listed);
    if (listed.count)
        names_add(&model->classes, baseline_of(table, &listed));
    names_add_all(&model->classes, &listed);
    if (model->classes.count < 2)
        return fail(error, "the model needs \"coefficient\" rows for a class besides the baseline; add them");
    return true;
}

/* The baseline may have coefficients too, which are taken from the others'. */
static bool load_class_weights(Glm *model, const Table *table, Error *error)
{
    const size_t width = design_width(&model->design);
    if (!glm_settle_classes(model, error) ||
        !memory_admits((double)width * (double)model->classes.count, error))
        return false;
    OWNED double *all = NEW(double, width * model->classes.count);
    if (!weights_get(&model->design, table, &model->classes, all, error))
        return false;
    model->weights = duplicate(all + width, glm_size(model), sizeof *all);
    for (size_t k = 0; k < model->components.count; k++)
        add_scaled(model->weights + k * width, -1, all, width);
    return true;
}

static bool load_target_weights(Glm *model, const Table *table, Error *error)
{
    regression_targets(table, &model->components);
    if (model->components.count > 1)
        return fail(error, "a glm model has one target, and this has %zu; correct it",
                    model->components.count);
    model->weights = NEW(double, glm_size(model));
    return weights_get(&model->design, table, &model->components, model->weights, error);
}

bool glm_load(Glm *model, const Table *table, const Formula *sibling, Error *error)
{
    const bool of_labels = !table_is(table, "glm");
    if (!load_likelihood(model, table, error) || (of_labels && !load_classes(model, table, error)) ||
        !design_load(&model->design, table, sibling, error) ||
        !(of_labels ? load_class_weights : load_target_weights)(model, table, error))
        return false;
    model->active = NEW(bool, design_width(&model->design));
    FOR_ENTRIES (i, table, "coefficient") {
        const size_t column = names_find(&model->design.names, table_field(table, i, FIELD_ROW));
        if (column != NOT_FOUND)
            model->active[column] = true;
    }
    return true;
}

QueryStatus glm_score_row(const Glm *model, const double *weights, const Query *query, double *scratch,
                          DesignRow *row, double *scores)
{
    const Design *design = &model->design;
    const QueryStatus status = query_expand(query, design, design->frame, scratch, row);
    for (size_t k = 0; status == QUERY_ANSWERED && k < model->components.count; k++)
        scores[k] = design_row_dot(row, weights + k * design_width(design)) + row->offset;
    return status;
}
