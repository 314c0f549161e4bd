/* The text of a formula as a tree, by R's grammar. What the tree means is left to the other files. */
#pragma once

#include "base/names.h"

enum { MOST_FORMULA_BYTES = 64 << 10, MOST_FORMULA_DEPTH = 100 };

/* From the loosest binding to the tightest. */
typedef enum {
    OPERATOR_NONE,
    OPERATOR_OR,
    OPERATOR_AND,
    OPERATOR_NOT,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_AT_MOST,
    OPERATOR_AT_LEAST,
    OPERATOR_LESS,
    OPERATOR_GREATER,
    OPERATOR_PLUS,
    OPERATOR_MINUS,
    OPERATOR_TIMES,
    OPERATOR_OVER,
    OPERATOR_IN,
    OPERATOR_COLON,
    OPERATOR_POWER,
} Operator;

typedef enum {
    NODE_NUMBER,
    NODE_CONSTANT, /* Inf, TRUE, FALSE or NULL */
    NODE_STRING,
    NODE_NAME,
    NODE_DOT,
    NODE_CALL,
    NODE_PARENTHESES,
    NODE_PREFIX,
    NODE_CHAIN, /* operands with operators of one precedence between, so that a long sum is not deep */
} NodeKind;

typedef struct Node {
    NodeKind kind;
    Operator symbol;     /* a prefix's own; a chain's first */
    Operator joint;      /* the operator before it in its chain */
    const char *text;    /* a name, a string, a constant's word, or the function that is called */
    const char *keyword; /* the name under which it is an argument, or NULL */
    double number;
    size_t position; /* in the formula's text */
    struct Node *first, *next;

    /* Set by expression_resolve. */
    size_t input;
    bool is_text;
    const struct Function *function;
} Node;

typedef struct {
    const char *text;
    Node *left; /* NULL in "~ TERMS" */
    Node *right;
} Syntax;

/* The parts of the right side before and after a |. The second is NULL if there is none. */
static inline Node *syntax_absorbed(const Syntax *syntax)
{
    return syntax->right->kind == NODE_CHAIN && syntax->right->symbol == OPERATOR_OR
               ? syntax->right->first->next
               : NULL;
}
static inline Node *syntax_terms(const Syntax *syntax)
{
    return syntax_absorbed(syntax) ? syntax->right->first : syntax->right;
}

/* The tree lives in the arena. A failure is bad usage. */
bool syntax_parse(Syntax *syntax, const char *text, Arena *arena, Error *error);
/* Fails as bad usage, showing the formula with the place marked. */
bool syntax_refuse(const Syntax *syntax, size_t position, Error *error, const char *format, ...)
    PRINTF_LIKE(4, 5);

bool syntax_is_word_byte(char byte);
/* The value of Inf, TRUE and their like. False for any other word. */
bool syntax_constant(Text word, double *value);
const char *operator_spelling(Operator symbol);

static inline bool operator_compares(Operator symbol)
{
    return symbol >= OPERATOR_EQUAL && symbol <= OPERATOR_GREATER;
}

static inline bool operator_is_logical(Operator symbol)
{
    return symbol >= OPERATOR_OR && symbol <= OPERATOR_GREATER;
}

static inline bool node_calls(const Node *node, const char *function)
{
    return node->kind == NODE_CALL && strcmp(node->text, function) == 0;
}

/* What is inside any parentheses and I(). */
Node *node_inside(Node *node);
/* Adds the column names that a tree uses. It may be NULL. */
void node_names(const Node *node, Names *names);
