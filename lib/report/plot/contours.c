/*
 * The region of highest density that has probability p is where the density passes its own (1 - p)-quantile
 * (Hyndman 1996). A fixed sample gives that level, with p right to about 0.003, and frames the search for it.
 */
#include "report/plot/contours.h"

enum { SURVEYED_DRAWS = 30000 };

static double log_sigmoid(double x) { return fmin(x, 0) - log1p(exp(-fabs(x))); }

/* The coordinates are the log odds of the second share against the first, and of the third against both. */
static Place dirichlet_draw(const double *alpha, Random *random)
{
    const double first = random_log_gamma(random, alpha[0]), second = random_log_gamma(random, alpha[1]);
    const double both = second - log_sigmoid(second - first);
    return (Place){second - first, random_log_gamma(random, alpha[2]) - both};
}

/* PRML 2.38 */
static double dirichlet_density(const double *alpha, Place place)
{
    return (alpha[0] - 1) * log_sigmoid(-place.u) + (alpha[1] - 1) * log_sigmoid(place.u) +
           (alpha[0] + alpha[1] - 2) * log_sigmoid(-place.v) + (alpha[2] - 1) * log_sigmoid(place.v);
}

static Place dirichlet_shown(const double *alpha, Place place)
{
    (void)alpha;
    const double second = exp(log_sigmoid(place.u) + log_sigmoid(-place.v)),
                 third = exp(log_sigmoid(place.v));
    return (Place){second + third / 2, third * sqrt(3) / 2};
}

const JointType dirichlet_joint = {dirichlet_draw, dirichlet_density, dirichlet_shown};

enum { MEAN, STRENGTH, SHAPE, RATE };

/* The coordinates are (μ - m)√(βλ) and ln(bλ). */
static Place normal_gamma_draw(const double *parameters, Random *random)
{
    const double standard = random_normal(random);
    return (Place){standard, random_log_gamma(random, parameters[SHAPE])};
}

/* PRML 2.154 */
static double normal_gamma_density(const double *parameters, Place place)
{
    return (parameters[SHAPE] - 0.5) * place.v - exp(place.v) - place.u * place.u / 2;
}

static Place normal_gamma_shown(const double *parameters, Place place)
{
    const double precision = exp(place.v) / parameters[RATE];
    return (Place){parameters[MEAN] + place.u / sqrt(parameters[STRENGTH] * precision), precision};
}

const JointType normal_gamma_joint = {normal_gamma_draw, normal_gamma_density, normal_gamma_shown};

/* The grid is even in asinh, so that it stays fine in the middle where the tails are very long. */
static Place from_grid(Place place) { return (Place){sinh(place.u), sinh(place.v)}; }

typedef struct {
    const Joint *joint;
    double level;
} Contour;

static double is_within(const void *rule, Place place)
{
    const Contour *contour = rule;
    return contour->joint->type->log_density(contour->joint->parameters, from_grid(place)) > contour->level;
}

/* The log densities of the sample, sorted. The caller frees them. */
static double *survey(const Joint *joint, Axis *u, Axis *v)
{
    double *densities = NEW(double, SURVEYED_DRAWS);
    Generator generator;
    generator_init(&generator, 0, RANDOM_DRAWS);
    for (size_t i = 0; i < SURVEYED_DRAWS; i++) {
        Random random = random_at(&generator, i, 0);
        const Place place = joint->type->draw(joint->parameters, &random);
        densities[i] = fmax(joint->type->log_density(joint->parameters, place), -INFINITY); /* never NaN */
        axis_take(u, asinh(place.u));
        axis_take(v, asinh(place.v));
    }
    sort_numbers(densities, SURVEYED_DRAWS);
    axis_pad(u, 0.05);
    axis_pad(v, 0.05);
    return densities;
}

static void show(const Joint *joint, Layer *line, Panel *panel)
{
    for (size_t at = 0; at < line->count; at += 2) {
        const Place place =
            joint->type->shown(joint->parameters, from_grid((Place){line->values[at], line->values[at + 1]}));
        line->values[at] = place.u;
        line->values[at + 1] = place.v;
        axis_take(&panel->x, place.u);
        axis_take(&panel->y, place.v);
    }
}

void contours_draw(Figure *figure, Panel *panel, const Joint *joint, Ink ink, const char *title)
{
    static const double percentages[] = {50, 90, 99};
    Axis u = {.range = NO_EXTENT}, v = u;
    OWNED double *densities = survey(joint, &u, &v);
    if (densities[0] == densities[SURVEYED_DRAWS - 1]) {
        panel_remark(panel, "the density is flat");
        return;
    }
    panel_remark(panel, "contours of the densest 50%, 90% and 99%");
    for (size_t i = 0; i < COUNT_OF(percentages); i++) {
        const Contour contour = {joint, sorted_quantile(densities, SURVEYED_DRAWS, 1 - percentages[i] / 100)};
        const Partition partition = {is_within, &contour, &u, &v};
        Layer *line = *title ? figure_layer(figure, panel, LAYER_LINE, ink, i ? "" : title)
                             : figure_layer(figure, panel, LAYER_LINE, (Ink){i, COUNT_OF(percentages)},
                                            figure_text(figure, "%g%%", percentages[i]));
        OWNED double *grid = partition_survey(&partition);
        partition_trace(&partition, grid, line);
        show(joint, line, panel);
    }
}
