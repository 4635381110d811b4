#include "shell.h"

#include <math.h>

constexpr int SAMPLE_RATE = 48000;

#define CREATE_IMAGE "run_ffmpeg -i $DAWN -s 64x36 in.png\n"
#define TONE_INPUT "-f lavfi -i 'aevalsrc=0.5*sin(2*PI*1000*t):"

/* Decodes the first channel with ffmpeg, as floats at SAMPLE_RATE. */
static GArray *decode_audio(const char *path)
{
    g_autofree char *data = nullptr;
    size_t size = 0;
    if (RUN("run_ffmpeg -i %s -vn -af 'pan=mono|c0=c0' -ar 48000 -f f32le audio.raw", path))
        g_file_get_contents("audio.raw", &data, &size, nullptr);
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(float)), data,
                               (guint)(size / sizeof(float)));
}

/* The amplitude of a 1 kHz tone, over `cycle_count` cycles centred on `seconds`. */
static double measure_amplitude(const GArray *samples, double seconds, int cycle_count)
{
    const guint count = (guint)cycle_count * SAMPLE_RATE / 1000;
    const guint first = (guint)lround(seconds * SAMPLE_RATE) - count / 2;
    double square_sum = 0;
    for (guint i = first; i < first + count; i++)
        square_sum += i < samples->len ? pow(g_array_index(samples, float, i), 2) : NAN;
    return sqrt(2 * square_sum / count);
}

typedef struct amplitude_point {
    double seconds, amplitude;
} amplitude_point;

/* AAC attenuates a loud sine tone by up to 1/12. */
static void check_amplitudes(int line, const char *path, const amplitude_point *points)
{
    g_autoptr(GArray) samples = decode_audio(path);
    for (const amplitude_point *point = points; point->seconds > 0; point++) {
        const double actual = measure_amplitude(samples, point->seconds, 10);
        check_at(__FILE__, line, fabs(actual - point->amplitude) < 0.01 + point->amplitude / 12,
                 "%s at %g s: amplitude is %g; expected %g", path, point->seconds, actual,
                 point->amplitude);
    }
}

#define CHECK_AMPLITUDES(path, ...)                                                                \
    check_amplitudes(__LINE__, path, (const amplitude_point[]){ __VA_ARGS__, { 0, 0 } })

static void test_audio_is_trimmed_and_fades_with_video(void)
{
    static const char *const files[][2] = { { "x.mp4", "aac" },
                                            { "x.mov", "aac" },
                                            { "x.webm", "opus" } };
    RUN(CREATE_IMAGE "run_ffmpeg " TONE_INPUT "d=9:s=44100' a.wav");
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const char *file = files[i][0];
        CHECK_STDOUT(files[i][1],
                     "kfade-render in.png --audio a.wav -s 4 --fade-in 1 --fade-out 2 -o %s\n"
                     "probe_stream %s a codec_name",
                     file, file);
        g_autoptr(GArray) samples = decode_audio(file);
        CHECK_NEAR(measure_amplitude(samples, 0.25, 10), 0.125, 0.01);
        CHECK_NEAR(measure_amplitude(samples, 1.5, 10), 0.5, 0.02);
        CHECK_NEAR(measure_amplitude(samples, 3, 10), 0.25, 0.01);
        CHECK_NEAR(measure_amplitude(samples, 3.99, 10), 0, 0.01);
        if (i == 2)
            CHECK_EQUAL(samples->len, 4 * SAMPLE_RATE);
        else
            CHECK_STDOUT("4.000000\n4.000000",
                         "probe_stream %s v duration; probe_stream %s a duration", file, file);
    }
}

static void test_short_audio_is_padded_and_starts_in_sync(void)
{
    RUN(CREATE_IMAGE
        "run_ffmpeg -f lavfi -i 'aevalsrc=0.5*sin(2*PI*1000*t)*gte(t\\,0.5):d=1:s=22050' a.wav\n"
        "for x in flac mp3 ogg m4a; do run_ffmpeg -i a.wav a.$x; done");
    static const char *const cases[][2] = { { "wav", "x.mp4" },
                                            { "mp3", "x.mp4" },
                                            { "m4a", "x.mov" },
                                            { "flac", "x.webm" },
                                            { "ogg", "x.webm" } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RUN("rm -f x.*; kfade-render in.png --audio a.%s -s 3 --fade none -o %s", cases[i][0],
            cases[i][1]);
        g_autoptr(GArray) samples = decode_audio(cases[i][1]);
        CHECK_NEAR(measure_amplitude(samples, 0.497, 2), 0, 0.06);
        CHECK_NEAR(measure_amplitude(samples, 0.503, 2), 0.5, 0.08);
        CHECK_NEAR(measure_amplitude(samples, 2.99, 10), 0, 0.001);
    }
    RUN("kfade-render in.png --audio a.wav -s 3 --fade none --frames 6-29 -o x.mp4");
    g_autoptr(GArray) range_samples = decode_audio("x.mp4");
    CHECK_NEAR(measure_amplitude(range_samples, 0.297, 2), 0, 0.06);
    CHECK_NEAR(measure_amplitude(range_samples, 0.303, 2), 0.5, 0.08);
}

static void test_trimmed_audio_ends_with_declick_ramp(void)
{
    RUN(CREATE_IMAGE "run_ffmpeg " TONE_INPUT
                     "d=3' a.wav; kfade-render in.png --audio a.wav -s 1 --fade none -o x.mp4");
    g_autoptr(GArray) samples = decode_audio("x.mp4");
    CHECK_NEAR(measure_amplitude(samples, 0.99, 2), 0.5, 0.03);
    CHECK_NEAR(measure_amplitude(samples, 0.9995, 1), 0, 0.1);
}

static void test_seconds_audio_uses_decoded_duration(void)
{
    /* Without a Xing header, the silent start makes a duration estimate from the bit rate wrong. */
    RUN(CREATE_IMAGE
        "run_ffmpeg -f lavfi -i 'aevalsrc=random(0)*gte(t\\,2):d=6' -q:a 2 -write_xing 0 a.mp3");
    const double seconds = run_and_parse_number("run_ffmpeg -i a.mp3 -f s8 - | wc -c") / 44100;
    CHECK(fabs(run_and_parse_number(
                   "ffprobe -v error -show_entries format=duration -of csv=p=0 a.mp3") -
               seconds) > 1);
    CHECK_EQUAL(
        run_and_parse_number("kfade-render in.png --audio a.mp3 -s audio -o x.mp4; probe_stream "
                             "x.mp4 v nb_read_frames"),
        round(seconds * 30));
}

static void test_audio_input_accepts_any_layout_rate_and_container(void)
{
    RUN(CREATE_IMAGE
        "run_ffmpeg " TONE_INPUT "d=1:s=96000:c=5.1' six.wav\n"
        "run_ffmpeg " TONE_INPUT "d=1:s=8000' low.wav; cp low.wav 'http:a%%d.wav'\n"
        "run_ffmpeg -i low.wav -i in.png -map 0 -map 1 -c:v png -disposition:v attached_pic "
        "cover.mp3\n"
        "run_ffmpeg -loop 1 -i in.png -i six.wav -t 1 video.mkv\n"
        "run_ffmpeg -i low.wav -ar 32000 a.aac; run_ffmpeg -i six.wav -ac 2 -ar 44100 b.aac; "
        "cat a.aac b.aac > "
        "joined.aac");
    static const char *const sources[] = { "six.wav", "http:a%d.wav", "cover.mp3", "video.mkv",
                                           "joined.aac" };
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        RUN("rm -f x.mp4; kfade-render in.png --audio '%s' -s 2 --fade none -o x.mp4", sources[i]);
        g_autoptr(GArray) samples = decode_audio("x.mp4");
        CHECK_NEAR(measure_amplitude(samples, 0.5, 10), 0.5, 0.05);
    }
}

static void test_seconds_audio_defaults_to_one_second_fades(void)
{
    RUN(CREATE_IMAGE "run_ffmpeg " TONE_INPUT
                     "d=5' a.wav; kfade-render in.png --audio a.wav -s audio -o x.mp4");
    CHECK_AMPLITUDES("x.mp4", { 0.5, 0.25 }, { 1.1, 0.5 }, { 3.9, 0.5 }, { 4.5, 0.25 });
}

static void test_audio_fade_overrides_video_fade_durations(void)
{
    RUN(CREATE_IMAGE
        "run_ffmpeg " TONE_INPUT "d=4' a.wav\n"
        "kfade-render in.png --audio a.wav -s 4 --fade in-out --audio-fade 0 -o none.mp4\n"
        "kfade-render in.png --audio a.wav -s 4 --fade none --audio-fade 0.5 -o own.mp4\n"
        "kfade-render in.png --audio a.wav -s 4 --fade-out 1 --audio-fade 3 -o out.mp4\n"
        "kfade-render in.png --audio a.wav -s 4 --fade-in 1 --audio-fade 2 -o in.mp4\n"
        "kfade-render in.png --audio a.wav -s 4 --fade in-out --audio-fade 1:00 -o long.mp4");
    CHECK_AMPLITUDES("out.mp4", { 0.03, 0.5 }, { 0.9, 0.5 }, { 2.5, 0.25 }, { 3.25, 0.125 });
    CHECK_AMPLITUDES("in.mp4", { 0.5, 0.125 }, { 1, 0.25 }, { 2.1, 0.5 }, { 3.97, 0.5 });
    CHECK_AMPLITUDES("none.mp4", { 0.03, 0.5 }, { 3.97, 0.5 });
    CHECK_AMPLITUDES("own.mp4", { 0.25, 0.25 }, { 0.6, 0.5 }, { 3.4, 0.5 }, { 3.875, 0.125 });
    CHECK_AMPLITUDES("long.mp4", { 1, 0.25 }, { 2, 0.5 }, { 3, 0.25 });
}

static void test_audio_files_play_in_sequence_and_loop(void)
{
    RUN(CREATE_IMAGE "run_ffmpeg " TONE_INPUT "d=1:s=44100' a.wav; run_ffmpeg " TONE_INPUT
                     "d=0.5:c=stereo' -af volume=0.5 b.flac\n"
                     "both='in.png --audio a.wav --audio b.flac --fade none'\n"
                     "kfade-render $both -s 4 -o once.mp4\n"
                     "kfade-render $both -s 4 --audio-loop -o loop.mp4\n"
                     "kfade-render $both -s 4 --audio-loop --frames 66-last -o part.mp4");
    CHECK_AMPLITUDES("once.mp4", { 0.99, 0.5 }, { 1.01, 0.25 }, { 1.49, 0.25 }, { 1.51, 0 },
                     { 3, 0 });
    CHECK_AMPLITUDES("loop.mp4", { 1.49, 0.25 }, { 1.51, 0.5 }, { 2.99, 0.25 }, { 3.01, 0.5 },
                     { 3.9, 0.5 });
    CHECK_AMPLITUDES("part.mp4", { 0.29, 0.5 }, { 0.31, 0.25 });
    CHECK_STDOUT("45", "kfade-render in.png --audio a.wav --audio b.flac -s audio -o x.mp4\n"
                       "probe_stream x.mp4 v nb_read_frames");
}

static void test_timestamp_gap_is_filled_with_silence(void)
{
    static const char *const extensions[] = { "m4a", "mka", "webm", "nut" };
    RUN(CREATE_IMAGE);
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        RUN("rm -f x.mp4; x=%s; run_ffmpeg " TONE_INPUT "d=3:s=48000' whole.$x\n"
            "run_ffmpeg -i whole.$x -c copy -bsf:a 'noise=drop=between(pts*tb\\,1\\,2)' gap.$x\n"
            "kfade-render in.png --audio gap.$x -s audio --fade none -o x.mp4",
            extensions[i]);
        CHECK_AMPLITUDES("x.mp4", { 0.9, 0.5 }, { 1.1, 0 }, { 1.9, 0 }, { 2.2, 0.5 }, { 2.9, 0.5 });
    }
    CHECK_STDOUT("300", "kfade-render in.png --audio gap.m4a -s audio --fps 100 -o x.mp4\n"
                        "probe_stream x.mp4 v nb_read_frames");
}

static void test_concatenated_files_are_fully_decoded(void)
{
    static const char *const extensions[] = { "mp3", "ogg", "opus" };
    /* Noisy cover art contains many false MP3 sync words. */
    RUN(CREATE_IMAGE
        "run_ffmpeg -f lavfi -i 'nullsrc=256x256,geq=random(0)*255' -frames 1 -q 1 cover.jpg\n"
        "run_ffmpeg " TONE_INPUT "d=1' a.wav; run_ffmpeg -i a.wav -af volume=0.5 b.wav\n"
        "for x in a b; do\n"
        "  run_ffmpeg -i $x.wav -i cover.jpg -map 0 -map 1 -c:v copy -b:a 192k -write_id3v1 1 "
        "-metadata title=$x $x.mp3\n"
        "  run_ffmpeg -i $x.wav $x.ogg; run_ffmpeg -i $x.wav $x.opus\n"
        "done");
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        CHECK_NEAR(
            run_and_parse_number("rm -f x.mp4; x=%s; cat a.$x b.$x a.$x > joined.$x\n"
                                 "kfade-render in.png --audio joined.$x -s audio --fade none "
                                 "-o x.mp4; probe_stream x.mp4 v duration",
                                 extensions[i]),
            3.05, 0.1);
        CHECK_AMPLITUDES("x.mp4", { 0.9, 0.5 }, { 1.2, 0.25 }, { 1.9, 0.25 }, { 2.3, 0.5 },
                         { 2.9, 0.5 });
    }
}

#define CLIP_COMMAND(seconds) "run_ffmpeg -f lavfi -i testsrc2=64x36:10:d=" #seconds " "

static void test_clip_audio_follows_trims_and_fades(void)
{
    RUN(CLIP_COMMAND(
        6) "-f lavfi -i 'aevalsrc=sin(2*PI*1000*t)*if(lt(t\\,3)\\,0.2\\,0.4):d=6' in.mp4\n"
           "kfade-render in.mp4 --trim 1-5 -o x.mp4\n"
           "kfade-render in.mp4 --trim 1-4 -s 5 --fade none -o held.webm");
    CHECK_AMPLITUDES("x.mp4", { 0.5, 0.1 }, { 1.98, 0.2 }, { 2.02, 0.4 }, { 3.5, 0.2 });
    CHECK_AMPLITUDES("held.webm", { 0.02, 0.2 }, { 2.98, 0.4 }, { 3.02, 0 }, { 4.9, 0 });
    CHECK_STDOUT("", "kfade-render in.mp4 --mute -o x.mp4; probe_stream x.mp4 a codec_name");
}

static void test_transitions_fade_clip_audio_but_not_music(void)
{
    RUN(CREATE_IMAGE CLIP_COMMAND(2) TONE_INPUT
        "d=2' in.mkv; run_ffmpeg " TONE_INPUT "d=6' -af volume=0.4 a.wav\n"
        "show='in.mkv in.mkv in.png --durations 2 --fade none'\n"
        "kfade-render in.mkv in.png in.mkv --fade none --crossfade 1 -s 5 -o cross.mp4\n"
        "kfade-render $show --dip 2 --audio a.wav --duck 0 -o dip.mp4\n"
        "kfade-render $show --dip 2 --audio a.wav --mute -o mute.mp4\n"
        "kfade-render in.mkv --loop --crossfade 0.5 -o loop.webm");
    /* 0.5 * cos(pi / 2 * progress), and the same with sin. */
    CHECK_AMPLITUDES("cross.mp4", { 0.9, 0.5 }, { 1.5, 0.354 }, { 1.75, 0.191 }, { 2.5, 0 },
                     { 3.25, 0.191 }, { 3.5, 0.354 }, { 4.1, 0.5 });
    CHECK_AMPLITUDES("dip.mp4", { 1.5, 0.45 }, { 2, 0.2 }, { 2.5, 0.45 }, { 5, 0.2 });
    CHECK_AMPLITUDES("mute.mp4", { 1, 0.2 }, { 3, 0.2 });
    CHECK_AMPLITUDES("loop.webm", { 0.25, 0.5 }, { 0.9, 0.5 }, { 1.25, 0.707 });
}

static void test_loud_mix_is_attenuated_without_clipping(void)
{
    RUN(CLIP_COMMAND(4) "-f lavfi -i 'aevalsrc=0.9*sin(2*PI*1000*t)*between(t\\,0.5\\,1):d=4' "
                        "-c:a flac in.mkv; run_ffmpeg " TONE_INPUT "d=4' a.wav\n"
                        "kfade-render in.mkv --audio a.wav --duck 0 --fade none -o x.webm");
    CHECK_AMPLITUDES("x.webm", { 0.4, 0.5 }, { 0.75, 0.79 }, { 3, 0.5 });
    g_autoptr(GArray) samples = decode_audio("x.webm");
    float peak = 0;
    for (guint i = 0; i < samples->len; i++)
        peak = fmaxf(peak, fabsf(g_array_index(samples, float, i)));
    CHECK_NEAR(peak, 0.85, 0.1);
}

static void test_single_clip_keeps_channel_layout(void)
{
    static const char *const cases[][3] = { { "mono", "mp4", "mono" },
                                            { "5.1(side)", "mp4", "5.1(side)" },
                                            { "5.1(side)", "webm", "5.1" },
                                            { "7.1", "mp4", "7.1" },
                                            { "2.1", "webm", "stereo" } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        CHECK_STDOUT(
            cases[i][2],
            CLIP_COMMAND(0.3) TONE_INPUT
            "d=0.3:c=%s' -c:a flac in.mkv\n"
            "x=x.%s; rm -f $x; kfade-render in.mkv -o $x; probe_stream $x a channel_layout",
            cases[i][0], cases[i][1]);
}

/* Asserts that `path` has `count` flash and beep pairs, each within `tolerance_seconds`. */
static void check_sync(const char *path, int count, double tolerance_seconds)
{
    const double max_offset = run_and_parse_number(
        "ffmpeg -nostdin -copyts -i %s -vf negate,blackdetect=d=0 -af silencedetect=0.1:0.3 "
        "-f null - 2>log\n"
        "paste <(grep -oP 'black_start:\\K[\\d.]+' log) <(grep -oP 'silence_end: \\K[\\d.]+' log) |"
        "awk 'NF == 2 { n++; d = $1 - $2; if (d * d > w * w) w = d }"
        "END { print n == %d ? w + 0 : 1000 + n }'",
        path, count);
    CHECK_THAT(fabs(max_offset) < tolerance_seconds, "%s: A/V offset is %g s", path, max_offset);
}

static void test_audio_stays_in_sync_for_ten_minutes(void)
{
    /* A flash and a beep at 10 s of each minute. The audio starts 0.3 s late, and its clock is
     * 0.05% fast. */
    RUN("run_ffmpeg -f lavfi -i color=white:16x16:30000/1001:d=600 -f lavfi -i "
        "'aevalsrc=0.5*between(mod(t/1.0005+0.3\\,60)\\,10\\,10.2)*sin(4000*t):s=8000:d=600' "
        "-vf 'settb=1/90000,setpts=PTS+mod(N*37\\,11)*90,"
        "drawbox=t=fill:enable=not(between(mod(t\\,60)\\,9.983\\,10.2))' -fps_mode passthrough "
        "-enc_time_base:v 1/90000 -g 60 -af 'asetpts=PTS/1.0005+0.3/TB' -preset ultrafast "
        "-c:a pcm_s16le in.mkv\n"
        "kfade-render in.mkv --trim 3.21- -o long.mp4\n"
        "run_ffmpeg -ss 5.1 -t 7 -i long.mp4 -c copy -strict experimental edited.mp4\n"
        "printf '%%s\\n' 'in.mkv --trim 548.3-552' edited.mp4 'long.mp4 --trim 425.05-429' > list\n"
        "kfade-render --slides list --crossfade 0.7 --fps 25 -o show.webm");
    check_sync("long.mp4", 10, 1 / 30.0);
    check_sync("show.webm", 3, 1 / 25.0);
}

#define CREATE_TONE_CLIP CLIP_COMMAND(2) TONE_INPUT "d=2' -c:a flac tone.mkv\n"

static void test_crossfade_has_constant_power(void)
{
    /* Tones of different frequencies are uncorrelated, so their powers add. */
    RUN(CREATE_TONE_CLIP CLIP_COMMAND(
        2) "-f lavfi -i 'aevalsrc=0.5*sin(2*PI*1500*t):d=2' -c:a flac high.mkv\n"
           "kfade-render tone.mkv high.mkv tone.mkv --fade none --wipe left --ease smooth -o "
           "x.webm");
    g_autoptr(GArray) samples = decode_audio("x.webm");
    CHECK_EQUAL(samples->len, 4 * SAMPLE_RATE);
    for (int tenths = 1; tenths < 40; tenths++)
        CHECK_NEAR(measure_amplitude(samples, tenths / 10.0, 10), 0.5, 0.02);
}

static void test_music_is_ducked_under_audible_clips(void)
{
    /* The clip's tone is just above the -60 dBFS of silence, so only the music is measured. */
    RUN(CREATE_IMAGE "run_ffmpeg " TONE_INPUT "d=10' a.wav\n" CLIP_COMMAND(
        2) "-f lavfi -i 'aevalsrc=0.002*sin(4000*t)*gt(t\\,1):d=2' -c:a flac "
           "quiet.mkv\n" CLIP_COMMAND(2) "-f lavfi -i aevalsrc=0:d=2 -c:a flac silent.mkv\n"
                                         "show='in.png quiet.mkv in.png silent.mkv --durations 2 "
                                         "--crossfade 0 --fade none'\n"
                                         "kfade-render $show --audio a.wav -o x.webm\n"
                                         "kfade-render $show --audio a.wav --duck 6 --volume -6 "
                                         "--frames 15-last -o part.webm");
    CHECK_AMPLITUDES("x.webm", { 1.45, 0.5 }, { 1.75, 0.251 }, { 2.05, 0.126 }, { 3.95, 0.126 },
                     { 4.25, 0.251 }, { 4.55, 0.5 }, { 7, 0.5 });
    CHECK_AMPLITUDES("part.webm", { 0.25, 0.177 }, { 1.5, 0.126 }, { 4, 0.251 });
}

static void test_normalize_gives_each_source_one_gain(void)
{
    /* By ITU-R BS.1770, a full-scale 1 kHz tone in one channel is -3.01 LUFS. */
    const double amplitude = pow(10, (-16 + 3.01) / 20);
    RUN(CREATE_IMAGE CREATE_TONE_CLIP CLIP_COMMAND(2) TONE_INPUT
        "d=2' -af volume=0.1 -c:a flac quiet.mkv\n" CLIP_COMMAND(
            2) "-f lavfi -i aevalsrc=0:d=2 -c:a flac silent.mkv\n"
               "printf '%%s\\n' tone.mkv quiet.mkv silent.mkv 'quiet.mkv --volume +6' >list\n"
               "kfade-render --slides list --normalize --crossfade 0 --fade none -o clips.webm\n"
               "kfade-render in.png --audio tone.mkv --audio quiet.mkv --audio-loop -s 8 --fps 5 "
               "--normalize --fade none -o songs.webm\n"
               "kfade-render tone.mkv --normalize --fade none -o sole.mkv");
    CHECK_AMPLITUDES("clips.webm", { 1, amplitude }, { 3, amplitude }, { 5, 0 },
                     { 7, 2 * amplitude });
    CHECK_AMPLITUDES("songs.webm", { 1, amplitude }, { 3, amplitude }, { 5, amplitude },
                     { 7, amplitude });
    CHECK_AMPLITUDES("sole.mkv", { 1, amplitude });
}

static void test_narration_sets_duration_and_is_not_faded(void)
{
    RUN(CREATE_IMAGE "mkdir talk; run_ffmpeg " TONE_INPUT "d=1.92' talk/a.wav\n"
                     "printf '%%s\\n' '../in.png --audio a.wav' '../in.png -s 1' "
                     "'--title End --audio a.wav --volume -6' >talk/list\n"
                     "kfade-render --slides talk/list --fps 10 -o x.webm");
    CHECK_AMPLITUDES("x.webm", { 0.05, 0.5 }, { 1.9, 0.5 }, { 2.05, 0 }, { 2.95, 0 },
                     { 3.05, 0.251 }, { 4.9, 0.251 });
    CHECK_STDOUT("[20,10,20]",
                 "kfade-render --slides talk/list --fps 10 -o x.webm --dry-run --json |"
                 "jq -c '[.timeline[].frames]'");
}

static void test_audio_stays_in_sync_after_100_joins(void)
{
    /* A flash and a beep at frame 20 of 37. Neither the clip nor a crossfade is a whole number of
     * samples long. */
    RUN("run_ffmpeg -f lavfi -i color=white:16x16:30000/1001 -f lavfi -i "
        "'aevalsrc=0.5*between(t\\,0.66733\\,0.8)*sin(4000*t):s=44100:d=1.23' "
        "-vf 'trim=end_frame=37,drawbox=t=fill:enable=not(between(n\\,20\\,23))' "
        "-preset ultrafast in.mp4\n"
        "kfade-render $(yes in.mp4 | head -n 101) --crossfade 0.23 --fade none -o x.mp4");
    check_sync("x.mp4", 101, 1024.0 / SAMPLE_RATE);
}

TESTS(TEST(test_crossfade_has_constant_power), TEST(test_music_is_ducked_under_audible_clips),
      TEST(test_normalize_gives_each_source_one_gain),
      TEST(test_narration_sets_duration_and_is_not_faded),
      TEST(test_audio_stays_in_sync_after_100_joins), TEST(test_clip_audio_follows_trims_and_fades),
      TEST(test_transitions_fade_clip_audio_but_not_music),
      TEST(test_loud_mix_is_attenuated_without_clipping),
      TEST(test_single_clip_keeps_channel_layout), TEST(test_audio_stays_in_sync_for_ten_minutes),
      TEST(test_audio_is_trimmed_and_fades_with_video),
      TEST(test_short_audio_is_padded_and_starts_in_sync),
      TEST(test_trimmed_audio_ends_with_declick_ramp),
      TEST(test_seconds_audio_uses_decoded_duration),
      TEST(test_audio_input_accepts_any_layout_rate_and_container),
      TEST(test_seconds_audio_defaults_to_one_second_fades),
      TEST(test_audio_fade_overrides_video_fade_durations),
      TEST(test_audio_files_play_in_sequence_and_loop),
      TEST(test_timestamp_gap_is_filled_with_silence),
      TEST(test_concatenated_files_are_fully_decoded));
