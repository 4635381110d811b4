#include "cli/options/options.h"

#include <glib.h>

#define RUN(field) .offset = offsetof(kf_settings, field)
#define JOB(field) RUN(job.field)
#define SLIDE(field) JOB(defaults.field), .is_slide_option = true
#define OVERLAY(field, effect)                                                                     \
    .offset = offsetof(kf_overlay_options, field), .is_slide_option = true,                        \
    .repetition = KF_REPEAT_##effect##_OVERLAY
#define CHECK(field) JOB(check.field), .is_compare_option = true, .requires_golden = true

/* clang-format off */
const kf_option kf_options[] = {
    { .heading = "Output",
      .name = "out", .short_name = 'o', .value_name = "PATH", .type = &kf_type_path, JOB(out),
      .is_template = true, .repetition = KF_REPEAT_FORBIDDEN, .synonym = "output",
      .overrides = "check update prune report tolerance max-pixels min-psnr ignore antialiasing",
      .help = "x.mp4, x.webm, x.mov, x.gif, x.webp, x.apng, dir/, x_%04d.png, x.png, x.hash, or - "
              "for Y4M" },
    { .name = "size", .value_name = "WxH", .type = &kf_type_size, JOB(size),
      .aliases = "width height resolution scale",
      .help = "or 640x, x720, 480p, 720p, 1080p, 4k, vertical, square (default: the inputs' "
              "size if they agree, else 1080p or vertical)" },
    { .name = "quality", .value_name = "draft|normal|high", .type = &kf_type_choice, JOB(quality),
      .default_value = "normal", .aliases = "crf bitrate preset", .help = "encoding quality of video, GIF and WebP" },
    { .name = "codec", .value_name = "h264|hevc|av1|vp9|prores", .type = &kf_type_choice,
      JOB(codec), .aliases = "vcodec encoder",
      .help = "video codec (default: that of a single clip, else the container's default)" },
    { .name = "bit-depth", .value_name = "8|10|16", .type = &kf_type_depth, JOB(depth),
      .aliases = "depth bits",
      .help = "10 for video and 16 for PNG frames reduce banding (default: 8)" },
    { .name = "compression", .value_name = "fast|small", .type = &kf_type_choice,
      JOB(compression), .default_value = "fast", .help = "compression level of PNG frames and APNG" },
    { .name = "frames", .value_name = "A-B", .type = &kf_type_range, JOB(frame_range),
      .default_value = "0-last", .help = "render only these frames, or one: N or last" },
    { .name = "start-number", .value_name = "N|keep", .type = &kf_type_start_number,
      JOB(start_number), .default_value = "0", .aliases = "first-frame start_number",
      .help = "number in the name of the first PNG frame, or keep a sequence's own" },

    { .heading = "Timing",
      .name = "seconds", .short_name = 's', .value_name = "S", .type = &kf_type_seconds,
      JOB(timing.seconds), .is_slide_option = true, .overrides = "durations",
      .aliases = "duration length time",
      .help = "total duration, as 90, 500ms, 1:30 or 12f, or 'audio' (default: 5 for each "
              "image, and a clip's own duration)" },
    { .name = "durations", .value_name = "S,S,...", .type = &kf_type_durations, JOB(durations),
      .overrides = "seconds", .help = "duration of each slide, or one for all" },
    { .name = "fps", .value_name = "RATE", .type = &kf_type_rate, JOB(timing.rate),
      .aliases = "framerate frame-rate rate",
      .help = "frame rate, such as 25, 29.97 or 30000/1001 (default: 30, or the fastest clip's)" },
    { .name = "loop", .type = &kf_type_flag, JOB(timing.loop),
      .help = "transition from the last slide to the first, for a seamless loop" },

    { .heading = "Fades",
      .name = "fade", .value_name = "in|out|in-out|none", .type = &kf_type_choice,
      JOB(timing.fade), .overrides = "fade-in fade-out",
      .help = "which ends fade (default: in for one image, else in-out)" },
    { .name = "fade-in", .value_name = "S", .type = &kf_type_duration, JOB(timing.fade_in),
      .help = "fade-in duration; overrides --fade" },
    { .name = "fade-out", .value_name = "S", .type = &kf_type_duration, JOB(timing.fade_out),
      .help = "fade-out duration; overrides --fade" },
    { .name = "crossfade", .value_name = "S", .type = &kf_type_duration, SLIDE(transition.crossfade),
      .overrides = "dip", .aliases = "transition xfade dissolve",
      .help = "crossfade duration between slides; 0 is a cut (default: 1)" },
    { .name = "dip", .value_name = "S", .type = &kf_type_duration, SLIDE(transition.dip),
      .overrides = "crossfade", .help = "fade through --color between slides instead" },
    { .name = "wipe", .value_name = "left|right|up|down|iris|IMAGE", .type = &kf_type_path,
      SLIDE(transition.wipe),
      .help = "wipe direction, or a greyscale mask, for fades and transitions" },
    { .name = "color", .value_name = "COLOR", .type = &kf_type_color, JOB(color),
      .default_value = "black", .help = "a CSS name, '#rrggbb' or transparent" },
    { .name = "opacity", .value_name = "A", .type = &kf_type_opacity, JOB(timing.opacity),
      .default_value = "1", .help = "maximum opacity of the fade colour, from 0 to 1" },
    { .name = "ease", .value_name = "linear|in|out|smooth", .type = &kf_type_choice,
      JOB(timing.ease), .default_value = "linear", .help = "easing curve of fades and transitions" },

    { .heading = "Slides",
      .name = "fit", .value_name = "contain|cover|stretch|none", .type = &kf_type_choice,
      SLIDE(fit), .default_value = "contain", .help = "scaling mode for a different aspect ratio" },
    { .name = "background", .value_name = "COLOR|blur", .type = &kf_type_background,
      SLIDE(background), .help = "fill for transparent areas and letterbox bars (default: --color)" },
    { .name = "motion", .value_name = "none|auto|zoom-in|zoom-out|pan-left|pan-right|pan-up|pan-down",
      .type = &kf_type_choice, SLIDE(motion), .aliases = "ken-burns kenburns pan",
      .help = "pan or zoom each image (default: none)" },
    { .name = "zoom", .value_name = "F", .type = &kf_type_zoom, SLIDE(zoom),
      .help = "zoom factor of --motion, from 1 to 4; alone, it implies --motion auto (default: 1.1)" },
    { .name = "focus", .value_name = "X,Y|auto", .type = &kf_type_focus, SLIDE(focus),
      .help = "focal point for cropping and zooming (default: 0.5,0.5, or auto under "
              "--motion auto)" },
    { .name = "page", .value_name = "N", .type = &kf_type_page, SLIDE(page), .aliases = "pages",
      .help = "use only this page of a PDF, counted from 1" },
    { .name = "slides", .value_name = "FILE", .type = &kf_type_path, JOB(slide_list),
      .is_template = true, .help = "read one slide per line, with per-slide options" },
    { .name = "sort", .value_name = "name|date", .type = &kf_type_choice, JOB(scan.sort),
      .default_value = "name", .help = "sort order of the files in a directory" },
    { .name = "recursive", .short_name = 'r', .type = &kf_type_flag, JOB(scan.recursive),
      .help = "scan input directories recursively" },

    { .heading = "Text",
      .name = "title", .value_name = "TEXT", .type = &kf_type_text, SLIDE(title),
      .help = "opening title card, or the whole video if there is no input; \\n breaks a line" },
    { .name = "end-title", .value_name = "TEXT", .type = &kf_type_text, JOB(end_title),
      .aliases = "credits outro", .help = "closing title card" },
    { .name = "caption", .value_name = "TEXT", .type = &kf_type_caption, SLIDE(caption),
      .aliases = "subtitle label",
      .help = "text at the bottom of each slide; expands {name}, {date}, {date:%B %Y} and "
              "{description}" },
    { .name = "font", .value_name = "NAME|FILE", .type = &kf_type_path, JOB(font),
      .help = "font of all text (default: the system's sans-serif)" },
    { .name = "text-color", .value_name = "COLOR", .type = &kf_type_text_color, JOB(text_color),
      .aliases = "font-color fontcolor", .help = "colour of all text (default: white or black)" },

    { .heading = "Overlays (repeatable; the last five modify the one before them)",
      .name = "overlay", .value_name = "FILE", .type = &kf_type_path, OVERLAY(content, ADDS),
      .is_template = true, .aliases = "logo watermark", .help = "draw an image, such as a logo" },
    { .name = "text", .value_name = "TEXT", .type = &kf_type_text, OVERLAY(content, ADDS),
      .aliases = "drawtext lower-third", .help = "draw text, with the placeholders of --caption" },
    { .name = "position", .value_name = "NAME|X,Y", .type = &kf_type_position,
      OVERLAY(position, MODIFIES), .aliases = "gravity align",
      .help = "such as top-left, top, center, or 0.5,0.8 (default: bottom-right, or bottom-left "
              "for text)" },
    { .name = "during", .value_name = "A-B", .type = &kf_type_interval, OVERLAY(during, MODIFIES),
      .help = "when it is visible; A or B may be omitted" },
    { .name = "overlay-height", .value_name = "N[%]", .type = &kf_type_height,
      OVERLAY(height, MODIFIES), .aliases = "font-size fontsize text-size overlay-size",
      .help = "of the image (default: its own), or of a line (5%)" },
    { .name = "overlay-fade", .value_name = "S", .type = &kf_type_duration, OVERLAY(fade, MODIFIES),
      .help = "its fade at each end of --during (default: 0.5)" },
    { .name = "overlay-opacity", .value_name = "A", .type = &kf_type_opacity,
      OVERLAY(opacity, MODIFIES), .help = "from 0 to 1 (default: 1)" },

    { .heading = "Clips",
      .name = "trim", .value_name = "A-B", .type = &kf_type_trim, SLIDE(trim),
      .aliases = "start end ss cut",
      .help = "use this time range of a clip or sequence; A or B may be omitted" },
    { .name = "sequence", .type = &kf_type_flag, JOB(scan.sequence),
      .help = "read each directory as an image sequence" },
    { .name = "clips", .type = &kf_type_flag, JOB(scan.clips),
      .help = "include videos from directories, and play animated images" },
    { .name = "reencode", .type = &kf_type_flag, JOB(reencode),
      .help = "encode every frame of a clip, and copy none" },

    { .heading = "Audio",
      .name = "audio", .value_name = "FILE", .type = &kf_type_path, JOB(audio.paths),
      .is_template = true, .repetition = KF_REPEAT_APPENDS, .is_slide_option = true,
      .aliases = "music sound narration",
      .help = "audio track, trimmed or padded and faded with the video; repeat to concatenate" },
    { .name = "audio-loop", .type = &kf_type_flag, JOB(audio.loop),
      .help = "loop the audio to fill the video" },
    { .name = "audio-fade", .value_name = "S", .type = &kf_type_duration, JOB(audio.fade),
      .help = "audio fade duration; 0 suits speech (default: that of the video fades)" },
    { .name = "volume", .value_name = "DB", .type = &kf_type_gain, JOB(audio.volume),
      .is_slide_option = true, .default_value = "0", .aliases = "gain",
      .help = "gain of --audio; on a slide's line, of that slide's audio" },
    { .name = "duck", .value_name = "DB", .type = &kf_type_attenuation, JOB(audio.duck),
      .default_value = "12", .help = "attenuation of --audio while a slide's own audio plays" },
    { .name = "normalize", .type = &kf_type_flag, JOB(audio.normalize), .aliases = "loudnorm",
      .help = "bring each audio file and clip to -16 LUFS, with a constant gain" },
    { .name = "mute", .type = &kf_type_flag, SLIDE(mute), .help = "drop the clips' audio" },

    { .heading = "Golden checks",
      .name = "check", .value_name = "GOLDEN", .type = &kf_type_path, JOB(golden),
      .is_template = true, .repetition = KF_REPEAT_FORBIDDEN, .overrides = "out",
      .help = "compare with a directory, .hash, PNG or video, and write no frames" },
    { .name = "update", .type = &kf_type_flag, CHECK(update), .is_run_control = true,
      .help = "replace the golden's frames that differ" },
    { .name = "prune", .type = &kf_type_flag, CHECK(prune), .is_run_control = true,
      .help = "with --update: also remove goldens that have no counterpart" },
    { .name = "tolerance", .value_name = "LEVELS", .type = &kf_type_levels, CHECK(tolerance),
      .default_value = "0", .aliases = "threshold fuzz", .help = "maximum difference per channel" },
    { .name = "max-pixels", .value_name = "N[%]", .type = &kf_type_pixels, CHECK(max_pixels),
      .default_value = "0", .help = "maximum number of pixels per frame that exceed --tolerance" },
    { .name = "min-psnr", .value_name = "DB", .type = &kf_type_decibels, CHECK(min_psnr),
      .help = "for lossy video: minimum PSNR per frame; overrides the two above" },
    { .name = "ignore", .value_name = "WxH+X+Y|IMAGE", .type = &kf_type_path, CHECK(ignore),
      .is_template = true, .repetition = KF_REPEAT_APPENDS, .aliases = "mask exclude",
      .help = "exclude a rectangle, or a mask's white parts; may be repeated" },
    { .name = "antialiasing", .type = &kf_type_flag, CHECK(antialiasing),
      .help = "ignore differences in antialiased edges" },
    { .name = "report", .value_name = "DIR", .type = &kf_type_path, CHECK(report),
      .is_template = true, .help = "write index.html, report.json and junit.xml to DIR" },

    { .heading = "Batches",
      .name = "each", .type = &kf_type_flag, RUN(each), .is_global = true, .overrides = "batch",
      .help = "one job for each input; put {name}, and perhaps {dir}, in --out" },
    { .name = "batch", .value_name = "FILE", .type = &kf_type_path, RUN(batch),
      .is_global = true, .overrides = "each", .help = "one job for each line of FILE, or of -" },
    { .name = "jobs", .short_name = 'j', .value_name = "N", .type = &kf_type_jobs, RUN(jobs),
      .is_global = true, .aliases = "threads", .help = "number of parallel jobs (default: the CPU count)" },
    { .name = "skip-existing", .type = &kf_type_flag, JOB(skip_existing), .is_run_control = true,
      .overrides = "if-changed", .help = "skip a job whose output is already complete" },
    { .name = "if-changed", .type = &kf_type_flag, JOB(if_changed), .is_run_control = true,
      .overrides = "skip-existing",
      .help = "skip a job whose inputs, options and output are unchanged" },

    { .heading = "General",
      .name = "dry-run", .type = &kf_type_flag, JOB(dry_run), .is_run_control = true,
      .help = "check the inputs and print the timeline and stream map; write nothing" },
    { .name = "json", .type = &kf_type_flag, RUN(json), .is_compare_option = true, .is_global = true,
      .help = "print the result as a line of JSON" },
    { .name = "quiet", .short_name = 'q', .type = &kf_type_flag, RUN(quiet), .is_compare_option = true,
      .is_run_control = true, .help = "print only failures" },
    { .name = "help", .short_name = 'h', .type = &kf_type_flag, RUN(help), .is_compare_option = true,
      .is_global = true, .help = "print this summary" },
    { .name = "version", .type = &kf_type_flag, RUN(version), .is_compare_option = true,
      .is_global = true, .help = "print the version" },
};
/* clang-format on */
static_assert(G_N_ELEMENTS(kf_options) == KF_OPTION_COUNT, "count the rows");

const char *kf_get_program_name(kf_program program)
{
    return program == KF_RENDER ? "kfade-render" : "kfade-compare";
}

void kf_settings_release(kf_settings *settings)
{
    g_clear_pointer(&settings->job.durations.values, g_free);
    g_clear_pointer(&settings->job.overlays.items, g_free);
}
