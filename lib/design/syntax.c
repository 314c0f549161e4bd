/*
 * A parser by recursive descent, with one loop for all the levels of precedence. It reads straight from the
 * text, since each token can be told by its first bytes. Only nesting makes it recurse, and that is limited.
 */
#include "design/syntax.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "io/number.h"

enum {
    LEVEL_OR = 1,
    LEVEL_AND,
    LEVEL_COMPARISON,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_IN,
    LEVEL_COLON,
    LEVEL_SIGN
};
enum { CONTEXT_BYTES = 40 };

/* A spelling stands before those that it starts with. Level 0 is not for chains. */
static const struct {
    const char *spelling;
    int level;
} operators[] = {
    [OPERATOR_NONE] = {"", 0},
    [OPERATOR_OR] = {"|", LEVEL_OR},
    [OPERATOR_AND] = {"&", LEVEL_AND},
    [OPERATOR_NOT] = {"!", 0},
    [OPERATOR_EQUAL] = {"==", LEVEL_COMPARISON},
    [OPERATOR_UNEQUAL] = {"!=", LEVEL_COMPARISON},
    [OPERATOR_AT_MOST] = {"<=", LEVEL_COMPARISON},
    [OPERATOR_AT_LEAST] = {">=", LEVEL_COMPARISON},
    [OPERATOR_LESS] = {"<", LEVEL_COMPARISON},
    [OPERATOR_GREATER] = {">", LEVEL_COMPARISON},
    [OPERATOR_PLUS] = {"+", LEVEL_SUM},
    [OPERATOR_MINUS] = {"-", LEVEL_SUM},
    [OPERATOR_TIMES] = {"*", LEVEL_PRODUCT},
    [OPERATOR_OVER] = {"/", LEVEL_PRODUCT},
    [OPERATOR_IN] = {"%in%", LEVEL_IN},
    [OPERATOR_COLON] = {":", LEVEL_COLON},
    [OPERATOR_POWER] = {"^", 0},
};

typedef struct {
    const Syntax *syntax;
    const char *at;
    size_t depth;
    Arena *arena;
    Error *error;
} Parser;

const char *operator_spelling(Operator symbol) { return operators[symbol].spelling; }

bool syntax_is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '.' || byte == '_' || (byte & 0x80);
}

bool syntax_constant(Text word, double *value)
{
    static const struct {
        const char *word;
        double value;
    } constants[] = {{"Inf", INFINITY}, {"TRUE", 1}, {"FALSE", 0}, {"NULL", NAN}};
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if (text_equal(word, text_of(constants[i].word))) {
            *value = constants[i].value;
            return true;
        }
    }
    return false;
}

static bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

bool syntax_refuse(const Syntax *syntax, size_t position, Error *error, const char *format, ...)
{
    char cause[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    const char *text = syntax->text;
    size_t character = 1;
    for (size_t i = 0; i < position; i++)
        character += !continues_character(text[i]);
    size_t start = position - smaller(position, CONTEXT_BYTES);
    size_t end = position + strnlen(text + position, CONTEXT_BYTES);
    while (start < position && continues_character(text[start]))
        start++;
    while (end > position && continues_character(text[end]))
        end--;
    return fail_usage(error, "the formula at character %zu, \"%s%.*s>>>%.*s%s\": %s", character,
                      start ? "..." : "", (int)(position - start), text + start, (int)(end - position),
                      text + position, text[end] ? "..." : "", cause);
}

static size_t position_of(const Parser *parser) { return (size_t)(parser->at - parser->syntax->text); }

static Node *refuse(const Parser *parser, const char *cause)
{
    syntax_refuse(parser->syntax, position_of(parser), parser->error, "%s", cause);
    return NULL;
}

/* Moves past a token and the space after it. */
static void advance(Parser *parser, size_t length)
{
    parser->at += length;
    parser->at += strspn(parser->at, " \t\r\n");
}

static bool accept_token(Parser *parser, const char *token)
{
    if (strncmp(parser->at, token, strlen(token)) != 0)
        return false;
    advance(parser, strlen(token));
    return true;
}

static Operator accept_operator(Parser *parser, int level)
{
    for (Operator symbol = 0; symbol < COUNT_OF(operators); symbol++)
        if (operators[symbol].level == level && accept_token(parser, operators[symbol].spelling))
            return symbol;
    return OPERATOR_NONE;
}

static Node *new_node(const Parser *parser, NodeKind kind)
{
    Node *node = ARENA_NEW(parser->arena, Node, 1);
    node->kind = kind;
    node->position = position_of(parser);
    return node;
}

static Node *new_chain(const Parser *parser, Node *first, Operator symbol)
{
    Node *chain = new_node(parser, NODE_CHAIN);
    chain->position = first->position;
    chain->symbol = symbol;
    chain->first = first;
    return chain;
}

static Text word_at(const char *at)
{
    Text word = {at, 0};
    while (syntax_is_word_byte(at[word.length]))
        word.length++;
    return word;
}

static const char *take_word(Parser *parser)
{
    const Text word = word_at(parser->at);
    advance(parser, word.length);
    return arena_text(parser->arena, word);
}

static Node *parse_level(Parser *parser, int level);

static Node *parse_nested(Parser *parser, int level)
{
    if (parser->depth == MOST_FORMULA_DEPTH)
        return refuse(parser, "it is nested past the limit of 100; write it flatter");
    parser->depth++;
    Node *node = parse_level(parser, level);
    parser->depth--;
    return node;
}

/* A string or a backquoted name. A backslash makes the byte after it plain. */
static Node *parse_quoted(Parser *parser)
{
    const char quote = *parser->at;
    Node *node = new_node(parser, quote == '`' ? NODE_NAME : NODE_STRING);
    SCOPED(buffer_free) Buffer contents = {0};
    const char *at = parser->at + 1;
    for (; *at && *at != quote; at++) {
        if (*at == '\\' && at[1])
            at++;
        buffer_add_byte(&contents, *at);
    }
    if (!*at)
        return refuse(parser, "this quote is never closed");
    node->text = arena_text(parser->arena, buffer_text(&contents));
    advance(parser, (size_t)(at + 1 - parser->at));
    return node;
}

static Node *parse_number(Parser *parser)
{
    const char *at = parser->at;
    size_t length = word_at(at).length;
    if (strchr("eE", at[length - 1]) && (at[length] == '+' || at[length] == '-'))
        length += 1 + word_at(at + length + 1).length;
    Node *node = new_node(parser, NODE_NUMBER);
    node->number = number_parse(at, length, '.');
    if (!isfinite(node->number))
        return refuse(parser, "this is no number; put `backquotes` around a name that starts with a digit");
    advance(parser, length);
    return node;
}

/* Takes "NAME =" from before an argument. NULL if there is none. */
static const char *take_keyword(Parser *parser)
{
    Parser ahead = *parser;
    advance(&ahead, word_at(ahead.at).length);
    if (ahead.at == parser->at || ahead.at[0] != '=' || ahead.at[1] == '=')
        return NULL;
    const char *keyword = take_word(parser);
    accept_token(parser, "=");
    return keyword;
}

static Node *parse_arguments(Parser *parser, Node *call)
{
    call->kind = NODE_CALL;
    for (Node **next = &call->first; !accept_token(parser, ")"); next = &(*next)->next) {
        if (call->first && !accept_token(parser, ","))
            return refuse(parser, "a comma or ) is expected");
        const char *keyword = take_keyword(parser);
        *next = parse_nested(parser, LEVEL_OR);
        if (!*next)
            return NULL;
        (*next)->keyword = keyword;
    }
    return call;
}

static Node *parse_word(Parser *parser)
{
    Node *node = new_node(parser, NODE_NAME);
    node->text = take_word(parser);
    if (accept_token(parser, "("))
        return parse_arguments(parser, node);
    if (strcmp(node->text, ".") == 0)
        node->kind = NODE_DOT;
    if (syntax_constant(text_of(node->text), &node->number))
        node->kind = NODE_CONSTANT;
    return node;
}

static Node *parse_primary(Parser *parser)
{
    const char *at = parser->at;
    if (isdigit((unsigned char)at[at[0] == '.']))
        return parse_number(parser);
    if (syntax_is_word_byte(*at))
        return parse_word(parser);
    if (*at && strchr("`\"'", *at))
        return parse_quoted(parser);
    Node *node = new_node(parser, NODE_PARENTHESES);
    if (!accept_token(parser, "("))
        return refuse(parser, "a name, a number or ( is expected");
    node->first = parse_nested(parser, LEVEL_OR);
    if (!node->first)
        return NULL;
    return accept_token(parser, ")") ? node : refuse(parser, "an operator or ) is expected");
}

/* Powers group from the right, and bind tighter than a sign on their left: -x^-2 is -(x^(-2)). */
static Node *parse_power(Parser *parser)
{
    Node *base = parse_primary(parser);
    if (!base || !(accept_token(parser, "^") || accept_token(parser, "**")))
        return base;
    base->next = parse_nested(parser, LEVEL_SIGN);
    if (!base->next)
        return NULL;
    base->next->joint = OPERATOR_POWER;
    return new_chain(parser, base, OPERATOR_POWER);
}

static Node *parse_prefixed(Parser *parser)
{
    if (!*parser->at || !strchr("+-!", *parser->at))
        return parse_power(parser);
    Node *node = new_node(parser, NODE_PREFIX);
    node->symbol = accept_token(parser, "!") ? OPERATOR_NOT : accept_operator(parser, LEVEL_SUM);
    node->first = parse_nested(parser, node->symbol == OPERATOR_NOT ? LEVEL_COMPARISON : LEVEL_SIGN);
    return node->first ? node : NULL;
}

static Node *parse_level(Parser *parser, int level)
{
    if (level == LEVEL_SIGN)
        return parse_prefixed(parser);
    Node *first = parse_level(parser, level + 1);
    for (Node *last = first; last; last = last->next) {
        const Operator joint = accept_operator(parser, level);
        if (!joint)
            return last == first ? first : new_chain(parser, first, first->next->joint);
        if (level == LEVEL_COMPARISON && last != first)
            return refuse(parser, "comparisons do not chain; join them with &");
        last->next = parse_level(parser, level + 1);
        if (last->next)
            last->next->joint = joint;
    }
    return NULL;
}

bool syntax_parse(Syntax *syntax, const char *text, Arena *arena, Error *error)
{
    *syntax = (Syntax){.text = arena_text(arena, text_of(text))};
    Parser parser = {syntax, syntax->text, 0, arena, error};
    advance(&parser, 0);
    if (*parser.at != '~') {
        syntax->left = parse_level(&parser, LEVEL_OR);
        if (!syntax->left)
            return false;
    }
    if (!accept_token(&parser, "~"))
        return refuse(&parser, "~ is expected, as in y ~ x; put `backquotes` around a name with spaces");
    syntax->right = parse_level(&parser, LEVEL_OR);
    if (!syntax->right)
        return false;
    if (*parser.at)
        return refuse(&parser,
                      "an operator is expected; put `backquotes` around a name with spaces or signs");
    return true;
}

Node *node_inside(Node *node)
{
    while (node->kind == NODE_PARENTHESES ||
           (node_calls(node, "I") && node->first && !node->first->next && !node->first->keyword))
        node = node->first;
    return node;
}

void node_names(const Node *node, Names *names)
{
    if (!node)
        return;
    if (node->kind == NODE_NAME)
        names_add(names, node->text);
    for (const Node *child = node->first; child; child = child->next)
        node_names(child, names);
}
