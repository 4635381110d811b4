#include "mux/data_track.h"

#include "format/container/box_writer.h"
#include "format/container/boxes.h"

/* The boxes that describe a track's samples. One that is missing is empty. */
typedef struct track_description {
    GBytes *file;
    kf_box handler, media_header, sample_entries;
} track_description;

static kf_box find_track(GBytes *file, uint32_t id)
{
    kf_box remaining = kf_box_find(file, kf_box_get_root(file), "moov");
    for (kf_box track; (track = kf_box_find(file, remaining, "trak")).end;
         remaining.data = track.end) {
        const kf_box header = kf_box_find(file, track, "tkhd");
        /* track_ID follows two times, which have 64 bits in version 1. */
        const size_t times_size = read_be(file, header.data, 1) == 1 ? 16 : 8;
        if (read_be(file, header.data + KF_FULL_BOX_HEADER_SIZE + times_size, 4) == id)
            return track;
    }
    return (kf_box){};
}

static track_description read_description(GBytes *file, const AVStream *stream)
{
    const kf_box media = kf_box_find(file, find_track(file, (uint32_t)stream->id), "mdia");
    const kf_box information = kf_box_find(file, media, "minf");
    const kf_box null_header = kf_box_find(file, information, "nmhd");
    return (track_description){
        .file = file,
        .handler = kf_box_find(file, media, "hdlr"),
        .media_header = null_header.end ? null_header : kf_box_find(file, information, "gmhd"),
        .sample_entries = kf_box_find(file, kf_box_find(file, information, "stbl"), "stsd"),
    };
}

static size_t get_description_size(const track_description *description)
{
    return description->handler.end - description->handler.start + description->media_header.end -
           description->media_header.start + description->sample_entries.end -
           description->sample_entries.start;
}

bool kf_can_copy_data_track(const kf_media *clip, const AVStream *stream)
{
    constexpr size_t MAX_DESCRIPTION_SIZE = 1 << 20;
    if (!kf_media_has_format(clip, "mov"))
        return false;
    GBytes *file = clip->contents;
    const track_description description = read_description(file, stream);
    const size_t handler_type = description.handler.data + KF_FULL_BOX_HEADER_SIZE + 4;
    const size_t entry_count = description.sample_entries.data + KF_FULL_BOX_HEADER_SIZE;
    /* Other handlers, such as that of hint tracks, refer to the packets of the source file. */
    return description.handler.end && description.sample_entries.end &&
           (MATCHES_LITERAL(file, handler_type, "meta") ||
            MATCHES_LITERAL(file, handler_type, "camm")) &&
           read_be(file, entry_count, 4) == 1 &&
           get_description_size(&description) <= MAX_DESCRIPTION_SIZE;
}

static char *create_marker(const kf_media *source)
{
    return g_strdup_printf("kfade data track %d ", source->stream->index);
}

/* The handler name identifies the track, and its padding makes room for the description. */
int kf_reserve_data_track(AVStream *stream, const kf_media *source)
{
    const track_description description = read_description(source->contents, source->stream);
    g_autofree char *marker = create_marker(source);
    g_autofree char *name =
        g_strdup_printf("%-*s", (int)(strlen(marker) + get_description_size(&description)), marker);
    stream->codecpar->codec_id = AV_CODEC_ID_BIN_DATA;
    stream->codecpar->codec_tag = MKTAG('g', 'p', 'm', 'd');
    return av_dict_set(&stream->metadata, "handler_name", name, 0);
}

static void append_box(GByteArray *boxes, GBytes *file, kf_box box)
{
    g_byte_array_append(boxes, (const uint8_t *)g_bytes_get_data(file, nullptr) + box.start,
                        (guint)(box.end - box.start));
}

static void append_sample_table(GByteArray *boxes, GBytes *file, kf_box table,
                                const track_description *source)
{
    const guint start = kf_box_begin(boxes, "stbl");
    append_box(boxes, source->file, source->sample_entries);
    for (kf_box child; kf_box_next(file, &table, &child);) {
        if (!kf_box_has_type(file, child, "stsd"))
            append_box(boxes, file, child);
    }
    kf_box_end(boxes, start);
}

static void append_media_information(GByteArray *boxes, GBytes *file, kf_box information,
                                     const track_description *source)
{
    const guint start = kf_box_begin(boxes, "minf");
    for (kf_box child; kf_box_next(file, &information, &child);) {
        if (kf_box_has_type(file, child, "stbl"))
            append_sample_table(boxes, file, child, source);
        else if (source->media_header.end && kf_box_has_type(file, child, "gmhd"))
            append_box(boxes, source->file, source->media_header);
        else
            append_box(boxes, file, child);
    }
    kf_box_end(boxes, start);
}

static kf_box find_marked_media(GBytes *file, const char *marker)
{
    const uint8_t *data = g_bytes_get_data(file, nullptr);
    kf_box remaining = kf_box_find(file, kf_box_get_root(file), "moov");
    for (kf_box track; kf_box_next(file, &remaining, &track);) {
        const kf_box media = kf_box_find(file, track, "mdia");
        const kf_box handler = kf_box_find(file, media, "hdlr");
        if (memmem(data + handler.data, handler.end - handler.data, marker, strlen(marker)))
            return media;
    }
    return (kf_box){};
}

/* The mdia box keeps its size, so no chunk offset changes. */
int kf_patch_data_track(AVIOContext *output, GBytes *file, const kf_media *source)
{
    g_autofree char *marker = create_marker(source);
    const kf_box media = find_marked_media(file, marker);
    /* A stream without packets has no track. */
    if (!media.end)
        return 0;
    const track_description description = read_description(source->contents, source->stream);
    g_autoptr(GByteArray) children = g_byte_array_new();
    append_box(children, file, kf_box_find(file, media, "mdhd"));
    append_box(children, description.file, description.handler);
    append_media_information(children, file, kf_box_find(file, media, "minf"), &description);
    const guint free_start = kf_box_begin(children, "free");
    const size_t used_size = children->len, media_size = media.end - media.data;
    if (used_size > media_size)
        return AVERROR_BUG;
    g_byte_array_set_size(children, (guint)media_size);
    memset(children->data + used_size, 0, media_size - used_size);
    kf_box_end(children, free_start);
    const int64_t result = avio_seek(output, (int64_t)media.data, SEEK_SET);
    if (result < 0)
        return (int)result;
    avio_write(output, children->data, (int)children->len);
    avio_flush(output);
    return output->error;
}
