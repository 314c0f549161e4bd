#pragma once

#include "base/names.h"

/*
 * What the columns of Rows are. The numbers are `numeric`, then numeric `targets`, then `trials`. The labels
 * are `text`, then a text target. Either may be followed by columns that belong to the driver.
 */
typedef struct {
    Names numeric, text, targets;
    Names trials; /* the column of --trials, if it names one */
    bool text_target;
    bool binary;   /* the numeric variables are outcomes, read as 0 or 1 */
    char *success; /* the label that is 1, or NULL */
} Schema;

void schema_free(Schema *schema);
