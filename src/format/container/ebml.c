#include "format/container/ebml.h"

static unsigned get_vint_length(GBytes *file, size_t offset)
{
    return 9 - g_bit_storage(read_le(file, offset, 1));
}

uint64_t kf_ebml_read_size(GBytes *file, size_t *offset)
{
    const unsigned length = get_vint_length(file, *offset);
    const uint64_t mask = (UINT64_C(1) << 7 * length) - 1;
    const uint64_t size = read_be64(file, *offset) >> (64 - 8 * length) & mask;
    *offset += length;
    return size == mask ? 0 : size;
}

kf_box kf_ebml_find(GBytes *file, kf_box parent, uint32_t id)
{
    for (size_t start = parent.data; start < parent.end;) {
        const unsigned id_length = get_vint_length(file, start);
        size_t data = start + id_length;
        const uint64_t size = kf_ebml_read_size(file, &data);
        if (id_length > sizeof id || data > parent.end || size > parent.end - data)
            break;
        if (read_be(file, start, id_length) == id)
            return (kf_box){ .start = start, .data = data, .end = data + size };
        start = data + size;
    }
    return (kf_box){};
}
