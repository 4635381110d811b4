#include "source/clip_detection.h"

#include "decode/image/image_truncation.h"
#include "format/image/image_format.h"
#include "format/png/chunks.h"
#include "util/byte_reader.h"
#include "util/file.h"
#include "util/path.h"

/* M2TS has a 4-byte timestamp before each packet. */
static bool is_transport_stream(GBytes *file, size_t prefix_size)
{
    enum { PACKET_SIZE = 188, PROBE_PACKET_COUNT = 5 };
    bool has_sync_bytes = true;
    for (size_t i = 0; i < PROBE_PACKET_COUNT; i++)
        has_sync_bytes &=
            MATCHES_LITERAL(file, prefix_size + i * (prefix_size + PACKET_SIZE), "\x47");
    return has_sync_bytes;
}

static bool has_video_signature(GBytes *file)
{
    return MATCHES_LITERAL(file, 4, "ftyp") || MATCHES_LITERAL(file, 4, "moov") ||
           MATCHES_LITERAL(file, 4, "mdat") ||
           MATCHES_LITERAL(file, 4, "wide") ||             /* MP4 and QuickTime */
           MATCHES_LITERAL(file, 0, "\x1a\x45\xdf\xa3") || /* Matroska and WebM */
           (MATCHES_LITERAL(file, 0, "RIFF") && MATCHES_LITERAL(file, 8, "AVI ")) ||
           MATCHES_LITERAL(file, 0, "\0\0\1\xba") ||
           MATCHES_LITERAL(file, 0, "\0\0\1\xb3") ||       /* MPEG-1 and MPEG-2 */
           MATCHES_LITERAL(file, 0, "\0\0\0\1") ||         /* H.264 and HEVC Annex B */
           MATCHES_LITERAL(file, 0, "\x30\x26\xb2\x75") || /* ASF */
           MATCHES_LITERAL(file, 0, "\x06\x0e\x2b\x34") || /* MXF */
           MATCHES_LITERAL(file, 0, "FLV\1") || MATCHES_LITERAL(file, 0, "OggS") ||
           MATCHES_LITERAL(file, 0, "YUV4MPEG2 ") || MATCHES_LITERAL(file, 0, "DKIF") ||
           MATCHES_LITERAL(file, 0, "nut/multimedia") || is_transport_stream(file, 0) ||
           is_transport_stream(file, 4);
}

bool kf_is_video(const char *path)
{
    g_autoptr(GBytes) file = kf_file_try_read(path);
    if (!file || kf_detect_image_format(file) != KF_IMAGE_FORMAT_UNKNOWN ||
        MATCHES_LITERAL(file, 8, "crx ")) /* Canon CR3 */
        return false;
    return has_video_signature(file) || kf_has_extension(path, KF_VIDEO_EXTENSIONS);
}

static bool is_animated_png(GBytes *file)
{
    kf_png_chunk_iterator chunks = kf_png_iterate_chunks(file);
    for (kf_png_chunk chunk;
         kf_png_next_chunk(&chunks, &chunk) && !kf_png_chunk_has_type(&chunk, "IDAT");) {
        if (kf_png_chunk_has_type(&chunk, "acTL") && chunk.bytes == 8)
            return kf_png_chunk_read_u32(&chunk, 0) > 1;
    }
    return false;
}

static bool is_animated_webp(GBytes *file)
{
    enum { FLAGS = 20, ANIMATION = 2 };
    return MATCHES_LITERAL(file, 12, "VP8X") && (read_le(file, FLAGS, 1) & ANIMATION);
}

bool kf_is_animation(const char *path)
{
    g_autoptr(GBytes) file = kf_file_try_read(path);
    const kf_image_format format = file ? kf_detect_image_format(file) : KF_IMAGE_FORMAT_UNKNOWN;
    return (format == KF_IMAGE_FORMAT_PNG && is_animated_png(file)) ||
           (format == KF_IMAGE_FORMAT_WEBP && is_animated_webp(file)) ||
           (format == KF_IMAGE_FORMAT_GIF && kf_gif_count_frames(file) > 1);
}
