// Encodes a drawn picture with and without loss, decodes it often, and prints each result's size and hash.

#include <stdio.h>
#include "src/webp/decode.h"
#include "src/webp/encode.h"

enum { SIDE = 1024, STRIDE = 3 * SIDE };
static uint8_t picture[SIDE * STRIDE], decoded[SIDE * STRIDE];

int main(void) {
    uint32_t noise = 1;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < STRIDE; x++) {
            noise = noise * 1664525 + 1013904223;
            picture[y * STRIDE + x] = (x * x + 9 * y * y >> 11 + x % 3) + (noise >> 29) + (x / 96 ^ y / 32) * 5;
        }
    for (int quality = 30; quality <= 120; quality += 30) {
        uint8_t *packed;
        size_t length = quality > 100 ? WebPEncodeLosslessRGB(picture, SIDE, SIDE / 4, STRIDE, &packed)
                                      : WebPEncodeRGB(picture, SIDE, SIDE, STRIDE, quality, &packed);
        for (int round = 0; round < 8; round++)
            if (!WebPDecodeRGBInto(packed, length, decoded, sizeof decoded, STRIDE)) return 1;
        unsigned hash = 0;
        for (size_t at = 0; at < sizeof decoded; at++) hash = hash * 31 + decoded[at];
        printf("%d %zu %08x\n", quality, length, hash);
    }
}
