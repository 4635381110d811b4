#pragma once

#include "decode/media/packet_scan.h"

/* kf_scan_packets from any demuxer position. It skips most of the packets before a late trim, so
 * info->max_frame_count covers the whole file only if there is no trim. */
[[nodiscard]] bool kf_scan_trim(kf_media *media, kf_trim trim, kf_video_info *info, kf_error *err);
