/* Finding a file's first record and a sample of the rows below it, without waiting for more than that needs.
 */
#pragma once

#include "io/layout.h"

/* Set the first four members and the sample's options, and leave the rest zero. */
typedef struct {
    Layout *layout;
    Stream *stream;
    const Expectation *expected;
    char delimiter;      /* as given, or 0 until the sample has shown it */
    size_t first_length; /* of the first record, which starts the sample's text; 0 if there is none */
    Sample sample;
    Buffer comment;
} Top;

/* Sets the layout's lines, delimiter and `has_header`, and leaves the stream at the first row of data. */
bool top_read(Top *top, Error *error);
/* Once the columns are named: warns of lines that could have been meant otherwise. */
void top_report(Top *top, const Reporter *reporter);
void top_free(Top *top);
