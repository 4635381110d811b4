/* Fuzzes job files, slide lists, every option and timeline construction. Runs no job. */
#include "fuzz.h"

#include "cli/batch/job_list.h"
#include "cli/options/spreadsheet.h"

static void check_timeline(const kf_job *job)
{
    kf_timing timing = job->timing;
    timing.rate = timing.rate.num ? timing.rate : (kf_rate){ 30, 1 };
    const int slide_count = (int)g_strv_length((char **)job->inputs);
    if (timing.seconds == KF_DURATION_FROM_AUDIO || slide_count == 0)
        return;
    g_autofree kf_slide *slides = g_new(kf_slide, (size_t)slide_count);
    g_autofree kf_slide_timing *slide_timings = g_new(kf_slide_timing, (size_t)slide_count);
    for (int i = 0; i < slide_count; i++) {
        slides[i] = job->defaults;
        slides[i].path = job->inputs[i];
        slides[i].seconds = i < job->durations.count ? job->durations.values[i] : KF_UNSET;
        slide_timings[i] =
            (kf_slide_timing){ &slides[i], (kf_playback)(strlen(job->inputs[i]) % 3), 3 * KF_ONE };
    }
    const kf_schedule schedule = { .timing = &timing,
                                   .slide_timings = slide_timings,
                                   .slide_count = slide_count,
                                   .full_level = UINT16_MAX };
    kf_timeline timeline;
    kf_error err;
    if (kf_timeline_init(&timeline, &schedule, &err)) {
        for (int64_t frame = 0; frame < timeline.frame_count;
             frame += timeline.frame_count / 7 + 1) {
            const kf_scene scene = kf_timeline_get_scene(&timeline, frame);
            g_assert(scene.level >= 0 && scene.level <= UINT16_MAX && scene.from.item_index >= 0 &&
                     scene.from.item_index < timeline.item_count &&
                     scene.to.item_index < timeline.item_count);
        }
    }
    kf_timeline_release(&timeline);
}

static void check_job_file(GBytes *text)
{
    const kf_args defaults = { 0 };
    kf_job_list list;
    kf_error err;
    (void)kf_job_list_split(&list, &defaults, text, "jobs", &err);
    for (guint i = 0; i < list.texts->len; i++) {
        kf_request request;
        if (kf_job_list_get_request(&list, i, &request, &err)) {
            check_timeline(&request.settings.job);
            g_free(
                kf_args_format_command(&request.args, KF_RENDER, request.settings.job.batch_names));
        }
        kf_request_release(&request);
    }
    kf_job_list_release(&list);
}

static void check_slide_list(GBytes *text)
{
    kf_settings settings = { .job.slide_list = "absent", .time_base = { 30, 1 } };
    kf_slide_list list;
    kf_error err;
    if (kf_slide_list_parse(&list, text, &settings, &err)) {
        for (const kf_slide *slide = settings.job.list_slides;
             slide < settings.job.list_slides + settings.job.list_slide_count; slide++)
            g_assert(!slide->path != !slide->title && *(slide->path ? slide->path : slide->title) &&
                     (!slide->caption || g_utf8_validate(slide->caption, -1, nullptr)));
    }
    kf_slide_list_release(&list);
}

/* The first byte selects the parser. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    g_autoptr(GBytes) text = g_bytes_new(data + 1, size - 1);
    kf_error err;
    g_assert(kf_check_not_spreadsheet(text, "jobs", &err) || err.status == KF_ERR_USAGE);
    (data[0] == 's' ? check_slide_list : check_job_file)(text);
    return 0;
}
