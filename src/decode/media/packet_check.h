/* Detects a corrupt video packet from its framing, without decoding. */
#pragma once

#include "job/job.h"
#include "util/span.h"

/* Also true for a codec whose framing is not checked. `config` is the stream's extradata. */
bool kf_packet_is_well_framed(kf_codec codec, kf_span config, kf_span packet);
