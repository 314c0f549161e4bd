/* The E step for Gaussians where rows have gaps. The responsibilities come from the cells that each row has.
 */
#include "family/component/gaussian.h"
#include "num/completion.h"

/* Sets `shares`, by component and row, to each row's weight times its responsibilities. */
static double share_pattern(const Completion *completions, const double *proportions, size_t count,
                            size_t pattern, double *shares)
{
    const GapPatterns *patterns = completions->patterns;
    const size_t cells = patterns->width - pattern_gap_count(patterns, pattern);
    OWNED double *peaks = NEW(double, 2 * count);
    double *scores = peaks + count, log_likelihood = 0;
    for (size_t k = 0; k < count; k++)
        peaks[k] = log(proportions[k]) +
                   observed_log_density((Observed){cells, 0, completions[k].log_determinants[pattern]});
    for (size_t i = patterns->starts[pattern]; i < patterns->starts[pattern + 1]; i++) {
        for (size_t k = 0; k < count; k++)
            scores[k] = peaks[k] - completions[k].distances[i] / 2;
        log_likelihood += patterns->weights[i] * softmax(scores, count);
        for (size_t k = 0; k < count; k++)
            shares[k * patterns->rows + i] = patterns->weights[i] * scores[k];
    }
    return log_likelihood;
}

double gaussian_expect(const void *densities, const double *proportions, const Rows *rows, void *summaries)
{
    const GaussianDensities *gaussians = densities;
    const size_t count = gaussians->count;
    SCOPED(gap_patterns_free) GapPatterns patterns = gap_patterns_of(rows, gaussians->shape.width);
    OWNED Completion *completions = NEW(Completion, count);
    OWNED double *shares = allocate(count, rows->count * sizeof(double));
    double log_likelihood = 0;
    for (size_t k = 0; k < count; k++)
        completions[k] = completion_of(&patterns, &gaussians->normals[k]);
    for (size_t pattern = 0; pattern < patterns.patterns; pattern++)
        log_likelihood += share_pattern(completions, proportions, count, pattern, shares);
    for (size_t k = 0; k < count; k++) {
        const double *own = shares + k * rows->count;
        completion_add_moments(&completions[k], own, own, gaussians->shape,
                               gaussian_summary_mean(summaries, k), gaussian_summary_scatter(summaries, k));
        completion_free(&completions[k]);
    }
    return log_likelihood;
}
