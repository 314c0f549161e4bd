#include "report/plot/targets.h"

#include "design/spelling.h"
#include "family/terms.h"

static const Formula *whole_formula(Targets *targets, const Subject *subject, Error *error)
{
    const TargetUse use = targets->kind == TARGET_LABEL ? TARGETS_LABEL : TARGETS_NUMERIC;
    const Formula *formula =
        model_whole_formula(scene_model(targets->scene, subject), use, &targets->arena, error);
    if (!formula)
        scene_blame(targets->scene, subject, error);
    return formula;
}

static void compute_from(Targets *targets, size_t t, const Formula *formula, const Variable *variable)
{
    targets->sources[t] =
        (TargetSource){formula, variable, ARENA_NEW(&targets->arena, size_t, formula->inputs.numbers.count),
                       ARENA_NEW(&targets->arena, size_t, formula->inputs.labels.count)};
}

static void adopt_formula(Targets *targets, const Formula *formula)
{
    if (formula->label && formula_transforms_targets(formula))
        compute_from(targets, 0, formula, NULL);
    for (size_t j = 0; j < formula->targets.count; j++) {
        const Variable *variable = &formula->targets.at[j];
        const size_t t = names_find(&targets->scene->targets, variable->name);
        const Node *node = variable->node;
        if (t != NOT_FOUND && (node->kind != NODE_NAME || strcmp(node->text, variable->name) != 0))
            compute_from(targets, t, formula, variable);
    }
}

/* The points have one class each, so a computed label must be that of all the models. */
static bool check_one_label(const Targets *targets, Error *error)
{
    const Scene *scene = targets->scene;
    SCOPED(names_free) Names spellings = {0};
    FOR_SUBJECTS (subject, scene) {
        const Model *model = scene_model(scene, subject);
        SCOPED(buffer_free) Buffer spelling = {0};
        if (model_has_formula(model) && model->formula->syntax.left)
            spell_code(node_inside(model->formula->syntax.left), &spelling);
        names_add(&spellings, buffer_string(&spelling));
    }
    if (spellings.count > 1)
        return fail(error, "the models have different targets; draw them one at a time");
    return true;
}

static const Node *source_node(const TargetSource *source)
{
    return source->variable ? source->variable->node : source->formula->label->node;
}

static bool are_same_trials(ColumnOrCount a, ColumnOrCount b)
{
    return a.count == b.count && strcmp(a.column ? a.column : "", b.column ? b.column : "") == 0;
}

bool targets_init(Targets *targets, Scene *scene, TargetKind kind, Error *error)
{
    *targets = (Targets){scene, kind, kind ? larger(scene->targets.count, 1) : 0};
    targets->sources = ARENA_NEW(&targets->arena, TargetSource, targets->count);
    SCOPED(names_free) Names seen = {0};
    size_t widest = 0;
    FOR_SUBJECTS (subject, scene) {
        const Model *model = scene_model(scene, subject);
        if (subject == scene->subjects)
            targets->trials = model->trials;
        if (!are_same_trials(targets->trials, model->trials))
            return fail(error, "the models have different trials; draw them one at a time");
        if (!kind || !model_has_formula(model) || !model->formula->syntax.left ||
            names_find(&seen, model->formula->syntax.text) != NOT_FOUND)
            continue;
        names_add(&seen, model->formula->syntax.text);
        const Formula *formula = whole_formula(targets, subject, error);
        if (!formula)
            return false;
        adopt_formula(targets, formula);
        widest = larger(widest, larger(formula->inputs.numbers.count, formula->inputs.labels.count));
    }
    targets->numbers = ARENA_NEW(&targets->arena, double, widest);
    targets->labels = ARENA_NEW(&targets->arena, Text, widest);
    for (size_t t = 0; t < targets->count; t++)
        if (targets->sources[t].formula)
            node_names(source_node(&targets->sources[t]), &targets->columns);
    if (kind == TARGET_LABEL && targets->sources->formula)
        return check_one_label(targets, error);
    return true;
}

void targets_free(Targets *targets)
{
    names_free(&targets->columns);
    arena_free(&targets->arena);
}

/* One file's plan in the making. */
typedef struct {
    const Scene *scene;
    const Layout *layout;
    Plan *plan;
    const char *absent; /* the first name that no column has */
} Planner;

/* Gives a name its place among a row's numbers or labels. An input of the models is bound already. */
static size_t place_column(Planner *planner, const char *name, ColumnType type, bool may_be_input)
{
    const Schema *inputs = &planner->scene->ensemble.inputs;
    const size_t input = names_find(schema_names(inputs, ROLE_VARIABLE, type), name);
    if (may_be_input && input != NOT_FOUND)
        return input;
    const size_t column = name_match(&planner->layout->names, text_of(name), &planner->scene->task->reporter);
    Indexes *columns = type == COLUMN_LABEL ? &planner->plan->labels : &planner->plan->numbers;
    if (column == NOT_FOUND) {
        planner->absent = planner->absent ? planner->absent : name;
        return NOT_FOUND;
    }
    indexes_add(columns, column);
    return columns->count - 1;
}

static void place_inputs(Planner *planner, TargetSource *source)
{
    const Inputs *inputs = &source->formula->inputs;
    for (size_t j = 0; j < inputs->numbers.count; j++)
        source->numbers[j] = place_column(planner, names_at(&inputs->numbers, j), COLUMN_NUMBER, true);
    for (size_t j = 0; j < inputs->labels.count; j++)
        source->labels[j] = place_column(planner, names_at(&inputs->labels, j), COLUMN_LABEL, true);
}

/* The columns of -y hold the targets as the model has them, so nothing is computed. */
static bool plan_given(Targets *targets, const Names *given, const Layout *layout, Plan *plan, Error *error)
{
    Scene *scene = targets->scene;
    SCOPED(indexes_free) Indexes columns = {0};
    if (!columns_select(layout, given, &columns, &scene->task->reporter, error))
        return false;
    if (columns.count != targets->count)
        return fail_usage(error, "-y names %zu columns, and the model has %zu", columns.count,
                          targets->count);
    Indexes *planned = targets->kind == TARGET_LABEL ? &plan->labels : &plan->numbers;
    for (size_t t = 0; t < targets->count; t++) {
        const TargetSource *source = &targets->sources[t];
        const char *name = names_at(&layout->names, columns.at[t]);
        if (source->formula && source_node(source)->kind != NODE_NAME &&
            names_find(&targets->columns, name) != NOT_FOUND)
            return fail_usage(
                error, "the target is computed from \"%.60s\", and is not that column; leave -y out", name);
        targets->sources[t] = (TargetSource){.place = planned->count};
        indexes_add(planned, columns.at[t]);
    }
    scene->data.has_targets = true;
    return true;
}

/* A classifier can do without the labels; a regression needs its targets. */
bool targets_plan(Targets *targets, const Layout *layout, Plan *plan, Error *error)
{
    Scene *scene = targets->scene;
    const Names *given = &column_options(&scene->task->options)->target;
    Planner planner = {scene, layout, plan};
    if (targets->trials.column)
        targets->trials_place = place_column(&planner, targets->trials.column, COLUMN_NUMBER, true);
    if (planner.absent)
        return column_unknown(layout, text_of(planner.absent), "the picture needs the trials", error);
    if (given->count)
        return plan_given(targets, given, layout, plan, error);
    const size_t numbers = plan->numbers.count, labels = plan->labels.count;
    const ColumnType type = targets->kind == TARGET_LABEL ? COLUMN_LABEL : COLUMN_NUMBER;
    bool found = false;
    for (size_t t = 0; t < targets->count; t++) {
        TargetSource *source = &targets->sources[t];
        if (source->formula)
            place_inputs(&planner, source);
        else if (t < scene->targets.count)
            source->place = place_column(&planner, names_at(&scene->targets, t), type, false);
        else
            continue;
        if (!source->formula && source->place != NOT_FOUND && type == COLUMN_LABEL)
            targets->sources->place = source->place; /* the latest model that finds its labels gives them */
        found |= source->formula ? !planner.absent : source->place != NOT_FOUND;
    }
    if (planner.absent && (targets->kind == TARGET_NUMBERS || scene->data.has_targets))
        return column_unknown(layout, text_of(planner.absent), "name the target's column with -y", error);
    if (!scene->data.levels)
        scene->data.has_targets = found;
    if (!scene->data.has_targets) {
        plan->numbers.count = numbers;
        plan->labels.count = labels;
    }
    return true;
}

static Cells gather(const Targets *targets, const TargetSource *source, const Rows *rows, size_t row)
{
    const Inputs *inputs = &source->formula->inputs;
    for (size_t j = 0; j < inputs->numbers.count; j++)
        targets->numbers[j] = rows_at(rows, row)[source->numbers[j]];
    for (size_t j = 0; j < inputs->labels.count; j++)
        targets->labels[j] = rows_label(rows, row, source->labels[j]);
    return (Cells){targets->numbers, targets->labels};
}

bool targets_numbers(const Targets *targets, const Rows *rows, size_t row, double *out)
{
    for (size_t t = 0; t < targets->count; t++) {
        const TargetSource *source = &targets->sources[t];
        if (source->formula) {
            const Cells cells = gather(targets, source, rows, row);
            out[t] = expression_value(source->variable->node, &cells);
        } else {
            out[t] = rows_at(rows, row)[source->place];
        }
        out[t] /= targets->trials.column ? rows_at(rows, row)[targets->trials_place]
                                         : (double)larger(targets->trials.count, 1);
        if (!isfinite(out[t]))
            return false;
    }
    return true;
}

bool targets_label(const Targets *targets, const Rows *rows, size_t row, char room[NUMBER_ROOM], Text *label)
{
    const TargetSource *source = targets->sources;
    if (!source->formula) {
        *label = rows_label(rows, row, source->place);
        return true;
    }
    const Cells cells = gather(targets, source, rows, row);
    Error ignored;
    return factor_level(source->formula->label, &cells, room, label, &ignored);
}
