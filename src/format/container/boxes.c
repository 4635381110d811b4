#include "format/container/boxes.h"

bool kf_box_next(GBytes *file, kf_box *remaining, kf_box *child)
{
    constexpr int SIZE_TO_END = 0;
    constexpr int SIZE_64_BIT = 1;
    constexpr int HEADER_SIZE = 8;
    const size_t offset = remaining->data;
    if (offset >= remaining->end)
        return false;
    const uint32_t size_field = read_be(file, offset, 4);
    const uint64_t box_size = size_field == SIZE_64_BIT   ? read_be64(file, offset + HEADER_SIZE)
                              : size_field == SIZE_TO_END ? remaining->end - offset
                                                          : size_field;
    const size_t header_size = size_field == SIZE_64_BIT ? 2 * HEADER_SIZE : HEADER_SIZE;
    if (box_size < header_size || box_size > remaining->end - offset)
        return false;
    *child = (kf_box){ offset, offset + header_size, offset + box_size };
    remaining->data = child->end;
    return true;
}

kf_box kf_box_find(GBytes *file, kf_box parent, const char type[4])
{
    for (kf_box child; kf_box_next(file, &parent, &child);) {
        if (kf_box_has_type(file, child, type))
            return child;
    }
    return (kf_box){ 0 };
}

kf_box kf_box_find_meta(GBytes *file, kf_box parent)
{
    kf_box meta = kf_box_find(file, parent, "meta");
    /* QuickTime's meta box has no version and flags. */
    if (meta.end && read_be(file, meta.data, KF_FULL_BOX_HEADER_SIZE) == 0)
        meta.data += KF_FULL_BOX_HEADER_SIZE;
    return meta;
}

kf_box kf_box_find_sample_entry(GBytes *file, kf_box path[KF_SAMPLE_ENTRY_DEPTH])
{
    static const char types[][5] = { "moov", "trak", "mdia", "minf", "stbl", "stsd" };
    enum { ENTRY_INDEX = KF_SAMPLE_ENTRY_DEPTH - 1, ENTRY_COUNT_SIZE = 4 };
    kf_box parent = kf_box_get_root(file);
    for (int i = 0; i < ENTRY_INDEX; i++)
        parent = path[i] = kf_box_find(file, parent, types[i]);
    parent.data += KF_FULL_BOX_HEADER_SIZE + ENTRY_COUNT_SIZE;
    path[ENTRY_INDEX] = (kf_box){};
    kf_box_next(file, &parent, &path[ENTRY_INDEX]);
    return path[ENTRY_INDEX];
}
