#include "design/design_table.h"

#include "base/limits.h"
#include "design/placement.h"
#include "design/recipe.h"
#include "table/parameter.h"

/* clang-format off */
const Parameter design_parameters[] = {
    {"formula", PARAMETER_HEADING, 2},
    {"coefficient", PARAMETER_ESTIMATE, 1},
    {"term_", PARAMETER_INTERNAL, 1, .prefix = true},
    {NULL},
};
/* clang-format on */

_Static_assert(sizeof(Frame) == 2 * sizeof(double), "a frame is saved as an array");

static Axes frame_axes(const Names *features, Names *fields)
{
    names_add(fields, "centre");
    names_add(fields, "scale");
    return (Axes){NULL, features, fields};
}

void frame_save(const Frame *frame, const Names *features, const char *parameter, Table *out)
{
    for (size_t feature = 0; feature < features->count; feature++) {
        table_put(out, parameter, NULL, names_at(features, feature), "centre", frame[feature].centre);
        table_put(out, parameter, NULL, names_at(features, feature), "scale", frame[feature].scale);
    }
}

bool frame_restore(Frame *frame, const Names *features, const char *parameter, const Table *table,
                   Error *error)
{
    SCOPED(names_free) Names fields = {0};
    if (!table_get_array(table, parameter, frame_axes(features, &fields), (double *)frame, error))
        return false;
    for (size_t feature = 0; feature < features->count; feature++)
        if (!(frame[feature].scale > 0))
            return fail(error, "the model's \"%s\" is damaged; fit it again", parameter);
    return true;
}

bool *design_variables_read(const Design *design, const bool *active)
{
    const Formula *formula = design->formula;
    bool *read = memset(NEW(bool, formula->variables.count), !formula->recipe, formula->variables.count);
    for (size_t column = 0; column < design_width(design); column++) {
        const Monomial monomial = monomials_at(&design->monomials, column);
        for (size_t i = 0; (!active || active[column]) && i < monomial.degree; i++)
            read[formula->features[monomial.features[i]].variable] = true;
    }
    return read;
}

static void save_recipe(const Design *design, const bool *active, Table *out)
{
    const Formula *formula = design->formula;
    const Recipe *recipe = formula->recipe;
    table_put(out, "term_basis", basis_option_word(recipe->basis.name), NULL, NULL,
              (double)recipe->basis.size);
    if (recipe->interactions)
        table_put_value(out, "term_interactions", 1);
    if (recipe->basis.name == BASIS_FOURIER)
        table_put_value(out, "term_period", recipe->period);
    OWNED bool *used = design_variables_read(design, active);
    SCOPED(names_free) Names features = {0};
    for (size_t j = 0; j < formula->variables.count; j++) {
        const size_t each = formula_features(formula) / formula->variables.count;
        if (!used[j])
            continue;
        table_put(out, "term_input", "numeric", formula->variables.at[j].name, NULL, NAN);
        names_clear(&features);
        for (size_t k = 0; k < each; k++)
            names_append(&features, names_text(&formula->feature_names, j * each + k));
        frame_save(design->frame + j * each, &features, "term_frame", out);
    }
}

static void save_inputs(const Design *design, Table *out)
{
    const Formula *formula = design->formula;
    for (size_t j = 0; j < formula->term_numbers; j++)
        table_put(out, "term_input", "numeric", names_at(&formula->inputs.numbers, j), NULL, NAN);
    for (size_t j = 0; j < formula->term_labels; j++)
        table_put(out, "term_input", "text", names_at(&formula->inputs.labels, j), NULL, NAN);
    frame_save(design->frame, &formula->feature_names, "term_frame", out);
}

void design_save(const Design *design, const bool *active, Table *out)
{
    const Formula *formula = design->formula;
    if (formula->recipe)
        save_recipe(design, active, out);
    else
        save_inputs(design, out);
    placements_save(formula, design->placements, out);
    for (size_t f = 0; f < formula->factor_keys.count; f++) {
        const Names *levels = &design->levels[f];
        for (size_t level = 0; (levels->count > 1 || !formula->recipe) && level < levels->count; level++)
            table_put(out, "term_level", names_at(levels, level), names_at(&formula->factor_keys, f), NULL,
                      NAN);
    }
}

bool design_is_fitted(const Table *table)
{
    return table_has(table, "term_basis") || table_has(table, "term_input");
}

/* What a table says of its terms, before they are resolved. */
typedef struct {
    TermOptions options;
    Schema inputs;
    Table levels; /* hand-written: as term_level rows would have them */
} Outline;

static void outline_free(Outline *outline)
{
    schema_free(&outline->inputs);
    table_free(&outline->levels);
}

static bool outline_fitted(Outline *outline, const Table *table, Error *error)
{
    FOR_ENTRIES (i, table, "term_input") {
        const bool text = strcmp(table_field(table, i, FIELD_COMPONENT), "text") == 0;
        schema_add(&outline->inputs, table_field(table, i, FIELD_ROW), ROLE_VARIABLE,
                   text ? COLUMN_LABEL : COLUMN_NUMBER);
    }
    if (table_has(table, "formula"))
        return true;
    FOR_ENTRIES (i, table, "term_level")
        schema_add(&outline->inputs, table_field(table, i, FIELD_ROW), ROLE_VARIABLE, COLUMN_LABEL);
    TermOptions *options = &outline->options;
    const double size = table_value(table, "term_basis");
    const bool named = table_has(table, "term_basis") &&
                       basis_option_named(table_text(table, "term_basis"), &options->basis.name);
    options->interactions = table_has(table, "term_interactions");
    options->period.value = table_value(table, "term_period");
    if (!named || !(size >= (options->basis.name > BASIS_POLYNOMIAL) && size <= MOST_VARIABLES) ||
        (options->basis.name == BASIS_FOURIER && !(options->period.value > 0)))
        return fail(error, "the model's \"term_basis\" is damaged; fit it again");
    options->basis.size = (size_t)size;
    return true;
}

/* The place of the = before a level in part of a formula's term, or NOT_FOUND. It is no comparison's. */
static size_t find_level_sign(Text part)
{
    for (size_t at = 1; at < part.length; at++)
        if (part.bytes[at] == '=' && !strchr("=<>!", part.bytes[at - 1]) && part.bytes[at + 1] != '=')
            return at;
    return NOT_FOUND;
}

/* Notes a level such as site=north. */
static void outline_level(Outline *outline, Text name, size_t sign)
{
    SCOPED(arena_free) Arena arena = {0};
    const char *factor = arena_text(&arena, (Text){name.bytes, sign});
    const char *level = arena_text(&arena, (Text){name.bytes + sign + 1, name.length - sign - 1});
    schema_add(&outline->inputs, factor, ROLE_VARIABLE, COLUMN_LABEL);
    table_put(&outline->levels, "term_level", level, factor, NULL, NAN);
}

/* Notes the variable of a part such as x^2, and returns its exponent. */
static size_t outline_power(Outline *outline, Text part)
{
    SCOPED(arena_free) Arena arena = {0};
    char *name = arena_text(&arena, part), *caret = strrchr(name, '^');
    const bool raised = caret && caret[1] && !caret[1 + strspn(caret + 1, "0123456789")];
    if (raised)
        *caret = '\0';
    schema_add(&outline->inputs, name, ROLE_VARIABLE, COLUMN_NUMBER);
    return raised ? smaller(strtoul(caret + 1, NULL, 10), MOST_VARIABLES) : 1;
}

static Text next_part(const char **at)
{
    const Text part = {*at, strcspn(*at, "*")};
    *at += part.length + (part.bytes[part.length] == '*');
    return part;
}

/* Widens the options until their terms include a monomial such as x^2*z. */
static void outline_monomial(Outline *outline, const char *term)
{
    size_t degree = 0, parts = 0, highest = 0;
    for (const char *at = term; *at; parts++) {
        const size_t exponent = outline_power(outline, next_part(&at));
        degree += exponent;
        highest = larger(highest, exponent);
    }
    outline->options.interactions |= parts > 1;
    outline->options.basis.size = larger(outline->options.basis.size, degree == 2 ? highest : degree);
}

/* The names of the coefficients tell the levels and, unless there is a formula, the terms. */
static bool outline_written(Outline *outline, const Table *table, Error *error)
{
    SCOPED(names_free) Names terms = {0};
    table_names(table, "coefficient", FIELD_ROW, &terms);
    const bool has_formula = table_has(table, "formula");
    outline->options.basis = (BasisOption){BASIS_POLYNOMIAL, 1};
    for (size_t i = 0; i < terms.count; i++) {
        const char *term = names_at(&terms, i);
        for (const char *at = term; has_formula && *at;) {
            const Text part = next_part(&at);
            const size_t sign = find_level_sign(part);
            if (sign != NOT_FOUND)
                outline_level(outline, part, sign);
        }
        if (!has_formula && strchr(term, '='))
            outline_level(outline, text_of(term), strcspn(term, "="));
        else if (!has_formula && strcmp(term, INTERCEPT) != 0)
            outline_monomial(outline, term);
    }
    if (!terms.count && !has_formula)
        return fail(error, "the model has no \"coefficient\" rows; add them");
    return true;
}

static bool is_same_formula(const Formula *formula, const Outline *outline, const char *text)
{
    const Recipe *recipe = formula->recipe;
    const TermOptions *options = &outline->options;
    if (!names_equal(&formula->inputs.numbers, schema_variables(&outline->inputs)) ||
        !names_equal(&formula->inputs.labels, schema_factors(&outline->inputs)))
        return false;
    if (text || !recipe)
        return text && !recipe && strcmp(text, formula->syntax.text) == 0;
    return recipe->basis.name == options->basis.name && recipe->basis.size == options->basis.size &&
           recipe->interactions == options->interactions &&
           (recipe->basis.name != BASIS_FOURIER || recipe->period == options->period.value);
}

static const Formula *load_formula(Design *design, const Outline *outline, const char *text, Error *error)
{
    const Inputs known = {*schema_variables(&outline->inputs), *schema_factors(&outline->inputs)};
    design->own_formula = NEW(Formula, 1);
    if (text ? formula_init(design->own_formula, text, &known, TARGETS_IGNORED, error)
             : recipe_formula(design->own_formula, &outline->options, &outline->inputs, true, error))
        return design->own_formula;
    error->status = STATUS_FAILED;
    return NULL;
}

static void load_levels(Design *design, const Table *table)
{
    FOR_ENTRIES (i, table, "term_level") {
        const size_t factor = names_find(&design->formula->factor_keys, table_field(table, i, FIELD_ROW));
        if (factor != NOT_FOUND)
            names_add(&design->levels[factor], table_field(table, i, FIELD_COMPONENT));
    }
}

/* The first level stands for all that have no coefficient, unless the formula tells which there are. */
static void infer_levels(Design *design, const Table *named)
{
    design->open_levels = true;
    for (size_t f = 0; f < design->formula->factor_keys.count; f++) {
        const Factor *factor = &design->formula->factors[f];
        if (factor->reference || !factor->intervals)
            names_add(&design->levels[f], factor->reference ? factor->reference : "");
        if (factor->intervals) {
            names_add_all(&design->levels[f], factor->intervals);
            continue;
        }
        FOR_ENTRIES (i, named, "term_level")
            if (strcmp(table_field(named, i, FIELD_ROW), factor->name) == 0)
                names_add(&design->levels[f], table_field(named, i, FIELD_COMPONENT));
    }
}

static bool load_frame(Design *design, const Table *table, Error *error)
{
    const Names *features = &design->formula->feature_names;
    if (!frame_restore(design->frame, features, "term_frame", table, error))
        return false;
    for (size_t feature = 0; feature < features->count; feature++)
        if (design->frame[feature].centre != 0 && !design->centrable[feature])
            return fail(error, "the model's \"term_frame\" does not suit its terms; fit it again");
    return true;
}

bool design_load_raw(Design *design, const Table *table, const Formula *sibling, Error *error)
{
    const bool fitted = design_is_fitted(table);
    const char *text = table_text(table, "formula");
    SCOPED(outline_free) Outline outline = {0};
    if (!(fitted ? outline_fitted : outline_written)(&outline, table, error))
        return false;
    const bool borrows = sibling && is_same_formula(sibling, &outline, text);
    const Formula *formula = borrows ? sibling : load_formula(design, &outline, text, error);
    OWNED double *placements = formula ? placements_choose(formula, table, NULL, error) : NULL;
    if (!placements)
        return false;
    if (!placements_are_known(formula, placements))
        return fail(
            error,
            "the model lacks its \"term_basis_at\" rows; fit it again, or give its bases their ranges");
    design_begin(design, formula, placements);
    if (fitted)
        load_levels(design, table);
    else
        infer_levels(design, &outline.levels);
    return design_complete(design, error);
}

bool design_load(Design *design, const Table *table, const Formula *sibling, Error *error)
{
    return design_load_raw(design, table, sibling, error) &&
           (!design_is_fitted(table) || load_frame(design, table, error));
}
