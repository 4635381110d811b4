#include "plan/input_list.h"

#include "plan/pdf_pages.h"
#include "plan/previous_outputs.h"
#include "source/mask.h"
#include "util/string_utils.h"

static void add_input(GArray *inputs, const kf_slide *slide, const kf_job *job)
{
    const kf_input input = kf_input_create(slide, (int)inputs->len, job);
    g_array_append_val(inputs, input);
}

/* A directory expands to one copy of `slide` for each file. */
static bool add_slides(kf_plan *plan, GArray *inputs, kf_slide slide, GHashTable *page_sizes,
                       GPtrArray *notes, kf_error *err)
{
    if (!slide.path) {
        add_input(inputs, &slide, plan->job);
        return true;
    }
    const guint first = plan->scan_entries->len;
    if (!kf_scan_input(slide.path, &plan->job->scan, plan->scan_entries, notes, err))
        return false;
    kf_skip_previous_outputs(plan->scan_entries, first, plan->job, false, notes);
    for (guint i = first; i < plan->scan_entries->len; i++) {
        slide.path = kf_scan_list_get(plan->scan_entries, i)->path;
        if (!kf_add_input_or_pages(inputs, &slide, plan->job, page_sizes, err))
            return false;
    }
    return true;
}

static void add_title_card(GArray *inputs, const char *title, const kf_job *job)
{
    kf_slide slide = job->defaults;
    slide.title = title;
    slide.caption = nullptr;
    if (title)
        add_input(inputs, &slide, job);
}

static bool add_all_slides(kf_plan *plan, GArray *inputs, GPtrArray *notes, kf_error *err)
{
    const kf_job *job = plan->job;
    add_title_card(inputs, job->defaults.title, job);
    kf_slide slide = job->defaults;
    slide.title = nullptr;
    g_autoptr(GHashTable) page_sizes = kf_page_size_cache_create();
    bool ok = true;
    for (const char *const *path = job->inputs; ok && *path; path++) {
        slide.path = *path;
        ok = add_slides(plan, inputs, slide, page_sizes, notes, err);
    }
    for (int i = 0; ok && i < job->list_slide_count; i++)
        ok = add_slides(plan, inputs, job->list_slides[i], page_sizes, notes, err);
    add_title_card(inputs, job->end_title, job);
    return ok;
}

/* --seconds in a slide list overrides --durations. */
static bool apply_durations(const kf_plan *plan, kf_error *err)
{
    const kf_decimal_list *durations = &plan->job->durations;
    if (durations->count > 1 && durations->count != plan->input_count)
        return kf_fail(err, KF_ERR_USAGE,
                       "--durations: %d given for %d slide%s%s; give one each, or one for all",
                       durations->count, plan->input_count, kf_get_plural_suffix(plan->input_count),
                       plan->job->defaults.title || plan->job->end_title ? ", counting the title"
                                                                         : "");
    for (int i = 0; durations->count && i < plan->input_count; i++) {
        if (plan->inputs[i].slide.seconds == KF_UNSET)
            plan->inputs[i].slide.seconds = durations->values[durations->count > 1 ? i : 0];
    }
    return true;
}

static void add_file(GPtrArray *files, const char *path)
{
    if (path)
        g_ptr_array_add(files, g_strdup(path));
}

static void add_wipe(GPtrArray *files, const char *wipe)
{
    add_file(files, wipe && kf_wipe_is_image_file(wipe) ? wipe : nullptr);
}

/* --if-changed would otherwise hash the file once for each page. */
static bool is_same_pdf_as_previous(const kf_plan *plan, int index)
{
    const kf_slide *slide = &plan->inputs[index].slide;
    return index > 0 && slide->page &&
           g_strcmp0(slide->path, plan->inputs[index - 1].slide.path) == 0;
}

static void list_files(const kf_plan *plan)
{
    const kf_job *job = plan->job;
    for (int i = 0; i < plan->input_count; i++) {
        const kf_input *input = &plan->inputs[i];
        if (input->ops->list_files)
            input->ops->list_files(input, plan->files);
        else if (!is_same_pdf_as_previous(plan, i))
            add_file(plan->files, input->slide.path);
        add_file(plan->files, input->slide.narration);
    }
    add_wipe(plan->files, job->defaults.transition.wipe);
    for (int i = 0; i < job->list_slide_count; i++)
        add_wipe(plan->files, job->list_slides[i].transition.wipe);
    for (const char *const *path = job->audio.paths; path && *path; path++)
        add_file(plan->files, *path);
    for (int i = 0; i < plan->overlays.list.count; i++) {
        const kf_overlay_options *overlay = &plan->overlays.list.items[i];
        add_file(plan->files, overlay->kind == KF_OVERLAY_IMAGE ? overlay->content : nullptr);
    }
    add_file(plan->files, job->slide_list);
    if (job->font && g_file_test(job->font, G_FILE_TEST_IS_REGULAR))
        add_file(plan->files, job->font);
}

bool kf_plan_find_inputs(kf_plan *plan, GPtrArray *notes, kf_error *err)
{
    plan->scan_entries = kf_scan_list_create();
    plan->files = g_ptr_array_new_with_free_func(g_free);
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(kf_input));
    const bool ok = add_all_slides(plan, inputs, notes, err);
    plan->input_count = (int)inputs->len;
    plan->inputs = (void *)g_array_free(inputs, FALSE);
    plan->overlays = kf_overlay_set_create(plan->job, plan->inputs, plan->input_count);
    list_files(plan);
    return ok && apply_durations(plan, err);
}
