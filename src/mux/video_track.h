/* The video track, which takes encoded and copied packets alike, and drives the other tracks. */
#pragma once

#include "decode/media/media.h"
#include "encode/core/video_encoder.h"
#include "format/track/nal_track.h"
#include "mux/copy_source.h"
#include "mux/frame_sei.h"
#include "mux/muxer.h"

typedef struct kf_video_track {
    /* Set by the caller of kf_video_track_open. */
    kf_muxer *muxer;
    const kf_encoder_settings *settings;
    const kf_copy_source *source;

    const AVStream *stream;
    AVRational time_base;
    int reorder_depth;
    kf_pts_window pts_window;
    GArray *packet_sizes; /* of int, for the H.264 level */

    kf_media *media; /* the clip that was last read; only one is open at a time */
    /* For an H.264 or HEVC splice. Each clip corresponds to one of source->header_paths. */
    kf_nal_track nal;
    kf_nal_clip clips[KF_MAX_COPIED_HEADERS];
    GByteArray *key_frame_sei; /* a NAL unit that precedes each encoded key frame, or null */
    kf_frame_sei_reader frame_sei;
    /* The last copied run ends at this frame and time. */
    int64_t resume_frame, resume_time;
} kf_video_track;

/* Adds the stream. `encoder` is that of any chunk, or null if all are copied. Release *track even
 * after a failure. */
[[nodiscard]] bool kf_video_track_open(kf_video_track *track, const kf_encoder *encoder,
                                       kf_error *err);
void kf_video_track_release(kf_video_track *track);

/* These take packets in decoding order. An encoded one is the frame at `frame_index`. */
[[nodiscard]] bool kf_video_track_write(kf_video_track *track, const AVPacket *packet,
                                        int64_t frame_index, kf_error *err);
[[nodiscard]] bool kf_video_track_copy(kf_video_track *track, const kf_packet_run *run,
                                       kf_range frames, kf_error *err);
