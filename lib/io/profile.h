/* What the first rows show of a column. */
#pragma once

#include "io/sample.h"

typedef struct {
    unsigned kinds;   /* a bit for each CellKind seen up to the first number */
    char example[64]; /* the start of the first text cell */
    char last[64];    /* that of the sample's last cell */
    bool formatted;   /* that text is all formatted numbers */
    bool counts_rows; /* it runs 0, 1, 2 or 1, 2, 3 */
    bool literal;     /* --literal names it */
} Profile;

/* `with_first` says that the sample's first record is a row. */
void profile_column(Profile *profile, const Sample *sample, const ReadOptions *options, size_t column,
                    bool with_first);

static inline bool profile_holds(const Profile *profile, CellKind kind) { return profile->kinds >> kind & 1; }

static inline bool profile_is_textual(const Profile *profile)
{
    return profile_holds(profile, CELL_TEXT) && !profile_holds(profile, CELL_NUMBER);
}
