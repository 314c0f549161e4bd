#pragma once

#include "cli.h"

/* Whether any mode or family of the command takes the option. */
bool command_takes(const Command *command, const char *option);
/* The help of a command or, if `family` is not NULL, of one of its families. */
void help_write(const Command *command, const Estimator *family, Buffer *out);
