/* LD_PRELOAD library that simulates a libavcodec built without encoders. */
#include <stddef.h>

__attribute__((visibility("default"))) const void *avcodec_find_encoder_by_name(const char *name);

const void *avcodec_find_encoder_by_name(const char *name)
{
    (void)name;
    return nullptr;
}
