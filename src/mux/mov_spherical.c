#include "mux/mov_spherical.h"

#include "decode/media/libav_compat.h"
#include "format/container/box_writer.h"
#include "format/container/boxes.h"
#include "format/png/chunks.h"
#include "util/file.h"

#include <libavutil/intreadwrite.h>
#include <libavutil/spherical.h>
#include <libavutil/stereo3d.h>

/* Version 0, with no flags. */
static void append_full_box(GByteArray *boxes, const char type[4], const void *data, guint size)
{
    const guint start = kf_box_begin(boxes, type);
    g_byte_array_append(boxes, (const uint8_t[KF_FULL_BOX_HEADER_SIZE]){}, KF_FULL_BOX_HEADER_SIZE);
    g_byte_array_append(boxes, data, size);
    kf_box_end(boxes, start);
}

static void append_stereo_box(GByteArray *boxes, const AVStereo3D *stereo)
{
    enum : uint8_t { TOP_BOTTOM = 1, LEFT_RIGHT = 2 };
    const uint8_t mode = stereo->type == AV_STEREO3D_TOPBOTTOM ? TOP_BOTTOM : LEFT_RIGHT;
    append_full_box(boxes, "st3d", &mode, sizeof mode);
}

static void append_spherical_box(GByteArray *boxes, const AVSphericalMapping *mapping)
{
    const bool is_cubemap = mapping->projection == AV_SPHERICAL_CUBEMAP;
    if (!is_cubemap && mapping->projection != AV_SPHERICAL_EQUIRECTANGULAR &&
        mapping->projection != AV_SPHERICAL_EQUIRECTANGULAR_TILE)
        return;
    const uint32_t pose[] = { GUINT32_TO_BE(mapping->yaw), GUINT32_TO_BE(mapping->pitch),
                              GUINT32_TO_BE(mapping->roll) };
    const uint32_t layout_and_padding[] = { 0, GUINT32_TO_BE(mapping->padding) };
    const uint32_t bounds[] = { GUINT32_TO_BE(mapping->bound_top),
                                GUINT32_TO_BE(mapping->bound_bottom),
                                GUINT32_TO_BE(mapping->bound_left),
                                GUINT32_TO_BE(mapping->bound_right) };
    const guint start = kf_box_begin(boxes, "sv3d");
    append_full_box(boxes, "svhd", KF_PNG_SOFTWARE, sizeof KF_PNG_SOFTWARE);
    const guint projection_start = kf_box_begin(boxes, "proj");
    append_full_box(boxes, "prhd", pose, sizeof pose);
    if (is_cubemap)
        append_full_box(boxes, "cbmp", layout_and_padding, sizeof layout_and_padding);
    else
        append_full_box(boxes, "equi", bounds, sizeof bounds);
    kf_box_end(boxes, projection_start);
    kf_box_end(boxes, start);
}

/* The specification puts the boxes before clap and pasp. */
static size_t find_insertion_offset(GBytes *file, kf_box entry)
{
    entry.data = MIN(entry.data + KF_VISUAL_SAMPLE_ENTRY_SIZE, entry.end);
    for (kf_box child; kf_box_next(file, &entry, &child);) {
        if (kf_box_has_type(file, child, "clap") || kf_box_has_type(file, child, "pasp"))
            return child.start;
    }
    return entry.data;
}

static int insert_into_sample_entry(AVIOContext *output, GBytes *file, const GByteArray *boxes)
{
    kf_box ancestors[KF_SAMPLE_ENTRY_DEPTH];
    const kf_box entry = kf_box_find_sample_entry(file, ancestors);
    const kf_box moov = ancestors[0];
    if (!entry.end || moov.end != g_bytes_get_size(file))
        return AVERROR_BUG;
    const size_t offset = find_insertion_offset(file, entry);
    const uint8_t *data = g_bytes_get_data(file, nullptr);
    g_autoptr(GByteArray) patched = g_byte_array_new();
    g_byte_array_append(patched, data + moov.start, (guint)(offset - moov.start));
    g_byte_array_append(patched, boxes->data, boxes->len);
    g_byte_array_append(patched, data + offset, (guint)(moov.end - offset));
    for (int i = 0; i < KF_SAMPLE_ENTRY_DEPTH; i++)
        AV_WB32(patched->data + (ancestors[i].start - moov.start),
                (uint32_t)(ancestors[i].end - ancestors[i].start + boxes->len));
    const int64_t result = avio_seek(output, (int64_t)moov.start, SEEK_SET);
    if (result < 0)
        return (int)result;
    avio_write(output, patched->data, (int)patched->len);
    avio_flush(output);
    return output->error;
}

int kf_patch_mov_spherical(const AVFormatContext *context, const char *path)
{
    const AVStream *video = context->streams[0];
    const AVStereo3D *stereo = kf_stream_get_side_data(video, AV_PKT_DATA_STEREO3D);
    const AVSphericalMapping *mapping = kf_stream_get_side_data(video, AV_PKT_DATA_SPHERICAL);
    g_autoptr(GByteArray) boxes = g_byte_array_new();
    if (stereo)
        append_stereo_box(boxes, stereo);
    if (mapping)
        append_spherical_box(boxes, mapping);
    if (!boxes->len)
        return 0;
    g_autoptr(GBytes) file = kf_file_try_read(path);
    return file ? insert_into_sample_entry(context->pb, file, boxes) : AVERROR(EIO);
}
