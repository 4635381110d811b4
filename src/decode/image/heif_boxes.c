#include "decode/image/heif_boxes.h"

#include "format/container/boxes.h"

constexpr int COUNT_SIZE = 2;
constexpr int BOX_HEADER_SIZE = 8;

static size_t get_item_id_size(GBytes *file, kf_box full_box)
{
    return read_le(file, full_box.data, 1) == 0 ? 2 : 4;
}

static void append_range(GByteArray *out, GBytes *file, size_t start, size_t end)
{
    g_byte_array_append(out, (const uint8_t *)g_bytes_get_data(file, nullptr) + start,
                        (guint)(end - start));
}

static void append_be(GByteArray *out, size_t value, size_t size)
{
    const guint32 big_endian = GUINT32_TO_BE((guint32)value);
    g_byte_array_append(out, (const uint8_t *)&big_endian + sizeof big_endian - size, (guint)size);
}

/* A reference is a source item ID, a count and the target IDs. Keep one target, preferring the
 * primary item. */
static void append_reference(GByteArray *out, GBytes *file, kf_box reference, size_t id_size,
                             uint32_t primary)
{
    const size_t targets = reference.data + id_size + COUNT_SIZE;
    if (targets + 2 * id_size > reference.end ||
        !(kf_box_has_type(file, reference, "cdsc") || kf_box_has_type(file, reference, "auxl") ||
          kf_box_has_type(file, reference, "thmb"))) {
        append_range(out, file, reference.start, reference.end);
        return;
    }
    uint32_t target_id = read_be(file, targets, id_size);
    for (size_t position = targets; position + id_size <= reference.end; position += id_size)
        target_id = read_be(file, position, id_size) == primary ? primary : target_id;
    append_be(out, BOX_HEADER_SIZE + 2 * id_size + COUNT_SIZE, 4);
    append_range(out, file, reference.start + 4, reference.start + BOX_HEADER_SIZE);
    append_range(out, file, reference.data, reference.data + id_size);
    append_be(out, 1, COUNT_SIZE);
    append_be(out, target_id, id_size);
}

GBytes *kf_heif_patch_references(GBytes *file)
{
    const kf_box meta = kf_box_find_meta(file, kf_box_get_root(file));
    const kf_box handler = kf_box_find(file, meta, "hdlr");
    const kf_box primary = kf_box_find(file, meta, "pitm");
    const kf_box iref = kf_box_find(file, meta, "iref");
    if (!handler.end || iref.start < handler.end || g_bytes_get_size(file) > INT_MAX)
        return g_bytes_ref(file);
    const uint32_t primary_id =
        read_be(file, primary.data + KF_FULL_BOX_HEADER_SIZE, get_item_id_size(file, primary));
    g_autoptr(GByteArray) references = g_byte_array_new();
    const size_t first_child = iref.data + KF_FULL_BOX_HEADER_SIZE;
    kf_box remaining = { iref.start, first_child, iref.end };
    for (kf_box reference; kf_box_next(file, &remaining, &reference);)
        append_reference(references, file, reference, get_item_id_size(file, iref), primary_id);
    const size_t removed_size = remaining.data - first_child - references->len;
    if (removed_size == 0)
        return g_bytes_ref(file);

    /* Pad the hdlr name by the removed size, so that the file's data offsets stay valid. */
    GByteArray *patched = g_byte_array_sized_new((guint)g_bytes_get_size(file));
    append_range(patched, file, 0, handler.start);
    append_be(patched, handler.end - handler.start + removed_size, 4);
    append_range(patched, file, handler.start + 4, handler.end);
    for (size_t i = 0; i < removed_size; i++)
        append_be(patched, 0, 1);
    append_range(patched, file, handler.end, iref.start);
    append_be(patched, iref.end - iref.start - removed_size, 4);
    append_range(patched, file, iref.start + 4, first_child);
    g_byte_array_append(patched, references->data, references->len);
    append_range(patched, file, remaining.data, g_bytes_get_size(file));
    return g_byte_array_free_to_bytes(patched);
}

GBytes *kf_heif_find_property(GBytes *file, const char type[4])
{
    const kf_box meta = kf_box_find_meta(file, kf_box_get_root(file));
    const kf_box box =
        kf_box_find(file, kf_box_find(file, kf_box_find(file, meta, "iprp"), "ipco"), type);
    return box.end > box.data ? slice_bytes(file, box.data, box.end - box.data) : nullptr;
}

/* iloc fields have variable sizes. */
static uint64_t consume_be(GBytes *file, size_t *position, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | read_le(file, (*position)++, 1);
    return value;
}

GBytes *kf_heif_get_item_data(GBytes *file, int index)
{
    const kf_box iloc = kf_box_find(file, kf_box_find_meta(file, kf_box_get_root(file)), "iloc");
    const uint32_t version = read_le(file, iloc.data, 1);
    size_t position = iloc.data + KF_FULL_BOX_HEADER_SIZE;
    const uint64_t field_sizes = consume_be(file, &position, 2);
    const size_t offset_size = field_sizes >> 12;
    const size_t length_size = field_sizes >> 8 & 0xf;
    const size_t index_size = version ? field_sizes & 0xf : 0;
    const size_t id_size = version < 2 ? 2 : 4;
    position += id_size; /* item_count has the size of an item ID */
    for (int i = 0; position < iloc.end; i++) {
        position += id_size;
        const bool is_in_file = !version || (consume_be(file, &position, 2) & 0xf) == 0;
        position += 2; /* data_reference_index */
        const uint64_t base = consume_be(file, &position, field_sizes >> 4 & 0xf);
        const uint64_t extent_count = consume_be(file, &position, COUNT_SIZE);
        size_t extent_offset = position + index_size;
        const uint64_t offset = consume_be(file, &extent_offset, offset_size);
        const uint64_t extent_length = consume_be(file, &extent_offset, length_size);
        if (i == index)
            return is_in_file && extent_count && extent_length
                       ? slice_bytes(file, base + offset, extent_length)
                       : nullptr;
        position += extent_count * (index_size + offset_size + length_size);
    }
    return nullptr;
}

kf_light_levels kf_heif_get_light_levels(GBytes *file)
{
    g_autoptr(GBytes) content = kf_heif_find_property(file, "clli");
    g_autoptr(GBytes) display = kf_heif_find_property(file, "mdcv");
    return (kf_light_levels){
        .max_content = content ? read_be(content, 0, 2) : 0,
        .max_frame_average = content ? read_be(content, 2, 2) : 0,
        .mastering_peak =
            display ? read_be(display, KF_MASTERING_PEAK_OFFSET, 4) / KF_LUMINANCE_UNITS_PER_NIT : 0
    };
}

double kf_heif_get_pixel_aspect(GBytes *file)
{
    g_autoptr(GBytes) spacing = kf_heif_find_property(file, "pasp");
    g_autoptr(GBytes) rotation = kf_heif_find_property(file, "irot");
    const double h_spacing = spacing ? read_be(spacing, 0, 4) : 0;
    const double v_spacing = spacing ? read_be(spacing, 4, 4) : 0;
    if (h_spacing == 0 || v_spacing == 0)
        return 0;
    return rotation && read_le(rotation, 0, 1) % 2 ? v_spacing / h_spacing : h_spacing / v_spacing;
}
