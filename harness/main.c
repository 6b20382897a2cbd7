#include "harness/dispatch.h"

int main(int count, char **arguments) {
    return shdiff_main(count, arguments);
}
