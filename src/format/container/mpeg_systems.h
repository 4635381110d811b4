/* What libavformat does not report about MPEG transport and program streams (ISO/IEC 13818-1). */
#pragma once

#include <glib.h>

typedef struct kf_ts_ending {
    bool has_partial_packet; /* the file ends inside a transport packet */
    bool is_pes_complete;    /* the PID's last packet has stuffing, so it ends a PES packet */
} kf_ts_ending;

kf_ts_ending kf_ts_inspect_ending(GBytes *file, int pid);

/* Whether packets of `pid` were lost between the byte offsets `start` and `end`. A continuity
 * counter that restarts between two PES packets, as in concatenated segments, is not a loss. */
bool kf_ts_has_packet_loss(GBytes *file, int pid, size_t start, size_t end);

/* Whether a program stream ends inside a pack header or a PES packet. */
bool kf_ps_has_partial_packet(GBytes *file);
