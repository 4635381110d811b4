#include "mux/frame_sei.h"

#include "format/h264/bits.h"
#include "format/h264/sei.h"
#include "mux/display_side_data.h"
#include "source/clip_source.h"

#include <libavutil/hdr_dynamic_metadata.h>

/* ATSC A/53 Part 4, 6.2.3. `cc_data` consists of 3-byte constructs. */
static void append_captions(GByteArray **sei, kf_span header, kf_span cc_data)
{
    enum { CONSTRUCT_SIZE = 3, MAX_CC_COUNT = 31, PROCESS_CC_DATA_FLAG = 0x40 };
    static const char prefix[] = KF_CAPTIONS_T35_PREFIX "\3";
    while (cc_data.size >= CONSTRUCT_SIZE) {
        const size_t cc_count = MIN(cc_data.size / CONSTRUCT_SIZE, MAX_CC_COUNT);
        const kf_span constructs = kf_span_take(&cc_data, cc_count * CONSTRUCT_SIZE);
        g_autoptr(GByteArray) payload = g_byte_array_new();
        g_byte_array_append(payload, (const uint8_t *)prefix, sizeof prefix - 1);
        g_byte_array_append(
            payload, (const uint8_t[]){ (uint8_t)(PROCESS_CC_DATA_FLAG | cc_count), UINT8_MAX }, 2);
        g_byte_array_append(payload, constructs.data, (guint)constructs.size);
        g_byte_array_append(payload, &(uint8_t){ UINT8_MAX }, 1); /* marker_bits */
        kf_sei_append(sei, header, KF_SEI_USER_DATA_REGISTERED, kf_span_from_array(payload));
    }
}

/* libavcodec stores each coded value as a numerator. */
static void write_numerators(kf_bit_writer *writer, unsigned bit_count, const AVRational *values,
                             int count)
{
    for (int i = 0; i < count; i++)
        kf_write_bits(writer, bit_count, (uint32_t)values[i].num);
}

/* SMPTE ST 2094-40, as CTA-861-H annex S codes it. HDR10+ allows only one processing window and no
 * actual peak luminance. */
static void append_hdr10_plus(GByteArray **sei, kf_span header, const AVDynamicHDRPlus *metadata)
{
    static const char prefix[] = KF_HDR10_PLUS_T35_PREFIX;
    const AVHDRPlusColorTransformParams *window = metadata->params;
    g_autoptr(GByteArray) payload = g_byte_array_new();
    g_byte_array_append(payload, (const uint8_t *)prefix, sizeof prefix - 1);
    kf_bit_writer writer = { .bytes = payload };
    kf_write_bits(&writer, 8, metadata->application_version);
    kf_write_bits(&writer, 2, 1); /* num_windows */
    write_numerators(&writer, 27, &metadata->targeted_system_display_maximum_luminance, 1);
    kf_write_bits(&writer, 1, 0); /* targeted_system_display_actual_peak_luminance_flag */
    write_numerators(&writer, 17, window->maxscl, G_N_ELEMENTS(window->maxscl));
    write_numerators(&writer, 17, &window->average_maxrgb, 1);
    kf_write_bits(&writer, 4, window->num_distribution_maxrgb_percentiles);
    for (int i = 0; i < window->num_distribution_maxrgb_percentiles; i++) {
        kf_write_bits(&writer, 7, window->distribution_maxrgb[i].percentage);
        write_numerators(&writer, 17, &window->distribution_maxrgb[i].percentile, 1);
    }
    write_numerators(&writer, 10, &window->fraction_bright_pixels, 1);
    kf_write_bits(&writer, 1, 0); /* mastering_display_actual_peak_luminance_flag */
    kf_write_bits(&writer, 1, window->tone_mapping_flag);
    if (window->tone_mapping_flag) {
        write_numerators(&writer, 12, &window->knee_point_x, 1);
        write_numerators(&writer, 12, &window->knee_point_y, 1);
        kf_write_bits(&writer, 4, window->num_bezier_curve_anchors);
        write_numerators(&writer, 10, window->bezier_curve_anchors,
                         window->num_bezier_curve_anchors);
    }
    kf_write_bits(&writer, 1, window->color_saturation_mapping_flag);
    write_numerators(&writer, 6, &window->color_saturation_weight,
                     window->color_saturation_mapping_flag);
    kf_sei_append(sei, header, KF_SEI_USER_DATA_REGISTERED, kf_span_from_array(payload));
}

static void close_video(kf_frame_sei_reader *reader)
{
    if (reader->module) {
        reader->module->release_frame(&reader->frame);
        reader->module->close(g_steal_pointer(&reader->video));
    }
}

void kf_frame_sei_reader_release(kf_frame_sei_reader *reader)
{
    close_video(reader);
    g_clear_pointer(&reader->units, g_hash_table_unref);
}

static bool open_video(kf_frame_sei_reader *reader, const kf_input *clip, kf_decimal time,
                       kf_error *err)
{
    reader->module = kf_video_module_load(err);
    if (reader->module)
        reader->video = reader->module->open(clip->slide.path, kf_clip_get_info(clip), 1, err);
    return reader->video && reader->module->seek(reader->video, time, err);
}

/* Advances to the frame at `time`. Each frame's captions are collected once, even if the output
 * drops or repeats it. */
static bool advance_video(kf_frame_sei_reader *reader, kf_decimal time, GByteArray *cc_data,
                          kf_error *err)
{
    kf_video_frame *frame = &reader->frame;
    while (!frame->buffer || time >= frame->time + frame->duration) {
        kf_video_frame next = {};
        const bool ok = reader->module->read(reader->video, &next, err);
        if (!ok || !next.buffer) {
            reader->module->release_frame(&next);
            return ok;
        }
        reader->module->release_frame(frame);
        *frame = next;
        g_byte_array_append(cc_data, next.captions.data, (guint)next.captions.size);
    }
    return true;
}

static bool read_next_unit(kf_frame_sei_reader *reader, GByteArray **sei, kf_error *err)
{
    const kf_encoder_settings *settings = reader->settings;
    const kf_timeline *timeline = settings->timeline;
    const kf_scene scene = kf_timeline_get_scene(timeline, reader->next_index);
    /* A frame has only one caption stream, which changes in the middle of a crossfade. */
    const kf_layer layer = kf_scene_is_crossfade(scene) && scene.level > timeline->full_level / 2
                               ? scene.to
                               : scene.from;
    if (layer.item_index != reader->item_index)
        close_video(reader);
    reader->item_index = layer.item_index;
    const kf_input *input = &settings->inputs[timeline->items[layer.item_index].slide_index];
    const kf_video_info *clip = kf_clip_get_info(input);
    const unsigned flags = clip ? clip->display_metadata & settings->frame_metadata : 0;
    if (!flags)
        return true;
    const kf_decimal time = kf_clip_get_sample_time(input, timeline->rate, layer.frame_index);
    g_autoptr(GByteArray) cc_data = g_byte_array_new();
    if ((!reader->video && !open_video(reader, input, time, err)) ||
        !advance_video(reader, time, cc_data, err))
        return false;
    const kf_span header = kf_get_sei_header(settings->codec->id);
    if (flags & KF_DISPLAY_CAPTIONS)
        append_captions(sei, header, kf_span_from_array(cc_data));
    if ((flags & KF_DISPLAY_HDR10_PLUS) && reader->frame.hdr10_plus)
        append_hdr10_plus(sei, header, reader->frame.hdr10_plus);
    return true;
}

bool kf_read_frame_sei(kf_frame_sei_reader *reader, int64_t run_start, int64_t index,
                       GByteArray **sei, kf_error *err)
{
    *sei = nullptr;
    if (!reader->settings->frame_metadata)
        return true;
    if (!reader->units)
        reader->units = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
                                              (GDestroyNotify)g_byte_array_unref);
    if (reader->next_index < run_start) {
        close_video(reader);
        reader->next_index = run_start;
    }
    for (; reader->next_index <= index; reader->next_index++) {
        GByteArray *unit = nullptr;
        if (!read_next_unit(reader, &unit, err))
            return false;
        if (unit)
            g_hash_table_insert(reader->units, g_memdup2(&reader->next_index, sizeof index), unit);
    }
    g_autofree void *key = nullptr;
    g_hash_table_steal_extended(reader->units, &index, &key, (void **)sei);
    return true;
}
