#include <stdio.h>

int main(void) {
    unsigned most = 4294967295u, zero = 0;
    printf("%u %u\n", most + 3, zero - 1);
    return 0;
}
