#include "family/registry.h"

/* A row names the `NAME_estimator` or `NAME_family` that some file defines. --help keeps this order. */
/* clang-format off */
#define REGISTRY(ESTIMATOR, FAMILY) \
    /* Distributions */ \
    ESTIMATOR(gaussian) FAMILY(gaussian) \
    /* Mixtures */ \
    ESTIMATOR(mixture) FAMILY(mixture) \
    /* Regression */ \
    ESTIMATOR(linear) FAMILY(linear) \
    ESTIMATOR(logistic) FAMILY(logistic) \
    ESTIMATOR(linear_posterior) FAMILY(linear_posterior) \
    /* Discriminants */ \
    ESTIMATOR(lda) FAMILY(lda) FAMILY(qda) FAMILY(least_squares)
/* clang-format on */

#define DECLARE_ESTIMATOR(name) extern const Estimator name##_estimator;
#define DECLARE_FAMILY(name) extern const Family name##_family;
#define LIST_ESTIMATOR(name) &name##_estimator,
#define LIST_FAMILY(name) &name##_family,
#define SKIP(name)

REGISTRY(DECLARE_ESTIMATOR, DECLARE_FAMILY)

static const Estimator *const estimators[] = {REGISTRY(LIST_ESTIMATOR, SKIP) NULL};
static const Family *const families[] = {REGISTRY(SKIP, LIST_FAMILY) NULL};

const Estimator *estimator_at(size_t index) { return estimators[index]; }
const Family *family_at(size_t index) { return families[index]; }

const Estimator *estimator_find(CommandKind command, const char *name)
{
    const Estimator *const *found = estimators;
    while (*found && ((*found)->command != command || strcmp((*found)->name, name) != 0))
        found++;
    return *found;
}

const Family *family_find(const char *name)
{
    const Family *const *found = families;
    while (*found && strcmp((*found)->name, name) != 0)
        found++;
    return *found;
}

const char *command_name(CommandKind command)
{
    static const char *const names[] = {"prml-fit", "prml-posterior", "prml-lda"};
    return names[command];
}
