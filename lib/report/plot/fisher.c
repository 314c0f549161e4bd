/*
 * The plane is built one axis at a time, by Gram and Schmidt's method under the inner product W, which is the
 * spread of the data. Each axis is a direction p with pᵀWp = 1, and the second is orthogonal to the first
 * under W. A unit step along an axis moves a point by Wp, which leaves every direction that is orthogonal to
 * the plane at its mean.
 */
#include "report/plot/fisher.h"

#include "family/discriminant/classifier_options.h"
#include "family/registry.h"
#include "num/matrix.h"
#include "report/plot/separation.h"

typedef struct {
    Scene *scene;
    const Subject *subject;
    const Ellipsoids *ellipsoids;
    Plane *plane;
    size_t found;
} PlaneBuilder;

/* W is the covariance within classes; without Gaussians, that of the data; without data, the identity. */
static void apply_spread(const PlaneBuilder *builder, const double *direction, double *out)
{
    const Plane *plane = builder->plane;
    const size_t d = plane->width;
    memset(out, 0, d * sizeof *out);
    for (size_t k = 0; k < builder->ellipsoids->count; k++)
        ellipsoids_apply(builder->ellipsoids, k, builder->ellipsoids->priors[k], direction, out);
    if (builder->ellipsoids->count)
        return;
    OWNED double *gap = NEW(double, d);
    size_t rows = 0;
    FOR_ROWS (row, builder->scene, builder->subject) {
        memcpy(gap, scene_row(builder->scene, row), d * sizeof *gap);
        add_scaled(gap, -1, plane->origin, d);
        add_scaled(out, dot(gap, direction, d), gap, d);
        rows++;
    }
    for (size_t j = 0; j < d; j++)
        out[j] = rows > 2 ? out[j] / (double)rows : direction[j];
}

/* Takes what is new in a direction as the next axis, if there is any. */
static void offer(PlaneBuilder *builder, const double *direction, const char *label)
{
    Plane *plane = builder->plane;
    const size_t d = plane->width, axis = builder->found;
    if (axis == 2)
        return;
    double *across = plane->across[axis], *along = plane->along[axis];
    memcpy(across, direction, d * sizeof *direction);
    apply_spread(builder, across, along);
    const double before = dot(across, along, d);
    if (axis) {
        add_scaled(across, -dot(direction, plane->along[0], d), plane->across[0], d);
        apply_spread(builder, across, along);
    }
    const double variance = dot(across, along, d);
    const double scale = variance > 1e-10 * before && isfinite(variance) ? 1 / sqrt(variance) : 0;
    for (size_t j = 0; j < d; j++) {
        across[j] = scale != 0 ? across[j] * scale : 0;
        along[j] = scale != 0 ? along[j] * scale : 0;
    }
    if (scale != 0)
        plane->labels[builder->found++] = label;
}

/* Fisher's coordinates are linear, so one step in each variable gives their slopes. */
static void offer_fisher(PlaneBuilder *builder)
{
    const Ellipsoids *ellipsoids = builder->ellipsoids;
    const Normal *first = ellipsoids->normals;
    const size_t d = first->shape.width, width = builder->plane->width;
    SCOPED(options_free) Options options = {0};
    discriminant_options_edit(&options)->project =
        duplicate_string(builder->scene->files[builder->subject->file].name);
    SCOPED(model_free) Model model = {0};
    if (!model_load(&model, builder->subject->table, &options, USE_PREDICT, &(Error){STATUS_OK}))
        return; /* the classes have one mean */
    const size_t count = model.outputs.names.count;
    OWNED double *x = duplicate(first->mean, d, sizeof(double)), *slopes = NEW(double, 2 * width);
    OWNED double *base = NEW(double, count), *out = NEW(double, count), *scratch = NEW(double, model.scratch);
    Error ignored;
    if (model_answer(&model, USE_PREDICT, &(Query){x, NULL, base, scratch, .error = &ignored}) !=
        QUERY_ANSWERED)
        return;
    for (size_t j = 0; j < d; j++) {
        x[j] += first->factor[shape_diagonal(first->shape, j)];
        if (model_answer(&model, USE_PREDICT, &(Query){x, NULL, out, scratch, .error = &ignored}) !=
            QUERY_ANSWERED)
            return;
        for (size_t axis = 0; axis < smaller(count, 2); axis++)
            slopes[axis * width + ellipsoids->places[j]] = (out[axis] - base[axis]) / (x[j] - first->mean[j]);
        x[j] = first->mean[j];
    }
    offer(builder, slopes, "ld1");
    offer(builder, slopes + width, "ld2");
}

/* A classifier with its factors held. */
typedef struct {
    Scene *scene;
    const Subject *subject;
    const Text *labels;
} Probe;

static Probe probe_of(Scene *scene, const Subject *subject)
{
    return (Probe){scene, subject, scene_held_labels(scene, subject)};
}

/* δₖ - δ₀ at x. */
static double contrast(const Probe *probe, size_t k, const double *x)
{
    const Outputs *outputs = &scene_model(probe->scene, probe->subject)->outputs;
    const size_t first = outputs_find(outputs, OUTPUT_SCORE, 0),
                 other = outputs_find(outputs, OUTPUT_SCORE, k);
    if (other == NOT_FOUND)
        return NAN;
    const double *out = scene_predict_at(probe->scene, probe->subject, x, probe->labels);
    return out[other] - out[first];
}

static void contrast_slopes(const Probe *probe, size_t k, const double *centre, const double *steps,
                            double *slopes)
{
    const size_t d = schema_variables(&probe->scene->ensemble.inputs)->count;
    OWNED double *x = duplicate(centre, d, sizeof(double));
    const double base = contrast(probe, k, x);
    for (size_t j = 0; j < d; j++) {
        x[j] += steps[j];
        slopes[j] = x[j] > centre[j] ? (contrast(probe, k, x) - base) / (x[j] - centre[j]) : 0;
        x[j] = centre[j];
    }
}

/*
 * Frames a model that says nothing of where its data lay. Unless it records a centre, the centre moves to the
 * nearest point of the first boundary. The reach is the distance over which the decision becomes nearly
 * certain. A formula's scores may curve, so there the step is taken only if it leads towards the boundary,
 * and a variable whose slope happens to be flat there gets a reach like its centre.
 */
static void seek_boundary(Scene *scene, const Subject *subject, bool centred, double *centre, double *reach)
{
    const Probe probe = probe_of(scene, subject);
    const size_t d = schema_variables(&scene->ensemble.inputs)->count;
    OWNED double *slopes = NEW(double, d);
    contrast_slopes(&probe, 1, centre, reach, slopes);
    const double square = dot(slopes, slopes, d), height = contrast(&probe, 1, centre);
    if (!(square > 0 && isfinite(square) && isfinite(height)))
        return;
    OWNED double *moved = duplicate(centre, d, sizeof(double));
    add_scaled(moved, centred ? 0 : -height / square, slopes, d);
    const bool curved = model_has_formula(scene_model(scene, subject));
    if (!curved || fabs(contrast(&probe, 1, moved)) <= fabs(height))
        memcpy(centre, moved, d * sizeof *centre);
    const double rise = centred ? 2 : 5;
    for (size_t j = 0; j < d; j++) {
        reach[j] = rise / fmax(fabs(slopes[j]), sqrt(square) / 100);
        if (curved)
            reach[j] = fmin(reach[j], fmax(fabs(centre[j]), rise / sqrt(square)));
    }
}

void fisher_centre(Scene *scene, const Subject *subject, double *centre, double *reach)
{
    const Names *variables = schema_variables(&scene->ensemble.inputs);
    bool located = true, centred = false;
    for (size_t j = 0; j < variables->count; j++) {
        Extent range = NO_EXTENT;
        double mean = 0, rows = 0;
        FOR_ROWS (row, scene, subject) {
            rows++;
            mean += (scene_row(scene, row)[j] - mean) / rows;
            extent_take(&range, scene_row(scene, row)[j]);
        }
        const Location location =
            rows != 0 ? (Location){range.low, range.high} : scene_locate(scene, subject, j);
        extent_take(&range, location.low);
        extent_take(&range, location.high);
        centred |= location.is_mean;
        const bool known = range.low <= range.high;
        located &= known;
        if (rows != 0)
            centre[j] = mean;
        else if (known)
            centre[j] = extent_at(range, 0.5);
        else
            centre[j] = isnan(location.centre) ? 0 : location.centre;
        reach[j] = range.low < range.high ? (range.high - range.low) / 2 : 1;
    }
    if (!located)
        seek_boundary(scene, subject, centred, centre, reach);
}

static void offer_discriminants(PlaneBuilder *builder)
{
    Scene *scene = builder->scene;
    const size_t d = builder->plane->width, classes = scene_classes(scene, builder->subject)->count;
    OWNED double *steps = NEW(double, d), *slopes = NEW(double, d);
    fisher_centre(scene, builder->subject, builder->plane->origin, steps);
    const Probe probe = probe_of(scene, builder->subject);
    for (size_t k = 1; k < classes && builder->found < 2; k++) {
        contrast_slopes(&probe, k, builder->plane->origin, steps, slopes);
        offer(builder, slopes, builder->found ? "discriminant 2" : "discriminant 1");
    }
}

static void offer_separation(PlaneBuilder *builder)
{
    const size_t d = builder->plane->width;
    OWNED double *directions = NEW(double, 2 * d), *reach = NEW(double, d);
    fisher_centre(builder->scene, builder->subject, builder->plane->origin, reach);
    separation_directions(builder->scene, builder->subject, directions);
    offer(builder, directions, "ld1");
    offer(builder, directions + d, "ld2");
}

/* The discriminants of up to three linear classes span a plane that holds the whole decision. */
static bool is_flat(const Scene *scene, const Subject *subject)
{
    return scene_model(scene, subject)->planes && scene_classes(scene, subject)->count <= 3;
}

bool fisher_plane(Scene *scene, const Subject *subject, const Ellipsoids *ellipsoids, Plane *plane,
                  Error *error)
{
    PlaneBuilder builder = {scene, subject, ellipsoids, plane};
    for (size_t k = 0; k < ellipsoids->count; k++) {
        const double prior = ellipsoids->priors[k];
        for (size_t j = 0; j < ellipsoids->normals->shape.width; j++)
            plane->origin[ellipsoids->places[j]] += prior * ellipsoids->normals[k].mean[j];
    }
    const bool by_slopes = !ellipsoids->count && (is_flat(scene, subject) || !scene->data.rows.count);
    plane->name = by_slopes ? "a plane" : "Fisher's plane";
    if (by_slopes)
        offer_discriminants(&builder);
    else if (ellipsoids->count)
        offer_fisher(&builder);
    else
        offer_separation(&builder);
    /* Two classes have one direction. The other axis is then what that leaves of a variable. */
    OWNED double *unit = NEW(double, plane->width);
    for (size_t j = 0; j < plane->width && builder.found < 2; j++) {
        unit[j] = 1;
        offer(&builder, unit,
              figure_text(&scene->figure, "%s%s%s", names_at(schema_variables(&scene->ensemble.inputs), j),
                          builder.found ? ", apart from " : ", standardised",
                          builder.found ? plane->labels[0] : ""));
        unit[j] = 0;
    }
    if (!builder.found)
        return fail(error, "the data does not vary, so there is no plane to draw; use --no-data");
    return true;
}
