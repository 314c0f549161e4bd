#include "family/decision_rule.h"

static bool parse_loss(const Option *option, const char *text, void *value, Error *error)
{
    return option_path.parse(option, text, &((LossMatrix *)value)->path, error);
}

static void release_loss(void *value)
{
    LossMatrix *matrix = value;
    free(matrix->path);
    names_free(&matrix->truths);
    names_free(&matrix->decisions);
    free(matrix->losses);
}

static const OptionType loss_type = {sizeof(LossMatrix), parse_loss, .release = release_loss};

static bool parse_threshold(const Option *option, const char *text, void *value, Error *error)
{
    Assignments *threshold = value;
    names_clear(&threshold->names);
    if (!option_assignments.parse(option, text, value, error) || threshold->names.count != 1 ||
        threshold->values[0] < 0 || threshold->values[0] > 1)
        return argument_refuse(option, text, "one class and a probability, such as yes=0.2", error);
    return true;
}

static void release_threshold(void *value) { option_assignments.release(value); }

static const OptionType threshold_type = {sizeof(Assignments), parse_threshold, .release = release_threshold};

/* clang-format off */
static const Option deciding_rows[] = {
    {"loss", 0, "FILE", &loss_type, "decide by the least expected loss in this matrix",
     OPTION_AT(deciding, loss), .excludes = OPTION(deciding, threshold)},
    {"threshold", 0, "LABEL=P", &threshold_type, "of two classes, LABEL from this probability up",
     OPTION_AT(deciding, threshold)},
    {"reject", 0, "P", &option_share, "decide nothing unless some class is likelier than P",
     OPTION_AT(deciding, reject)},
};
/* clang-format on */

const OptionGroup deciding_option_group = {OPTION_TABLE(deciding, deciding_rows), SECTION_RESULTS};

struct DecisionRule {
    OutputSeries probabilities;
    double rejected; /* the largest probability that decides nothing */
    size_t favoured; /* the class that has a threshold, or NOT_FOUND */
    double threshold;
    const double *losses; /* by decision and class, or NULL */
    size_t decisions, loss_column;
};

void decision_rule_name_columns(Outputs *outputs, const Options *options)
{
    if (deciding_options(options)->loss.path)
        outputs_add(outputs, "", "expected_loss", NULL);
}

static bool load_threshold(DecisionRule *rule, const Assignments *threshold, const Names *classes,
                           Error *error)
{
    SCOPED(buffer_free) Buffer listed = {0};
    if (classes->count != 2)
        return fail_usage(error, "--threshold is for two classes, and there are %zu; use --loss or --priors",
                          classes->count);
    rule->favoured = names_find_text(classes, names_text(&threshold->names, 0));
    rule->threshold = threshold->values[0];
    if (rule->favoured == NOT_FOUND)
        return fail_usage(error, "--threshold names \"%.60s\", but the classes are %s; name one of those",
                          names_at(&threshold->names, 0), names_listed(classes, &listed));
    return true;
}

/* The matrix may have more classes, since a group or a fold may lack some. */
static bool load_losses(DecisionRule *rule, Model *model, const LossMatrix *matrix, Error *error)
{
    const Names *classes = model->outputs.labels[0];
    rule->decisions = matrix->decisions.count;
    double *losses = arena_allocate(&model->arena, rule->decisions, classes->count * sizeof(double));
    for (size_t k = 0; k < classes->count; k++) {
        const size_t truth = names_find_text(&matrix->truths, names_text(classes, k));
        if (truth == NOT_FOUND)
            return fail(error, "--loss: %.200s has no row for the class \"%.60s\"; add one", matrix->path,
                        names_at(classes, k));
        for (size_t j = 0; j < rule->decisions; j++)
            losses[j * classes->count + k] = matrix->losses[truth * rule->decisions + j];
    }
    rule->losses = losses;
    rule->loss_column = model->outputs.names.count;
    model->outputs.labels[0] = &matrix->decisions;
    return true;
}

bool decision_rule_load(Model *model, const Options *options, Error *error)
{
    const DecidingOptions *asked = deciding_options(options);
    if (!options_given(options, OPTION_GROUP(deciding)))
        return true;
    const OutputSeries probabilities = model->outputs.series[OUTPUT_PROBABILITY];
    if (model->family->kind != FAMILY_CLASSIFIER || !probabilities.count)
        return fail_usage(error, "--%s does not apply to a %s model, which gives no probabilities of classes",
                          asked->loss.path      ? "loss"
                          : asked->reject.given ? "reject"
                                                : "threshold",
                          model->family->name);
    DecisionRule *rule = ARENA_NEW(&model->arena, DecisionRule, 1);
    *rule = (DecisionRule){probabilities, asked->reject.value, NOT_FOUND};
    model->rule = rule;
    if (asked->threshold.names.count)
        return load_threshold(rule, &asked->threshold, model->outputs.labels[0], error);
    if (asked->loss.path && !load_losses(rule, model, &asked->loss, error))
        return false;
    decision_rule_name_columns(&model->outputs, options);
    return true;
}

/* The decision j with the least Σₖ Lₖⱼ p(Cₖ | x) (PRML 1.81); of several, the first. */
static void minimise_loss(const DecisionRule *rule, const double *probabilities, double *out)
{
    const size_t classes = rule->probabilities.count;
    for (size_t j = 0; j < rule->decisions; j++) {
        double expected = 0;
        for (size_t k = 0; k < classes; k++)
            expected += rule->losses[j * classes + k] * probabilities[k];
        if (j == 0 || expected < out[rule->loss_column]) {
            out[0] = (double)j;
            out[rule->loss_column] = expected;
        }
    }
}

void decision_rule_apply(const DecisionRule *rule, double *out)
{
    const double *probabilities = out + rule->probabilities.first;
    if (probabilities[index_of_largest(probabilities, rule->probabilities.count)] <= rule->rejected) {
        out[0] = NAN;
        if (rule->losses)
            out[rule->loss_column] = NAN;
    } else if (rule->losses) {
        minimise_loss(rule, probabilities, out);
    } else if (rule->favoured != NOT_FOUND) {
        out[0] =
            (double)(probabilities[rule->favoured] >= rule->threshold ? rule->favoured : 1 - rule->favoured);
    }
}
