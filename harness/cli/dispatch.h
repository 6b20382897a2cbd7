// The whole command line, as a function.
#pragma once

int shdiff_main(int count, char **arguments);
