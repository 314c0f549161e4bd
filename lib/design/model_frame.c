#include "design/model_frame.h"

#include <assert.h>
#include <math.h>

static bool variable_evaluate(const Variable *variable, const Cells *cells, double *value, Error *error)
{
    *value = expression_value(variable->node, cells);
    if (!isfinite(*value))
        return expression_refuse(variable->node, variable->name, cells, error);
    return true;
}

bool variables_evaluate(const Variables *variables, const Cells *cells, double *out, Error *error)
{
    if (variables->plain)
        memcpy(out, cells->numbers, variables->plain * sizeof *out);
    for (size_t j = variables->plain; j < variables->count; j++)
        if (!variable_evaluate(&variables->at[j], cells, &out[j], error))
            return false;
    return true;
}

bool offset_evaluate(const Formula *formula, const Cells *cells, double *offset, Error *error)
{
    *offset = 0;
    for (size_t j = 0; j < formula->offsets.count; j++) {
        double part;
        if (!variable_evaluate(&formula->offsets.at[j], cells, &part, error))
            return false;
        *offset += part;
    }
    return true;
}

void features_evaluate(const Formula *formula, const double *placements, const double *variables, double *out)
{
    for (size_t feature = 0; feature < formula_features(formula);) {
        const Basis *basis = formula->features[feature].basis;
        const double x = variables[formula->features[feature].variable];
        if (basis)
            basis->kind->evaluate(basis, placements + basis->at, x, out + feature);
        else
            out[feature] = x;
        feature += basis ? basis->size : 1;
    }
}

void model_frame_inputs(const Formula *formula, Schema *schema)
{
    const Names *numbers = &formula->inputs.numbers, *labels = &formula->inputs.labels;
    for (size_t j = 0; j < numbers->count; j++)
        schema_add(schema, names_at(numbers, j), j < formula->term_numbers ? ROLE_VARIABLE : ROLE_TARGET,
                   COLUMN_NUMBER);
    for (size_t j = 0; j < labels->count; j++)
        schema_add(schema, names_at(labels, j), j < formula->term_labels ? ROLE_VARIABLE : ROLE_TARGET,
                   COLUMN_LABEL);
}

void model_frame_schema(const Formula *formula, const Schema *inputs, Schema *frame)
{
    schema_add_names(frame, &formula->variable_keys, ROLE_VARIABLE, COLUMN_NUMBER);
    schema_add_names(frame, &formula->factor_keys, ROLE_VARIABLE, COLUMN_LABEL);
    for (size_t t = 0; t < formula->targets.count; t++)
        schema_add(frame, formula->targets.at[t].name, ROLE_TARGET, COLUMN_NUMBER);
    if (formula->label)
        schema_add(frame, formula->label->name, ROLE_TARGET, COLUMN_LABEL);
    for (size_t f = 0; f < formula->absorbed.count; f++)
        schema_add(frame, formula->absorbed.at[f].name, ROLE_ABSORBED, COLUMN_LABEL);
    if (formula->offsets.count)
        schema_add(frame, "offset", ROLE_OFFSET, COLUMN_NUMBER);
    for (ColumnRole role = ROLE_OFFSET + 1; role < ROLE_COUNT; role++) {
        schema_add_names(frame, schema_numbers(inputs, role), role, COLUMN_NUMBER);
        schema_add_names(frame, schema_labels(inputs, role), role, COLUMN_LABEL);
    }
}

static size_t own_numbers(const Formula *formula)
{
    return formula->variables.count + formula->targets.count + (formula->offsets.count > 0);
}

static size_t own_labels(const Formula *formula)
{
    return formula->factor_keys.count + (formula->label != NULL) + formula->absorbed.count;
}

/* What gives one of the frame's own labels. Any but an absorbed factor has one part. */
static AbsorbedFactor factor_at(const Formula *formula, size_t column)
{
    const size_t factors = formula->factor_keys.count;
    if (column < factors)
        return (AbsorbedFactor){NULL, 1, &formula->factors[column]};
    if (formula->label && column == factors)
        return (AbsorbedFactor){NULL, 1, formula->label};
    return formula->absorbed.at[column - factors - (formula->label != NULL)];
}

/* The input whose labels a column of the frame has as they are, or NOT_FOUND if they are computed. */
static size_t source_of(const Formula *formula, size_t column)
{
    if (column >= own_labels(formula))
        return column - own_labels(formula) + formula->inputs.labels.count;
    const AbsorbedFactor factor = factor_at(formula, column);
    return factor.part_count == 1 && factor.parts->node->is_text ? factor.parts->node->input : NOT_FOUND;
}

static bool are_inputs(const Variables *variables, size_t first)
{
    for (size_t j = 0; j < variables->count; j++)
        if (variables->at[j].node->kind != NODE_NAME || variables->at[j].node->input != first + j)
            return false;
    return true;
}

bool model_frame_is_plain(const Formula *formula)
{
    for (size_t j = 0; j < own_labels(formula); j++)
        if (source_of(formula, j) != j)
            return false;
    return !formula->offsets.count && are_inputs(&formula->variables, 0) &&
           are_inputs(&formula->targets, formula->variables.count);
}

static bool compute_numbers(const Formula *formula, const Cells *cells, size_t passing, double *out,
                            Error *error)
{
    double *targets = out + formula->variables.count;
    memcpy(out + own_numbers(formula), cells->numbers + formula->inputs.numbers.count, passing * sizeof *out);
    return variables_evaluate(&formula->variables, cells, out, error) &&
           variables_evaluate(&formula->targets, cells, targets, error) &&
           (!formula->offsets.count ||
            offset_evaluate(formula, cells, targets + formula->targets.count, error));
}

static void compute_known(const Formula *formula, const Cells *cells, size_t stride, double *out)
{
    for (size_t j = 0; j < stride; j++) {
        const double value =
            j < formula->variables.count ? expression_value(formula->variables.at[j].node, cells) : NAN;
        out[j] = isfinite(value) ? value : NAN;
    }
}

static bool compute_labels(ModelFrame *frame, const Formula *formula, const Cells *cells,
                           const uint32_t *inputs, uint32_t *out, Error *error)
{
    for (size_t j = 0; j < frame->label_columns; j++) {
        const size_t source = source_of(formula, j);
        if (source != NOT_FOUND) {
            out[j] = inputs[source];
            continue;
        }
        const AbsorbedFactor factor = factor_at(formula, j);
        Text level;
        if (!absorbed_level(&factor, cells, &frame->level, &level, error))
            return false;
        out[j] = (uint32_t)names_add_text(&frame->computed[j], level);
    }
    return true;
}

static bool compute_rows(ModelFrame *frame, const Formula *formula, const Rows *inputs,
                         const bool *incomplete, Rows *out, Error *error)
{
    const size_t text_inputs = formula->inputs.labels.count, stride = out->stride,
                 columns = out->label_columns;
    const size_t passing = stride - own_numbers(formula);
    OWNED Text *labels = NEW(Text, text_inputs);
    for (; out->count < inputs->count; out->count++) {
        const size_t row = out->count;
        for (size_t j = 0; j < text_inputs; j++) {
            const bool missing = inputs->labels[row * inputs->label_columns + j] >= inputs->levels[j].count;
            labels[j] = missing ? text_of("") : rows_label(inputs, row, j);
        }
        const Cells cells = {rows_at(inputs, row), labels};
        if (incomplete[row]) {
            compute_known(formula, &cells, stride, frame->numbers + row * stride);
            continue;
        }
        if (!compute_numbers(formula, &cells, passing, frame->numbers + row * stride, error) ||
            !compute_labels(frame, formula, &cells, inputs->labels + row * inputs->label_columns,
                            frame->labels + row * columns, error))
            return false;
    }
    return true;
}

bool model_frame_compute(ModelFrame *frame, const Formula *formula, const Rows *inputs,
                         const bool *incomplete, Rows *out, Error *error)
{
    const size_t text_inputs = formula->inputs.labels.count;
    assert(inputs->stride >= formula->inputs.numbers.count && inputs->label_columns >= text_inputs);
    const size_t passing = inputs->stride - formula->inputs.numbers.count,
                 stride = own_numbers(formula) + passing;
    const size_t columns = own_labels(formula) + inputs->label_columns - text_inputs;
    frame->label_columns = columns;
    if (!frame->levels) {
        frame->levels = NEW(Names, 2 * columns);
        frame->computed = frame->levels + columns;
    }
    for (size_t j = 0; j < columns; j++)
        names_clear(&frame->computed[j]);
    RESERVE(frame->numbers, frame->number_capacity, inputs->count * stride);
    RESERVE(frame->labels, frame->label_capacity, inputs->count * columns);
    *out = (Rows){0, stride, frame->numbers, inputs->weights, columns, frame->labels, frame->levels};

    const bool computed = compute_rows(frame, formula, inputs, incomplete, out, error);
    for (size_t j = 0; j < columns; j++) {
        const size_t source = source_of(formula, j);
        frame->levels[j] = source == NOT_FOUND ? frame->computed[j] : inputs->levels[source];
    }
    return computed;
}

void model_frame_free(ModelFrame *frame)
{
    for (size_t j = 0; j < frame->label_columns; j++)
        names_free(&frame->computed[j]);
    buffer_free(&frame->level);
    free(frame->levels);
    free(frame->numbers);
    free(frame->labels);
}
