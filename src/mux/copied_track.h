/* Tracks that are read from a clip's packets, and not mixed or drawn. */
#pragma once

#include "decode/media/media.h"
#include "mux/muxer.h"
#include "mux/track_plan.h"

/* Adds a stream of audio, subtitles or telemetry. With KF_STREAM_ENCODE, text subtitles are
 * converted. Call it before the header is written. */
[[nodiscard]] bool kf_add_copied_track(kf_muxer *muxer, const kf_track_plan *plan, kf_error *err);

/* Returns an open encoder that converts the cues of `decoder` to the container's format. */
[[nodiscard]] AVCodecContext *kf_open_subtitle_encoder(const kf_container_format *container,
                                                       const AVCodecContext *decoder,
                                                       const char *output_path, kf_error *err);

static inline bool kf_is_text_subtitle(const AVStream *stream)
{
    const AVCodecDescriptor *codec = avcodec_descriptor_get(stream->codecpar->codec_id);
    return codec && (codec->props & AV_CODEC_PROP_TEXT_SUB);
}
