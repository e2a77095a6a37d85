// Hashes pieces of a file, from one block to megabytes, and prints a hash of the hashes.

#include <stdio.h>
#include "blake3.h"

enum { ROOM = 2 << 20 };
static unsigned char plain[ROOM];

int main(int argc, char **argv) {
    FILE *file = fopen(argv[1], "rb");
    if (!file || fread(plain, 1, ROOM, file) != ROOM) return 1;
    for (size_t piece = 64; piece <= ROOM; piece *= 32)
        for (size_t done = 0; done < 200 * (size_t)ROOM / (piece < 4096 ? 4 : 1); done += piece) {
            blake3_hasher hasher;
            blake3_hasher_init(&hasher);
            blake3_hasher_update(&hasher, plain, piece);
            blake3_hasher_finalize(&hasher, plain, BLAKE3_OUT_LEN);
        }
    for (int i = 0; i < BLAKE3_OUT_LEN; i++) printf("%02x", plain[i]);
    puts("");
}
