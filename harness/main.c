#include "harness/cli/dispatch.h"

int main(int count, char **arguments) {
    return shdiff_main(count, arguments);
}
