#include "compare/engine/check_sink.h"

#include "compare/engine/checker.h"
#include "util/path.h"

typedef struct check_sink {
    kf_sink_setup setup;
    kf_checker checker;
    kf_pair *pairs[]; /* for each frame of the range */
} check_sink;

static void destroy_sink(void *self)
{
    check_sink *sink = self;
    kf_checker_release(&sink->checker);
    g_free(sink);
}

static bool open_checker(kf_checker *checker, const kf_sink_setup *setup, kf_error *err)
{
    const kf_check_settings *settings = setup->settings;
    /* Y4M cannot store audio. */
    const bool has_audio =
        kf_mixer_has_audio(settings->audio) && !kf_has_extension(setup->target->path, "y4m");
    kf_comparison *c = &checker->comparison;
    kf_frame_source sources[KF_ROLE_COUNT] = { kf_frame_source_from_target(kf_parse_golden_target(
                                                   settings->golden, settings->batch_names)),
                                               kf_frame_source_from_render(setup->timeline->rate,
                                                                           has_audio) };
    const kf_target *target = setup->target;
    /* Pairing by order needs the names of all frames, including those outside --frames. */
    bool is_partial = kf_range_get_count(setup->range) < setup->timeline->frame_count &&
                      !settings->holds_one_frame;
    kf_frame_source_set_range(
        &sources[KF_ACTUAL], target->kind == KF_TARGET_PATTERN ? &target->pattern : nullptr,
        kf_target_get_numbers(target, is_partial ? (kf_range){ 0, setup->timeline->frame_count - 1 }
                                                 : setup->range));
    if (!kf_comparison_open(c, sources, settings->options, settings->files, setup->worker_count,
                            err))
        return false;
    c->compression = settings->compression;
    for (const char *const *input = settings->input_paths; *input; input++)
        c->golden_is_render_input |= kf_frame_source_has_files(&c->sources[KF_EXPECTED]) &&
                                     kf_is_same_file(*input, target->directory);
    /* A clip with exactly this frame count was written by --out with the same --frames. */
    const kf_frame_source *golden = &c->sources[KF_EXPECTED];
    if (is_partial && kf_frame_source_is_clip(golden) &&
        kf_frame_source_get_count(golden) == kf_range_get_count(setup->range)) {
        kf_frame_source_set_range(&c->sources[KF_ACTUAL], nullptr, setup->range);
        is_partial = false;
    }
    c->render_audio = (kf_audio_operand){ .render = settings->audio, .is_partial = is_partial };
    return kf_checker_begin(checker, is_partial ? &setup->range : nullptr, err);
}

static void *open_sink(const kf_sink_setup *setup, kf_error *err)
{
    check_sink *sink =
        g_malloc0(sizeof *sink + (size_t)kf_range_get_count(setup->range) * sizeof(kf_pair *));
    sink->setup = *setup;
    if (!open_checker(&sink->checker, &sink->setup, err)) {
        destroy_sink(sink);
        return nullptr;
    }
    const kf_comparison *c = &sink->checker.comparison;
    kf_pair **next = sink->pairs;
    for (guint i = 0; i < c->pairs->len; i++) {
        if (kf_pair_has_entry(kf_comparison_get_pair(c, i), KF_ACTUAL))
            *next++ = kf_comparison_get_pair(c, i);
    }
    return sink;
}

static bool compare_pair(kf_checker *checker, kf_compare_worker *worker, kf_pair *pair,
                         bool is_in_order, kf_error *err)
{
    worker->pair = pair;
    return kf_comparison_load_frames(&checker->comparison, worker, true, err) &&
           kf_checker_compare_pair(checker, worker, err) &&
           (!is_in_order || !kf_checker_reports_in_order(checker) ||
            kf_checker_report_pair(checker, worker, pair, err));
}

static bool compare_frames(check_sink *sink, const kf_frame *frame, bool is_in_order, kf_error *err)
{
    kf_compare_worker *worker = &sink->checker.comparison.workers[frame->worker_index];
    if (!frame->is_repeat)
        kf_decoded_frame_set_rendered(&worker->decoded_frames[KF_ACTUAL], &frame->image);
    bool ok = true;
    for (int64_t number = frame->indices.first; ok && number <= frame->indices.last; number++)
        ok = compare_pair(&sink->checker, worker, sink->pairs[number - sink->setup.range.first],
                          is_in_order, err);
    return ok;
}

static bool compare_unordered(void *self, const kf_frame *frame, kf_error *err)
{
    return compare_frames(self, frame, false, err);
}

static bool compare_in_order(void *self, const kf_frame *frame, kf_error *err)
{
    return compare_frames(self, frame, true, err);
}

static bool report_frames(void *self, const kf_frame *frame, kf_error *err)
{
    check_sink *sink = self;
    kf_compare_worker *worker = &sink->checker.comparison.workers[frame->worker_index];
    bool ok = true;
    for (int64_t number = frame->indices.first; ok && number <= frame->indices.last; number++)
        ok = kf_checker_report_pair(&sink->checker, worker,
                                    sink->pairs[number - sink->setup.range.first], err);
    return ok;
}

static bool finish_sink(void *self, kf_error *err)
{
    check_sink *sink = self;
    const kf_comparison *c = &sink->checker.comparison;
    for (guint i = 0; i < c->pairs->len; i++) {
        kf_pair *pair = kf_comparison_get_pair(c, i);
        if (!kf_pair_has_entry(pair, KF_ACTUAL) &&
            !compare_pair(&sink->checker, c->workers, pair, true, err))
            return false;
    }
    const kf_check_settings *settings = sink->setup.settings;
    return kf_checker_finish(&sink->checker, settings->command, sink->setup.result);
}

/* Requests the frames that --out would encode, but as RGB. HDR cannot be rendered as RGB, so it
 * keeps the output format. */
static bool query_clip_caps(const kf_sink_request *request, kf_sink_caps *caps, kf_error *err)
{
    kf_sink_caps out = { .format.depth = request->job->depth, .takes_audio = true };
    if (request->target->kind != KF_TARGET_UNKNOWN && !kf_output_query_caps(request, &out, err))
        return false;
    const bool is_high_bit_depth = out.format.depth > 8;
    const bool is_hdr = kf_format_is_hdr(out.format);
    const int channels = kf_job_has_alpha(request->job) ? KF_RGBA : KF_RGB;
    *caps = (kf_sink_caps){
        .format = is_hdr ? out.format : kf_format_rgb(channels, is_high_bit_depth ? 16 : 8),
        .needs_even_size = is_hdr,
        .takes_audio = out.takes_audio,
        .max_run_length = KF_DEFAULT_MAX_RUN_LENGTH,
        .default_rate = out.default_rate,
        .max_fps = out.max_fps,
        .max_default_size = out.max_default_size,
        .size_reason = out.size_reason,
    };
    return true;
}

bool kf_check_query_caps(const kf_sink_request *request, kf_sink_caps *caps, kf_error *err)
{
#define CHECK_OPS(...)                                                                             \
    {                                                                                              \
        .open = open_sink, __VA_ARGS__, .finish = finish_sink, .destroy = destroy_sink             \
    }
    static const kf_sink_ops any_order = CHECK_OPS(.process_frame = compare_unordered);
    static const kf_sink_ops with_report =
        CHECK_OPS(.process_frame = compare_unordered, .write_frame = report_frames);
    static const kf_sink_ops in_order = CHECK_OPS(.write_frame = compare_in_order);
    const kf_frame_source_kind kind = kf_get_frame_source_kind(request->target);
    const bool is_clip = kind == KF_FRAMES_VIDEO || request->target->kind == KF_TARGET_ANIMATION;
    if (!(is_clip ? query_clip_caps : kf_query_rgb_caps)(request, caps, err))
        return false;
    caps->ops = is_clip || kind == KF_FRAMES_SINGLE_FILE ? &in_order
                : request->job->check.report             ? &with_report
                                                         : &any_order;
    caps->holds_one_frame = kind == KF_FRAMES_SINGLE_FILE && !is_clip;
    caps->is_draw_bound = kind == KF_FRAMES_HASHES;
    return true;
}
