#include "design/expression.h"

#include <math.h>

#include "design/date.h"

/* A function of a number or of a date. */
struct Function {
    const char *name;
    double (*of_number)(double);
    double (*of_date)(const Date *);
};

static double identity(double x) { return x; }
static double days_of(const Date *date) { return date->days; }
static double year_of(const Date *date) { return date->written.tm_year + 1900; }
static double month_of(const Date *date) { return date->written.tm_mon + 1; }
static double weekday_of(const Date *date) { return date->written.tm_wday ? date->written.tm_wday : 7; }
static double hour_of(const Date *date) { return date->written.tm_hour; }

/* A new function is a row here. */
static const struct Function functions[] = {
    {"I", identity},
    {"log", log},
    {"log2", log2},
    {"log10", log10},
    {"log1p", log1p},
    {"exp", exp},
    {"sqrt", sqrt},
    {"abs", fabs},
    {"sin", sin},
    {"cos", cos},
    {"tanh", tanh},
    {"days", .of_date = days_of},
    {"year", .of_date = year_of},
    {"month", .of_date = month_of},
    {"weekday", .of_date = weekday_of},
    {"hour", .of_date = hour_of},
};

void inputs_free(Inputs *inputs)
{
    names_free(&inputs->numbers);
    names_free(&inputs->labels);
}

static bool has_name(const Names *names, const char *name) { return names_find(names, name) != NOT_FOUND; }

/* As in R, a column called pi hides the constant. */
bool scope_has_column(const Scope *scope, const Node *node)
{
    return node->kind == NODE_NAME &&
           (strcmp(node->text, "pi") != 0 || has_name(&scope->known->numbers, "pi"));
}

bool scope_holds_text(const Scope *scope, const Node *node)
{
    return node->kind == NODE_NAME && has_name(&scope->known->labels, node->text) &&
           !has_name(&scope->known->numbers, node->text);
}

void expression_resolve_label(Node *name, const Scope *scope)
{
    name->is_text = true;
    name->input = names_add(&scope->used->labels, name->text);
}

static bool refuse(const Scope *scope, const Node *node, const char *cause)
{
    return syntax_refuse(scope->syntax, node->position, scope->error, "%s", cause);
}

static bool resolve_name(Node *node, const Scope *scope)
{
    if (!scope_has_column(scope, node)) {
        node->kind = NODE_CONSTANT;
        node->number = M_PI;
        return true;
    }
    if (!scope->used)
        return refuse(scope, node, "a constant is expected here, not a column");
    node->input = names_add(&scope->used->numbers, node->text);
    return true;
}

static bool resolve_text(Node *node, const Scope *scope, const char *cause)
{
    if (node->kind == NODE_NAME && scope->used)
        expression_resolve_label(node, scope);
    else if (node->kind != NODE_STRING)
        return refuse(scope, node, cause);
    node->is_text = true;
    return true;
}

static bool resolve_call(Node *call, const Scope *scope)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(functions[i].name, call->text) == 0)
            call->function = &functions[i];
    if (!call->function)
        return syntax_refuse(scope->syntax, call->position, scope->error,
                             "\"%.60s\" is no function that can stand here; prml-formula(7) lists them",
                             call->text);
    if (!call->first || call->first->next || call->first->keyword)
        return syntax_refuse(scope->syntax, call->position, scope->error, "%s takes one argument",
                             call->text);
    if (call->function->of_date)
        return resolve_text(call->first, scope, "a column of dates, or a date in quotes, is expected");
    return expression_resolve(call->first, scope);
}

static bool compares_text(const Node *chain, const Scope *scope)
{
    const Node *left = chain->first, *right = left->next;
    return operator_compares(chain->symbol) &&
           (left->kind == NODE_STRING || right->kind == NODE_STRING ||
            (scope_holds_text(scope, left) && scope_holds_text(scope, right)));
}

bool expression_resolve(Node *node, const Scope *scope)
{
    if (node->kind == NODE_NAME)
        return resolve_name(node, scope);
    if (node->kind == NODE_CALL)
        return resolve_call(node, scope);
    if (node->kind == NODE_STRING)
        return refuse(scope, node,
                      "quoted text can only be compared; put `backquotes` around a column's name");
    if (node->kind == NODE_DOT)
        return refuse(scope, node, "a dot stands only among the terms, outside any function");
    if (node->symbol == OPERATOR_COLON || node->symbol == OPERATOR_IN)
        return refuse(scope, node, ": and %in% join terms, and are no arithmetic; multiply with *");
    const bool textual = node->kind == NODE_CHAIN && compares_text(node, scope);
    for (Node *child = node->first; child; child = child->next) {
        const bool resolved = textual ? resolve_text(child, scope, "text compares only with a column or text")
                                      : expression_resolve(child, scope);
        if (!resolved)
            return false;
    }
    return true;
}

static Text text_value(const Node *node, const Cells *cells)
{
    return node->kind == NODE_STRING ? text_of(node->text) : cells->labels[node->input];
}

/* Below, at or above 0, by bytes. */
static double text_order(Text a, Text b)
{
    const int order = memcmp(a.bytes, b.bytes, smaller(a.length, b.length));
    return order ? order : (double)a.length - (double)b.length;
}

static double combine(Operator symbol, double a, double b)
{
    if (isnan(a) || isnan(b))
        return NAN;
    /* clang-format off */
    switch (symbol) {
    case OPERATOR_OR: return a != 0 || b != 0;
    case OPERATOR_AND: return a != 0 && b != 0;
    case OPERATOR_NOT: return b == 0;
    case OPERATOR_EQUAL: return a == b;
    case OPERATOR_UNEQUAL: return a != b;
    case OPERATOR_AT_MOST: return a <= b;
    case OPERATOR_AT_LEAST: return a >= b;
    case OPERATOR_LESS: return a < b;
    case OPERATOR_GREATER: return a > b;
    case OPERATOR_PLUS: return a + b;
    case OPERATOR_MINUS: return a - b;
    case OPERATOR_TIMES: return a * b;
    case OPERATOR_OVER: return a / b;
    case OPERATOR_POWER: return pow(a, b);
    default: return NAN;
    }
    /* clang-format on */
}

static double chain_value(const Node *chain, const Cells *cells)
{
    const Node *first = chain->first;
    if (first->is_text)
        return combine(chain->symbol, text_order(text_value(first, cells), text_value(first->next, cells)),
                       0);
    double value = expression_value(first, cells);
    for (const Node *operand = first->next; operand; operand = operand->next)
        value = combine(operand->joint, value, expression_value(operand, cells));
    return value;
}

static double call_value(const Node *call, const Cells *cells)
{
    if (call->function->of_number)
        return call->function->of_number(expression_value(call->first, cells));
    Date date;
    return date_parse(text_value(call->first, cells), &date) ? call->function->of_date(&date) : NAN;
}

double expression_value(const Node *node, const Cells *cells)
{
    /* clang-format off */
    switch (node->kind) {
    case NODE_NAME: return cells->numbers[node->input];
    case NODE_CALL: return call_value(node, cells);
    case NODE_PARENTHESES: return expression_value(node->first, cells);
    case NODE_PREFIX: return combine(node->symbol, 0, expression_value(node->first, cells));
    case NODE_CHAIN: return chain_value(node, cells);
    default: return node->number;
    }
    /* clang-format on */
}

/* The argument of a date's function that is no date, or NULL. */
static const Node *find_bad_date(const Node *node, const Cells *cells)
{
    if (node->function && node->function->of_date)
        return isnan(call_value(node, cells)) ? node->first : NULL;
    for (const Node *child = node->first; child; child = child->next) {
        const Node *found = find_bad_date(child, cells);
        if (found)
            return found;
    }
    return NULL;
}

bool expression_refuse(const Node *node, const char *name, const Cells *cells, Error *error)
{
    const Node *date = find_bad_date(node, cells);
    if (date)
        return fail(error,
                    "the term %.100s: \"%.*s\" is no ISO 8601 date; write 2024-03-09 or 2024-03-09T14:05:00Z",
                    name, SHOWN(text_value(date, cells)));
    const double value = expression_value(node, cells);
    return fail(error,
                "the term %.100s is not finite in this row (it is %s); leave the row out, or change the term",
                name,
                isnan(value) ? "undefined"
                : value > 0  ? "Inf"
                             : "-Inf");
}
