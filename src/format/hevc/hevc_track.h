/* Makes one conforming hvc1 track of a clip's packets and x265's. The functions are those of
 * format/track/nal_track.h. */
#pragma once

#include "format/h264/avc_track.h"
#include "format/hevc/hvcc.h"

typedef struct kf_hevc_track {
    kf_hvcc hvcc;
    /* What every SPS must state. A decoder may discard its buffered pictures when the picture size
     * or the buffer size changes (H.265 C.5.2.2). */
    kf_hevc_parameter_set common_sps;
    uint32_t encoder_pps_id; /* replaces x265's, which is always 0 */
} kf_hevc_track;

void kf_hevc_track_release(kf_hevc_track *track);

[[nodiscard]] const char *kf_hevc_track_add_clip(kf_hevc_track *track, kf_span record,
                                                 unsigned *length_size);
[[nodiscard]] bool kf_hevc_track_add_header(kf_hevc_track *track, kf_span header);
[[nodiscard]] GByteArray *kf_hevc_track_write_record(const kf_hevc_track *track);

kf_packet_kind kf_hevc_track_classify(const kf_hevc_track *track, kf_span packet);

[[nodiscard]] GByteArray *kf_hevc_track_convert_packet(const kf_hevc_track *track, kf_span packet,
                                                       const kf_avc_clip *clip, bool starts_run);
