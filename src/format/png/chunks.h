/* Iterates over PNG chunks without decoding them. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct kf_png_chunk {
    const uint8_t *type, *data;
    uint32_t bytes;
} kf_png_chunk;

typedef struct kf_png_chunk_iterator {
    const uint8_t *next, *end;
} kf_png_chunk_iterator;

bool kf_png_has_signature(GBytes *file);

/* The iterator is empty if the signature is missing. */
kf_png_chunk_iterator kf_png_iterate_chunks(GBytes *file);
/* Returns false after IEND or at a truncated chunk. */
bool kf_png_next_chunk(kf_png_chunk_iterator *chunks, kf_png_chunk *chunk);

bool kf_png_chunk_has_type(const kf_png_chunk *chunk, const char type[4]);
bool kf_png_chunk_has_valid_crc(const kf_png_chunk *chunk);
/* Reads a big-endian 32-bit integer at `offset` in the chunk data. */
uint32_t kf_png_chunk_read_u32(const kf_png_chunk *chunk, size_t offset);

/* True if the chunks run from IHDR to IEND, the IDATs are consecutive and every CRC is valid. */
bool kf_png_has_valid_structure(GBytes *file);

/* True if the file has a tEXt chunk with `keyword` and `text`; nullptr matches any text. */
bool kf_png_has_text(const char *path, const char *keyword, const char *text);

/* The tEXt Software value that identifies our output. Unversioned, so output is reproducible. */
#define KF_PNG_SOFTWARE "kfade-render"

/* True if `path` exists and lacks that Software tag. */
bool kf_png_lacks_software_tag(const char *path);
