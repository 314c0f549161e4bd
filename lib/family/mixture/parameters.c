#include "family/mixture/parameters.h"

#include "base/limits.h"

bool mixture_admitted(Shape shape, size_t count, size_t copies, Error *error)
{
    return memory_admits((double)copies * (double)count * (double)(shape_size(shape) + shape.width), error);
}

Mixture mixture_new(Shape shape, size_t count)
{
    return (Mixture){shape, count, NEW(double, count), allocate(count, shape.width * sizeof(double)),
                     allocate(count, shape_size(shape) * sizeof(double))};
}

void mixture_free(Mixture *mixture)
{
    free(mixture->proportions);
    free(mixture->means);
    free(mixture->covariances);
    *mixture = (Mixture){0};
}

void mixture_replace(Mixture *mixture, Mixture other)
{
    mixture_free(mixture);
    *mixture = other;
}

static void copy_component(const Mixture *from, const size_t *chosen, Mixture *to, size_t k)
{
    const Shape shape = to->shape;
    double *covariance = mixture_covariance(to, k);
    to->proportions[k] = from->proportions[k];
    for (size_t i = 0; i < shape.width; i++) {
        const size_t row = chosen ? chosen[i] : i;
        mixture_mean(to, k)[i] = mixture_mean(from, k)[row];
        covariance[shape_diagonal(shape, i)] = mixture_covariance_at(from, k, row, row);
        for (size_t j = 0; !shape.diagonal && j < shape.width; j++)
            covariance[i * shape.width + j] = mixture_covariance_at(from, k, row, chosen ? chosen[j] : j);
    }
}

Mixture mixture_select(const Mixture *mixture, const size_t *chosen, Shape shape)
{
    Mixture selected = mixture_new(shape, mixture->count);
    for (size_t k = 0; k < mixture->count; k++)
        copy_component(mixture, chosen, &selected, k);
    return selected;
}

void mixture_names_free(MixtureNames *names)
{
    names_free(&names->components);
    names_free(&names->variables);
}

const char *mixture_family_of(const Table *table)
{
    const char *of = table_is(table, "mixture") ? table_text(table, "of") : NULL;
    return of && strcmp(of, "gaussian") != 0 ? of : NULL;
}

double *proportions_load(Arena *arena, const Table *table, Names *components, Error *error)
{
    table_names(table, "proportion", FIELD_COMPONENT, components);
    if (!components->count) {
        error_set(error, STATUS_FAILED, "the model lacks its rows \"proportion,COMPONENT\"; add them");
        return NULL;
    }
    if (components->count > MOST_LABELS) {
        error_set(error, STATUS_FAILED, "the model passes the limit of 100,000 components");
        return NULL;
    }
    double *proportions = ARENA_NEW(arena, double, components->count);
    if (!table_get_probabilities(table, "proportion", (Axes){components}, components->count, proportions,
                                 error))
        return NULL;
    return proportions;
}

bool mixture_read(Mixture *mixture, MixtureNames *names, const Table *table, Use use, Error *error)
{
    const bool single = table_is(table, "gaussian");
    if (!single && !table_is(table, "mixture"))
        return fail(error, "this is a %s model; give a gaussian or a mixture", table->family);
    if (mixture_family_of(table))
        return fail(error, "this is a mixture of %.60s components; give one of Gaussians",
                    mixture_family_of(table));
    if (table_has(table, "partial"))
        return fail(error, "this is a partial model, with no estimates; finish it with prml-merge");
    SCOPED(arena_free) Arena arena = {0};
    const double whole = 1;
    const double *proportions = single ? &whole : proportions_load(&arena, table, &names->components, error);
    if (single)
        names_add(&names->components, "1");
    names->unnamed = !table_variables(table, "mean", &names->variables);
    Gaussians read;
    const Names *components = single ? NULL : &names->components;
    if (!proportions || !normals_load(&arena, table, components, &names->variables, use, error) ||
        !gaussians_read(&read, &arena, table, components, &names->variables, error) ||
        !mixture_admitted(read.shape, names->components.count, 1, error))
        return false;
    const size_t count = names->components.count, size = shape_size(read.shape);
    *mixture = mixture_new(read.shape, count);
    memcpy(mixture->proportions, proportions, count * sizeof(double));
    memcpy(mixture->means, read.means, count * read.shape.width * sizeof(double));
    for (size_t k = 0; k < count; k++)
        memcpy(mixture_covariance(mixture, k), read.covariances + (read.shared ? 0 : k * size),
               size * sizeof(double));
    return true;
}

void mixture_write(const Mixture *mixture, const Names *components, const Names *variables, Table *out)
{
    const Gaussians gaussians = {mixture->shape, false, mixture->means, mixture->covariances};
    table_set_family(out, components ? "mixture" : "gaussian");
    if (components)
        table_put_array(out, "proportion", (Axes){components}, mixture->proportions);
    gaussians_write(&gaussians, components, variables, out);
}
