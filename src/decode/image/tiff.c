#include "decode/image/tiff.h"

#include "util/limits.h"

#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

typedef struct memory_stream {
    GBytes *file;
    toff_t offset;
    bool hit_eof;
} memory_stream;

static tmsize_t read_stream(thandle_t handle, void *out, tmsize_t size)
{
    memory_stream *stream = handle;
    const void *data = g_bytes_get_region(stream->file, 1, stream->offset, (size_t)size);
    stream->hit_eof |= !data;
    if (!data)
        return 0;
    memcpy(out, data, (size_t)size);
    stream->offset += (toff_t)size;
    return size;
}

static toff_t get_stream_size(thandle_t handle)
{
    return g_bytes_get_size(((memory_stream *)handle)->file);
}

static toff_t seek_stream(thandle_t handle, toff_t offset, int whence)
{
    memory_stream *stream = handle;
    stream->offset = offset + (whence == SEEK_CUR   ? stream->offset
                               : whence == SEEK_END ? get_stream_size(stream)
                                                    : 0);
    return stream->offset;
}

static int close_stream(thandle_t)
{
    return 0;
}

/* Returns rows in stored order, with premultiplied alpha. */
static VipsImage *read_rgba(TIFF *tiff, uint16_t orientation)
{
    uint32_t width = 0;
    uint32_t height = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    const size_t pixel_count = (size_t)width * height;
    uint32_t *pixels =
        pixel_count && pixel_count <= KF_MAX_INPUT_PIXELS ? calloc(pixel_count, KF_RGBA) : nullptr;
    VipsImage *image = nullptr;
    if (pixels && TIFFReadRGBAImageOriented(tiff, width, height, pixels, orientation, TRUE))
        image = vips_image_new_from_memory_copy(pixels, pixel_count * KF_RGBA, (int)width,
                                                (int)height, KF_RGBA, VIPS_FORMAT_UCHAR);
    free(pixels);
    return image;
}

static VipsImage *decode_tiff(TIFF *tiff)
{
    uint16_t orientation = ORIENTATION_TOPLEFT;
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
    AUTO_UNREF VipsImage *premultiplied = read_rgba(tiff, orientation);
    AUTO_UNREF VipsImage *straight = nullptr;
    AUTO_UNREF VipsImage *rounded = nullptr;
    VipsImage *image = nullptr;
    if (!premultiplied ||
        vips_unpremultiply(premultiplied, &straight, "max_alpha", 255.0, nullptr) ||
        vips_linear1(straight, &rounded, 1, 0.5, "uchar", TRUE, nullptr) ||
        vips_copy(rounded, &image, "interpretation", VIPS_INTERPRETATION_sRGB, nullptr))
        return nullptr;
    vips_image_set_int(image, VIPS_META_ORIENTATION, orientation);
    uint32_t icc_size = 0;
    const void *icc = nullptr;
    if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &icc_size, &icc))
        vips_image_set_blob_copy(image, VIPS_META_ICC_NAME, icc, icc_size);
    return image;
}

static TIFF *open_tiff(memory_stream *stream)
{
    /* Read-only, so the write callback is never called. */
    return TIFFClientOpen("", "rm", stream, read_stream, read_stream, seek_stream, close_stream,
                          get_stream_size, nullptr, nullptr);
}

VipsImage *kf_tiff_decode_tiled_planes(GBytes *file)
{
    memory_stream stream = { .file = file };
    TIFF *tiff = open_tiff(&stream);
    if (!tiff)
        return nullptr;
    uint16_t layout = PLANARCONFIG_CONTIG;
    TIFFGetField(tiff, TIFFTAG_PLANARCONFIG, &layout);
    VipsImage *image =
        TIFFIsTiled(tiff) && layout == PLANARCONFIG_SEPARATE ? decode_tiff(tiff) : nullptr;
    TIFFClose(tiff);
    return image;
}

static void fill_header(TIFF *tiff, kf_picture_header *header)
{
    uint16_t bits = 1;
    float x_density = 0;
    float y_density = 0;
    TIFFGetField(tiff, TIFFTAG_BITSPERSAMPLE, &bits);
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x_density);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y_density);
    header->depth = bits > 8 ? 16 : 8;
    header->pixel_aspect = kf_density_to_pixel_aspect(x_density, y_density);
}

bool kf_tiff_probe(GBytes *file, const char *name, kf_picture_header *header, kf_error *err)
{
    memory_stream stream = { .file = file };
    TIFF *tiff = open_tiff(&stream);
    uint16_t compression = COMPRESSION_NONE;
    if (tiff) {
        const uint32_t strile_count =
            TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
        for (uint32_t i = 0; i < strile_count && !stream.hit_eof; i++)
            stream.hit_eof = TIFFGetStrileOffset(tiff, i) + TIFFGetStrileByteCount(tiff, i) >
                             get_stream_size(&stream);
        TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression);
        fill_header(tiff, header);
        TIFFClose(tiff);
    }
    if (stream.hit_eof)
        return kf_fail_corrupt_image(err, name, KF_IMAGE_FORMAT_TIFF, KF_TRUNCATED_MESSAGE);
    return TIFFIsCODECConfigured(compression) ||
           kf_fail(err, KF_ERR_INPUT,
                   "%s: libtiff does not support compression type %d; export it with LZW or none",
                   name, compression);
}

static thread_local unsigned error_count;

static void count_error(thandle_t, const char *, const char *, va_list)
{
    error_count++;
}

void kf_tiff_install_error_handler(void)
{
    TIFFSetErrorHandlerExt(count_error);
}

unsigned kf_tiff_get_error_count(void)
{
    return error_count;
}
