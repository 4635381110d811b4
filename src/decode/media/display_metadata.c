#include "decode/media/display_metadata.h"

#include "decode/media/libav_compat.h"

#include <libavutil/mastering_display_metadata.h>
#include <libavutil/stereo3d.h>

enum { MASTERING_DISPLAY, CONTENT_LIGHT, SPHERICAL, STEREO };

/* Both types of side data hold the same structure. */
static const struct {
    kf_display_metadata flag;
    enum AVPacketSideDataType stream_type;
    enum AVFrameSideDataType frame_type;
} side_data_types[] = {
    [MASTERING_DISPLAY] = { KF_DISPLAY_HDR10, AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
                            AV_FRAME_DATA_MASTERING_DISPLAY_METADATA },
    [CONTENT_LIGHT] = { KF_DISPLAY_HDR10, AV_PKT_DATA_CONTENT_LIGHT_LEVEL,
                        AV_FRAME_DATA_CONTENT_LIGHT_LEVEL },
    [SPHERICAL] = { KF_DISPLAY_PROJECTION, AV_PKT_DATA_SPHERICAL, AV_FRAME_DATA_SPHERICAL },
    [STEREO] = { KF_DISPLAY_STEREO, AV_PKT_DATA_STEREO3D, AV_FRAME_DATA_STEREO3D },
};

static kf_span find_side_data(size_t index, const AVStream *stream, const AVFrame *first)
{
    const AVFrameSideData *in_frame =
        first ? av_frame_get_side_data(first, side_data_types[index].frame_type) : nullptr;
    const kf_span in_stream = kf_stream_find_side_data(stream, side_data_types[index].stream_type);
    return in_stream.size || !in_frame ? in_stream : (kf_span){ in_frame->data, in_frame->size };
}

static unsigned get_stereo_flags(const AVStereo3D *stereo)
{
    if (stereo->type == AV_STEREO3D_2D)
        return 0;
    const bool fits_st3d = !stereo->flags && (stereo->type == AV_STEREO3D_SIDEBYSIDE ||
                                              stereo->type == AV_STEREO3D_TOPBOTTOM);
    return KF_DISPLAY_STEREO | (fits_st3d ? 0 : KF_DISPLAY_STEREO_NEEDS_MATROSKA);
}

unsigned kf_detect_display_metadata(const AVStream *stream, const AVFrame *first)
{
    unsigned flags = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(side_data_types); i++) {
        const void *data = find_side_data(i, stream, first).data;
        if (data)
            flags |= i == STEREO ? get_stereo_flags(data) : side_data_types[i].flag;
    }
    if (av_frame_get_side_data(first, AV_FRAME_DATA_A53_CC))
        flags |= KF_DISPLAY_CAPTIONS;
    if (av_frame_get_side_data(first, AV_FRAME_DATA_DYNAMIC_HDR_PLUS))
        flags |= KF_DISPLAY_HDR10_PLUS;
    if (av_frame_get_side_data(first, AV_FRAME_DATA_DOVI_RPU_BUFFER) ||
        kf_stream_get_side_data(stream, AV_PKT_DATA_DOVI_CONF))
        flags |= KF_DISPLAY_DOLBY_VISION;
    return flags;
}

kf_light_levels kf_read_light_levels(const AVStream *stream, const AVFrame *first)
{
    const AVMasteringDisplayMetadata *display =
        (const void *)find_side_data(MASTERING_DISPLAY, stream, first).data;
    const AVContentLightMetadata *light =
        (const void *)find_side_data(CONTENT_LIGHT, stream, first).data;
    return (kf_light_levels){ .max_content = light ? light->MaxCLL : 0,
                              .max_frame_average = light ? light->MaxFALL : 0,
                              .mastering_peak = display && display->has_luminance
                                                    ? av_q2d(display->max_luminance)
                                                    : 0 };
}

int kf_copy_display_metadata(AVStream *output, unsigned flags, const AVStream *stream,
                             const AVFrame *first)
{
    int code = 0;
    for (size_t i = 0; code >= 0 && i < G_N_ELEMENTS(side_data_types); i++) {
        if (flags & side_data_types[i].flag)
            code = kf_stream_set_side_data(output, side_data_types[i].stream_type,
                                           find_side_data(i, stream, first));
    }
    return code;
}
