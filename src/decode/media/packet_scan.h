/* Scans a video's packets without decoding them. Private to the module. */
#pragma once

#include "decode/media/media.h"
#include "decode/media/media_module.h"

/* Reads a newly opened file up to the trim's end. Sets the duration, frame count, frame rate and
 * any corrupt range within the trim. Requires info->origin and info->codec. */
[[nodiscard]] bool kf_scan_packets(kf_media *media, kf_trim trim, kf_video_info *info,
                                   kf_error *err);
