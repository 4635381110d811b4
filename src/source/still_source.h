/* Shared by the still and motion sources. input->private_data is a kf_picture. */
#pragma once

#include "source/source.h"

[[nodiscard]] bool kf_still_probe(kf_input *input, const kf_job *job, GPtrArray *notes,
                                  kf_error *err);
void kf_still_free_private_data(void *private_data);
