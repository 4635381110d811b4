#include "source/text_block.h"

#include "source/text_template.h"
#include "text/pango_module.h"
#include "util/file.h"
#include "util/module.h"

static char *format_name(const kf_input *input, const kf_overlay_options *overlay)
{
    if (overlay && overlay->kind == KF_OVERLAY_TEXT)
        return kf_format_overlay_name(overlay);
    if (input->slide.path)
        return g_strconcat("the caption of ", kf_get_input_name(input->slide.path), nullptr);
    return g_strdup_printf("the %s of slide %d", overlay ? "caption" : "title", input->index + 1);
}

kf_text_block kf_text_block_create(const kf_job *job, const kf_input *input,
                                   const kf_overlay_options *overlay)
{
    const kf_slide *slide = &input->slide;
    char *text =
        overlay ? kf_expand_text(overlay->content, slide->path) : kf_expand_title(slide->title);
    char *name = format_name(input, overlay);
    return (kf_text_block){ text,
                            name,
                            { .text = text,
                              .font = job->font,
                              .name = name,
                              .overlay = overlay,
                              .color = job->text_color,
                              .background = overlay ? (kf_color){} : slide->background.color } };
}

void kf_text_block_release(kf_text_block *block)
{
    g_free(block->text);
    g_free(block->name);
}

bool kf_text_block_check(const kf_text_block *block, kf_size frame, kf_error *err)
{
    return kf_text_block_draw(block, frame, nullptr, nullptr, nullptr, err);
}

bool kf_text_block_draw(const kf_text_block *block, kf_size frame, const kf_canvas *canvas,
                        kf_image *rgba, kf_rect *window, kf_error *err)
{
    kf_text_params params = block->params;
    params.frame = frame;
    const kf_text_renderer *renderer = kf_module_load("pango", err);
    return renderer && renderer->draw(&params, canvas, rgba, window, err);
}

bool kf_text_block_list_font_files(const kf_text_block *block, GPtrArray *paths, kf_error *err)
{
    const kf_text_renderer *renderer = kf_module_load("pango", err);
    return renderer && renderer->list_font_files(&block->params, paths, err);
}
