#include "report/compare/candidate.h"

#include "design/design_table.h"
#include "driver/provenance.h"
#include "family/criteria.h"
#include "family/registry.h"
#include "solve/irls/response.h"

/* Sums of the same weights in another order differ by rounding. */
#define WEIGHT_SLACK 1e-12

static bool has_bases(const Table *table)
{
    SCOPED(design_free) Design design = {0};
    Error ignored;
    return table_has(table, "formula") && design_load(&design, table, NULL, &ignored) &&
           design.formula->basis_count;
}

static void find_subjects(Candidate *candidate, const Estimator *estimator)
{
    const Table *table = candidate->table;
    SCOPED(schema_free) Schema schema = {0};
    provenance_schema(table, &schema);
    names_add_all(&candidate->subjects, schema_targets(&schema));
    if (estimator->command == COMMAND_LDA) {
        /* A discriminant's likelihood is that of the labels and of the variables that it keeps. */
        table_names(table, "mean", FIELD_ROW, &candidate->subjects);
        /* The functions of a basis have the same names wherever they lie. */
        if (has_bases(table))
            names_add(&candidate->subjects, table_text(table, "formula"));
    } else if (estimator->target == TARGET_NONE) {
        const char *success = table_option(table, "success");
        for (size_t j = 0; j < schema_variables(&schema)->count; j++)
            names_add_format(&candidate->subjects, "%s%s%s", names_at(schema_variables(&schema), j),
                             success ? "=" : "", success ? success : "");
        names_add_all(&candidate->subjects, schema_factors(&schema));
        /* These two say nothing of a row's sum, so they have one dimension fewer than their columns. */
        if (word_listed("multinomial dirichlet",
                        table_has(table, "of") ? table_text(table, "of") : estimator->name))
            names_add(&candidate->subjects, "(given their sum)");
    }
}

/* The first release wrote no `parameters`, but these models show them. Only unpenalised fits have errors. */
static double parameters_of_old(const Candidate *candidate)
{
    const Table *table = candidate->table;
    if (table_has(table, "aic"))
        return round(table_value(table, "aic") / 2 + candidate->log_likelihood);
    double count = 0;
    FOR_ENTRIES (i, table, "std_error")
        count++;
    if (count == 0 || table_is(table, "glm"))
        return NAN;
    FOR_ENTRIES (i, table, "noise_covariance")
        count++;
    return count;
}

static void find_criteria(Candidate *candidate)
{
    const Table *table = candidate->table;
    candidate->parameters =
        table_has(table, "parameters") ? table_value(table, "parameters") : parameters_of_old(candidate);
    SCOPED(table_free) Table figures = {0};
    table_put_value(&figures, "n", candidate->n);
    table_put_value(&figures, "log_likelihood", candidate->log_likelihood);
    table_put_value(&figures, "parameters", candidate->parameters);
    criteria_put(&figures);
    candidate->aic = table_value(table_has(table, "aic") ? table : &figures, "aic");
    candidate->bic = table_value(table_has(table, "bic") ? table : &figures, "bic");
}

bool candidate_init(Candidate *candidate, const char *name, const Table *table, Error *error)
{
    const Estimator *estimator = provenance_estimator(table);
    *candidate = (Candidate){name, table, .n = table_value(table, "n"),
                             .log_likelihood = table_value(table, "log_likelihood"),
                             .log_evidence = table_value(table, "log_evidence")};
    if (table_has(table, "partial"))
        return fail(error, "this is a partial model, with no estimates; finish it with prml-merge");
    if (!estimator || isnan(candidate->n) || !family_of(table))
        return fail(error, "this is no model that was fitted to data, so it has no likelihood; fit one");
    candidate->is_regression_fit = estimator->command == COMMAND_FIT && estimator->target != TARGET_NONE;
    find_subjects(candidate, estimator);
    find_criteria(candidate);
    return true;
}

void candidate_free(Candidate *candidate) { names_free(&candidate->subjects); }

bool candidates_agree(const Candidate *first, const Candidate *other, Error *error)
{
    SCOPED(buffer_free) Buffer ours = {0}, theirs = {0};
    if (!names_same_set(&first->subjects, &other->subjects))
        return fail(
            error,
            "%.100s is a model of %s, and %.100s of %s; likelihoods compare only for the same targets or "
            "variables",
            first->name, names_listed(&first->subjects, &ours), other->name,
            names_listed(&other->subjects, &theirs));
    if (fabs(first->n - other->n) > WEIGHT_SLACK * first->n)
        return fail(
            error,
            "%.100s has n = %.15g, and %.100s has n = %.15g; fit them to the same rows, without those "
            "that lack a cell of either",
            first->name, first->n, other->name, other->n);
    return true;
}

static bool same_text(const char *a, const char *b) { return a && b ? strcmp(a, b) == 0 : a == b; }

bool candidates_share_link(const Candidate *a, const Candidate *b)
{
    return table_is(a->table, b->table->family) &&
           same_text(table_text(a->table, "response"), table_text(b->table, "response")) &&
           same_text(table_text(a->table, "link"), table_text(b->table, "link"));
}

bool candidates_share_option(const Candidate *a, const Candidate *b, const char *name)
{
    return same_text(table_option(a->table, name), table_option(b->table, name));
}

static bool density_is_discrete(const Table *table)
{
    SCOPED(model_free) Model model = {0};
    Error ignored;
    if (!model_load(&model, table, &(Options){0}, USE_PREDICT, &ignored))
        return false;
    if (model.labels || model.view == VIEW_CHANCES || model.view == VIEW_SHARES)
        return true;
    if (!model.variables)
        return false;
    const Distribution marginal = model_marginal(&model, &(MarginalQuery){.arena = &model.arena});
    return distribution_support(&marginal).discrete;
}

bool candidate_is_discrete(const Candidate *candidate)
{
    const Table *table = candidate->table;
    const FamilyKind kind = family_of(table)->kind;
    if (kind == FAMILY_DENSITY || kind == FAMILY_POSTERIOR)
        return density_is_discrete(table);
    const Response *response =
        table_has(table, "response") ? response_named(table_text(table, "response")) : NULL;
    return kind == FAMILY_CLASSIFIER || (response && response->counts);
}

static bool has_intercept(const Table *table, const char *parameter)
{
    FOR_ENTRIES (i, table, parameter)
        if (strcmp(table_field(table, i, FIELD_ROW), INTERCEPT) == 0)
            return true;
    return false;
}

/* Earlier rows, or a prior that was written by hand, make the intercept's prior proper. */
bool candidate_has_flat_intercept(const Candidate *candidate)
{
    const Table *table = candidate->table;
    const bool has_past = table_has(table, "prior_past_product") || table_has(table, "prior_past_weight");
    return has_intercept(table, "coefficient") && !table_option(table, "penalize-intercept") && !has_past &&
           !has_intercept(table, "prior_coefficient") && !has_intercept(table, "base_coefficient");
}

const char *candidate_lack(const Candidate *candidate)
{
    const Table *table = candidate->table;
    if (family_was_updated(table))
        return "has no log_evidence, since its prior is improper; give prml-posterior a proper --prior";
    if (table_is(table, "kernel") || table_is(table, "knn"))
        return "is made of its own rows, and has no likelihood of them or count of parameters; compare the "
               "log_density of rows that it was not fitted to";
    if (table_value(table, "outside") > 0)
        return "gives no density to the rows outside its --range; widen that";
    if (isnan(candidate->log_likelihood))
        return "has no finite log_likelihood";
    if (table_has(table, "lambda") || table_value(table, "shrinkage") > 0 ||
        table_option(table, "unbiased") || table_option(table, "lms"))
        return "is no maximum likelihood fit, and has no bic";
    return "is from an earlier release, and has no \"parameters\" row; fit it again";
}
