#include "audio/limiter.h"

#include <glib.h>
#include <math.h>

static double measure_peak(const kf_audio_block *block, int channel_count)
{
    double peak = 0;
    for (int c = 0; c < channel_count; c++) {
        for (int i = 0; i < block->count; i++)
            peak = MAX(fabs(block->samples[c][i]), peak);
    }
    return peak;
}

static double update_max_gain(kf_limiter *limiter, const kf_audio_block *block, int channel_count)
{
    /* 2 dB below full scale, as lossy encoders overshoot. */
    const double mix_ceiling = 0.794;
    if (block->needs_limiter)
        return mix_ceiling / fmax(measure_peak(block, channel_count), mix_ceiling);
    const double peak = limiter->is_quantized ? measure_peak(block, channel_count) : 0;
    if (peak <= 1)
        return 1;
    limiter->source_peak = fmax(limiter->source_peak, peak);
    return 1 / peak;
}

/* The gain is interpolated linearly between two values that are both safe for this block. */
void kf_limiter_apply(kf_limiter *limiter, kf_audio_block *block, const kf_audio_block *next,
                      int channel_count)
{
    /* Per block: about 8 dB/s. */
    const double release_factor = 1.02;
    const bool is_first = limiter->gain <= 0;
    const double max_gain =
        is_first ? update_max_gain(limiter, block, channel_count) : limiter->next_max_gain;
    const double start_gain = is_first ? max_gain : limiter->gain;
    limiter->next_max_gain = update_max_gain(limiter, next, channel_count);
    limiter->gain = fmin(start_gain * release_factor, fmin(max_gain, limiter->next_max_gain));
    for (int c = 0; fmin(start_gain, limiter->gain) < 1 && c < channel_count; c++) {
        for (int i = 0; i < block->count; i++)
            block->samples[c][i] *=
                start_gain + (limiter->gain - start_gain) * (double)i / (double)block->count;
    }
}
