/* Writes rows of data with an ensemble's results appended: for predictions, --cv, --online and prml-sample
 * --at. */
#pragma once

#include "driver/ensemble.h"
#include "driver/task.h"
#include "io/reader.h"

typedef struct {
    Task *task;
    Ensemble ensemble;
    const Generator *generator; /* set for draws, which are made in order */
    uint64_t draws;
    uint64_t stream; /* from the targets' names, so that a chain of draws may use one seed */
    /* If set, the batches' derived rows have this schema, and their targets are appended too. */
    const Schema *observed;
    const Schema *held_out; /* the same, if the members were fitted to these rows and are to leave each out */
    const char *precision;  /* the column of precision weights, where no member is there to name it yet */
    Names columns;          /* of the first input */
    Names respelled;        /* this input's, with that of the precision weights as the model has it */
    Indexes passed;         /* by output column: this input's */
    size_t *filled;         /* --impute: by this input's column, its place among the numbers, or NOT_FOUND */
    bool begun;
    Tally lacking, unknown, aliased, new_levels;
} Appender;

typedef struct {
    size_t count, first;
} SheetCount;

/* One block's output. An all-zero Sheet is ready for use. */
typedef struct {
    Buffer text;
    Workspace workspace;
    bool verbatim;  /* its records are copied as they are */
    size_t skipped; /* so many of the batch's skipped records are written */
    SheetCount lacking, unknown, aliased, new_levels;
    SheetCount failed; /* the text ends before this row, and the query has its error */
} Sheet;

/* Before each input's rows; writes the header for the first. `numbers` matters only under --impute. */
bool appender_open(Appender *appender, const Layout *layout, const Indexes *numbers, Error *error);
/* In its place, if the rows are only to be answered. */
void appender_bind(Appender *appender, const Layout *layout);
/*
 * members[row] is the row's member of the ensemble, or NO_LABEL. NULL means the first for every row. It is
 * thread-safe, unless it draws.
 */
void appender_format(Appender *appender, const Block *block, const uint32_t *members, Sheet *sheet);
/* The same, a row at a time. A row whose member is NO_ANSWER gets empty cells, and counts for no warning. */
#define NO_ANSWER (NO_LABEL - 1)
void appender_begin_sheet(const Appender *appender, const Block *block, Sheet *sheet);
void appender_format_row(Appender *appender, const Block *block, size_t row, uint32_t index, Sheet *sheet);
/* Leaves the row's results in the sheet's query, and writes nothing. NULL if there are none; the sheet notes
 * why. */
const Member *appender_answer(Appender *appender, const Block *block, size_t row, uint32_t index,
                              Sheet *sheet);
/* Writes the sheet. If a row has failed, that is the error, after the rows before it. */
bool appender_commit(Appender *appender, const Block *block, Sheet *sheet, Error *error);
void appender_report(const Appender *appender);
void appender_free(Appender *appender);
void sheet_free(Sheet *sheet);
