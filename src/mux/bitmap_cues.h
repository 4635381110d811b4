/* Ends the cues of bitmap subtitles, whose packets state their own display times. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A PGS cue is displayed until the next presentation composition segment. If `packet` starts with
 * one, this sets `display_set` to a packet that clears its cue, or empties it if it shows none. */
void kf_update_pgs_clearing_packet(GByteArray *display_set, const uint8_t *packet, size_t size);

/* Makes every display command of a DVD subpicture run within `max_milliseconds` of its start. */
void kf_limit_dvd_cue(uint8_t *packet, size_t size, int64_t max_milliseconds);
