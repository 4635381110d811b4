/* The "fast" coder refines its quantiser until the frame's bits are spent. For a lone tone above
 * -7 dBFS, the quantised values then exceed AAC's maximum of 8191, and are clipped. Noise absorbs
 * those bits. */
#include "mux/aac_tuning.h"

#include <glib.h>

#define COMMON_OPTIONS "aac_pns=0 aac_is=0 aac_tns=0"
/* This takes one pass for each frame, where an average bit rate takes up to six. The fast coder's
 * limit is then 140/120 of the bit rate, before mid/side coding reduces it. */
#define CONSTANT_QUALITY " flags=+qscale global_quality=140 cutoff=18000"

constexpr int MIN_FAST_SAMPLE_RATE = 44100;

/* Noise cannot absorb the bits of an LFE channel, or the greater number at a low sample rate. */
static bool uses_fast_coder(const AVCodecContext *encoder)
{
    return encoder->sample_rate >= MIN_FAST_SAMPLE_RATE &&
           !av_channel_layout_subset(&encoder->ch_layout, AV_CH_LOW_FREQUENCY);
}

const char *kf_get_aac_options(const AVCodecContext *encoder)
{
    if (uses_fast_coder(encoder))
        return COMMON_OPTIONS CONSTANT_QUALITY " aac_coder=fast";
    if (encoder->sample_rate >= MIN_FAST_SAMPLE_RATE)
        return COMMON_OPTIONS CONSTANT_QUALITY " aac_coder=twoloop";
    return COMMON_OPTIONS " aac_coder=twoloop";
}

bool kf_needs_noise_floor(const AVCodecContext *encoder)
{
    return encoder->codec_id == AV_CODEC_ID_AAC && uses_fast_coder(encoder);
}

static bool is_loud(const float *samples, int count)
{
    constexpr float MIN_RMS = 0.28F;
    float square_sum = 0;
    for (int i = 0; i < count; i++)
        square_sum += samples[i] * samples[i];
    return square_sum > MIN_RMS * MIN_RMS * (float)count;
}

void kf_add_noise_floor(AVFrame *frame)
{
    constexpr double AMPLITUDE = 7e-4;
    g_autoptr(GRand) generator = nullptr;
    for (int c = 0; c < frame->ch_layout.nb_channels; c++) {
        float *samples = (float *)frame->extended_data[c];
        if (!is_loud(samples, frame->nb_samples))
            continue;
        if (!generator)
            generator = g_rand_new_with_seed((guint32)frame->pts);
        for (int i = 0; i < frame->nb_samples; i++)
            samples[i] += (float)((gint32)g_rand_int(generator) * (AMPLITUDE / INT32_MAX));
    }
}
