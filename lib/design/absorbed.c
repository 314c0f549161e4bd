#include "design/absorbed.h"

#include "design/algebra.h"

static bool read_factor(AbsorbedFactor *factor, const TermSets *sets, Text atoms, const Scope *scope,
                        Arena *arena)
{
    SCOPED(buffer_free) Buffer name = {0}, key = {0};
    factor->part_count = term_degree(atoms);
    factor->parts = ARENA_NEW(arena, Factor, factor->part_count);
    for (size_t i = 0; i < factor->part_count; i++) {
        if (!factor_read(&factor->parts[i], sets->atoms[term_atom(atoms, i)], scope, arena, &key))
            return false;
        buffer_printf(&name, "%s%s", i ? ":" : "", factor->parts[i].name);
    }
    factor->name = arena_text(arena, buffer_text(&name));
    return true;
}

bool absorbed_read(AbsorbedFactors *factors, const Scope *scope, Arena *arena)
{
    const Syntax *syntax = scope->syntax;
    Node *part = syntax_absorbed(syntax);
    if (!part)
        return true;
    if (part->next)
        return syntax_refuse(syntax, part->next->position, scope->error,
                             "a formula has one |; join the factors after it with +");
    SCOPED(term_sets_free) TermSets sets = {0};
    SCOPED(names_free) Names names = {0};
    if (!term_sets_expand(&sets, syntax, part, scope->error))
        return false;
    if (!sets.terms.count)
        return syntax_refuse(syntax, part->position, scope->error, "a factor is expected after the |");
    factors->at = ARENA_NEW(arena, AbsorbedFactor, sets.terms.count);
    for (; factors->count < sets.terms.count; factors->count++) {
        AbsorbedFactor *factor = &factors->at[factors->count];
        if (!read_factor(factor, &sets, names_text(&sets.terms, factors->count), scope, arena))
            return false;
        if (names_add(&names, factor->name) < factors->count)
            return syntax_refuse(syntax, factor->parts->node->position, scope->error,
                                 "this factor comes twice");
    }
    return true;
}

void level_add_part(Buffer *level, size_t place, Text part)
{
    if (place)
        buffer_add_byte(level, ':');
    else
        level->length = 0;
    for (size_t i = 0; i < part.length; i++) {
        if (part.bytes[i] == ':' || part.bytes[i] == '\\')
            buffer_add_byte(level, '\\');
        buffer_add_byte(level, part.bytes[i]);
    }
}

bool absorbed_level(const AbsorbedFactor *factor, const Cells *cells, Buffer *room, Text *level, Error *error)
{
    room->length = 0;
    if (factor->part_count == 1)
        return factor_level(factor->parts, cells,
                            factor->parts->node->is_text ? NULL : buffer_room(room, NUMBER_ROOM), level,
                            error);
    for (size_t i = 0; i < factor->part_count; i++) {
        char digits[NUMBER_ROOM];
        if (!factor_level(&factor->parts[i], cells, digits, level, error))
            return false;
        level_add_part(room, i, *level);
    }
    *level = buffer_text(room);
    return true;
}

bool absorbed_has_column(const AbsorbedFactor *factor, const char *column)
{
    for (const Factor *part = factor->parts; part < factor->parts + factor->part_count; part++)
        if (part->node->is_text && strcmp(part->name, column) == 0)
            return true;
    return false;
}

size_t absorbed_find_column(const AbsorbedFactors *factors, const char *column)
{
    for (size_t f = 0; f < factors->count; f++)
        if (factors->at[f].part_count == 1 && absorbed_has_column(&factors->at[f], column))
            return f;
    return NOT_FOUND;
}
