#include "plan/chapter_map.h"

#include "plan/clip_defaults.h"
#include "plan/track_tag_map.h"

static kf_decimal to_output_time(const kf_clip_span *span, int64_t ticks, AVRational time_base)
{
    const kf_decimal time = av_rescale_q(ticks, time_base, (AVRational){ 1, KF_ONE });
    return av_sat_sub64(time, span->start_time);
}

static kf_chapter shift_chapter(kf_chapter chapter, const kf_clip_span *span, bool is_joined)
{
    /* A chapter that starts with a sole clip includes an opening title card. */
    chapter.start += chapter.start || is_joined ? span->delay : 0;
    chapter.end += span->delay;
    if (is_joined) {
        chapter.start = MAX(chapter.start, span->slide_start);
        chapter.end = MIN(chapter.end, span->slide_end);
    }
    return chapter;
}

void kf_map_chapters(kf_plan *plan, const AVFormatContext *demuxer, const kf_clip_span *span)
{
    /* Rounded times can leave a sliver of the chapter before a trim. */
    const kf_decimal min_duration = KF_ONE / 500;
    kf_contents_plan *contents = &plan->video.contents;
    const kf_input *input = span->input;
    const bool is_joined = !kf_find_sole_input(plan);
    kf_decimal previous_start = INT64_MIN;
    for (unsigned i = 0; i < demuxer->nb_chapters; i++) {
        const AVChapter *source = demuxer->chapters[i];
        const AVChapter *next = i + 1 < demuxer->nb_chapters ? demuxer->chapters[i + 1] : nullptr;
        const kf_decimal start = to_output_time(span, source->start, source->time_base);
        const kf_decimal next_start =
            next ? to_output_time(span, next->start, next->time_base) : INT64_MAX;
        /* A chapter without a duration lasts until the next one. */
        const kf_decimal end = source->end > source->start
                                   ? to_output_time(span, source->end, source->time_base)
                                   : INT64_MAX;
        kf_chapter chapter = { .start = CLAMP(start, 0, span->seconds),
                               .end = CLAMP(next_start > start ? MIN(end, next_start) : end, 0,
                                            span->seconds),
                               .title = kf_copy_tag_value(contents, source->metadata, "title") };
        kf_chapter shifted = shift_chapter(chapter, span, is_joined);
        g_autofree char *name = g_strdup_printf("%u", i + 1);
        kf_stream_mapping mapping = { .kind = KF_STREAM_CHAPTER, .name = g_intern_string(name) };
        const AVDictionaryEntry *title = av_dict_get(source->metadata, "title", nullptr, 0);
        if (plan->timeline.loops) {
            mapping.reason = KF_LOOP_REASON;
        } else if (start <= previous_start) {
            mapping.reason = "it does not start after the previous chapter";
        } else if (chapter.end - chapter.start < min_duration) {
            mapping.reason = "it is outside the output";
            mapping.is_requested =
                input->slide.trim.is_set || span->seconds < input->seconds - min_duration;
        } else if (shifted.end - shifted.start < min_duration) {
            mapping.reason = "it lies within a crossfade";
        } else {
            previous_start = start;
            shifted.tags = kf_map_chapter_tags(plan, source, (int)i + 1);
            g_array_append_val(contents->chapters, shifted);
            if (title && !g_utf8_validate(title->value, -1, nullptr))
                mapping.loss = "has a title that is not UTF-8; its invalid bytes are replaced";
        }
        kf_add_metadata_mapping(plan, mapping);
    }
}
