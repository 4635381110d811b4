#include "plan/pdf_pages.h"

#include "decode/image/vector.h"
#include "util/file.h"
#include "util/string_utils.h"

GHashTable *kf_page_size_cache_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)g_array_unref);
}

static bool add_pages(GArray *inputs, kf_slide slide, const kf_job *job, const GArray *sizes,
                      kf_error *err)
{
    const int page_count = (int)sizes->len;
    const int last_page = slide.page ? slide.page : page_count;
    if (last_page > page_count)
        return kf_fail(err, KF_ERR_USAGE, "--page %d: %s has %d page%s; give one from 1 to %d",
                       slide.page, slide.path, page_count, kf_get_plural_suffix(page_count),
                       page_count);
    if (slide.narration && !slide.page && page_count > 1)
        return kf_fail(err, KF_ERR_USAGE,
                       "--audio: would repeat on all %d pages of %s; give each page a line with "
                       "--page",
                       page_count, slide.path);
    for (slide.page = MAX(slide.page, 1); slide.page <= last_page; slide.page++) {
        kf_input input = kf_input_create(&slide, (int)inputs->len, job);
        input.size = g_array_index(sizes, kf_size, slide.page - 1);
        g_array_append_val(inputs, input);
    }
    return true;
}

bool kf_add_input_or_pages(GArray *inputs, const kf_slide *slide, const kf_job *job,
                           GHashTable *page_sizes, kf_error *err)
{
    g_autoptr(GBytes) file = kf_file_try_read(slide->path);
    if (!file || kf_detect_image_format(file) != KF_IMAGE_FORMAT_PDF) {
        kf_input input = kf_input_create(slide, (int)inputs->len, job);
        input.slide.page = 0;
        g_array_append_val(inputs, input);
        /* The probe reports a missing file. */
        return !slide->page || !g_file_test(slide->path, G_FILE_TEST_EXISTS) ||
               kf_fail(err, KF_ERR_USAGE, "--page: %s is not a PDF file; drop the option",
                       slide->path);
    }
    GArray *sizes = g_hash_table_lookup(page_sizes, slide->path);
    if (!sizes) {
        sizes = kf_vector_measure((kf_vector_file){ slide->path, file, true }, nullptr, err);
        if (!sizes)
            return false;
        g_hash_table_insert(page_sizes, (void *)slide->path, sizes);
    }
    return add_pages(inputs, *slide, job, sizes, err);
}
