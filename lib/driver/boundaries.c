/* prml-lda --boundaries: the hyperplane δa(x) - δb(x) = 0 for each pair of classes. */
#include <math.h>

#include "design/formula.h"
#include "driver/drivers.h"
#include "driver/predict.h"
#include "family/discriminant/classifier_options.h"

static bool write_planes(Task *task, const Planes *planes, const Names *terms, Text key, size_t key_parts,
                         Buffer *text, Error *error)
{
    const Style *style = task_style(task);
    const size_t width = planes->terms->count + 1;
    OWNED double *gap = NEW(double, width);
    for (size_t a = 0; a < planes->classes->count; a++) {
        for (size_t b = a + 1; b < planes->classes->count; b++) {
            double norm = 0;
            for (size_t j = 0; j < width; j++) {
                gap[j] = planes->coefficients[a * width + j] - planes->coefficients[b * width + j];
                norm = j ? hypot(norm, gap[j]) : 0;
            }
            write_text(text, style, names_text(planes->classes, a));
            write_text(text, style, names_text(planes->classes, b));
            write_number(text, style, norm);
            write_number(text, style, gap[0]);
            for (size_t j = 0; j < terms->count; j++) {
                const size_t own = names_find_text(planes->terms, names_text(terms, j));
                write_number(text, style, own == NOT_FOUND ? 0 : gap[1 + own]);
            }
            write_key(text, style, key, key_parts);
            write_row_end(text, NOT_FOUND);
        }
        if (!output_drain(&task->output, text, error))
            return false;
    }
    return true;
}

bool run_boundaries(Task *task, const char *model, Error *error)
{
    SCOPED(model_file_free) ModelFile file = {0};
    SCOPED(ensemble_free) Ensemble ensemble = {0};
    SCOPED(names_free) Names terms = {0};
    SCOPED(buffer_free) Buffer text = {0};
    const OptionSet *taken = OPTIONS(OPTION(discriminant, boundaries), OPTION_GROUP(writing));
    if (!predict_open_model(task, model, taken, USE_PREDICT, &file, error) ||
        !ensemble_load(&ensemble, &file, &task->options, USE_PREDICT, error))
        return false;
    ensemble_warn(&ensemble, &task->reporter);
    for (size_t i = 0; i < ensemble.keys.count; i++) {
        if (!ensemble.members[i].model.planes)
            return fail(error,
                        "%s: a %s model is no linear classifier, so no hyperplanes bound its classes; fit "
                        "one with --method lda",
                        file.name, file.tables->family);
        const Formula *formula = ensemble.members[i].model.formula;
        if (!i && formula && formula->offsets.count)
            report_warning(&task->reporter,
                           "the model has an offset, and these are its boundaries where that is 0");
        names_add_all(&terms, ensemble.members[i].model.planes->terms);
    }
    static const char *const fixed[] = {"class_a", "class_b", "(norm)", "(intercept)"};
    for (size_t j = 0; j < COUNT_OF(fixed); j++)
        write_text(&text, task_style(task), text_of(fixed[j]));
    write_names(&text, task_style(task), &terms);
    write_names(&text, task_style(task), &file.key_names);
    write_row_end(&text, 0);
    for (size_t i = 0; i < ensemble.keys.count; i++)
        if (!write_planes(task, ensemble.members[i].model.planes, &terms, names_text(&ensemble.keys, i),
                          file.key_names.count, &text, error))
            return false;
    return true;
}
