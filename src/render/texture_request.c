#include "render/texture_request.h"

kf_texture_tracker kf_texture_tracker_create(void)
{
    kf_texture_tracker tracker = { .wipe = KF_NO_WIPE };
    for (int slot = 0; slot < KF_LAYER_SLOT_COUNT; slot++)
        tracker.layers[slot].item_index = KF_COLOR_LAYER;
    for (int slot = 0; slot < KF_MAX_SCENE_OVERLAYS; slot++)
        tracker.overlays[slot].index = KF_NO_OVERLAY;
    return tracker;
}

static bool has_overlay(const kf_scene *scene, int index)
{
    for (int i = 0; i < scene->overlay_count; i++) {
        if (scene->overlays[i].index == index)
            return true;
    }
    return false;
}

static bool request_overlay(kf_texture_tracker *tracker, const kf_scene *scene, int index,
                            kf_texture_request *request)
{
    int slot = 0;
    while (slot < KF_MAX_SCENE_OVERLAYS && tracker->overlays[slot].index != index)
        slot++;
    const bool has_alpha = slot < KF_MAX_SCENE_OVERLAYS;
    if (has_alpha && tracker->overlays[slot].has_color)
        return false;
    if (!has_alpha) {
        for (slot = 0; has_overlay(scene, tracker->overlays[slot].index);)
            slot++;
    }
    tracker->overlays[slot].index = index;
    tracker->overlays[slot].has_color = has_alpha;
    *request = (kf_texture_request){ .kind = has_alpha ? KF_TEXTURE_OVERLAY_COLOR
                                                       : KF_TEXTURE_OVERLAY_ALPHA,
                                     .index = index,
                                     .slot = slot };
    return true;
}

static bool request_layer(kf_texture_tracker *tracker, kf_layer layer, kf_layer other,
                          kf_texture_request *request)
{
    if (layer.item_index == KF_COLOR_LAYER)
        return false;
    const int slot =
        tracker->layers[1].item_index == layer.item_index ||
        (other.item_index != KF_COLOR_LAYER && tracker->layers[0].item_index == other.item_index);
    if (kf_layer_equal(tracker->layers[slot], layer))
        return false;
    tracker->layers[slot] = layer;
    *request = (kf_texture_request){ .kind = KF_TEXTURE_LAYER, .layer = layer, .slot = slot };
    return true;
}

bool kf_texture_tracker_next_request(kf_texture_tracker *tracker, kf_scene scene,
                                     kf_texture_request *request)
{
    if (scene.wipe != KF_NO_WIPE && scene.wipe != tracker->wipe) {
        tracker->wipe = scene.wipe;
        *request = (kf_texture_request){ .kind = KF_TEXTURE_WIPE, .index = scene.wipe };
        return true;
    }
    for (int i = 0; i < scene.overlay_count; i++) {
        if (request_overlay(tracker, &scene, scene.overlays[i].index, request))
            return true;
    }
    return request_layer(tracker, scene.from, scene.to, request) ||
           request_layer(tracker, scene.to, scene.from, request);
}
