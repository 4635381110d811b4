#pragma once

#include "source/source.h"

/* The source for a slide without a path. */
extern const kf_source_ops kf_title_source;
