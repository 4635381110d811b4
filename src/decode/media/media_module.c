/* Assigns timestamps to a backend's frames, and tracks corruption. */
#include "decode/media/audio_end.h"
#include "decode/media/av_frame_view.h"
#include "decode/media/decoder_backend.h"
#include "decode/media/libav_compat.h"
#include "format/image/image_format.h"
#include "util/file.h"
#include "util/limits.h"
#include "util/module.h"

#include <glib.h>

enum { MAX_CONSECUTIVE_FAILURES = 1000 };

typedef struct queued_frame {
    AVFrame *frame; /* nullptr at end of stream */
    kf_decimal time;
    bool is_corrupt; /* or predicted from a corrupt frame; at end of stream, frames were lost */
} queued_frame;

struct kf_video_reader {
    const char *path;
    kf_video_info info;
    int thread_count;
    const kf_decoder_backend *backend;
    void *decoder;
    bool is_single_threaded, has_started;
    /* A frame's duration depends on the next frame's time, so two are queued. */
    queued_frame next, lookahead;
    /* End time of the last intact I or P frame. Later B-frames may reference a corrupt frame. */
    kf_decimal intact_until;
    kf_corrupt_range corrupt_range;
};

static const kf_decoder_backend *choose_backend(const char *path)
{
    g_autoptr(GBytes) file = kf_file_try_read(path);
    const bool is_webp = file && kf_detect_image_format(file) == KF_IMAGE_FORMAT_WEBP;
    return is_webp ? &kf_webp_backend : &kf_libav_backend;
}

static bool fail_corrupt(const char *path, kf_corrupt_range corrupt_range, kf_error *err)
{
    return kf_fail(err, KF_ERR_INPUT, "%s: corrupt at %.3f s (%s); copy or export it again", path,
                   kf_decimal_to_double(corrupt_range.start), corrupt_range.cause);
}

static bool reopen_decoder(kf_video_reader *video, kf_error *err)
{
    if (video->decoder)
        video->backend->close(video->decoder);
    video->decoder =
        video->backend->open(video->path, video->thread_count, video->is_single_threaded, err);
    return video->decoder;
}

static kf_decimal get_end_time(const kf_video_reader *video, const queued_frame *entry)
{
    const kf_decimal duration = KF_FRAME_DURATION(entry->frame);
    return entry->time + (duration > 0 ? duration : kf_frames_to_seconds(1, video->info.rate));
}

/* Decodes one more frame. Returns false on KF_DECODE_RETRY or allocation failure. */
static bool advance_queue(kf_video_reader *video)
{
    const queued_frame *oldest = &video->next;
    if (oldest->frame && !oldest->is_corrupt && oldest->frame->pict_type != AV_PICTURE_TYPE_B)
        video->intact_until = MIN(get_end_time(video, oldest), video->lookahead.time);
    av_frame_free(&video->next.frame);
    const queued_frame last = video->next = video->lookahead;
    queued_frame *newest = &video->lookahead;
    *newest = (queued_frame){ av_frame_alloc(), last.frame ? get_end_time(video, &last) : last.time,
                              false };
    kf_decode_result result = newest->frame ? KF_DECODE_CORRUPT : KF_DECODE_RETRY;
    for (int failure_count = 0;
         result == KF_DECODE_CORRUPT && failure_count < MAX_CONSECUTIVE_FAILURES; failure_count++) {
        result = video->backend->decode(video->decoder, newest->frame);
        newest->is_corrupt |= result == KF_DECODE_CORRUPT;
    }
    if (result != KF_DECODE_FRAME) {
        av_frame_free(&newest->frame);
        return result != KF_DECODE_RETRY;
    }
    const AVFrame *frame = newest->frame;
    if (frame->pts != KF_NO_TIME && (!last.frame || frame->pts - video->info.origin >= last.time))
        newest->time = frame->pts - video->info.origin;
    newest->is_corrupt |= frame->decode_error_flags || (frame->flags & AV_FRAME_FLAG_CORRUPT) ||
                          (last.is_corrupt && !KF_FRAME_IS_KEY(frame));
    return true;
}

static bool fill_queue(kf_video_reader *video)
{
    av_frame_free(&video->next.frame);
    av_frame_free(&video->lookahead.frame);
    video->lookahead = (queued_frame){ 0 };
    video->intact_until = 0;
    video->has_started = true;
    bool ok = true;
    for (int i = 0; ok && i < 2; i++)
        ok = advance_queue(video);
    return ok;
}

/* Sets *is_reliable to the result of advance_queue. Some demuxers seek past `time`, or between key
 * frames, so this backs off exponentially until the first frame is early enough. */
static bool seek_before(kf_video_reader *video, kf_decimal time, bool *is_reliable, kf_error *err)
{
    bool needs_reopen = video->has_started;
    for (kf_decimal margin = 0; video->backend->seek && margin < time;
         margin = MAX(2 * margin, KF_ONE / 2)) {
        needs_reopen = true;
        if (!video->backend->seek(video->decoder, video->info.origin + time - margin))
            break;
        *is_reliable = fill_queue(video);
        const queued_frame *first = &video->next;
        if (!*is_reliable || (first->frame && first->frame->pts != KF_NO_TIME &&
                              first->time <= time && !first->is_corrupt))
            return true;
    }
    if (needs_reopen && !reopen_decoder(video, err))
        return false;
    *is_reliable = fill_queue(video);
    return true;
}

static bool fall_back_to_single_thread(kf_video_reader *video, kf_error *err)
{
    if (video->is_single_threaded)
        return kf_fail_memory(err);
    video->is_single_threaded = true;
    video->has_started = false;
    return reopen_decoder(video, err);
}

static bool seek(kf_video_reader *video, kf_decimal time, kf_error *err)
{
    /* Within this distance, decoding forward is typically faster than seeking. */
    const kf_decimal max_decode_ahead = 4 * KF_ONE;
    for (;;) {
        const queued_frame *next = &video->next;
        const bool is_near = video->has_started && next->frame && time >= next->time &&
                             (time - next->time < max_decode_ahead || !video->backend->seek);
        bool is_reliable = true;
        if (!is_near && !seek_before(video, time, &is_reliable, err))
            return false;
        while (is_reliable && video->lookahead.frame && video->lookahead.time <= time)
            is_reliable = advance_queue(video);
        if (is_reliable)
            return true;
        if (!fall_back_to_single_thread(video, err))
            return false;
    }
}

static void free_buffer(void *buffer)
{
    av_frame_free(buffer);
}

static void release_frame(kf_video_frame *frame)
{
    if (frame->buffer)
        g_atomic_rc_box_release_full(frame->buffer, free_buffer);
    *frame = (kf_video_frame){ 0 };
}

static void share_frame(kf_video_frame *dst, const kf_video_frame *src)
{
    release_frame(dst);
    *dst = *src;
    if (dst->buffer)
        g_atomic_rc_box_acquire(dst->buffer);
}

static bool fail_decoding(kf_video_reader *video, kf_error *err)
{
    video->corrupt_range =
        (kf_corrupt_range){ "a frame cannot be decoded", MAX(video->intact_until, 0), KF_UNSET };
    bool is_reliable = true;
    while (is_reliable && video->next.frame && video->next.is_corrupt)
        is_reliable = advance_queue(video);
    if (is_reliable && video->next.frame)
        video->corrupt_range.end = video->next.time;
    return fail_corrupt(video->path, video->corrupt_range, err);
}

static bool export_next_frame(const kf_video_reader *video, kf_video_frame *frame, kf_error *err)
{
    const queued_frame *next = &video->next;
    AVFrame *clone = av_frame_clone(next->frame);
    if (!clone)
        return kf_fail_memory(err);
    const queued_frame *lookahead = &video->lookahead;
    /* Do not extend a frame's duration over lost frames. */
    const kf_decimal end = lookahead->is_corrupt ? MIN(lookahead->time, get_end_time(video, next))
                           : lookahead->frame    ? lookahead->time
                                                 : MAX(video->info.seconds, next->time);
    const AVRational aspect = clone->sample_aspect_ratio;
    const AVFrameSideData *captions = av_frame_get_side_data(clone, AV_FRAME_DATA_A53_CC);
    const AVFrameSideData *hdr10_plus =
        av_frame_get_side_data(clone, AV_FRAME_DATA_DYNAMIC_HDR_PLUS);
    *frame = (kf_video_frame){ .time = next->time,
                               .duration = end - next->time,
                               .pixel_aspect = aspect.num > 0 ? (kf_ratio){ aspect.num, aspect.den }
                                                              : video->info.pixel_aspect,
                               .is_interlaced = KF_FRAME_IS_INTERLACED(clone),
                               .is_top_field_first = KF_FRAME_IS_TOP_FIELD_FIRST(clone),
                               .captions = captions ? (kf_span){ captions->data, captions->size }
                                                    : (kf_span){},
                               .hdr10_plus = hdr10_plus ? (const void *)hdr10_plus->data : nullptr,
                               .buffer = g_atomic_rc_box_dup(sizeof(AVFrame *), &clone) };
    return kf_get_av_frame_view(clone, &frame->image, err);
}

static bool read_frame(kf_video_reader *video, kf_video_frame *frame, kf_error *err)
{
    release_frame(frame);
    if (!video->has_started && !seek(video, 0, err))
        return false;
    if (video->next.is_corrupt)
        return fail_decoding(video, err);
    if (!video->next.frame)
        return true;
    return export_next_frame(video, frame, err) &&
           (advance_queue(video) ||
            (fall_back_to_single_thread(video, err) && seek(video, video->next.time, err)));
}

static kf_corrupt_range get_corrupt_range(const kf_video_reader *video)
{
    return video->corrupt_range;
}

static void close_video(kf_video_reader *video)
{
    if (!video)
        return;
    if (video->decoder)
        video->backend->close(video->decoder);
    av_frame_free(&video->next.frame);
    av_frame_free(&video->lookahead.frame);
    g_free(video);
}

static kf_video_reader *open_video(const char *path, const kf_video_info *info, int thread_count,
                                   kf_error *err)
{
    kf_video_reader *video = g_new(kf_video_reader, 1);
    *video = (kf_video_reader){
        .path = path, .info = *info, .thread_count = thread_count, .backend = choose_backend(path)
    };
    if (reopen_decoder(video, err))
        return video;
    close_video(video);
    return nullptr;
}

static bool probe_first_frame(kf_video_reader *video, kf_trim trim, kf_video_info *info,
                              kf_error *err)
{
    if (!advance_queue(video))
        return kf_fail_memory(err);
    const queued_frame *first = &video->lookahead;
    if (!first->frame)
        return kf_fail(err, KF_ERR_INPUT,
                       "%s: corrupt, or not a valid video file (no frame can be decoded); copy or "
                       "export it again",
                       video->path);
    kf_image view;
    if (!kf_get_av_frame_view(first->frame, &view, err))
        return false;
    info->size = view.size;
    info->format = view.format;
    info->is_interlaced = KF_FRAME_IS_INTERLACED(first->frame);
    info->origin = first->is_corrupt ? KF_NO_TIME : first->time;
    return video->backend->probe(video->decoder, first->frame, trim, info, err);
}

static bool probe(const char *path, const kf_trim *trim, kf_video_info *info, kf_error *err)
{
    *info = (kf_video_info){ .pixel_aspect = { 1, 1 }, .rate = { 1, 1 }, .codec = KF_CODEC_OTHER };
    const kf_trim effective_trim = trim && trim->is_set ? *trim : (kf_trim){ .end = KF_UNSET };
    kf_video_reader *video = open_video(path, info, 1, err);
    const bool ok = video && probe_first_frame(video, effective_trim, info, err);
    close_video(video);
    if (!trim)
        g_clear_pointer(&info->frame_times, g_array_unref);
    if (ok && info->corrupt_range.cause)
        return fail_corrupt(path, info->corrupt_range, err);
    return ok &&
           (effective_trim.is_set || info->max_frame_count <= KF_MAX_FRAMES ||
            kf_fail(err, KF_ERR_INPUT, "%s: exceeds the limit of 1000000 frames; split it", path));
}

KF_MODULE_EXPORT const kf_video_module kf_module_media = {
    .probe = probe,
    .measure_with_audio = kf_measure_with_audio,
    .open = open_video,
    .read = read_frame,
    .seek = seek,
    .get_corrupt_range = get_corrupt_range,
    .close = close_video,
    .share_frame = share_frame,
    .release_frame = release_frame,
};
