#include "design/call.h"

#include <assert.h>
#include <math.h>

static size_t parameter_index(const Call *arguments, const char *name)
{
    for (size_t i = 0; arguments->parameters[i]; i++)
        if (strcmp(arguments->parameters[i], name) == 0)
            return i;
    return NOT_FOUND;
}

static bool refuse_form(const Call *arguments, const Node *at, const char *cause)
{
    SCOPED(buffer_free) Buffer form = {0};
    for (size_t i = 0; arguments->parameters[i]; i++)
        buffer_printf(&form, "%s%s", i ? ", " : "", arguments->parameters[i]);
    return syntax_refuse(arguments->scope->syntax, at->position, arguments->scope->error,
                         "%s; the form is %s(%s)", cause, arguments->node->text, buffer_string(&form));
}

bool call_match(Call *arguments, Node *call, const char *const *parameters, size_t required,
                const Scope *scope)
{
    *arguments = (Call){scope, call, parameters};
    for (Node *argument = call->first; argument; argument = argument->next) {
        if (!argument->keyword)
            continue;
        const size_t index = parameter_index(arguments, argument->keyword);
        if (index == NOT_FOUND || arguments->given[index])
            return refuse_form(arguments, argument, "this argument's name is unknown, or comes twice");
        arguments->given[index] = argument;
    }
    size_t vacant = 0;
    for (Node *argument = call->first; argument; argument = argument->next) {
        if (argument->keyword)
            continue;
        while (parameters[vacant] && arguments->given[vacant])
            vacant++;
        if (!parameters[vacant])
            return refuse_form(arguments, argument, "there are too many arguments");
        assert(vacant < MOST_PARAMETERS_OF_CALL);
        arguments->given[vacant] = argument;
    }
    for (size_t i = 0; i < required; i++)
        if (!arguments->given[i])
            return refuse_form(arguments, call, "an argument is missing");
    return true;
}

Node *call_argument(const Call *arguments, const char *parameter)
{
    const size_t index = parameter_index(arguments, parameter);
    return index == NOT_FOUND ? NULL : arguments->given[index];
}

bool call_refuse(const Call *arguments, const char *parameter, const char *what)
{
    const Node *argument = call_argument(arguments, parameter);
    const Node *at = argument ? argument : arguments->node;
    return syntax_refuse(arguments->scope->syntax, at->position, arguments->scope->error,
                         "%s's %s must be %s", arguments->node->text, parameter, what);
}

/* With no node, `value` stays. */
static bool constant_of(const Call *arguments, Node *node, double *value)
{
    Scope constants = *arguments->scope;
    constants.used = NULL;
    if (!node)
        return true;
    if (!expression_resolve(node, &constants))
        return false;
    *value = expression_value(node, &(Cells){0});
    return true;
}

bool call_count(const Call *arguments, const char *parameter, size_t least, size_t most, size_t *count)
{
    Node *argument = call_argument(arguments, parameter);
    double value = NAN;
    if (!argument)
        return true;
    if (!constant_of(arguments, argument, &value))
        return false;
    if (value >= (double)least && value <= (double)most && value == floor(value)) {
        *count = (size_t)value;
        return true;
    }
    SCOPED(buffer_free) Buffer what = {0};
    buffer_printf(&what, "a whole number from %zu to %zu", least, most);
    return call_refuse(arguments, parameter, buffer_string(&what));
}

bool call_flag(const Call *arguments, const char *parameter, bool *flag)
{
    Node *argument = call_argument(arguments, parameter);
    double value = *flag;
    if (argument && argument->kind == NODE_NAME && word_listed("T F", argument->text))
        value = argument->text[0] == 'T';
    else if (!constant_of(arguments, argument, &value))
        return false;
    if (value != 0 && value != 1)
        return call_refuse(arguments, parameter, "TRUE or FALSE");
    *flag = value == 1;
    return true;
}

bool call_positive(const Call *arguments, const char *parameter, double *value)
{
    Node *argument = call_argument(arguments, parameter);
    if (!constant_of(arguments, argument, value))
        return false;
    if (argument && !(*value > 0 && isfinite(*value)))
        return call_refuse(arguments, parameter, "a number above 0");
    return true;
}

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

bool call_sorted(const Call *arguments, const char *parameter, Arena *arena, double **values, size_t *count)
{
    Node *argument = call_argument(arguments, parameter);
    if (!argument)
        return true;
    const bool listed = node_calls(argument, "c");
    Node *item = listed ? argument->first : argument;
    *count = !listed;
    for (const Node *counted = item; listed && counted; counted = counted->next)
        ++*count;
    *values = ARENA_NEW(arena, double, *count);
    for (size_t i = 0; item && i < *count; i++, item = item->next) {
        if (!constant_of(arguments, item, &(*values)[i]))
            return false;
        if (isnan((*values)[i]))
            return call_refuse(arguments, parameter, "numbers, as in c(1, 2)");
    }
    qsort(*values, *count, sizeof **values, compare_numbers);
    return true;
}
