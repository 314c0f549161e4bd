#include "design/spelling.h"

#include <ctype.h>

#include "io/number.h"

typedef struct {
    bool backquotes;
    bool among_terms; /* outside any call */
    const Names *dot;
} Manner;

static void spell_quoted(const char *text, char quote, Buffer *out)
{
    buffer_add_byte(out, quote);
    for (; *text; text++) {
        if (*text == quote || *text == '\\')
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, *text);
    }
    buffer_add_byte(out, quote);
}

static bool is_word(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!syntax_is_word_byte(*at))
            return false;
    const char first = name[name[0] == '.'];
    double constant;
    return first && !isdigit((unsigned char)first) && !syntax_constant(text_of(name), &constant);
}

void spell_name(const char *name, Buffer *out)
{
    if (is_word(name))
        buffer_add(out, text_of(name));
    else
        spell_quoted(name, '`', out);
}

void spell_number(double number, Buffer *out)
{
    char digits[NUMBER_ROOM];
    const char *end = number_format(digits, number, 0);
    buffer_add(out, (Text){digits, (size_t)(end - digits)});
}

static void spell_columns(const Names *columns, Buffer *out)
{
    buffer_add(out, text_of(columns->count ? "(" : "(NULL"));
    for (size_t j = 0; j < columns->count; j++) {
        buffer_add(out, text_of(j ? " + " : ""));
        spell_name(names_at(columns, j), out);
    }
    buffer_add_byte(out, ')');
}

static void spell(const Node *node, Manner manner, Buffer *out);

static void spell_children(const Node *node, Manner manner, Buffer *out)
{
    for (const Node *child = node->first; child; child = child->next) {
        const bool spaced = manner.among_terms && child->joint && child->joint < OPERATOR_COLON;
        if (child != node->first && node->kind == NODE_CALL)
            buffer_add_byte(out, ',');
        buffer_add(out, text_of(spaced ? " " : ""));
        buffer_add(out, text_of(operator_spelling(child->joint)));
        buffer_add(out, text_of(spaced ? " " : ""));
        if (child->keyword)
            buffer_printf(out, "%s=", child->keyword);
        spell(child, manner, out);
    }
}

static void spell(const Node *node, Manner manner, Buffer *out)
{
    const bool bracketed = node->kind == NODE_CALL || node->kind == NODE_PARENTHESES;
    if (node->kind == NODE_NUMBER)
        spell_number(node->number, out);
    else if (node->kind == NODE_STRING)
        spell_quoted(node->text, '"', out);
    else if (node->kind == NODE_NAME && manner.backquotes)
        spell_name(node->text, out);
    else if (node->kind == NODE_DOT && manner.among_terms && manner.dot)
        spell_columns(manner.dot, out);
    else if (node->kind == NODE_PREFIX)
        buffer_add(out, text_of(operator_spelling(node->symbol)));
    else if (node->text)
        buffer_add(out, text_of(node->text));
    manner.among_terms &= node->kind != NODE_CALL;
    buffer_add(out, text_of(bracketed ? "(" : ""));
    spell_children(node, manner, out);
    buffer_add(out, text_of(bracketed ? ")" : ""));
}

void spell_code(const Node *node, Buffer *out) { spell(node, (Manner){.backquotes = true}, out); }

void spell_plainly(const Node *node, Buffer *out) { spell(node, (Manner){0}, out); }

void spell_formula(const Syntax *syntax, const Names *dot, Buffer *out)
{
    if (syntax->left) {
        spell_code(syntax->left, out);
        buffer_add_byte(out, ' ');
    }
    buffer_add(out, text_of("~ "));
    spell(syntax->right, (Manner){true, true, dot}, out);
}
