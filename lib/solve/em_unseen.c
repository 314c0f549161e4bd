/* An E step over the rows that have a column tells each component's share of its cells. */
#include "solve/em_unseen.h"

#include <math.h>

/* A component has seen a column once its share comes to this much of an average row. */
#define ENOUGH_OF_A_ROW 0.01

typedef struct {
    const EmFit *fit;
    const Names *columns;
    bool of_labels;
    double enough;
    double *seen; /* by column and component: the weight of its cells */
    bool succeeded;
    Error *error;
} Sightings;

static bool is_unseen(const Sightings *sightings, size_t j, size_t k)
{
    const EmFit *fit = sightings->fit;
    return fit->proportions[k] > 0 && sightings->seen[j * fit->count + k] < sightings->enough;
}

static bool share_cells(const Sightings *sightings, size_t j, const Rows *rows)
{
    const EmFit *fit = sightings->fit;
    SCOPED(row_list_free) RowList list = {0};
    SCOPED(em_statistics_free) EmStatistics statistics = {0};
    for (size_t i = 0; i < rows->count; i++)
        if (sightings->of_labels ? rows_label(rows, i, j).length > 0 : !isnan(rows_at(rows, i)[j]))
            row_list_add(&list, rows, i);
    if (!list.count)
        return true;
    const Rows having = row_list_view(&list, rows->levels);
    const MemoryStore store = memory_store(&having, 1);
    if (!em_expect(fit, &store.store, &statistics, sightings->error))
        return false;
    for (size_t k = 0; k < fit->count; k++)
        sightings->seen[j * fit->count + k] += fit->component->methods->weight(statistics.summaries, k);
    return true;
}

/* The first chunk usually settles every column. */
static void look_at(void *context, void *part, const Rows *rows)
{
    (void)part;
    Sightings *sightings = context;
    for (size_t j = 0; sightings->succeeded && j < sightings->columns->count; j++) {
        bool unseen = false;
        for (size_t k = 0; k < sightings->fit->count; k++)
            unseen |= is_unseen(sightings, j, k);
        sightings->succeeded = !unseen || share_cells(sightings, j, rows);
    }
}

bool em_warn_of_unseen(const EmFit *fit, const Store *rows, const Names *names, const Reporter *reporter,
                       Error *error)
{
    const bool of_labels = schema_factors(fit->component->schema)->count > 0;
    const Names *columns = component_columns(fit->component);
    OWNED double *seen = NEW(double, columns->count * fit->count);
    const double enough = ENOUGH_OF_A_ROW * rows->weight / (double)rows->count;
    Sightings sightings = {fit, columns, of_labels, enough, seen, true, error};
    if (!rows->run(rows, &(Pass){&sightings, .commit = look_at}, error) || !sightings.succeeded)
        return false;
    for (size_t k = 0; k < fit->count; k++)
        for (size_t j = 0; j < columns->count; j++)
            if (is_unseen(&sightings, j, k))
                report_warning(reporter,
                               "component %.60s has no cell of column \"%.60s\", so its parameters for that "
                               "are arbitrary",
                               names_at(names, k), names_at(columns, j));
    return true;
}
