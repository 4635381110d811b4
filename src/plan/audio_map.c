#include "plan/audio_map.h"

#include "audio/audio_block.h"
#include "audio/envelope.h"
#include "plan/clip_defaults.h"
#include "util/string_utils.h"

static kf_lossless_format get_lossless_format(const AVCodecParameters *codec)
{
    const AVCodecDescriptor *descriptor = avcodec_descriptor_get(codec->codec_id);
    const char *profile = avcodec_profile_name(codec->codec_id, codec->profile);
    /* DTS has both lossy and lossless profiles. */
    if (!descriptor || !(descriptor->props & AV_CODEC_PROP_LOSSLESS) ||
        (codec->codec_id == AV_CODEC_ID_DTS &&
         !(profile && g_str_has_prefix(profile, "DTS-HD MA"))))
        return (kf_lossless_format){};
    const enum AVSampleFormat format = av_get_packed_sample_fmt(codec->format);
    const bool is_float = format == AV_SAMPLE_FMT_FLT || format == AV_SAMPLE_FMT_DBL;
    const int depth = codec->bits_per_raw_sample && !is_float ? codec->bits_per_raw_sample
                                                              : 8 * av_get_bytes_per_sample(format);
    const AVChannelLayout *layout = &codec->ch_layout;
    return (kf_lossless_format){ .depth = is_float ? depth : CLAMP((depth + 7) / 8 * 8, 16, 32),
                                 .is_float = is_float,
                                 .channel_count = layout->nb_channels,
                                 .channel_mask = layout->order == AV_CHANNEL_ORDER_NATIVE
                                                     ? layout->u.mask
                                                     : 0 };
}

/* Returns a format that represents the samples of both, if both are lossless. */
static kf_lossless_format widen_lossless_format(kf_lossless_format first, kf_lossless_format second)
{
    if (!first.depth || !second.depth)
        return (kf_lossless_format){};
    kf_lossless_format format = second.channel_count > first.channel_count ? second : first;
    const bool has_32_bit_integers =
        (!first.is_float && first.depth == 32) || (!second.is_float && second.depth == 32);
    format.is_float = first.is_float || second.is_float;
    format.depth = format.is_float && has_32_bit_integers ? 64 : MAX(first.depth, second.depth);
    return format;
}

static const char *get_pcm_encoder_name(kf_lossless_format format)
{
    if (format.is_float)
        return format.depth == 64 ? "pcm_f64le" : "pcm_f32le";
    return format.depth == 16 ? "pcm_s16le" : format.depth == 24 ? "pcm_s24le" : "pcm_s32le";
}

static void choose_lossless_encoder(const kf_container_format *container, kf_track_plan *track)
{
    enum { MAX_FLAC_DEPTH = 24, MAX_FLAC_CHANNELS = 8 };
    kf_lossless_format *format = &track->lossless;
    const bool has_flac = kf_list_contains_word("flac", container->copied_codec_names) &&
                          format->channel_count <= MAX_FLAC_CHANNELS;
    const bool has_pcm = kf_list_contains_word("pcm_s16le", container->copied_codec_names);
    if (has_pcm && (!has_flac || format->depth > MAX_FLAC_DEPTH)) {
        track->lossless_encoder_name = get_pcm_encoder_name(*format);
    } else if (has_flac) {
        track->lossless_encoder_name = "flac";
        format->depth = MIN(format->depth, MAX_FLAC_DEPTH);
        format->is_float = false;
    }
}

static int choose_sample_rate(const kf_plan *plan, const kf_container_format *container,
                              const kf_track_plan *track, int source_rate)
{
    enum { MIN_MUSIC_RATE = 44100, MIN_RATE = 1000, MAX_RATE = 384000 };
    g_autofree char *word = g_strdup_printf("%d", source_rate);
    /* FLAC's frame header states a high rate in tens of Hz. */
    const bool is_supported = track->lossless_encoder_name
                                  ? source_rate >= MIN_RATE && source_rate <= MAX_RATE &&
                                        (source_rate <= UINT16_MAX || source_rate % 10 == 0)
                                  : kf_list_contains_word(word, container->audio_sample_rates);
    bool is_mixed = plan->job->audio.paths;
    for (int i = 0; i < plan->input_count; i++)
        is_mixed |= plan->inputs[i].slide.narration != nullptr;
    return is_supported && (!is_mixed || source_rate >= MIN_MUSIC_RATE) ? source_rate
                                                                        : KF_DEFAULT_SAMPLE_RATE;
}

void kf_choose_audio_encoder(const kf_plan *plan, const GPtrArray *codecs, kf_track_plan *track)
{
    const kf_container_format *container = kf_find_container_format(plan->target.path);
    int max_rate = 0;
    track->lossless = get_lossless_format(codecs->pdata[0]);
    for (guint i = 0; i < codecs->len; i++) {
        const AVCodecParameters *codec = codecs->pdata[i];
        track->lossless = widen_lossless_format(track->lossless, get_lossless_format(codec));
        max_rate = MAX(max_rate, codec->sample_rate);
    }
    if (track->lossless.depth && track->lossless.channel_count <= KF_MAX_CHANNELS)
        choose_lossless_encoder(container, track);
    if (track->lossless_encoder_name || kf_find_sole_input(plan))
        track->mix.sample_rate = choose_sample_rate(plan, container, track, max_rate);
}

const char *kf_find_audio_loss(const kf_plan *plan, const kf_track_plan *track,
                               const AVCodecParameters *codec)
{
    const int depth = get_lossless_format(codec).depth;
    if (codec->ch_layout.nb_channels > KF_MAX_CHANNELS)
        return "is downmixed to stereo, because it has more than 24 channels";
    if (depth && !track->lossless.depth)
        return "is no longer lossless, because it is joined with lossy audio";
    if (depth && !track->lossless_encoder_name)
        return "is no longer lossless; write .mkv or .mov";
    if (depth > track->lossless.depth)
        return "is reduced to 24 bits; write .mkv or .mov";
    /* A higher rate loses nothing. */
    if (track->mix.sample_rate >= codec->sample_rate)
        return nullptr;
    return kf_find_sole_input(plan)
               ? "is resampled to 48 kHz, because the codec does not support its rate"
               : "is resampled to 48 kHz";
}

/* Whether the packets are intact and contiguous, and lie within the output, apart from a codec's
 * delay and padding. The mixer repairs or reports any other track. */
static const char *check_packets(const kf_track_segment *segment)
{
    const kf_decimal max_jitter = KF_ONE / 200;
    const kf_decimal max_padding = KF_ONE / 8;
    kf_error ignored_error;
    kf_media *media = kf_media_open_track(segment->path, AVMEDIA_TYPE_AUDIO, segment->track_number,
                                          &ignored_error);
    bool is_regular = media && kf_media_open_decoder(media, 1, &ignored_error);
    AVFrame *frame = av_frame_alloc();
    kf_decimal start = 0;
    kf_decimal end = 0;
    int64_t previous_pts = AV_NOPTS_VALUE;
    int code = 0;
    while (frame && is_regular && (code = kf_media_next_packet(media)) >= 0) {
        const AVPacket *packet = media->packet;
        const kf_decimal time = kf_media_ticks_to_seconds(media, packet->pts) - segment->start_time;
        if (previous_pts == AV_NOPTS_VALUE)
            start = end = time;
        is_regular = packet->pts > previous_pts && packet->duration > 0 &&
                     llabs(time - end) <= max_jitter && !(packet->flags & AV_PKT_FLAG_CORRUPT) &&
                     kf_media_send_packet(media) >= 0;
        while (is_regular &&
               (code = avcodec_receive_frame(media->decoder, frame)) != AVERROR(EAGAIN))
            is_regular = code >= 0;
        previous_pts = packet->pts;
        end = time + kf_media_ticks_to_seconds(media, packet->duration);
    }
    av_frame_free(&frame);
    kf_media_close(media);
    if (!is_regular || code != AVERROR_EOF || previous_pts == AV_NOPTS_VALUE)
        return "its packets are irregular";
    return start < -max_padding || end > segment->seconds + max_padding ? "it is trimmed" : nullptr;
}

const char *kf_find_audio_change(const kf_plan *plan)
{
    const kf_job *job = plan->job;
    const kf_input *input = kf_find_sole_input(plan);
    const kf_envelope fades =
        kf_get_video_envelope(&plan->timeline, job->audio.fade, KF_DEFAULT_SAMPLE_RATE);
    if (fades.fade_in_samples || fades.fade_out_samples || plan->timeline.loops)
        return "it is faded";
    if (plan->input_count > 1)
        return "a title card is added";
    if (job->audio.paths || input->slide.narration)
        return "--audio was given";
    if (job->audio.normalize || input->slide.volume)
        return "its volume changes";
    if (input->slide.trim.is_set ||
        plan->timeline.frame_count < kf_seconds_to_frames(input->seconds, plan->timeline.rate))
        return "it is trimmed";
    return nullptr;
}

static const char *find_copy_obstacle(const kf_plan *plan, const kf_container_format *container,
                                      const AVStream *stream, const kf_track_segment *segment)
{
    if (!plan->audio.is_unchanged)
        return kf_find_audio_change(plan);
    if (plan->job->reencode)
        return "--reencode was given";
    if (kf_range_get_count(plan->range) < plan->timeline.frame_count)
        return "--frames was given";
    if (!kf_list_contains_word(avcodec_get_name(stream->codecpar->codec_id),
                               container->copied_codec_names))
        return "the container cannot store its codec";
    return check_packets(segment);
}

bool kf_is_main_audio_track(const kf_input *input, const kf_media *clip, const AVStream *stream,
                            int track_number)
{
    return input->slide.audio_track
               ? input->slide.audio_track == track_number
               : stream->index == av_find_best_stream(clip->demuxer, AVMEDIA_TYPE_AUDIO, -1,
                                                      clip->stream->index, nullptr, 0);
}

static const char *find_drop_reason(const kf_input *input, const kf_media *clip,
                                    const AVStream *stream, int track_number)
{
    const AVCodecParameters *codec = stream->codecpar;
    const bool is_main = kf_is_main_audio_track(input, clip, stream, track_number);
    if (input->slide.mute)
        return "--mute was given";
    if (track_number > KF_MAX_AUDIO_TRACKS && !is_main)
        return KF_AUDIO_TRACK_LIMIT_REASON;
    if (input->slide.audio_track && input->has_audio)
        return is_main ? nullptr : "--audio-track was given";
    if (!kf_media_shares_program(clip, stream->index, clip->stream->index))
        return "it belongs to another program";
    /* If the default track cannot be decoded, the mixer reports an error. */
    if (!is_main && (!avcodec_find_decoder(codec->codec_id) || codec->ch_layout.nb_channels <= 0 ||
                     codec->sample_rate <= 0))
        return "it cannot be decoded";
    return nullptr;
}

void kf_select_audio_track(const kf_input *input, const kf_media *clip, const AVStream *stream,
                           int track_number, kf_stream_mapping *mapping)
{
    mapping->reason = find_drop_reason(input, clip, stream, track_number);
    mapping->is_requested = mapping->reason && (input->slide.mute || input->slide.audio_track);
}

void kf_add_audio_mix(kf_plan *plan, const int *track_numbers, kf_track_plan *track)
{
    track->mix = plan->audio;
    track->mix.track_index = kf_count_source_track_rows(&plan->audio);
    g_array_append_vals(plan->audio.source_tracks, track_numbers, (guint)plan->input_count);
}

void kf_map_audio_track(kf_plan *plan, const kf_media *clip, const kf_track_segment *segment,
                        kf_track_plan *track, kf_stream_mapping *mapping)
{
    const kf_container_format *container = kf_find_container_format(plan->target.path);
    const kf_input *input = kf_find_sole_input(plan);
    const AVStream *stream = clip->demuxer->streams[track->stream_index];
    g_autofree int *track_numbers = g_new0(int, (size_t)plan->input_count);
    track_numbers[input->index] = segment->track_number;
    kf_add_audio_mix(plan, track_numbers, track);
    track->action = KF_STREAM_ENCODE;
    if (!plan->job->out)
        return;
    mapping->reason = find_copy_obstacle(plan, container, stream, segment);
    if (!mapping->reason) {
        track->action = KF_STREAM_COPY;
        return;
    }
    g_autoptr(GPtrArray) codecs = g_ptr_array_new();
    g_ptr_array_add(codecs, stream->codecpar);
    kf_choose_audio_encoder(plan, codecs, track);
    mapping->loss = kf_find_audio_loss(plan, track, stream->codecpar);
}
