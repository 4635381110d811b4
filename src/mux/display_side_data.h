/* Gives the video track the display metadata of a clip. */
#pragma once

#include "encode/core/encoder_settings.h"
#include "mux/muxer.h"

/* Adds settings->display to the side data of `stream`. For H.264 and HEVC, sets *sei to a new NAL
 * unit that encoded key frames must repeat, if there is such metadata. */
[[nodiscard]] bool kf_add_display_metadata(kf_muxer *muxer, AVStream *stream,
                                           const kf_encoder_settings *settings, GByteArray **sei,
                                           kf_error *err);

/* The header of an SEI NAL unit that precedes a frame's slices, in H.264 or HEVC. */
kf_span kf_get_sei_header(kf_codec codec);
