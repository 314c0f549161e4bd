#include "driver/typed.h"

#include <math.h>

#include "base/limits.h"
#include "base/system.h"
#include "family/registry.h"
#include "family/synonyms.h"
#include "io/record.h"
#include "option/types.h"

bool typed_matches(const char *text)
{
    const size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-");
    return length && text[length] == ':' && strchr(text, '=') && !system_path_exists(text);
}

enum { MOST_PARAMETERS = 8 };

typedef struct {
    const Family *family;
    Names parameters, variables;
    Numbers values[MOST_PARAMETERS];
} TypedDistribution;

static void typed_free(TypedDistribution *typed)
{
    names_free(&typed->parameters);
    names_free(&typed->variables);
    for (size_t i = 0; i < MOST_PARAMETERS; i++)
        free(typed->values[i].values);
}

/* variance= gives the diagonal of a covariance. */
static bool is_variance(const Family *family, const char *name)
{
    return strcmp(name, "variance") == 0 && word_listed(family->matrices, "covariance");
}

static bool refuse_parameter(const Family *family, const char *name, Error *error)
{
    const char *const lists[] = {family->vectors, family->scalars, family->matrices};
    SCOPED(buffer_free) Buffer known = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i])
            buffer_printf(&known, "%s ", lists[i]);
    return fail(error, "%s has no parameter \"%.60s\"; it takes: %snames", family->name, name,
                buffer_string(&known));
}

static bool read_part(TypedDistribution *typed, Text part, Error *error)
{
    const Family *family = typed->family;
    OWNED char *name = memcpy(allocate(part.length + 1, 1), part.bytes, part.length);
    char *list = name + strcspn(name, "=");
    if (*list)
        *list++ = '\0';
    if (strcmp(name, "names") == 0) {
        if (!record_parse_list(text_of(list), &typed->variables) ||
            names_find(&typed->variables, "") != NOT_FOUND)
            return fail(error, "names= takes a list of names");
        return true;
    }
    if (!word_listed(family->scalars, name) && !word_listed(family->vectors, name) &&
        !word_listed(family->matrices, name) && !is_variance(family, name))
        return refuse_parameter(family, name, error);
    const size_t index = typed->parameters.count;
    if (index == MOST_PARAMETERS || names_add(&typed->parameters, name) != index)
        return fail(error, "\"%s\" is given twice; give it once", name);
    if (!argument_numbers(list, &typed->values[index]))
        return fail(error, "\"%s\" takes finite numbers with commas between, not \"%.60s\"", name, list);
    return true;
}

/* The number of variables that a parameter's values imply, or 0 for a scalar. */
static size_t implied_width(const TypedDistribution *typed, size_t index)
{
    const char *name = names_at(&typed->parameters, index);
    const size_t count = typed->values[index].count;
    if (word_listed(typed->family->scalars, name))
        return 0;
    return word_listed(typed->family->matrices, name) ? (size_t)sqrt((double)count) : count;
}

/* One `alpha` of a Dirichlet serves every category: those that names= lists, and new ones. */
static void put_shared_alpha(const Names *categories, double alpha, Table *table)
{
    for (size_t k = 0; k < categories->count; k++)
        table_put(table, "alpha", NULL, names_at(categories, k), NULL, alpha);
    table_put_value(table, "alpha_new", alpha);
}

static bool put_parameter(const TypedDistribution *typed, size_t index, Table *table, Error *error)
{
    const char *name = names_at(&typed->parameters, index);
    const Names *variables = &typed->variables;
    const size_t d = variables->count, count = typed->values[index].count;
    const double *values = typed->values[index].values;
    const bool scalar = word_listed(typed->family->scalars, name),
               matrix = word_listed(typed->family->matrices, name);
    const size_t needed = scalar ? 1 : matrix ? d * d : d;
    if (count == 1 && strcmp(name, "alpha") == 0) {
        put_shared_alpha(variables, values[0], table);
        return true;
    }
    if (count != needed)
        return fail(error, "\"%s\" has %zu value%s; it needs %zu%s", name, count, count == 1 ? "" : "s",
                    needed, matrix ? ", row by row" : "");
    if (is_variance(typed->family, name))
        table_put_array(table, "covariance", (Axes){NULL, variables, variables, MATRIX_DIAGONAL}, values);
    else /* both triangles, so that the reader checks their symmetry */
        table_put_array(table, name, (Axes){NULL, scalar ? NULL : variables, matrix ? variables : NULL},
                        values);
    return true;
}

/* Up to a colon that is outside quotes. */
static Text next_part(const char **at)
{
    Text part = {*at, 0};
    for (bool quoted = false; part.bytes[part.length] && (quoted || part.bytes[part.length] != ':');
         part.length++)
        quoted ^= part.bytes[part.length] == '"';
    *at += part.length + (part.bytes[part.length] == ':');
    return part;
}

static bool can_be_typed(const char *name)
{
    const Family *family = family_find(name);
    return family && (family->scalars || family->vectors || family->matrices);
}

bool typed_parse(const char *text, Table *table, Error *error)
{
    SCOPED(typed_free) TypedDistribution typed = {0};
    SCOPED(buffer_free) Buffer name = {0};
    buffer_add(&name, next_part(&text));
    typed.family = family_find(buffer_string(&name));
    if (!can_be_typed(name.bytes)) {
        error_set(
            error, STATUS_FAILED,
            "no such file, and \"%.60s\" is no distribution that can be typed; prml-model(5) lists them",
            name.bytes);
        return family_suggest(name.bytes, can_be_typed, error);
    }
    while (*text)
        if (!read_part(&typed, next_part(&text), error))
            return false;

    table_set_family(table, typed.family->name);
    size_t width = 1;
    for (size_t i = 0; i < typed.parameters.count; i++)
        width = larger(width, implied_width(&typed, i));
    if (width > MOST_LABELS)
        return fail(error, "the distribution passes the limit of 100,000 categories");
    if (!typed.variables.count) {
        table_put_value(table, "unnamed", 1);
        for (size_t j = 1; j <= width; j++)
            names_add_format(&typed.variables, "x%.0zu", width == 1 ? 0 : j);
    }
    for (size_t j = 0; j < typed.variables.count; j++)
        if (names_find(&typed.variables, names_at(&typed.variables, j)) != j)
            return fail(error, "names= has \"%.60s\" twice; give each name once",
                        names_at(&typed.variables, j));
    for (size_t i = 0; i < typed.parameters.count; i++)
        if (!put_parameter(&typed, i, table, error))
            return false;
    return true;
}
