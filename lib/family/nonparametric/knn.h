/* What a picture needs of a knn model, which has no marginals. */
#pragma once

#include "family/family.h"

/* NULL if the model is of another family. */
const Names *knn_variables(const Model *model);
/* K/NV for one variable alone. It is no distribution, and has only a support, a log density and a bulk. */
Distribution knn_curve(const Model *model, size_t variable, Arena *arena);
bool knn_is_curve(const Distribution *distribution);
