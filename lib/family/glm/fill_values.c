/*
 * A fill value such as 1e20 stands for a missing cell. In one column it only makes its row exact, or holds
 * that weight at 0. In two columns of one row it makes them equal to all the digits that a double has, and no
 * fit can tell them apart.
 */
#include "family/glm/fit.h"

#define FILL_RATIO 1e7

/* By variable: the largest size of its values, and the largest below that. */
typedef struct {
    size_t count;
    double *largest, *next;
} Extremes;

static void note_extremes(void *context, void *part, const Rows *rows)
{
    (void)part;
    const Extremes *extremes = context;
    for (size_t row = 0; row < rows->count; row++) {
        const double *numbers = rows_at(rows, row);
        for (size_t j = 0; j < extremes->count; j++) {
            const double size = fabs(numbers[j]);
            if (size <= extremes->next[j] || size == extremes->largest[j])
                continue;
            extremes->next[j] = fmin(size, extremes->largest[j]);
            extremes->largest[j] = fmax(size, extremes->largest[j]);
        }
    }
}

bool glm_warn_of_fill_values(const GlmFit *fit, Error *error)
{
    const Variables *variables = &fit->job->formula->variables;
    OWNED double *sizes = NEW(double, 2 * variables->count);
    Extremes extremes = {variables->count, sizes, sizes + variables->count};
    if (variables->count > 1 &&
        !fit->rows->run(fit->rows, &(Pass){&extremes, .commit = note_extremes}, error))
        return false;
    SCOPED(names_free) Names filled = {0};
    SCOPED(buffer_free) Buffer listed = {0};
    double value = 0;
    for (size_t j = 0; j < variables->count; j++) {
        if (extremes.next[j] > 0 && extremes.largest[j] > FILL_RATIO * extremes.next[j]) {
            names_add(&filled, variables->at[j].name);
            value = extremes.largest[j];
        }
    }
    if (filled.count > 1)
        report_warning(
            fit->job->reporter,
            "%s each have a value far beyond the rest, such as %g, and in one row such values hide what "
            "the others say; if they mark missing cells, name them with --na",
            names_listed(&filled, &listed), value);
    return true;
}
