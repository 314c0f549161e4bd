/* Puts a model, from a file or typed, to each use that the commands have for one. */
#pragma once

#include "driver/ensemble.h"
#include "driver/model_source.h"
#include "harness.h"

enum { OPTION_VARIANTS = 4 };

static void vary_options(Task *task, size_t variant)
{
    if (variant == 1) {
        *prediction_options_edit(&task->options) =
            (PredictionOptions){{0.9, true}, .scores = true, .impute = true};
        drawing_options_edit(&task->options)->labels = true;
        drawing_options_edit(&task->options)->predictive = true;
    } else if (variant == 2) {
        discriminant_options_edit(&task->options)->project = duplicate_string("-");
        classifier_options_edit(&task->options)->priors.uniform = true;
    } else if (variant == 3) {
        set_option(task, "tail", NULL);
        set_option(task, "quantiles", "0.01,0.99");
    }
}

/* A header and rows of plain, odd and missing values for what the model reads. */
static void write_inputs(const Ensemble *ensemble, const ModelFile *file, Buffer *data)
{
    static const double values[] = {1, 0, 0.5, 3, -2, 1e300, __builtin_nan("")};
    const Schema *inputs = &ensemble->inputs;

    write_text(data, &MODEL_STYLE, text_of("other"));
    for (ColumnRole role = 0; role < ROLE_COUNT; role++)
        write_names(data, &MODEL_STYLE, schema_numbers(inputs, role));
    for (ColumnRole role = 0; role < ROLE_COUNT; role++)
        write_names(data, &MODEL_STYLE, schema_labels(inputs, role));
    write_names(data, &MODEL_STYLE, &file->key_names);
    write_row_end(data, NOT_FOUND);
    for (size_t row = 0; row < COUNT_OF(values); row++) {
        write_number(data, &MODEL_STYLE, 0);
        for (size_t j = 0; j < schema_width(inputs, COLUMN_NUMBER); j++)
            write_number(data, &MODEL_STYLE, j % 2 ? 1 : values[row]);
        for (size_t j = 0; j < schema_width(inputs, COLUMN_LABEL); j++)
            write_text(data, &MODEL_STYLE, names_text(file->strings, (row + j) % file->strings->count));
        write_key(data, &MODEL_STYLE, names_text(&file->keys, row % file->keys.count), file->key_names.count);
        write_row_end(data, NOT_FOUND);
    }
}

static void predict_or_draw(const char *model, const ModelFile *file, Use use, size_t variant)
{
    SCOPED(task_close) Task task = quiet_task(NULL, 0);
    SCOPED(ensemble_free) Ensemble ensemble = {0};
    SCOPED(buffer_free) Buffer data = {0};
    Error error;
    vary_options(&task, variant);
    if (!ensemble_load(&ensemble, file, &task.options, use, &error))
        return;
    write_inputs(&ensemble, file, &data);
    SCOPED(memory_file_close) MemoryFile rows = memory_file(buffer_text(&data));
    const char *const operand = rows.path;
    task.operands = &operand;
    task.operand_count = 1;
    drawing_options_edit(&task.options)->rows = 3;
    set_option(&task, "seed", "1");
    if (use == USE_DRAW && (schema_has(&ensemble.inputs, ROLE_VARIABLE)))
        drawing_options_edit(&task.options)->at = duplicate_string(rows.path);
    if (use == USE_DRAW)
        run_sample(&task, model, &error);
    else
        run_predict(&task, model, TAIL_OPTIONS, &error);
}

static void use_model(const char *model)
{
    SCOPED(model_file_free) ModelFile file = {0};
    Error error;
    if (!model_source_read(&file, model, &error))
        return;
    for (size_t variant = 0; variant < OPTION_VARIANTS; variant++) {
        predict_or_draw(model, &file, USE_PREDICT, variant);
        predict_or_draw(model, &file, USE_DRAW, variant);
    }
    const char *const twice[] = {model, model};
    SCOPED(task_close) Task bounding = quiet_task(NULL, 0), merging = quiet_task(twice, 2);
    run_boundaries(&bounding, model, &error);
    run_merge(&merging, &error);
}
