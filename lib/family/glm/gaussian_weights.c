#include "family/glm/gaussian_weights.h"

#include "design/design_table.h"
#include "num/matrix.h"

void gaussian_weights_name(GaussianWeights *gaussian, const Glm *model)
{
    const size_t width = design_width(&model->design);
    SCOPED(buffer_free) Buffer name = {0};
    gaussian->weights = NEW(size_t, glm_size(model));
    for (size_t at = 0; at < glm_size(model); at++) {
        if (!model->active[at % width])
            continue;
        name.length = 0;
        if (model->components.count > 1)
            buffer_printf(&name, "%s_", names_at(&model->components, at / width));
        buffer_add(&name, names_text(&model->design.names, at % width));
        gaussian->weights[names_append(&gaussian->names, buffer_text(&name))] = at;
    }
}

bool gaussian_weights_load(GaussianWeights *gaussian, const Glm *model, const Table *table, Error *error)
{
    gaussian_weights_name(gaussian, model);
    const size_t n = gaussian->names.count;
    const bool fitted = design_is_fitted(table);
    const char *parameter = fitted ? "term_precision" : "covariance";
    if (!memory_admits(2 * (double)n * (double)n, error))
        return false;
    gaussian->precision = NEW(double, n *n);
    gaussian->factor = NEW(double, n *n);
    if (!table_get_array(table, parameter, gaussian_weights_axes(gaussian), gaussian->precision, error))
        return false;
    memcpy(gaussian->factor, gaussian->precision, n * n * sizeof(double));
    bool definite = cholesky(gaussian->factor, n);
    if (definite && !fitted) {
        cholesky_inverse(gaussian->factor, n, gaussian->precision);
        memcpy(gaussian->factor, gaussian->precision, n * n * sizeof(double));
        definite = cholesky(gaussian->factor, n);
    }
    if (!definite)
        return fail(error, "the model's \"%s\" is not positive definite; correct it", parameter);
    return true;
}

void gaussian_weights_free(GaussianWeights *gaussian)
{
    names_free(&gaussian->names);
    free(gaussian->weights);
    free(gaussian->precision);
    free(gaussian->factor);
}
