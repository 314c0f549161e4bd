#include "option/column_options.h"

/* clang-format off */
static const Option column_rows[] = {
    {"columns", 'x', "LIST", &option_list, "the variables, by name, position, range or pattern",
     OPTION_AT(column, columns)},
    {"exclude", 'X', "LIST", &option_list, "leave these columns out",
     OPTION_AT(column, exclude)},
    {"target", 'y', "LIST", &option_list, "the label or target columns",
     OPTION_AT(column, target), .claims = ROLE_TARGET},
    {"weights", 'w', "COL", &option_column, "weight k counts as k copies of the row",
     OPTION_AT(column, weights), .claims = ROLE_WEIGHT},
    {"group", 'g', "LIST", &option_list, "treat the rows of each distinct key apart",
     OPTION_AT(column, group)},
    {"success", 0, "LABEL", &option_label, "the outcome that counts as 1",
     OPTION_AT(column, success), .record = OPTION_CARRIED},
    {"trials", 0, "COL|N", &option_column_or_count, "the number of trials in a row",
     OPTION_AT(column, trials), .claims = ROLE_TRIALS, .record = OPTION_CARRIED},
    {"exposure", 0, "COL", &option_column, "how long, or how much, each row was watched",
     OPTION_AT(column, exposure), .claims = ROLE_EXPOSURE, .record = OPTION_CARRIED},
};
/* clang-format on */

const OptionGroup column_option_group = {OPTION_TABLE(column, column_rows), SECTION_COLUMNS};
