#include "family/regression/gram.h"

#include "base/limits.h"

Gram *gram_new(const Job *job, const Placement *placements, Error *error)
{
    const Schema *schema = job->schema;
    const Options *options = job->options;
    Gram *gram = NEW(Gram, 1);
    Terms *terms = &gram->terms;
    if (!terms_init(terms, recipe_of(options), schema_variables(schema)->count,
                    schema_has_classes(schema) ? 0 : schema_targets(schema)->count, placements, error) ||
        !memory_admits(4 * (double)terms->count * (double)terms->count, error)) {
        gram_destroy(gram);
        return NULL;
    }
    for (size_t j = 0;
         terms->placements && !placements && term_options(options)->range.count && j < terms->variables; j++)
        terms->placements[j] = place_basis(options, term_options(options)->range.values[0],
                                           term_options(options)->range.values[1]);
    gram->frame = NEW(Frame, terms->features);
    for (size_t feature = 0; feature < terms->features; feature++)
        gram->frame[feature].scale = 1;
    gram->factor_count = schema_factors(schema)->count;
    gram->factors = gram->factor_count ? NEW(Levels, gram->factor_count) : NULL;
    gram->columns = terms->count;
    gram->products = NEW(Wide, packed_row(gram->columns));
    return gram;
}

Gram *gram_copy(const Gram *gram)
{
    Gram *copy = duplicate(gram, 1, sizeof *gram);
    const Terms *terms = &gram->terms;
    Error never;
    terms_init(&copy->terms, terms->recipe, terms->variables, terms->targets, terms->placements, &never);
    copy->frame = duplicate(gram->frame, terms->features, sizeof(Frame));
    copy->products = duplicate(gram->products, packed_row(gram->columns), sizeof(Wide));
    copy->factors = NEW(Levels, gram->factor_count);
    for (size_t f = 0; f < gram->factor_count; f++) {
        names_add_all(&copy->factors[f].labels, &gram->factors[f].labels);
        copy->factors[f].capacity = gram->factors[f].labels.count;
        copy->factors[f].columns =
            duplicate(gram->factors[f].columns, copy->factors[f].capacity, sizeof(size_t));
    }
    return copy;
}

void gram_destroy(Gram *gram)
{
    if (!gram)
        return;
    for (size_t f = 0; f < gram->factor_count; f++) {
        names_free(&gram->factors[f].labels);
        free(gram->factors[f].columns);
    }
    terms_free(&gram->terms);
    free(gram->factors);
    free(gram->frame);
    free(gram->products);
    free(gram);
}

/* Round numbers, so that most blocks agree on most features and merge without moving. */
Frame frame_for(const Terms *terms, double mean, double deviation)
{
    const double size = deviation > 0 ? deviation : fabs(mean);
    if (!(size > 0x1p-1000 && size < 0x1p1000))
        return (Frame){isfinite(mean) ? mean : 0, 1};
    const int exponent = ilogb(size);
    const bool linear = terms->degree == 1;
    const double grid = ldexp(1, exponent + (linear ? 2 : -2));
    return (Frame){deviation > 0 ? mean - remainder(mean, grid) : mean,
                   ldexp(1, linear ? exponent / 64 * 64 : exponent + 1)};
}

/* The mean and standard deviation of the feature that a term of degree 1 is. */
static Frame spread_of(const Gram *gram, size_t term)
{
    const Frame frame = gram->frame[gram->terms.factors[term]];
    const Wide weight = gram->products[0], mean = wide_divide(gram->products[packed_at(term, 0)], weight);
    const Wide variance = wide_add_product(wide_divide(gram->products[packed_at(term, term)], weight),
                                           wide_negated(mean), mean);
    return (Frame){frame.centre + mean.high * frame.scale, sqrt(fmax(variance.high, 0)) * frame.scale};
}

/* Moves to the frame that suits its rows, together with another summary's unless that is NULL. */
static void centre_on(Gram *gram, const Gram *other)
{
    const Terms *terms = &gram->terms;
    Frame *frame = duplicate(gram->frame, terms->features, sizeof *frame);
    const double share = other ? gram_weight(other) / (gram_weight(gram) + gram_weight(other)) : 0;
    for (size_t term = 1; term < terms->count; term++) {
        if (terms->parents[term])
            continue;
        const Frame ours = spread_of(gram, term), theirs = other ? spread_of(other, term) : ours;
        const double gap = theirs.centre - ours.centre;
        const double deviation = hypot(hypot(sqrt(1 - share) * ours.scale, sqrt(share) * theirs.scale),
                                       sqrt(share * (1 - share)) * gap);
        frame[terms->factors[term]] = frame_for(terms, ours.centre + share * gap, deviation);
    }
    terms_move_products(terms, gram->frame, frame, gram->products, gram->columns);
    free(gram->frame);
    gram->frame = frame;
}

void gram_recentre(Gram *gram) { centre_on(gram, NULL); }

bool gram_level_column(Gram *gram, size_t factor, Text label, size_t *column, Error *error)
{
    Levels *levels = &gram->factors[factor];
    size_t level = names_find_text(&levels->labels, label);
    if (level == NOT_FOUND) {
        const size_t n = gram->columns;
        if (n > MOST_VARIABLES + gram->terms.targets + gram->factor_count)
            return fail(error, "the factors' levels pass the limit of 10,000 variables; check that they hold "
                               "labels, or use -g");
        level = names_append(&levels->labels, label);
        RESERVE(levels->columns, levels->capacity, level + 1);
        levels->columns[level] = gram->columns++;
        gram->products = reallocate(gram->products, packed_row(n + 1), sizeof(Wide));
        memset(gram->products + packed_row(n), 0, (n + 1) * sizeof(Wide));
    }
    *column = levels->columns[level];
    return true;
}

bool gram_merge(Gram *gram, const Gram *other, Error *error)
{
    const Terms *terms = &gram->terms;
    if (!(gram_weight(other) > 0))
        return true;
    if (gram_weight(gram) > 0) {
        centre_on(gram, other);
    } else {
        memcpy(gram->frame, other->frame, terms->features * sizeof(Frame));
        if (terms->placements)
            memcpy(terms->placements, other->terms.placements, terms->variables * sizeof(Placement));
    }
    OWNED size_t *columns = NEW(size_t, other->columns);
    for (size_t term = 0; term < terms->count; term++)
        columns[term] = term;
    for (size_t f = 0; f < other->factor_count; f++)
        for (size_t level = 0; level < other->factors[f].labels.count; level++)
            if (!gram_level_column(gram, f, names_text(&other->factors[f].labels, level),
                                   &columns[other->factors[f].columns[level]], error))
                return false;
    OWNED Wide *moved = duplicate(other->products, packed_row(other->columns), sizeof(Wide));
    terms_move_products(terms, other->frame, gram->frame, moved, other->columns);
    wide_add_scaled(gram->products, wide(1), moved, packed_row(terms->count));
    for (size_t i = terms->count; i < other->columns; i++) {
        for (size_t j = 0; j <= i; j++) {
            Wide *sum = &gram->products[packed_at(columns[i], columns[j])];
            *sum = wide_add(*sum, moved[packed_at(i, j)]);
        }
    }
    gram->rows += other->rows;
    return true;
}

/* The names under which a summary is saved. */
typedef struct {
    Names features, columns;
    Buffer parameter;
    const char *prefix;
} Naming;

static void naming_free(Naming *naming)
{
    names_free(&naming->features);
    names_free(&naming->columns);
    buffer_free(&naming->parameter);
}

static const char *parameter(Naming *naming, const char *name)
{
    naming->parameter.length = 0;
    buffer_printf(&naming->parameter, "%s%s", naming->prefix, name);
    return buffer_string(&naming->parameter);
}

static void name_columns(const Gram *gram, const Schema *schema, Naming *naming)
{
    terms_name(&gram->terms, schema_variables(schema), &naming->features, &naming->columns);
    for (size_t t = 0; t < gram->terms.targets; t++) {
        names_append(&naming->features, names_text(schema_targets(schema), t));
        names_append(&naming->columns, names_text(schema_targets(schema), t));
    }
    OWNED size_t *next = NEW(size_t, gram->factor_count);
    SCOPED(buffer_free) Buffer name = {0};
    for (size_t f = 0; naming->columns.count < gram->columns; f = (f + 1) % gram->factor_count) {
        const Levels *levels = &gram->factors[f];
        if (next[f] == levels->labels.count || levels->columns[next[f]] != naming->columns.count)
            continue;
        name.length = 0;
        buffer_printf(&name, "%s=%s", names_at(schema_factors(schema), f),
                      names_at(&levels->labels, next[f]++));
        names_append(&naming->columns, buffer_text(&name));
    }
}

void gram_save(const Gram *gram, const Schema *schema, const char *prefix, Table *out)
{
    SCOPED(naming_free) Naming naming = {.prefix = prefix};
    name_columns(gram, schema, &naming);
    frame_save(gram->frame, &naming.features, parameter(&naming, "frame"), out);
    for (size_t f = 0; f < gram->factor_count; f++)
        for (size_t level = 0; level < gram->factors[f].labels.count; level++)
            table_put(out, parameter(&naming, "level"), names_at(&gram->factors[f].labels, level),
                      names_at(schema_factors(schema), f), NULL, NAN);
    const size_t n = gram->columns;
    OWNED double *part = NEW(double, n *n);
    for (int low = 0; low < 2; low++) {
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j <= i; j++)
                part[j * n + i] =
                    low ? gram->products[packed_at(i, j)].low : gram->products[packed_at(i, j)].high;
        table_put_array(out, parameter(&naming, low ? "product_low" : "product"),
                        (Axes){NULL, &naming.columns, &naming.columns, MATRIX_SYMMETRIC, true}, part);
    }
}

bool gram_restore(Gram *gram, const Schema *schema, const char *prefix, const Table *table, Error *error)
{
    SCOPED(naming_free) Naming naming = {.prefix = prefix};
    parameter(&naming, "level");
    FOR_ENTRIES (i, table, naming.parameter.bytes) {
        size_t column;
        const size_t factor = names_find(schema_factors(schema), table_field(table, i, FIELD_ROW));
        if (factor == NOT_FOUND)
            return fail(error, "\"%.60s\" is a factor in the model but not here; use the same terms",
                        table_field(table, i, FIELD_ROW));
        if (!gram_level_column(gram, factor, text_of(table_field(table, i, FIELD_COMPONENT)), &column, error))
            return false;
    }
    name_columns(gram, schema, &naming);
    if (!frame_restore(gram->frame, &naming.features, parameter(&naming, "frame"), table, error))
        return false;
    const size_t n = gram->columns;
    OWNED double *part = NEW(double, n *n);
    for (int low = 0; low < 2; low++) {
        if (!table_get_array(table, parameter(&naming, low ? "product_low" : "product"),
                             (Axes){NULL, &naming.columns, &naming.columns, MATRIX_SYMMETRIC, true}, part,
                             error))
            return false;
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j <= i; j++)
                gram->products[packed_at(i, j)] =
                    wide_sum_of(gram->products[packed_at(i, j)].high, part[j * n + i]);
    }
    return gram_weight(gram) > 0 || fail(error, "the model lacks its statistics; fit it again");
}
