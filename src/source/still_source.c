/* The source for a static image. */
#include "source/still_source.h"

#include "decode/image/picture.h"
#include "image/convert.h"

bool kf_still_probe(kf_input *input, const kf_job *, GPtrArray *notes, kf_error *err)
{
    kf_picture *picture = input->private_data = g_new(kf_picture, 1);
    if (input->slide.page) { /* the planner has measured it */
        *picture = (kf_picture){ .path = input->slide.path,
                                 .size = input->size,
                                 .depth = 8,
                                 .is_vector = true,
                                 .page_index = input->slide.page - 1 };
        return true;
    }
    if (!kf_picture_probe(picture, input->slide.path, err))
        return false;
    input->size = picture->size;
    input->exact_aspect = picture->exact_aspect;
    kf_picture_add_notes(picture, "", notes);
    return true;
}

void kf_still_free_private_data(void *private_data)
{
    kf_picture_release(private_data);
    g_free(private_data);
}

static void close_still(void *self)
{
    kf_image_release(self);
    g_free(self);
}

static void *open_still(const kf_source_setup *setup, kf_error *err)
{
    kf_image *image = g_new0(kf_image, 1);
    kf_picture picture = *(const kf_picture *)setup->input->private_data;
    picture.size = setup->input->size;
    if (kf_picture_load(&picture, &setup->canvas, setup->thread_count, image, err))
        return image;
    close_still(image);
    return nullptr;
}

static bool convert_frame(void *self, int, int64_t, const kf_image *frame, kf_error *err)
{
    return kf_convert_once(self, frame, err);
}

const kf_source_ops kf_still_source = { .probe = kf_still_probe,
                                        .free_private_data = kf_still_free_private_data,
                                        .open = open_still,
                                        .convert_frame = convert_frame,
                                        .close = close_still };
