#include "mux/container_format.h"

#include "util/path.h"

#define CODEC(name) (1U << KF_CODEC_##name)
#define AAC_AUDIO                                                                                  \
    .audio_encoder_name = "aac", .audio_sample_format = AV_SAMPLE_FMT_FLTP,                        \
    .audio_sample_rates = "8000 11025 12000 16000 22050 24000 32000 44100 48000 64000 88200 96000"
#define PCM_CODECS "pcm_s16le pcm_s16be pcm_s24le pcm_s24be pcm_s32le pcm_s32be pcm_f32le pcm_f64le"

const kf_container_format kf_container_formats[] = {
    { .extension = "mp4",
      .muxer_name = "mp4",
      .muxer_options = "movflags=+faststart",
      .codec_mask = CODEC(H264) | CODEC(HEVC) | CODEC(AV1) | CODEC(VP9),
      .default_codec = KF_CODEC_H264,
      .high_depth_codec = KF_CODEC_HEVC,
      AAC_AUDIO,
      .subtitle_encoder_name = "mov_text",
      .copied_codec_names = "aac ac3 eac3 mp3 opus flac alac mov_text mjpeg png bmp",
      .limits_default_size = true,
      .stores_rotation = true },
    { .extension = "webm",
      .muxer_name = "webm",
      .muxer_options = "cues_to_front=1",
      .codec_mask = CODEC(AV1) | CODEC(VP9),
      .alpha_codec_mask = CODEC(VP9),
      .default_codec = KF_CODEC_VP9,
      .high_depth_codec = KF_CODEC_VP9,
      .alpha_codec = KF_CODEC_VP9,
      .audio_encoder_name = "libopus",
      .audio_sample_format = AV_SAMPLE_FMT_FLT,
      .audio_sample_rates = "48000",
      .subtitle_encoder_name = "webvtt",
      .copied_codec_names = "opus vorbis webvtt",
      .is_matroska = true },
    { .extension = "mkv",
      .muxer_name = "matroska",
      /* A checksum would prevent patching the H.264 level. */
      .muxer_options = "write_crc32=0",
      .codec_mask = CODEC(H264) | CODEC(HEVC) | CODEC(AV1) | CODEC(VP9) | CODEC(PRORES),
      .alpha_codec_mask = CODEC(VP9) | CODEC(PRORES),
      .default_codec = KF_CODEC_H264,
      .high_depth_codec = KF_CODEC_H264,
      .alpha_codec = KF_CODEC_VP9,
      AAC_AUDIO,
      .subtitle_encoder_name = "subrip",
      .copied_codec_names = "aac ac3 eac3 mp2 mp3 opus vorbis flac alac dts truehd " PCM_CODECS
                            " subrip ass webvtt " KF_BITMAP_SUBTITLE_CODECS,
      .is_matroska = true,
      .stores_attachments = true },
    { .extension = "mov",
      .muxer_name = "mov",
      .muxer_options = "movflags=+write_colr",
      .codec_mask = CODEC(H264) | CODEC(HEVC) | CODEC(PRORES),
      .alpha_codec_mask = CODEC(PRORES),
      .default_codec = KF_CODEC_PRORES,
      .high_depth_codec = KF_CODEC_PRORES,
      .alpha_codec = KF_CODEC_PRORES,
      AAC_AUDIO,
      .subtitle_encoder_name = "mov_text",
      .copied_codec_names = "aac ac3 eac3 alac " PCM_CODECS " mov_text",
      .stores_rotation = true },
    {},
};

const kf_container_format *kf_find_container_format(const char *path)
{
    const kf_container_format *format = kf_container_formats;
    while (format[1].extension && !kf_has_extension(path, format->extension))
        format++;
    return format;
}
