#include "mux/h264_level_patch.h"

#include "format/container/ebml.h"
#include "format/h264/level.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The video is the first track. */
static kf_box find_codec_private(GBytes *file)
{
    enum { SEGMENT = 0x18538067, TRACKS = 0x1654ae6b, TRACK_ENTRY = 0xae, CODEC_PRIVATE = 0x63a2 };
    static const uint32_t path[] = { SEGMENT, TRACKS, TRACK_ENTRY, CODEC_PRIVATE };
    kf_box element = kf_box_get_root(file);
    for (size_t i = 0; i < G_N_ELEMENTS(path); i++)
        element = kf_ebml_find(file, element, path[i]);
    return element;
}

static kf_box find_avcc_box(GBytes *file)
{
    kf_box box = kf_box_find_sample_entry(file, (kf_box[KF_SAMPLE_ENTRY_DEPTH]){});
    box.data += KF_VISUAL_SAMPLE_ENTRY_SIZE;
    return kf_box_find(file, box, "avcC");
}

/* Sets the level of the avcC record, and of each SPS in it. Returns a libav result. */
static int raise_level(GBytes *file, kf_box box, const char *path, uint8_t level_idc)
{
    constexpr size_t LEVEL_OFFSET = 3; /* in both */
    constexpr size_t SPS_COUNT_OFFSET = 5;
    constexpr size_t LENGTH_SIZE = 2;
    if (box.data + SPS_COUNT_OFFSET >= box.end)
        return AVERROR_INVALIDDATA;
    if (read_be(file, box.data + LEVEL_OFFSET, 1) >= level_idc)
        return 0;
    const int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return AVERROR(errno);
    bool ok = pwrite(fd, &level_idc, 1, (off_t)(box.data + LEVEL_OFFSET)) == 1;
    size_t offset = box.data + SPS_COUNT_OFFSET + 1;
    for (uint32_t count = read_be(file, offset - 1, 1) % KF_H264_SPS_ID_COUNT;
         ok && count > 0 && offset + LENGTH_SIZE + LEVEL_OFFSET < box.end; count--) {
        ok = pwrite(fd, &level_idc, 1, (off_t)(offset + LENGTH_SIZE + LEVEL_OFFSET)) == 1;
        offset += LENGTH_SIZE + read_be(file, offset, LENGTH_SIZE);
    }
    const int code = ok ? 0 : errno;
    return AVERROR(close(fd) != 0 && ok ? errno : code);
}

bool kf_patch_h264_level(const kf_video_track *track, const char *path, kf_error *err)
{
    const kf_muxer *muxer = track->muxer;
    const int required_level =
        kf_h264_find_level(track->settings->size, track->settings->format,
                           (double)muxer->rate.num / muxer->rate.den, track->packet_sizes);
    const int level = required_level ? required_level : KF_H264_MAX_LEVEL;
    if (level >= KF_H264_FIRST_RARE_LEVEL)
        g_ptr_array_add(muxer->notes,
                        g_strdup_printf("%s: %s H.264 level %d.%d, which few players support; "
                                        "lower --size, --fps or --quality",
                                        muxer->output_path, required_level ? "needs" : "exceeds",
                                        level / 10, level % 10));
    /* libavformat copied the parameter sets before the first packet. */
    g_autoptr(GBytes) file = kf_file_read(path, err);
    if (!file)
        return false;
    const kf_box record =
        muxer->container->is_matroska ? find_codec_private(file) : find_avcc_box(file);
    return kf_muxer_check(muxer, raise_level(file, record, path, (uint8_t)level), err);
}
