#include "design/factor.h"

#include <math.h>

#include "base/labels.h"
#include "design/spelling.h"

static bool declares_factor(const Node *node)
{
    return node->kind == NODE_CALL && word_listed("factor as.factor relevel", node->text);
}

bool factor_is_meant(Node *atom, const Scope *scope)
{
    return declares_factor(atom) || node_calls(atom, "cut") || scope_holds_text(scope, node_inside(atom));
}

static void name_factor(Factor *factor, Node *node, Arena *arena)
{
    SCOPED(buffer_free) Buffer name = {0};
    spell_plainly(node_inside(node), &name);
    factor->node = node_inside(node);
    factor->name = arena_text(arena, buffer_text(&name));
}

static void spell_break(double value, Buffer *out)
{
    if (isinf(value))
        buffer_add(out, text_of(value < 0 ? "-Inf" : "Inf"));
    else
        spell_number(value, out);
}

static void name_intervals(Factor *factor, size_t count, Arena *arena)
{
    SCOPED(buffer_free) Buffer name = {0};
    factor->intervals = arena_names(arena);
    for (size_t i = 0; i < count; i++) {
        const bool has_start = !factor->right || (factor->include_lowest && i == 0);
        const bool has_end = factor->right || (factor->include_lowest && i + 1 == count);
        name.length = 0;
        buffer_add_byte(&name, has_start ? '[' : '(');
        spell_break(factor->breaks[i], &name);
        buffer_add_byte(&name, ',');
        spell_break(factor->breaks[i + 1], &name);
        buffer_add_byte(&name, has_end ? ']' : ')');
        names_append(factor->intervals, buffer_text(&name));
    }
}

static bool read_cut(Factor *factor, Node *call, const Scope *scope, Arena *arena)
{
    static const char *const parameters[] = {"x", "breaks", "include.lowest", "right", NULL};
    Call arguments;
    size_t count = 0;
    factor->right = true;
    if (!call_match(&arguments, call, parameters, 2, scope) ||
        !expression_resolve(arguments.given[0], scope) ||
        !call_sorted(&arguments, "breaks", arena, &factor->breaks, &count) ||
        !call_flag(&arguments, "include.lowest", &factor->include_lowest) ||
        !call_flag(&arguments, "right", &factor->right))
        return false;
    bool distinct = count > 1;
    for (size_t i = 1; i < count; i++)
        distinct &= factor->breaks[i - 1] < factor->breaks[i];
    if (!distinct)
        return call_refuse(&arguments, "breaks", "two or more distinct numbers, as in c(0, 18, Inf)");
    name_factor(factor, arguments.given[0], arena);
    name_intervals(factor, count - 1, arena);
    return true;
}

static bool read_levels(Factor *factor, Node *atom, const Scope *scope, Arena *arena);

static bool read_declaration(Factor *factor, Node *call, const Scope *scope, Arena *arena)
{
    static const char *const parameters[] = {"x", "ref", NULL};
    Call arguments;
    if (!call_match(&arguments, call, parameters, 1, scope) ||
        !read_levels(factor, arguments.given[0], scope, arena))
        return false;
    const Node *reference = call_argument(&arguments, "ref");
    if (!reference)
        return true;
    const Node *magnitude = reference->kind == NODE_PREFIX ? reference->first : reference;
    if (reference->kind != NODE_STRING && magnitude->kind != NODE_NUMBER && magnitude->kind != NODE_CONSTANT)
        return call_refuse(&arguments, "ref", "a level in quotes, or a number");
    SCOPED(buffer_free) Buffer level = {0};
    if (reference->kind == NODE_CONSTANT && !factor->node->is_text)
        spell_number(reference->number, &level);
    else
        spell_plainly(reference, &level);
    factor->reference =
        reference->kind == NODE_STRING ? reference->text : arena_text(arena, buffer_text(&level));
    return true;
}

static bool read_levels(Factor *factor, Node *atom, const Scope *scope, Arena *arena)
{
    if (declares_factor(atom))
        return read_declaration(factor, atom, scope, arena);
    if (node_calls(atom, "cut"))
        return read_cut(factor, atom, scope, arena);
    name_factor(factor, atom, arena);
    if (factor->node->kind != NODE_NAME)
        return expression_resolve(atom, scope);
    expression_resolve_label(node_inside(atom), scope);
    return true;
}

bool factor_read(Factor *factor, Node *atom, const Scope *scope, Arena *arena, Buffer *key)
{
    *factor = (Factor){.declared = atom->kind == NODE_CALL};
    if (!read_levels(factor, atom, scope, arena))
        return false;
    if (factor->node->is_text && !factor->reference)
        buffer_add(key, text_of(factor->name));
    else
        spell_code(atom, key);
    return true;
}

static size_t find_interval(const Factor *factor, double x)
{
    const size_t count = factor->intervals->count;
    if (factor->include_lowest && x == factor->breaks[factor->right ? 0 : count])
        return factor->right ? 0 : count - 1;
    size_t passed = 0;
    while (passed <= count && (factor->right ? factor->breaks[passed] < x : factor->breaks[passed] <= x))
        passed++;
    return passed && passed <= count ? passed - 1 : NOT_FOUND;
}

bool factor_level(const Factor *factor, const Cells *cells, char *room, Text *level, Error *error)
{
    if (factor->node->is_text) {
        *level = cells->labels[factor->node->input];
        return true;
    }
    /* Adding 0 turns -0 into 0. */
    const double value = expression_value(factor->node, cells) + 0.0;
    if (!isfinite(value))
        return expression_refuse(factor->node, factor->name, cells, error);
    if (!factor->intervals) {
        *level = (Text){room, (size_t)(number_format(room, value, 0) - room)};
        return true;
    }
    const size_t interval = find_interval(factor, value);
    if (interval == NOT_FOUND)
        return fail(error,
                    "the term cut(%.100s) has no interval for %g; widen its breaks, as with -Inf and Inf, or "
                    "give it include.lowest=TRUE",
                    factor->name, value);
    *level = names_text(factor->intervals, interval);
    return true;
}

/* A reference of 2 also finds the level 2.0. */
static size_t find_reference(const Factor *factor, const Names *levels)
{
    const size_t exact = names_find(levels, factor->reference);
    const double number = number_parse(factor->reference, strlen(factor->reference), '.');
    for (size_t i = 0; exact == NOT_FOUND && i < levels->count; i++)
        if (number_parse(names_at(levels, i), names_text(levels, i).length, '.') == number)
            return i;
    return exact;
}

bool factor_sort_levels(const Factor *factor, const Names *seen, Names *sorted, const Reporter *reporter,
                        Error *error)
{
    SCOPED(names_free) Names ordered = {0};
    for (size_t i = 0; factor->intervals && i < factor->intervals->count; i++)
        if (names_find_text(seen, names_text(factor->intervals, i)) != NOT_FOUND)
            names_append(&ordered, names_text(factor->intervals, i));
    if (!factor->intervals)
        free(labels_sort(seen, &ordered, reporter));
    if (factor->reference && ordered.count) {
        SCOPED(buffer_free) Buffer listed = {0};
        const size_t reference = find_reference(factor, &ordered);
        if (reference == NOT_FOUND)
            return fail(error, "the factor %.60s has no level \"%.60s\" for its ref; there are: %s",
                        factor->name, factor->reference, names_listed(&ordered, &listed));
        names_append(sorted, names_text(&ordered, reference));
    }
    names_add_all(sorted, &ordered);
    return true;
}
