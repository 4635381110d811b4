/* Makes one conforming H.264 track of clips' packets and x264's. */
#pragma once

#include "format/h264/avcc.h"

typedef struct kf_avc_track {
    kf_avcc avcc;
    /* What every SPS must state. OpenH264 and Android's decoder drop their buffered frames when the
     * profile, level or reference count changes. */
    kf_h264_sps common_sps;
    bool is_after_idr;
    uint32_t last_idr_pic_id;
} kf_avc_track;

/* False if the clip's avcC `record` is invalid, or its SPSs disagree. Release *track regardless. */
[[nodiscard]] bool kf_avc_track_init(kf_avc_track *track, kf_span record);
void kf_avc_track_release(kf_avc_track *track);

#define KF_INVALID_HEADER_OBSTACLE "its parameter sets are invalid or inconsistent"

/* How one clip's packets are converted for the track. */
typedef struct kf_avc_clip {
    unsigned length_size;           /* as in kf_nal_reader */
    uint8_t pps_ids[UINT8_MAX + 1]; /* the track's ID for each of the clip's */
    bool keeps_all_sei;             /* set by the caller */
} kf_avc_clip;

/* Adds the parameter sets of a clip's avcC `record`, with new IDs where theirs are in use, and sets
 * *clip. *track may be all zeros. Returns null, or else the obstacle, with *track unchanged. */
[[nodiscard]] const char *kf_avc_track_add_clip(kf_avc_track *track, kf_span record,
                                                kf_avc_clip *clip);
/* Adds the parameter sets of an encoder's Annex B header. False if they cannot be made to agree. */
[[nodiscard]] bool kf_avc_track_add_header(kf_avc_track *track, kf_span header);
/* Returns a new avcC record in which every SPS has that sample aspect ratio, or null. */
[[nodiscard]] GByteArray *kf_avc_track_write_record(const kf_avc_track *track, uint16_t sar_width,
                                                    uint16_t sar_height);

typedef enum kf_packet_kind {
    KF_PACKET_SPLICE_POINT, /* no later packet but a leading one depends on an earlier one */
    KF_PACKET_LEADING,      /* in HEVC: follows a splice point, and is shown before it */
    KF_PACKET_DEPENDENT,    /* this includes the key frame of an open H.264 GOP */
    KF_PACKET_UNCOPYABLE,   /* neither it nor any later packet may be copied */
} kf_packet_kind;

/* For a packet of the clip, before any header is added. */
kf_packet_kind kf_avc_track_classify(const kf_avc_track *track, kf_span packet);

/* Takes every packet in decoding order, and returns a new MP4 sample, or null if it is invalid.
 * Only slices and allowed SEI messages remain: after in-band parameter sets, a remux to MPEG-TS
 * would not insert those of the avcC record. `clip` is null for an encoder's Annex B packet. */
[[nodiscard]] GByteArray *kf_avc_track_convert_packet(kf_avc_track *track, kf_span packet,
                                                      const kf_avc_clip *clip);
