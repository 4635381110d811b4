/* Determines, scene by scene, which textures the renderer is missing. The loader and the renderer's
 * caller each run a tracker over the same scenes, and so agree on the order of the images. */
#pragma once

#include "timeline/scene.h"

typedef enum kf_texture_kind {
    KF_TEXTURE_LAYER,
    KF_TEXTURE_WIPE,
    KF_TEXTURE_OVERLAY_ALPHA, /* a mask; the next request is for the same overlay's colour */
    KF_TEXTURE_OVERLAY_COLOR,
} kf_texture_kind;

typedef struct kf_texture_request {
    kf_texture_kind kind;
    kf_layer layer;
    int index; /* of the wipe or overlay, in the timeline */
    int slot;  /* a timeline item or overlay keeps its slot while it is visible */
} kf_texture_request;

enum { KF_LAYER_SLOT_COUNT = 2, KF_NO_OVERLAY = -1 };

/* The contents of each slot, after all requests so far. */
typedef struct kf_texture_tracker {
    kf_layer layers[KF_LAYER_SLOT_COUNT];
    int wipe;
    struct {
        int index;
        bool has_color;
    } overlays[KF_MAX_SCENE_OVERLAYS];
} kf_texture_tracker;

kf_texture_tracker kf_texture_tracker_create(void);

/* Returns false once every texture of `scene` has been requested. */
bool kf_texture_tracker_next_request(kf_texture_tracker *tracker, kf_scene scene,
                                     kf_texture_request *request);
