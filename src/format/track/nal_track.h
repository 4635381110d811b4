/* Makes one conforming H.264 or HEVC track of clips' packets and an encoder's. */
#pragma once

#include "format/hevc/hevc_track.h"

/* Starts zeroed, apart from `is_hevc`. */
typedef struct kf_nal_track {
    bool is_hevc;
    kf_avc_track avc;
    kf_hevc_track hevc;
} kf_nal_track;

/* How one clip's packets are converted. HEVC does not use `pps_ids`. */
typedef kf_avc_clip kf_nal_clip;

/* Leaves *track empty, and ready for reuse. */
void kf_nal_track_release(kf_nal_track *track);

/* Adds the parameter sets of a clip's extradata, which is a record or an Annex B header, and sets
 * *clip. Returns null, or else the obstacle, with *track unchanged. */
[[nodiscard]] const char *kf_nal_track_add_clip(kf_nal_track *track, kf_span extradata,
                                                kf_nal_clip *clip);
/* Adds the parameter sets of an encoder's Annex B header. False if they cannot be made to agree. */
[[nodiscard]] bool kf_nal_track_add_header(kf_nal_track *track, kf_span header);
/* Returns a new avcC or hvcC record, or null. Only H.264 takes the sample aspect ratio. */
[[nodiscard]] GByteArray *kf_nal_track_write_record(const kf_nal_track *track, uint16_t sar_width,
                                                    uint16_t sar_height);

/* For a packet of the track's only clip. */
kf_packet_kind kf_nal_track_classify(const kf_nal_track *track, kf_span packet);
/* Returns a new SEI NAL unit with the messages of `packet` that apply to every frame, or null. */
GByteArray *kf_nal_track_get_static_sei(const kf_nal_track *track, kf_span packet,
                                        const kf_nal_clip *clip);

/* Takes every packet in decoding order, and returns a new MP4 sample with only its slices and its
 * allowed SEI messages, or null if it is invalid. `clip` is null for an encoder's Annex B packet.
 * The leading pictures of a packet that `starts_run` must be left out. */
[[nodiscard]] GByteArray *kf_nal_track_convert_packet(kf_nal_track *track, kf_span packet,
                                                      const kf_nal_clip *clip, bool starts_run);
