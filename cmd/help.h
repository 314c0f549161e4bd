#pragma once

#include "cli.h"

/* Adds the options that any mode or family of the command takes. */
void command_list_options(const Command *command, OptionList *list);
/* The help of a command or, if `family` is not NULL, of one of its families. */
void help_write(const Command *command, const Estimator *family, Buffer *out);
