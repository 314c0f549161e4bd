/* Models as CSV: a table for each group, between `format` and `end`. */
#pragma once

#include "io/grid.h"
#include "io/output.h"
#include "io/stream.h"
#include "table/shelf.h"

/* An all-zero ModelFile is empty. One without groups has one table, whose key is empty. */
typedef struct {
    const char *name;
    Names key_names;
    Names keys;    /* each is its parts with NULs between */
    Table *tables; /* with a shelf, just the first */
    Names *strings;
    Entry *entries;
    Shelf *shelf; /* of a large model with groups, if its reader `shelves` */
    Table common; /* with a shelf: the entries that belong to every group */
} ModelFile;

void model_file_free(ModelFile *file);
/* Takes a group from the shelf. It is thread-safe. The table borrows the file's strings. */
bool model_file_fetch(const ModelFile *file, size_t group, Table *table, Error *error);
/* Replaces `file` with one that holds a copy of the table. */
void model_file_of_table(ModelFile *file, const char *name, const Table *table);
/* A key's parts with commas between, for a message. Uses and returns `into`'s string. */
const char *key_shown(Text key, Buffer *into);
/* Puts the file's name, and the group if there is one, before an error. Returns false. */
bool model_file_blame(const ModelFile *file, size_t group, Error *error);
/* The same, but it leaves an error of usage as it is, since the model is not at fault. */
bool model_file_blame_unless_usage(const ModelFile *file, size_t group, Error *error);

/* Reads the models of a stream one by one. prml-score's output reads as the family "scores". */
typedef struct {
    Stream stream;
    char delimiter;
    bool shelves; /* its user can take a group at a time */
    Grid grid;
    double *values; /* by record: its value if that is a plain number, or else NaN */
    size_t values_capacity;
    size_t record, line, models;
} ModelReader;

/* Call model_reader_close even if this fails. */
bool model_reader_open(ModelReader *reader, const char *path, Error *error);
/* Replaces `file`, unless the stream has ended. A stream without any model is an error. */
Supply model_reader_next(ModelReader *reader, ModelFile *file, Error *error);
void model_reader_close(ModelReader *reader);

/* A table's strings as cells, each with its comma. */
typedef struct {
    Buffer source; /* the strings that these are of */
    Buffer text;
    size_t *starts; /* by string, and then the end */
    size_t count, capacity, longest;
} SpelledCells;

/* Writes one model. Nothing reaches the output before the first table does. */
typedef struct {
    Output *output; /* NULL if the rows are to stay in `text` */
    const Names *key_names;
    ParameterLookup *declared; /* for model_write_table, which chooses the format by its first table */
    Buffer text;
    bool begun;
    SpelledCells cells;
    Buffer ending; /* of each row of a table: its key */
} ModelWriter;

/* The earliest format that has all of the table's parameters. */
int model_format_of(const Table *table, ParameterLookup *declared);
/* Sets up a writer for later tables of a model that `leader` has begun. It has no output. */
void model_writer_follow(ModelWriter *writer, const ModelWriter *leader);
/* The header row alone. */
void model_write_header(ModelWriter *writer);
/* The family's row, if the table has one, and the entries. */
bool model_write_rows(ModelWriter *writer, Text key, const Table *table, Error *error);
/* The same, after the header and `format` if nothing has been written. */
bool model_write_table(ModelWriter *writer, Text key, const Table *table, Error *error);
/* Writes `end` and flushes. */
bool model_write_end(ModelWriter *writer, Error *error);
void model_writer_free(ModelWriter *writer);
