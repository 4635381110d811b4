#include "mux/animation_muxer.h"

#include <errno.h>

static bool encode_filler(kf_animation_muxer *muxer, void *encoder, kf_error *err)
{
    uint32_t transparent_pixel = 0;
    const kf_subframe subframe = { .rect = muxer->filler.rect,
                                   .image = { .size = muxer->filler.rect.size,
                                              .format = kf_format_rgb(KF_RGBA, 8),
                                              .planes = { (uint8_t *)&transparent_pixel },
                                              .strides = { sizeof transparent_pixel } },
                                   .is_lossless = true };
    return muxer->codec->encode(encoder, muxer->options, &subframe, muxer->filler.data, err);
}

static bool check_write(const kf_animation_muxer *muxer, bool succeeded, kf_error *err)
{
    return succeeded || kf_fail_writing(err, muxer->output_path, errno);
}

bool kf_animation_muxer_open(kf_animation_muxer *muxer, const char *path, void *encoder,
                             kf_error *err)
{
    muxer->filler = (kf_animation_packet){ .rect = { .size = { 1, 1 }, .use_blending = true },
                                           .data = g_byte_array_new() };
    muxer->pending.data = g_byte_array_new();
    if (!encode_filler(muxer, encoder, err))
        return false;
    muxer->file = fopen(path, "wbe");
    if (!check_write(muxer, muxer->file, err))
        return false;
    muxer->codec->write_header(muxer->file, &muxer->header);
    return true;
}

/* Round timestamps rather than delays, so that rounding errors do not accumulate. */
static int64_t frame_to_ticks(const kf_animation_muxer *muxer, int64_t frame_index)
{
    const kf_rate rate = muxer->rate;
    const kf_int128 elapsed_frames = frame_index - muxer->frames.first;
    return kf_divide_rounded(elapsed_frames * rate.den * muxer->format->ticks_per_second, rate.num);
}

static bool flush_pending(kf_animation_muxer *muxer, int64_t end_index, kf_error *err)
{
    const int64_t max_delay = muxer->format->max_delay;
    const int64_t end_tick = frame_to_ticks(muxer, end_index);
    for (const kf_animation_packet *packet = &muxer->pending; muxer->pending_tick < end_tick;
         packet = &muxer->filler) {
        /* Split evenly, so that no delay is short enough for browsers to lengthen it. */
        const int64_t remaining = end_tick - muxer->pending_tick;
        const int64_t delay = remaining / ((remaining + max_delay - 1) / max_delay);
        muxer->codec->write_packet(muxer->file, packet, muxer->header.frame_count++,
                                   (uint32_t)delay);
        muxer->pending_tick += delay;
    }
    if (!check_write(muxer, !ferror(muxer->file), err))
        return false;
    return ftello(muxer->file) <= muxer->format->max_bytes ||
           kf_fail(err, KF_ERR_OUTPUT,
                   "%s: exceeds the format's maximum file size; lower --size or --seconds, or "
                   "write a video",
                   muxer->output_path);
}

bool kf_animation_muxer_add_packet(kf_animation_muxer *muxer, kf_animation_packet *packet,
                                   int64_t frame_index, kf_error *err)
{
    if (!flush_pending(muxer, frame_index, err))
        return false;
    const kf_animation_packet recycled = muxer->pending;
    muxer->pending = *packet;
    *packet = recycled;
    return true;
}

bool kf_animation_muxer_finish(kf_animation_muxer *muxer, kf_error *err)
{
    if (!flush_pending(muxer, muxer->frames.last + 1, err))
        return false;
    if (muxer->codec->write_trailer)
        muxer->codec->write_trailer(muxer->file);
    muxer->header.file_size = ftello(muxer->file);
    if (!check_write(muxer, fseeko(muxer->file, 0, SEEK_SET) == 0, err))
        return false;
    muxer->codec->write_header(muxer->file, &muxer->header);
    return check_write(muxer, !ferror(muxer->file) && fclose(g_steal_pointer(&muxer->file)) == 0,
                       err);
}

void kf_animation_muxer_release(kf_animation_muxer *muxer)
{
    if (muxer->file)
        (void)fclose(muxer->file);
    g_clear_pointer(&muxer->filler.data, g_byte_array_unref);
    g_clear_pointer(&muxer->pending.data, g_byte_array_unref);
}
