#include "decode/image/metadata_blocks.h"

#include "decode/image/exif.h"
#include "decode/image/heif_module.h"
#include "format/png/chunks.h"
#include "util/byte_reader.h"
#include "util/module.h"

/* If *out is nullptr and `block` starts with `prefix`, sets *out to the rest of the block. */
static void extract_after_prefix(GBytes **out, GBytes *block, const char *prefix, size_t size)
{
    if (!*out && block && matches_bytes(block, 0, prefix, size))
        *out = slice_bytes(block, size, g_bytes_get_size(block) - size);
}
#define EXTRACT_AFTER_PREFIX(out, block, literal)                                                  \
    extract_after_prefix(out, block, literal, sizeof(literal) - 1)

/* The JPEG APP1 prefix, which some programs also write in other formats. */
#define EXIF_PREFIX "Exif\0\0"

static void extract_exif(kf_metadata *metadata, GBytes *block)
{
    EXTRACT_AFTER_PREFIX(&metadata->exif, block, EXIF_PREFIX);
    EXTRACT_AFTER_PREFIX(&metadata->exif, block, "");
}

static void find_in_jpeg(GBytes *file, kf_metadata *metadata)
{
    for (size_t offset = JPEG_FIRST_SEGMENT_OFFSET; is_jpeg_header_segment(file, offset);
         offset = skip_jpeg_segment(file, offset)) {
        const size_t data = offset + JPEG_SEGMENT_HEADER_SIZE;
        g_autoptr(GBytes) block =
            MATCHES_LITERAL(file, offset, "\xff\xe1")
                ? slice_bytes(file, data, skip_jpeg_segment(file, offset) - data)
                : nullptr;
        EXTRACT_AFTER_PREFIX(&metadata->exif, block, EXIF_PREFIX);
        EXTRACT_AFTER_PREFIX(&metadata->xmp, block, "http://ns.adobe.com/xap/1.0/\0");
    }
}

static void find_in_webp(GBytes *file, kf_metadata *metadata)
{
    constexpr int FIRST_CHUNK_OFFSET = 12;
    constexpr int CHUNK_HEADER_SIZE = 8;
    for (size_t offset = FIRST_CHUNK_OFFSET; offset < g_bytes_get_size(file);) {
        const size_t size = read_le(file, offset + 4, 4);
        g_autoptr(GBytes) block = slice_bytes(file, offset + CHUNK_HEADER_SIZE, size);
        if (MATCHES_LITERAL(file, offset, "EXIF"))
            extract_exif(metadata, block);
        else if (MATCHES_LITERAL(file, offset, "XMP "))
            EXTRACT_AFTER_PREFIX(&metadata->xmp, block, "");
        offset += CHUNK_HEADER_SIZE + size + size % 2;
    }
}

/* The zeros in the iTXt prefixes mean uncompressed, with no language tag. */
static void find_in_png(GBytes *file, kf_metadata *metadata)
{
    const uint8_t *start = g_bytes_get_data(file, nullptr);
    kf_png_chunk_iterator chunks = kf_png_iterate_chunks(file);
    for (kf_png_chunk chunk; kf_png_next_chunk(&chunks, &chunk);) {
        g_autoptr(GBytes) block = slice_bytes(file, (size_t)(chunk.data - start), chunk.bytes);
        if (kf_png_chunk_has_type(&chunk, "eXIf")) {
            extract_exif(metadata, block);
        } else if (kf_png_chunk_has_type(&chunk, "tEXt")) {
            EXTRACT_AFTER_PREFIX(&metadata->description, block, "Description\0");
        } else if (kf_png_chunk_has_type(&chunk, "iTXt")) {
            EXTRACT_AFTER_PREFIX(&metadata->description, block, "Description\0\0\0\0\0");
            EXTRACT_AFTER_PREFIX(&metadata->xmp, block, "XML:com.adobe.xmp\0\0\0\0\0");
        }
    }
}

static void find_in_heif(GBytes *file, kf_metadata *metadata)
{
    kf_error ignored; /* reported later, when the image is probed */
    const kf_heif_module *heif = kf_module_load("heif", &ignored);
    if (!heif)
        return;
    metadata->xmp = heif->read_metadata(file, "mime");
    g_autoptr(GBytes) block = heif->read_metadata(file, "Exif");
    if (!block)
        return;
    const size_t start = 4 + (size_t)read_be(block, 0, 4);
    g_autoptr(GBytes) exif = slice_bytes(block, start, g_bytes_get_size(block) - start);
    extract_exif(metadata, exif);
}

kf_metadata kf_metadata_find(GBytes *file)
{
    kf_metadata metadata = { 0 };
    switch (kf_detect_image_format(file)) {
    case KF_IMAGE_FORMAT_JPEG:
        find_in_jpeg(file, &metadata);
        break;
    case KF_IMAGE_FORMAT_WEBP:
        find_in_webp(file, &metadata);
        break;
    case KF_IMAGE_FORMAT_PNG:
        find_in_png(file, &metadata);
        break;
    case KF_IMAGE_FORMAT_HEIF:
        find_in_heif(file, &metadata);
        break;
    case KF_IMAGE_FORMAT_TIFF:
        metadata.exif = g_bytes_ref(file);
        metadata.xmp = kf_exif_get_bytes(file, KF_EXIF_XMP);
        break;
    default:
        break;
    }
    return metadata;
}

void kf_metadata_release(kf_metadata *metadata)
{
    g_clear_pointer(&metadata->exif, g_bytes_unref);
    g_clear_pointer(&metadata->xmp, g_bytes_unref);
    g_clear_pointer(&metadata->description, g_bytes_unref);
}
