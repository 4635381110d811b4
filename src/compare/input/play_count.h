/* Reads the loop count of an animated GIF, PNG or WebP. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Returns how many times the animation plays in total; 0 means infinitely. */
uint32_t kf_read_play_count(GBytes *file);
