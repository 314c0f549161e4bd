/* A model file in the making: its rows in the order in which they come, each with its group. */
#pragma once

#include "table/model_file.h"

#define EVERY_GROUP UINT32_MAX

/* It starts as all zeros, but for the file's name and strings. */
typedef struct {
    ModelFile file;
    uint32_t *groups; /* by entry */
    size_t count, capacity;
    char family[FAMILY_NAME_SIZE];
} Gathering;

/* Moves entries to the file's shelf, once there are many. */
void gathering_shelve(Gathering *gathering);
void gathering_add(Gathering *gathering, Entry entry, uint32_t group);
/* Replaces `file`. */
bool gathering_finish(Gathering *gathering, ModelFile *file, Error *error);
void gathering_free(Gathering *gathering);
