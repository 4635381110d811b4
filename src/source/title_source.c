#include "source/title_source.h"

#include "image/convert.h"
#include "source/text_block.h"

static bool probe_title(kf_input *input, const kf_job *job, GPtrArray *, kf_error *err)
{
    g_auto(kf_text_block) title = kf_text_block_create(job, input, nullptr);
    return kf_text_block_check(&title, (kf_size){}, err);
}

static void *open_title(const kf_source_setup *setup, kf_error *)
{
    return g_memdup2(setup, sizeof *setup);
}

static bool render_title(void *self, int, int64_t, const kf_image *frame, kf_error *err)
{
    const kf_source_setup *setup = self;
    g_auto(kf_text_block) title = kf_text_block_create(setup->job, setup->input, nullptr);
    kf_image rgba = { 0 };
    const bool ok =
        kf_text_block_draw(&title, setup->canvas.size, &setup->canvas, &rgba, &(kf_rect){}, err) &&
        kf_convert_once(&rgba, frame, err);
    kf_image_release(&rgba);
    return ok;
}

const kf_source_ops kf_title_source = {
    .probe = probe_title, .open = open_title, .convert_frame = render_title, .close = g_free
};
