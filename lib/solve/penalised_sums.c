#include "solve/penalised_sums.h"

PenalisedSums penalised_sums_new(size_t count, size_t targets)
{
    return (PenalisedSums){.count = count,
                           .targets = targets,
                           .matrix = wide_matrix_new(count, NULL),
                           .moments = NEW(Wide, targets * count),
                           .totals = NEW(Wide, targets),
                           .squares = NEW(double, count + targets),
                           .spreads = NEW(double, targets),
                           .units = NEW(double, count),
                           .columns = NEW(size_t, count)};
}

void penalised_sums_free(PenalisedSums *sums)
{
    wide_matrix_free(&sums->matrix);
    free(sums->moments);
    free(sums->totals);
    free(sums->squares);
    free(sums->spreads);
    free(sums->units);
    free(sums->columns);
    *sums = (PenalisedSums){0};
}

/* What is taken out of a column or, from the system's width on, a target. */
static Wide mean_of(const PenalisedSums *sums, const System *system, size_t j)
{
    return sums->centred ? wide_divide(system_product(system, j, 0), system_product(system, 0, 0)) : wide(0);
}

/* `mean` is that of i. */
static Wide centred_product(const System *system, size_t i, Wide mean, size_t j)
{
    return wide_add_product(system_product(system, i, j), wide_negated(system_product(system, j, 0)), mean);
}

PenalisedSums penalised_sums_of(const System *system, const bool *active, const double *units)
{
    size_t count = 0;
    for (size_t j = 0; j < system->width; j++)
        count += active[j] && units[j] > 0;
    PenalisedSums sums = penalised_sums_new(count, system->targets);
    sums.centred = active[0] && units[0] == 0;
    for (size_t j = 0, i = 0; j < system->width; j++) {
        if (!(active[j] && units[j] > 0))
            continue;
        const Wide mean = mean_of(&sums, system, j);
        sums.columns[i] = j;
        sums.squares[i] = system_squares(system, j);
        sums.units[i] = units[j];
        for (size_t k = 0; k <= i; k++)
            *wide_matrix_at(&sums.matrix, i, k) = centred_product(system, j, mean, sums.columns[k]);
        for (size_t t = 0; t < system->targets; t++)
            sums.moments[t * count + i] = wide_multiply(centred_product(system, j, mean, system->width + t),
                                                        wide(system_target(system, t).scale));
        i++;
    }
    for (size_t t = 0; t < system->targets; t++) {
        const size_t j = system->width + t;
        const Wide scale = wide(system_target(system, t).scale);
        const Wide total = centred_product(system, j, mean_of(&sums, system, j), j);
        sums.totals[t] = wide_multiply(wide_multiply(total, scale), scale);
        sums.squares[count + t] = system_squares(system, j) * scale.high * scale.high;
        sums.spreads[t] = sqrt(system_scatter(system, j)) * scale.high;
    }
    return sums;
}

void penalised_sums_expand(const PenalisedSums *sums, const System *system, const Wide *own, Wide *weights)
{
    for (size_t t = 0; t < sums->targets; t++, own += sums->count, weights += system->width) {
        Wide rest =
            wide_multiply(system_product(system, system->width + t, 0), wide(system_target(system, t).scale));
        for (size_t i = 0; i < sums->count; i++) {
            weights[sums->columns[i]] = own[i];
            rest = wide_add_product(rest, wide_negated(own[i]), system_product(system, sums->columns[i], 0));
        }
        if (sums->centred)
            weights[0] = wide_divide(rest, system_product(system, 0, 0));
    }
}
