#include "render/renderer.h"

#include "image/convert.h"
#include "render/overlay_atlas.h"

#include <glib.h>

enum {
    FRAME_TEXTURE = 0,
    WIPE_TEXTURE = 1,
    SCRATCH_TEXTURE = 2, /* three: an intermediate result for each layer, and a render target */
    LAYER_TEXTURE = SCRATCH_TEXTURE + 3, /* this and the next two have one texture per slot */
    OVERLAY_COLOR_TEXTURE = LAYER_TEXTURE + KF_LAYER_SLOT_COUNT,
    OVERLAY_ALPHA_TEXTURE = OVERLAY_COLOR_TEXTURE + KF_MAX_SCENE_OVERLAYS,
};
static_assert(OVERLAY_ALPHA_TEXTURE + KF_MAX_SCENE_OVERLAYS <= KF_MAX_TEXTURES);

/* A wipe's soft edge spans 1 / WIPE_SHARPNESS of the mask's value range. */
constexpr int WIPE_SHARPNESS = 4;

/* A driver can draw nothing and report no error. So each layer's last padding sample is set to this
 * 8-bit value, and its blended value is verified in every frame. */
constexpr unsigned CANARY = 200;

typedef struct overlay_slot {
    int index;
    kf_overlay_atlas atlas;
} overlay_slot;

struct kf_renderer {
    kf_device *device;
    bool is_warm;
    kf_render_settings settings;
    uint8_t colors[KF_MAX_PLANES][KF_COLOR_PATTERN_SIZE]; /* the fade colour's samples */
    int item_indices[KF_LAYER_SLOT_COUNT];
    overlay_slot overlays[KF_MAX_SCENE_OVERLAYS];
};

static uint8_t *get_canary_address(const kf_image *image)
{
    return image->buffer.data + (size_t)image->block_size * (size_t)image->block_count -
           kf_format_get_sample_size(image->format);
}

static unsigned get_canary_value(int depth)
{
    return depth > 8 ? CANARY * 257 : CANARY;
}

static kf_block_range get_plane_blocks(const kf_image *image, int plane)
{
    const bool is_last = plane == kf_format_get_plane_count(image->format) - 1;
    const uint8_t *start = image->buffer.data;
    return (kf_block_range){ (int)((image->planes[plane] - start) / image->block_size),
                             is_last
                                 ? image->block_count
                                 : (int)((image->planes[plane + 1] - start) / image->block_size) };
}

static bool upload_overlay(kf_renderer *renderer, kf_texture_request request, const kf_image *image,
                           kf_error *err)
{
    const bool is_alpha = request.kind == KF_TEXTURE_OVERLAY_ALPHA;
    const int texture = (is_alpha ? OVERLAY_ALPHA_TEXTURE : OVERLAY_COLOR_TEXTURE) + request.slot;
    overlay_slot *slot = &renderer->overlays[request.slot];
    if (is_alpha)
        *slot = (overlay_slot){ request.index, kf_overlay_atlas_from_mask(image) };
    kf_buffer texels = {};
    const bool ok = kf_overlay_atlas_pack(&slot->atlas, image, &texels, err);
    if (ok)
        kf_device_upload(renderer->device, texture, slot->atlas.size, texels.data);
    kf_buffer_release(&texels);
    return ok;
}

static void upload_image(kf_device *device, int texture, const kf_image *image)
{
    kf_device_upload(device, texture,
                     (kf_size){ image->block_size / KF_TEXEL_SIZE, image->block_count },
                     image->buffer.data);
}

bool kf_renderer_load(kf_renderer *renderer, kf_texture_request request, const kf_image *image,
                      kf_error *err)
{
    if (!kf_device_make_current(renderer->device, err))
        return false;
    bool ok = true;
    if (request.kind == KF_TEXTURE_LAYER) {
        renderer->item_indices[request.slot] = request.layer.item_index;
        memcpy(get_canary_address(image), &(unsigned){ get_canary_value(image->format.depth) },
               kf_format_get_sample_size(image->format));
        upload_image(renderer->device, LAYER_TEXTURE + request.slot, image);
    } else if (request.kind == KF_TEXTURE_WIPE) {
        upload_image(renderer->device, WIPE_TEXTURE, image);
    } else {
        ok = upload_overlay(renderer, request, image, err);
    }
    return kf_device_release_current(renderer->device, err) && ok;
}

static int get_layer_texture(const kf_renderer *renderer, kf_layer layer)
{
    return layer.item_index == KF_COLOR_LAYER
               ? KF_NO_TEXTURE
               : LAYER_TEXTURE + (renderer->item_indices[0] != layer.item_index);
}

static kf_pass make_blend_pass(const kf_renderer *renderer, const kf_scene *scene, int plane)
{
    const kf_render_settings *settings = &renderer->settings;
    const int depth = settings->input_format.depth;
    const int full_level = settings->full_level;
    const bool is_masked = scene->wipe != KF_NO_WIPE;
    const bool is_crossfade = kf_scene_is_crossfade(*scene);
    const int mask_scale = depth > 8 ? 1 : full_level / UINT8_MAX;
    return (kf_pass){
        .mode = { .format = settings->format,
                  .input_depth = depth,
                  .full_level = full_level,
                  .to_texture = is_crossfade,
                  .is_masked = is_masked },
        .target = FRAME_TEXTURE,
        .from = get_layer_texture(renderer, scene->from),
        .to = get_layer_texture(renderer, scene->to),
        .mask = is_masked ? WIPE_TEXTURE : KF_NO_TEXTURE,
        .level = scene->level,
        .mask_transform = { (WIPE_SHARPNESS + 1) * scene->level -
                                (scene->is_wipe_inverted ? WIPE_SHARPNESS * full_level : 0),
                            (scene->is_wipe_inverted ? WIPE_SHARPNESS : -WIPE_SHARPNESS) *
                                mask_scale,
                            is_crossfade ? full_level : settings->max_level },
        .color = renderer->colors[plane],
    };
}

/* Draws `pass`, and returns the result for the canary, given its value in `from`. A mask's padding
 * samples are 0. */
static unsigned draw_blend_pass(kf_device *device, const kf_pass *pass, unsigned canary)
{
    kf_device_draw(device, pass);
    const kf_blend_mode mode = pass->mode;
    const size_t sample_size = (size_t)mode.input_depth / 8;
    unsigned to = get_canary_value(mode.input_depth);
    /* A row's last word is the colour pattern's third for packed RGB, and else its second. */
    const bool is_rgb = !kf_format_is_planar(mode.format) && mode.format.channel_count == KF_RGB;
    if (!mode.to_texture)
        memcpy(&to, pass->color + (is_rgb ? KF_COLOR_PATTERN_SIZE : 8) - sample_size, sample_size);
    const unsigned level =
        mode.is_masked
            ? kf_blend_samples(0, (unsigned)pass->mask_transform[2],
                               (unsigned)CLAMP(pass->mask_transform[0], 0, mode.full_level),
                               (unsigned)mode.full_level)
            : (unsigned)pass->level;
    return kf_blend_sample(mode, canary, to, level);
}

/* Consecutive blocks of one plane that the same overlays cover. */
typedef struct overlay_band {
    int plane;
    kf_block_range blocks;
    int overlay_count;
    kf_scene_overlay overlays[KF_MAX_SCENE_OVERLAYS];
    int slots[KF_MAX_SCENE_OVERLAYS];
    bool has_unattached;
} overlay_band;

/* Returns the first band of `blocks`. */
static overlay_band find_band(const kf_renderer *renderer, const kf_scene *scene, int plane,
                              kf_block_range blocks)
{
    overlay_band band = { .plane = plane, .blocks = blocks };
    for (int i = 0; i < scene->overlay_count; i++) {
        int slot = 0;
        while (slot < KF_MAX_SCENE_OVERLAYS - 1 &&
               renderer->overlays[slot].index != scene->overlays[i].index)
            slot++;
        const kf_block_range covered = renderer->overlays[slot].atlas.blocks[plane];
        if (covered.first > blocks.first) {
            band.blocks.end = MIN(band.blocks.end, covered.first);
        } else if (covered.end > blocks.first) {
            band.blocks.end = MIN(band.blocks.end, covered.end);
            band.has_unattached |= scene->overlays[i].attachment == KF_ATTACHMENT_NONE;
            band.overlays[band.overlay_count] = scene->overlays[i];
            band.slots[band.overlay_count++] = slot;
        }
    }
    return band;
}

static int find_free_scratch_texture(int used, int also_used)
{
    int texture = SCRATCH_TEXTURE;
    while (texture == used || texture == also_used)
        texture++;
    return texture;
}

/* Composites the band's overlays that have `attachment` onto `texture`, and returns the texture
 * that holds the result. Layer textures and `preserved` are not modified. */
static int draw_overlays(const kf_renderer *renderer, const overlay_band *band,
                         kf_attachment attachment, int texture, int preserved)
{
    const kf_pixel_format format = renderer->settings.input_format;
    const int full_level = format.depth > 8 ? UINT16_MAX : UINT8_MAX;
    for (int i = 0; i < band->overlay_count; i++) {
        if (band->overlays[i].attachment != attachment)
            continue;
        const overlay_slot *slot = &renderer->overlays[band->slots[i]];
        const unsigned level = kf_blend_samples(0, (unsigned)full_level, band->overlays[i].level,
                                                (unsigned)renderer->settings.full_level);
        const kf_pass pass = {
            .mode = { .format = format,
                      .input_depth = format.depth,
                      .full_level = full_level,
                      .to_texture = true,
                      .is_masked = true,
                      .is_overlay = true },
            .target = find_free_scratch_texture(texture, preserved),
            .from = texture,
            .to = OVERLAY_COLOR_TEXTURE + band->slots[i],
            .mask = OVERLAY_ALPHA_TEXTURE + band->slots[i],
            .blocks = band->blocks,
            .window = slot->atlas.windows[band->plane],
            .mask_transform = { 0, 1, (int)level },
        };
        kf_device_draw(renderer->device, &pass);
        texture = pass.target;
    }
    return texture;
}

/* Returns the canary's expected value, which is meaningful for the frame's last band. */
static unsigned draw_band(const kf_renderer *renderer, const kf_scene *scene,
                          const overlay_band *band)
{
    const kf_render_settings *settings = &renderer->settings;
    unsigned canary = get_canary_value(settings->input_format.depth);
    kf_pass pass = make_blend_pass(renderer, scene, band->plane);
    pass.blocks = band->blocks;
    pass.from = draw_overlays(renderer, band, KF_ATTACHMENT_FROM, pass.from, KF_NO_TEXTURE);
    pass.to = draw_overlays(renderer, band, KF_ATTACHMENT_TO, pass.to, pass.from);
    if (band->has_unattached) {
        /* Blend at the input depth. The last pass then only converts to the frame's format. */
        kf_pass blend = pass;
        blend.mode.format = settings->input_format;
        blend.target = find_free_scratch_texture(pass.from, pass.to);
        canary = draw_blend_pass(renderer->device, &blend, canary);
        pass.from = draw_overlays(renderer, band, KF_ATTACHMENT_NONE, blend.target, KF_NO_TEXTURE);
        pass.to = pass.mask = KF_NO_TEXTURE;
        pass.mode.to_texture = pass.mode.is_masked = false;
        pass.level = 0;
    }
    return draw_blend_pass(renderer->device, &pass, canary);
}

bool kf_renderer_draw(kf_renderer *renderer, kf_scene scene, const kf_image *frame, kf_error *err)
{
    if (!kf_device_make_current(renderer->device, err))
        return false;
    unsigned expected = 0;
    for (int plane = 0; plane < kf_format_get_plane_count(frame->format); plane++) {
        for (kf_block_range blocks = get_plane_blocks(frame, plane); blocks.first < blocks.end;) {
            const overlay_band band = find_band(renderer, &scene, plane, blocks);
            expected = draw_band(renderer, &scene, &band);
            blocks.first = band.blocks.end;
        }
    }
    const size_t sample_size = kf_format_get_sample_size(frame->format);
    memcpy(get_canary_address(frame), &(unsigned){ ~expected }, sample_size);
    kf_device_read_pixels(renderer->device, frame);
    return kf_device_release_current(renderer->device, err) &&
           (memcmp(get_canary_address(frame), &expected, sample_size) == 0 ||
            kf_device_fail(renderer->device, "drew wrong pixels", err));
}

bool kf_renderer_begin(kf_renderer *renderer, const kf_render_settings *settings, kf_error *err)
{
    renderer->settings = *settings;
    for (int i = 0; i < KF_LAYER_SLOT_COUNT; i++)
        renderer->item_indices[i] = KF_COLOR_LAYER;
    for (int i = 0; i < KF_MAX_SCENE_OVERLAYS; i++)
        renderer->overlays[i].index = KF_NO_OVERLAY;
    kf_image solid = { 0 };
    const bool ok = kf_image_reserve(&solid, (kf_size){ 2 * KF_COLOR_PATTERN_SIZE, 2 },
                                     settings->input_format, err) &&
                    kf_image_fill(&solid, settings->color.rgba, err);
    for (int i = 0; ok && i < kf_format_get_plane_count(solid.format); i++)
        memcpy(renderer->colors[i], solid.planes[i], KF_COLOR_PATTERN_SIZE);
    kf_image_release(&solid);
    return ok;
}

bool kf_renderer_warm_up(kf_renderer *renderer, const kf_render_settings *settings, kf_error *err)
{
    if (renderer->is_warm)
        return true;
    renderer->is_warm = true;
    /* llvmpipe compiles other code for power-of-two textures, which real frames do not have. */
    const kf_size size = { 128, 68 };
    const kf_scene scene = { .to = { .item_index = KF_COLOR_LAYER },
                             .level = 1,
                             .wipe = KF_NO_WIPE };
    kf_image image = { 0 };
    bool ok = kf_renderer_begin(renderer, settings, err) &&
              kf_image_reserve(&image, size, settings->input_format, err);
    if (ok)
        memset(image.buffer.data, 0, image.buffer.capacity);
    ok =
        ok &&
        kf_renderer_load(renderer, (kf_texture_request){ .kind = KF_TEXTURE_LAYER }, &image, err) &&
        kf_image_reserve(&image, size, settings->format, err) &&
        kf_renderer_draw(renderer, scene, &image, err);
    kf_image_release(&image);
    return ok;
}

kf_renderer *kf_renderer_create(kf_error *err)
{
    kf_renderer *renderer = g_new0(kf_renderer, 1);
    renderer->device = kf_device_create(err);
    if (renderer->device)
        return renderer;
    kf_renderer_destroy(renderer);
    return nullptr;
}

void kf_renderer_destroy(kf_renderer *renderer)
{
    if (renderer)
        kf_device_destroy(renderer->device);
    g_free(renderer);
}
