#include "family/component/part.h"

#include "family/registry.h"

/* The natural parameters follow from the others, and they use the `component` cell themselves. */
static bool is_estimate(const char *name)
{
    const Parameter *parameter = family_parameter(name);
    return parameter && parameter->role == PARAMETER_ESTIMATE && !word_listed("natural proportion", name);
}

bool parts_split(const Table *mixture, const char *family, const Names *components, Part *parts, Error *error)
{
    for (size_t k = 0; k < components->count; k++)
        table_set_family(&parts[k].table, family);
    for (size_t i = 0; i < mixture->count; i++) {
        const char *parameter = table_field(mixture, i, FIELD_PARAMETER);
        const char *owner = table_field(mixture, i, FIELD_COMPONENT);
        const bool estimate = is_estimate(parameter);
        if (estimate && *owner) {
            const size_t k = names_find(components, owner);
            if (k == NOT_FOUND)
                return fail(error, "the component \"%.60s\" has a \"%s\" and no \"proportion\"; add that",
                            owner, parameter);
            table_put(&parts[k].table, parameter, NULL, table_field(mixture, i, FIELD_ROW),
                      table_field(mixture, i, FIELD_COLUMN), mixture->entries[i].value);
        } else if (estimate || word_listed("variable option exposure unnamed", parameter)) {
            for (size_t k = 0; k < components->count; k++)
                table_put_entry(&parts[k].table, NULL, mixture, i);
        }
    }
    return true;
}

void parts_join(const Part *parts, const Names *components, Table *mixture)
{
    SCOPED(names_free) Names parameters = {0};
    for (size_t k = 0; k < components->count; k++)
        for (size_t i = 0; i < parts[k].table.count; i = table_run_end(&parts[k].table, i))
            if (is_estimate(table_field(&parts[k].table, i, FIELD_PARAMETER)))
                names_add(&parameters, table_field(&parts[k].table, i, FIELD_PARAMETER));
    for (size_t p = 0; p < parameters.count; p++) {
        for (size_t k = 0; k < components->count; k++) {
            const Table *own = &parts[k].table;
            FOR_ENTRIES (i, own, names_at(&parameters, p))
                table_put(mixture, names_at(&parameters, p), names_at(components, k),
                          table_field(own, i, FIELD_ROW), table_field(own, i, FIELD_COLUMN),
                          own->entries[i].value);
        }
    }
}

const Names *part_variables(const Part *part)
{
    const Model *model = &part->model;
    if (model->variables)
        return model->variables;
    if (part->density == NOT_FOUND)
        return &model->outputs.names;
    return part->labels ? schema_factors(&model->inputs) : schema_variables(&model->inputs);
}

bool part_load(Part *part, const Names *variables, const Options *options, Use use, Error *error)
{
    Model *model = &part->model;
    model_free(model);
    model->family = family_find(part->table.family);
    model->reject = model->family->reject;
    if (!model->family->load(model, &part->table, options, use, error))
        return false;
    part->numbers = schema_width(&model->inputs, COLUMN_NUMBER);
    part->labels = schema_width(&model->inputs, COLUMN_LABEL);
    part->density = use == USE_PREDICT ? names_find(&model->outputs.names, "log_density") : NOT_FOUND;
    const Names *own = part_variables(part), *all = variables ? variables : own;
    OWNED size_t *index = NEW(size_t, all->count);
    if (!bind_names(own, !model->unnamed, all, "variables", index, error))
        return false;
    part->places = ARENA_NEW(&model->arena, size_t, own->count);
    for (size_t j = 0; j < all->count; j++)
        part->places[index[j]] = j;
    return true;
}

void part_free(Part *part)
{
    model_free(&part->model);
    table_free(&part->table);
}

size_t part_room(const Part *part)
{
    return part->numbers + DOUBLES_IN_TEXT * part->labels + part->model.outputs.names.count +
           part->model.scratch;
}

Query part_query(const Part *part, Observation row, double *room)
{
    const size_t variables = schema_variables(&part->model.inputs)->count;
    double *labels = room + part->numbers, *out = labels + DOUBLES_IN_TEXT * part->labels;
    for (size_t j = 0; j < part->numbers; j++)
        room[j] = row.numbers[j < variables ? part->places[j] : j];
    for (size_t j = 0; j < part->labels; j++)
        memcpy(labels + DOUBLES_IN_TEXT * j, &row.labels[part->places[j]], sizeof(Text));
    return (Query){room, (const Text *)(void *)labels, out, out + part->model.outputs.names.count};
}

double part_log_density(const Part *part, const Query *query)
{
    const QueryStatus status = part->model.family->predict(&part->model, query);
    return status == QUERY_ANSWERED || status == QUERY_PARTLY_ANSWERED ? query->out[part->density] : NAN;
}

bool parts_check_use(const Family *family, const char *whole, const Options *options, Error *error)
{
    if (predictions_take_gaps(options) && !family->accepts_gaps)
        return fail_usage(error, "%s of %s components needs whole rows; leave out --%s", whole, family->name,
                          options_marginalize(options) ? "missing marginalize" : "impute");
    if (drawing_options(options)->at && !option_set_has(family->options, option_row(OPTION(drawing, at))))
        return fail_usage(error, "--at does not apply to drawing from %s of %s components", whole,
                          family->name);
    return true;
}

void parts_name_draws(Model *model, const Part *parts, size_t count)
{
    const Outputs *first = &parts->model.outputs;
    const size_t width = part_variables(parts)->count;
    OWNED Names **labels = NEW(Names *, width);
    for (size_t j = 0; j < width; j++) {
        labels[j] = first->labels[j] ? arena_names(&model->arena) : NULL;
        outputs_add(&model->outputs, "", names_at(&first->names, j), labels[j]);
    }
    for (const Part *part = parts; labels[0] && part < parts + count; part++)
        for (size_t j = 0; j < width; j++)
            names_add_all(labels[part->places[j]], part->model.outputs.labels[j]);
}

QueryStatus part_draw(const Part *part, const Model *whole, size_t first, const Query *query)
{
    Query own = part_query(part, (Observation){query->numbers, query->labels}, query->scratch);
    own.random = query->random;
    own.error = query->error;
    const QueryStatus status = part->model.family->draw(&part->model, &own);
    for (size_t j = 0; j < part_variables(part)->count; j++) {
        const size_t place = first + part->places[j];
        const Names *labels = part->model.outputs.labels[j];
        query->out[place] = labels ? (double)names_find_text(whole->outputs.labels[place],
                                                             names_text(labels, (size_t)own.out[j]))
                                   : own.out[j];
    }
    return status;
}
