/* Fuzzes the code that edits a finished MP4, MOV or Matroska file, or a bitmap subtitle. */
#include "fuzz.h"

#include "decode/media/libav_compat.h"
#include "mux/bitmap_cues.h"
#include "mux/data_track.h"
#include "mux/h264_level_patch.h"
#include "mux/mov_language.h"
#include "mux/mov_spherical.h"
#include "util/file.h"

#include <libavutil/stereo3d.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TRACK_COUNT = 3 };

/* `file` is both the source clip and the output. */
static void patch_data_track(const AVFormatContext *output, GBytes *file, const AVStream *stream)
{
    const kf_media source = {
        .contents = file,
        .demuxer = &(AVFormatContext){ .iformat = av_find_input_format("mov") },
        .stream = stream,
    };
    if (!kf_can_copy_data_track(&source, stream))
        return;
    g_assert(kf_reserve_data_track(output->streams[stream->index], &source) == 0);
    const int code = kf_patch_data_track(output->pb, file, &source);
    g_assert(code == 0 || code == AVERROR_BUG);
}

/* Returns the number of bytes that it inserted. */
static size_t patch_stereo_mode(const AVFormatContext *output, const char *path)
{
    enum { STEREO_BOX_SIZE = 13 };
    const AVStereo3D stereo = { .type = AV_STEREO3D_TOPBOTTOM };
    g_assert(kf_stream_set_side_data(output->streams[0], AV_PKT_DATA_STEREO3D,
                                     (kf_span){ (const uint8_t *)&stereo, sizeof stereo }) == 0);
    avio_flush(output->pb);
    return kf_patch_mov_spherical(output, path) == 0 ? STEREO_BOX_SIZE : 0;
}

/* Returns the number of bytes that it inserted. */
static size_t patch_boxes(GBytes *file, const char *path)
{
    AVFormatContext *output = avformat_alloc_context();
    AVDictionary *options = nullptr;
    av_dict_set(&options, "truncate", "0", 0);
    g_assert(avio_open2(&output->pb, path, AVIO_FLAG_WRITE, nullptr, &options) == 0);
    for (int i = 0; i < TRACK_COUNT; i++) {
        AVStream *stream = avformat_new_stream(output, nullptr);
        stream->id = i + 1;
        stream->nb_frames = 1;
        av_dict_set(&stream->metadata, "language", "deu", 0);
        patch_data_track(output, file, stream);
    }
    g_assert(kf_patch_mov_languages(output, path) == 0);
    const size_t inserted_size = patch_stereo_mode(output, path);
    g_assert(avio_closep(&output->pb) == 0);
    av_dict_free(&options);
    avformat_free_context(output);
    return inserted_size;
}

static void patch_level(const char *path, const char *output_path)
{
    const kf_video_track track = {
        .muxer = &(kf_muxer){ .container = kf_find_container_format(output_path),
                              .output_path = output_path,
                              .rate = { 30, 1 } },
        .settings = &(kf_encoder_settings){ .size = { 1920, 1080 } },
    };
    kf_error err = {};
    g_assert(kf_patch_h264_level(&track, path, &err) == (err.status == KF_OK));
}

static void patch_bitmap_cue(const uint8_t *data, size_t size)
{
    g_autoptr(GByteArray) clearing_packet = g_byte_array_new();
    kf_update_pgs_clearing_packet(clearing_packet, data, size);
    g_autoptr(GByteArray) repeated = g_byte_array_new();
    kf_update_pgs_clearing_packet(repeated, clearing_packet->data, clearing_packet->len);
    g_assert(repeated->len == 0);
    g_autofree uint8_t *subpicture = g_memdup2(data, size);
    kf_limit_dvd_cue(subpicture, size, (int64_t)size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    patch_bitmap_cue(data, size);
    const int fd = memfd_create("video", MFD_CLOEXEC);
    g_assert(fd >= 0 && kf_write_all(fd, data, size) == 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(GBytes) file = g_bytes_new_static(data, size);
    const size_t inserted_size = patch_boxes(file, path);
    patch_level(path, "x.mp4");
    patch_level(path, "x.mkv");
    g_assert(lseek(fd, 0, SEEK_END) == (off_t)(size + inserted_size));
    close(fd);
    return 0;
}
