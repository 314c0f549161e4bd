/* What prml-show prints of one group: a heading, tables and, for a regression, the lines of its figures. */
#pragma once

#include "table/model_file.h"

typedef struct {
    const Table *model;
    int digits, p_digits;
    bool whole;      /* nothing is cut short */
    bool regression; /* it is laid out as R's summary is */
} Page;

/* The family and the group, and then a line each for the formula, absorbed factors, weights and errors. */
void page_write_heading(const Page *page, const ModelFile *file, size_t group, Buffer *out);
void page_write_tables(const Page *page, Buffer *out);
void page_write_figures(const Page *page, Buffer *out);
/* Whether page_write_figures has this parameter, so that no table needs it. */
bool page_has_figure(const Page *page, const char *parameter);

/* Rows that a user has added have no declaration, and count as figures. So do all scores but `roc`. */
ParameterRole shown_role(const Table *model, const char *parameter);

static inline bool is_shown_number(const Table *model, const char *parameter)
{
    const ParameterRole role = shown_role(model, parameter);
    return role == PARAMETER_ESTIMATE || role == PARAMETER_FIGURE;
}

/* What a posterior says of each unknown. */
#define POSTERIOR_FIGURES "estimate mode sd lower upper"

/* The probability between a posterior's `lower` and `upper`. */
double recorded_level(const Table *model);
/* Those of a wide model would only be cut short. */
bool page_omits_loadings(const Page *page);
