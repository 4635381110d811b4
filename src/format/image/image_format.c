#include "format/image/image_format.h"

#include "format/png/chunks.h"
#include "util/byte_reader.h"
#include "util/path.h"

#define HAS_BRAND(file, brand) MATCHES_LITERAL(file, 4, "ftyp" brand)

bool kf_is_camera_raw(const char *path)
{
    return kf_has_extension(path, "3fr arw cr2 dcr dng erf iiq kdc mef mos nef nrw pef sr2 srw");
}

bool kf_is_heif_sequence(GBytes *file)
{
    return HAS_BRAND(file, "avis") || HAS_BRAND(file, "hevc") || HAS_BRAND(file, "msf1");
}

static bool is_heif(GBytes *file)
{
    return HAS_BRAND(file, "heic") || HAS_BRAND(file, "heix") || HAS_BRAND(file, "heim") ||
           HAS_BRAND(file, "heis") || HAS_BRAND(file, "mif1") || HAS_BRAND(file, "avif") ||
           kf_is_heif_sequence(file);
}

static bool is_bmp(GBytes *file)
{
    const uint32_t header_size = read_le(file, BMP_HEADER_SIZE_OFFSET, 4);
    return MATCHES_LITERAL(file, 0, "BM") && header_size >= BMP_OS2_HEADER_SIZE &&
           header_size <= 124;
}

/* TGA has no signature, so validate its header fields. */
static bool is_tga(GBytes *file)
{
    constexpr int COLOR_MAPPED = 1;
    constexpr int GREY = 3;
    const uint32_t has_color_map = read_le(file, TGA_COLOR_MAP_TYPE_OFFSET, 1);
    const uint32_t type = read_le(file, TGA_TYPE_OFFSET, 1) & ~(uint32_t)TGA_RLE_FLAG;
    const uint32_t depth = read_le(file, TGA_DEPTH_OFFSET, 1);
    return has_color_map <= 1 && type >= (has_color_map ? COLOR_MAPPED : COLOR_MAPPED + 1) &&
           type <= GREY &&
           (depth == 8 || depth == 15 || depth == 16 || depth == 24 || depth == 32) &&
           read_le(file, TGA_WIDTH_OFFSET, 2) && read_le(file, TGA_HEIGHT_OFFSET, 2);
}

/* The root element is svg. A document type declaration names the root, so its internal subset need
 * not be parsed. */
static bool is_svg(GBytes *file)
{
    constexpr size_t MAX_PROLOG_SIZE = 1 << 16;
    const size_t size = MIN(g_bytes_get_size(file), MAX_PROLOG_SIZE);
    size_t offset = MATCHES_LITERAL(file, 0, "\xef\xbb\xbf") ? 3 : 0;
    while (offset < size) {
        const char *terminator = MATCHES_LITERAL(file, offset, "<?")     ? "?>"
                                 : MATCHES_LITERAL(file, offset, "<!--") ? "-->"
                                                                         : nullptr;
        if (!terminator && !g_ascii_isspace(read_le(file, offset, 1)))
            break;
        while (terminator && offset < size &&
               !matches_bytes(file, offset, terminator, strlen(terminator)))
            offset++;
        offset += terminator ? strlen(terminator) : 1;
    }
    return MATCHES_LITERAL(file, offset, "<svg") || MATCHES_LITERAL(file, offset, "<!DOCTYPE svg");
}

kf_image_format kf_detect_image_format(GBytes *file)
{
    if (kf_png_has_signature(file))
        return KF_IMAGE_FORMAT_PNG;
    if (MATCHES_LITERAL(file, 0, "\xff\xd8\xff"))
        return KF_IMAGE_FORMAT_JPEG;
    if (MATCHES_LITERAL(file, 0, "RIFF") && MATCHES_LITERAL(file, 8, "WEBP"))
        return KF_IMAGE_FORMAT_WEBP;
    if (MATCHES_LITERAL(file, 0, "II*\0") || MATCHES_LITERAL(file, 0, "MM\0*") ||
        MATCHES_LITERAL(file, 0, "II+\0") || MATCHES_LITERAL(file, 0, "MM\0+"))
        return KF_IMAGE_FORMAT_TIFF;
    if (MATCHES_LITERAL(file, 0, "GIF87a") || MATCHES_LITERAL(file, 0, "GIF89a"))
        return KF_IMAGE_FORMAT_GIF;
    if (is_heif(file))
        return KF_IMAGE_FORMAT_HEIF;
    if (is_bmp(file))
        return KF_IMAGE_FORMAT_BMP;
    if (MATCHES_LITERAL(file, 0, "\xff\x0a") || MATCHES_LITERAL(file, 0, "\0\0\0\x0cJXL "))
        return KF_IMAGE_FORMAT_JXL;
    if (MATCHES_LITERAL(file, 0, "v/1\1"))
        return KF_IMAGE_FORMAT_EXR;
    if (MATCHES_LITERAL(file, 0, "SDPX") || MATCHES_LITERAL(file, 0, "XPDS"))
        return KF_IMAGE_FORMAT_DPX;
    if (MATCHES_LITERAL(file, 0, "%PDF-"))
        return KF_IMAGE_FORMAT_PDF;
    if (is_svg(file))
        return KF_IMAGE_FORMAT_SVG;
    return is_tga(file) ? KF_IMAGE_FORMAT_TGA : KF_IMAGE_FORMAT_UNKNOWN;
}

static const char *get_format_name(kf_image_format image_format)
{
    static const char *const names[] = {
        [KF_IMAGE_FORMAT_UNKNOWN] = "image",     [KF_IMAGE_FORMAT_PNG] = "PNG",
        [KF_IMAGE_FORMAT_JPEG] = "JPEG",         [KF_IMAGE_FORMAT_WEBP] = "WebP",
        [KF_IMAGE_FORMAT_TIFF] = "TIFF",         [KF_IMAGE_FORMAT_GIF] = "GIF",
        [KF_IMAGE_FORMAT_HEIF] = "HEIC or AVIF", [KF_IMAGE_FORMAT_BMP] = "BMP",
        [KF_IMAGE_FORMAT_TGA] = "TGA",           [KF_IMAGE_FORMAT_JXL] = "JPEG XL",
        [KF_IMAGE_FORMAT_EXR] = "EXR",           [KF_IMAGE_FORMAT_DPX] = "DPX",
        [KF_IMAGE_FORMAT_SVG] = "SVG",           [KF_IMAGE_FORMAT_PDF] = "PDF",
    };
    return names[image_format];
}

bool kf_fail_corrupt_image(kf_error *err, const char *name, kf_image_format image_format,
                           const char *cause)
{
    return kf_fail(err, KF_ERR_INPUT, "%s: corrupt or unsupported %s (%s); copy or export it again",
                   name, get_format_name(image_format), cause);
}
