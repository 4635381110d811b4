/* Decides how an audio track is written. For the "track_map" module. */
#pragma once

#include "decode/media/media.h"
#include "plan/plan.h"

#define KF_AUDIO_TRACK_LIMIT_REASON "only 64 audio tracks are supported"

/* Returns how the job changes a sole clip's samples, or null if it does not. */
const char *kf_find_audio_change(const kf_plan *plan);

/* Whether `stream` is the one that --audio-track selects, or else the clip's default. */
bool kf_is_main_audio_track(const kf_input *input, const kf_media *clip, const AVStream *stream,
                            int track_number);
/* Sets mapping->reason and mapping->is_requested if the track is dropped. */
void kf_select_audio_track(const kf_input *input, const kf_media *clip, const AVStream *stream,
                           int track_number, kf_stream_mapping *mapping);

/* Adds an output track to plan->audio, and sets track->mix. `track_numbers` has one per input. */
void kf_add_audio_mix(kf_plan *plan, const int *track_numbers, kf_track_plan *track);
/* Sets the encoder and the sample rate of *track. `codecs` has each source's AVCodecParameters. */
void kf_choose_audio_encoder(const kf_plan *plan, const GPtrArray *codecs, kf_track_plan *track);
/* Returns what a source with `codec` loses in the encoded `track`, or null. */
const char *kf_find_audio_loss(const kf_plan *plan, const kf_track_plan *track,
                               const AVCodecParameters *codec);

/* For a selected track of a sole clip: sets the action and the audio fields of *track, and the
 * reason and the loss of *mapping. */
void kf_map_audio_track(kf_plan *plan, const kf_media *clip, const kf_track_segment *segment,
                        kf_track_plan *track, kf_stream_mapping *mapping);
