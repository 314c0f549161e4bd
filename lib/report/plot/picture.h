/* The kinds of picture, and which of them suits a stream of models. */
#pragma once

#include "io/number.h"
#include "report/plot/scene.h"

enum { MOST_POINTS = 2000, MOST_BINNED_ROWS = 100000 };

typedef struct {
    const char *name;
    bool (*draw)(Scene *scene, Error *error);
    size_t most_rows; /* of data to keep; with 0, it draws none */
    TargetKind target;
    const OptionSet *options; /* that it takes besides those of all pictures, and of data */
    bool needs_data;
} Picture;

/* What models show as they are. */
extern const Picture confusion_picture, posterior_picture, density_picture, shares_picture, clusters_picture,
    classes_picture, regression_picture;

/* What --kind asks for. */
extern const Picture residuals_picture, residual_quantiles_picture, quantiles_picture, path_picture,
    drawn_curves_picture, drawn_classes_picture, joint_picture, roc_picture, by_group_picture;

/* The number in a key or a field of a table, or NaN. */
static inline double number_in(const char *text) { return number_parse(text, strlen(text), '.'); }

/* It also loads the models as that picture needs them. NULL on failure. */
const Picture *picture_choose(Scene *scene, Error *error);
bool picture_read_data(const Picture *picture, Scene *scene, Error *error);

/*
 * The picture of a model that has no other: each coefficient with two standard errors or, if there are only
 * Gaussians, each class's means with two standard deviations.
 */
bool coefficients_draw(Scene *scene, Error *error);
