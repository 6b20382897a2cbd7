// The whole command line, as a function.
#pragma once

#include "core/error.h"

// Prints the error as the one JSON document, if that is wanted, and gives exit code 2.
int refuse_in_json(bool wanted, const Error *error);

int shdiff_main(int count, char **arguments);
