/* Fuzzes the container and packet parsers that run before, or instead of, libavformat's. */
#include "fuzz.h"

#include "audio/framing.h"
#include "decode/media/packet_check.h"
#include "decode/media/stream_tail.h"
#include "format/container/container.h"
#include "format/container/ebml.h"
#include "format/container/mpeg_systems.h"
#include "format/container/part_box.h"
#include "fs/ownership.h"
#include "source/clip_detection.h"
#include "util/file.h"

#include <sys/mman.h>
#include <unistd.h>

static void check_file_detection(kf_span contents)
{
    const int fd = memfd_create("clip", MFD_CLOEXEC);
    g_assert(fd >= 0 && kf_write_all(fd, contents.data, contents.size) == 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    const bool is_video = kf_is_video(path);
    const bool is_animation = kf_is_animation(path);
    g_assert(!is_video || !is_animation);
    kf_is_own_output(path);
    close(fd);
}

static kf_box check_child(kf_box parent, kf_box child)
{
    g_assert(!child.end || (child.start >= parent.data && child.data > child.start &&
                            child.data <= child.end && child.end <= parent.end));
    return child;
}

static void check_element_search(GBytes *file)
{
    static const uint32_t ids[] = { 0x18538067, 0x1654ae6b, 0xae, 0x63a2 };
    static const char *const types[] = { "moov", "trak", "mdia", "minf", "stbl", "stsd" };
    kf_box element = kf_box_get_root(file), box = element;
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
        element = check_child(element, kf_ebml_find(file, element, ids[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        box = check_child(box, kf_box_find(file, box, types[i]));
}

/* A mock demuxer whose only packet is the whole file. */
static int read_only_packet(kf_media *media)
{
    if (media->packet->data)
        return AVERROR_EOF;
    size_t size = 0;
    const void *data = g_bytes_get_data(media->contents, &size);
    g_assert(av_new_packet(media->packet, (int)size) == 0);
    memcpy(media->packet->data, data, size);
    media->packet->pos = 0;
    return 0;
}

static void check_last_audio_frame(GBytes *file, enum AVCodecID codec)
{
    kf_media media = {
        .type = AVMEDIA_TYPE_AUDIO,
        .contents = file,
        .demuxer =
            &(AVFormatContext){ .iformat = &(AVInputFormat){ .name = avcodec_get_name(codec) } },
        .stream = &(AVStream){ .codecpar = &(AVCodecParameters){ .codec_id = codec } },
        .packet = av_packet_alloc()
    };
    kf_stream_tail *tail = kf_stream_tail_create(&media);
    g_assert(kf_stream_tail_read(tail, &media, read_only_packet) == 0 || media.has_partial_packet);
    kf_stream_tail_destroy(tail);
    av_packet_free(&media.packet);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    constexpr int video_pid = 0x100;
    g_autoptr(GBytes) file = g_bytes_new_static(data, size);
    check_file_detection((kf_span){ data, size });
    check_element_search(file);
    g_assert(kf_check_container(file) <= KF_CONTAINER_CORRUPT);
    kf_ts_inspect_ending(file, video_pid);
    kf_ts_has_packet_loss(file, video_pid, 0, size);
    kf_ps_has_partial_packet(file);
    g_assert(kf_read_part_start(file) >= 0);

    g_assert(kf_get_audio_tag_size(data, size) >= 0);
    check_last_audio_frame(file, AV_CODEC_ID_AAC);
    check_last_audio_frame(file, AV_CODEC_ID_AC3);
    const size_t config_size = MIN(size / 2, 23);
    for (kf_codec codec = 0; codec <= KF_CODEC_OTHER; codec++)
        kf_packet_is_well_framed(codec, (kf_span){ data, config_size },
                                 (kf_span){ data + config_size, size - config_size });
    return 0;
}
