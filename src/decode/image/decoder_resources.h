/* Some decoders report corruption and resource exhaustion identically. This distinguishes them. */
#pragma once

#include "image/image.h"

/* Fails unless a thread can be created and there is memory to decode an image of `size`. */
[[nodiscard]] bool kf_check_decoder_resources(const char *name, kf_size size, kf_error *err);

/* Reports resource exhaustion. Returns false. */
bool kf_fail_decoder_resources(kf_error *err, const char *name);
