/* Decodes a clip sequentially; the workers convert its frames in parallel. */
#include "source/clip_source.h"

#include "source/clip_conform.h"
#include "source/clip_probe.h"

typedef struct clip_worker {
    kf_video_frame frames[KF_WINDOW_FRAME_COUNT];
    kf_conformer conformer;
} clip_worker;

typedef struct clip_source {
    kf_source_setup setup;
    const kf_video_module *module;
    kf_video_reader *reader;
    kf_video_frame frames[KF_WINDOW_FRAME_COUNT];
    /* The next frame may be outside the trim, so a read error is deferred until it is needed. */
    bool has_failed;
    kf_error failure;
    clip_worker workers[];
} clip_source;

kf_decimal kf_clip_get_frame_start(const kf_input *input, kf_rate rate, int64_t index)
{
    return kf_frames_to_seconds(kf_seconds_to_frames(input->slide.trim.start, rate) + index, rate);
}

/* Output frame `index` shows the file's frame that starts at `time`. */
typedef struct mapped_frame {
    int64_t index;
    kf_decimal time;
} mapped_frame;

static int compare_indexes(const void *a, const void *b)
{
    const mapped_frame *first = a;
    const mapped_frame *second = b;
    return (first->index > second->index) - (first->index < second->index);
}

static kf_decimal get_frame_middle(const kf_input *input, kf_rate rate, int64_t index)
{
    return kf_clip_get_frame_start(input, rate, index) +
           MIN(kf_frames_to_seconds(1, rate), kf_frames_to_seconds(1, input->rate)) / 2;
}

kf_decimal kf_clip_get_sample_time(const kf_input *input, kf_rate rate, int64_t index)
{
    const kf_decimal start = input->slide.trim.start;
    const GArray *frames = input->frame_map;
    const mapped_frame *mapped = frames && frames->len
                                     ? bsearch(&(mapped_frame){ .index = index }, frames->data,
                                               frames->len, sizeof *mapped, compare_indexes)
                                     : nullptr;
    return mapped ? mapped->time
                  : CLAMP(get_frame_middle(input, rate, index), start, start + input->seconds - 1);
}

/* The first output frame whose middle is not before `time`. */
static int64_t find_nearest_index(const kf_input *input, kf_rate rate, kf_decimal time)
{
    int64_t index = MAX(kf_seconds_to_frames(time - input->slide.trim.start, rate) - 2, 0);
    while (get_frame_middle(input, rate, index) < time)
        index++;
    return index;
}

void kf_clip_assign_frames(kf_input *input, kf_rate rate)
{
    const GArray *times = kf_clip_get_info(input) ? kf_clip_get_info(input)->frame_times : nullptr;
    if (!times || kf_frames_to_seconds(1, rate) > kf_frames_to_seconds(1, input->rate))
        return;
    const kf_trim trim = input->slide.trim;
    GArray *frames = input->frame_map = g_array_new(FALSE, FALSE, sizeof(mapped_frame));
    mapped_frame frame = { .index = -1 };
    int64_t nearest = 0;
    for (guint i = 0; i < times->len; i++) {
        frame.time = g_array_index(times, kf_decimal, i);
        if (frame.time >= trim.start && frame.time < trim.start + input->seconds) {
            nearest = find_nearest_index(input, rate, frame.time);
            frame.index = MAX(frame.index + 1, nearest);
            g_array_append_val(frames, frame);
        }
    }
    int64_t end_index = kf_seconds_to_frames(input->seconds, rate);
    const int64_t min_frame_count = MAX(frames->len, nearest + 1);
    if (end_index < min_frame_count && trim.end == KF_UNSET) {
        end_index = min_frame_count;
        input->seconds = kf_frames_to_seconds(end_index, rate);
    }
    g_array_set_size(frames, (guint)MIN(end_index, frames->len));
    /* Frames assigned past the end shift their predecessors earlier. */
    for (guint i = frames->len; i-- > 0;) {
        mapped_frame *last = &g_array_index(frames, mapped_frame, i);
        end_index = last->index = MIN(last->index, end_index - 1);
    }
}

void kf_clip_raise_rate_for_fades(kf_input *input)
{
    enum { MIN_FPS = 24 };
    kf_video_info *info = input->private_data;
    const kf_rate rate = info->rate;
    if (!info->is_variable_rate ||
        kf_frames_to_seconds(1, rate) <= kf_frames_to_seconds(1001, (kf_rate){ 1000 * MIN_FPS, 1 }))
        return;
    /* A multiple keeps the frames evenly spaced. */
    const int fps = (int)kf_seconds_to_frames(KF_ONE, rate);
    const bool is_standard = rate.den == 1 || (rate.den == 1001 && rate.num == 1000 * fps);
    input->rate = info->rate = is_standard
                                   ? (kf_rate){ rate.num * ((MIN_FPS + fps - 1) / fps), rate.den }
                                   : (kf_rate){ MIN_FPS, 1 };
}

static void free_info(void *self)
{
    kf_video_info *info = self;
    g_clear_pointer(&info->frame_times, g_array_unref);
    g_free(info);
}

static void release_frames(const clip_source *clip, kf_video_frame frames[KF_WINDOW_FRAME_COUNT])
{
    for (int i = 0; i < KF_WINDOW_FRAME_COUNT; i++)
        clip->module->release_frame(&frames[i]);
}

static void close_clip(void *self)
{
    clip_source *clip = self;
    for (int i = 0; i < clip->setup.worker_count; i++) {
        release_frames(clip, clip->workers[i].frames);
        kf_conformer_release(&clip->workers[i].conformer);
    }
    release_frames(clip, clip->frames);
    clip->module->close(clip->reader);
    g_free(clip);
}

static void *open_clip(const kf_source_setup *setup, kf_error *err)
{
    /* Each decoder thread allocates its own frames. */
    enum { MAX_THREADS = 16 };
    const kf_video_module *module = kf_video_module_load(err);
    kf_video_reader *reader =
        module ? module->open(setup->input->slide.path, setup->input->private_data,
                              MIN(setup->thread_count, MAX_THREADS), err)
               : nullptr;
    if (!reader)
        return nullptr;
    clip_source *clip = g_malloc0(sizeof *clip + (size_t)setup->worker_count * sizeof(clip_worker));
    clip->setup = *setup;
    clip->module = module;
    clip->reader = reader;
    return clip;
}

static void read_next_frame(clip_source *clip)
{
    clip->has_failed = !clip->module->read(clip->reader, &clip->frames[KF_NEXT], &clip->failure);
    const kf_corrupt_range corrupt_range = clip->module->get_corrupt_range(clip->reader);
    if (clip->has_failed && corrupt_range.cause)
        kf_clip_fail_corrupt(&clip->setup.input->slide, corrupt_range, &clip->failure);
}

/* Deinterlacing needs the previous frame, which must not depend on where the render starts. */
static bool seek_clip(clip_source *clip, kf_decimal time, kf_error *err)
{
    const kf_input *input = clip->setup.input;
    const kf_decimal preroll =
        kf_clip_get_info(input)->is_interlaced ? kf_frames_to_seconds(2, input->rate) : 0;
    release_frames(clip, clip->frames);
    if (!clip->module->seek(clip->reader, MAX(time - preroll, input->slide.trim.start), err))
        return false;
    read_next_frame(clip);
    return true;
}

static bool must_advance(const clip_source *clip, kf_decimal time)
{
    const kf_video_frame *current = &clip->frames[KF_CURRENT];
    return (clip->has_failed || clip->frames[KF_NEXT].buffer) &&
           (!current->buffer || time >= current->time + current->duration);
}

static bool decode_frame(void *self, int worker, int64_t index, kf_error *err)
{
    clip_source *clip = self;
    const kf_input *input = clip->setup.input;
    const kf_decimal time = kf_clip_get_sample_time(input, clip->setup.rate, index);
    const kf_video_frame *current = &clip->frames[KF_CURRENT];
    const bool needs_seek = !current->buffer || time > current->time + current->duration + KF_ONE;
    if (needs_seek && !seek_clip(clip, time, err))
        return false;
    while (must_advance(clip, time)) {
        if (clip->has_failed) {
            *err = clip->failure;
            return false;
        }
        for (int i = 0; i < KF_NEXT; i++)
            clip->module->share_frame(&clip->frames[i], &clip->frames[i + 1]);
        read_next_frame(clip);
    }
    if (!current->buffer)
        return kf_fail(err, KF_ERR_INPUT, "%s: changed while it was being read; try again",
                       input->slide.path);
    for (int i = 0; i < KF_WINDOW_FRAME_COUNT; i++) {
        const bool needs_neighbour =
            kf_clip_get_info(input)->is_interlaced && clip->frames[i].buffer;
        clip->module->share_frame(&clip->workers[worker].frames[i],
                                  needs_neighbour ? &clip->frames[i] : current);
    }
    return true;
}

bool kf_clip_shows_every_field(const kf_input *input, kf_rate rate)
{
    /* The tolerance admits 59.94 for twice 30. */
    const double min_rate_ratio = 1.99;
    return (double)rate.num * input->rate.den >= min_rate_ratio * input->rate.num * rate.den;
}

static bool convert_frame(void *self, int worker, int64_t index, const kf_image *frame,
                          kf_error *err)
{
    clip_source *clip = self;
    clip_worker *state = &clip->workers[worker];
    const kf_input *input = clip->setup.input;
    const kf_video_frame *current = &state->frames[KF_CURRENT];
    const bool uses_second_field = kf_clip_shows_every_field(input, clip->setup.rate) &&
                                   kf_clip_get_sample_time(input, clip->setup.rate, index) >=
                                       current->time + current->duration / 2;
    const bool ok =
        kf_conform(&state->conformer, &clip->setup, state->frames, uses_second_field, frame, err);
    release_frames(clip, state->frames);
    return ok;
}

const kf_source_ops kf_clip_source = { .probe = kf_clip_probe,
                                       .free_private_data = free_info,
                                       .open = open_clip,
                                       .decode_frame = decode_frame,
                                       .convert_frame = convert_frame,
                                       .close = close_clip };
