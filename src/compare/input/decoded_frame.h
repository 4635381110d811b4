/* One frame, loaded and decoded on demand. */
#pragma once

#include "compare/input/frame_source.h"
#include "decode/image/picture.h"
#include "decode/image/picture_header.h"
#include "image/convert.h"

/* Reuse keeps the buffers, and the decoded pixels if the next file has the same bytes.
 * Zero-initialise it. */
typedef struct kf_decoded_frame {
    bool is_present;
    char *path; /* this group is for an image file */
    GBytes *file;
    bool has_header;
    kf_picture_header header;

    const kf_video_module *module; /* this group is for a clip frame */
    kf_video_frame frame;
    kf_orientation orientation;
    kf_converter converter;
    kf_image unrotated;

    bool has_image, is_normalised, has_hash;
    kf_decode_mode rendition;
    kf_image image; /* interleaved; for a .hash, only its size and depth are set */
    kf_image owned; /* owns the pixels of `image`, except for a rendered frame */
    kf_hash hash;
} kf_decoded_frame;

/* Loads an entry without converting it. Clip frames must be loaded serially in ascending order, and
 * trailing entries may be absent. Rendered frames use kf_decoded_frame_set_rendered instead. */
[[nodiscard]] bool kf_decoded_frame_load(kf_decoded_frame *decoded, kf_frame_source *source,
                                         int index, kf_error *err);
[[nodiscard]] bool kf_decoded_frame_load_from_clip(kf_decoded_frame *decoded, kf_clip_reader *clip,
                                                   int index, kf_error *err);
/* Borrows the pixels of `rendered`, and may modify them. */
void kf_decoded_frame_set_rendered(kf_decoded_frame *decoded, const kf_image *rendered);

/* Thread-safe for distinct frames. Both do nothing unless is_present is set. */
[[nodiscard]] bool kf_decoded_frame_read_header(kf_decoded_frame *decoded, kf_error *err);
[[nodiscard]] bool kf_decoded_frame_decode(kf_decoded_frame *decoded, kf_decode_mode rendition,
                                           kf_error *err);

/* True if two loaded frames are known to be equal without decoding them. */
bool kf_decoded_frames_identical(const kf_decoded_frame *a, const kf_decoded_frame *b);
/* True if equal samples display identically in both frames. Their headers must have been read. */
bool kf_decoded_frame_tags_match(const kf_decoded_frame *a, const kf_decoded_frame *b);

static inline bool kf_decoded_frame_has_profile(const kf_decoded_frame *decoded)
{
    return decoded->is_present && decoded->has_header &&
           (decoded->header.color.icc || kf_color_space_is_hdr(&decoded->header.color));
}

static inline bool kf_decoded_frame_is_tagged(const kf_decoded_frame *decoded)
{
    return kf_decoded_frame_has_profile(decoded) ||
           (decoded->has_header && decoded->header.orientation != 1);
}

static inline bool kf_decoded_frame_is_animated(const kf_decoded_frame *decoded)
{
    return decoded->is_present && decoded->has_header && decoded->header.is_animated;
}

/* Both require a decoded frame. */
const kf_image *kf_decoded_frame_normalise(kf_decoded_frame *decoded);
const kf_hash *kf_decoded_frame_get_hash(kf_decoded_frame *decoded);

void kf_decoded_frame_release(kf_decoded_frame *decoded);
