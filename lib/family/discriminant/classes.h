/* The summary behind prml-lda: the labels, and a component's summary of the rows of each. */
#pragma once

#include "family/family.h"
#include "solve/component.h"

typedef struct {
    Component *component;
    Names labels;    /* in order of arrival */
    void *summaries; /* by label */
} Classes;

/* Takes over the component, which it will free. NULL on failure. */
Classes *classes_new(Component *component, Error *error);

bool classes_check_several(const Job *job, const Names *labels, Error *error);

/* Adds some rows, all of class k, to its summary. */
typedef bool ClassAdder(void *context, size_t k, const Rows *rows, const uint32_t *chosen, size_t count,
                        Error *error);
/* Sorts rows by class, and gives each class's to `add`. */
bool classes_share_out(const Job *job, Classes *classes, const Rows *rows, ClassAdder *add, void *context,
                       Error *error);

/* An Estimator's slots. */
bool classes_add(const Job *job, void *summary, const Rows *rows, Error *error);
bool classes_merge(const Job *job, void *summary, const void *other, Error *error);
void classes_destroy(void *summary);
void classes_save(const Job *job, const void *summary, Table *out);
bool classes_restore(const Job *job, void *summary, const Table *table, Error *error);
