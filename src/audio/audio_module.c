#include "audio/audio_module.h"

#include "audio/audio_reader.h"
#include "util/module.h"

#include <glib.h>

static bool measure_duration(const char *const *paths, kf_decimal *seconds, kf_error *err)
{
    /* Exceeds any video's duration, and fits in a kf_decimal. */
    const double max_seconds = 2e9;
    double sum = 0;
    for (; *paths; paths++) {
        kf_audio_reader reader;
        bool ok = kf_audio_reader_open(&reader, *paths, err);
        do
            ok = ok && kf_audio_read(&reader, err);
        while (ok && reader.frame->data[0]);
        sum += reader.end;
        kf_audio_reader_release(&reader);
        if (!ok)
            return false;
    }
    *seconds = (kf_decimal)(MIN(sum, max_seconds) * (double)KF_ONE + 0.5);
    return true;
}

KF_MODULE_EXPORT const kf_audio_module kf_module_audio = { .measure = measure_duration };
