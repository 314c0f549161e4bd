/* --confidence and --residuals for a GLM, of a number or of two classes. */
#pragma once

#include "family/glm/model.h"
#include "family/inference/diagnostics.h"
#include "family/inference/uncertainty.h"

/* An all-zero GlmDiagnosis adds no column. */
typedef struct {
    Diagnostics diagnostics;
    Uncertainty uncertainty;
    bool has_spread;
    double deviation; /* the root of the dispersion */
    size_t scratch;   /* where its own starts */
} GlmDiagnosis;

/* After the model has its own inputs, outputs and scratch. A posterior finds its own variances. */
bool glm_diagnosis_load(GlmDiagnosis *diagnosis, Model *model, const Glm *glm, const Table *table,
                        const Options *options, Error *error);
QueryStatus glm_diagnose(const GlmDiagnosis *diagnosis, const Model *model, const Glm *glm,
                         const Query *query, const DesignRow *row, double score);
/* The interval of a score with this standard error, as one of the mean. */
void glm_put_bounds(const GlmDiagnosis *diagnosis, const Glm *glm, double score, double std_error,
                    double *out);
