#include "family/mixture/condition.h"

#include <float.h>
#include <math.h>

#include "base/limits.h"
#include "design/formula.h"
#include "num/matrix.h"

/* p(y|x) = N(Ax + b, noise). */
typedef struct {
    Arena arena;
    Names targets, terms; /* the intercept is the first term */
    double *slopes;       /* A: by target and variable */
    double *coefficients; /* by target and term */
    double *noise;
} LinearGaussian;

static void conditional_free(LinearGaussian *conditional)
{
    arena_free(&conditional->arena);
    names_free(&conditional->targets);
    names_free(&conditional->terms);
}

/* What keeps a formula from being y = Ax + b in the columns as they stand, or NULL. */
static const char *find_nonlinear_part(const Formula *formula)
{
    if (formula->offsets.count)
        return "an offset";
    if (formula_transforms_targets(formula))
        return "a transformed target";
    bool plain = !formula->basis_count && !formula->factor_keys.count && formula->degree <= 1;
    for (size_t j = 0; j < formula->variables.count; j++)
        plain &= formula->variables.at[j].node->kind == NODE_NAME;
    return plain ? NULL : "terms that are not plain variables";
}

static bool check_formula(const Table *linear, Error *error)
{
    const char *text = table_text(linear, "formula");
    if (!text)
        return true;
    SCOPED(formula_free) Formula formula = {0};
    SCOPED(inputs_free) Inputs known = {0};
    table_names(linear, "variable", FIELD_ROW, &known.numbers);
    if (!formula_init(&formula, text, &known, TARGETS_NUMERIC, error)) {
        error->status = STATUS_FAILED;
        return false;
    }
    const char *part = find_nonlinear_part(&formula);
    if (part)
        return fail(error,
                    "the linear model's formula has %s, which --joint cannot follow; make the columns with "
                    "prml-terms, and fit both models to those",
                    part);
    return true;
}

static bool is_plainly_linear(const Table *linear, Error *error)
{
    if (!table_is(linear, "linear") || table_has(linear, "partial"))
        return fail(error, "--joint takes a whole linear model, not a %s%s one; fit one with prml-fit linear",
                    table_has(linear, "partial") ? "partial " : "", linear->family);
    if (table_option(linear, "basis"))
        return fail(error,
                    "the linear model has a basis, so p(x, y) is not Gaussian; fit it without --basis");
    FOR_ENTRIES (i, linear, "variable")
        if (strcmp(table_field(linear, i, FIELD_COMPONENT), "text") == 0)
            return fail(
                error,
                "the linear model has the factor \"%.60s\", so p(x, y) is not Gaussian; fit with -g instead",
                table_field(linear, i, FIELD_ROW));
    return check_formula(linear, error);
}

/* A term that the fit left out has no coefficient, or an empty one, and counts as 0. */
static bool read_conditional(LinearGaussian *conditional, const Table *linear, Error *error)
{
    SCOPED(table_free) Table known = {0};
    names_add(&conditional->terms, INTERCEPT);
    table_names(linear, "coefficient", FIELD_ROW, &conditional->terms);
    table_names(linear, "coefficient", FIELD_COMPONENT, &conditional->targets);
    if (!conditional->targets.count)
        table_names(linear, "noise_covariance", FIELD_ROW, &conditional->targets);
    if (!conditional->targets.count)
        names_add(&conditional->targets, table_has(linear, "target") ? table_text(linear, "target") : "y");
    FOR_ENTRIES (i, linear, "coefficient")
        if (!isnan(linear->entries[i].value))
            table_put_entry(&known, NULL, linear, i);
    const Names *targets = &conditional->targets;
    if (!known.count)
        return fail(error, "the linear model lacks its \"coefficient\" rows; add them");
    if (!memory_admits((double)targets->count * (double)(targets->count + conditional->terms.count), error))
        return false;
    conditional->coefficients =
        arena_allocate(&conditional->arena, targets->count, conditional->terms.count * sizeof(double));
    conditional->noise = arena_allocate(&conditional->arena, targets->count, targets->count * sizeof(double));
    if (!table_get_array(&known, "coefficient", (Axes){targets, &conditional->terms, .sparse = true},
                         conditional->coefficients, error) ||
        !table_get_array(linear, "noise_covariance", (Axes){NULL, targets, targets, MATRIX_SYMMETRIC},
                         conditional->noise, error))
        return false;
    if (!covariance_is_semidefinite((Shape){targets->count, false}, conditional->noise))
        return fail(error, "\"noise_covariance\" is not positive definite; correct the model");
    return true;
}

/*
 * Terms are matched with variables by name. If that fails, and either side has no names of its own, they are
 * matched in order, and variables without names take those of the terms.
 */
static bool bind_terms(LinearGaussian *conditional, MixtureNames *names, Error *error)
{
    const size_t d = names->variables.count, terms = conditional->terms.count - 1;
    SCOPED(names_free) Names inputs = {0};
    const char *absent = NULL;
    for (size_t t = 1; t <= terms; t++) {
        names_add(&inputs, names_at(&conditional->terms, t));
        if (!absent && names_find(&names->variables, names_at(&conditional->terms, t)) == NOT_FOUND)
            absent = names_at(&conditional->terms, t);
    }
    const bool nameless = names->unnamed || names_are_positions(&names->variables);
    SCOPED(buffer_free) Buffer listed = {0};
    if (absent && !(terms == d && (nameless || names_are_positions(&inputs))))
        return fail(error,
                    "the linear model's term \"%.60s\" is not among the variables (%s); fit both to the same "
                    "numeric columns",
                    absent, names_listed(&names->variables, &listed));
    if (absent && names->unnamed) {
        names_clear(&names->variables);
        names_add_all(&names->variables, &inputs);
    }
    conditional->slopes = arena_allocate(&conditional->arena, conditional->targets.count, d * sizeof(double));
    for (size_t t = 0; t < terms; t++) {
        const size_t j = absent ? t : names_find(&names->variables, names_at(&inputs, t));
        for (size_t i = 0; i < conditional->targets.count; i++)
            conditional->slopes[i * d + j] = conditional->coefficients[i * (terms + 1) + 1 + t];
    }
    return true;
}

/* E[y] = Aμ + b, cov[y, x] = AΣ and cov[y] = noise + AΣAᵀ. */
static void join_component(const Mixture *mixture, size_t k, const LinearGaussian *conditional,
                           Mixture *joint)
{
    const size_t d = mixture->shape.width, width = joint->shape.width, targets = width - d;
    double *mean = mixture_mean(joint, k), *covariance = mixture_covariance(joint, k);
    joint->proportions[k] = mixture->proportions[k];
    memcpy(mean, mixture_mean(mixture, k), d * sizeof *mean);
    for (size_t i = 0; i < d; i++) {
        double *row = covariance + i * width;
        for (size_t j = 0; j < d; j++)
            row[j] = mixture_covariance_at(mixture, k, i, j);
        multiply(conditional->slopes, targets, d, row, row + d);
    }
    mirror_upper(covariance, width);
    for (size_t t = 0; t < targets; t++) {
        double *row = covariance + (d + t) * width;
        mean[d + t] = conditional->coefficients[t * conditional->terms.count] +
                      dot(conditional->slopes + t * d, mean, d);
        multiply(conditional->slopes, targets, d, row, row + d);
        add_scaled(row + d, 1, conditional->noise + t * targets, targets);
    }
    mirror_upper(covariance, width);
}

static bool is_finite(const Mixture *mixture, Error *error)
{
    bool finite = true;
    for (size_t at = 0; at < mixture->count * mixture->shape.width; at++)
        finite &= isfinite(mixture->means[at]) != 0;
    for (size_t at = 0; at < mixture->count * shape_size(mixture->shape); at++)
        finite &= isfinite(mixture->covariances[at]) != 0;
    if (!finite)
        return fail(error, "the result overflows; rescale the variables");
    return true;
}

bool mixture_join(Mixture *mixture, MixtureNames *names, const Table *linear, Error *error)
{
    SCOPED(conditional_free) LinearGaussian conditional = {0};
    if (!is_plainly_linear(linear, error) || !read_conditional(&conditional, linear, error))
        return false;
    const Shape shape = {mixture->shape.width + conditional.targets.count, false};
    if (shape.width > MOST_VARIABLES)
        return fail(error, "the joint distribution passes the limit of 10,000 variables");
    if (!mixture_admitted(shape, mixture->count, 2, error) || !bind_terms(&conditional, names, error))
        return false;
    for (size_t t = 0; t < conditional.targets.count; t++) {
        const size_t place = names_add(&names->variables, names_at(&conditional.targets, t));
        if (place != mixture->shape.width + t)
            return fail(error, "the target \"%.60s\" is a variable of p(x) already; fit p(x) without it (-X)",
                        names_at(&conditional.targets, t));
    }
    names->unnamed = false;
    Mixture joint = mixture_new(shape, mixture->count);
    for (size_t k = 0; k < mixture->count; k++)
        join_component(mixture, k, &conditional, &joint);
    mixture_replace(mixture, joint);
    return is_finite(mixture, error);
}

void mixture_marginalise(Mixture *mixture, MixtureNames *names, const size_t *chosen, size_t count)
{
    Names kept = {0};
    for (size_t j = 0; j < count; j++)
        names_add_text(&kept, names_text(&names->variables, chosen[j]));
    names_free(&names->variables);
    names->variables = kept;
    mixture_replace(mixture, mixture_select(mixture, chosen, (Shape){count, mixture->shape.diagonal}));
}

/* The variables in two parts: a, which remain, and b, which are given. */
typedef struct {
    const size_t *remaining, *given;
    size_t remaining_count, given_count;
} Partition;

/*
 * The conditional has the mean μa + ΣabΣbb⁻¹(xb - μb) and the covariance Σaa - ΣabΣbb⁻¹Σba (PRML 2.81 and
 * 2.82). With LLᵀ = Σbb, z = L⁻¹(xb - μb) and B = L⁻¹Σba, these are μa + Bᵀz and Σaa - BᵀB, which need no
 * inverse. They replace μa and Σaa.
 */
static void condition_component(Mixture *mixture, size_t k, Partition parts, const Normal *given,
                                const double *z)
{
    const size_t d = mixture->shape.width, m = parts.given_count;
    double *covariance = mixture_covariance(mixture, k);
    OWNED double *b = allocate(parts.remaining_count, m * sizeof(double));
    for (size_t i = 0; i < parts.remaining_count; i++) {
        const size_t row = parts.remaining[i];
        for (size_t j = 0; j < m; j++)
            b[i * m + j] = covariance[row * d + parts.given[j]];
        normal_whiten(given, b + i * m);
        mixture_mean(mixture, k)[row] += dot(b + i * m, z, m);
        const double variance = covariance[row * d + row];
        for (size_t j = 0; j <= i; j++)
            covariance[parts.remaining[j] * d + row] -= dot(b + i * m, b + j * m, m);
        if (covariance[row * d + row] <= 8 * DBL_EPSILON * variance)
            covariance[row * d + row] = 0;
    }
    mirror_upper(covariance, d);
    /* A variable that the given ones determine varies with nothing, whatever rounding has left. */
    for (size_t i = 0; i < d; i++) {
        for (size_t j = 0; covariance[i * d + i] == 0 && j < d; j++) {
            covariance[i * d + j] = 0;
            covariance[j * d + i] = 0;
        }
    }
}

static bool condition_on(Mixture *mixture, Partition parts, const double *values, Error *error)
{
    const Shape shape = {parts.given_count, mixture->shape.diagonal};
    SCOPED(mixture_free) Mixture given = mixture_select(mixture, parts.given, shape);
    OWNED double *z = NEW(double, shape.width);
    for (size_t k = 0; k < mixture->count; k++) {
        Normal normal;
        if (!normal_init(&normal, shape, mixture_mean(&given, k), mixture_covariance(&given, k)))
            return fail(error, "the given variables are constant or depend on each other; give fewer");
        const double distance = normal_distance(&normal, values, z);
        mixture->proportions[k] = log(mixture->proportions[k]) + normal_log_density(&normal, distance);
        if (!shape.diagonal)
            condition_component(mixture, k, parts, &normal, z);
    }
    const double log_density = softmax(mixture->proportions, mixture->count);
    if (!isfinite(log_density))
        return fail(error,
                    "the given values are so far from the mean that their distance overflows; check them");
    return true;
}

bool mixture_condition(Mixture *mixture, MixtureNames *names, const double *values, Error *error)
{
    const size_t d = mixture->shape.width;
    OWNED size_t *remaining = NEW(size_t, d);
    OWNED size_t *given = NEW(size_t, d);
    OWNED double *given_values = NEW(double, d);
    Partition parts = {remaining, given, 0, 0};
    for (size_t j = 0; j < d; j++) {
        if (isnan(values[j])) {
            remaining[parts.remaining_count++] = j;
        } else {
            given_values[parts.given_count] = values[j];
            given[parts.given_count++] = j;
        }
    }
    if (!parts.remaining_count)
        return fail(error, "--given leaves no variable; leave one out, or use --predict for a density");
    if (!condition_on(mixture, parts, given_values, error))
        return false;
    mixture_marginalise(mixture, names, remaining, parts.remaining_count);
    return is_finite(mixture, error);
}
