#include "family/coefficient_tests.h"

#include <math.h>

#include "num/special.h"
#include "solve/irls/response.h"

/* Numbers the pairs of component and term. A table holds each string once, so its index stands for it. */
static size_t place_of(Names *places, const Entry *entry)
{
    const uint32_t key[] = {entry->fields[FIELD_COMPONENT], entry->fields[FIELD_ROW]};
    return names_add_text(places, (Text){(const char *)key, sizeof key});
}

double coefficient_tests_dof(const Table *table)
{
    const Response *response =
        table_has(table, "response") ? response_named(table_text(table, "response")) : NULL;
    if (!table_has(table, "residual_dof") || (response && !response->has_dispersion))
        return INFINITY;
    return table_value(table, table_has(table, "test_dof") ? "test_dof" : "residual_dof");
}

double coefficient_tests_quantile(const Table *table, double level)
{
    const double dof = coefficient_tests_dof(table);
    return dof > 0 ? student_quantile((1 - level) / 2, dof, TAIL_UPPER) : NAN;
}

CoefficientTests coefficient_tests_of(const Table *table)
{
    const double dof = coefficient_tests_dof(table);
    CoefficientTests tests = {!isinf(dof), dof};
    if (!table_has(table, "std_error"))
        return tests;
    SCOPED(names_free) Names places = {0};
    OWNED double *estimates = NEW(double, table->count);
    FOR_ENTRIES (i, table, "coefficient")
        estimates[place_of(&places, &table->entries[i])] = table->entries[i].value;
    FOR_ENTRIES (i, table, "std_error") {
        CoefficientTest test = {
            .component = table_field(table, i, FIELD_COMPONENT),
            .term = table_field(table, i, FIELD_ROW),
            .estimate = estimates[place_of(&places, &table->entries[i])],
            .std_error = table->entries[i].value,
        };
        test.statistic = test.estimate / test.std_error;
        test.p_value =
            tests.dof > 0 ? 2 * student_probability(fabs(test.statistic), tests.dof, TAIL_UPPER) : NAN;
        RESERVE(tests.at, tests.capacity, tests.count + 1);
        tests.at[tests.count++] = test;
    }
    return tests;
}

void coefficient_tests_free(CoefficientTests *tests) { free(tests->at); }

/* The tests come in the order of the errors' rows, whose names they take. */
void coefficient_tests_put(Table *table)
{
    if (!table_has(table, "std_error"))
        return;
    const uint32_t parameter = table_intern(table, "p_value");
    SCOPED(coefficient_tests_free) CoefficientTests tests = coefficient_tests_of(table);
    for (size_t i = 0, at = 0; i < tests.count; i++, at++) {
        at = table_next(table, "std_error", at);
        Entry entry = table->entries[at];
        entry.fields[FIELD_PARAMETER] = parameter;
        entry.value = tests.at[i].p_value;
        table_append(table, entry);
    }
}
