#include "family/discriminant/dependency.h"

#include <assert.h>
#include <math.h>

#include "num/matrix.h"

/*
 * Column j is regressed on the independent columns before it, whose covariance has the leading block of the
 * factor for its own. A column is involved if its term in that regression has more variance than the test for
 * dependence would have overlooked, which makes the answer the same in any units.
 */
void dependency_mark(const double *covariance, const double *factor, size_t width, size_t j, double floor,
                     bool *involved)
{
    assert(j < width && factor[j * width + j] == 0);
    OWNED double *slopes = NEW(double, width);
    for (size_t i = 0; i < j; i++)
        slopes[i] = covariance[i * width + j];
    solve_lower(factor, width, slopes);
    memset(slopes + j, 0, (width - j) * sizeof *slopes);
    solve_lower_transposed(factor, width, slopes);
    const double least_sd = sqrt(fmax(DEPENDENCE_TOLERANCE * covariance[j * width + j], floor));
    for (size_t i = 0; i < j; i++)
        if (fabs(slopes[i]) * sqrt(covariance[i * width + i]) > least_sd)
            involved[i] = true;
}

void dependency_warn(const Reporter *reporter, const Names *dependent, const Names *involved)
{
    if (!dependent->count)
        return;
    SCOPED(buffer_free) Buffer left_out = {0}, others = {0};
    report_warning(reporter, "left out as linearly dependent on the others: %s%s%s",
                   names_listed(dependent, &left_out), involved->count ? "; the dependency involves " : "",
                   involved->count ? names_listed(involved, &others) : "");
}
