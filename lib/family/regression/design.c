#include "family/regression/design.h"

#include "base/labels.h"
#include "base/limits.h"

/* clang-format off */
const Parameter design_parameters[] = {
    {"formula", PARAMETER_HEADING, 2},
    {"coefficient", PARAMETER_ESTIMATE, 1},
    {"term_", PARAMETER_INTERNAL, 1, .prefix = true},
    {NULL},
};
/* clang-format on */

static const char *const basis_names[] = {"none", "polynomial", "gaussian", "sigmoid", "tanh", "fourier"};

void design_free(Design *design)
{
    for (size_t f = 0; design->levels && f < design->factors.count; f++)
        names_free(&design->levels[f]);
    Names *const lists[] = {&design->variables, &design->factors, &design->features, &design->names};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        names_free(lists[i]);
    terms_free(&design->terms);
    free(design->frame);
    free(design->levels);
    free(design->firsts);
    *design = (Design){0};
}

static void release_design(void *design) { design_free(design); }

Design *arena_design(Arena *arena) { return arena_object(arena, sizeof(Design), release_design); }

/* With the variables, factors and levels in place. */
static bool complete(Design *design, Recipe recipe, const Placement *placements, Error *error)
{
    if (!terms_init(&design->terms, recipe, design->variables.count, 0, placements, error))
        return false;
    terms_name(&design->terms, &design->variables, &design->features, &design->names);
    design->frame = NEW(Frame, design->features.count);
    for (size_t feature = 0; feature < design->features.count; feature++)
        design->frame[feature].scale = 1;
    design->firsts = NEW(size_t, design->factors.count);
    SCOPED(buffer_free) Buffer name = {0};
    for (size_t f = 0; f < design->factors.count; f++) {
        design->firsts[f] = design->names.count;
        for (size_t level = 1; level < design->levels[f].count; level++, name.length = 0) {
            buffer_printf(&name, "%s=%s", names_at(&design->factors, f), names_at(&design->levels[f], level));
            names_append(&design->names, buffer_text(&name));
        }
    }
    for (size_t j = 0; j < design->names.count; j++)
        if (names_find_text(&design->names, names_text(&design->names, j)) != j)
            return fail(error, "two terms would be called \"%.60s\"; rename the column",
                        names_at(&design->names, j));
    return design->names.count <= MOST_VARIABLES + 1 ||
           fail(error, "the terms pass the limit of 10,000 variables; use fewer");
}

bool design_from_gram(Design *design, const Gram *gram, const Job *job, Error *error)
{
    names_add_all(&design->variables, schema_variables(job->schema));
    names_add_all(&design->factors, schema_factors(job->schema));
    design->levels = NEW(Names, gram->factor_count);
    for (size_t f = 0; f < gram->factor_count; f++)
        free(labels_sort(&gram->factors[f].labels, &design->levels[f], job->reporter));
    if (!complete(design, gram->terms.recipe, gram->terms.placements, error))
        return false;
    memcpy(design->frame, gram->frame, design->features.count * sizeof(Frame));
    return true;
}

static void save_numeric(const Design *design, const bool *active, Table *out)
{
    const Terms *terms = &design->terms;
    const size_t each = features_per_variable(terms->recipe.basis);
    OWNED bool *used = NEW(bool, terms->variables);
    for (size_t term = 1; term < terms->count; term++)
        for (size_t rest = term; rest && (!active || active[term]); rest = terms->parents[rest])
            used[terms->factors[rest] / each] = true;
    SCOPED(names_free) Names features = {0};
    for (size_t j = 0; j < terms->variables; j++) {
        if (!used[j])
            continue;
        table_put(out, "term_input", "numeric", names_at(&design->variables, j), NULL, NAN);
        names_clear(&features);
        for (size_t k = 0; k < each; k++)
            names_append(&features, names_text(&design->features, j * each + k));
        frame_save(design->frame + j * each, &features, "term_frame", out);
    }
    if (terms->placements)
        placements_save(terms->placements, &design->variables, out);
}

void design_save(const Design *design, const bool *active, Table *out)
{
    const Recipe *recipe = &design->terms.recipe;
    table_put(out, "term_basis", basis_names[recipe->basis.kind], NULL, NULL, (double)recipe->basis.size);
    if (recipe->interactions)
        table_put_value(out, "term_interactions", 1);
    if (recipe->basis.kind == BASIS_FOURIER)
        table_put_value(out, "term_period", recipe->period);
    save_numeric(design, active, out);
    for (size_t f = 0; f < design->factors.count; f++)
        for (size_t level = 0; design->levels[f].count > 1 && level < design->levels[f].count; level++)
            table_put(out, "term_level", names_at(&design->levels[f], level), names_at(&design->factors, f),
                      NULL, NAN);
}

/* The placements are saved for every variable of the fit, needed or not, since a later run may start from
 * them. */
static bool load_placements(const Design *design, const Table *table, Placement *placements, Error *error)
{
    SCOPED(names_free) Names all = {0};
    names_add_all(&all, &design->variables);
    table_names(table, "term_basis_at", FIELD_ROW, &all);
    OWNED Placement *saved = NEW(Placement, all.count);
    if (!placements_restore(saved, &all, table, error))
        return false;
    memcpy(placements, saved, design->variables.count * sizeof *saved);
    return true;
}

static bool load_fitted(Design *design, const Table *table, Error *error)
{
    const double size = table_value(table, "term_basis");
    Recipe recipe = {.interactions = table_has(table, "term_interactions"),
                     .period = table_value(table, "term_period")};
    while (recipe.basis.kind < BASIS_FOURIER &&
           strcmp(basis_names[recipe.basis.kind], table_text(table, "term_basis")) != 0)
        recipe.basis.kind++;
    if (!(size >= (recipe.basis.kind > BASIS_POLYNOMIAL) && size <= MOST_VARIABLES) ||
        (recipe.basis.kind == BASIS_FOURIER && !(recipe.period > 0)))
        return fail(error, "the model's \"term_basis\" is damaged; fit it again");
    recipe.basis.size = (size_t)size;
    table_names(table, "term_input", FIELD_ROW, &design->variables);
    table_names(table, "term_level", FIELD_ROW, &design->factors);
    design->levels = NEW(Names, design->factors.count);
    FOR_ENTRIES (i, table, "term_level") {
        const size_t factor = names_find(&design->factors, table_field(table, i, FIELD_ROW));
        if (factor != NOT_FOUND)
            names_add(&design->levels[factor], table_field(table, i, FIELD_COMPONENT));
    }
    OWNED Placement *placements = NEW(Placement, design->variables.count);
    return (!basis_is_placed(recipe.basis) || load_placements(design, table, placements, error)) &&
           complete(design, recipe, placements, error) &&
           frame_restore(design->frame, &design->features, "term_frame", table, error);
}

/* Notes the variables of a term such as x^2*z, and widens the recipe to have it. */
static void read_monomial(Design *design, const char *term, Recipe *recipe)
{
    size_t degree = 0, parts = 0, highest = 0;
    for (const char *at = term; *at; at += *at == '*', parts++) {
        Text name = {at, strcspn(at, "*")};
        at += name.length;
        const char *caret = memrchr(name.bytes, '^', name.length);
        const bool raised = caret && caret + 1 < at && caret + 1 + strspn(caret + 1, "0123456789") == at;
        const size_t exponent = raised ? smaller(strtoul(caret + 1, NULL, 10), MOST_VARIABLES) : 1;
        names_add_text(&design->variables, raised ? (Text){name.bytes, (size_t)(caret - name.bytes)} : name);
        degree += exponent;
        highest = larger(highest, exponent);
    }
    recipe->interactions |= parts > 1;
    recipe->basis.size = larger(recipe->basis.size, degree == 2 ? highest : degree);
}

/* A hand-written model's terms are told by their names: x, x^2, x*z and site=north. */
static bool load_written(Design *design, const Table *table, Error *error)
{
    SCOPED(names_free) Names terms = {0};
    table_names(table, "coefficient", FIELD_ROW, &terms);
    Recipe recipe = {{BASIS_POLYNOMIAL, 1}};
    design->levels = NEW(Names, terms.count);
    design->open_levels = true;
    for (size_t i = 0; i < terms.count; i++) {
        const char *term = names_at(&terms, i), *sign = strchr(term, '=');
        if (sign) {
            Names *levels =
                &design->levels[names_add_text(&design->factors, (Text){term, (size_t)(sign - term)})];
            names_add(levels, "");
            names_add(levels, sign + 1);
        } else if (strcmp(term, INTERCEPT) != 0) {
            read_monomial(design, term, &recipe);
        }
    }
    return (terms.count || fail(error, "the model has no \"coefficient\" rows; add them")) &&
           complete(design, recipe, NULL, error);
}

bool design_load(Design *design, const Table *table, Error *error)
{
    return table_has(table, "term_basis") ? load_fitted(design, table, error)
                                          : load_written(design, table, error);
}

bool design_row(const Design *design, const Frame *frame, const double *numbers, const Text *labels,
                double *scratch, double *out)
{
    const Terms *terms = &design->terms;
    terms_evaluate(terms, frame, terms_features(terms, numbers, scratch), out);
    memset(out + terms->count, 0, (design_width(design) - terms->count) * sizeof *out);
    for (size_t f = 0; f < design->factors.count; f++) {
        const size_t level = names_find_text(&design->levels[f], labels[f]);
        if (level == NOT_FOUND && !design->open_levels)
            return false;
        if (level && level != NOT_FOUND)
            out[design->firsts[f] + level - 1] = 1;
    }
    return true;
}

void design_put_weights(const Design *design, const Frame *frame, const bool *active, const Names *components,
                        const Wide *weights, Table *out)
{
    const size_t n = design_width(design);
    OWNED Wide *moved = NEW(Wide, n);
    for (int own = 0; own < 2; own++) {
        for (size_t k = 0; k < components->count; k++) {
            terms_move_weights(&design->terms, frame, own ? design->frame : NULL,
                               memcpy(moved, weights + k * n, n * sizeof *moved));
            for (size_t j = 0; j < n; j++)
                if (moved[j].high != 0 || (!own && (!active || active[j])))
                    table_put(out, own ? "term_weight" : "coefficient", names_at(components, k),
                              names_at(&design->names, j), NULL, moved[j].high);
        }
    }
}

bool design_get_weights(const Design *design, const Table *table, const Names *components, double *weights,
                        Error *error)
{
    const char *parameter = table_has(table, "term_basis") ? "term_weight" : "coefficient";
    return table_get_array(table, parameter, (Axes){components, &design->names, .sparse = true}, weights,
                           error);
}

void design_move(const Design *design, const Frame *from, const Frame *to, const double *weights, double *out)
{
    const size_t n = design_width(design);
    OWNED Wide *moved = NEW(Wide, n);
    for (size_t j = 0; j < n; j++)
        moved[j] = wide(weights[j]);
    terms_move_weights(&design->terms, from, to, moved);
    for (size_t j = 0; j < n; j++)
        out[j] = moved[j].high;
}
