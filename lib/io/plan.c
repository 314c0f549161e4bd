#include "io/plan.h"

void plan_add(Plan *plan, const Indexes *columns, ColumnType type)
{
    const size_t first = plan->numbers.count;
    indexes_add_all(type == COLUMN_LABEL ? &plan->labels : &plan->numbers, columns);
    if (type != COLUMN_OUTCOME)
        return;
    plan->outcomes = reallocate(plan->outcomes, plan->numbers.count, sizeof(bool));
    for (size_t j = plan->outcome_span; j < plan->numbers.count; j++)
        plan->outcomes[j] = j >= first;
    plan->outcome_span = plan->numbers.count;
}

void plan_free(Plan *plan)
{
    free(plan->outcomes);
    indexes_free(&plan->numbers);
    indexes_free(&plan->labels);
    indexes_free(&plan->keys);
    indexes_free(&plan->pointed);
    indexes_free(&plan->logical);
    indexes_free(&plan->guessed);
    *plan = (Plan){0};
}
