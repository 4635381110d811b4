/* The content of one frame, as integers. Equal scenes render to equal pixels. */
#pragma once

#include <stdint.h>
#include <string.h>

enum { KF_COLOR_LAYER = -1, KF_NO_WIPE = -1, KF_MAX_SCENE_OVERLAYS = 16 };

/* One frame of a timeline item's source. */
typedef struct kf_layer {
    int item_index; /* or KF_COLOR_LAYER */
    int64_t frame_index;
} kf_layer;

/* What an overlay is composited onto: a layer before the blend, or the result of the blend. */
typedef enum kf_attachment : uint16_t {
    KF_ATTACHMENT_NONE,
    KF_ATTACHMENT_FROM,
    KF_ATTACHMENT_TO,
} kf_attachment;

typedef struct kf_scene_overlay {
    int index;      /* in the list given to kf_timeline_add_overlays */
    uint16_t level; /* opacity, from 1 to the timeline's full_level */
    kf_attachment attachment;
} kf_scene_overlay;
static_assert(sizeof(kf_scene_overlay) == 8, "kf_scene_equal requires a struct without padding");

/* A blend of `from` and `to`, in which `to` has the weight `level`. A single layer is always
 * represented as `from`, with the fade colour at level 0. */
typedef struct kf_scene {
    kf_layer from, to;
    int level;             /* with a wipe, its progress, which excludes the colour's opacity */
    int wipe;              /* an index in kf_timeline.wipes, or KF_NO_WIPE */
    bool is_wipe_inverted; /* a fade-in: the colour leaves the mask's dark areas first */
    int overlay_count;
    kf_scene_overlay overlays[KF_MAX_SCENE_OVERLAYS]; /* the visible ones, in drawing order */
} kf_scene;

static inline bool kf_layer_equal(kf_layer a, kf_layer b)
{
    return a.item_index == b.item_index && a.frame_index == b.frame_index;
}

static inline bool kf_scene_overlays_equal(kf_scene a, kf_scene b)
{
    return a.overlay_count == b.overlay_count &&
           memcmp(a.overlays, b.overlays, (size_t)a.overlay_count * sizeof *a.overlays) == 0;
}

static inline bool kf_scene_equal(kf_scene a, kf_scene b)
{
    return kf_layer_equal(a.from, b.from) && kf_layer_equal(a.to, b.to) && a.level == b.level &&
           a.wipe == b.wipe && a.is_wipe_inverted == b.is_wipe_inverted &&
           kf_scene_overlays_equal(a, b);
}

static inline bool kf_scene_is_crossfade(kf_scene scene)
{
    return scene.to.item_index != KF_COLOR_LAYER;
}

static inline bool kf_scene_has_layer(kf_scene scene, kf_layer layer)
{
    return kf_layer_equal(scene.from, layer) || kf_layer_equal(scene.to, layer);
}
