/* Student's t distribution (PRML 2.159), with a location and a scale. */
#include <math.h>

#include "family/distribution/standard.h"
#include "num/variates.h"

enum { LOCATION, SCALE, DOF };

static double log_density(const Distribution *student, double x)
{
    const double location = student->parameters[LOCATION], scale = student->parameters[SCALE],
                 dof = student->parameters[DOF];
    const double z = (x - location) / scale;
    if (isinf(dof))
        return -(LOG_TWO_PI + z * z) / 2 - log(scale);
    return -log_beta_function(dof / 2, 0.5) - log(dof) / 2 - (dof + 1) / 2 * log1p(z * z / dof) - log(scale);
}

static double probability(const Distribution *student, double x, Tail tail)
{
    const double location = student->parameters[LOCATION], scale = student->parameters[SCALE],
                 dof = student->parameters[DOF];
    const double z = (x - location) / scale;
    return student_probability(z, dof, tail);
}

static double quantile(const Distribution *student, double p, Tail tail)
{
    const double location = student->parameters[LOCATION], scale = student->parameters[SCALE],
                 dof = student->parameters[DOF];
    const double z = student_quantile(p, dof, tail);
    return location + scale * z;
}

static double draw(const Distribution *student, Random *random)
{
    const double location = student->parameters[LOCATION], scale = student->parameters[SCALE],
                 dof = student->parameters[DOF];
    const double z = random_normal(random);
    const double spread = isinf(dof) ? 1 : sqrt(dof) / random_chi(random, dof);
    return location + scale * spread * z;
}

static DistributionSummary summarise(const Distribution *student)
{
    const double location = student->parameters[LOCATION], scale = student->parameters[SCALE],
                 dof = student->parameters[DOF];
    const double sd = dof > 2 ? scale / sqrt(1 - 2 / dof) : NAN;
    return (DistributionSummary){dof > 1 ? location : NAN, location, sd};
}

/* Heavy tails are cut at 8 times the scale. */
static Interval bulk(const Distribution *student)
{
    const double location = student->parameters[LOCATION], scale = student->parameters[SCALE],
                 dof = student->parameters[DOF];
    const double reach = scale * fmin(student_quantile(DISTRIBUTION_BULK_TAIL, dof, TAIL_UPPER), 8);
    return (Interval){location - reach, location + reach};
}

static const DistributionType student_type = {
    .support = distribution_on_reals,
    .log_density = log_density,
    .probability = probability,
    .quantile = quantile,
    .draw = draw,
    .summary = summarise,
    .bulk = bulk,
};

Distribution student_distribution(double location, double scale, double dof)
{
    return (Distribution){&student_type, {location, scale, dof}};
}
