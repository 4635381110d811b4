#include "mux/animation_format.h"

#include "util/path.h"

/* Browsers play a delay of 10 ms or less as 100 ms, which determines max_fps. They also count in
 * whole milliseconds, so APNG's exact fractions would drift. */
static const kf_animation_format formats[] = {
    { .extension = "gif",
      .ticks_per_second = 100,
      .max_delay = UINT16_MAX,
      .max_fps = 50,
      .default_rate = { 25, 1 },
      .max_bytes = INT64_MAX },
    { .extension = "webp",
      .ticks_per_second = 1000,
      .max_delay = (1 << 24) - 1,
      .max_fps = 90,
      .max_side = (1 << 14) - 1,
      .max_bytes = UINT32_MAX - 1,
      .supports_alpha = true },
    { .extension = "apng",
      .codec = &kf_apng_codec,
      .ticks_per_second = 1000,
      .max_delay = UINT16_MAX,
      .max_fps = 90,
      .max_bytes = INT64_MAX,
      .supports_alpha = true },
};

const kf_animation_format *kf_find_animation_format(const char *path)
{
    const kf_animation_format *format = formats;
    while (format < formats + G_N_ELEMENTS(formats) - 1 &&
           !kf_has_extension(path, format->extension))
        format++;
    return format;
}
