/* libexif reads only the first 64 KiB, and a TIFF's tags typically follow its pixel data. */
#include "decode/image/exif.h"

#include "util/byte_reader.h"

/* Layout of an IFD entry. */
constexpr int TYPE_OFFSET = 2;
constexpr int COUNT_OFFSET = 4;
constexpr int VALUE_OFFSET = 8;
constexpr int ENTRY_SIZE = 12;

static uint32_t read_uint(GBytes *exif, size_t offset, size_t size)
{
    return MATCHES_LITERAL(exif, 0, "MM") ? read_be(exif, offset, size)
                                          : read_le(exif, offset, size);
}

/* Returns the entry's offset, or 0. */
static size_t find_ifd_entry(GBytes *exif, size_t ifd, uint32_t tag)
{
    /* A corrupt count may be far more than the data can hold. */
    const size_t entry_count = MIN(read_uint(exif, ifd, 2), g_bytes_get_size(exif) / ENTRY_SIZE);
    for (size_t i = 0; ifd && i < entry_count; i++) {
        const size_t entry = ifd + 2 + i * ENTRY_SIZE;
        if (read_uint(exif, entry, 2) == tag)
            return entry;
    }
    return 0;
}

static size_t find_entry(GBytes *exif, uint32_t tag)
{
    constexpr int IFD0_POINTER_OFFSET = 4;
    constexpr int EXIF_IFD_TAG = 0x8769;
    if (!exif || !(MATCHES_LITERAL(exif, 0, "II*\0") || MATCHES_LITERAL(exif, 0, "MM\0*")))
        return 0;
    const size_t ifd0 = read_uint(exif, IFD0_POINTER_OFFSET, 4);
    const size_t entry = find_ifd_entry(exif, ifd0, tag);
    const size_t exif_ifd_entry = entry ? 0 : find_ifd_entry(exif, ifd0, EXIF_IFD_TAG);
    return exif_ifd_entry
               ? find_ifd_entry(exif, read_uint(exif, exif_ifd_entry + VALUE_OFFSET, 4), tag)
               : entry;
}

GBytes *kf_exif_get_bytes(GBytes *exif, kf_exif_tag tag)
{
    const size_t entry = find_entry(exif, tag);
    const size_t size = entry ? read_uint(exif, entry + COUNT_OFFSET, 4) : 0;
    if (!size)
        return nullptr;
    return slice_bytes(
        exif, size <= 4 ? entry + VALUE_OFFSET : read_uint(exif, entry + VALUE_OFFSET, 4), size);
}

int kf_exif_get_orientation(GBytes *exif)
{
    constexpr int ORIENTATION_TAG = 0x0112;
    constexpr int TYPE_SHORT = 3;
    const size_t entry = find_entry(exif, ORIENTATION_TAG);
    const uint32_t orientation = entry && read_uint(exif, entry + TYPE_OFFSET, 2) == TYPE_SHORT
                                     ? read_uint(exif, entry + VALUE_OFFSET, 2)
                                     : 1;
    return orientation >= 1 && orientation <= 8 ? (int)orientation : 1;
}
