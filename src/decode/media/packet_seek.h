#pragma once

#include "decode/media/media.h"

/* Positions the demuxer so that kf_media_next_packet continues from a packet whose PTS is at most
 * `pts`, or from the first packet. It may reopen the demuxer, which replaces media->stream. */
[[nodiscard]] bool kf_media_seek_before(kf_media *media, int64_t pts, kf_error *err);
