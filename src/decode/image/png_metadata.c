#include "decode/image/png_metadata.h"

#include "decode/image/exif.h"
#include "format/png/chunks.h"
#include "format/png/decode.h"

#include <math.h>

constexpr double FIXED_POINT_SCALE = 100000.0;

/* `data` is nullptr for a chunk that is absent, has the wrong length or fails its CRC. */
typedef struct metadata_chunks {
    kf_png_chunk cicp, srgb, gamma, chromaticities, exif, density, animation, end;
    kf_png_chunk content_light, mastering_display;
} metadata_chunks;

static metadata_chunks find_chunks(GBytes *file)
{
    constexpr int ANY_LENGTH = -1;
    metadata_chunks found = { 0 };
    const struct {
        const char *type;
        int64_t size;
        kf_png_chunk *chunk;
    } expected[] = { { "cICP", 4, &found.cicp },          { "sRGB", 1, &found.srgb },
                     { "gAMA", 4, &found.gamma },         { "cHRM", 32, &found.chromaticities },
                     { "eXIf", ANY_LENGTH, &found.exif }, { "acTL", 8, &found.animation },
                     { "cLLI", 8, &found.content_light }, { "mDCV", 24, &found.mastering_display },
                     { "pHYs", 9, &found.density },       { "IEND", ANY_LENGTH, &found.end } };
    kf_png_chunk_iterator chunks = kf_png_iterate_chunks(file);
    for (kf_png_chunk chunk; kf_png_next_chunk(&chunks, &chunk);) {
        for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
            if (kf_png_chunk_has_type(&chunk, expected[i].type) && !expected[i].chunk->data &&
                (expected[i].size == ANY_LENGTH || expected[i].size == chunk.bytes) &&
                kf_png_chunk_has_valid_crc(&chunk))
                *expected[i].chunk = chunk;
        }
    }
    return found;
}

static int read_orientation(const kf_png_chunk *chunk)
{
    g_autoptr(GBytes) exif = g_bytes_new_static(chunk->data, chunk->bytes);
    return kf_exif_get_orientation(exif);
}

static double read_pixel_aspect(const kf_png_chunk *density)
{
    return density->data ? kf_density_to_pixel_aspect(kf_png_chunk_read_u32(density, 0),
                                                      kf_png_chunk_read_u32(density, 4))
                         : 0;
}

static double read_nits(const kf_png_chunk *chunk, size_t offset)
{
    return chunk->data ? kf_png_chunk_read_u32(chunk, offset) / KF_LUMINANCE_UNITS_PER_NIT : 0;
}

static GBytes *create_gamma_profile(const metadata_chunks *found)
{
    const uint32_t gamma = found->gamma.data ? kf_png_chunk_read_u32(&found->gamma, 0) : 0;
    double exponent = gamma ? FIXED_POINT_SCALE / gamma : 0;
    /* Programs write gamma 1/2.2 to mean sRGB. */
    if (fabs(exponent - 2.2) < 0.1)
        exponent = 0;
    kf_chromaticities chromaticities;
    bool has_chromaticities = found->chromaticities.data;
    for (size_t i = 0; has_chromaticities && i < 8; i++) {
        const double value =
            kf_png_chunk_read_u32(&found->chromaticities, 4 * i) / FIXED_POINT_SCALE;
        chromaticities.xy[i / 2][i % 2] = value;
        has_chromaticities = value <= 1 && (value > 0 || i >= 2);
    }
    return kf_profile_from_gamma(exponent, has_chromaticities ? &chromaticities : nullptr);
}

static bool choose_color_space(const metadata_chunks *found, const kf_png_header *png,
                               const char *name, kf_color_space *color, kf_error *err)
{
    const uint8_t *cicp = found->cicp.data;
    kf_color_model model = KF_MODEL_RGB;
    if (cicp) {
        if (!cicp[3])
            return kf_fail(err, KF_ERR_INPUT,
                           "%s: has narrow-range samples (cICP); export it in full range", name);
        if (!kf_color_space_from_cicp((kf_cicp){ .primaries = cicp[0], .transfer = cicp[1] }, name,
                                      color, err))
            return false;
    } else if (png->icc) {
        color->icc = g_bytes_ref(png->icc);
        model = png->is_grey ? KF_MODEL_GREY : KF_MODEL_RGB;
    } else if (!found->srgb.data) {
        color->icc = create_gamma_profile(found);
    }
    kf_color_space_resolve(color, model);
    return true;
}

bool kf_png_read_metadata(GBytes *file, const char *name, kf_picture_header *header, kf_error *err)
{
    kf_png_header png;
    if (!kf_png_read_header(file, name, &png, err))
        return false;
    const metadata_chunks found = find_chunks(file);
    *header = (kf_picture_header){
        .image_format = KF_IMAGE_FORMAT_PNG,
        .stored_size = png.size,
        .depth = png.depth,
        .orientation = read_orientation(&found.exif),
        .pixel_aspect = read_pixel_aspect(&found.density),
        .light_levels = { .max_content = read_nits(&found.content_light, 0),
                          .max_frame_average = read_nits(&found.content_light, 4),
                          .mastering_peak =
                              read_nits(&found.mastering_display, KF_MASTERING_PEAK_OFFSET) },
        .is_animated = found.animation.data && kf_png_chunk_read_u32(&found.animation, 0) > 1,
    };
    const bool ok = found.end.data ? choose_color_space(&found, &png, name, &header->color, err)
                                   : kf_fail_corrupt_image(err, name, KF_IMAGE_FORMAT_PNG,
                                                           KF_TRUNCATED_MESSAGE);
    g_bytes_unref(png.icc);
    return ok;
}
