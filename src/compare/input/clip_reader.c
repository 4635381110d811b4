#include "compare/input/clip_reader.h"

#include "util/limits.h"

#include <math.h>

bool kf_clip_reader_open(kf_clip_reader *clip, const char *path, int thread_count, kf_error *err)
{
    *clip = (kf_clip_reader){ .module = kf_video_module_load(err) };
    if (clip->module && clip->module->probe(path, nullptr, &clip->info, err))
        clip->video = clip->module->open(path, &clip->info, thread_count, err);
    return clip->video;
}

void kf_clip_reader_release(kf_clip_reader *clip)
{
    if (clip->module) {
        clip->module->release_frame(&clip->last_frame);
        clip->module->close(clip->video);
    }
    g_clear_pointer(&clip->frame_map, g_array_unref);
    *clip = (kf_clip_reader){ 0 };
}

bool kf_clip_reader_resample(kf_clip_reader *clip, const char *path, double rate, kf_error *err)
{
    GArray *frame_map = clip->frame_map = g_array_new(FALSE, FALSE, sizeof(int));
    const kf_video_frame *frame = &clip->last_frame;
    for (int stored = 0; clip->module->read(clip->video, &clip->last_frame, err); stored++) {
        if (!frame->buffer)
            return clip->module->seek(clip->video, 0, err);
        const double start = round(kf_decimal_to_double(frame->time) * rate);
        const double end = round(kf_decimal_to_double(frame->time + frame->duration) * rate);
        const double repeat_count = MAX(end - start, 1);
        if (frame_map->len + repeat_count > KF_MAX_FRAMES)
            return kf_fail(err, KF_ERR_INPUT, "%s: exceeds the limit of 1000000 frames; split it",
                           path);
        for (int i = 0; i < (int)repeat_count; i++)
            g_array_append_val(frame_map, stored);
    }
    return false;
}

int kf_clip_reader_get_frame_count(const kf_clip_reader *clip)
{
    return clip->frame_map ? (int)clip->frame_map->len : (int)clip->info.max_frame_count;
}

bool kf_clip_reader_read(kf_clip_reader *clip, int index, kf_video_frame *frame, kf_error *err)
{
    const int stored = clip->frame_map ? g_array_index(clip->frame_map, int, index) : index;
    for (; clip->read_count <= stored; clip->read_count++) {
        if (!clip->module->read(clip->video, &clip->last_frame, err))
            return false;
    }
    clip->module->share_frame(frame, &clip->last_frame);
    return true;
}
