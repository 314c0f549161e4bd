/* The arguments of a call among a formula's terms, such as ns(age, df = 4). */
#pragma once

#include "design/expression.h"

enum { MOST_PARAMETERS_OF_CALL = 6 };

typedef struct {
    const Scope *scope;
    const Node *node;
    const char *const *parameters;        /* up to a NULL */
    Node *given[MOST_PARAMETERS_OF_CALL]; /* by parameter, or NULL */
} Call;

/* Matches by name and then by position, as R does. The first `required` parameters must be given. */
bool call_match(Call *arguments, Node *call, const char *const *parameters, size_t required,
                const Scope *scope);
/* NULL if it was not given, or the call has no such parameter. */
Node *call_argument(const Call *arguments, const char *parameter);
/* Fails with "CALL's PARAMETER must be WHAT", marking the argument. */
bool call_refuse(const Call *arguments, const char *parameter, const char *what);

/* These leave the result as it is if the argument was not given. */
bool call_count(const Call *arguments, const char *parameter, size_t least, size_t most, size_t *count);
bool call_flag(const Call *arguments, const char *parameter, bool *flag);
bool call_positive(const Call *arguments, const char *parameter, double *value);
/* A number, or several in c(), sorted; none is NaN. They live in the arena. */
bool call_sorted(const Call *arguments, const char *parameter, Arena *arena, double **values, size_t *count);
