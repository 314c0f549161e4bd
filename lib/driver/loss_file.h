/* The matrix of --loss: true classes down the first column, and decisions along the header. */
#pragma once

#include "driver/task.h"

/* Completes the option, if it was given. */
bool loss_file_read(Task *task, Error *error);
