/* The requested settings of an image or text that is drawn over the slides. */
#pragma once

#include "util/error.h"
#include "util/values.h"

/* In seconds. */
typedef struct kf_interval {
    bool has_start;
    kf_decimal start;
    kf_decimal end; /* or KF_UNSET */
} kf_interval;

/* A number of pixels, or a percentage of a total. */
typedef struct kf_pixel_amount {
    kf_decimal amount;
    bool is_percent;
} kf_pixel_amount;

/* If `is_center`, the overlay's centre in fractions of the frame. Otherwise its alignment inside
 * the margins, from 0 (left or top) to 1. */
typedef struct kf_position {
    bool is_center;
    kf_decimal x, y;
} kf_position;

typedef enum kf_overlay_kind {
    KF_OVERLAY_IMAGE,
    KF_OVERLAY_TEXT,
    KF_OVERLAY_CAPTION
} kf_overlay_kind;

typedef struct kf_overlay_options {
    kf_overlay_kind kind;
    const char *content; /* a path, or text with placeholders; borrowed */
    kf_position position;
    kf_interval during;     /* from the start of its slide, or of the video */
    kf_pixel_amount height; /* 0 for an image's own */
    kf_decimal fade;        /* seconds, or KF_UNSET */
    kf_decimal opacity;
    int slide_index; /* set by the plan; KF_UNSET if it belongs to the whole video */
} kf_overlay_options;

/* In drawing order. */
typedef struct kf_overlay_list {
    kf_overlay_options *items;
    int count;
} kf_overlay_list;

static inline kf_overlay_options kf_get_overlay_defaults(kf_overlay_kind kind)
{
    enum { TEXT_HEIGHT_PERCENT = 5 };
    const bool is_image = kind == KF_OVERLAY_IMAGE;
    return (kf_overlay_options){ .kind = kind,
                                 .position = { .x = is_image ? KF_ONE : 0, .y = KF_ONE },
                                 .during = { .end = KF_UNSET },
                                 .height = { is_image ? 0 : TEXT_HEIGHT_PERCENT * KF_ONE, true },
                                 .fade = KF_UNSET,
                                 .opacity = KF_ONE,
                                 .slide_index = KF_UNSET };
}

/* Returns the option and the start of its value, for error messages. */
char *kf_format_overlay_name(const kf_overlay_options *overlay);

/* The margin is 4% of the frame's shorter side, in pixels. */
int kf_get_overlay_margin(kf_size frame);

/* Returns the height in pixels, or 0 for an image's own. */
double kf_get_overlay_height(const kf_overlay_options *overlay, kf_size frame);

/* Computes the top left corner of an overlay of `size`. Fails if no pixel is in `frame`. */
[[nodiscard]] bool kf_place_overlay(const kf_overlay_options *overlay, kf_size size, kf_size frame,
                                    int *x, int *y, kf_error *err);
