#include "plan/timecode_map.h"

#include "source/clip_source.h"
#include "util/string_utils.h"

#include <libavutil/timecode.h>
#include <math.h>

static int64_t count_frames_per_day(const AVTimecode *timecode)
{
    /* Drop-frame skips 2 numbers per 30 fps in each minute but every tenth. */
    const int64_t skipped_count =
        timecode->flags & AV_TIMECODE_FLAG_DROPFRAME ? timecode->fps / 30 * 2 : 0;
    return (int64_t)timecode->fps * 24 * 60 * 60 - skipped_count * 24 * (60 - 6);
}

/* Returns the timecode `offset` seconds after `text`, or before it if negative, at the output's
 * rate, or null. */
static char *shift_timecode(const char *text, kf_rate source_rate, kf_rate rate, kf_decimal offset)
{
    AVTimecode source;
    if (!kf_matches_regex("^\\d\\d?:[0-5]\\d:[0-5]\\d[:;.]\\d{1,3}$", text) ||
        av_timecode_init_from_string(&source, (AVRational){ source_rate.num, source_rate.den },
                                     text, nullptr) < 0)
        return nullptr;
    source.flags |= AV_TIMECODE_FLAG_24HOURSMAX;
    char shifted[AV_TIMECODE_STR_SIZE];
    const int64_t day_length = count_frames_per_day(&source);
    const int64_t distance = kf_seconds_to_frames(llabs(offset), source_rate) % day_length;
    av_timecode_make_string(&source, shifted,
                            (int)MIN(offset < 0 ? day_length - distance : distance, INT_MAX / 2));
    constexpr int FRAME_FIELD_OFFSET = sizeof "hh:mm:ss:" - 1;
    const long fps = lround((double)rate.num / rate.den);
    const long frame = strtol(shifted + FRAME_FIELD_OFFSET, nullptr, 10) * fps / (long)source.fps;
    const bool drops_frames = (source.flags & AV_TIMECODE_FLAG_DROPFRAME) && fps % 30 == 0;
    return fps > 0 && fps <= UINT8_MAX
               ? g_strdup_printf("%.8s%c%02ld", shifted, drops_frames ? ';' : ':', frame)
               : nullptr;
}

void kf_map_timecode(kf_plan *plan, const kf_media *clip, const kf_clip_span *span)
{
    kf_contents_plan *contents = &plan->video.contents;
    const AVFormatContext *demuxer = clip->demuxer;
    const char *text = kf_copy_tag_value(contents, clip->stream->metadata, "timecode");
    if (!text)
        text = kf_copy_tag_value(contents, demuxer->metadata, "timecode");
    for (unsigned i = 0; !text && i < demuxer->nb_streams; i++)
        text = kf_copy_tag_value(contents, demuxer->streams[i]->metadata, "timecode");
    if (!text)
        return;
    const kf_input *input = span->input;
    g_autofree char *shifted =
        shift_timecode(text, input->rate, plan->timeline.rate,
                       span->start_time - span->delay - kf_clip_get_info(input)->origin);
    const char *reason = nullptr;
    if (plan->timeline.loops)
        reason = KF_LOOP_REASON;
    else if (!shifted)
        reason = "it is not valid at this frame rate";
    else if (!contents->timecode)
        contents->timecode = kf_copy_text(contents, shifted, -1);
    else if (strcmp(contents->timecode, shifted) != 0)
        reason = "the video continues an earlier clip's";
    kf_add_metadata_mapping(plan,
                            (kf_stream_mapping){ .kind = KF_STREAM_TIMECODE, .reason = reason });
}
