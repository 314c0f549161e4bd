#include "family/inference/robust.h"

#include "base/labels.h"
#include "design/design_table.h"
#include "design/weights.h"
#include "family/terms.h"

static bool load_linear(Glm *model, const Table *table, Error *error)
{
    model->likelihood = likelihood_of(&gaussian_response, link_named("identity"));
    regression_targets(table, &model->components);
    if (!design_load(&model->design, table, NULL, error))
        return false;
    model->weights = NEW(double, glm_size(model));
    return weights_get(&model->design, table, &model->components, model->weights, error);
}

double noise_deviation(const Table *table, const char *component)
{
    FOR_ENTRIES (i, table, "residual_sd")
        if (strcmp(table_field(table, i, FIELD_COMPONENT), component) == 0)
            return table->entries[i].value;
    return table_has(table, "dispersion") ? sqrt(table_value(table, "dispersion")) : 1;
}

bool robust_sums_init(RobustSums *robust, const Table *fitted, Error *error)
{
    const bool linear = table_is(fitted, "linear");
    const Names *components = &robust->model.components;
    if (!(linear ? load_linear(&robust->model, fitted, error)
                 : glm_load(&robust->model, fitted, NULL, error)))
        return false;
    if (robust->model.classes.count > 2)
        return fail(error, "--errors and --cluster are for two classes, and there are %zu; leave them out",
                    robust->model.classes.count);
    robust->units = NEW(double, components->count);
    for (size_t k = 0; k < components->count; k++) {
        const double deviation = linear ? noise_deviation(fitted, names_at(components, k)) : 1;
        robust->units[k] = deviation > 0 ? deviation : 1;
    }
    return true;
}

void robust_sums_free(RobustSums *robust)
{
    for (size_t k = 0; robust->sums && k < robust->model.components.count; k++)
        score_sums_free(&robust->sums[k]);
    free(robust->sums);
    free(robust->units);
    glm_free(&robust->model);
}

static bool begin(RobustSums *robust, const Job *job, const Names *ways, const Schema *schema,
                  const Store *rows, Error *error)
{
    const size_t count = robust->model.components.count;
    Store shared = *rows;
    shared.spare_bytes /= count;
    robust->sums = NEW(ScoreSums, count);
    for (ScoreSums *sums = robust->sums; sums < robust->sums + count; sums++) {
        *sums = (ScoreSums){errors_asked(job->options), &robust->model.design};
        names_add_all(&sums->ways, ways);
        if (!score_sums_begin(sums, schema, &shared, error))
            return false;
    }
    return true;
}

static bool add_plainly(RobustSums *robust, size_t k, const Job *job, const Store *rows, ScoreSource source,
                        Error *error)
{
    const Glm *model = &robust->model;
    const PanelSource columns = {.design = &model->design,
                                 .frame = model->design.frame,
                                 .formula = job->formula,
                                 .schema = job->schema,
                                 .classes = model->classes.count ? &model->classes : NULL,
                                 .target = k,
                                 .trials = (double)column_options(job->options)->trials.count};
    SCOPED(design_panels_free) DesignPanels panels = {0};
    source.matrix = &panels.matrix;
    return design_panels_init(&panels, &columns, rows, error) &&
           score_sums_add(&robust->sums[k], &source, error);
}

/*
 * The target is a column of the within panels, and its weight makes the score the negative of the residual.
 */
static bool add_within(RobustSums *robust, size_t k, const Job *job, const Store *rows,
                       const Absorption *absorption, ScoreSource source, Error *error)
{
    const Design *design = &robust->model.design;
    OWNED double *weights = NEW(double, absorption->width);
    memcpy(weights + 1, source.weights + 1, (design_width(design) - 1) * sizeof *weights);
    weights[design_width(design) + k] = -absorption->frame[formula_features(design->formula) + k].scale;
    SCOPED(within_panels_free) WithinPanels panels = {0};
    source.matrix = &panels.matrix;
    source.weights = weights;
    source.level_weights = absorption->tables->weights;
    return within_panels_init(&panels, absorption, job->formula, job->schema, rows, error) &&
           score_sums_add(&robust->sums[k], &source, error);
}

bool robust_sums_add(RobustSums *robust, const Job *job, const Table *fitted, const Store *rows,
                     const Absorption *absorption, Error *error)
{
    const Glm *model = &robust->model;
    SCOPED(arena_free) Arena arena = {0};
    Spread spread = {0};
    const bool needs_leverage = errors_asked(job->options) == ERRORS_HC3;
    if (needs_leverage && !absorption && !table_has(fitted, "term_spread"))
        return fail(
            error,
            "--errors hc3 needs the leverages of the --init model, which has none; take one step without it");
    if ((needs_leverage && !spread_load(&spread, &model->design, fitted, &arena, error)) ||
        !begin(robust, job, job->clusters, job->schema, rows, error))
        return false;
    const Names *levels = rows->levels + schema_place(job->schema, ROLE_CLUSTER, COLUMN_LABEL);
    for (size_t way = 0; way < schema_labels(job->schema, ROLE_CLUSTER)->count; way++)
        labels_review(&levels[way], job->reporter);
    for (size_t k = 0; k < model->components.count; k++) {
        const ScoreSource source = {NULL,
                                    job->schema,
                                    model->likelihood,
                                    model->weights + k * design_width(&model->design),
                                    robust->units[k],
                                    &spread};
        if (!(absorption ? add_within(robust, k, job, rows, absorption, source, error)
                         : add_plainly(robust, k, job, rows, source, error)))
            return false;
    }
    return true;
}

/* A shard whose sums could not be read back lacks its last row, and is refused as damaged. */
void robust_sums_save(const RobustSums *robust, const Job *job, Table *out)
{
    Error error;
    for (size_t k = 0; k < robust->model.components.count; k++) {
        if (score_sums_save(&robust->sums[k], k, out, &error))
            continue;
        report_warning(job->reporter, "the shard will not merge: %s", error.message);
        return;
    }
    for (size_t way = 0; way < robust->sums->ways.count; way++)
        table_put_text(out, "stat_cluster_column", names_at(&robust->sums->ways, way));
    table_put_value(out, "stat_scores", 1);
}

bool robust_sums_restore(RobustSums *robust, const Job *job, const Table *shard, Error *error)
{
    SCOPED(names_free) Names ways = {0};
    table_names(shard, "stat_cluster_column", FIELD_COMPONENT, &ways);
    if (!table_has(shard, "stat_scores") || ways.count > MOST_CLUSTER_WAYS ||
        (ways.count > 0) != (errors_asked(job->options) == ERRORS_CLUSTERED))
        return fail(error,
                    "the model has no sums for robust errors; fit each shard with --init MODEL --partial");
    const double rows = table_value(job->given, "n");
    const Store guess = {rows > 0 && rows < 1e15 ? (size_t)rows : 0,
                         .spare_bytes = fitting_memory(job->options)};
    if (!begin(robust, job, &ways, NULL, &guess, error))
        return false;
    for (size_t k = 0; k < robust->model.components.count; k++)
        if (!score_sums_restore(&robust->sums[k], k, shard, error))
            return false;
    return true;
}

bool robust_sums_merge(RobustSums *robust, const RobustSums *other, Error *error)
{
    if (!names_equal(&robust->sums->ways, &other->sums->ways))
        return fail(error, "its cluster columns differ from the first shard's; fit all shards alike");
    for (size_t k = 0; k < robust->model.components.count; k++)
        if (!score_sums_merge(&robust->sums[k], &other->sums[k], error))
            return false;
    return true;
}

bool robust_errors_put(const Job *job, const Store *rows, const Absorption *absorption, Table *model,
                       Error *error)
{
    SCOPED(robust_sums_free) RobustSums robust = {0};
    if (!errors_are_robust(job->options))
        return true;
    return robust_sums_init(&robust, model, error) &&
           robust_sums_add(&robust, job, model, rows, absorption, error) &&
           robust_sums_put(&robust, job, model, error);
}
