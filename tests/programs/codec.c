// Compresses and expands text, and checks it with CRC-32: bit-fields, tables, loops and libc.

#include <assert.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

struct token { unsigned distance : 12, length : 4, literal : 8; } __attribute__((packed));
struct text { char bytes[3000]; size_t size; };

static uint32_t table[256];

__attribute__((constructor)) static void fill_table(void) {
    for (uint32_t i = 0; i < 256; i++) {
        uint32_t c = i;
        for (int k = 0; k < 8; k++) c = c >> 1 ^ (c & 1 ? 0xedb88320 : 0);
        table[i] = c;
    }
}

APART uint32_t crc32(const char *p, size_t n) {
    uint32_t c = ~0u;
    while (n--) c = c >> 8 ^ table[(c ^ *p++) & 255];
    return ~c;
}

APART void append(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text->size += vsnprintf(text->bytes + text->size, sizeof text->bytes - text->size, format, arguments);
    va_end(arguments);
}

APART size_t compress(struct text text, struct token *out) {
    size_t count = 0;
    for (size_t at = 0; at < text.size; at += out[count++].length + 1) {
        struct token best = {0};
        for (size_t back = 1; back <= at; back++) {
            size_t n = 0;
            while (n < 15 && at + n + 1 < text.size && text.bytes[at + n] == text.bytes[at + n - back]) n++;
            if (n > best.length) best.length = n, best.distance = back;
        }
        best.literal = text.bytes[at + best.length];
        out[count] = best;
    }
    return count;
}

APART struct text expand(const struct token *in, size_t count) {
    struct text text = {0};
    for (; count--; in++) {
        for (int n = in->length; n--; text.size++) text.bytes[text.size] = text.bytes[text.size - in->distance];
        text.bytes[text.size++] = in->literal;
    }
    return text;
}

int main(void) {
    static struct token tokens[3000];
    struct text text = {0};
    append(&text, "%d%s%.0f", 123, "456", 789.0);
    assert(crc32(text.bytes, text.size) == 0xcbf43926);
    for (int n = 99; n; n--) append(&text, "%d bottles, %.2Lf litres\n", n, n * 0.75L);
    size_t count = compress(text, tokens);
    assert(count * sizeof *tokens < text.size / 2);
    struct text again = expand(tokens, count);
    assert(again.size == text.size && !memcmp(again.bytes, text.bytes, text.size));
}
