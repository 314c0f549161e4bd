/* One component of a mixture, or one class of a classifier, as a model of its own family. */
#pragma once

#include "family/family.h"
#include "solve/component.h"

/* An all-zero Part is empty. */
typedef struct {
    Table table;
    Model model;
    size_t *places;         /* by the model's variable: its place among the mixture's */
    size_t numbers, labels; /* of its inputs */
    size_t density;         /* the output that has its log density */
} Part;

/* Gives each part the family, its own estimates, those that all share, and the rows that say how to read
 * data. */
bool parts_split(const Table *mixture, const char *family, const Names *components, Part *parts,
                 Error *error);
/* The reverse, for the estimates. */
void parts_join(const Part *parts, const Names *components, Table *mixture);

/* Loads the table afresh. `variables` are the mixture's; with NULL, they are the part's own. */
bool part_load(Part *part, const Names *variables, const Options *options, Use use, Error *error);
void part_free(Part *part);
/* Those that it reads or draws, be they numbers or labels. */
const Names *part_variables(const Part *part);

enum { DOUBLES_IN_TEXT = (sizeof(Text) + sizeof(double) - 1) / sizeof(double) };

/* The doubles that a query of the part needs. */
size_t part_room(const Part *part);
/* A query in that room, with the row's cells in the part's order. The row has no numbers for a plain draw. */
Query part_query(const Part *part, Observation row, double *room);
/* NaN if the part cannot tell. */
double part_log_density(const Part *part, const Query *query);

/* Refuses the options that parts of this family cannot follow. `whole` is a phrase such as "a mixture". */
bool parts_check_use(const Family *family, const char *whole, const Options *options, Error *error);
/* Appends the columns that the parts draw. One of labels has those of them all. */
void parts_name_draws(Model *model, const Part *parts, size_t count);
/* Draws into those columns, which begin at `first`. The query's scratch is the part's room. */
QueryStatus part_draw(const Part *part, const Model *whole, size_t first, const Query *query);
