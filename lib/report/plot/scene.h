/* What a picture is made from: every group of every model in a stream, and a sample of the data. */
#pragma once

#include "driver/ensemble.h"
#include "driver/task.h"
#include "family/location.h"
#include "report/plot/figure.h"

enum { MOST_SUBJECTS = 1000, CURVE_POINTS = 240, DRAWN_FUNCTIONS = 10 };

/* One group of one model. */
typedef struct {
    const Table *table;
    size_t file, group;
    size_t key;        /* among the scene's */
    const char *title; /* empty if it is the only one */
    Ink ink;
} Subject;

/* A row has the ensemble's inputs, and then the numeric targets or, if the data has it, the class. */
typedef struct {
    size_t seen; /* the rows that the sample stands for */
    RowList rows;
    size_t *keys; /* by row: among the scene's */
    Names *levels;
    size_t label_columns;
    bool has_targets;
    bool stand_in; /* the rows come from the models, and are not drawn */
} Observations;

typedef struct Scene {
    Task *task;
    ModelFile *files;
    size_t file_count, file_capacity;
    Subject subjects[MOST_SUBJECTS];
    size_t count;
    Names keys, targets;
    Ensemble ensemble; /* a member for each subject */
    bool warned;
    Workspace workspace;
    Observations data;
    Generator generator;
    const Random *drawn; /* if set, predictions are those of the weights that this draws from a posterior */
    Figure figure;
} Scene;

bool scene_read_models(Scene *scene, const char *path, Error *error);
/* Gives each its titles and its ink. */
void scene_name_subjects(Scene *scene);
/* Fills the ensemble, for predictions, and lists the targets. Only the first success gives the models'
 * warnings. */
bool scene_load(Scene *scene, const Options *options, Error *error);
/* Gives classifiers rows that show where their classes lie, if they have no data and need some. */
void scene_add_stand_ins(Scene *scene);
void scene_free(Scene *scene);

/* Puts the subject's file and group before an error. Returns false. */
bool scene_blame(const Scene *scene, const Subject *subject, Error *error);
/* "variant = A", or empty without groups. */
const char *scene_key_title(Scene *scene, size_t key);
/* Whether no later subject has its key. That one stands for the key's data. */
bool scene_is_latest(const Scene *scene, const Subject *subject);
/* The panel of the subject's key, titled; NULL if the figure is full. */
Panel *scene_key_panel(Scene *scene, const Subject *subject);

static inline const Member *scene_member(const Scene *scene, const Subject *subject)
{
    return &scene->ensemble.members[subject - scene->subjects];
}

static inline const Model *scene_model(const Scene *scene, const Subject *subject)
{
    return &scene_member(scene, subject)->model;
}

static inline const Names *scene_classes(const Scene *scene, const Subject *subject)
{
    return scene_model(scene, subject)->outputs.labels[0];
}

/* The sequence for one of a subject's draws. */
static inline Random scene_random(const Scene *scene, const Subject *subject, size_t draw)
{
    return random_at(&scene->generator, draw, (size_t)(subject - scene->subjects));
}

static inline Location scene_locate(const Scene *scene, const Subject *subject, size_t variable)
{
    return model_locate(scene_model(scene, subject), subject->table,
                        names_at(schema_variables(&scene->ensemble.inputs), variable));
}

/* Whether any of the models has a formula. */
bool scene_has_formula(const Scene *scene);
/* The levels that the latest model with a formula knows for one of the ensemble's labels, or NULL. */
const Names *scene_levels(const Scene *scene, size_t label);
/* Whether a column is read both as a number and as a label, as in x + factor(x). */
bool scene_reads_twice(const Scene *scene);
/*
 * The labels at which a picture holds the subject's factors: those of one of its rows or, without data, a
 * formula's first levels. NULL if there are none to hold them at.
 */
const Text *scene_held_labels(Scene *scene, const Subject *subject);

/*
 * The member's outputs, valid until the next call; all NaN where it has no answer. `labels` indexes the
 * data's levels, or is NULL.
 */
const double *scene_predict(Scene *scene, const Subject *subject, const double *numbers,
                            const uint32_t *labels);
/* The same for labels that need not be the data's. */
const double *scene_predict_at(Scene *scene, const Subject *subject, const double *numbers,
                               const Text *labels);
/* The same for any point. A model of counts answers for the nearest whole numbers, and it rounds `numbers`.
 */
const double *scene_predict_near(Scene *scene, const Subject *subject, double *numbers, const Text *labels);

/* Whether the variables are all the numbers that the models need, so that a picture can sweep over them. */
static inline bool scene_can_sweep(const Scene *scene)
{
    return schema_width(&scene->ensemble.inputs, COLUMN_NUMBER) ==
           schema_variables(&scene->ensemble.inputs)->count;
}

static inline const double *scene_row(const Scene *scene, size_t row)
{
    return scene->data.rows.numbers + row * scene->data.rows.stride;
}

static inline const uint32_t *scene_labels(const Scene *scene, size_t row)
{
    return scene->data.label_columns ? scene->data.rows.labels + row * scene->data.label_columns : NULL;
}

static inline double scene_weight(const Scene *scene, size_t row)
{
    return scene->data.rows.weights ? scene->data.rows.weights[row] : 1;
}

/* Runs over the rows of data that have the subject's key; an ungrouped model has them all. */
#define FOR_ROWS(row, scene, subject)                               \
    for (size_t row = 0; (row) < (scene)->data.rows.count; (row)++) \
        if ((scene)->data.keys[row] == (subject)->key || !*names_at(&(scene)->keys, (subject)->key))

#define FOR_SUBJECTS(subject, scene)                                                                   \
    for (const Subject *(subject) = (scene)->subjects; (subject) < (scene)->subjects + (scene)->count; \
         (subject)++)
