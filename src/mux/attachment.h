/* Cover art and attached files, such as the fonts of subtitles. */
#pragma once

#include "decode/media/media.h"
#include "mux/muxer.h"
#include "mux/track_plan.h"

/* The result borrows the stream's data. */
[[nodiscard]] GBytes *kf_get_attached_file(const AVStream *stream);

/* Adds one stream. Call it before the header is written. */
[[nodiscard]] bool kf_add_attachment(kf_muxer *muxer, const kf_media *clip,
                                     const kf_track_plan *plan, kf_error *err);
