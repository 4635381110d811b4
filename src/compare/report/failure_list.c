#include "compare/report/failure_list.h"

#include "compare/input/report_files.h"
#include "compare/report/pair_format.h"

#include <pthread.h>

/* Images are inlined as data URLs up to this total size, so that a small report is one file. */
enum { MAX_INLINE_SIZE = 6400000 };

typedef struct ranked_diff {
    const kf_pair *pair;
    GBytes *png;
} ranked_diff;

struct kf_failure_list {
    const kf_comparison *comparison;
    kf_staging *staging;

    pthread_mutex_t lock; /* guards the next four */
    GHashTable *old_files;
    GArray *items;
    size_t inline_size;
    ranked_diff worst[KF_REPORT_DIFF_COUNT];

    /* The current run of failures, and a copy of its worst frame. */
    kf_failure_item run;
    kf_failed_frame saved_frame;
    kf_image saved_images[KF_ROLE_COUNT];
    kf_exclusion_map saved_exclusions;
    kf_png_encoder encoder;
};

static void clear_item(void *item)
{
    json_decref(((kf_failure_item *)item)->images);
    json_decref(((kf_failure_item *)item)->regions);
}

kf_failure_list *kf_failure_list_create(const kf_comparison *comparison, kf_staging *staging,
                                        GHashTable *old_files)
{
    kf_failure_list *failure_list = g_new(kf_failure_list, 1);
    *failure_list =
        (kf_failure_list){ .comparison = comparison,
                           .staging = staging,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .old_files = old_files,
                           .items = g_array_new(FALSE, FALSE, sizeof(kf_failure_item)) };
    g_array_set_clear_func(failure_list->items, clear_item);
    return failure_list;
}

void kf_failure_list_destroy(kf_failure_list *failure_list)
{
    if (!failure_list)
        return;
    g_array_unref(failure_list->items);
    for (int i = 0; i < KF_REPORT_DIFF_COUNT; i++)
        g_bytes_unref(failure_list->worst[i].png);
    for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++)
        kf_image_release(&failure_list->saved_images[role]);
    kf_buffer_release(&failure_list->saved_exclusions.pixels);
    kf_png_encoder_release(&failure_list->encoder);
    g_free(failure_list);
}

static bool stage_image(kf_failure_list *list, const char *name, GBytes *png, kf_error *err)
{
    pthread_mutex_lock(&list->lock);
    g_hash_table_remove(list->old_files, name);
    pthread_mutex_unlock(&list->lock);
    return kf_staging_write(list->staging, name, g_bytes_get_data(png, nullptr),
                            g_bytes_get_size(png), err);
}

static bool reserve_inline_space(kf_failure_list *list, const GArray *images)
{
    size_t size_sum = 0;
    for (guint i = 0; i < images->len; i++)
        size_sum += g_bytes_get_size(g_array_index(images, kf_report_image, i).png);
    pthread_mutex_lock(&list->lock);
    const bool fits = list->inline_size + size_sum <= MAX_INLINE_SIZE;
    list->inline_size += fits ? size_sum : 0;
    pthread_mutex_unlock(&list->lock);
    return fits;
}

static char *format_data_url(GBytes *png)
{
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(png, nullptr), g_bytes_get_size(png));
    return g_strconcat("data:image/png;base64,", encoded, nullptr);
}

static bool add_image_sources(kf_failure_list *list, const kf_failure_item *item,
                              const GArray *images, kf_error *err)
{
    static const char *const role_names[] = { "expected", "actual", "difference" };
    const bool is_inline = reserve_inline_space(list, images);
    for (guint i = 0; i < images->len; i++) {
        const kf_report_image *image = &g_array_index(images, kf_report_image, i);
        g_autofree char *url =
            is_inline ? format_data_url(image->png)
                      : g_strdup_printf(KF_REPORT_IMAGE_DIRECTORY "/%td-%u-%s.png",
                                        item->worst - kf_comparison_get_pair(list->comparison, 0),
                                        i, role_names[image->role]);
        if (!is_inline && !stage_image(list, url, image->png, err))
            return false;
        json_array_append_new(item->images,
                              json_pack("{ss,sb,so,si,so}", "role", role_names[image->role],
                                        "isCrop", image->is_crop, "box",
                                        kf_pixel_box_to_json(image->box), "downscale",
                                        image->downscale, "src", json_string_nocheck(url)));
    }
    return true;
}

static void rank_diff(kf_failure_list *list, const kf_pair *pair, GBytes *png)
{
    ranked_diff *slot = &list->worst[KF_REPORT_DIFF_COUNT - 1];
    if (!png || !kf_pair_is_worse(pair, slot->pair))
        return;
    g_bytes_unref(slot->png);
    for (; slot > list->worst && kf_pair_is_worse(pair, slot[-1].pair); slot--)
        slot[0] = slot[-1];
    *slot = (ranked_diff){ pair, g_bytes_ref(png) };
}

static bool add_item(kf_failure_list *list, kf_failure_item item, const kf_failed_frame *frame,
                     kf_png_encoder *encoder, kf_error *err)
{
    g_auto(kf_failure_images) encoded_images = { 0 };
    item.images = json_array();
    item.regions = json_array();
    const bool ok =
        kf_failure_images_draw(&encoded_images, list->comparison, frame, encoder, err) &&
        add_image_sources(list, &item, encoded_images.images, err);
    for (guint i = 0; encoded_images.regions && i < encoded_images.regions->len; i++)
        json_array_append_new(
            item.regions,
            kf_pixel_box_to_json(g_array_index(encoded_images.regions, kf_changed_region, i).box));
    pthread_mutex_lock(&list->lock);
    g_array_append_val(list->items, item);
    rank_diff(list, item.worst, encoded_images.difference);
    pthread_mutex_unlock(&list->lock);
    return ok;
}

bool kf_failure_list_add_image(kf_failure_list *failure_list, kf_compare_worker *worker,
                               kf_error *err)
{
    const kf_failed_frame frame = kf_get_failed_frame(worker);
    const kf_pair *pair = worker->pair;
    return add_item(failure_list, (kf_failure_item){ .first = pair, .last = pair, .worst = pair },
                    &frame, &worker->encoder, err);
}

static bool extends_run(const kf_failure_list *list, const kf_pair *pair)
{
    return list->run.last && pair == list->run.last + 1 && pair->result == list->run.last->result;
}

bool kf_failure_list_needs_pixels(const kf_failure_list *failure_list, const kf_pair *pair)
{
    return kf_pair_fails(pair) &&
           (!extends_run(failure_list, pair) || kf_pair_is_worse(pair, failure_list->run.worst));
}

static bool end_run(kf_failure_list *list, kf_error *err)
{
    const kf_failure_item run = list->run;
    list->run = (kf_failure_item){ 0 };
    return !run.worst || add_item(list, run, &list->saved_frame, &list->encoder, err);
}

static bool save_worst_frame(kf_failure_list *list, kf_compare_worker *worker, kf_error *err)
{
    const kf_failed_frame frame = kf_get_failed_frame(worker);
    list->saved_frame = (kf_failed_frame){ .pair = list->run.worst = frame.pair };
    for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++) {
        if (frame.images[role] &&
            !kf_image_copy(&list->saved_images[role], frame.images[role], err))
            return false;
        list->saved_frame.images[role] = frame.images[role] ? &list->saved_images[role] : nullptr;
    }
    if (frame.exclusions) {
        /* The worker rebuilds its map for each pair, so swap the maps instead of copying. */
        const kf_exclusion_map previous_map = list->saved_exclusions;
        list->saved_exclusions = worker->exclusions;
        worker->exclusions = previous_map;
        list->saved_frame.exclusions = &list->saved_exclusions;
    }
    return true;
}

bool kf_failure_list_add_frame(kf_failure_list *failure_list, const kf_pair *pair,
                               kf_compare_worker *worker, kf_error *err)
{
    if (!kf_pair_fails(pair))
        return true;
    const bool is_worst = kf_failure_list_needs_pixels(failure_list, pair);
    if (!extends_run(failure_list, pair)) {
        if (!end_run(failure_list, err))
            return false;
        failure_list->run.first = pair;
    }
    failure_list->run.last = pair;
    return !is_worst || save_worst_frame(failure_list, worker, err);
}

static int compare_items(const void *left, const void *right)
{
    const kf_failure_item *a = left;
    const kf_failure_item *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

const GArray *kf_failure_list_finish(kf_failure_list *failure_list, kf_error *err)
{
    bool ok = end_run(failure_list, err);
    for (int i = 0; ok && i < KF_REPORT_DIFF_COUNT && failure_list->worst[i].png; i++) {
        g_autofree char *name = kf_report_format_diff_name(i);
        ok = stage_image(failure_list, name, failure_list->worst[i].png, err);
    }
    g_array_sort(failure_list->items, compare_items);
    return ok ? failure_list->items : nullptr;
}
