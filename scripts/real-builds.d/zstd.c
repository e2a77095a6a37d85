// Compresses the start of a file with each kind of match finder, and prints each result's size and hash.

#include <stdio.h>
#include <string.h>
#include "zstd.h"

enum { ROOM = 4 << 20 };
static unsigned char plain[ROOM], packed[ZSTD_COMPRESSBOUND(ROOM)], unpacked[ROOM];

int main(int argc, char **argv) {
    FILE *file = fopen(argv[1], "rb");
    size_t size = file ? fread(plain, 1, ROOM, file) : 0;
    int levels[] = {-5, 1, 3, 5, 7, 9, 13, 16, 19};
    for (int i = 0; i < sizeof levels / sizeof *levels; i++) {
        size_t length = ZSTD_compress(packed, sizeof packed, plain, size, levels[i]);
        if (!size || ZSTD_isError(length) || ZSTD_decompress(unpacked, ROOM, packed, length) != size ||
            memcmp(plain, unpacked, size))
            return 1;
        unsigned hash = 0;
        for (size_t at = 0; at < length; at++) hash = hash * 31 + packed[at];
        printf("%d %zu %08x\n", levels[i], length, hash);
    }
}
