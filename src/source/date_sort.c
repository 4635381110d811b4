#include "source/date_sort.h"

#include "source/file_metadata.h"
#include "source/input_scan.h"

#include <time.h>

typedef struct dated_input {
    kf_timestamp time;
    void *entry;
} dated_input;

static int compare_wall_clocks(const void *left, const void *right)
{
    const int64_t a = ((const kf_timestamp *)left)->microseconds;
    const int64_t b = ((const kf_timestamp *)right)->microseconds;
    return (a > b) - (a < b);
}

static int compare_instants(const void *left, const void *right)
{
    const kf_timestamp *a = &((const dated_input *)left)->time;
    const kf_timestamp *b = &((const dated_input *)right)->time;
    const int64_t difference =
        a->microseconds - b->microseconds - (a->utc_offset - b->utc_offset) * G_USEC_PER_SEC;
    return (difference > 0) - (difference < 0);
}

static long get_system_utc_offset(kf_timestamp time)
{
    const time_t wall_clock = time.microseconds / G_USEC_PER_SEC;
    struct tm fields;
    gmtime_r(&wall_clock, &fields);
    fields.tm_isdst = -1;
    return wall_clock - mktime(&fields);
}

/* A camera that records no offset is probably in the zone of a phone on the same trip, so it takes
 * the offset of the nearest time in `recorded`, which is sorted, if that is within a day. */
static long infer_utc_offset(kf_timestamp time, const GArray *recorded)
{
    const kf_timestamp *times = (const void *)recorded->data;
    guint low = 0;
    for (guint high = recorded->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        if (times[middle].microseconds < time.microseconds)
            low = middle + 1;
        else
            high = middle;
    }
    const int64_t before = low > 0 ? time.microseconds - times[low - 1].microseconds : INT64_MAX;
    const int64_t after =
        low < recorded->len ? times[low].microseconds - time.microseconds : INT64_MAX;
    return MIN(before, after) > G_TIME_SPAN_DAY ? get_system_utc_offset(time)
                                                : times[low - (before < after)].utc_offset;
}

void kf_sort_by_date(GPtrArray *entries, guint first)
{
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(dated_input));
    g_autoptr(GArray) recorded = g_array_new(FALSE, FALSE, sizeof(kf_timestamp));
    for (guint i = first; i < entries->len; i++) {
        kf_file_metadata metadata = kf_file_metadata_read(kf_scan_list_get(entries, i)->path);
        g_array_append_vals(inputs, &(dated_input){ metadata.time, entries->pdata[i] }, 1);
        if (metadata.time.zone_source == KF_ZONE_RECORDED)
            g_array_append_val(recorded, metadata.time);
        kf_file_metadata_release(&metadata);
    }
    g_array_sort(recorded, compare_wall_clocks);
    for (guint i = 0; i < inputs->len; i++) {
        kf_timestamp *time = &g_array_index(inputs, dated_input, i).time;
        if (time->zone_source == KF_ZONE_UNKNOWN)
            time->utc_offset = infer_utc_offset(*time, recorded);
    }
    g_array_sort(inputs, compare_instants);
    for (guint i = 0; i < inputs->len; i++)
        entries->pdata[first + i] = g_array_index(inputs, dated_input, i).entry;
}
