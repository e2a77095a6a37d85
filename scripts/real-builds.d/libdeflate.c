// Compresses the start of a file with each kind of match finder, expands it often, and prints checksums.

#include <stdio.h>
#include <string.h>
#include "libdeflate.h"

enum { ROOM = 4 << 20 };
static unsigned char plain[ROOM], packed[2 * ROOM], unpacked[ROOM];

int main(int argc, char **argv) {
    FILE *file = fopen(argv[1], "rb");
    size_t size = file ? fread(plain, 1, ROOM, file) : 0;
    struct libdeflate_decompressor *reader = libdeflate_alloc_decompressor();
    int levels[] = {1, 4, 6, 9, 10};
    for (int i = 0; i < sizeof levels / sizeof *levels; i++) {
        struct libdeflate_compressor *writer = libdeflate_alloc_compressor(levels[i]);
        size_t length = libdeflate_zlib_compress(writer, plain, size, packed, sizeof packed);
        for (int round = 0; round < 16; round++)
            if (!size || libdeflate_zlib_decompress(reader, packed, length, unpacked, size, NULL) ||
                memcmp(plain, unpacked, size))
                return 1;
        printf("%d %zu %08x\n", levels[i], length, libdeflate_crc32(0, packed, length));
    }
}
