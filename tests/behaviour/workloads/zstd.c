/* Compresses standard input in many ways, prints a hash of each frame, and expands it again. */
#include <stdio.h>
#include <string.h>

typedef struct { const void *data; size_t size, position; } Buffer;
void *ZSTD_createCCtx(void), *ZSTD_createDCtx(void);
size_t ZSTD_CCtx_setParameter(void *, int, int);
size_t ZSTD_CCtx_loadDictionary(void *, const void *, size_t);
size_t ZSTD_DCtx_loadDictionary(void *, const void *, size_t);
size_t ZSTD_compress2(void *, void *, size_t, const void *, size_t);
size_t ZSTD_decompressStream(void *, Buffer *, Buffer *);
size_t ZDICT_trainFromBuffer(void *, size_t, const void *, const size_t *, unsigned);
unsigned ZSTD_isError(size_t);

enum { LEVEL = 100, LONG_DISTANCE = 160, CHECKSUM = 201, SAMPLES = 200, STEP = 5000 };
static unsigned char input[1 << 18], frame[1 << 19], output[1 << 18], dictionary[1 << 13];

static int round_trip(int level, size_t size, size_t dictionary_size) {
    void *compressor = ZSTD_createCCtx(), *expander = ZSTD_createDCtx();
    ZSTD_CCtx_setParameter(compressor, LEVEL, level);
    ZSTD_CCtx_setParameter(compressor, CHECKSUM, 1);
    ZSTD_CCtx_setParameter(compressor, LONG_DISTANCE, level % 4 == 0);
    ZSTD_CCtx_loadDictionary(compressor, dictionary, dictionary_size);
    ZSTD_DCtx_loadDictionary(expander, dictionary, dictionary_size);
    size_t length = ZSTD_compress2(compressor, frame, sizeof frame, input, size);
    if (ZSTD_isError(length)) return 0;

    unsigned hash = 0;
    for (size_t i = 0; i < length; i++) hash = hash * 31 + frame[i];
    printf("level %d: %zu bytes to %zu, hash %08x\n", level, size, length, hash);

    Buffer from = {frame, 0, 0}, to = {memset(output, 0, size), sizeof output, 0};
    while (from.position < length) {
        from.size = from.position + STEP < length ? from.position + STEP : length;
        if (ZSTD_isError(ZSTD_decompressStream(expander, &to, &from))) return 0;
    }
    return to.position == size && !memcmp(input, output, size);
}

int main(void) {
    size_t size = fread(input, 1, sizeof input, stdin), samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) samples[i] = size / SAMPLES;
    size_t trained = ZDICT_trainFromBuffer(dictionary, sizeof dictionary, input, samples, SAMPLES);
    if (ZSTD_isError(trained)) return 1;
    for (int level = -3; level <= 19; level++)
        if (!round_trip(level, size, 0) || !round_trip(level, 9000, trained)) return 1;
    puts("ok");
}
