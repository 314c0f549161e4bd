/* What a model's rows are for. Each parameter is declared once, beside the code that writes it. */
#pragma once

#include <stdbool.h>

/* Format 2 is for models that a reader of format 1 would misread. */
enum { MODEL_FORMAT_FIRST = 1, MODEL_FORMAT_LATEST = 2 };

typedef enum {
    PARAMETER_HEADING,    /* names something, such as the target */
    PARAMETER_ESTIMATE,   /* of the model itself */
    PARAMETER_FIGURE,     /* of the fit, such as its log likelihood */
    PARAMETER_CURVE,      /* along a grid of penalties, for plotting */
    PARAMETER_STATISTIC,  /* a summary of the rows, which merges */
    PARAMETER_INTERNAL,   /* needed to load the model, and not for people */
    PARAMETER_PROVENANCE, /* how the model was made */
    PARAMETER_EMBEDDED,   /* the rows of another model, such as the prior */
} ParameterRole;

/* A list of these ends with one that has no name. */
typedef struct {
    const char *name;
    ParameterRole role;
    int format;  /* the one that introduced it */
    bool prefix; /* it stands for every name that starts so */
    bool of_run; /* it tells of one run, so it is not embedded in later models */
} Parameter;

/* The declaration of a parameter, or NULL, as for one that a user has added. */
typedef const Parameter *ParameterLookup(const char *name);

/* Searches lists, up to a NULL one. A declaration of the whole name wins over one of a prefix. */
const Parameter *parameter_find(const Parameter *const *lists, const char *name);
