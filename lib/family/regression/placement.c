/* Where the terms lie: frames and the placements of basis functions, in models and from data. */
#include "family/regression/terms.h"

_Static_assert(sizeof(Frame) == 2 * sizeof(double) && sizeof(Placement) == 3 * sizeof(double),
               "saved as arrays");

static const char *const frame_fields[] = {"centre", "scale", NULL};
static const char *const placement_fields[] = {"low", "high", "width", NULL};

static Axes axes_of_fields(const Names *rows, const char *const *fields, Names *columns)
{
    while (*fields)
        names_add(columns, *fields++);
    return (Axes){NULL, rows, columns};
}

void frame_save(const Frame *frame, const Names *features, const char *parameter, Table *out)
{
    SCOPED(names_free) Names columns = {0};
    table_put_array(out, parameter, axes_of_fields(features, frame_fields, &columns), (const double *)frame);
}

bool frame_restore(Frame *frame, const Names *features, const char *parameter, const Table *table,
                   Error *error)
{
    SCOPED(names_free) Names columns = {0};
    return table_get_array(table, parameter, axes_of_fields(features, frame_fields, &columns),
                           (double *)frame, error);
}

void placements_save(const Placement *placements, const Names *variables, Table *out)
{
    SCOPED(names_free) Names columns = {0};
    table_put_array(out, "term_basis_at", axes_of_fields(variables, placement_fields, &columns),
                    (const double *)placements);
}

bool placements_restore(Placement *placements, const Names *variables, const Table *table, Error *error)
{
    SCOPED(names_free) Names columns = {0};
    return table_get_array(table, "term_basis_at", axes_of_fields(variables, placement_fields, &columns),
                           (double *)placements, error);
}

typedef struct {
    size_t variables;
    Placement *placements;
} Extent;

static void widen(void *context, void *part, const Rows *rows)
{
    (void)part;
    const Extent *extent = context;
    for (size_t i = 0; i < rows->count; i++) {
        for (size_t j = 0; j < extent->variables; j++) {
            extent->placements[j].low = fmin(extent->placements[j].low, rows_at(rows, i)[j]);
            extent->placements[j].high = fmax(extent->placements[j].high, rows_at(rows, i)[j]);
        }
    }
}

Placement *placements_choose(const Job *job, const Store *rows, Error *error)
{
    const Options *options = job->options;
    const Names *variables = schema_variables(job->schema);
    Placement *placements = NEW(Placement, variables->count);
    const double *range = term_options(options)->range.values;
    for (size_t j = 0; j < variables->count; j++)
        placements[j] = range ? (Placement){range[0], range[1]} : (Placement){NAN, NAN};
    bool ok = true;
    if (needs_data_range(options) && job->given && table_has(job->given, "term_basis_at"))
        ok = placements_restore(placements, variables, job->given, error);
    else if (needs_data_range(options) && rows)
        ok = rows->run(rows, &(Pass){&(Extent){variables->count, placements}, .commit = widen}, error);
    for (size_t j = 0; j < variables->count; j++)
        placements[j] = place_basis(options, placements[j].low, placements[j].high);
    if (ok)
        return placements;
    free(placements);
    return NULL;
}
