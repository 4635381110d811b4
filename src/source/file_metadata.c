#include "source/file_metadata.h"

#include "decode/image/exif.h"
#include "decode/image/metadata_blocks.h"
#include "decode/image/xmp.h"
#include "format/container/boxes.h"
#include "util/file.h"

#include <sys/stat.h>
#include <time.h>

/* Returns trimmed UTF-8, or nullptr. Invalid UTF-8 is decoded as Latin-1. */
static char *decode_text(GBytes *bytes)
{
    if (!bytes || !g_bytes_get_size(bytes))
        return nullptr;
    g_autofree char *text =
        g_strstrip(g_strndup(g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes)));
    return g_utf8_validate(text, -1, nullptr)
               ? g_steal_pointer(&text)
               : g_convert(text, -1, "UTF-8", "ISO-8859-1", nullptr, nullptr, nullptr);
}

static char *get_exif_text(GBytes *exif, kf_exif_tag tag)
{
    g_autoptr(GBytes) bytes = kf_exif_get_bytes(exif, tag);
    return decode_text(bytes);
}

/* `zone` is such as "+09:00", "-0500" or "Z". Anything else, or nullptr, leaves the zone unknown.
 */
static void set_utc_offset(kf_timestamp *time, const char *zone)
{
    struct tm fields = {};
    if (zone && strptime(zone, "%z", &fields)) {
        time->utc_offset = fields.tm_gmtoff;
        time->zone_source = KF_ZONE_RECORDED;
    }
}

/* Parses EXIF's "2026:07:31 18:30:00" or ISO 8601. `text` may be nullptr. Returns 0 for an invalid
 * time, such as the zeros from a camera whose clock was never set. */
static kf_timestamp parse_and_free_time(char *text)
{
    kf_timestamp time = {};
    const char *time_of_day = text ? strpbrk(text, "T ") : nullptr;
    set_utc_offset(&time, time_of_day ? strpbrk(time_of_day, "+-Z") : nullptr);
    struct tm fields = {};
    const char *rest =
        text ? strptime(g_strdelimit(text, ":T", '-'), "%Y-%m-%d", &fields) : nullptr;
    if (rest && *rest)
        strptime(rest + 1, "%H-%M-%S", &fields);
    time.microseconds = rest ? (int64_t)timegm(&fields) * G_USEC_PER_SEC : 0;
    g_free(text);
    return time;
}

static kf_timestamp convert_utc_to_local(time_t utc)
{
    struct tm local;
    if (!localtime_r(&utc, &local))
        return (kf_timestamp){};
    return (kf_timestamp){ ((int64_t)utc + local.tm_gmtoff) * G_USEC_PER_SEC, local.tm_gmtoff,
                           KF_ZONE_SYSTEM };
}

static kf_timestamp read_exif_time(GBytes *exif, kf_exif_tag time_tag, kf_exif_tag offset_tag)
{
    kf_timestamp time = parse_and_free_time(get_exif_text(exif, time_tag));
    g_autofree char *zone = get_exif_text(exif, offset_tag);
    set_utc_offset(&time, zone);
    return time;
}

/* The subsecond tag orders the frames of a burst. */
static kf_timestamp read_exif_original_time(GBytes *exif)
{
    kf_timestamp time =
        read_exif_time(exif, KF_EXIF_DATE_TIME_ORIGINAL, KF_EXIF_OFFSET_TIME_ORIGINAL);
    g_autofree char *fraction =
        time.microseconds ? get_exif_text(exif, KF_EXIF_SUBSEC_TIME_ORIGINAL) : nullptr;
    int64_t digit_weight = G_USEC_PER_SEC;
    for (const char *digit = fraction; digit && g_ascii_isdigit(*digit); digit++)
        time.microseconds += (*digit - '0') * (digit_weight /= 10);
    return time;
}

static kf_timestamp read_image_time(const kf_metadata *metadata)
{
    static const char *const properties[] = { "exif:DateTimeOriginal", "photoshop:DateCreated",
                                              "xmp:CreateDate" };
    kf_timestamp time = read_exif_original_time(metadata->exif);
    for (size_t i = 0; !time.microseconds && i < G_N_ELEMENTS(properties); i++)
        time = parse_and_free_time(kf_xmp_get_property(metadata->xmp, properties[i]));
    return time.microseconds ? time
                             : read_exif_time(metadata->exif, KF_EXIF_DATE_TIME_DIGITIZED,
                                              KF_EXIF_OFFSET_TIME_DIGITIZED);
}

/* An iPhone records local time here. Each `ilst` item's type is the 1-based index of its key. */
static kf_timestamp read_quicktime_creation_date(GBytes *file, kf_box meta)
{
    enum { COUNT_SIZE = 4, TYPE_AND_LOCALE_SIZE = 8 };
    kf_box keys = kf_box_find(file, meta, "keys");
    keys.data += KF_FULL_BOX_HEADER_SIZE + COUNT_SIZE;
    guint32 key_index = 1;
    for (kf_box key; kf_box_next(file, &keys, &key); key_index++) {
        if (!MATCHES_LITERAL(file, key.data, "com.apple.quicktime.creationdate"))
            continue;
        const guint32 type = GUINT32_TO_BE(key_index);
        const kf_box item = kf_box_find(file, kf_box_find(file, meta, "ilst"), (const char *)&type);
        const kf_box value = kf_box_find(file, item, "data");
        const size_t start = value.data + TYPE_AND_LOCALE_SIZE;
        g_autoptr(GBytes) text = slice_bytes(file, start, value.end - start);
        return parse_and_free_time(decode_text(text));
    }
    return (kf_timestamp){};
}

static kf_timestamp read_movie_time(GBytes *file)
{
    const uint64_t unix_epoch_offset = 2082844800;
    const kf_box movie = kf_box_find(file, kf_box_get_root(file), "moov");
    const kf_box meta = kf_box_find_meta(file, movie);
    const kf_timestamp local = read_quicktime_creation_date(
        file, meta.end ? meta : kf_box_find_meta(file, kf_box_find(file, movie, "udta")));
    const kf_box header = kf_box_find(file, movie, "mvhd");
    if (local.microseconds || !header.end)
        return local;
    const size_t offset = header.data + KF_FULL_BOX_HEADER_SIZE;
    const uint64_t created =
        read_le(file, header.data, 1) == 0 ? read_be(file, offset, 4) : read_be64(file, offset);
    return created > unix_epoch_offset && created - unix_epoch_offset <= UINT32_MAX
               ? convert_utc_to_local((time_t)(created - unix_epoch_offset))
               : (kf_timestamp){};
}

/* Matches the default descriptions that cameras and editors write. */
static bool is_boilerplate(const char *text, GBytes *exif)
{
    static const char pattern[] =
        "^([[:upper:] ]*DIGITAL (STILL )?CAMERA|SONY DSC|SAMSUNG( CSC| CAMERA PICTURES)?|"
        "<[^>]*(Samsung|Digimax|KENOX)[^>]*>|DCIM[\\\\/0-9].*|File written by Adobe .*|"
        "(?i:default|untitled|screenshot|created with (the )?gimp|exif_jpeg_\\w+)|"
        "dav|sdr|cof|mde|rpt|ptr|edf|bty|nor|oznor|oplus_\\d+|\\[None\\]|[[:punct:] ]*)$";
    g_autofree char *make = get_exif_text(exif, KF_EXIF_MAKE);
    g_autofree char *model = get_exif_text(exif, KF_EXIF_MODEL);
    return g_strcmp0(text, make) == 0 || g_strcmp0(text, model) == 0 ||
           g_regex_match_simple(pattern, text, 0, 0);
}

/* XMP takes priority, because editors update it and it is always Unicode. */
static char *read_description(const kf_metadata *metadata)
{
    char *texts[] = { kf_xmp_get_property(metadata->xmp, "dc:description"),
                      get_exif_text(metadata->exif, KF_EXIF_DESCRIPTION),
                      decode_text(metadata->description) };
    char *chosen = nullptr;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (!chosen && texts[i] && !is_boilerplate(texts[i], metadata->exif))
            chosen = texts[i];
        else
            g_free(texts[i]);
    }
    return chosen;
}

kf_file_metadata kf_file_metadata_parse(GBytes *file)
{
    g_auto(kf_metadata) metadata = kf_metadata_find(file);
    const kf_timestamp capture_time = read_image_time(&metadata);
    return (kf_file_metadata){ capture_time.microseconds ? capture_time : read_movie_time(file),
                               read_description(&metadata) };
}

kf_file_metadata kf_file_metadata_read(const char *path)
{
    struct stat file_stat;
    if (stat(path, &file_stat) != 0)
        return (kf_file_metadata){ 0 };
    g_autoptr(GBytes) file = kf_file_try_read(path);
    kf_file_metadata metadata = file ? kf_file_metadata_parse(file) : (kf_file_metadata){ 0 };
    if (!metadata.time.microseconds) {
        metadata.time = convert_utc_to_local(file_stat.st_mtime);
        metadata.time.microseconds += file_stat.st_mtim.tv_nsec / 1000;
    }
    return metadata;
}

void kf_file_metadata_release(kf_file_metadata *metadata)
{
    g_clear_pointer(&metadata->description, g_free);
}
