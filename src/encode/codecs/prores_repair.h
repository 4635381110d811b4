/* Before FFmpeg 7, prores_ks wrote frames that violate SMPTE RDD 36. FFmpeg's decoder accepts them,
 * but Apple's loses the alpha channel. */
#pragma once

#include <libavcodec/packet.h>

/* Losslessly repairs a progressive frame from prores_ks. A conforming frame is unchanged. Returns 0
 * or an AVERROR code. */
int kf_prores_repair(AVPacket *packet);
