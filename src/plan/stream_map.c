#include "plan/stream_map.h"

#include "format/image/image_format.h"
#include "plan/clip_defaults.h"
#include "plan/track_map_module.h"
#include "source/clip_source.h"
#include "util/file.h"
#include "util/string_utils.h"

static void add_mappings(kf_plan *plan, int input_index, kf_stream_kind kind, int count,
                         kf_stream_action action, const char *reason)
{
    const kf_stream_mapping mapping = {
        .input_index = input_index, .kind = kind, .action = action, .reason = reason
    };
    for (int i = 0; i < count; i++)
        g_array_append_val(plan->streams, mapping);
}

/* libavformat does not read animated WebP, which has nothing but its frames. */
static bool can_map_contents(const kf_plan *plan, const kf_input *input)
{
    if (plan->target.kind != KF_TARGET_VIDEO || !kf_clip_get_info(input))
        return false;
    g_autoptr(GBytes) file = kf_file_try_read(input->slide.path);
    return !file || kf_detect_image_format(file) != KF_IMAGE_FORMAT_WEBP;
}

static void drop_unused_streams(kf_plan *plan, int index, const kf_video_info *clip,
                                GPtrArray *notes)
{
    const kf_input *input = &plan->inputs[index];
    const char *path = input->slide.path;
    const int unused_counts[] = { [KF_STREAM_VIDEO] = clip->other_video_stream_count,
                                  [KF_STREAM_AUDIO] =
                                      input->slide.mute ? 0 : clip->audio_stream_count - 1,
                                  [KF_STREAM_SUBTITLE] = clip->subtitle_stream_count,
                                  [KF_STREAM_DATA] = clip->data_stream_count };
    g_autoptr(GString) list = g_string_new(nullptr);
    for (kf_stream_kind kind = KF_STREAM_VIDEO; kind <= KF_STREAM_DATA; kind++) {
        const int count = unused_counts[kind];
        const bool has_main_stream = kind <= KF_STREAM_AUDIO;
        add_mappings(plan, index, kind, count, KF_STREAM_DROP,
                     has_main_stream ? "only one stream of this type is used"
                                     : "the output cannot store it");
        if (count > 0 && !(kind == KF_STREAM_AUDIO && input->slide.audio_track))
            g_string_append_printf(list, "%s%d %s%s stream%s", list->len ? ", " : "", count,
                                   has_main_stream ? "other " : "",
                                   kind == KF_STREAM_AUDIO ? "audio"
                                                           : kf_get_stream_kind_name(kind),
                                   kf_get_plural_suffix(count));
    }
    if (clip->chapter_count) {
        add_mappings(plan, index, KF_STREAM_CHAPTER, clip->chapter_count, KF_STREAM_DROP,
                     "the output cannot store chapters");
        g_string_append_printf(list, "%s%d chapter%s", list->len ? ", " : "", clip->chapter_count,
                               kf_get_plural_suffix(clip->chapter_count));
    }
    if (notes && list->len)
        g_ptr_array_add(notes, g_strdup_printf("%s: dropped %s", path, list->str));
}

/* Takes ownership of `note`. The trims of one clip have the same losses. */
static void add_unique_note(GPtrArray *notes, char *note)
{
    if (g_ptr_array_find_with_equal_func(notes, note, g_str_equal, nullptr))
        g_free(note);
    else
        g_ptr_array_add(notes, note);
}

static void map_clip(kf_plan *plan, int index, const kf_video_info *clip, GPtrArray *notes)
{
    const kf_input *input = &plan->inputs[index];
    const char *path = input->slide.path;
    add_mappings(plan, index, KF_STREAM_VIDEO, 1, KF_STREAM_ENCODE, nullptr);
    if (notes && plan->target.kind == KF_TARGET_VIDEO && clip->is_interlaced &&
        !plan->job->timing.rate.num && !kf_clip_shows_every_field(input, plan->timeline.rate))
        add_unique_note(
            notes,
            g_strdup_printf(
                "%s: deinterlaced at its frame rate; for a frame from every field, add --fps %.4g",
                path, 2.0 * input->rate.num / input->rate.den));
    if (can_map_contents(plan, input))
        return;
    if (input->slide.mute)
        add_mappings(plan, index, KF_STREAM_AUDIO, clip->audio_stream_count, KF_STREAM_DROP,
                     "--mute was given");
    else if (input->keeps_audio)
        add_mappings(plan, index, KF_STREAM_AUDIO, input->has_audio, KF_STREAM_ENCODE, nullptr);
    else
        add_mappings(plan, index, KF_STREAM_AUDIO, input->has_audio, KF_STREAM_DROP,
                     "the output cannot store audio");
    if (notes && plan->job->out && input->has_audio && !input->slide.mute && !input->keeps_audio)
        g_ptr_array_add(notes, g_strdup_printf("%s: its audio is dropped, as %s cannot store audio",
                                               path, plan->target.path));
    drop_unused_streams(plan, index, clip, notes);
}

void kf_plan_streams(kf_plan *plan, GPtrArray *notes)
{
    plan->streams = g_array_new(false, false, sizeof(kf_stream_mapping));
    for (int i = 0; i < plan->input_count; i++) {
        const kf_video_info *clip = kf_clip_get_info(&plan->inputs[i]);
        if (clip)
            map_clip(plan, i, clip, notes);
    }
}

static bool is_unrequested_drop(const kf_stream_mapping *mapping)
{
    return mapping->action == KF_STREAM_DROP && !mapping->is_requested;
}

/* Consecutive mappings of an input that are dropped for one reason share a warning. */
static void warn_about_losses(const kf_plan *plan, GPtrArray *notes)
{
    g_autoptr(GString) names = g_string_new(nullptr);
    for (guint i = 0; i < plan->streams->len; i++) {
        const kf_stream_mapping *mapping = &g_array_index(plan->streams, kf_stream_mapping, i);
        const char *path = plan->inputs[mapping->input_index].slide.path;
        if (!mapping->loss && !is_unrequested_drop(mapping))
            continue;
        if (!names->len || mapping[-1].kind != mapping->kind)
            g_string_append_printf(names, "%s%s", kf_get_stream_kind_name(mapping->kind),
                                   mapping->name ? " " : "");
        g_string_append(names, mapping->name ? mapping->name : "");
        if (mapping->loss) {
            add_unique_note(notes, g_strdup_printf("%s: %s %s", path, names->str, mapping->loss));
        } else if (i + 1 < plan->streams->len && is_unrequested_drop(mapping + 1) &&
                   mapping[1].input_index == mapping->input_index &&
                   strcmp(mapping[1].reason, mapping->reason) == 0) {
            g_string_append(names, ", ");
            continue;
        } else {
            add_unique_note(
                notes, g_strdup_printf("%s: dropped %s: %s", path, names->str, mapping->reason));
        }
        g_string_truncate(names, 0);
    }
}

static int compare_mappings(const void *first, const void *second)
{
    const kf_stream_mapping *a = first;
    const kf_stream_mapping *b = second;
    return a->input_index != b->input_index ? a->input_index - b->input_index
                                            : (int)a->kind - (int)b->kind;
}

static bool map_clip_contents(kf_plan *plan, GPtrArray *notes, kf_error *err)
{
    g_autoptr(GPtrArray) clips = g_ptr_array_new();
    for (int i = 0; i < plan->input_count; i++) {
        if (can_map_contents(plan, &plan->inputs[i]))
            g_ptr_array_add(clips, &plan->inputs[i]);
    }
    if (!clips->len)
        return true;
    const kf_track_map_module *module = kf_module_load("track_map", err);
    if (!module || !(kf_find_sole_input(plan) ? module->map_clip(plan, err)
                                              : module->map_join(plan, clips, err)))
        return false;
    g_array_sort(plan->streams, compare_mappings);
    if (notes && plan->job->out)
        warn_about_losses(plan, notes);
    return true;
}

static bool check_audio_tracks(const kf_plan *plan, kf_error *err)
{
    for (const kf_input *input = plan->inputs; input < plan->inputs + plan->input_count; input++) {
        const kf_video_info *clip = kf_clip_get_info(input);
        /* Among several inputs, a clip without audio is silent. */
        if (!clip || input->slide.mute || (!input->has_audio && plan->input_count > 1))
            continue;
        if (input->slide.audio_track > clip->audio_stream_count)
            return kf_fail(err, KF_ERR_USAGE,
                           "--audio-track %d: %s has %d audio track%s; --dry-run lists them",
                           input->slide.audio_track, input->slide.path, clip->audio_stream_count,
                           kf_get_plural_suffix(clip->audio_stream_count));
    }
    return true;
}

static void free_array(void *array)
{
    g_array_unref(array);
}

static void clear_track_plan(void *track)
{
    g_clear_pointer(&((kf_track_plan *)track)->segments, g_array_unref);
}

bool kf_plan_contents(kf_plan *plan, GPtrArray *notes, kf_error *err)
{
    kf_contents_plan *contents = &plan->video.contents;
    *contents = (kf_contents_plan){ .tracks = g_array_new(false, false, sizeof(kf_track_plan)),
                                    .chapters = g_array_new(false, false, sizeof(kf_chapter)),
                                    .tags = g_array_new(false, false, sizeof(kf_tag)),
                                    .track_tag_arrays = g_ptr_array_new_with_free_func(free_array),
                                    .strings = g_string_chunk_new(0) };
    g_array_set_clear_func(contents->tracks, clear_track_plan);
    if (!check_audio_tracks(plan, err) || !map_clip_contents(plan, notes, err))
        return false;
    const kf_track_plan mixed_track = { .kind = KF_STREAM_AUDIO,
                                        .action = KF_STREAM_ENCODE,
                                        .mix = plan->audio };
    if (!plan->audio.source_tracks->len && kf_mixer_has_audio(&plan->audio))
        g_array_prepend_val(contents->tracks, mixed_track);
    return true;
}

void kf_release_contents(kf_contents_plan *contents)
{
    g_clear_pointer(&contents->tracks, g_array_unref);
    g_clear_pointer(&contents->chapters, g_array_unref);
    g_clear_pointer(&contents->tags, g_array_unref);
    g_clear_pointer(&contents->track_tag_arrays, g_ptr_array_unref);
    g_clear_pointer(&contents->strings, g_string_chunk_free);
}
