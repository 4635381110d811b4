#include "compare/metric/audio_difference_module.h"

#include "audio/envelope.h"
#include "compare/metric/sample_reader.h"
#include "util/module.h"

#include <libavutil/tx.h>
#include <math.h>

/* Lossy codecs preserve the energy of each frequency band, but not the waveform, and containers
 * round start times. So lossy tracks are compared by their short-time spectra. kfade-compare(1)
 * states these values. */
constexpr int WINDOW_SIZE = 4096;
constexpr int HOP_SIZE = WINDOW_SIZE / 2;
constexpr int MIN_BIN = 2; /* encoders filter out DC and infrasound */
constexpr int MAX_BIN = 15000 * WINDOW_SIZE / KF_DEFAULT_SAMPLE_RATE;
constexpr double MAX_RELATIVE_ERROR = 0.25;
constexpr double NOISE_FLOOR = 0.001; /* -60 dBFS */
constexpr double DURATION_TOLERANCE_SECONDS = 0.05;

typedef struct track_comparison {
    kf_sample_reader readers[2]; /* expected, actual */
    double *windows[2];          /* WINDOW_SIZE interleaved samples */
    bool is_exact;
    bool may_shift;     /* the tracks are aligned at their first samples, if those are close */
    int64_t start, end; /* the range of positions to compare */
    AVTXContext *fft;
    av_tx_fn run_fft;
    alignas(64) AVComplexFloat fft_input[WINDOW_SIZE];
    alignas(64) AVComplexFloat spectra[2][WINDOW_SIZE];
    double hann[WINDOW_SIZE];
} track_comparison;

/* The RMS amplitude of the signal in bins [first_bin, end_bin), by Parseval's theorem. */
static double get_band_amplitude(const AVComplexFloat *spectrum, int first_bin, int end_bin)
{
    constexpr double hann_mean_square = 3.0 / 8;
    double power = 0;
    for (const AVComplexFloat *bin = spectrum + first_bin; bin < spectrum + end_bin; bin++)
        power += (double)bin->re * bin->re + (double)bin->im * bin->im;
    return sqrt(2 * power / hann_mean_square) / WINDOW_SIZE;
}

static bool spectra_match(track_comparison *c, int channel)
{
    constexpr int semitone_divisor = 17; /* 2^(1/12) is about 1 + 1/17 */
    const int channel_count = c->readers[0].channel_count;
    for (int role = 0; role < 2; role++) {
        for (int i = 0; i < WINDOW_SIZE; i++)
            c->fft_input[i] = (AVComplexFloat){
                .re = (float)(c->windows[role][i * channel_count + channel] * c->hann[i])
            };
        c->run_fft(c->fft, c->spectra[role], c->fft_input, sizeof(AVComplexFloat));
    }
    double squared_error = 0;
    for (int bin = MIN_BIN, end_bin; bin < MAX_BIN; bin = end_bin) {
        end_bin = MIN(bin + 1 + bin / semitone_divisor, MAX_BIN);
        const double error = get_band_amplitude(c->spectra[0], bin, end_bin) -
                             get_band_amplitude(c->spectra[1], bin, end_bin);
        squared_error += error * error;
    }
    const double amplitude = fmax(get_band_amplitude(c->spectra[0], MIN_BIN, MAX_BIN),
                                  get_band_amplitude(c->spectra[1], MIN_BIN, MAX_BIN));
    return sqrt(squared_error) <= MAX_RELATIVE_ERROR * amplitude + NOISE_FLOOR;
}

/* Returns the index of the first channel whose windows differ, or -1. */
static int find_differing_channel(track_comparison *c)
{
    const int channel_count = c->readers[0].channel_count;
    int index = 0;
    while (index < WINDOW_SIZE * channel_count &&
           (c->windows[0][index] == c->windows[1][index] ||
            (isnan(c->windows[0][index]) && isnan(c->windows[1][index]))))
        index++;
    if (index == WINDOW_SIZE * channel_count)
        return -1;
    if (c->is_exact)
        return index % channel_count;
    for (int channel = 0; channel < channel_count; channel++) {
        if (!spectra_match(c, channel))
            return channel;
    }
    return -1;
}

/* Shifts both windows by HOP_SIZE, and appends the samples at `position`. */
static bool advance_windows(track_comparison *c, int64_t position, kf_error *err)
{
    const size_t channel_count = (size_t)c->readers[0].channel_count;
    const size_t hop_length = HOP_SIZE * channel_count;
    for (int role = 0; role < 2; role++) {
        kf_sample_reader *reader = &c->readers[role];
        double *window = c->windows[role];
        memcpy(window, window + hop_length, hop_length * sizeof *window);
        if (!kf_sample_reader_read(reader, position, HOP_SIZE, window + hop_length, err))
            return false;
        if (reader->is_eof)
            c->end = MIN(c->end, kf_sample_reader_get_end(reader));
    }
    const size_t valid_length = (size_t)CLAMP(c->end - position, 0, HOP_SIZE) * channel_count;
    for (int role = 0; role < 2; role++)
        memset(c->windows[role] + hop_length + valid_length, 0,
               (hop_length - valid_length) * sizeof(double));
    return true;
}

/* In samples. Encoder delay and padding each add up to one packet to a lossy track. */
static int64_t get_duration_tolerance(const track_comparison *c)
{
    const double packet_seconds = fmax(c->readers[0].packet_seconds, c->readers[1].packet_seconds);
    return c->is_exact ? 0
                       : llround(fmax(DURATION_TOLERANCE_SECONDS, packet_seconds) *
                                 c->readers[0].sample_rate);
}

static bool align_readers(track_comparison *c, kf_error *err)
{
    kf_sample_reader *expected = &c->readers[0];
    kf_sample_reader *actual = &c->readers[1];
    if (!kf_sample_reader_start(expected, err) || !kf_sample_reader_start(actual, err))
        return false;
    const int64_t offset = llabs(expected->buffer_start - actual->buffer_start);
    c->may_shift &=
        offset > 0 && (double)offset <= (expected->start_uncertainty + actual->start_uncertainty) *
                                            expected->sample_rate;
    if (c->may_shift)
        actual->buffer_start = expected->buffer_start;
    c->start = MAX(c->start, offset <= get_duration_tolerance(c)
                                 ? MAX(expected->buffer_start, actual->buffer_start)
                                 : MIN(expected->buffer_start, actual->buffer_start));
    return true;
}

/* Sets *difference to an allocated message if the samples or the durations differ. */
static bool compare_samples(track_comparison *c, char **difference, kf_error *err)
{
    const double sample_rate = c->readers[0].sample_rate;
    const int64_t range_end = c->end;
    if (!align_readers(c, err))
        return false;
    for (int64_t position = c->start;
         position - HOP_SIZE < c->end ||
         (position < range_end && !(c->readers[0].is_eof && c->readers[1].is_eof));
         position += HOP_SIZE) {
        if (!advance_windows(c, position, err))
            return false;
        const int channel = *difference ? -1 : find_differing_channel(c);
        if (channel >= 0)
            *difference = g_strdup_printf("channel %d differs at %.2f s", channel + 1,
                                          (double)position / sample_rate);
    }
    const int64_t expected_end = MIN(kf_sample_reader_get_end(&c->readers[0]), range_end);
    const int64_t actual_end = MIN(kf_sample_reader_get_end(&c->readers[1]), range_end);
    if (llabs(expected_end - actual_end) > get_duration_tolerance(c)) {
        g_free(*difference);
        *difference =
            g_strdup_printf("expected a duration of %.6g s, got %.6g s",
                            (double)expected_end / sample_rate, (double)actual_end / sample_rate);
    }
    return true;
}

static bool compare_readers(track_comparison *c, char **difference, kf_error *err)
{
    kf_sample_reader *expected = &c->readers[0];
    kf_sample_reader *actual = &c->readers[1];
    c->is_exact = expected->is_lossless && actual->is_lossless;
    if (!c->is_exact)
        expected->sample_rate = actual->sample_rate = KF_DEFAULT_SAMPLE_RATE;
    if (expected->channel_count != actual->channel_count)
        *difference = g_strdup_printf("expected a channel count of %d, got %d",
                                      expected->channel_count, actual->channel_count);
    else if (expected->sample_rate != actual->sample_rate)
        *difference = g_strdup_printf("expected a sample rate of %d Hz, got %d Hz",
                                      expected->sample_rate, actual->sample_rate);
    if (*difference)
        return true;
    if (av_tx_init(&c->fft, &c->run_fft, AV_TX_FLOAT_FFT, 0, WINDOW_SIZE, &(float){ 1 }, 0) < 0)
        return kf_fail_memory(err);
    for (int i = 0; i < WINDOW_SIZE; i++)
        c->hann[i] = (1 - cos(2 * G_PI * i / WINDOW_SIZE)) / 2;
    for (int role = 0; role < 2; role++)
        c->windows[role] = g_new0(double, WINDOW_SIZE *(size_t)expected->channel_count);
    return compare_samples(c, difference, err);
}

static bool open_operand(track_comparison *c, int role, const kf_audio_operand *operand,
                         int track_index, kf_error *err)
{
    const kf_mixer_setup *render = operand->render;
    if (!render)
        return kf_sample_reader_open_track(&c->readers[role], operand->path, track_index,
                                           operand->origin, err);
    kf_mixer_setup setup = *render;
    setup.track_index = track_index;
    if (operand->is_partial) {
        setup.range = (kf_range){ 0, render->timeline->frame_count - 1 };
        c->start =
            kf_frame_to_sample(render->timeline->rate, render->range.first, setup.sample_rate);
        c->end =
            kf_frame_to_sample(render->timeline->rate, render->range.last + 1, setup.sample_rate);
    }
    /* --out writes stereo if the encoder does not support the surround layout. */
    return kf_sample_reader_open_mix(&c->readers[role], &setup, c->readers[0].channel_count == 2,
                                     err);
}

static void destroy_track_comparison(track_comparison *c)
{
    for (int role = 0; role < 2; role++) {
        kf_sample_reader_release(&c->readers[role]);
        g_free(c->windows[role]);
    }
    av_tx_uninit(&c->fft);
    free(c);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(track_comparison, destroy_track_comparison)

static bool compare_tracks(const kf_audio_operand *expected, const kf_audio_operand *actual,
                           GPtrArray *differences, kf_error *err)
{
    bool may_shift = true;
    for (int index = 0, track_count = 1; index < track_count;) {
        g_autoptr(track_comparison) c = aligned_alloc(alignof(track_comparison), sizeof *c);
        if (!c)
            return kf_fail_memory(err);
        *c = (track_comparison){ .start = INT64_MIN, .end = INT64_MAX / 2, .may_shift = may_shift };
        g_autofree char *difference = nullptr;
        if (!open_operand(c, 0, expected, index, err) || !open_operand(c, 1, actual, index, err) ||
            !compare_readers(c, &difference, err))
            return false;
        /* A copied track may really start slightly early or late, so it is compared unshifted too.
         */
        may_shift = !(difference && c->may_shift);
        if (!may_shift)
            continue;
        const int expected_count = c->readers[0].track_count;
        const int actual_count = c->readers[1].track_count;
        track_count = MIN(expected_count, actual_count);
        if (index == 0 && expected_count != actual_count)
            g_ptr_array_add(differences, g_strdup_printf("audio tracks: expected %d, got %d",
                                                         expected_count, actual_count));
        if (difference)
            g_ptr_array_add(differences,
                            g_strdup_printf("audio track %d: %s", index + 1, difference));
        index++;
    }
    return true;
}

KF_MODULE_EXPORT const kf_audio_difference_module kf_module_audio_difference = { compare_tracks };
