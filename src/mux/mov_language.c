#include "mux/mov_language.h"

#include "format/container/boxes.h"
#include "util/file.h"

/* Three letters of 5 bits each, or 0. */
static unsigned pack_language(const AVStream *stream)
{
    const AVDictionaryEntry *tag = av_dict_get(stream->metadata, "language", nullptr, 0);
    unsigned code = 0;
    for (int i = 0; tag && i < 3; i++)
        code = code << 5 | (unsigned)(tag->value[i] - 'a' + 1);
    return code;
}

int kf_patch_mov_languages(const AVFormatContext *context, const char *path)
{
    constexpr uint32_t UNSPECIFIED = 0x7fff;
    constexpr size_t OFFSET_FROM_END = 4; /* of mdhd */
    avio_flush(context->pb);
    g_autoptr(GBytes) file = kf_file_try_read(path);
    if (!file)
        return AVERROR(EIO);
    kf_box remaining = kf_box_find(file, kf_box_get_root(file), "moov");
    for (unsigned i = 0; i < context->nb_streams; i++) {
        /* A stream without packets has no track. */
        if (!context->streams[i]->nb_frames)
            continue;
        const kf_box track = kf_box_find(file, remaining, "trak");
        const kf_box header = kf_box_find(file, kf_box_find(file, track, "mdia"), "mdhd");
        if (!header.end)
            break;
        remaining.data = track.end;
        const unsigned code = pack_language(context->streams[i]);
        const size_t offset = header.end - OFFSET_FROM_END;
        if (!code || read_be(file, offset, 2) != UNSPECIFIED)
            continue;
        const int64_t result = avio_seek(context->pb, (int64_t)offset, SEEK_SET);
        if (result < 0)
            return (int)result;
        avio_wb16(context->pb, code);
    }
    return 0;
}
